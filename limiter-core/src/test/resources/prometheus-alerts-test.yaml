# For promtool test rules. In each case the node "a" or the policy "bad" is in trouble, and the others are not.
rule_files: [../../../../docs/prometheus-alerts.yaml]
tests:
  - name: an outage that lasts
    interval: 1m
    input_series:
      - { series: 'headgate_redis_breaker_open{instance="a"}', values: 0 1 1 }
      - { series: 'headgate_redis_breaker_open{instance="b"}', values: 0 0 1 }
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname="HeadgateRedisDown", alertstate="firing"})
        eval_time: 2m
        exp_samples: [{ labels: '{instance="a"}', value: 1 }]

  - name: timeouts that leave the breaker closed
    interval: 1m
    input_series:
      - { series: 'headgate_redis_calls_seconds_count{instance="a", result="ok"}', values: 0+950x20 }
      - { series: 'headgate_redis_calls_seconds_count{instance="a", result="timeout"}', values: 0+50x20 }
      - { series: 'headgate_redis_calls_seconds_count{instance="b", result="ok"}', values: 0+999x20 }
      - { series: 'headgate_redis_calls_seconds_count{instance="b", result="error"}', values: 0+1x20 }
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname="HeadgateRedisFailing", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{ labels: '{instance="a"}', value: 1 }]

  - name: lost amounts now, but not long ago
    interval: 1m
    input_series:
      - { series: 'headgate_redis_lost_total{instance="a"}', values: 0+0x12 1+0x7 }
      - { series: 'headgate_redis_lost_total{instance="b"}', values: 0 7+0x19 }
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname="HeadgateLosingUsage", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{ labels: '{instance="a"}', value: 1 }]

  - name: many refusals, but not a handful, a small share or shadow ones
    interval: 1m
    input_series:
      - { series: 'headgate_decisions_total{policy="bad", outcome="granted"}', values: 0+600x20 }
      - { series: 'headgate_decisions_total{policy="bad", outcome="refused"}', values: 0+600x20 }
      - { series: 'headgate_decisions_total{policy="quiet", outcome="refused"}', values: 0+5x20 }
      - { series: 'headgate_decisions_total{policy="busy", outcome="granted"}', values: 0+9000x20 }
      - { series: 'headgate_decisions_total{policy="busy", outcome="refused"}', values: 0+600x20 }
      - { series: 'headgate_decisions_total{policy="trial", outcome="shadow_refused"}', values: 0+600x20 }
    promql_expr_test:
      - expr: count by (policy) (ALERTS{alertname="HeadgateRefusingMany", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{ labels: '{policy="bad"}', value: 1 }]
    alert_rule_test:
      - alertname: HeadgateRefusingMany
        eval_time: 15m
        exp_alerts:
          - exp_labels: { policy: bad, severity: warning }
            exp_annotations: { summary: The policy bad refuses 50% of its calls }

  - name: 429s among the attempts that reached the upstream
    interval: 1m
    input_series:
      - { series: 'headgate_gate_attempts_seconds_count{policy="bad", result="success"}', values: 0+90x20 }
      - { series: 'headgate_gate_attempts_seconds_count{policy="bad", result="throttled"}', values: 0+10x20 }
      - { series: 'headgate_gate_attempts_seconds_count{policy="bad", result="busy"}', values: 0+900x20 }
      - { series: 'headgate_gate_attempts_seconds_count{policy="good", result="success"}', values: 0+99x20 }
      - { series: 'headgate_gate_attempts_seconds_count{policy="good", result="throttled"}', values: 0+1x20 }
    promql_expr_test:
      - expr: count by (policy) (ALERTS{alertname="HeadgateUpstreamThrottling", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{ labels: '{policy="bad"}', value: 1 }]

  - name: evictions now, but not long ago
    interval: 1m
    input_series:
      - { series: 'headgate_keys_evicted_total{instance="a"}', values: 0+3x20 }
      - { series: 'headgate_keys_evicted_total{instance="b"}', values: 0 7+0x19 }
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname="HeadgateEvictingKeys", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{ labels: '{instance="a"}', value: 1 }]

  - name: a bad rules file that nobody mends
    interval: 1m
    input_series:
      - { series: 'headgate_rules_stale{instance="a"}', values: 1+0x6 }
      - { series: 'headgate_rules_stale{instance="b"}', values: 1 1 0 0 0 1 1 }
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname="HeadgateRulesStale", alertstate="firing"})
        eval_time: 6m
        exp_samples: [{ labels: '{instance="a"}', value: 1 }]
