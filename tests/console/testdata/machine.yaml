tosca_definitions_version: cloudify_dsl_1_3
imports: [https://www.getcloudify.org/spec/cloudify/4.5.5/types.yaml]
inputs:
  cloud: {type: string, default: here}
node_templates:
  host:
    type: cloudify.nodes.Compute
    properties: {cloud: {get_input: cloud}, template: small}
