# ONAP's types for allotted resources, and the data types by which Loopwright homes them.

data_types:
  loopwright.datatypes.Location:
    derived_from: tosca.datatypes.Root
    properties:
      name: {type: string, required: false}
      latitude: {type: float, required: false, constraints: [in_range: [-90, 90]]}
      longitude: {type: float, required: false, constraints: [in_range: [-180, 180]]}
  loopwright.datatypes.Allotment:
    derived_from: tosca.datatypes.Root
    properties:
      amount: {type: integer, default: 1, constraints: [greater_or_equal: 1]}
      rule: {type: string, required: false, constraints: [valid_values: [spread, pack, nearest]]}
      provider: {type: string, required: false}
      location: &location {type: loopwright.datatypes.Location, required: false}
      within_km: {type: float, required: false, constraints: [greater_than: 0]}

capability_types:
  onap.capabilities.AllottedResourceProvider:
    derived_from: tosca.capabilities.Root
    properties:
      capacity: {type: integer, required: false, constraints: [greater_or_equal: 0]}

relationship_types:
  onap.relationships.AllottedBy:
    derived_from: tosca.relationships.DependsOn
    valid_target_types: [onap.capabilities.AllottedResourceProvider]

node_types:
  onap.nodes.Service:
    derived_from: tosca.nodes.Root
    properties: &site
      location: *location
      controller: {type: string, required: false}
  onap.nodes.Resource: {derived_from: tosca.nodes.Root}
  onap.nodes.PNF: {derived_from: onap.nodes.Resource, properties: *site}
