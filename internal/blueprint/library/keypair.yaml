# An SSH key pair. Both published names derive from the dcae one.

node_types:
  dcae.nodes.ssh.keypair:
    derived_from: cloudify.nodes.Root
    interfaces:
      cloudify.interfaces.lifecycle: {create: ssh_keyshare}
  ccsdk.nodes.ssh.keypair: {derived_from: dcae.nodes.ssh.keypair}
  dcaegen2.nodes.ssh.keypair: {derived_from: dcae.nodes.ssh.keypair}
