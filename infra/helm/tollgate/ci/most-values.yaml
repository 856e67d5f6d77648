image: { repository: registry.example.com/tollgate, tag: '0.1.0', pullSecrets: [registry] }
envSecret: tollgate-env
filesSecret: tollgate-keys
temporal: { address: 'temporal-frontend.temporal:7233', namespace: tollgate }
env:
  TOLLGATE_SIGNING_KEY_FILE: /run/secrets/tollgate/signing-key.pem
  OTEL_EXPORTER_OTLP_ENDPOINT: http://collector.monitoring:4318
  OTEL_TRACES_SAMPLER: parentbased_traceidratio
  OTEL_TRACES_SAMPLER_ARG: 0.1

config:
  public_url: https://tollgate.example.com
  members:
    ada: { role: approver }
  tenants:
    acme: { config: acme/tollgate.yaml, admin_token: '${ACME_ADMIN_TOKEN}' }
  files: { root: /workspace/home }
configFiles:
  acme/tollgate.yaml:
    tenant: { org_id: acme }
    files: { root: /workspace/acme }
workspace: { claim: tollgate-workspace }

roles:
  api: { replicas: null }
  worker:
    replicas: 4
    resources:
      requests: { cpu: 1, memory: 1Gi }
    labels: { team: platform }
    volumes: [{ name: tools, configMap: { name: our-tools } }]
    volumeMounts: [{ name: tools, mountPath: /opt/tools }]
pods:
  tolerations: [{ key: dedicated, operator: Exists }]

ingress: { enabled: true, host: tollgate.example.com, className: nginx, tlsSecret: tollgate-tls }
metrics:
  serviceMonitor: { enabled: true, labels: { release: prometheus } }
  prometheusRule: { enabled: true, labels: { release: prometheus } }
  dashboard: { enabled: true }
