tosca_definitions_version: tosca_simple_yaml_1_3
imports: [types.yaml]
topology_template:
  inputs:
    name: {type: string}
  node_templates:
    tunnel: {type: test.Tunnel, properties: {customer: {get_input: name}}}
