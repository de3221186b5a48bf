# Loopwright on PostgreSQL, Temporal and Consul. docs/deploy.md has the details.
#
#   deploy/compose/init.sh
#   docker compose up --detach --wait --scale worker=3
name: loopwright

x-checks: &checks
  interval: 5s
  timeout: 5s
  retries: 6
  start_period: 2m

x-loopwright: &loopwright
  image: loopwright:compose
  pull_policy: never
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # All that lasts is in PostgreSQL.
  tmpfs: ["/tmp:uid=65532,gid=65532", "/var/lib/loopwright:uid=65532,gid=65532"]
  volumes: ["./deploy/compose/loopwright.yaml:/etc/loopwright/loopwright.yaml:ro"]
  secrets: [secret.key]
  environment:
    LOOPWRIGHT_DATABASE_URL: postgres://loopwright@postgres:5432/loopwright?sslmode=disable
    LOOPWRIGHT_DATABASE_PASSWORD: ${LOOPWRIGHT_DATABASE_PASSWORD:?run deploy/compose/init.sh first}
    LOOPWRIGHT_TEMPORAL_ADDRESS: temporal:7233
    LOOPWRIGHT_TEMPORAL_UI_URL: http://127.0.0.1:8233
    LOOPWRIGHT_CONSUL_ADDRESS: consul:8500
    LOOPWRIGHT_KEY_FILE: /run/secrets/secret.key
    LOOPWRIGHT_ADMIN_PASSWORD_HASH: ${LOOPWRIGHT_ADMIN_PASSWORD_HASH:?run deploy/compose/init.sh first}
    LOOPWRIGHT_ADMIN_TOKEN_SHA256: ${LOOPWRIGHT_ADMIN_TOKEN_SHA256:?run deploy/compose/init.sh first}
    LOOPWRIGHT_ADVERTISE: ${LOOPWRIGHT_ADVERTISE:-127.0.0.1}
  healthcheck:
    <<: *checks
    test: [CMD, loopwright, health, --server, "http://127.0.0.1:8080"]
  # Longer than workers.drain_timeout.
  stop_grace_period: 45s
  depends_on:
    postgres: {condition: service_healthy}
    temporal: {condition: service_healthy}
    consul: {condition: service_healthy}

services:
  api:
    <<: *loopwright
    # The workers run this image too.
    build:
      context: .
      args: {TAGS: noembedded}
    command: [serve, --config=/etc/loopwright/loopwright.yaml, --pools=none, "--listen=0.0.0.0:8080", "--cbs-listen=0.0.0.0:10000"]
    ports:
      - 127.0.0.1:8080:8080
      - ${LOOPWRIGHT_ADVERTISE:-127.0.0.1}:10000:10000
      - ${LOOPWRIGHT_ADVERTISE:-127.0.0.1}:10443:10443

  worker:
    <<: *loopwright
    command: [worker, --config=/etc/loopwright/loopwright.yaml, "--listen=0.0.0.0:8080"]

  postgres:
    image: postgres:16.15-alpine
    restart: unless-stopped
    command: [postgres, -c, max_connections=400]
    shm_size: 256m
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/compose/init.sh first}
      LOOPWRIGHT_DATABASE_PASSWORD: ${LOOPWRIGHT_DATABASE_PASSWORD:?run deploy/compose/init.sh first}
      TEMPORAL_DATABASE_PASSWORD: ${TEMPORAL_DATABASE_PASSWORD:?run deploy/compose/init.sh first}
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./deploy/compose/databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro
    healthcheck:
      <<: *checks
      # Over TCP, because the server that runs databases.sql answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres]

  temporal-schema:
    image: temporalio/admin-tools:1.32.1
    command: [sh, /temporal-schema.sh]
    environment:
      SQL_PLUGIN: postgres12
      SQL_HOST: postgres
      SQL_PORT: "5432"
      SQL_USER: temporal
      SQL_PASSWORD: ${TEMPORAL_DATABASE_PASSWORD:?run deploy/compose/init.sh first}
    volumes: ["./deploy/compose/temporal-schema.sh:/temporal-schema.sh:ro"]
    depends_on:
      postgres: {condition: service_healthy}

  temporal:
    image: temporalio/server:1.32.1
    restart: unless-stopped
    environment:
      DB: postgres12
      POSTGRES_SEEDS: postgres
      DB_PORT: "5432"
      POSTGRES_USER: temporal
      POSTGRES_PWD: ${TEMPORAL_DATABASE_PASSWORD:?run deploy/compose/init.sh first}
      BIND_ON_IP: 0.0.0.0
      # Fixed for good at the first start.
      NUM_HISTORY_SHARDS: "16"
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/dynamic.yaml
      LOG_LEVEL: warn
    volumes: ["./deploy/compose/temporal.yaml:/etc/temporal/dynamic.yaml:ro"]
    ports: ["127.0.0.1:7233:7233"]
    healthcheck:
      <<: *checks
      # The image has no Temporal client.
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
    depends_on:
      temporal-schema: {condition: service_completed_successfully}

  temporal-ui:
    image: temporalio/ui:2.55.0
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_DEFAULT_NAMESPACE: loopwright
      # It asks nobody for credentials.
      TEMPORAL_DISABLE_WRITE_ACTIONS: "true"
      TEMPORAL_DISABLE_NEWS_FETCH: "true"
    ports: ["127.0.0.1:8233:8080"]
    healthcheck:
      <<: *checks
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/healthz"]
    depends_on:
      temporal: {condition: service_healthy}

  consul:
    image: hashicorp/consul:1.22.7
    restart: unless-stopped
    # A lone server on loopback keeps its Raft address when the container gets another.
    command: [agent, -server, -bootstrap-expect=1, -node=consul, -bind=127.0.0.1, -client=0.0.0.0, -ui]
    environment:
      # By default a server refuses to start after a week off.
      CONSUL_LOCAL_CONFIG: '{"server_rejoin_age_max": "87600h", "disable_update_check": true}'
    volumes: ["consul:/consul/data"]
    ports: ["127.0.0.1:8500:8500"]
    healthcheck:
      <<: *checks
      # It fails until there is a leader.
      test: [CMD, consul, operator, raft, list-peers]

volumes:
  postgres:
  consul:

secrets:
  secret.key:
    file: deploy/compose/secrets/secret.key
