tosca_definitions_version: cloudify_dsl_1_3
description: It runs nothing, so it installs at once.
imports: ["plugin:dcaepolicyplugin?version=2.4.0"]
inputs:
  text: {type: string, default: none}
  count: {type: integer, default: 1}
  anything: {default: []}
node_templates:
  policy: {type: dcae.nodes.policy, properties: {policy_id: none}}
outputs:
  text: {value: {get_input: text}}
  count: {value: {get_input: count}}
  anything: {value: {get_input: anything}}
