# Policies that a component receives, named by id or chosen by a filter.

data_types:
  dcae.data.policy_filter:
    properties:
      policyName: {type: string, default: "DCAE.Config_.*"}
      configName: {type: string, default: ""}
      onapName: {type: string, default: DCAE}
      configAttributes: {default: {}}
      unique: {type: boolean, default: false}

node_types:
  dcae.nodes.policy:
    derived_from: cloudify.nodes.Root
    properties:
      policy_id: {type: string, default: DCAE.Config_unknown-policy}
      policy_required: {type: boolean, default: false}
    interfaces: &interfaces
      cloudify.interfaces.lifecycle: {create: dcaepolicy}

  dcae.nodes.policies:
    derived_from: cloudify.nodes.Root
    properties:
      policy_filter: {type: dcae.data.policy_filter}
      policy_required: {type: boolean, default: false}
    interfaces: *interfaces
