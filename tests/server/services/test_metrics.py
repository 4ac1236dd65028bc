"""What the metrics say of calls."""

import contextlib
import subprocess

import grpc


def test_promtool_accepts_the_metrics(server):
    server.calls.add(a=1, b=2)
    with contextlib.suppress(grpc.RpcError):
        server.send_bytes('/made"up/name', b"")
    text = server.metrics_text()
    subprocess.run(["promtool", "check", "metrics"], input=text, text=True, check=True)
    assert 'byname_call_seconds_count{method="t.Calls.add"}' in text
    assert "made" not in text


def changes(server, work, *series):
    """How much `work` adds to each series, beyond what reading them does."""
    def read():
        return [server.metric(each) for each in series]

    server.metrics_text()
    first, before = read(), read()
    work()
    return [after - 2 * b + a for a, b, after in zip(first, before, read())]


def test_lookups_stay_flat_while_cached_calls_grow(server):
    def work():
        for n in range(200):
            assert server.calls.add(a=n, b=1).result == n + 1

    server.calls.add(a=0, b=0)
    assert changes(server, work, 'byname_dispatches_total{path="lookup"}',
                   'byname_dispatches_total{path="cached"}',
                   'byname_calls_total{method="t.Calls.add",code="OK"}') == [0, 200, 200]


def test_failures_are_counted_by_code_and_unknown_names_as_misses(server):
    def work():
        for path in "/t.Calls/narrow", "/t.Calls/nope":
            with contextlib.suppress(grpc.RpcError):
                server.send_bytes(path, b"")

    assert changes(
        server, work, 'byname_dispatches_total{path="miss"}',
        'byname_calls_total{method="t.Calls.narrow",code="INVALID_ARGUMENT"}') == [1, 1]


def test_warm_calls_with_scalars_and_views_take_no_frame_or_buffer_from_the_heap(server):
    def work():
        for n in range(100):
            server.calls.add(a=n, b=1)
            server.calls.echo(text="x" * 1000)

    def leases():
        return changes(server, work, 'byname_frame_leases_total{source="pool"}',
                       'byname_frame_leases_total{source="heap"}',
                       'byname_buffer_leases_total{source="heap"}')

    # Pools belong to threads, so a round warms only those that happened to serve it.
    assert any(leases() == [200, 0, 0] for _ in range(10))
