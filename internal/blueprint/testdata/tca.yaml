# A threshold-crossing analytics component with its policy, its topic and its database.
tosca_definitions_version: cloudify_dsl_1_3

description: >
  Watches measurements and raises an alert when one crosses a threshold.

imports:
  - http://www.getcloudify.org/spec/cloudify/4.5.5/types.yaml
  - plugin:k8splugin?version=>=3.0.0,<4.0.0
  - plugin:clamppolicyplugin?version=1.1.0
  - plugin:dmaap?version=1.5.0
  - plugin:pgaas?version=1.3.0

dsl_definitions:
  router: &router
    type: message_router
    location: central
  threshold: &threshold
    version: 1.0.2
    severity: MAJOR
    closedLoopEventStatus: ONSET

inputs:
  image:
    type: string
    description: The image of the component
    default: example.org/analytics/thresholds:2.4.1
  name:
    type: string
    description: The name that the component goes by
    default: thresholds
  replicas:
    type: integer
    description: How many copies to run
    default: 1
  external_port:
    type: string
    description: The node port, or 0 to stay within the cluster
    default: "0"
  policy_id:
    type: string
    description: The policy that holds the thresholds
    default: example.thresholds
  policy_model_id:
    type: string
    description: The model of that policy
    default: example.policies.monitoring.thresholds
  router_host:
    type: string
    description: Where the message router runs
    default: router.example.org
  router_port:
    type: integer
    description: The port of the message router
    default: 3904
  measurement_topic:
    type: string
    description: Where measurements come from
    default: example.MEASUREMENTS
  alert_topic:
    type: string
    description: Where alerts go
    default: example.ALERTS
  enrich:
    type: boolean
    description: Whether to add inventory data to alerts
    default: true
  inventory_url:
    type: string
    description: Where inventory data comes from
    default: https://inventory.example.org:8443
  use_tls:
    type: boolean
    description: Whether to serve HTTPS
    default: false
  cpu_limit: {type: string, default: 2000m}
  cpu_request: {type: string, default: 500m}
  memory_limit: {type: string, default: 2048Mi}
  memory_request: {type: string, default: 512Mi}
  envs:
    description: Further environment variables
    default: {}

node_templates:
  thresholds:
    type: dcae.nodes.ContainerizedServiceComponentUsingDmaap
    relationships:
      - type: cloudify.relationships.depends_on
        target: policy
      - type: dcaegen2.relationships.publish_events
        target: alerts
      - type: dcae.relationships.application_uses_pgaas_database
        target: history
    properties:
      service_component_type: {get_input: name}
      image: {get_input: image}
      replicas: {get_input: replicas}
      log_info:
        log_directory: {concat: [/var/log/, {get_input: name}]}
      tls_info:
        cert_directory: /etc/thresholds/tls
        use_tls: {get_input: use_tls}
      resource_config:
        limits:
          cpu: {get_input: cpu_limit}
          memory: {get_input: memory_limit}
        requests:
          cpu: {get_input: cpu_request}
          memory: {get_input: memory_request}
      docker_config:
        healthcheck:
          type: http
          endpoint: /health
          interval: 15s
          timeout: 2s
        policy:
          trigger_type: docker
          script_path: /opt/reload.sh
      streams_publishes:
        - <<: *router
          name: alerts
          client_role: example.publisher
      application_config:
        streams_subscribes:
          measurements:
            type: message_router
            dmaap_info:
              topic_url:
                concat: ["http://", {get_input: router_host}, ":", {get_input: router_port}, /events/, {get_input: measurement_topic}]
        streams_publishes:
          alerts:
            type: message_router
            dmaap_info: <<alerts>>
        consumer.group: {get_property: [SELF, service_component_type]}
        consumer.ids: [c0, c1]
        consumer.batch: 50000
        consumer.timeout: -1
        polling.min: 30000
        polling.max: 60000
        polling.step: 10000
        enrichment.enabled: {get_input: enrich}
        enrichment.url: {get_input: inventory_url}
        enrichment.paths:
          function: network/functions/function
          machine: search/machines
        abatement: true
        defaults:
          domain: measurement
          metricsPerEventName:
            - eventName: firewallTraffic
              controlLoopSchemaType: VM
              policyName: {get_input: policy_id}
              thresholds:
                - <<: *threshold
                  closedLoopControlName: firewall-quiet
                  fieldPath: $.event.measurementFields.nics[*].packetsIn
                  thresholdValue: 200
                  direction: LESS_OR_EQUAL
                - <<: *threshold
                  closedLoopControlName: firewall-flooded
                  fieldPath: $.event.measurementFields.nics[*].packetsIn
                  thresholdValue: 900
                  direction: GREATER_OR_EQUAL
                  severity: CRITICAL
            - eventName: balancerLoad
              controlLoopSchemaType: VNF
              policyName: {get_input: policy_id}
              thresholds:
                - <<: *threshold
                  closedLoopControlName: balancer-busy
                  fieldPath: $.event.measurementFields.cpus[*].percentUsed
                  thresholdValue: 85.5
                  direction: GREATER
                - <<: *threshold
                  closedLoopControlName: balancer-busy
                  fieldPath: $.event.measurementFields.cpus[*].percentUsed
                  thresholdValue: 60
                  direction: LESS
                  closedLoopEventStatus: ABATED
    interfaces:
      cloudify.interfaces.lifecycle:
        create:
          inputs:
            envs: {get_input: envs}
        start:
          inputs:
            ports:
              - concat: ["9091:", {get_input: external_port}]
            envs:
              DATABASE_HOST: {get_attribute: [history, admin, host]}
              DATABASE_USER: {get_attribute: [history, admin, user]}
              DATABASE_PASSWORD: {get_attribute: [history, admin, password]}
              INVENTORY_PASSWORD: {get_secret: inventory_password}

  policy:
    type: clamp.nodes.policy
    properties:
      policy_id: {get_input: policy_id}
      policy_model_id: {get_input: policy_model_id}

  alerts:
    type: dcaegen2.nodes.Topic
    properties:
      topic_name: {get_input: alert_topic}

  history:
    type: dcae.nodes.pgaas.database
    properties:
      name: thresholds
      writerfqdn: postgres.example.org

outputs:
  component:
    description: The name to look the component up by
    value: {get_attribute: [thresholds, service_component_name]}
