apiVersion: 1
providers:
  - name: byname
    options:
      path: /etc/grafana/dashboards
