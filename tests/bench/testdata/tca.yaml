tosca_definitions_version: cloudify_dsl_1_3
description: A two-node TCA of which twenty fit on one node.
imports: ["plugin:k8splugin?version=3.4.3", "plugin:dcaepolicyplugin?version=2.4.0"]
inputs:
  name: {type: string}
  node_port: {type: string}
node_templates:
  cpu_policy:
    type: dcae.nodes.policy
    properties: {policy_id: sample.Config_MS_cpu}
  tca:
    type: dcae.nodes.ContainerizedServiceComponent
    relationships: [{type: cloudify.relationships.depends_on, target: cpu_policy}]
    properties:
      service_component_type: tca
      service_component_name_override: {get_input: name}
      image: localhost/probeapp:1
      resource_config: {requests: {cpu: 10m, memory: 16Mi}}
      application_config: {threshold: 95}
      docker_config:
        ports: [{concat: ["8080:", {get_input: node_port}]}]
        healthcheck: {type: http, endpoint: /healthz, interval: 1s, timeout: 10s}
