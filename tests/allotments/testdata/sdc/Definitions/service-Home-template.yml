tosca_definitions_version: tosca_simple_yaml_1_1
metadata: {name: Home, type: Service}
imports:
  - nodes: {file: nodes.yml}
  - resource-Link: {file: resource-Link-template.yml}
topology_template:
  node_templates:
    Link 0:
      type: org.openecomp.resource.vf.Link
      metadata: {type: VF, category: Allotted Resource, subcategory: TunnelXConn}
