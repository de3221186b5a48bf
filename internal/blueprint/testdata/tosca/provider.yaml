tosca_definitions_version: tosca_simple_yaml_1_3
metadata: {name: Mux, UUID: mux-1, invariantUUID: mux}
imports: [types.yaml]
topology_template:
  inputs:
    location: {type: loopwright.datatypes.Location, default: {name: north}}
  substitution_mappings: {node_type: acme.service.Mux}
  node_templates:
    mux:
      type: dcae.nodes.ContainerizedServiceComponent
      properties: {image: "mux:1", service_component_type: mux}
      interfaces: {Standard: {start: {inputs: {ports: ["80:0"]}}}}
  outputs:
    controller: {value: {concat: ["http://", {get_attribute: [mux, addresses, 0]}]}}
