tosca_definitions_version: cloudify_dsl_1_3
imports: ["plugin:k8splugin?version=3.4.2", "plugin:dmaap?version=1.5.1"]
inputs:
  name: {type: string}
node_templates:
  alarms: {type: dcae.nodes.Topic, properties: {topic_name: {get_input: name}}}
  files:
    type: dcae.nodes.Feed
    relationships: [{type: cloudify.relationships.depends_on, target: alarms}]
    properties: {feed_name: {get_input: name}}
  origin:
    type: dcae.nodes.Feed
    relationships: [{type: dcae.relationships.bridges_to, target: files}]
    properties: {feed_name: {concat: [{get_input: name}, -origin]}}
  app:
    type: dcae.nodes.ContainerizedServiceComponentUsingDmaap
    relationships:
      - {type: dcae.relationships.publish_events, target: alarms}
      - {type: dcae.relationships.subscribe_to_files, target: origin}
    properties:
      service_component_type: app
      service_component_name_override: {get_input: name}
      image: "app:1"
      docker_config: {ports: ["8080:0"]}
      streams_publishes: [{name: alarms, location: san-francisco, client_role: writer}]
      streams_subscribes: [{name: origin, location: san-francisco, route: delivery}]
