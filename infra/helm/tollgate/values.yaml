image:
  # Required. Build it from infra/Dockerfile, and push it to a registry of your own.
  repository: ''
  # By default, the chart's appVersion.
  tag: ''
  pullPolicy: IfNotPresent
  pullSecrets: []

# Required: the name of a Secret of yours, each key of which becomes a variable. It must have TOLLGATE_API_TOKEN and
# TOLLGATE_DATABASE_URL. Add TEMPORAL_API_KEY, and whatever the config reads as ${NAME}.
envSecret: ''
# A Secret of yours, each key of which becomes a file in /run/secrets/tollgate: signing, sealing and TLS keys.
filesSecret: ''
# More variables, such as OTEL_EXPORTER_OTLP_ENDPOINT or TOLLGATE_SIGNING_KEY_FILE. No secrets here.
env: {}

temporal:
  # Required: host:port.
  address: ''
  namespace: default

# tollgate.yaml. Servers reread it, so a change restarts no pod.
config:
  files: { root: /workspace }
# More files beside it, by path: each tenant's tollgate.yaml, or modules of your own tools.
configFiles: {}

workspace:
  # A ReadWriteMany claim for /workspace. Without one it is read-only, and `file.*` writes fail:
  # a file on one pod's own disk would be lost, and unseen by the others.
  claim: ''

# A Deployment for each. A role may also have any key of `pods`, which then replaces that key whole.
roles:
  api: { replicas: 2 }
  worker: { replicas: 2 }
  # Only Slack's Socket Mode, Discord's gateway and Telegram's polling need it.
  channels: { replicas: 1 }

pods:
  resources:
    requests: { cpu: 250m, memory: 512Mi }
    limits: { memory: 2Gi }
  annotations: {}
  labels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  volumes: []
  volumeMounts: []

# 5 s for traffic to move away, 30 s to drain, and the rest to close.
terminationGracePeriodSeconds: 50

serviceAccount:
  # Such as the role that may use a KMS key.
  annotations: {}

podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

ingress:
  enabled: false
  host: ''
  className: ''
  annotations: {}
  # Tollgate speaks plain HTTP. Leave this empty only if TLS ends elsewhere.
  tlsSecret: ''

metrics:
  enabled: true
  # These two need the Prometheus Operator.
  serviceMonitor:
    enabled: false
    interval: 30s
    labels: {}
  prometheusRule:
    enabled: false
    labels: {}
  # A ConfigMap for Grafana's sidecar.
  dashboard:
    enabled: false
    labels: { grafana_dashboard: '1' }
