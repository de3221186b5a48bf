tosca_definitions_version: cloudify_dsl_1_3
description: A machine, and a node whose lifecycle scripts run on it.

imports:
  - https://www.getcloudify.org/spec/cloudify/4.5.5/types.yaml

node_templates:
  host:
    type: cloudify.nodes.Compute
    properties:
      cloud: here
      template: slow-at-first
      scaling: {min: 1, max: 3}

  greeter:
    type: cloudify.nodes.SoftwareComponent
    relationships:
      - {type: cloudify.relationships.contained_in, target: host}
    interfaces:
      cloudify.interfaces.lifecycle:
        start:
          implementation: script.script_runner.tasks.run
          inputs:
            script: echo "$(cat greeting) from $address"
            address: {get_attribute: [host, ip]}
        stop:
          implementation: script.script_runner.tasks.run
          inputs:
            script: echo goodbye

outputs:
  first_machine: {value: {get_attribute: [host, machine_id]}}
