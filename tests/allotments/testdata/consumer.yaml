tosca_definitions_version: tosca_simple_yaml_1_3
imports: [types.yaml]

topology_template:
  inputs:
    customer: {type: string, default: anyone}
  node_templates:
    tunnel:
      type: test.resource.Tunnel
      properties: {customer: {get_input: customer}}
  outputs:
    id: {value: {get_attribute: [tunnel, remote_id]}}
    token: {value: {get_attribute: [tunnel, mux, token]}}
