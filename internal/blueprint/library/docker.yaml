# Components on a Docker host: the union of all versions of dockerplugin.

dsl_definitions:
  component: &component
    image: {type: string}
    application_config: {default: {}}
    docker_config: {default: {}}
    log_info: {type: dcae.types.LoggingInfo, required: false}
    replicas: {type: integer, default: 1}
    always_pull_image: {type: boolean, default: false}
  lifecycle: &lifecycle {create: docker, start: docker, stop: docker, delete: docker}

node_types:
  dcae.nodes.DockerContainerForComponents:
    derived_from: cloudify.nodes.Root
    properties:
      <<: *component
      service_component_type: {type: string}
      service_component_name_override: {type: string, default: null}
      service_id: {type: string, default: null}
      location_id: {type: string, default: null}
    interfaces:
      cloudify.interfaces.lifecycle: *lifecycle
      dcae.interfaces.policy: {policy_update: docker}

  dcae.nodes.DockerContainerForComponentsUsingDmaap:
    derived_from: dcae.nodes.DockerContainerForComponents
    properties:
      streams_publishes: {default: []}
      streams_subscribes: {default: []}

  dcae.nodes.DockerContainerForPlatforms:
    derived_from: cloudify.nodes.Root
    properties:
      <<: *component
      name: {type: string}
      host_port: {type: integer, default: 0}
      container_port: {type: integer, default: 0}
      msb_registration: {type: dcae.types.MSBRegistration, required: false}
    interfaces:
      cloudify.interfaces.lifecycle: *lifecycle

  dcae.nodes.DockerContainer:
    derived_from: cloudify.nodes.Root
    properties:
      name: {type: string}
      image: {type: string}
    interfaces:
      cloudify.interfaces.lifecycle: {start: docker, stop: docker}

  dcae.nodes.SelectedDockerHost:
    derived_from: cloudify.nodes.Root
    properties:
      location_id: {type: string}
      name_search: {type: string, default: component-dockerhost}
      docker_host_override: {type: string, default: null}
    interfaces:
      cloudify.interfaces.lifecycle: {create: docker, delete: docker}
