"""The limits on totals, at their defaults. Other tests try their finer rules on low settings."""

import contextlib
import itertools
import json
import resource
import socket
import struct
import subprocess

import byname
import pytest
from server_process import SANITIZED, program, wait_until
from wire import Wire, connect, post, request_head

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
NAP = "/rpc/ops.Serial.nap"

pytestmark = pytest.mark.skipif(SANITIZED, reason="too slow and too large")


@pytest.fixture
def send():
    """Sends a request on a new connection. Each is reset at the end, to free its port at once."""
    # The kernel is slow to find a free port once one address has used half of them.
    sources = itertools.cycle((f"127.0.0.{n}", 0) for n in range(1, 9))
    with contextlib.ExitStack() as peers:
        def send(server, path, body):
            peer = peers.enter_context(connect(server.address, next(sources)))
            peer.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            peer.sendall(request_head(path, len(body)) + body)
            return peer
        yield send


def batch(name, arguments, count):
    return json.dumps([{"jsonrpc": "2.0", "id": n, "method": name, "params": arguments}
                       for n in range(count)]).encode()


def occupy_serial(server, send):
    send(server, NAP, b"[600000]")
    wait_until(lambda: server.metric("byname_calls_in_flight") == 1
               and server.metric("byname_queued_calls") == 0)


def test_the_pool_grows_to_256_workers_which_take_little_memory(start, send, gate):
    # The cap counts each thread's whole stack.
    server = start(memory_room=4 * GIB)
    before = server.memory("VmRSS")
    blocked = send(server, "/rpc", batch("ops.Parallel.wait_at", [gate.path], 300))
    wait_until(lambda: server.metric("byname_queued_calls") == 300 - 256 * 7 // 8)
    assert post(server.address, "/rpc/ops.Desk.add", [2, 3]) == (200, "5\n")
    assert 224 < server.metric("byname_workers") <= 256
    gate.open()
    assert blocked.recv(1000).startswith(b"HTTP/1.1 200")
    assert server.memory("VmHWM") - before < 32 * MIB


def test_an_objects_queue_holds_16384_calls(start, send):
    server = start("--io-threads", 1)
    occupy_serial(server, send)
    for count in [1000] * 16 + [300] + [1] * 84:
        send(server, "/rpc", batch("ops.Serial.nap", [0], count))
    wait_until(lambda: server.metric("byname_queued_calls") == 16_384)
    assert server.refusals("queued_calls") == 0
    status, text = post(server.address, NAP, [0])
    assert status == 429 and "--max-queued-calls" in text


def test_large_requests_may_hold_half_of_512_mib(start):
    server = start("--io-threads", 1)
    head = request_head("/rpc", 4 * MIB) + b"["
    with contextlib.ExitStack() as peers:
        for _ in range(120):
            peers.enter_context(connect(server.address)).sendall(head)
        wait_until(lambda: server.metric("byname_received_bytes_total") == 120 * len(head))
        wait_until(lambda: 256 * MIB <= server.metric("byname_held_bytes") < 257 * MIB)
        assert Wire(server.address).call("ops.Desk.whoami").code == "OK"
        assert server.refusals("held_bytes") == 0
    wait_until(lambda: server.metric("byname_held_bytes") == 0)


def test_20000_connections_are_served_or_as_many_as_there_are_descriptors(start, send):
    descriptors = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (descriptors, descriptors))
    most = min(20_000, descriptors - min(512, descriptors // 4))
    server = start()
    for _ in range(most):
        assert send(server, "/rpc/ops.Desk.add", b"[2,3]").recv(1000).endswith(b"\r\n5\n")
    assert server.memory("VmRSS") < most * 32 * KIB
    status, text = post(server.address, "/rpc/ops.Desk.add", [2, 3])
    assert status == 429 and "--max-connections" in text


def test_clients_take_a_reply_of_256_mib_and_not_a_byte_more(start):
    server = start(memory_room=4 * GIB)
    # Protobuf adds a tag and a length.
    largest = 256 * MIB - 5
    with byname.connect(server.address) as client:
        assert len(client.ops.Desk.fill(largest)) == largest
        with pytest.raises(byname.ResourceExhausted, match=str(256 * MIB)):
            client.ops.Desk.fill(largest + 1)

    def command(size):
        return subprocess.run([program("byname"), "call", server.address, "ops.Desk.fill",
                               f"size={size}"], capture_output=True, timeout=300)

    # JSON adds quotes, and the command a newline.
    assert len(command(256 * MIB - 2).stdout) == 256 * MIB + 1
    assert str(256 * MIB) in command(256 * MIB - 1).stderr.decode()
