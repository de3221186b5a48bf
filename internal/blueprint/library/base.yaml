# The types that Cloudify's types.yaml gives every blueprint. Only a Compute node that
# names a cloud does any work of its own.

node_types:
  cloudify.nodes.Root:
    interfaces:
      cloudify.interfaces.lifecycle:
        {precreate: , create: , configure: , start: , poststart: , prestop: , stop: , delete: , postdelete: }
      cloudify.interfaces.validation: {create: , delete: , creation: , deletion: }
      cloudify.interfaces.monitoring: {start: , stop: }

  cloudify.nodes.Compute:
    derived_from: cloudify.nodes.Root
    properties:
      cloud: {type: string, default: ""}
      template: {type: string, default: ""}
      scaling: {type: dict, default: {}}
      ip: {default: ""}
      os_family: {default: linux}
      agent_config: {default: {}}
      install_agent: {required: false}
      cloudify_agent: {required: false}
  cloudify.nodes.Container: {derived_from: cloudify.nodes.Compute}

  cloudify.nodes.ApplicationModule: &plain {derived_from: cloudify.nodes.Root}
  cloudify.nodes.Database: *plain
  cloudify.nodes.LoadBalancer: *plain
  cloudify.nodes.Network: *plain
  cloudify.nodes.ObjectStorage: *plain
  cloudify.nodes.Port: *plain
  cloudify.nodes.Router: *plain
  cloudify.nodes.SecurityGroup: *plain
  cloudify.nodes.SoftwareComponent: *plain
  cloudify.nodes.Subnet: *plain
  cloudify.nodes.Tier: *plain
  cloudify.nodes.VirtualIP: *plain
  cloudify.nodes.Volume: *plain

  cloudify.nodes.ApplicationServer: &software {derived_from: cloudify.nodes.SoftwareComponent}
  cloudify.nodes.DBMS: *software
  cloudify.nodes.MessageBusServer: *software
  cloudify.nodes.WebServer:
    <<: *software
    properties:
      port: {default: 80}

relationships:
  cloudify.relationships.depends_on:
    properties:
      connection_type: {default: all_to_all}
    target_interfaces:
      cloudify.interfaces.relationship_lifecycle: {preconfigure: , postconfigure: , establish: , unlink: }
  cloudify.relationships.connected_to: {derived_from: cloudify.relationships.depends_on}
  cloudify.relationships.contained_in: {derived_from: cloudify.relationships.depends_on}
