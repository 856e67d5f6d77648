# docs/operating/runbook.md says what to do about each. Every process reports the store's gauges, so they are joined by `max`.
# `namespace` keeps the deployments of one Kubernetes cluster apart, and is absent elsewhere.
groups:
  - name: tollgate-platform
    rules:
      - alert: TollgateDown
        expr: |
          group by (namespace) (last_over_time(tollgate_info[1d])) unless group by (namespace) (tollgate_info)
          or absent(last_over_time(tollgate_info[1d]))
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No Tollgate process is being scraped.
      - alert: TollgateRoleMissing
        expr: |
          group by (namespace, role) (last_over_time(tollgate_info[1d]))
          unless group by (namespace, role) (tollgate_info)
          and on (namespace) tollgate_info
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No process has the role {{ $labels.role }}.
      - alert: TollgateStoreDown
        expr: min by (namespace, tenant) (tollgate_store_up) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: A process cannot read the store of {{ $labels.tenant }}.
      - alert: TollgateOutboxLagging
        expr: max by (namespace, tenant) (tollgate_outbox_lag_seconds) > 60
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Starts and decisions of {{ $labels.tenant }} are not reaching Temporal.
      - alert: TollgateWorkersBehind
        expr: |
          histogram_quantile(0.95, sum by (namespace, le) (
            rate(temporal_workflow_task_schedule_to_start_latency_seconds_bucket[5m])
            and on (job, instance) tollgate_info
          )) > 5
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Workflow tasks wait more than 5 s for a worker.
      - alert: TollgateWorkFailing
        expr: |
          group by (namespace) (
            (
              rate(temporal_workflow_task_execution_failed_total[15m]) > 0
              or rate(temporal_local_activity_execution_failed_total[5m]) > 0
              or rate(temporal_activity_execution_failed_total{activity_type!="deliverPosts"}[5m]) > 0
            ) and on (job, instance) tollgate_info
          )
        for: 20m
        labels: { severity: warning }
        annotations:
          summary: A workflow or its activity keeps failing, so some work stands still.
      - alert: TollgateRequestsFailing
        expr: |
          sum by (namespace) (rate(tollgate_http_requests_total{status=~"5..", route!~"/healthz|/readyz"}[5m]))
          / sum by (namespace) (rate(tollgate_http_requests_total{route!~"/healthz|/readyz"}[5m])) > 0.02
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: More than 2% of requests end in a server error.
      - alert: TollgateProcessOverloaded
        expr: nodejs_eventloop_lag_p99_seconds > 0.5 and on (job, instance) tollgate_info
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The event loop of {{ $labels.instance }} is more than 0.5 s late.

  - name: tollgate-approvals
    rules:
      - alert: TollgateUncertainWrite
        expr: max by (namespace, tenant) (tollgate_uncertain_writes_pending) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Nobody has said whether a write of {{ $labels.tenant }} happened.
      - alert: TollgateQuorumLost
        # A process may count one as it starts, before it is first scraped.
        expr: |
          group by (namespace, tenant) (
            increase(tollgate_quorums_lost_total[1h]) > 0
            or (tollgate_quorums_lost_total > 0 unless tollgate_quorums_lost_total offset 1h)
          )
        labels: { severity: warning }
        annotations:
          summary: An approval of {{ $labels.tenant }} has too few approvers left.
      - alert: TollgateConfigRefused
        expr: sum by (namespace, tenant) (increase(tollgate_config_reloads_total{outcome="refused"}[30m])) > 0
        labels: { severity: warning }
        annotations:
          summary: A change to the config of {{ $labels.tenant }} was refused, so the earlier members and policy stand.
      - alert: TollgateApprovalWaiting
        expr: max by (namespace, tenant) (tollgate_approval_oldest_age_seconds) > 12 * 3600
        labels: { severity: info }
        annotations:
          summary: An approval of {{ $labels.tenant }} has waited more than 12 hours.
      - alert: TollgateCardsStale
        expr: max by (namespace, tenant) (tollgate_cards_stale) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Chat cards of {{ $labels.tenant }} have been behind for 15 minutes.
      - alert: TollgateDeliveryFailed
        expr: sum by (namespace, tenant) (increase(tollgate_delivery_failures_total[30m])) > 0
        labels: { severity: warning }
        annotations:
          summary: A card, a message or a callback of {{ $labels.tenant }} was given up.
      - alert: TollgateSpendNearCap
        expr: |
          max by (namespace, tenant) (tollgate_day_cost / tollgate_day_cost_limit) > 0.9
          or max by (namespace, tenant) (tollgate_day_tokens / tollgate_day_tokens_limit) > 0.9
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: More than 90% of today's model budget of {{ $labels.tenant }} is spent.
