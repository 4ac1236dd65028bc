"""HTTP/1.1 itself, byte by byte. Python's http.client reads the responses."""

import contextlib
import http.client
import json
import random
import select
import signal
import socket
import time
from types import SimpleNamespace

import pytest
from curl_client import Curl
from server_process import PATIENCE, ServerProcess, settled, wait_until


def head(name, *headers, version="1.1"):
    lines = [f"POST /rpc/{name} HTTP/{version}", "Host: localhost",
             "Content-Type: application/json"]
    return "\r\n".join([*lines, *headers, "", ""]).encode()


def post(name, arguments=(), *headers, version="1.1"):
    body = json.dumps(arguments).encode()
    return head(name, f"Content-Length: {len(body)}", *headers, version=version) + body


def chunked(name):
    return head(name, "Transfer-Encoding: chunked")


class Client:
    def __init__(self, address):
        host, port = address.split(":")
        self.socket = socket.create_connection((host, port), timeout=PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.input = self.socket.makefile("rb")
        self.send = self.socket.sendall

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.input.close()
        self.socket.close()

    def begin(self, method="POST"):
        # A response closes its file, and this one must serve the next response too.
        shared = SimpleNamespace(read=self.input.read, readline=self.input.readline,
                                 close=lambda: None, flush=lambda: None)
        source = SimpleNamespace(makefile=lambda _: shared)
        response = http.client.HTTPResponse(source, method=method)
        response.begin()
        return response

    def read(self):
        response = self.begin()
        return response.status, response.read().decode().strip()

    def is_closed(self):
        return self.input.read() == b""


@pytest.fixture
def client(server):
    with Client(server.address) as connected:
        yield connected


def test_pipelined_requests_are_answered_in_order(client):
    client.send(post("test.Calls.wait", [30]) + post("nope") + post("test.Streams.count", [2])
                + b"\r\n" + b"".join(post("test.Echo.int64", [n]) for n in range(1500)))
    assert (client.read(), client.read()[0], client.read()) == ((200, "null"), 404, (200, "0\n1"))
    assert [client.read() for _ in range(1500)] == [(200, str(n)) for n in range(1500)]


@pytest.mark.parametrize("seed", range(4))
def test_requests_may_be_cut_anywhere(client, seed):
    choices = random.Random(seed)
    data = (post("test.Echo.int8", [1]) + chunked("test.Calls.who") + b"0\r\n\r\n"
            + chunked("test.Echo.int8") + b"2;note=x\r\n[1\r\n2\r\n2]\r\n0\r\nLate: y\r\n\r\n")
    while data:
        size = choices.randint(1, 1 + seed * 5)
        client.send(data[:size])
        data = data[size:]
        time.sleep(0.0003)
    assert [client.read() for _ in range(3)] == [(200, "1"), (200, '""'), (200, "12")]


def test_a_body_is_invited_only_if_it_is_wanted(client):
    client.send(head("test.Echo.int8", "Content-Length: 3", "Expect: 100-continue"))
    assert client.input.readline() + client.input.readline() == b"HTTP/1.1 100 Continue\r\n\r\n"
    client.send(b"[4]")
    assert client.read() == (200, "4")
    client.send(head("test.Echo.int8", f"Content-Length: {2**40}", "Expect: 100-continue"))
    assert client.input.read().startswith(b"HTTP/1.1 413 ")


def test_a_refusal_reaches_a_caller_that_is_still_sending(client):
    client.send(post("test.Echo.string", ["x" * (5 << 20)]))
    assert client.read()[0] == 413
    assert client.is_closed()


def test_head_gives_the_length_and_no_body(server):
    with Client(server.admin_address) as admin:
        admin.send(b"HEAD /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
                   b"GET http://localhost/healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert admin.begin("HEAD").getheader("content-length") == "3"
        assert admin.read() == (200, "ok")


@pytest.mark.parametrize("last", [
    post("test.Streams.count", [2], "Connection: close"),
    post("test.Streams.count", [2], "Connection: keep-alive", version="1.0")], ids=["1.1", "1.0"])
def test_a_connection_lasts_until_either_side_must_close_it(client, last):
    client.send(post("test.Echo.int8", [1], "Connection: keep-alive", version="1.0") + last)
    assert (client.read(), client.read(), client.is_closed()) == ((200, "1"), (200, "0\n1"), True)


def test_an_offer_to_upgrade_is_ignored(server):
    assert Curl(server.address, "--http2").call("test.Echo.int8", [1]).json == 1


@pytest.mark.parametrize("data, status", [
    (b"\x16\x03\x01\x02\x00\x01", 400),
    (b"GET / HTTP/1.1\r\n\r\n", 400),
    (post("test.Calls.who", [], "Host: localhost"), 400),
    (post("test.Calls.who", [], "Content-Length: 1"), 400),
    (post("test.Calls.who", [], "Transfer-Encoding: chunked"), 400),
    (head("test.Calls.who", "Transfer-Encoding: gzip"), 400),
    (chunked("test.Calls.who") + b"zz\r\n", 400),
    (post("test.Calls.who", [], *["A: b"] * 3000), 431)], ids=range(8))
def test_a_request_that_cannot_be_framed_ends_its_connection(client, data, status):
    client.send(data)
    assert (client.read()[0], client.is_closed()) == (status, True)


def test_an_endless_chunk_header_ends_its_connection(client):
    client.send(chunked("test.Calls.who") + b"1;" + b"x" * 17_000)
    # Newer Beast refuses it as malformed before it reaches our limit.
    assert client.read()[0] in (400, 431) and client.is_closed()


def test_a_caller_that_stops_writing_still_gets_its_replies(client):
    client.send(post("test.Calls.wait", [10]) * 2)
    client.socket.shutdown(socket.SHUT_WR)
    assert client.read() == client.read() == (200, "null")
    assert client.is_closed()


def test_a_caller_that_leaves_stops_its_method(server):
    curl = Curl(server.address, "--http1.1")
    stopped = curl.call("test.Calls.stopped").json
    with Client(server.address) as leaving:
        leaving.send(post("test.Calls.wait", [60_000]))
    wait_until(lambda: curl.call("test.Calls.stopped").json > stopped)
    wait_until(lambda: server.metric("byname_calls_in_flight") == 0)


@pytest.mark.parametrize("data", [
    post("test.Streams.count", [2**31 - 1]), post("rpc.discover") * 20_000],
    ids=["stream", "pipeline"])
def test_a_caller_that_does_not_read_is_held_back(data):
    with ServerProcess("fixture_server") as own, Client(own.address) as idle:
        idle.socket.setblocking(False)
        idle.socket.send(data)
        settled(lambda: own.metric("byname_sent_bytes_total"))
        assert 0 < own.metric("byname_held_bytes") < 4 << 20


def test_a_head_that_trickles_in_is_timed_out():
    with (ServerProcess("fixture_server", "--stall-timeout", "500ms") as own,
          Client(own.address) as slow):
        slow.send(b"GET /")
        # The server may close between a look and a write, and its answer is still there.
        with contextlib.suppress(ConnectionError):
            wait_until(lambda: select.select([slow.socket], [], [], 0.05)[0] or slow.send(b"x"), 60)
        assert slow.read()[0] == 408


def test_a_stopping_server_finishes_the_call_in_hand_and_closes_idle_connections(gate):
    with (ServerProcess("operations_server", "--grace", "60s") as own,
          Client(own.address) as busy, Client(own.address) as idle):
        idle.send(post("ops.Desk.whoami"))
        idle.read()
        busy.send(post("ops.Serial.wait_at", [gate.path]))
        wait_until(lambda: own.metric("byname_calls_in_flight") == 1)
        own.process.send_signal(signal.SIGTERM)
        assert idle.is_closed()
        gate.open()
        response = busy.begin()
        assert (response.read(), response.getheader("connection")) == (b"null\n", "close")
        assert own.process.wait(PATIENCE) == 0
