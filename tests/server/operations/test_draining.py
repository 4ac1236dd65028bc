"""SIGTERM, and the retirement of old connections."""

import signal
import socket

import byname
import pytest
from operated import OperatedServer
from server_process import PATIENCE, wait_until
from wire import Wire, connect


def probe(server, path):
    with connect(server.admin_address) as peer:
        peer.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        return int(peer.recv(1000).split()[1])


def test_readiness_falls_first_while_calls_are_still_accepted():
    server = OperatedServer("--drain-delay", "1h")
    try:
        assert probe(server, "/readyz") == 200
        server.process.send_signal(signal.SIGTERM)
        wait_until(lambda: probe(server, "/readyz") == 503)
        wire = Wire(server.address)
        assert wire.call("grpc.health.v1.Health.Check").result == {"status": "NOT_SERVING"}
        assert wire.call("ops.Desk.add", a=2, b=3).result == 5
        assert probe(server, "/healthz") == 200
    finally:
        server.process.kill()


def test_accepted_calls_finish_after_goaway_and_new_connections_are_refused(start, gate):
    server = start("--grace", "60s")
    wire = Wire(server.address)
    calls = [wire.start("ops.Serial.wait_at", gate=gate.path) for _ in range(6)]
    wait_until(lambda: server.metric("byname_calls_in_flight") == 6)
    server.process.send_signal(signal.SIGTERM)
    wire.wait_for(lambda: len(wire.goaways) == 2)
    assert wire.goaways == [2 ** 31 - 1, calls[-1].number]
    with pytest.raises(ConnectionRefusedError):
        connect(server.address)
    gate.open()
    assert all(call.wait().code == "OK" for call in calls)
    wire.socket.shutdown(socket.SHUT_WR)
    assert server.process.wait(PATIENCE) == 0


def test_the_process_exits_at_the_grace_period_whatever_is_open(start):
    server = start("--grace", "200ms")
    wire, silent = Wire(server.address), connect(server.address)
    wire.start("ops.Serial.nap", millis=60_000)
    wire.start("ops.Desk.tick", millis=60_000)
    wait_until(lambda: server.metric("byname_calls_in_flight") == 2)
    server.process.send_signal(signal.SIGTERM)
    assert server.process.wait(PATIENCE) == 0
    assert "cancelling 2 calls" in server.output() and silent.recv(1) == b""


def test_an_old_connection_is_retired_but_its_stream_goes_on(start):
    wire = Wire(start("--max-connection-age", "100ms").address)
    stream = wire.start("ops.Desk.tick")
    wire.wait_for(lambda: len(wire.goaways) == 2)
    so_far = len(stream.replies)
    wire.wait_for(lambda: len(stream.replies) > so_far + 5)
    assert stream.code is None


def test_the_last_goaway_never_disowns_a_call_that_ran(start):
    """A client would send such a call again."""
    wire = Wire(start("--max-connection-age", "100ms").address)
    wire.flush = lambda: None
    wire.wait_for(lambda: wire.goaways)
    call = wire.start("ops.Desk.add", a=2, b=3)
    # The answer to the server's ping, and then the call, go in one write.
    del wire.flush
    wire.wait_for(lambda: len(wire.goaways) == 2)
    assert wire.goaways[1] == call.number and call.result == 5


def test_a_client_loses_no_call_as_its_connections_are_retired(start):
    server = start("--max-connection-age", "100ms")
    with byname.connect(server.address, timeout=PATIENCE) as client:
        def connections_after_more_calls():
            assert [client.ops.Desk.add(i, 1) for i in range(50)] == list(range(1, 51))
            return server.metric("byname_connections_accepted_total")

        wait_until(lambda: connections_after_more_calls() >= 4)
