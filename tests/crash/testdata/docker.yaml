tosca_definitions_version: cloudify_dsl_1_3
imports: ["plugin:dockerplugin?version=3.2.1", "plugin:relationshipplugin?version=1.1.0"]
inputs:
  name: {type: string}
node_templates:
  host: {type: dcae.nodes.SelectedDockerHost, properties: {docker_host_override: dock, location_id: any}}
  app:
    type: dcae.nodes.DockerContainerForComponents
    relationships: [{type: dcae.relationships.component_contained_in, target: host}]
    properties: {service_component_type: app, service_component_name_override: {get_input: name}, image: "app:1", application_config: {limit: 1}}
