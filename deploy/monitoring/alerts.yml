groups:
  - name: byname
    rules:
      # A target counts as byname's, whatever its job is called, if it was one in the last day.
      - alert: BynameDown
        expr: (up and on (job, instance) last_over_time(byname_ready[1d])) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes."

      - alert: BynameCallsFailing
        expr: >-
          sum by (job, method) (rate(byname_calls_total{code=~"UNKNOWN|INTERNAL|DATA_LOSS|UNAVAILABLE|DEADLINE_EXCEEDED"}[5m]))
          / sum by (job, method) (rate(byname_calls_total[5m])) > 0.05
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Over 5% of calls to {{ $labels.method }} fail on the server or run out of time."

      - alert: BynameOverloaded
        expr: >-
          sum by (job, instance, cause) (rate(byname_refusals_total{cause=~"connections|streams|queued_calls|held_bytes"}[2m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps reaching its limit on {{ $labels.cause }}."

      - alert: BynameCallsWaiting
        expr: >-
          histogram_quantile(0.99, sum by (job, instance, le) (rate(byname_queue_seconds_bucket[5m]))) > 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Calls wait over a second on {{ $labels.instance }} before their methods start."

      - alert: BynameCallersRejected
        expr: >-
          sum by (job, cause) (rate(byname_refusals_total{cause=~"unauthenticated|tls"}[5m])) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Callers keep being turned away ({{ $labels.cause }}); a credential may have expired."

      - alert: BynameDescriptorsLow
        expr: (process_open_fds / process_max_fds and on (job, instance) byname_ready) > 0.7
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is using over 70% of its file descriptors."
