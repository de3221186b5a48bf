tosca_definitions_version: tosca_simple_yaml_1_3
description: A multiplexer that many customers share, behind a physical access router.

imports: [vcpe-types.yaml]

topology_template:
  inputs:
    capacity:
      type: integer
      description: How many tunnels it has room for.
      default: 2
      constraints: [{greater_or_equal: 0}]
    location:
      type: loopwright.datatypes.Location
      default: {name: Hamburg, latitude: 53.55, longitude: 9.99}

  substitution_mappings:
    node_type: vcpe.service.Multiplexer
    capabilities:
      tunnels:
        properties: {capacity: {get_input: capacity}}

  node_templates:
    access_router:
      type: onap.nodes.PNF

    mux:
      type: dcae.nodes.ContainerizedServiceComponent
      requirements:
        - dependency: access_router
      properties:
        service_component_type: sample-mux
        image: loopwright.example/sample-mux:1
        docker_config:
          envs: {CAPACITY: {get_input: capacity}}
          healthcheck: {type: http, endpoint: /healthcheck, interval: 1s, timeout: 1s}
      interfaces:
        Standard:
          operations:
            start:
              inputs:
                ports: ["8080:0"]

  outputs:
    controller:
      description: Where its tunnels are made.
      value: {concat: ["http://", {get_attribute: [mux, addresses, 0]}]}
