# The normative types of TOSCA's Simple Profile: the union of versions 1.0 to 1.3.

dsl_definitions:
  - &text {type: string, required: false}
  - &number {type: integer, required: false}
  - &flag {type: boolean, required: false}
  - &size {type: scalar-unit.size, required: false}
  - &version {type: version, required: false}
  - &port {type: PortDef, required: false}
  - &ports {type: range, required: false}
  - &credential {type: Credential, required: false}
  - &texts {type: list, entry_schema: string, required: false}
  - &map {type: map, required: false}
  - &many [0, UNBOUNDED]

data_types:
  tosca.datatypes.Root: {}
  tosca.datatypes.json: {derived_from: string}
  tosca.datatypes.xml: {derived_from: string}
  tosca.datatypes.Credential:
    derived_from: Root
    properties: {protocol: *text, token_type: {type: string, default: password}, token: string, keys: *map, user: *text}
  tosca.datatypes.TimeInterval: {derived_from: Root, properties: {start_time: timestamp, end_time: timestamp}}
  tosca.datatypes.network.NetworkInfo: {derived_from: Root, properties: {network_name: *text, network_id: *text, addresses: *texts}}
  tosca.datatypes.network.PortInfo:
    derived_from: Root
    properties: {port_name: *text, port_id: *text, network_id: *text, mac_address: *text, addresses: *texts}
  tosca.datatypes.network.PortDef: {derived_from: integer, constraints: [in_range: [1, 65535]]}
  tosca.datatypes.network.PortSpec:
    derived_from: Root
    properties:
      {protocol: {type: string, default: tcp, constraints: [valid_values: [udp, tcp, igmp]]}, source: *port, source_range: *ports, target: *port, target_range: *ports}

capability_types:
  tosca.capabilities.Root: {}
  tosca.capabilities.Node: {derived_from: Root}
  tosca.capabilities.Container:
    derived_from: Root
    properties:
      name: *text
      num_cpus: {type: integer, required: false, constraints: [greater_or_equal: 1]}
      cpu_frequency: {type: scalar-unit.frequency, required: false}
      disk_size: *size
      mem_size: *size
  tosca.capabilities.Compute: {derived_from: Container}
  tosca.capabilities.Network: {derived_from: Root, properties: {name: *text}}
  tosca.capabilities.Storage: {derived_from: Root, properties: {name: *text}}
  tosca.capabilities.Attachment: {derived_from: Root}
  tosca.capabilities.Endpoint:
    derived_from: Root
    properties:
      protocol: {type: string, default: tcp}
      port: *port
      secure: {type: boolean, default: false}
      url_path: *text
      port_name: *text
      network_name: {type: string, default: PRIVATE}
      initiator: {type: string, default: source, constraints: [valid_values: [source, target, peer]]}
      ports: {type: map, entry_schema: PortSpec, required: false}
    attributes: {ip_address: *text}
  tosca.capabilities.Endpoint.Public: {derived_from: Endpoint, properties: {network_name: PUBLIC, floating: *flag, dns_name: *text}}
  tosca.capabilities.Endpoint.Admin: {derived_from: Endpoint, properties: {secure: true}}
  tosca.capabilities.Endpoint.Database: {derived_from: Endpoint}
  tosca.capabilities.OperatingSystem: {derived_from: Root, properties: {architecture: *text, type: *text, distribution: *text, version: *version}}
  tosca.capabilities.Scalable:
    derived_from: Root
    properties: {min_instances: {type: integer, default: 1}, max_instances: {type: integer, default: 1}, default_instances: *number}
  tosca.capabilities.network.Bindable: {derived_from: Node}
  tosca.capabilities.network.Linkable: {derived_from: Node}

interface_types:
  tosca.interfaces.Root: {}
  tosca.interfaces.node.lifecycle.Standard: {derived_from: Root}
  tosca.interfaces.relationship.Configure: {derived_from: Root}

relationship_types:
  tosca.relationships.Root: {}
  tosca.relationships.DependsOn: {derived_from: Root}
  tosca.relationships.HostedOn: {derived_from: Root, valid_target_types: [Container]}
  tosca.relationships.ConnectsTo: {derived_from: Root, valid_target_types: [Endpoint], properties: {credential: *credential}}
  tosca.relationships.RoutesTo: {derived_from: ConnectsTo}
  tosca.relationships.AttachesTo: {derived_from: Root, valid_target_types: [Attachment], properties: {location: string, device: *text}}
  tosca.relationships.network.LinksTo: {derived_from: DependsOn, valid_target_types: [Linkable]}
  tosca.relationships.network.BindsTo: {derived_from: DependsOn, valid_target_types: [Bindable]}

node_types:
  tosca.nodes.Root:
    attributes: {tosca_id: string, tosca_name: string, state: string}
    capabilities: {feature: Node}
    requirements: [dependency: {capability: Node, node: Root, relationship: DependsOn, occurrences: *many}]
  tosca.nodes.Abstract.Compute: {derived_from: Root, capabilities: {host: Compute}}
  tosca.nodes.Compute:
    derived_from: Abstract.Compute
    attributes: {private_address: string, public_address: string, networks: map, ports: map}
    capabilities: {endpoint: Endpoint.Admin, os: OperatingSystem, scalable: Scalable, binding: Bindable}
    requirements: [local_storage: {capability: Attachment, relationship: AttachesTo, occurrences: *many}]
  tosca.nodes.SoftwareComponent:
    derived_from: Root
    properties: {component_version: *version, admin_credential: *credential}
    requirements: [host: {capability: Container, relationship: HostedOn}]
  tosca.nodes.WebServer:
    derived_from: SoftwareComponent
    capabilities: {data_endpoint: Endpoint, admin_endpoint: Endpoint.Admin, host: {type: Compute, valid_source_types: [WebApplication]}}
  tosca.nodes.WebApplication:
    derived_from: Root
    properties: {context_root: *text}
    capabilities: {app_endpoint: Endpoint}
    requirements: [host: {capability: Container, node: WebServer, relationship: HostedOn}]
  tosca.nodes.DBMS:
    derived_from: SoftwareComponent
    properties: {root_password: *text, port: *number}
    capabilities: {host: {type: Compute, valid_source_types: [Database]}}
  tosca.nodes.Database:
    derived_from: Root
    properties: {name: string, port: *number, user: *text, password: *text}
    capabilities: {database_endpoint: Endpoint.Database}
    requirements: [host: {capability: Container, node: DBMS, relationship: HostedOn}]
  tosca.nodes.Abstract.Storage: {derived_from: Root, properties: {name: *text, size: *size}}
  tosca.nodes.Storage.ObjectStorage: &objects
    {derived_from: Abstract.Storage, properties: {maxsize: *size}, capabilities: {storage_endpoint: Endpoint}}
  tosca.nodes.Storage.BlockStorage: &blocks
    {derived_from: Abstract.Storage, properties: {volume_id: *text, snapshot_id: *text}, capabilities: {attachment: Attachment}}
  tosca.nodes.ObjectStorage: *objects
  tosca.nodes.BlockStorage: *blocks
  tosca.nodes.Container.Runtime: {derived_from: SoftwareComponent, capabilities: {host: Compute, scalable: Scalable}}
  tosca.nodes.Container.Application:
    derived_from: Root
    requirements:
      - host: {capability: Container, node: Container.Runtime, relationship: HostedOn}
      - storage: {capability: Storage, occurrences: [0, 1]}
      - network: {capability: Endpoint, occurrences: [0, 1]}
  tosca.nodes.LoadBalancer:
    derived_from: Root
    properties: {algorithm: *text}
    capabilities: {client: Endpoint.Public}
    requirements: [application: {capability: Endpoint, relationship: RoutesTo, occurrences: *many}]
  tosca.nodes.network.Network:
    derived_from: Root
    properties:
      {ip_version: {type: integer, default: 4, constraints: [valid_values: [4, 6]]}, cidr: *text, start_ip: *text, end_ip: *text, gateway_ip: *text,
       network_name: *text, network_id: *text, segmentation_id: *text, network_type: *text, physical_network: *text, dhcp_enabled: *flag}
    capabilities: {link: Linkable}
  tosca.nodes.network.Port:
    derived_from: Root
    properties: {ip_address: *text, order: {type: integer, default: 0}, is_default: *flag, ip_range_start: *text, ip_range_end: *text}
    requirements:
      - link: {capability: Linkable, relationship: LinksTo}
      - binding: {capability: Bindable, relationship: BindsTo}
