"""Requests of awkward shapes, near the message limit, cost time and memory in step with their size.

Work that grew with the square of the size would take hours, and so miss the cap on each call.
"""

import json

import pytest
from carriers import WAYS
from fixture_server import FixtureServer
from formats import record
from server_process import SANITIZED

SIZE = 100_000 if SANITIZED else 4_000_000


def heap(member):
    return b'{"heap":{%s}}' % member


def buried(wrap, body):
    for _ in range(95):
        body = wrap(body)
    return body


def json_requests():
    """Each is a method, its arguments, and its result or the words of its refusal."""
    n = SIZE // 2
    numbers = b'"numbers":[%s0]' % (b"0," * (n - 1))
    yield "elements", heap(numbers), n
    yield "elements", heap(buried(lambda body: b'"inner":{%s}' % body, numbers)), n
    yield "elements", heap(numbers[:-2] + b"\ntru]"), "line 2"
    n = SIZE // 15
    yield "elements", heap(b'"words":[%s""]' % (b'"\\u00e9\\n\\"",' * n)), n + 1
    yield "elements", heap(b'"unique":' + json.dumps(list(range(n, 0, -1))).encode()), n
    yield "elements", heap(b'"named":' + json.dumps(dict.fromkeys(range(n), 0)).encode()), n
    yield "length", b'{"text":"%s"}' % (b"\\n" * (SIZE // 2)), SIZE // 2
    yield "length", b'{"text":%s"a"}' % (b" " * SIZE), 1
    yield "int64", b'{"value":1%se-%d}' % (b"0" * SIZE, SIZE), 1
    yield "real", b'{"value":0.5%s1}' % (b"0" * SIZE), 0.5
    yield "int64", b'{"value":%s}' % (b"9" * SIZE), "expected int64"
    yield "int64", b'{"%s":1}' % (b"k" * SIZE), "unknown argument"


def protobuf_requests():
    def repeated(unit):
        return unit * (SIZE // len(unit)), SIZE // len(unit)

    packed = record("numbers", bytes(SIZE))
    yield "elements", record("heap", packed), SIZE
    yield "elements", record("heap", buried(lambda body: record("inner", body), packed)), SIZE
    body, n = repeated(record("words", b"a") + record("numbers", 1) + record("unique", 1))
    yield "elements", record("heap", body), 2 * n + 1
    yield "elements", *repeated(record("heap", record("inner", record("numbers", b"\1"))))
    n = SIZE // 15
    entries = b"".join(b"\x0a\x06%06d" % key for key in range(n))
    head = record("named", bytes(8))[:-8]
    yield "elements", record("heap", b"".join(
        head + entries[at:at + 8] for at in range(0, len(entries), 8))), n
    yield "length", repeated(record("text", b"abc"))[0], 3
    yield "length", repeated(b"\x08\x01")[0] + record("text", b"a"), 1


@pytest.mark.parametrize("way_name", [
    "asio-typed-protobuf", "grpc_host-pipe-protobuf", "http1-jsonrpc-json", "http2-plain-json"])
def test_a_request_takes_at_most_40_times_its_size(way_name):
    transport, make = WAYS[way_name]
    with FixtureServer(transport, "--io-threads", 1, "--worker-threads", 1) as server:
        with make(server) as carrier:
            at_first = server.memory("VmHWM")
            requests = json_requests if carrier.is_json else protobuf_requests
            for method, arguments, expected in requests():
                outcome = carrier.call(f"t.Values.{method}", arguments)
                if isinstance(expected, str):
                    assert outcome.is_refusal("INVALID_ARGUMENT", expected)
                    assert len(outcome.message) < 300
                else:
                    assert outcome.result == expected, arguments[:40]
            assert SANITIZED or server.memory("VmHWM") - at_first < 40 * SIZE


@pytest.mark.ways("call", "pipe", "jsonrpc")
def test_a_huge_unknown_name_gets_a_short_refusal(carrier):
    outcome = carrier.call("t.Calls." + "a" * SIZE, b"{}" if carrier.is_json else b"")
    assert outcome.is_refusal("UNIMPLEMENTED", "t.Calls.aaa") and len(outcome.message) < 300
