tosca_definitions_version: cloudify_dsl_1_3
description: &markup <img src=x onerror="alert(1)">
imports: ["plugin:k8splugin?version=3.4.2", "plugin:dcaepolicyplugin?version=2.4.0"]
inputs:
  '<img src=x onerror="alert(1)">': {type: string, description: *markup}
node_templates:
  '<img src=x onerror="alert(1)">':
    type: dcae.nodes.policy
    properties: {policy_id: {get_input: *markup}}
  app:
    type: dcae.nodes.ContainerizedServiceComponent
    relationships: [{type: cloudify.relationships.depends_on, target: *markup}]
    properties: {service_component_type: app, image: "loopwright.example/sample-tca:1", application_config: {note: *markup}}
outputs:
  note: {value: *markup}
