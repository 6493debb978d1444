# A Prometheus rule file for a scrape job named gatehouse. The chart narrows that
# matcher to one release. docs/alerts.md has a runbook entry for each alert.
groups:
  - name: gatehouse
    rules:
      - alert: GatehouseDown
        expr: absent(up{job="gatehouse"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No Gatehouse replica answers Prometheus."
          runbook_url: https://github.com/gatehouse-mcp/gatehouse/blob/main/docs/alerts.md#gatehousedown

      - alert: GatehouseDatabaseUnreachable
        expr: gatehouse_change_feed_age_seconds{job="gatehouse"} > 10
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot read its database, and answers 503."
          runbook_url: https://github.com/gatehouse-mcp/gatehouse/blob/main/docs/alerts.md#gatehousedatabaseunreachable

      - alert: GatehouseCallsFailing
        expr: |-
          sum by (environment, product) (rate(gatehouse_tool_calls_total{job="gatehouse", outcome=~"internal_error|backend_unavailable|api_timeout"}[5m]))
            / sum by (environment, product) (rate(gatehouse_tool_calls_total{job="gatehouse", outcome!="rate_limited"}[5m])) > 0.05
          and sum by (environment, product) (increase(gatehouse_tool_calls_total{job="gatehouse", outcome=~"internal_error|backend_unavailable|api_timeout"}[5m])) >= 5
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls to {{ $labels.product }} fail."
          runbook_url: https://github.com/gatehouse-mcp/gatehouse/blob/main/docs/alerts.md#gatehousecallsfailing

      # Old replicas may refuse a configuration meant for new ones until a rollout ends.
      - alert: GatehouseConfigReloadFailed
        expr: gatehouse_config_reload_failed{job="gatehouse"} == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refused its new configuration, and would not survive a restart."
          runbook_url: https://github.com/gatehouse-mcp/gatehouse/blob/main/docs/alerts.md#gatehouseconfigreloadfailed

      - alert: GatehouseRulesToReview
        expr: max by (namespace) (gatehouse_rules_to_review{job="gatehouse"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Rules that deny new tools until they are reviewed: {{ $value }}."
          runbook_url: https://github.com/gatehouse-mcp/gatehouse/blob/main/docs/alerts.md#gatehouserulestoreview

      - alert: GatehouseRedisDown
        expr: gatehouse_redis_up{job="gatehouse"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot use Redis, and enforces rate limits by itself."
          runbook_url: https://github.com/gatehouse-mcp/gatehouse/blob/main/docs/alerts.md#gatehouseredisdown

      - alert: GatehouseRecordsDropped
        expr: sum by (record) (increase(gatehouse_records_dropped_total{job="gatehouse"}[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Records of the kind {{ $labels.record }} were dropped."
          runbook_url: https://github.com/gatehouse-mcp/gatehouse/blob/main/docs/alerts.md#gatehouserecordsdropped

      # A waiting tool's whole wait counts as backend time.
      - alert: GatehouseBackendSlow
        expr: histogram_quantile(0.95, sum by (environment, product, le) (rate(gatehouse_backend_duration_seconds_bucket{job="gatehouse", tool!~".*wait_for_.*"}[5m]))) > 2.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Over 5% of calls to {{ $labels.product }} spend more than 2.5 s on its backend."
          runbook_url: https://github.com/gatehouse-mcp/gatehouse/blob/main/docs/alerts.md#gatehousebackendslow

      - alert: GatehouseGatewaySlow
        expr: |-
          (
            sum by (environment) (rate(gatehouse_tool_call_duration_seconds_sum{job="gatehouse"}[5m]))
            - sum by (environment) (rate(gatehouse_backend_duration_seconds_sum{job="gatehouse"}[5m]))
          ) / sum by (environment) (rate(gatehouse_tool_call_duration_seconds_count{job="gatehouse"}[5m])) > 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The gateway itself adds {{ $value | humanizeDuration }} to the average call."
          runbook_url: https://github.com/gatehouse-mcp/gatehouse/blob/main/docs/alerts.md#gatehousegatewayslow

      - alert: GatehouseAddressLimited
        expr: sum by (environment, product) (rate(gatehouse_refusals_total{job="gatehouse", reason="address_limit"}[5m])) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The address limit of {{ $labels.product }} keeps refusing requests."
          runbook_url: https://github.com/gatehouse-mcp/gatehouse/blob/main/docs/alerts.md#gatehouseaddresslimited

      - alert: GatehouseBadCredentials
        expr: sum by (environment, product) (rate(gatehouse_refusals_total{job="gatehouse", reason=~"invalid_token|token_revoked"}[5m])) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.product }} keeps receiving unknown or revoked credentials."
          runbook_url: https://github.com/gatehouse-mcp/gatehouse/blob/main/docs/alerts.md#gatehousebadcredentials

      - alert: GatehouseTeamRateLimited
        expr: |-
          sum by (environment, product, team) (rate(gatehouse_team_calls_total{job="gatehouse", outcome="rate_limited"}[5m]))
            / sum by (environment, product, team) (rate(gatehouse_team_calls_total{job="gatehouse"}[5m])) > 0.25
        for: 15m
        labels: {severity: info}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the calls of {{ $labels.team }} to {{ $labels.product }} are over a limit."
          runbook_url: https://github.com/gatehouse-mcp/gatehouse/blob/main/docs/alerts.md#gatehouseteamratelimited
