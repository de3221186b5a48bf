tosca_definitions_version: tosca_simple_yaml_1_3
imports: [types.yaml]
topology_template:
  inputs:
    name: {type: string}
  substitution_mappings: {node_type: test.Spare}
  node_templates:
    router: {type: onap.nodes.PNF}
