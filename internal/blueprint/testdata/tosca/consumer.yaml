tosca_definitions_version: tosca_simple_yaml_1_3
imports: [types.yaml]
topology_template:
  inputs:
    bandwidth: {type: integer, default: 2}
    rule: {type: string, required: false}
  node_templates:
    tunnel:
      type: acme.resource.Tunnel
      properties: {bandwidth: {get_input: bandwidth}, allotment: {rule: {get_input: rule}}}
  outputs:
    vni: {value: {get_attribute: [tunnel, vni]}}
