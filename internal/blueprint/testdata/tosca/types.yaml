tosca_definitions_version: tosca_simple_yaml_1_3
node_types:
  acme.service.Mux:
    derived_from: onap.nodes.Service
    properties:
      size: {type: integer, default: 4}
    capabilities:
      tunnels:
        type: onap.capabilities.AllottedResourceProvider
        valid_source_types: [acme.resource.Tunnel]
        properties: {capacity: {get_property: [SELF, size]}}
  acme.resource.Tunnel:
    derived_from: onap.nodes.Resource
    properties:
      bandwidth: {type: integer, constraints: [in_range: [1, 100]]}
      allotment: {default: {amount: {get_property: [SELF, bandwidth]}}}
    attributes: {vni: {type: integer}}
    requirements:
      - provider_service: {node: acme.service.Mux, capability: onap.capabilities.AllottedResourceProvider, relationship: onap.relationships.AllottedBy}
    interfaces:
      Standard:
        create:
          implementation: http
          inputs:
            method: PUT
            path: [tunnels, {get_attribute: [SELF, tosca_id]}]
            body: {bandwidth: {get_property: [SELF, bandwidth]}, site: {get_attribute: [SELF, provider_service, location, name]}}
            poll: {field: state, done: [active], failed: [error], interval: 1s}
          outputs: {vni: [SELF, vni], tunnel.id: [SELF, remote_id]}
        delete: {implementation: http, inputs: {path: [tunnels, {get_attribute: [SELF, tosca_id]}]}}
