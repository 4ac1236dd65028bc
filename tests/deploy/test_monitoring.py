"""The dashboard and the alerts, against a real Prometheus."""

import contextlib
import json
import math
import re
import shutil
import subprocess
import urllib.parse
from pathlib import Path

import byname
import pytest
import yaml
from server_process import ROOT, ServerProcess, fetch, free_address, wait_until

MONITORING = ROOT / "deploy/monitoring"
DASHBOARD = json.loads((MONITORING / "dashboard.json").read_text())
RULES = yaml.safe_load((MONITORING / "alerts.yml").read_text())["groups"][0]["rules"]
RULE_TESTS = Path(__file__).with_name("alert_cases.yml")


def all_queries():
    for panel in DASHBOARD["panels"]:
        for target in panel["targets"]:
            query = re.sub(r"\$(job|instance)", ".+", target["expr"])
            yield query.replace("$__rate_interval", "1m")
    for rule in RULES:
        # Without its threshold, an alert gives the value that it watches.
        yield re.fullmatch(r"(.*) (?:>|==) [\d.]+", rule["expr"], re.DOTALL)[1]


@contextlib.contextmanager
def prometheus(target, folder):
    """Yields a function that gives a query's values."""
    config = yaml.safe_load((MONITORING / "prometheus.yml").read_text())
    config["global"]["scrape_interval"] = "200ms"
    config["scrape_configs"][0]["static_configs"][0]["targets"] = [target]
    (folder / "prometheus.yml").write_text(yaml.dump(config))
    shutil.copy(MONITORING / "alerts.yml", folder)
    address = free_address()

    def values(query):
        url = f"http://{address}/api/v1/query?" + urllib.parse.urlencode({"query": query})
        with contextlib.suppress(OSError):
            return [float(row["value"][1]) for row in json.loads(fetch(url))["data"]["result"]]
        return []

    with subprocess.Popen(["prometheus", f"--config.file={folder}/prometheus.yml",
                           f"--storage.tsdb.path={folder}/data", "--log.level=warn",
                           f"--web.listen-address={address}"]) as process:
        try:
            yield values
        finally:
            process.kill()


def test_every_query_of_the_dashboard_and_the_rules_returns_data(tmp_path):
    with (ServerProcess("operations_server") as server, byname.connect(server.address) as client,
          prometheus(server.admin_address, tmp_path) as values):
        def scraped_under_load():
            assert [client.ops.Desk.add(i, 1) for i in range(20)] == list(range(1, 21))
            with pytest.raises(byname.Unknown):
                client.ops.Desk.crash("on purpose")
            return values("count_over_time(byname_ready[1m]) > 3")

        wait_until(scraped_under_load, 60)
        assert [query for query in all_queries()
                if not any(map(math.isfinite, values(query)))] == []
        lookup, cached = (values(query)[0] for query in list(all_queries())[:2])
        assert lookup > cached > 0


def test_each_alert_fires_when_it_should_and_only_then():
    subprocess.run(["promtool", "test", "rules", RULE_TESTS], check=True)
    tested = {case["alertname"] for test in yaml.safe_load(RULE_TESTS.read_text())["tests"]
              for case in test["alert_rule_test"] if case.get("exp_alerts")}
    assert tested == {rule["alert"] for rule in RULES}


def test_the_metrics_pass_promtool_and_are_all_documented():
    with ServerProcess("operations_server") as server, byname.connect(server.address) as client:
        client.ops.Desk.add(1, 2)
        text = server.metrics_text()
    subprocess.run(["promtool", "check", "metrics"], input=text, text=True, check=True)
    page = (ROOT / "docs/metrics.md").read_text()
    names = re.findall(r"^# TYPE (\w+)", text, re.MULTILINE) + re.findall(r'cause="(\w+)"', text)
    assert [name for name in names if f"`{name}" not in page] == []
