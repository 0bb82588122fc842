# For promtool test rules. Each alert fires for the one job that has its trouble, and for no other.
rule_files: [../../../deploy/prometheus-rules.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="escalier-down", instance="a"}', values: 0x130}
      - {series: 'up{job="escalier-well", instance="a"}', values: 0x130}
      - {series: 'up{job="escalier-well", instance="b"}', values: 1x130}
      - {series: 'escalier_ready{job="escalier-unready", instance="a"}', values: 0x130}
      - {series: 'escalier_ready{job="escalier-well", instance="b"}', values: 1x127 0 0 0}

      - {series: 'escalier_records_total{job="escalier-well"}', values: 0+6000x130}
      - {series: 'escalier_lag_records{job="escalier-well"}', values: 0+20x130}
      - {series: 'escalier_records_total{job="escalier-replaying"}', values: 0+6000x130}
      - {series: 'escalier_lag_records{job="escalier-replaying"}', values: 9000000-6000x130}
      - {series: 'escalier_records_total{job="escalier-behind"}', values: 0+6000x130}
      - {series: 'escalier_lag_records{job="escalier-behind"}', values: 0+1000x130}
      - {series: 'escalier_records_total{job="escalier-idle"}', values: 50x130}
      - {series: 'escalier_lag_records{job="escalier-idle"}', values: 0x130}

      - {series: 'escalier_rejected_records_total{job="escalier-well", reason="malformed"}', values: 0+60x130}
      - {series: 'escalier_records_total{job="escalier-rejecting"}', values: 0+6000x130}
      - {series: 'escalier_rejected_records_total{job="escalier-rejecting", reason="malformed"}', values: 0+600x130}

      # A restart shows an old gap as 0 while it restores.
      - {series: 'escalier_input_gaps{job="escalier-well"}', values: 1x65 0x10 1x53}
      - {series: 'escalier_input_gaps{job="escalier-lost"}', values: 0x110 _x10 1x10}

      - {series: 'escalier_commit_duration_seconds_bucket{job="escalier-well", le="4.096"}', values: 0+60x130}
      - {series: 'escalier_commit_duration_seconds_bucket{job="escalier-well", le="+Inf"}', values: 0+61x130}
      - {series: 'escalier_commit_duration_seconds_bucket{job="escalier-slow", le="4.096"}', values: 0x130}
      - {series: 'escalier_commit_duration_seconds_bucket{job="escalier-slow", le="8.192"}', values: 0+6x130}
      - {series: 'escalier_commit_duration_seconds_bucket{job="escalier-slow", le="+Inf"}', values: 0+6x130}
    promql_expr_test:
      - expr: count by (alertname, job) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - {labels: '{alertname="EscalierDown", job="escalier-down"}', value: 1}
          - {labels: '{alertname="EscalierNotReady", job="escalier-unready"}', value: 1}
          - {labels: '{alertname="EscalierFallingBehind", job="escalier-behind"}', value: 1}
          - {labels: '{alertname="EscalierRejectingRecords", job="escalier-rejecting"}', value: 1}
          - {labels: '{alertname="EscalierLostInput", job="escalier-lost"}', value: 1}
          - {labels: '{alertname="EscalierSlowCommits", job="escalier-slow"}', value: 1}
          - {labels: '{alertname="EscalierNoInput", job="escalier-idle"}', value: 1}
