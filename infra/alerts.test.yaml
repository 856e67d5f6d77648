rule_files: [helm/tollgate/files/alerts.yaml]
evaluation_interval: 1m

# Each test reads ALERTS, so it also shows that no other alert fires.
tests:
  - name: a healthy deployment, through a rolling restart
    interval: 1m
    input_series:
      - { series: 'tollgate_info{instance="old", role="worker"}', values: 1x10 stale }
      - { series: 'tollgate_info{instance="new", role="worker"}', values: _x10 1x50 }
      - { series: 'tollgate_store_up{tenant="a"}', values: 1x60 }
      - { series: 'tollgate_outbox_lag_seconds{tenant="a"}', values: 1x60 }
      - { series: 'tollgate_cards_stale{tenant="a"}', values: 3x10 0 3x10 0 3x10 0x30 }
      - { series: 'tollgate_uncertain_writes_pending{tenant="a"}', values: 1x10 0x50 }
      - { series: 'tollgate_day_cost{tenant="a"}', values: 1000x60 }
      - { series: 'tollgate_quorums_lost_total{tenant="a"}', values: 0x60 }
      - { series: 'tollgate_config_reloads_total{tenant="a", outcome="reloaded"}', values: 0+1x60 }
      - { series: 'tollgate_http_requests_total{route="/runs", status="404"}', values: 0+100x60 }
      - { series: 'tollgate_http_requests_total{route="/readyz", status="503"}', values: 0+100x60 }
      - {
          series: 'temporal_activity_execution_failed_total{instance="new", activity_type="deliverPosts"}',
          values: 0+1x60,
        }
      - { series: 'nodejs_eventloop_lag_p99_seconds{instance="another-program"}', values: 9x60 }
      - { series: 'temporal_workflow_task_execution_failed_total{instance="another-program"}', values: 0+1x60 }
    promql_expr_test:
      - { eval_time: 13m, expr: &firing 'count without (alertstate, severity) (ALERTS{alertstate="firing"})' }
      - { eval_time: 45m, expr: *firing }

  - name: nothing was ever scraped
    interval: 1m
    promql_expr_test:
      - eval_time: 5m
        expr: *firing
        exp_samples: [{ labels: '{alertname="TollgateDown"}', value: 1 }]

  - name: one deployment is gone, and another has lost its workers
    interval: 1m
    input_series:
      - { series: 'tollgate_info{namespace="one", role="worker"}', values: 1x5 stale }
      - { series: 'tollgate_info{namespace="two", role="worker"}', values: 1x5 stale }
      - { series: 'tollgate_info{namespace="two", role="api"}', values: 1x20 }
    promql_expr_test:
      - { eval_time: 7m, expr: *firing }
      - eval_time: 9m
        expr: *firing
        exp_samples:
          - { labels: '{alertname="TollgateDown", namespace="one"}', value: 1 }
          - { labels: '{alertname="TollgateRoleMissing", namespace="two", role="worker"}', value: 1 }

  - name: the platform's faults
    interval: 1m
    input_series:
      - { series: 'tollgate_info{instance="1"}', values: 1x30 }
      - { series: 'tollgate_store_up{instance="1", tenant="a"}', values: 1x30 }
      - { series: 'tollgate_store_up{instance="2", tenant="a"}', values: 0x30 }
      - { series: 'tollgate_outbox_lag_seconds{instance="1", tenant="a"}', values: 0+60x30 }
      - { series: 'tollgate_http_requests_total{route="/runs", status="200"}', values: 0+97x30 }
      - { series: 'tollgate_http_requests_total{route="/runs", status="503"}', values: 0+3x30 }
      - { series: 'nodejs_eventloop_lag_p99_seconds{instance="1"}', values: 0.6x30 }
      - { series: 'temporal_local_activity_execution_failed_total{instance="1"}', values: 0+12x30 }
      - series: temporal_workflow_task_schedule_to_start_latency_seconds_bucket{instance="1", le="5"}
        values: 0+1x30
      - series: temporal_workflow_task_schedule_to_start_latency_seconds_bucket{instance="1", le="10"}
        values: 0+10x30
      - series: temporal_workflow_task_schedule_to_start_latency_seconds_bucket{instance="1", le="+Inf"}
        values: 0+10x30
    promql_expr_test:
      - { eval_time: 1m, expr: *firing }
      - eval_time: 25m
        expr: *firing
        exp_samples:
          - { labels: '{alertname="TollgateStoreDown", tenant="a"}', value: 1 }
          - { labels: '{alertname="TollgateOutboxLagging", tenant="a"}', value: 1 }
          - { labels: '{alertname="TollgateRequestsFailing"}', value: 1 }
          - { labels: '{alertname="TollgateProcessOverloaded", instance="1"}', value: 1 }
          - { labels: '{alertname="TollgateWorkFailing"}', value: 1 }
          - { labels: '{alertname="TollgateWorkersBehind"}', value: 1 }

  - name: what waits for people, once however many processes report it
    interval: 1m
    input_series:
      - { series: tollgate_info, values: 1x90 }
      - { series: 'tollgate_uncertain_writes_pending{instance="1", tenant="a"}', values: 1x30 0 }
      - { series: 'tollgate_uncertain_writes_pending{instance="2", tenant="a"}', values: 1x30 0 }
      - { series: 'tollgate_approval_oldest_age_seconds{tenant="a"}', values: 43000+60x30 0 }
      - { series: 'tollgate_cards_stale{tenant="a"}', values: 1x30 0 }
      - { series: 'tollgate_delivery_failures_total{tenant="a"}', values: 0x10 1x80 }
      - { series: 'tollgate_config_reloads_total{tenant="a", outcome="refused"}', values: 0x10 1x80 }
      - { series: 'tollgate_quorums_lost_total{tenant="a"}', values: 0x10 1x80 }
      - { series: 'tollgate_quorums_lost_total{tenant="counted-at-start"}', values: _x10 1x80 }
      - { series: 'tollgate_day_cost{tenant="a"}', values: 46x30 0 }
      - { series: 'tollgate_day_cost_limit{tenant="a"}', values: 50x90 }
      - { series: 'tollgate_day_tokens{tenant="b"}', values: 950x30 0 }
      - { series: 'tollgate_day_tokens_limit{tenant="b"}', values: 1000x90 }
    promql_expr_test:
      - { eval_time: 2m, expr: *firing }
      - eval_time: 20m
        expr: *firing
        exp_samples:
          - { labels: '{alertname="TollgateUncertainWrite", tenant="a"}', value: 1 }
          - { labels: '{alertname="TollgateApprovalWaiting", tenant="a"}', value: 1 }
          - { labels: '{alertname="TollgateCardsStale", tenant="a"}', value: 1 }
          - { labels: '{alertname="TollgateDeliveryFailed", tenant="a"}', value: 1 }
          - { labels: '{alertname="TollgateConfigRefused", tenant="a"}', value: 1 }
          - { labels: '{alertname="TollgateQuorumLost", tenant="a"}', value: 1 }
          - { labels: '{alertname="TollgateQuorumLost", tenant="counted-at-start"}', value: 1 }
          - { labels: '{alertname="TollgateSpendNearCap", tenant="a"}', value: 1 }
          - { labels: '{alertname="TollgateSpendNearCap", tenant="b"}', value: 1 }
      - { eval_time: 80m, expr: *firing }
