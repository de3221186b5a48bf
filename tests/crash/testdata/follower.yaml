tosca_definitions_version: cloudify_dsl_1_3
imports: ["plugin:k8splugin?version=3.4.2", "plugin:dcaepolicyplugin?version=2.4.0"]
inputs:
  name: {type: string}
node_templates:
  policies: {type: dcae.nodes.policies, properties: {policy_filter: {policyName: {concat: [{get_input: name}, ".*"]}}}}
  app:
    type: dcae.nodes.ContainerizedServiceComponent
    relationships: [{type: cloudify.relationships.depends_on, target: policies}]
    properties:
      service_component_type: app
      service_component_name_override: {get_input: name}
      image: "app:1"
      docker_config: {policy: {trigger_type: docker, script_path: /reload}}
