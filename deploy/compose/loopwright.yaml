# The configuration of the api and worker services. docker-compose.yml sets the variables.
# Add `kubernetes` or `docker` to say where components run.
database:
  url: ${env:LOOPWRIGHT_DATABASE_URL}
  password: ${env:LOOPWRIGHT_DATABASE_PASSWORD}
temporal:
  address: ${env:LOOPWRIGHT_TEMPORAL_ADDRESS}
  namespace: loopwright
  ui_url: ${env:LOOPWRIGHT_TEMPORAL_UI_URL}
consul:
  address: ${env:LOOPWRIGHT_CONSUL_ADDRESS}
secrets:
  key_file: ${env:LOOPWRIGHT_KEY_FILE}
auth:
  users:
    admin:
      role: admin
      password_hash: ${env:LOOPWRIGHT_ADMIN_PASSWORD_HASH}
  tokens:
    admin-cli:
      role: admin
      sha256: ${env:LOOPWRIGHT_ADMIN_TOKEN_SHA256}
api:
  allowed_hosts: [api, worker]
config_binding:
  advertise: ${env:LOOPWRIGHT_ADVERTISE}
workers:
  drain_timeout: 30s
telemetry:
  log_format: json
