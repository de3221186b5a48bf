# What CLAMP adds to describe a control loop.

node_types:
  clamp.nodes.policy:
    derived_from: dcae.nodes.policy
    properties:
      policy_model_id: {type: string}

relationships:
  clamp_node.relationships.gets_input_from: {derived_from: cloudify.relationships.depends_on}
