# promtool test rules charts/testdata/alerts_test.yaml
rule_files: [../gatehouse/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: one replica is enough; none is not
    interval: 1m
    input_series:
      - {series: 'up{job="gatehouse", instance="a"}', values: 1x5 0x10}
      - {series: 'up{job="gatehouse", instance="b"}', values: 0x16}
    alert_rule_test:
      - {alertname: GatehouseDown, eval_time: 5m, exp_alerts: []}
      - {alertname: GatehouseDown, eval_time: 7m, exp_alerts: []}
      - alertname: GatehouseDown
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No Gatehouse replica answers Prometheus.
              runbook_url: https://github.com/gatehouse-mcp/gatehouse/blob/main/docs/alerts.md#gatehousedown

  - name: only the replica that has lost the feed
    interval: 1m
    input_series:
      - {series: 'gatehouse_change_feed_age_seconds{job="gatehouse", instance="a"}', values: 0.2 0.2 40+60x5}
      - {series: 'gatehouse_change_feed_age_seconds{job="gatehouse", instance="b"}', values: 0.2 15 0.2x5}
    alert_rule_test:
      - {alertname: GatehouseDatabaseUnreachable, eval_time: 2m, exp_alerts: []}
      - alertname: GatehouseDatabaseUnreachable
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical, job: gatehouse, instance: a}
            exp_annotations:
              summary: a cannot read its database, and answers 503.
              runbook_url: https://github.com/gatehouse-mcp/gatehouse/blob/main/docs/alerts.md#gatehousedatabaseunreachable

  - name: callers' mistakes and a few stray errors do not count, and a flood of refusals hides nothing
    interval: 1m
    input_series:
      - {series: 'gatehouse_tool_calls_total{job="gatehouse", environment="production", product="steerd", outcome="ok"}', values: 0+90x20}
      - {series: 'gatehouse_tool_calls_total{job="gatehouse", environment="production", product="steerd", outcome="api_timeout"}', values: 0+10x20}
      - {series: 'gatehouse_tool_calls_total{job="gatehouse", environment="production", product="steerd", outcome="rate_limited"}', values: 0+9000x20}
      - {series: 'gatehouse_tool_calls_total{job="gatehouse", environment="production", product="stuckbot", outcome="invalid_request"}', values: 0+100x20}
      - {series: 'gatehouse_tool_calls_total{job="gatehouse", environment="production", product="stuckbot", outcome="internal_error"}', values: 0+2x20}
      - {series: 'gatehouse_tool_calls_total{job="gatehouse", environment="production", product="quiet", outcome="internal_error"}', values: 0+0.5x20}
    alert_rule_test:
      - {alertname: GatehouseCallsFailing, eval_time: 4m, exp_alerts: []}
      - alertname: GatehouseCallsFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, environment: production, product: steerd}
            exp_annotations:
              summary: 10% of calls to steerd fail.
              runbook_url: https://github.com/gatehouse-mcp/gatehouse/blob/main/docs/alerts.md#gatehousecallsfailing

  - name: a failure that a rollout ends is no alert
    interval: 1m
    input_series:
      - {series: 'gatehouse_config_reload_failed{job="gatehouse", instance="a"}', values: 0 1x20}
      - {series: 'gatehouse_config_reload_failed{job="gatehouse", instance="b"}', values: 0 1x5 0x15}
    alert_rule_test:
      - {alertname: GatehouseConfigReloadFailed, eval_time: 6m, exp_alerts: []}
      - alertname: GatehouseConfigReloadFailed
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, job: gatehouse, instance: a}
            exp_annotations:
              summary: a refused its new configuration, and would not survive a restart.
              runbook_url: https://github.com/gatehouse-mcp/gatehouse/blob/main/docs/alerts.md#gatehouseconfigreloadfailed

  - name: replicas that count the same rules raise one alert
    interval: 1m
    input_series:
      - {series: 'gatehouse_rules_to_review{job="gatehouse", namespace="staging", instance="a"}', values: 0 2x20}
      - {series: 'gatehouse_rules_to_review{job="gatehouse", namespace="staging", instance="b"}', values: 0 2x20}
      - {series: 'gatehouse_rules_to_review{job="gatehouse", namespace="production", instance="c"}', values: 0 1x5 0x15}
    alert_rule_test:
      - {alertname: GatehouseRulesToReview, eval_time: 6m, exp_alerts: []}
      - alertname: GatehouseRulesToReview
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: staging}
            exp_annotations:
              summary: "Rules that deny new tools until they are reviewed: 2."
              runbook_url: https://github.com/gatehouse-mcp/gatehouse/blob/main/docs/alerts.md#gatehouserulestoreview

  - name: a short failover is no alert
    interval: 1m
    input_series:
      - {series: 'gatehouse_redis_up{job="gatehouse", instance="a"}', values: 1 0x10}
      - {series: 'gatehouse_redis_up{job="gatehouse", instance="b"}', values: 1 0 0 1x8}
    alert_rule_test:
      - {alertname: GatehouseRedisDown, eval_time: 2m, exp_alerts: []}
      - alertname: GatehouseRedisDown
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, job: gatehouse, instance: a}
            exp_annotations:
              summary: a cannot use Redis, and enforces rate limits by itself.
              runbook_url: https://github.com/gatehouse-mcp/gatehouse/blob/main/docs/alerts.md#gatehouseredisdown

  - name: one lost record is enough, and the alert ends by itself
    interval: 1m
    input_series:
      - {series: 'gatehouse_records_dropped_total{job="gatehouse", record="usage"}', values: 0x4 1x20}
      - {series: 'gatehouse_records_dropped_total{job="gatehouse", record="denial"}', values: 0x25}
    alert_rule_test:
      - {alertname: GatehouseRecordsDropped, eval_time: 4m, exp_alerts: []}
      - {alertname: GatehouseRecordsDropped, eval_time: 20m, exp_alerts: []}
      - alertname: GatehouseRecordsDropped
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, record: usage}
            exp_annotations:
              summary: Records of the kind usage were dropped.
              runbook_url: https://github.com/gatehouse-mcp/gatehouse/blob/main/docs/alerts.md#gatehouserecordsdropped

  - name: a waiting tool is not slow
    interval: 1m
    input_series:
      - {series: 'gatehouse_backend_duration_seconds_bucket{job="gatehouse", environment="production", product="steerd", tool="search", le="2.5"}', values: 0+80x25}
      - {series: 'gatehouse_backend_duration_seconds_bucket{job="gatehouse", environment="production", product="steerd", tool="search", le="120"}', values: 0+100x25}
      - {series: 'gatehouse_backend_duration_seconds_bucket{job="gatehouse", environment="production", product="steerd", tool="search", le="+Inf"}', values: 0+100x25}
      - {series: 'gatehouse_backend_duration_seconds_bucket{job="gatehouse", environment="production", product="stuckbot", tool="stuckbot_get_me", le="2.5"}', values: 0+10x25}
      - {series: 'gatehouse_backend_duration_seconds_bucket{job="gatehouse", environment="production", product="stuckbot", tool="stuckbot_get_me", le="120"}', values: 0+10x25}
      - {series: 'gatehouse_backend_duration_seconds_bucket{job="gatehouse", environment="production", product="stuckbot", tool="stuckbot_get_me", le="+Inf"}', values: 0+10x25}
      - {series: 'gatehouse_backend_duration_seconds_bucket{job="gatehouse", environment="production", product="stuckbot", tool="stuckbot_wait_for_ticket", le="2.5"}', values: 0+0x25}
      - {series: 'gatehouse_backend_duration_seconds_bucket{job="gatehouse", environment="production", product="stuckbot", tool="stuckbot_wait_for_ticket", le="120"}', values: 0+100x25}
      - {series: 'gatehouse_backend_duration_seconds_bucket{job="gatehouse", environment="production", product="stuckbot", tool="stuckbot_wait_for_ticket", le="+Inf"}', values: 0+100x25}
    alert_rule_test:
      - {alertname: GatehouseBackendSlow, eval_time: 10m, exp_alerts: []}
      - alertname: GatehouseBackendSlow
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, environment: production, product: steerd}
            exp_annotations:
              summary: Over 5% of calls to steerd spend more than 2.5 s on its backend.
              runbook_url: https://github.com/gatehouse-mcp/gatehouse/blob/main/docs/alerts.md#gatehousebackendslow

  - name: time on the backend, however long, is not the gateway's
    interval: 1m
    input_series:
      - {series: 'gatehouse_tool_call_duration_seconds_count{job="gatehouse", environment="production"}', values: 0+60x25}
      - {series: 'gatehouse_tool_call_duration_seconds_sum{job="gatehouse", environment="production"}', values: 0+45x25}
      - {series: 'gatehouse_backend_duration_seconds_sum{job="gatehouse", environment="production"}', values: 0+30x25}
      - {series: 'gatehouse_tool_call_duration_seconds_count{job="gatehouse", environment="staging"}', values: 0+60x25}
      - {series: 'gatehouse_tool_call_duration_seconds_sum{job="gatehouse", environment="staging"}', values: 0+3001x25}
      - {series: 'gatehouse_backend_duration_seconds_sum{job="gatehouse", environment="staging"}', values: 0+3000x25}
    alert_rule_test:
      - {alertname: GatehouseGatewaySlow, eval_time: 10m, exp_alerts: []}
      - alertname: GatehouseGatewaySlow
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, environment: production}
            exp_annotations:
              summary: The gateway itself adds 250ms to the average call.
              runbook_url: https://github.com/gatehouse-mcp/gatehouse/blob/main/docs/alerts.md#gatehousegatewayslow

  - name: other limits do not count
    interval: 1m
    input_series:
      - {series: 'gatehouse_refusals_total{job="gatehouse", environment="production", product="steerd", reason="address_limit"}', values: 0+120x25}
      - {series: 'gatehouse_refusals_total{job="gatehouse", environment="production", product="stuckbot", reason="team_limit"}', values: 0+120x25}
    alert_rule_test:
      - {alertname: GatehouseAddressLimited, eval_time: 10m, exp_alerts: []}
      - alertname: GatehouseAddressLimited
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, environment: production, product: steerd}
            exp_annotations:
              summary: The address limit of steerd keeps refusing requests.
              runbook_url: https://github.com/gatehouse-mcp/gatehouse/blob/main/docs/alerts.md#gatehouseaddresslimited

  - name: missing and expired tokens are how OAuth begins and refreshes
    interval: 1m
    input_series:
      - {series: 'gatehouse_refusals_total{job="gatehouse", environment="production", product="steerd", reason="invalid_token"}', values: 0+120x25}
      - {series: 'gatehouse_refusals_total{job="gatehouse", environment="production", product="stuckbot", reason="missing_token"}', values: 0+120x25}
      - {series: 'gatehouse_refusals_total{job="gatehouse", environment="production", product="stuckbot", reason="token_expired"}', values: 0+120x25}
    alert_rule_test:
      - {alertname: GatehouseBadCredentials, eval_time: 10m, exp_alerts: []}
      - alertname: GatehouseBadCredentials
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, environment: production, product: steerd}
            exp_annotations:
              summary: steerd keeps receiving unknown or revoked credentials.
              runbook_url: https://github.com/gatehouse-mcp/gatehouse/blob/main/docs/alerts.md#gatehousebadcredentials

  - name: a team that only touches its limit is no alert
    interval: 1m
    input_series:
      - {series: 'gatehouse_team_calls_total{job="gatehouse", environment="production", product="steerd", team="acme", outcome="ok"}', values: 0+600x25}
      - {series: 'gatehouse_team_calls_total{job="gatehouse", environment="production", product="steerd", team="acme", outcome="rate_limited"}', values: 0+600x25}
      - {series: 'gatehouse_team_calls_total{job="gatehouse", environment="production", product="steerd", team="ops", outcome="ok"}', values: 0+600x25}
      - {series: 'gatehouse_team_calls_total{job="gatehouse", environment="production", product="steerd", team="ops", outcome="rate_limited"}', values: 0+30x25}
    alert_rule_test:
      - {alertname: GatehouseTeamRateLimited, eval_time: 10m, exp_alerts: []}
      - alertname: GatehouseTeamRateLimited
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: info, environment: production, product: steerd, team: acme}
            exp_annotations:
              summary: 50% of the calls of acme to steerd are over a limit.
              runbook_url: https://github.com/gatehouse-mcp/gatehouse/blob/main/docs/alerts.md#gatehouseteamratelimited
