# DMaaP topics and feeds. They were published under three prefixes; the ccsdk and
# dcaegen2 names derive from the dcae ones.

dsl_definitions:
  optional: &optional {type: string, required: false}
  created: &created
    cloudify.interfaces.lifecycle: {create: dmaapplugin, delete: dmaapplugin}
  existing: &existing
    cloudify.interfaces.lifecycle: {configure: dmaapplugin}
  client: &client
    derived_from: cloudify.relationships.connected_to
    target_interfaces:
      cloudify.interfaces.relationship_lifecycle: {preconfigure: dmaapplugin, unlink: dmaapplugin}

node_types:
  dcae.nodes.Topic:
    derived_from: cloudify.nodes.Root
    properties:
      topic_name: *optional
      topic_description: *optional
      tnxEnabled: {type: boolean, default: false}
      txenable: {type: boolean, required: false} # ccsdk's name for tnxEnabled
      replication_case: *optional
      global_mr_url: *optional
      useExisting: {type: boolean, default: false}
    interfaces: *created

  dcae.nodes.ExistingTopic:
    derived_from: cloudify.nodes.Root
    properties: {fqtn: *optional, topic_name: *optional}
    interfaces: *existing

  dcae.nodes.Feed:
    derived_from: cloudify.nodes.Root
    properties:
      feed_name: *optional
      feed_version: {type: string, default: "0.0"}
      feed_description: *optional
      aspr_classification: {type: string, default: unclassified}
      useExisting: {type: boolean, default: false}
    interfaces: *created

  dcae.nodes.ExistingFeed:
    derived_from: cloudify.nodes.Root
    properties: {feed_id: *optional, feed_name: *optional}
    interfaces: *existing

  dcae.nodes.ExternalTargetFeed:
    derived_from: cloudify.nodes.Root
    properties:
      url: {type: string}
      username: {type: string}
      userpw: {type: string}

  dcae.nodes.ExternalSourceFeed: {derived_from: cloudify.nodes.Root}

  ccsdk.nodes.Topic: {derived_from: dcae.nodes.Topic}
  ccsdk.nodes.ExistingTopic: {derived_from: dcae.nodes.ExistingTopic}
  ccsdk.nodes.Feed: {derived_from: dcae.nodes.Feed}
  ccsdk.nodes.ExistingFeed: {derived_from: dcae.nodes.ExistingFeed}
  ccsdk.nodes.ExternalTargetFeed: {derived_from: dcae.nodes.ExternalTargetFeed}
  ccsdk.nodes.ExternalSourceFeed: {derived_from: dcae.nodes.ExternalSourceFeed}

  dcaegen2.nodes.Topic: {derived_from: dcae.nodes.Topic}
  dcaegen2.nodes.ExistingTopic: {derived_from: dcae.nodes.ExistingTopic}
  dcaegen2.nodes.Feed: {derived_from: dcae.nodes.Feed}
  dcaegen2.nodes.ExistingFeed: {derived_from: dcae.nodes.ExistingFeed}
  dcaegen2.nodes.ExternalTargetFeed: {derived_from: dcae.nodes.ExternalTargetFeed}
  dcaegen2.nodes.ExternalSourceFeed: {derived_from: dcae.nodes.ExternalSourceFeed}

relationships:
  dcae.relationships.publish_events: *client
  dcae.relationships.subscribe_to_events: *client
  dcae.relationships.publish_files: *client
  dcae.relationships.subscribe_to_files: *client
  dcae.relationships.bridges_to: *client
  dcae.relationships.bridges_to_external: *client
  dcae.relationships.bridges_from_external_to_internal: *client

  ccsdk.relationships.publish_events: {derived_from: dcae.relationships.publish_events}
  ccsdk.relationships.subscribe_to_events: {derived_from: dcae.relationships.subscribe_to_events}
  ccsdk.relationships.publish_files: {derived_from: dcae.relationships.publish_files}
  ccsdk.relationships.subscribe_to_files: {derived_from: dcae.relationships.subscribe_to_files}
  ccsdk.relationships.bridges_to: {derived_from: dcae.relationships.bridges_to}
  ccsdk.relationships.bridges_to_external: {derived_from: dcae.relationships.bridges_to_external}
  ccsdk.relationships.bridges_from_external_to_internal: {derived_from: dcae.relationships.bridges_from_external_to_internal}

  dcaegen2.relationships.publish_events: {derived_from: dcae.relationships.publish_events}
  dcaegen2.relationships.subscribe_to_events: {derived_from: dcae.relationships.subscribe_to_events}
  dcaegen2.relationships.publish_files: {derived_from: dcae.relationships.publish_files}
  dcaegen2.relationships.subscribe_to_files: {derived_from: dcae.relationships.subscribe_to_files}
  dcaegen2.relationships.bridges_to: {derived_from: dcae.relationships.bridges_to}
  dcaegen2.relationships.bridges_to_external: {derived_from: dcae.relationships.bridges_to_external}
  dcaegen2.relationships.bridges_from_external_to_internal: {derived_from: dcae.relationships.bridges_from_external_to_internal}
