tosca_definitions_version: cloudify_dsl_1_3

description: Threshold-crossing analytics that watches CPU use, with its threshold set by a policy.

imports:
  - https://www.getcloudify.org/spec/cloudify/4.5.5/types.yaml
  - plugin:k8splugin?version=>=3.4.3,<4.0.0
  - plugin:dcaepolicyplugin?version=2.4.0

inputs:
  image:
    type: string
    description: An image that runs cmd/sample-tca.
    default: loopwright.example/sample-tca:1
  policy_id:
    type: string
    description: The policy that holds the thresholds.
    default: sample.Config_MS_cpu
  replicas:
    type: integer
    default: 1

node_templates:
  cpu_policy:
    type: dcae.nodes.policy
    properties:
      policy_id: {get_input: policy_id}

  tca:
    type: dcae.nodes.ContainerizedServiceComponent
    relationships:
      - type: cloudify.relationships.depends_on
        target: cpu_policy
    properties:
      service_component_type: sample-tca
      image: {get_input: image}
      replicas: {get_input: replicas}
      docker_config:
        healthcheck:
          type: http
          endpoint: /healthcheck
          interval: 1s
          timeout: 1s
      application_config:
        # The fall-back, in force while there is no policy.
        tca_policy:
          domain: measurementsForVfScaling
          metricsPerEventName:
            - eventName: Measurement_vRouter
              controlLoopSchemaType: VM
              policyScope: DCAE
              policyName: fall-back
              policyVersion: v1
              thresholds:
                - closedLoopControlName: ControlLoop-vRouter-cpu
                  closedLoopEventStatus: ONSET
                  version: 1.0.2
                  fieldPath: $.event.measurementsForVfScalingFields.cpuUsageArray[*].percentUsage
                  direction: GREATER_OR_EQUAL
                  thresholdValue: 95
                  severity: CRITICAL
    interfaces:
      cloudify.interfaces.lifecycle:
        start:
          inputs:
            ports: ["9091:0"]
