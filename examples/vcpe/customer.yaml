tosca_definitions_version: tosca_simple_yaml_1_3
description: One customer's service. It asks for a tunnel, and knows nothing of multiplexers.

imports: [vcpe-types.yaml]

topology_template:
  inputs:
    customer:
      type: string
      default: a home in Bremen
    location:
      type: loopwright.datatypes.Location
      default: {latitude: 53.08, longitude: 8.81}

  node_templates:
    tunnel:
      type: vcpe.resource.Tunnel
      properties:
        customer: {get_input: customer}
        allotment: {rule: nearest, location: {get_input: location}}

  outputs:
    vni: {value: {get_attribute: [tunnel, vni]}}
    endpoint: {value: {get_attribute: [tunnel, endpoint]}}
