tosca_definitions_version: tosca_simple_yaml_1_3

node_types:
  test.service.Mux:
    derived_from: onap.nodes.Service
    capabilities:
      tunnels:
        type: onap.capabilities.AllottedResourceProvider
        valid_source_types: [test.resource.Tunnel]

  test.resource.Tunnel:
    derived_from: onap.nodes.Resource
    properties:
      customer: {type: string}
    attributes:
      remote_id: {type: string}
    requirements:
      - mux:
          node: test.service.Mux
          capability: onap.capabilities.AllottedResourceProvider
          relationship: onap.relationships.AllottedBy
    interfaces:
      Standard:
        create:
          implementation: http
          inputs:
            path: tunnels
            body: {customer: {get_property: [SELF, customer]}, token: {get_attribute: [SELF, mux, token]}}
            poll: {field: state, done: [active], failed: [broken]}
          outputs: {id: [SELF, remote_id]}
        delete:
          implementation: http
          inputs:
            path: [tunnels, {get_attribute: [SELF, remote_id]}]
