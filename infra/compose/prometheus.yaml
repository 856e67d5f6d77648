global:
  scrape_interval: 15s
  evaluation_interval: 15s
# The same path leads to the rules here and in the container.
rule_files: [../helm/tollgate/files/alerts.yaml]
scrape_configs:
  - job_name: tollgate
    # A service's name resolves to each of its containers.
    dns_sd_configs:
      - { names: [tollgate, worker], type: A, port: 9464 }
