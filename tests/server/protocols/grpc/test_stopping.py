"""SIGTERM, and stop() from a method."""

import signal
import struct
import time

import grpc
import pytest
from grpc.health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc.health.v1.health_pb2_grpc import HealthStub
from pipe_client import Pipe, by_name
from raw_http2 import DATA, END_STREAM, GOAWAY, PING, RawConnection
from reflected import Outbox
from server_process import PATIENCE
from wire import connect, prefixed


def test_short_calls_finish_and_the_rest_end_with_the_grace_period(start, key):
    server = start("--grace", "2s")
    outbox = Outbox(server.streams.twice.Request(result=1))
    stream = server.streams.twice.rpc(outbox)
    next(stream)
    never = server.busy.block_deaf.start(key=key)
    short = server.streams.nap.start(key=key, millis=300)
    server.wait_for(f"{key} started", 2)
    with connect(server.address):
        began = time.monotonic()
        assert server.stop() == 0
    assert time.monotonic() - began >= 2
    assert short.result().result == 300
    assert never.code() == stream.code() == grpc.StatusCode.UNAVAILABLE
    outbox.close()


@pytest.fixture
def own_http2(transport):
    if transport == "grpc_host":
        pytest.skip("grpc++ writes a host's frames")


def test_shutdown_is_two_goaways_with_a_round_trip_between(own_http2, start):
    server = start("--grace", "60s")
    request = prefixed(server.calls.add.encode(a=1, b=2))
    server.channel.close()
    with RawConnection(server.address) as raw:
        assert raw.call("/t.Calls/add", request).code == 0
        server.process.send_signal(signal.SIGTERM)
        assert struct.unpack(">II", raw.read_until(GOAWAY)[:8]) == (2 ** 31 - 1, 0)
        ping = raw.read_until(PING)
        # As if this call had been on its way already.
        late = raw.open("/t.Calls/add")
        raw.send(DATA, END_STREAM, late, request)
        raw.send(PING, 1, 0, ping)
        assert struct.unpack(">II", raw.read_until(GOAWAY)[:8]) == (late, 0)
        assert raw.response(late).code == 0
    assert server.process.wait(PATIENCE) == 0


def test_a_client_that_answers_no_ping_does_not_hold_the_server_for_its_grace(own_http2, start):
    server = start("--grace", "60s")
    with RawConnection(server.address) as raw:
        assert raw.call("/t.Calls/look", prefixed(b"")).code == 0
        assert server.stop() == 0


def test_health_and_pipes_hear_of_the_drain_and_their_calls_are_still_served(start, key):
    server = start("--grace", "60s")
    watch = HealthStub(server.channel).Watch(HealthCheckRequest())
    assert next(watch).status == HealthCheckResponse.SERVING
    with Pipe(server) as pipe:
        pipe.send(by_name(1, "t.Marks.block", key))
        server.wait_for(f"{key} started")
        server.process.send_signal(signal.SIGTERM)
        assert [reply.status for reply in watch] == [HealthCheckResponse.NOT_SERVING]
        assert next(pipe.stream).draining
        assert [reply.code for reply in pipe.run(by_name(2, "t.Marks.set", f"{key} go"))
                + pipe.take(1)] == [0, 0]
    server.channel.close()
    assert server.process.wait(PATIENCE) == 0


def test_a_health_watch_stays_open_through_the_drain_delay(start):
    server = start("--drain-delay", "1s", "--grace", "60s")
    health = HealthStub(server.channel)
    watch = health.Watch(HealthCheckRequest())
    assert next(watch).status == HealthCheckResponse.SERVING
    began = time.monotonic()
    server.process.send_signal(signal.SIGTERM)
    assert [reply.status for reply in watch] == [HealthCheckResponse.NOT_SERVING]
    assert time.monotonic() - began >= 1
    server.channel.close()
    assert server.process.wait(PATIENCE) == 0


@pytest.mark.parametrize("method", ["stop", "stop_inline"])
def test_a_method_can_stop_its_own_server(start, method):
    server = start()
    assert getattr(server.stub("t.Server"), method)().result is False
    server.channel.close()
    if not server.hosted:
        assert server.process.wait(PATIENCE) == 0
