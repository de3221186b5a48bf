tosca_definitions_version: cloudify_dsl_1_3
imports: ["plugin:k8splugin?version=3.4.2", "plugin:dmaap?version=1.5.1", "plugin:pgaas?version=1.3.0"]
inputs:
  name: {type: string}
node_templates:
  db: {type: dcae.nodes.pgaas.database, properties: {writerfqdn: db.example, name: shared}}
  alarms:
    type: dcae.nodes.Topic
    relationships: [{type: cloudify.relationships.depends_on, target: db}]
    properties: {topic_name: {get_input: name}}
  app:
    type: dcae.nodes.ContainerizedServiceComponentUsingDmaap
    relationships: [{type: dcae.relationships.publish_events, target: alarms}]
    properties:
      service_component_type: app
      service_component_name_override: {get_input: name}
      image: "app:1"
      application_config: {limit: 1}
      streams_publishes: [{name: alarms, location: san-francisco, client_role: writer}]
