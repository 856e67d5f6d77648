module dashboard-lint

go 1.27

require github.com/grafana/grafana-foundation-sdk/go v0.0.22
