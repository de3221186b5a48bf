tosca_definitions_version: cloudify_dsl_1_3
imports: ["plugin:pgaas?version=1.3.0"]
node_templates:
  db: {type: dcae.nodes.pgaas.database, properties: {writerfqdn: db.example, name: shared}}
