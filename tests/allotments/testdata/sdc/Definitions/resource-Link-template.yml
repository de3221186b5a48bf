tosca_definitions_version: tosca_simple_yaml_1_1
metadata: {name: Link, type: VF, category: Allotted Resource}
imports:
  - nodes: {file: nodes.yml}
topology_template:
  node_templates:
    share:
      type: org.openecomp.resource.vfc.AllottedResource
      metadata: {type: VFC, category: Allotted Resource}
      properties:
        providing_service_uuid: 00000000-0000-4000-8000-000000000002
        providing_service_invariant_uuid: 00000000-0000-4000-8000-0000000000aa
        providing_service_name: Edge multiplexer
  substitution_mappings:
    node_type: org.openecomp.resource.vf.Link
