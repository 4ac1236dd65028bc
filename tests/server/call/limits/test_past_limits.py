"""Past each limit the answer is quick, and one peer or object cannot starve the rest."""

import resource
import struct
import time

from server_process import wait_until
from stalls import again_after_a_stall
from wire import Wire, connect, framed, post, read_to_end

EXHAUSTED = "RESOURCE_EXHAUSTED"
MIB = 1 << 20


def is_served(server):
    return Wire(server.address).call("ops.Desk.add", a=2, b=3).code == "OK"


def test_a_connection_past_the_limit_is_told_why_and_probes_still_answer(start):
    server = start("--max-connections", 2)
    first, second, third = (Wire(server.address) for _ in range(3))
    # Both at once, as the server keeps this connection for only a second.
    refused, probe = third.start("ops.Desk.whoami"), third.start("grpc.health.v1.Health.Check")
    assert refused.wait().code == EXHAUSTED and "--max-connections" in refused.message
    assert "byname-not-started" in refused.headers
    assert post(server.address, "/rpc/ops.Desk.whoami", {})[0] == 429
    assert probe.wait().code == "OK"
    assert server.refusals("connections") == 2
    assert second.call("ops.Desk.whoami").code == "OK"
    third.wait_for(lambda: third.closed)
    first.socket.close()
    wait_until(lambda: is_served(server))


def test_callers_cannot_take_the_descriptors_that_probes_need(start):
    server = start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (160, 160)))
    crowd = [connect(address) for address in (server.address, server.admin_address)
             for _ in range(200)]
    wait_until(lambda: server.refusals("connections") == 80)
    for peer in crowd:
        peer.close()
    wait_until(lambda: server.metric("byname_connections") == 0)
    assert is_served(server) and "cannot accept" not in server.output()


def test_running_out_of_descriptors_does_not_stop_the_listener(start):
    server = start()
    limits = resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (3, limits[1]))
    wire = Wire(server.address)
    server.wait_for_output("cannot accept connections for now")
    resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, limits)
    assert wire.call("ops.Desk.whoami").code == "OK"


def test_a_stream_past_the_limit_is_refused_and_its_place_is_given_back(start):
    server = start("--max-streams", 3)
    wire = Wire(server.address)
    held = [wire.open("ops.Desk.whoami") for _ in range(3)]
    # These go before the server's settings are read. A gRPC client would repeat them.
    for refused in [wire.open("ops.Desk.whoami") for _ in range(5)]:
        assert refused.wait().code == "UNAVAILABLE"
    assert server.refusals("streams") == 5 and is_served(server)
    assert held[0].send(framed({}), end=True).wait().code == "OK"
    assert wire.call("ops.Desk.whoami").code == "OK"


def test_large_headers_and_messages_are_refused_and_the_connection_goes_on(start):
    server = start("--max-header-bytes", "1KiB", "--max-message-bytes", "2KiB")
    wire = Wire(server.address)
    assert "--max-header-bytes" in wire.call("ops.Desk.whoami", ("note", "x" * 1024)).message
    assert "--max-message-bytes" in wire.call("ops.Desk.echo", text="x" * 2048).message
    assert server.refusals("header_bytes") == server.refusals("message_bytes") == 1
    assert wire.call("ops.Desk.whoami").code == "OK"


def test_one_connection_cannot_fill_an_objects_queue(start, gate):
    server = start("--max-queued-calls", 40)
    greedy, other = Wire(server.address), Wire(server.address)
    greedy.start("ops.Serial.wait_at", gate=gate.path)
    wait_until(lambda: server.metric("byname_calls_in_flight") == 1
               and server.metric("byname_queued_calls") == 0)
    calls = [greedy.start("ops.Serial.nap", millis=0) for _ in range(60)]
    assert calls[-1].wait().code == EXHAUSTED and "--max-queued-calls" in calls[-1].message
    assert greedy.call("ops.Desk.add", a=1, b=1).code == "OK"
    queued = server.metric("byname_queued_calls")
    admitted = other.start("ops.Serial.nap", millis=0)
    wait_until(lambda: server.metric("byname_queued_calls") > queued)
    gate.open()
    assert admitted.wait().code == "OK"
    assert server.refusals("queued_calls") == [call.wait().code for call in calls].count(EXHAUSTED)


def test_one_objects_concurrent_methods_cannot_take_every_worker(start, gate):
    server = start("--worker-threads", 8, "--max-worker-threads", 8)
    wire = Wire(server.address)
    blocked = [wire.start("ops.Parallel.wait_at", gate=gate.path) for _ in range(10)]
    wait_until(lambda: server.metric("byname_queued_calls") == 3)
    assert wire.call("ops.Desk.add", a=1, b=1).code == "OK"
    gate.open()
    assert all(call.wait().code == "OK" for call in blocked)


def test_a_backlog_does_not_spend_the_server_on_calls_about_to_expire(start):
    server = start()
    wire = Wire(server.address)
    calls = []
    for _ in range(120):
        calls.append(wire.start("ops.Serial.nap", ("grpc-timeout", "500m"), millis=50))
        time.sleep(0.012)
    codes = [call.wait().code for call in calls]
    assert set(codes) <= {"OK", "DEADLINE_EXCEEDED"}
    assert "OK" in codes[40:100]


def test_one_connections_requests_get_a_quarter_of_the_held_bytes_at_most(start):
    server = start("--max-held-bytes", "64MiB")
    greedy = Wire(server.address)
    for _ in range(50):
        greedy.open("ops.Desk.echo").send(struct.pack(">BI", 0, MIB))
    wait_until(lambda: server.metric("byname_calls_in_flight") == 50)
    assert 10 * MIB < server.metric("byname_held_bytes") <= 16 * MIB
    assert greedy.call("ops.Desk.whoami").code == "OK"
    assert Wire(server.address).call("ops.Desk.echo", text="x" * MIB).result == "x" * MIB
    greedy.socket.close()
    wait_until(lambda: server.metric("byname_held_bytes") == 0)


def test_a_lone_request_may_be_larger_than_the_budget(start):
    wire = Wire(start("--max-held-bytes", "256KiB").address)
    assert wire.call("ops.Desk.echo", text="x" * MIB).result == "x" * MIB


def test_pings_do_not_keep_an_idle_connection_open_but_a_stream_does(start):
    server = start("--idle-timeout", "500ms")
    watching = Wire(server.address)
    stream, pinging = watching.start("ops.Desk.tick", millis=60_000), Wire(server.address)
    pinging.wait_for(lambda: time.sleep(0.01) or pinging.closed or pinging.h2.ping(bytes(8)))
    assert pinging.goaways and server.refusals("idle_peer") == 1
    watching.pump(0)
    assert stream.code is None and not watching.goaways


def test_a_request_that_trickles_is_ended_even_on_a_connection_in_use(start):
    server = start("--stall-timeout", "500ms")
    wire = Wire(server.address)
    slow = wire.open("ops.Desk.echo").send(struct.pack(">BI", 0, MIB))
    wait_until(lambda: wire.call("ops.Desk.whoami").result and slow.send(b" ").code)
    assert slow.code == EXHAUSTED and server.refusals("stalled_peer") == 1
    assert wire.call("ops.Desk.whoami").code == "OK"


def test_an_http1_body_that_trickles_is_ended(start):
    server = start("--stall-timeout", "500ms")
    with connect(server.address) as peer:
        peer.sendall(b"POST /rpc HTTP/1.1\r\nHost: localhost\r\ncontent-type: application/json\r\n"
                     b"content-length: 100000\r\n\r\n")
        wait_until(lambda: server.refusals("stalled_peer") or not peer.send(b" "))
        wait_until(lambda: server.metric("byname_connections") == 0)


@again_after_a_stall
def test_a_slow_but_steady_request_is_served(start):
    wire = Wire(start("--stall-timeout", "1s").address)
    call, message = wire.open("ops.Desk.echo"), framed({"text": "x" * 400_000})
    for at in range(0, len(message), 20_000):
        call.send(message[at:at + 20_000])
        time.sleep(0.09)
    assert len(call.send(b"", end=True).result) == 400_000


def test_a_peer_that_is_silent_or_never_reads_its_socket_is_closed(start):
    server = start("--stall-timeout", "500ms", "--keepalive", "500ms")
    deaf = Wire(server.address)
    deaf.start("ops.Desk.tick", size=MIB, millis=0)
    assert read_to_end(connect(server.address)) == b""
    wait_until(lambda: server.metric("byname_connections") == 0)
    assert server.refusals("stalled_peer") == 2
