# Components on Kubernetes: the union of all versions of k8splugin.

data_types:
  dcae.types.LoggingInfo:
    properties:
      log_directory: &optional {type: string, required: false}
      alternate_fb_path: *optional
  dcae.types.TLSInfo:
    properties:
      cert_directory: *optional
      use_tls: {type: boolean, required: false}
  dcae.types.MSBRegistration:
    properties:
      port: *optional
      version: *optional
      url_path: *optional
      uses_ssl: {type: boolean, required: false}
  dcae.types.ExternalCertParameters:
    properties:
      common_name: {type: string, default: ""}
      sans: {type: string, default: ""}
  dcae.types.ExternalTLSInfo:
    properties:
      use_external_tls: {type: boolean, default: false}
      external_cert_directory: {type: string, default: /opt/app/dcae-certificate/external}
      ca_name: {type: string, default: RA}
      cert_type: {type: string, default: P12}
      external_certificate_parameters: {type: dcae.types.ExternalCertParameters}

node_types:
  dcae.nodes.ContainerizedComponent:
    derived_from: cloudify.nodes.Root
    properties:
      image: {type: string}
      application_config: {default: {}}
      docker_config: {default: {}}
      resource_config: {default: {}}
      replicas: {type: integer, default: 1}
      always_pull_image: {type: boolean, default: false}
      location_id: *optional
      log_info: {type: dcae.types.LoggingInfo, required: false}
      tls_info: {type: dcae.types.TLSInfo, required: false}
      external_cert: {type: dcae.types.ExternalTLSInfo, required: false}
    interfaces:
      dcae.interfaces.update: {scale: k8s, update_image: k8s}

  dcae.nodes.ContainerizedServiceComponent:
    derived_from: dcae.nodes.ContainerizedComponent
    properties:
      service_component_type: {type: string}
      service_component_name_override: {type: string, default: null}
      service_id: {type: string, default: null}
      location_id: {type: string, default: null}
    interfaces:
      cloudify.interfaces.lifecycle: &lifecycle {create: k8s, start: k8s, stop: k8s, delete: k8s}
      dcae.interfaces.policy: {policy_update: k8s}

  dcae.nodes.ContainerizedServiceComponentUsingDmaap:
    derived_from: dcae.nodes.ContainerizedServiceComponent
    properties:
      streams_publishes: {default: []}
      streams_subscribes: {default: []}

  dcae.nodes.ContainerizedPlatformComponent:
    derived_from: dcae.nodes.ContainerizedComponent
    properties:
      name: {type: string}
      dns_name: *optional
      host_port: {type: integer, default: 0}
      container_port: {type: integer, default: 0}
      msb_registration: {type: dcae.types.MSBRegistration, required: false}
    interfaces:
      cloudify.interfaces.lifecycle: *lifecycle

  dcae.nodes.ContainerizedApplication:
    derived_from: cloudify.nodes.Root
    properties:
      name: {type: string}
      image: {type: string}
    interfaces:
      cloudify.interfaces.lifecycle: {start: k8s, stop: k8s}
      dcae.interfaces.scale: {scale: k8s}
      dcae.interfaces.update: {update_image: k8s}
