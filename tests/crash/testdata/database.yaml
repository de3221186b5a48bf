tosca_definitions_version: cloudify_dsl_1_3
imports: ["plugin:pgaas?version=1.3.0", "plugin:sshkeyshare?version=1.2.0"]
inputs:
  name: {type: string}
node_templates:
  keys: {type: dcae.nodes.ssh.keypair}
  server:
    type: dcae.nodes.pgaas.cluster
    relationships: [{type: dcae.relationships.pgaas_cluster_uses_sshkeypair, target: keys}]
    properties: {writerfqdn: db.example}
  own:
    type: dcae.nodes.pgaas.database
    relationships: [{type: dcae.relationships.database_runson_pgaas_cluster, target: server}]
    properties: {name: {get_input: name}}
  borrowed:
    type: dcae.nodes.pgaas.database
    relationships: [{type: cloudify.relationships.depends_on, target: own}]
    properties: {writerfqdn: db.example, name: shared, use_existing: true}
