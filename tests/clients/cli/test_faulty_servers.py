"""What the C++ client, and so the command, makes of servers that refuse, stall or talk nonsense."""

import contextlib
import gzip
import random
import socket
import struct
import subprocess
import threading

import hpack
import pytest
from raw_http2 import (
    DATA, END_HEADERS, END_STREAM, GOAWAY, HEADERS, PING, PREFACE, RST_STREAM, SETTINGS,
)

from command import BYNAME, run
from wire import prefixed

DEADLINE_EXCEEDED, RESOURCE_EXHAUSTED, INTERNAL, UNAVAILABLE = 68, 72, 77, 78
INTERNAL_ERROR, REFUSED_STREAM = 2, 7


def frame(kind, flags, stream, payload=b""):
    return len(payload).to_bytes(3, "big") + struct.pack(">BBI", kind, flags, stream) + payload


def headers(stream, fields, flags=0):
    return frame(HEADERS, END_HEADERS | flags, stream,
                 hpack.Encoder().encode([(*field, True) for field in fields.items()]))


def head(stream, **more):
    return headers(stream, {":status": "200", "content-type": "application/grpc", **more})


def reply(stream, body=prefixed(b""), trailers=None, **more):
    return (head(stream, **more) + frame(DATA, 0, stream, body)
            + headers(stream, trailers or {"grpc-status": "0"}, END_STREAM))


def reset(stream, error):
    return frame(RST_STREAM, 0, stream, struct.pack(">I", error))


def goaway(last):
    return frame(GOAWAY, 0, 0, struct.pack(">II", last, 0))


class Mock:
    """Answers each request with the next of `answers`: bytes made from its stream's id, or None to
    hang up. It answers no ping."""

    def __init__(self, *answers, greeting=frame(SETTINGS, 0, 0)):
        self._answers, self._greeting = answers, greeting
        self.requests = self.connections = 0
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self._thread = threading.Thread(target=self._accept)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._thread.join()
        self._listener.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                peer = self._listener.accept()[0]
                self.connections += 1
                with contextlib.suppress(OSError), peer, peer.makefile("rb") as received:
                    self._serve(peer, received)

    def _serve(self, peer, received):
        peer.sendall(self._greeting)
        received.read(len(PREFACE))
        while len(start := received.read(9)) == 9:
            kind, flags, stream = struct.unpack(">BBI", start[3:])
            received.read(int.from_bytes(start[:3], "big"))
            if kind == DATA and flags & END_STREAM:
                self.requests += 1
                answer = self._answers[min(self.requests, len(self._answers)) - 1](stream)
                if answer is None:
                    return
                peer.sendall(answer)


@pytest.mark.parametrize("refusal", [lambda s: reset(s, REFUSED_STREAM), lambda s: goaway(0)])
def test_a_call_that_http2_says_was_not_looked_at_is_sent_again(refusal):
    with Mock(refusal, reply) as server:
        run("list", server.address)
    assert server.requests == 2


@pytest.mark.parametrize("answer, code, words", [
    (lambda s: None, UNAVAILABLE, "the connection was closed"),
    (lambda s: head(s) + reset(s, REFUSED_STREAM), UNAVAILABLE, "REFUSED_STREAM"),
    (lambda s: head(s) + goaway(0), UNAVAILABLE, "closing the connection"),
    (lambda s: reset(s, INTERNAL_ERROR), INTERNAL, "INTERNAL_ERROR"),
    (lambda s: headers(s, {":status": "503"}) + frame(DATA, 0, s, b"<html>"), UNAVAILABLE, "503"),
    (lambda s: reply(s, b""), INTERNAL, "no reply"),
    (lambda s: head(s) + frame(DATA, 0, s, 2 * prefixed(b"")), INTERNAL, "more than one reply"),
    (lambda s: reply(s, prefixed(b"abc")[:-1]), INTERNAL, "inside a message"),
    (lambda s: reply(s, trailers={"other": "1"}), INTERNAL, "no grpc-status"),
    (lambda s: reply(s, trailers={"grpc-status": "x", "grpc-message": "a%20b%"}), 66, "a b%"),
    (lambda s: reply(s, b"\0\xff\xff\xff\xff"), RESOURCE_EXHAUSTED, "max_reply_bytes"),
    (lambda s: reply(s, prefixed(b"x", True)), INTERNAL, "no grpc-encoding"),
    (lambda s: reply(s, prefixed(b"x", True), **{"grpc-encoding": "gzip"}), INTERNAL, "corrupt"),
    (lambda s: frame(PING, 0, s, bytes(8)), UNAVAILABLE, "PROTOCOL_ERROR"),
])
def test_any_other_failure_names_its_cause_and_is_not_repeated(answer, code, words):
    with Mock(answer, reply) as server:
        assert words in run("list", server.address, "--wait=30s", code=code).stderr
    assert server.requests == 1


def test_a_compressed_reply_is_read():
    body = prefixed(gzip.compress(b""), True)
    with Mock(lambda s: reply(s, body, **{"grpc-encoding": "gzip"})) as server:
        run("list", server.address)


@pytest.mark.parametrize("greeting", [b"", frame(SETTINGS, 0, 0)])
def test_a_stalled_server_meets_the_deadline(greeting):
    with Mock(lambda s: b"", greeting=greeting) as server:
        run("list", server.address, "--timeout=200ms", code=DEADLINE_EXCEEDED)


def test_a_stalled_server_meets_the_keepalive():
    with Mock(head) as server:
        failure = run("list", server.address, "--keepalive=100ms", code=UNAVAILABLE).stderr
    assert "keepalive ping" in failure


def test_reconnecting_backs_off():
    with Mock(lambda s: None, greeting=b"HTTP/1.1 400 Bad Request\r\n\r\n") as server:
        assert "cannot connect" in run("list", server.address, "--wait=1s", code=UNAVAILABLE).stderr
    assert 1 <= server.connections <= 8


def test_a_damaged_reply_never_crashes_the_client():
    chance = random.Random(1)

    def damaged(stream):
        answer = bytearray(reply(stream, prefixed(b"\n\3\n\1a")))
        for _ in range(2):
            answer[chance.randrange(len(answer))] = chance.randrange(256)
        return answer

    with Mock(damaged) as server:
        for _ in range(30):
            done = subprocess.run([BYNAME, "list", server.address, "--timeout=100ms"], timeout=60,
                                  capture_output=True)
            assert done.returncode == 0 or 64 < done.returncode <= 80, done.stderr
