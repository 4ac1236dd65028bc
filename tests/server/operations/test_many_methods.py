"""Metrics and kept handles on a server with many objects."""

import json
import re
import subprocess

from h2.events import ResponseReceived
from wire import Wire, connect, post, read_to_end

LOOKUPS = 'byname_dispatches_total{path="lookup"}'


def call_all(server, count: int, first: int = 0) -> None:
    batch = [{"jsonrpc": "2.0", "id": n, "method": f"many.S{n}.ping"}
             for n in range(first, first + count)]
    replies = json.loads(post(server.address, "/rpc", batch)[1])
    assert len(replies) == count and all("result" in reply for reply in replies)


def by_method(text: str, metric: str) -> dict[str, float]:
    found = re.findall(rf'^{metric}{{method="(many[^"]*|other)"\S* (\S+)$', text, re.MULTILINE)
    return {method: float(value) for method, value in found}


def test_series_are_bounded_and_their_totals_are_right(start) -> None:
    server = start()
    Wire(server.address).call("ops.Process.expose_many", count=1200)
    for first in (0, 600, 0, 600):
        call_all(server, 600, first)
    text = server.metrics_text()
    calls = by_method(text, "byname_calls_total")
    timed = by_method(text, "byname_call_seconds_count")
    assert sum(calls.values()) == sum(timed.values()) == 2400
    # expose_many has one of the places.
    assert (len(calls), len(timed)) == (999 + 1, 63 + 1)
    assert len(text) < 400_000
    subprocess.run(["promtool", "check", "metrics"], input=text, text=True, check=True)
    live = Wire(server.address).call("byname.v1.Stats.Read").result["methods"]
    assert sum(int(method["calls"]) for method in live) == 2400 + 1


def test_places_come_free_and_the_rest_never_counts_down(start) -> None:
    server = start()
    wire = Wire(server.address)
    wire.call("ops.Process.withdraw_many", count=0)
    wire.call("ops.Process.expose_many", count=101)
    call_all(server, 100)
    before = by_method(server.metrics_text(), "byname_call_seconds_count")["other"]
    wire.call("ops.Process.withdraw_many", count=100)
    call_all(server, 1, 100)
    assert by_method(server.metrics_text(), "byname_call_seconds_count") == {
        "many.S100.ping": 1, "other": before}


def test_a_change_leaves_other_kept_handles_alone(start) -> None:
    server = start("--io-threads", 1)
    wire = Wire(server.address)
    wire.call("ops.Process.withdraw_many", count=0)
    wire.call("ops.Process.expose_many", count=200)
    call_all(server, 200)
    before = server.metric(LOOKUPS)
    wire.call("ops.Process.withdraw_many", count=1)
    wire.call("ops.Process.expose_many", count=1)
    call_all(server, 200)
    assert server.metric(LOOKUPS) == before + 1


def test_a_probe_overtakes_scrapes_and_scrapers_may_leave(start) -> None:
    server = start()
    Wire(server.address).call("ops.Process.expose_many", count=600)
    call_all(server, 600)
    wire = Wire(server.admin_address)
    paths = {1 + 2 * n: path for n, path in enumerate(["/metrics"] * 5 + ["/healthz"])}
    for number, path in paths.items():
        wire.h2.send_headers(number, [(":method", "GET"), (":scheme", "http"), (":path", path),
                                      (":authority", "localhost")], end_stream=True)
    wire.flush()
    answered: list[str] = []
    while len(answered) < len(paths):
        events = wire.h2.receive_data(wire.socket.recv(1 << 20))
        answered += [paths[each.stream_id] for each in events if isinstance(each, ResponseReceived)]
    assert answered[0] == "/healthz"
    wire.socket.close()
    for reads in (False, True):
        with connect(server.admin_address) as peer:
            peer.sendall(b"GET /metrics HTTP/1.0\r\n\r\n")
            assert not reads or b"byname_ready 1" in read_to_end(peer)
