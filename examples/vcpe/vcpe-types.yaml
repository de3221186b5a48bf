tosca_definitions_version: tosca_simple_yaml_1_3
description: A multiplexer, and the tunnels that it allots to customers.

node_types:
  vcpe.service.Multiplexer:
    derived_from: onap.nodes.Service
    capabilities:
      tunnels:
        type: onap.capabilities.AllottedResourceProvider
        valid_source_types: [vcpe.resource.Tunnel]

  vcpe.resource.Tunnel:
    derived_from: onap.nodes.Resource
    properties:
      customer: {type: string}
    attributes:
      vni: {type: integer}
      endpoint: {type: string}
    # This requirement is what makes a tunnel an allotted resource.
    requirements:
      - multiplexer:
          node: vcpe.service.Multiplexer
          capability: onap.capabilities.AllottedResourceProvider
          relationship: onap.relationships.AllottedBy
    interfaces:
      Standard:
        operations:
          # With no url, a call goes to the controller of the multiplexer that homing picked.
          create:
            implementation: http
            inputs:
              path: tunnels
              body: {customer: {get_property: [SELF, customer]}}
              poll: {field: state, done: [active], interval: 1s, timeout: 1m}
            outputs:
              vni: [SELF, vni]
              endpoint: [SELF, endpoint]
          delete:
            implementation: http
            inputs:
              path: [tunnels, {get_attribute: [SELF, vni]}]
