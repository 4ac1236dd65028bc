"""Blocked methods, deadlines, callers that leave and servers that stop, on every transport."""

import contextlib
import signal
import time

import pytest
from carriers import WAYS
from fixture_server import FixtureServer
from pipe_client import Pipe, by_name
from server_process import PATIENCE, SANITIZED, wait_until
from wire import connect


def test_a_method_that_blocks_after_being_quick_holds_up_nothing_else(carrier, server, key):
    server.release("quick")
    for _ in range(20):
        assert carrier.call("t.Busy.block", {"key": "quick"}).code == "OK"
    blocked = carrier.start("t.Busy.block", {"key": key})
    server.wait_for(f"{key} started")
    assert carrier.call("t.Calls.add", {"a": 1, "b": 2}).result == 3
    assert carrier.call("grpc.health.v1.Health.Check").result["status"] in ("SERVING", 1)
    assert server.metric("byname_calls_in_flight") >= 1
    server.release(key)
    assert blocked().code == "OK"


def test_a_deadline_in_the_queue_means_that_the_call_never_runs(carrier, server, key):
    blocked = carrier.start("t.Busy.block", {"key": key})
    server.wait_for(f"{key} started")
    assert carrier.call("t.Busy.set", {"key": key}, millis=20).is_error("DEADLINE_EXCEEDED")
    # On a host, grpc++ may answer a moment before byname's own deadline, which must pass too.
    time.sleep(0.02)
    server.release(key)
    assert blocked().code == carrier.call("t.Busy.set", {"key": "next"}).code == "OK"
    assert server.count(key) == 0


def test_a_deadline_in_the_method_fires_its_stop_token(carrier, server, key):
    # On a busy machine a short deadline may pass before the method begins.
    for millis in 50, 500, 5000:
        outcome = carrier.call("t.Marks.block", {"key": key}, millis=millis)
        assert outcome.is_error("DEADLINE_EXCEEDED")
        if not outcome.not_started and server.count(f"{key} started"):
            break
    server.wait_for(f"{key} stopped")


def test_a_hundred_calls_end_when_their_caller_leaves(server_with, way, key):
    transport, make = WAYS[way]
    server = server_with(transport)
    with make(server) as leaving:
        for _ in range(10):
            leaving.start("t.Marks.block", {"key": key})
            for _ in range(9):
                leaving.start("t.Streams.nap", {"key": key, "millis": 600_000})
        server.wait_for(f"{key} started", 100)
    server.wait_until_idle()
    assert (server.count(f"{key} stopped"), server.count(f"{key} ended")) == (10, 90)
    wait_until(lambda: server.metric("byname_held_bytes") == 0)


@pytest.mark.parametrize("transport", ["asio", "grpc_host"])
def test_on_sigterm_short_calls_finish_and_the_process_exits_at_the_grace_period(transport, key):
    grace = 5 if SANITIZED else 3
    with FixtureServer(transport, "--grace", grace) as server, contextlib.ExitStack() as stack:
        carriers = [stack.enter_context(make(server))
                    for reaches, make in WAYS.values() if reaches == transport]
        stack.enter_context(connect(server.address))
        short = [each.start("t.Marks.block", {"key": key}) for each in carriers]
        for each in carriers:
            each.start("t.Streams.nap", {"key": key, "millis": 600_000})
        with Pipe(server) as pipe:
            pipe.run(by_name(1, "t.Calls.add", 2, 3))
            server.wait_for(f"{key} started", 2 * len(carriers))
            began = time.monotonic()
            server.process.send_signal(signal.SIGTERM)
            assert next(pipe.stream).draining
            pipe.run(by_name(2, "t.Marks.set", f"{key} go"))
        assert [call().code for call in short] == ["OK"] * len(carriers)
        assert server.process.wait(PATIENCE) == 0 and time.monotonic() - began >= grace


@pytest.mark.ways("call", "pipe", "jsonrpc", "plain")
def test_a_method_that_stops_its_own_server_still_answers(way):
    transport, make = WAYS[way]
    with FixtureServer(transport) as server:
        with make(server) as carrier:
            assert carrier.call("t.Server.stop").result is False
        server.channel.close()
        assert server.hosted or server.process.wait(PATIENCE) == 0
