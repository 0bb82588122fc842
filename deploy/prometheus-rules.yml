# Alerts on the health of escalier itself. Each deployment is expected to be a job of its own, whose
# name begins with "escalier". Alerts on sensors and clusters come from `escalier alert`.
groups:
  - name: escalier
    rules:
      - alert: EscalierDown
        expr: max by (job) (up{job=~"escalier.*"}) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No member of {{ $labels.job }} answers.
          description: The last line of a stopped member's log says what to do.

      - alert: EscalierNotReady
        expr: escalier_ready == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is neither working nor standing by."
          description: Its /api/status says what it is waiting for.

      # Lag that is being worked off, as in a replay, needs no one.
      - alert: EscalierFallingBehind
        expr: |
          sum by (job) (escalier_lag_records) > 60 * sum by (job) (rate(escalier_records_total[5m]))
          and sum by (job) (escalier_lag_records) > 1000
          and sum by (job) (escalier_lag_records) >= sum by (job) (escalier_lag_records offset 5m)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} is over a minute behind its input, and is not catching up."
          description: Give it more CPU, or spread it with --scope partition or --scope key.

      - alert: EscalierRejectingRecords
        expr: |
          sum by (job) (rate(escalier_rejected_records_total[5m]))
          / sum by (job) (rate(escalier_records_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} rejects {{ $value | humanizePercentage }} of its records."
          description: The escalier-error header of each dead letter gives the cause.

      # The count is kept in the checkpoint and rises during a restart, so it is compared with the
      # highest that the group had reported before.
      - alert: EscalierLostInput
        expr: |
          sum by (job) (escalier_input_gaps)
          > max_over_time(sum by (job) (escalier_input_gaps)[1d:1m] offset 1h)
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} went on although some of its input was lost."
          description: Retention removed unread records, or the input topic was recreated.

      - alert: EscalierSlowCommits
        expr: |
          histogram_quantile(0.9, sum by (job, le) (rate(escalier_commit_duration_seconds_bucket[5m]))) > 5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Commits of {{ $labels.job }} take over 5 seconds, and delay its events.
          description: Look at the brokers, and at the rate of escalier_checkpoint_written_bytes_total.

      - alert: EscalierNoInput
        expr: sum by (job) (increase(escalier_records_total[30m])) == 0 and sum by (job) (escalier_lag_records) == 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} has had no record for an hour."
          description: Silence is judged in event time, so no sensor is reported silent while the whole topic is.
