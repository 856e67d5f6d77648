# Tollgate, Temporal and PostgreSQL on one machine. See docs/operating/deployment.md.
name: tollgate

x-tollgate: &tollgate
  build:
    context: ../..
    dockerfile: infra/Dockerfile
  init: true
  restart: unless-stopped
  # A drain takes up to 30 s.
  stop_grace_period: 45s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  # Whatever the config reads as ${NAME}.
  env_file:
    - { path: tollgate.env, required: false }
  environment:
    TOLLGATE_API_TOKEN: ${TOLLGATE_API_TOKEN:?Run ./init first}
    TOLLGATE_DATABASE_URL: postgres://tollgate:${TOLLGATE_DB_PASSWORD:?Run ./init first}@postgres/tollgate
    TOLLGATE_METRICS_ADDRESS: 0.0.0.0:9464
    TEMPORAL_ADDRESS: temporal:7233
    TEMPORAL_NAMESPACE: tollgate
  volumes:
    # The folder and not the file, which an editor would replace.
    - ./config:/etc/tollgate:ro
    - tollgate:/var/lib/tollgate
    - workspace:/workspace
  depends_on:
    temporal-namespace: { condition: service_completed_successfully }

x-temporal-job: &temporal-job
  image: temporalio/admin-tools:1.32.2
  restart: on-failure:5
  entrypoint: [sh, /setup-temporal]
  volumes: ['./setup-temporal:/setup-temporal:ro']
  environment:
    SQL_PASSWORD: ${TEMPORAL_DB_PASSWORD:?Run ./init first}
    TEMPORAL_ADDRESS: temporal:7233
    TEMPORAL_NAMESPACE: tollgate

services:
  # All three roles.
  tollgate:
    <<: *tollgate
    ports: ['127.0.0.1:7411:7411']

  # For more: docker compose up -d --scale worker=3
  worker:
    <<: *tollgate
    command: [serve, --role, worker, --host, 0.0.0.0]

  postgres:
    image: pgvector/pgvector:pg17
    restart: unless-stopped
    command: [postgres, -c, max_connections=200]
    shm_size: 256m
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Run ./init first}
      TOLLGATE_DB_PASSWORD: ${TOLLGATE_DB_PASSWORD}
      TEMPORAL_DB_PASSWORD: ${TEMPORAL_DB_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro
    healthcheck:
      # Over TCP, which opens only after databases.sql has run.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, postgres]
      interval: 2s
      retries: 60

  temporal-schema:
    <<: *temporal-job
    command: [schema]
    depends_on:
      postgres: { condition: service_healthy }

  temporal:
    image: temporalio/server:1.32.2
    restart: unless-stopped
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: ${TEMPORAL_DB_PASSWORD}
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: config/dynamicconfig/tollgate.yaml
    volumes: ['./temporal.yaml:/etc/temporal/config/dynamicconfig/tollgate.yaml:ro']
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, '7233']
      interval: 2s
      retries: 60
    depends_on:
      temporal-schema: { condition: service_completed_successfully }

  temporal-namespace:
    <<: *temporal-job
    command: [namespace]
    depends_on:
      temporal: { condition: service_healthy }

  temporal-ui:
    profiles: [monitoring]
    image: temporalio/ui:2.56.4
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_DEFAULT_NAMESPACE: tollgate
    ports: ['127.0.0.1:8233:8080']

  prometheus:
    profiles: [monitoring]
    image: prom/prometheus:v3.16.0
    restart: unless-stopped
    volumes:
      - prometheus:/prometheus
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../helm/tollgate/files/alerts.yaml:/etc/helm/tollgate/files/alerts.yaml:ro
    ports: ['127.0.0.1:9090:9090']

  grafana:
    profiles: [monitoring]
    image: grafana/grafana:13.3.1
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?Run ./init first}
    volumes:
      - ./grafana-sources.yaml:/etc/grafana/provisioning/datasources/tollgate.yaml:ro
      - ./grafana-dashboards.yaml:/etc/grafana/provisioning/dashboards/tollgate.yaml:ro
      - ../helm/tollgate/files/dashboard.json:/etc/grafana/dashboards/tollgate.json:ro
    ports: ['127.0.0.1:3000:3000']

volumes:
  postgres:
  prometheus:
  tollgate:
  workspace:
