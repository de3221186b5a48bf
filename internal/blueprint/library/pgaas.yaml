# Databases on an existing PostgreSQL server.

node_types:
  dcae.nodes.pgaas.cluster:
    derived_from: cloudify.nodes.Root
    properties:
      writerfqdn: {type: string}
      readerfqdn: {type: string, default: ""}
      port: {type: string, default: "5432"}
      initialpassword: {type: string, default: ""}
      use_existing: {type: boolean, default: false}
    interfaces: &interfaces
      cloudify.interfaces.lifecycle: {create: pgaas, delete: pgaas}

  dcae.nodes.pgaas.database:
    derived_from: cloudify.nodes.Root
    properties:
      name: {type: string}
      writerfqdn: {type: string, default: ""}
      use_existing: {type: boolean, default: false}
    interfaces: *interfaces

relationships:
  dcae.relationships.pgaas_cluster_uses_sshkeypair: {derived_from: cloudify.relationships.connected_to}
  dcae.relationships.database_runson_pgaas_cluster: {derived_from: cloudify.relationships.contained_in}
  dcae.relationships.application_uses_pgaas_database: {derived_from: cloudify.relationships.connected_to}
