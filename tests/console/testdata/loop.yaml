tosca_definitions_version: cloudify_dsl_1_3
description: A control loop that collects measurements, analyses them and raises alarms.
imports: ["plugin:k8splugin?version=3.4.2", "plugin:dcaepolicyplugin?version=2.4.0", https://www.getcloudify.org/spec/cloudify/4.5.5/types.yaml]
inputs:
  site: {type: string, description: Where the measurements come from.}
  tier: {type: string, default: edge, constraints: [{valid_values: [edge, core]}]}
  threshold: {type: integer, default: 90, description: The CPU use that raises an alarm.}
  verbose: {type: boolean, default: false}
  labels: {default: {team: noc}}
  password: {type: string, default: none}
  health: {type: string, default: /healthcheck, description: Where the analytics say that they are ready.}
  max_wait: {type: integer, default: 600, description: How many seconds they may take to do so.}
node_templates:
  cpu_policy:
    type: dcae.nodes.policy
    properties: {policy_id: sample.Config_MS_cpu}
  archive_host:
    type: cloudify.nodes.Compute
    properties: {cloud: here, template: small}
  collector:
    type: &component dcae.nodes.ContainerizedServiceComponent
    properties: {service_component_type: collector, image: &image "loopwright.example/sample-tca:1"}
    interfaces: &ports
      cloudify.interfaces.lifecycle: {start: {inputs: {ports: ["9091:0"]}}}
  archive:
    type: *component
    relationships: [{type: &needs cloudify.relationships.depends_on, target: collector}, {type: *needs, target: archive_host}]
    properties: {service_component_type: archive, image: *image}
    interfaces: *ports
  analytics:
    type: *component
    relationships: [{type: *needs, target: cpu_policy}, {type: *needs, target: collector}]
    properties:
      service_component_type: analytics
      image: *image
      application_config:
        site: {get_input: site}
        tier: {get_input: tier}
        threshold: {get_input: threshold}
        verbose: {get_input: verbose}
        labels: {get_input: labels}
        password: {get_input: password}
      docker_config: {healthcheck: {type: http, endpoint: {get_input: health}, interval: 1s}}
    interfaces:
      cloudify.interfaces.lifecycle: {start: {inputs: {ports: ["9091:0"], max_wait: {get_input: max_wait}}}}
  alarms:
    type: *component
    relationships: [{type: *needs, target: analytics}, {type: *needs, target: archive}]
    properties: {service_component_type: alarms, image: *image}
    interfaces: *ports
outputs:
  site: {value: {get_input: site}}
  analytics: {value: {get_attribute: [analytics, service_component_name]}}
