tosca_definitions_version: cloudify_dsl_1_3
imports: ["https://www.getcloudify.org/spec/cloudify/4.5.5/types.yaml"]
inputs:
  name: {type: string}
  cloud: {type: string}
node_templates:
  host: {type: cloudify.nodes.Compute, properties: {cloud: {get_input: cloud}, template: small}}
  tool:
    type: cloudify.nodes.SoftwareComponent
    relationships: [{type: cloudify.relationships.contained_in, target: host}]
    interfaces:
      cloudify.interfaces.lifecycle:
        create:
          implementation: script.script_runner.tasks.run
          inputs: {NAME: {get_input: name}, script: 'touch "$SOFTWARE/$NAME-$LOOPWRIGHT_INSTANCE-installed"'}
        start:
          implementation: script.script_runner.tasks.run
          inputs: {NAME: {get_input: name}, script: 'touch "$SOFTWARE/$NAME-$LOOPWRIGHT_INSTANCE-running"'}
        stop:
          implementation: script.script_runner.tasks.run
          inputs: {NAME: {get_input: name}, script: 'rm -f "$SOFTWARE/$NAME-$LOOPWRIGHT_INSTANCE-running"'}
        delete:
          implementation: script.script_runner.tasks.run
          inputs: {NAME: {get_input: name}, script: 'rm -f "$SOFTWARE/$NAME-$LOOPWRIGHT_INSTANCE-installed"'}
