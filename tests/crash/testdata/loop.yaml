tosca_definitions_version: cloudify_dsl_1_3
imports: ["plugin:k8splugin?version=3.4.2", "plugin:dcaepolicyplugin?version=2.4.0"]
inputs:
  name: {type: string}
  limit: {type: integer}
  mode: {type: string}
  replicas: {type: integer}
  image: {type: string}
  policy_id: {type: string}
node_templates:
  policy: {type: dcae.nodes.policy, properties: {policy_id: {get_input: policy_id}, policy_required: true}}
  app:
    type: dcae.nodes.ContainerizedServiceComponent
    relationships: [{type: cloudify.relationships.depends_on, target: policy}]
    properties:
      service_component_type: app
      service_component_name_override: {get_input: name}
      image: {get_input: image}
      replicas: {get_input: replicas}
      application_config: {limit: {get_input: limit}}
      docker_config: {ports: ["8080:0"], envs: {MODE: {get_input: mode}}, healthcheck: {type: http, endpoint: /healthz}}
