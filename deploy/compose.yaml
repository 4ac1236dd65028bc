# The demo with Prometheus and Grafana, all on loopback. docs/operations.md says how to make the
# `tokens` file beside this one.
name: byname

services:
  byname:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    image: byname-demo
    environment:
      BYNAME_TOKENS: /run/secrets/tokens
    secrets: [tokens]
    ports: ["127.0.0.1:50051:50051"]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v2.53.0
    volumes:
      - ./monitoring/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./monitoring/alerts.yml:/etc/prometheus/alerts.yml:ro
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped

  grafana:
    image: grafana/grafana:11.1.0
    environment:
      # Anyone on this machine may look, and there is no account with a default password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/byname.json
    volumes:
      - ./monitoring/grafana-datasource.yml:/etc/grafana/provisioning/datasources/byname.yml:ro
      - ./monitoring/grafana-dashboards.yml:/etc/grafana/provisioning/dashboards/byname.yml:ro
      - ./monitoring/dashboard.json:/etc/grafana/dashboards/byname.json:ro
    ports: ["127.0.0.1:3000:3000"]
    restart: unless-stopped

secrets:
  tokens:
    file: ./tokens
