tosca_definitions_version: tosca_simple_yaml_1_3
node_types:
  test.Mux:
    derived_from: onap.nodes.Service
    capabilities:
      tunnels: {type: onap.capabilities.AllottedResourceProvider, valid_source_types: [test.Tunnel]}
  test.Spare:
    derived_from: onap.nodes.Service
    capabilities:
      ports: {type: onap.capabilities.AllottedResourceProvider}
  test.Tunnel:
    derived_from: onap.nodes.Resource
    properties:
      customer: {type: string}
    attributes:
      remote_id: {type: string}
    requirements:
      - mux: {node: test.Mux, capability: onap.capabilities.AllottedResourceProvider, relationship: onap.relationships.AllottedBy}
    interfaces:
      Standard:
        create:
          implementation: http
          inputs: {path: [{get_property: [SELF, customer]}]}
          outputs: {id: [SELF, remote_id]}
        delete:
          implementation: http
          inputs: {path: [{get_property: [SELF, customer]}, {get_attribute: [SELF, remote_id]}]}
