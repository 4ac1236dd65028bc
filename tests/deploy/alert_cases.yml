# For `promtool test rules`. Instance "bad" has the fault and "good" does not.
rule_files: [../../deploy/monitoring/alerts.yml]
evaluation_interval: 1m

tests:
  - name: only a byname target that stops answering is down
    interval: 1m
    input_series:
      - {series: 'up{job="j",instance="bad"}', values: 1 1 0x30}
      - {series: 'byname_ready{job="j",instance="bad"}', values: 1 1 stale}
      - {series: 'up{job="j",instance="good"}', values: 1x32}
      - {series: 'byname_ready{job="j",instance="good"}', values: 1x32}
      - {series: 'up{job="other",instance="database"}', values: 0x32}
    alert_rule_test:
      - {eval_time: 2m, alertname: BynameDown}
      - eval_time: 30m
        alertname: BynameDown
        exp_alerts:
          - exp_labels: {severity: critical, job: j, instance: bad}
            exp_annotations: {summary: bad does not answer scrapes.}

  - name: the server's failures count and the callers' mistakes do not
    interval: 1m
    input_series:
      - {series: 'byname_calls_total{job="j",method="a.bad",code="OK"}', values: 0+900x15}
      - {series: 'byname_calls_total{job="j",method="a.bad",code="UNKNOWN"}', values: 0+100x15}
      - {series: 'byname_calls_total{job="j",method="a.good",code="NOT_FOUND"}', values: 0+990x15}
      - {series: 'byname_calls_total{job="j",method="a.good",code="UNKNOWN"}', values: 0+10x15}
    alert_rule_test:
      - eval_time: 15m
        alertname: BynameCallsFailing
        exp_alerts:
          - exp_labels: {severity: critical, job: j, method: a.bad}
            exp_annotations:
              summary: Over 5% of calls to a.bad fail on the server or run out of time.

  - name: refusals alert when they last, by their kind
    interval: 1m
    input_series:
      - {series: 'byname_refusals_total{job="j",instance="bad",cause="queued_calls"}', values: 0+5x15}
      - {series: 'byname_refusals_total{job="j",instance="bad",cause="tls"}', values: 0+600x15}
      - {series: 'byname_refusals_total{job="j",instance="good",cause="streams"}', values: 0x11 900x3}
      - {series: 'byname_refusals_total{job="j",instance="good",cause="idle_peer"}', values: 0+600x15}
      - {series: 'byname_refusals_total{job="j",instance="good",cause="unauthenticated"}', values: 0+5x15}
    alert_rule_test:
      - eval_time: 15m
        alertname: BynameOverloaded
        exp_alerts:
          - exp_labels: {severity: warning, job: j, instance: bad, cause: queued_calls}
            exp_annotations: {summary: bad keeps reaching its limit on queued_calls.}
      - eval_time: 15m
        alertname: BynameCallersRejected
        exp_alerts:
          - exp_labels: {severity: warning, job: j, cause: tls}
            exp_annotations:
              summary: Callers keep being turned away (tls); a credential may have expired.

  - name: long waits alert
    interval: 1m
    input_series:
      - {series: 'byname_queue_seconds_bucket{job="j",instance="bad",le="0.5"}', values: 0+90x15}
      - {series: 'byname_queue_seconds_bucket{job="j",instance="bad",le="4"}', values: 0+100x15}
      - {series: 'byname_queue_seconds_bucket{job="j",instance="bad",le="+Inf"}', values: 0+100x15}
      - {series: 'byname_queue_seconds_bucket{job="j",instance="good",le="0.5"}', values: 0+100x15}
      - {series: 'byname_queue_seconds_bucket{job="j",instance="good",le="+Inf"}', values: 0+100x15}
    alert_rule_test:
      - eval_time: 15m
        alertname: BynameCallsWaiting
        exp_alerts:
          - exp_labels: {severity: warning, job: j, instance: bad}
            exp_annotations: {summary: Calls wait over a second on bad before their methods start.}

  - name: only a byname process alerts on its descriptors
    interval: 1m
    input_series:
      - {series: 'process_open_fds{job="j",instance="bad"}', values: 750x15}
      - {series: 'process_max_fds{job="j",instance="bad"}', values: 1000x15}
      - {series: 'byname_ready{job="j",instance="bad"}', values: 1x15}
      - {series: 'process_open_fds{job="j",instance="good"}', values: 100x15}
      - {series: 'process_max_fds{job="j",instance="good"}', values: 1000x15}
      - {series: 'byname_ready{job="j",instance="good"}', values: 1x15}
      - {series: 'process_open_fds{job="other",instance="database"}', values: 990x15}
      - {series: 'process_max_fds{job="other",instance="database"}', values: 1000x15}
    alert_rule_test:
      - eval_time: 15m
        alertname: BynameDescriptorsLow
        exp_alerts:
          - exp_labels: {severity: warning, job: j, instance: bad}
            exp_annotations: {summary: bad is using over 70% of its file descriptors.}
