apiVersion: 1
providers:
  - { name: Tollgate, type: file, options: { path: /etc/grafana/dashboards } }
