tosca_definitions_version: tosca_simple_yaml_1_3
imports: [types.yaml]

topology_template:
  inputs:
    capacity: {type: integer}
    controller: {type: string}
  substitution_mappings:
    node_type: test.service.Mux
    capabilities:
      tunnels:
        properties: {capacity: {get_input: capacity}}
  node_templates:
    router: {type: onap.nodes.PNF}
  outputs:
    token: {value: {get_secret: token}}
