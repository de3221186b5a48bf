tosca_definitions_version: cloudify_dsl_1_3
imports: ["plugin:k8splugin?version=3.4.2", "plugin:dcaepolicyplugin?version=2.4.0", "plugin:relationshipplugin?version=1.1.0"]
inputs:
  name: {type: string}
  limit: {type: integer, default: 1}
node_templates:
  policy: {type: dcae.nodes.policy, properties: {policy_id: common}}
  back:
    type: dcae.nodes.ContainerizedServiceComponent
    relationships:
      - type: dcae.relationships.component_registered_to
        target: policy
        target_interfaces:
          cloudify.interfaces.relationship_lifecycle:
            preconfigure: {inputs: {name_to_register: {concat: [{get_input: name}, -billing]}, address_to_register: 127.0.0.1, port_to_register: "1"}}
    properties: {service_component_type: back, service_component_name_override: {concat: [{get_input: name}, -back]}, image: "back:1"}
  app:
    type: dcae.nodes.ContainerizedServiceComponent
    relationships: [{type: dcae.relationships.component_connected_to, target: back}]
    properties:
      service_component_type: app
      service_component_name_override: {get_input: name}
      image: "app:1"
      application_config: {limit: {get_input: limit}}
      docker_config: {envs: {MODE: {get_input: limit}}}
  old:
    type: dcae.nodes.ContainerizedApplication
    relationships: [{type: cloudify.relationships.depends_on, target: app}]
    properties: {name: {concat: [{get_input: name}, -old]}, image: "extra:1"}
