"""Interceptors "a" and "b" do what a call's metadata of their name says."""

import json

from wire import Wire, framed, post

ECHO = "hooks.Calls.echo"


def befores(method):
    return [f"a before {method}", f"b before {method}"]


def test_before_runs_in_order_and_after_in_reverse(carrier, key):
    outcome = carrier.call(ECHO, {"text": "hi"}, metadata=[("key", key)])
    assert outcome.result == "hi" and outcome.metadata["seen-by-a"] == "yes"
    assert carrier.server.events(key) == [*befores(ECHO), "ran", "b after OK", "a after OK"]


def test_before_may_change_the_arguments(carrier):
    assert carrier.call(ECHO, {"text": "x" * 100}, metadata=[("b", "shorten")]).result == "short"


def test_a_refusal_stops_the_call_and_the_later_interceptors(carrier, key):
    outcome = carrier.call(ECHO, {"text": "hi"}, metadata=[("key", key), ("a", "refuse")])
    assert outcome.is_refusal("RESOURCE_EXHAUSTED", "slow down")
    assert outcome.metadata["retry-after"] == "3" and "byname-overloaded" not in outcome.metadata
    assert carrier.server.events(key) == [f"a before {ECHO}", "a after RESOURCE_EXHAUSTED"]


def test_a_before_that_throws_fails_only_its_call(carrier, key):
    failed = carrier.start(ECHO, {"text": "hi"}, metadata=[("key", key), ("b", "throw")])
    assert carrier.call(ECHO, {"text": "next"}).result == "next"
    outcome = failed()
    assert outcome.is_refusal("UNKNOWN", f"an interceptor of {ECHO} failed", "incident")
    assert "secret" not in outcome.message
    assert carrier.server.events(key) == [*befores(ECHO), "b after UNKNOWN", "a after UNKNOWN"]


def test_an_after_that_throws_is_logged_and_the_caller_gets_the_reply(server, key):
    reply = Wire(server.address).call(ECHO, ("key", key), ("b", "throw later"), text="hi")
    assert reply.result == "hi"
    assert server.events(key)[-2:] == ["b after OK", "a after OK"]
    server.wait_for_output(f'an interceptor of {ECHO} threw "too late"')


def test_after_sees_the_failure_with_its_details(carrier, key):
    carrier.call("hooks.Db.fail", {"code": 1}, metadata=[("key", key)])
    assert carrier.server.events(key)[2:] == ["b after ABORTED users", "a after ABORTED users"]


def test_state_and_thread_scopes_reach_the_method_of_their_own_call(carrier):
    calls = [carrier.start(f"hooks.Calls.{name}") for name in ["state", "state_later"] * 5]
    assert [call().result for call in calls] == ["ab ab", "ab ab ab"] * 5


def test_after_waits_for_a_method_that_outlasts_its_caller(server, key):
    wire = Wire(server.address)
    stream = wire.start("hooks.Calls.outlast", ("key", key))
    server.events(key, 3)
    cancelled = 'byname_calls_total{method="hooks.Calls.outlast",code="CANCELLED"}'
    wire.h2.reset_stream(stream.number, 8)
    wire.wait_for(lambda: server.metric(cancelled) == 1)
    assert server.events(key)[-1] == "ran"
    server.ask("hooks.Journal.note", key=f"{key} go")
    assert server.events(key, 6)[3:] == ["returned", "b after CANCELLED", "a after CANCELLED"]


def test_a_stream_of_requests_is_seen_once_and_may_be_refused(server, key):
    wire = Wire(server.address)
    stream = wire.open("hooks.Calls.sum", ("key", key)).send(framed(1) + framed(2), end=True)
    assert stream.result == 3
    assert server.events(key) == [*befores("hooks.Calls.sum"), "ran", "b after OK", "a after OK"]
    refused = wire.open("hooks.Calls.sum", ("key", key + "2"), ("b", "refuse")).wait()
    assert refused.code == "RESOURCE_EXHAUSTED" and "ran" not in server.events(key + "2")


def test_built_in_methods_and_bad_arguments_are_not_seen(server, key):
    wire = Wire(server.address)
    assert wire.call("grpc.health.v1.Health.Check", ("key", key)).code == "OK"
    assert wire.call(ECHO, ("key", key), text=5).code == "INVALID_ARGUMENT"
    assert server.events(key) == []


def test_each_call_of_a_batch_is_seen_and_counted(hooks_server_with):
    server = hooks_server_with("asio")
    before = server.metric("hooks_seen_total")
    batch = [{"jsonrpc": "2.0", "id": i, "method": ECHO, "params": ["x"]} for i in range(5)]
    assert len(json.loads(post(server.address, "/rpc", batch)[1])) == 5
    assert server.metric("hooks_seen_total") == before + 5


def test_calls_that_wait_undecoded_for_memory_are_seen_before_they_run(hooks_server_with, key):
    server = hooks_server_with("asio", "--max-held-bytes", "64KiB")
    wire = Wire(server.address)
    wire.start("hooks.Calls.hold_turn", ("key", key))
    server.events(key, 3)
    large = wire.start(ECHO, ("key", f"{key} large"), text="x" * 30_000)
    wire.wait_for(lambda: server.events(f"{key} large"))
    changed = wire.start(ECHO, ("key", f"{key} changed"), ("b", "shorten"), text="long")
    refused = wire.start(ECHO, ("key", f"{key} refused"), ("a", "refuse"), text="long")
    wire.wait_for(lambda: server.metric("byname_queued_calls") == 3)
    assert server.events(f"{key} changed") == []
    server.ask("hooks.Journal.note", key=f"{key} go")
    assert changed.result == "short" and len(large.result) == 30_000
    assert refused.wait().code == "RESOURCE_EXHAUSTED" and "byname-not-started" in refused.headers
    assert server.events(f"{key} refused") == [f"a before {ECHO}", "a after RESOURCE_EXHAUSTED"]
