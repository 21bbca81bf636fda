# Alert rules for Prometheus. Name this file under rule_files, and tune the thresholds to your traffic.
groups:
  - name: headgate
    rules:
      - alert: HeadgateRedisDown
        expr: headgate_redis_breaker_open == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot use Redis, and each policy's on-outage decides"

      - alert: HeadgateRedisFailing
        expr: |
          sum by (job, instance) (rate(headgate_redis_calls_seconds_count{result!="ok"}[5m]))
            / sum by (job, instance) (rate(headgate_redis_calls_seconds_count[5m])) > 0.01
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value | humanizePercentage }} of the requests from {{ $labels.instance }} to Redis fail or time out"

      - alert: HeadgateLosingUsage
        expr: increase(headgate_redis_lost_total[10m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} could not bring charges or refunds to Redis; its log has the amounts"

      - alert: HeadgateRefusingMany
        expr: |
          sum by (job, policy) (rate(headgate_decisions_total{outcome="refused"}[5m]))
            / sum by (job, policy) (rate(headgate_decisions_total[5m])) > 0.25
          and sum by (job, policy) (rate(headgate_decisions_total{outcome="refused"}[5m])) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The policy {{ $labels.policy }} refuses {{ $value | humanizePercentage }} of its calls"

      - alert: HeadgateUpstreamThrottling
        expr: |
          sum by (job, policy) (rate(headgate_gate_attempts_seconds_count{result="throttled"}[5m]))
            / sum by (job, policy) (rate(headgate_gate_attempts_seconds_count{result!="busy"}[5m])) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The upstream of {{ $labels.policy }} answers 429 to {{ $value | humanizePercentage }} of attempts"

      - alert: HeadgateEvictingKeys
        expr: increase(headgate_keys_evicted_total[10m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} forgets counters that are in use; raise local.max-keys"

      - alert: HeadgateRulesStale
        expr: headgate_rules_stale == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The rules file on {{ $labels.instance }} has a fault, and its next start will fail"
