tosca_definitions_version: cloudify_dsl_1_3
imports:
  - https://www.getcloudify.org/spec/cloudify/4.5.5/types.yaml
  - plugin:k8splugin?version=>=3.4.3,<4.0.0
  - plugin:dcaepolicyplugin?version=2.4.0
inputs:
  name: {type: string}
node_templates:
  policy:
    type: dcae.nodes.policy
    properties: {policy_id: production.Config_MS_limit}
  component:
    type: dcae.nodes.ContainerizedServiceComponent
    relationships: [{type: cloudify.relationships.depends_on, target: policy}]
    properties:
      service_component_type: probe
      service_component_name_override: {get_input: name}
      image: loopwright.example/probe:1
      application_config: {name: {get_input: name}}
      docker_config:
        healthcheck: {type: http, endpoint: /healthz, interval: 1s, timeout: 5s}
    interfaces:
      cloudify.interfaces.lifecycle:
        start:
          inputs: {ports: ["8080:0"]}
