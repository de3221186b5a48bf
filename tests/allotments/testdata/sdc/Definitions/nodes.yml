tosca_definitions_version: tosca_simple_yaml_1_1
node_types:
  org.openecomp.resource.abstract.nodes.VF:
    derived_from: tosca.nodes.Root
  org.openecomp.resource.vf.Link:
    derived_from: org.openecomp.resource.abstract.nodes.VF
  org.openecomp.resource.vfc.AllottedResource:
    derived_from: tosca.nodes.Root
    properties:
      providing_service_uuid: {type: string}
      providing_service_invariant_uuid: {type: string}
      providing_service_name: {type: string}
