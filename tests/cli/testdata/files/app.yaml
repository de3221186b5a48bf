tosca_definitions_version: cloudify_dsl_1_3
description: A component that follows a policy.
imports: ["plugin:k8splugin?version=3.4.2", "plugin:dcaepolicyplugin?version=2.4.0"]
inputs:
  image: {type: string, default: "test/tca:1"}
  policy_id: {type: string, default: none}
  replicas: {type: integer, default: 1, description: How many run.}
  health: {type: string, default: /healthcheck}
  greeting: {default: hello}
  limits: {default: {}}
  password: {type: string, default: none}
node_templates:
  policy:
    type: dcae.nodes.policy
    properties: {policy_id: {get_input: policy_id}}
  app:
    type: dcae.nodes.ContainerizedServiceComponent
    relationships: [{type: cloudify.relationships.depends_on, target: policy}]
    properties:
      service_component_type: app
      image: {get_input: image}
      replicas: {get_input: replicas}
      application_config:
        greeting: {get_input: greeting}
        limits: {get_input: limits}
        password: {get_input: password}
      docker_config: {healthcheck: {type: http, endpoint: {get_input: health}, interval: 1s}}
    interfaces:
      cloudify.interfaces.lifecycle:
        start: {inputs: {ports: ["9091:0"]}}
outputs:
  component: {value: {get_attribute: [app, service_component_name]}}
  greeting: {value: {get_input: greeting}}
