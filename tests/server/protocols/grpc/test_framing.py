"""gRPC over HTTP/2, frame by frame: what a stock client cannot send, or does not show."""

import base64
import contextlib
import functools
import gzip
import random
import struct
import zlib

import grpc
import pytest
from raw_http2 import DATA, END_STREAM, RST_STREAM, RawConnection
from server_process import PATIENCE, SANITIZED, wait_until
from wire import connect, prefixed

OK, DEADLINE_EXCEEDED, RESOURCE_EXHAUSTED, UNIMPLEMENTED, INTERNAL = 0, 4, 8, 12, 13
GZIP = {"grpc-encoding": "gzip", "grpc-accept-encoding": "gzip"}


@pytest.fixture
def raw(server):
    """A connection that must still serve a call after the test."""
    with RawConnection(server.address) as connection:
        yield connection
        assert call(connection, server.calls.add, a=2, b=3).result == 5


def reply_of(method, response):
    assert response.code == OK, response.trailers
    [(compressed, message)] = response.messages
    return method.Reply.FromString(gzip.decompress(message) if compressed else message)


def call(raw, method, headers=None, **fields):
    request = prefixed(method.encode(**fields))
    return reply_of(method, raw.call(method.path, request, headers=headers))


def test_a_message_may_break_at_any_byte(server, raw):
    add = server.calls.add
    body = prefixed(add.encode(a=40, b=2))
    for cut in range(len(body) + 1):
        assert reply_of(add, raw.call(add.path, body[:cut], body[cut:])).result == 42
    assert reply_of(add, raw.call(add.path, *(bytes([byte]) for byte in body))).result == 42


def test_a_stream_gives_the_same_items_however_it_is_cut(server, raw):
    twice, dice = server.streams.twice, random.Random(1)
    body = b"".join(prefixed(twice.encode(result=n)) for n in range(200))
    for _ in range(10):
        cuts = [0, *sorted(dice.sample(range(len(body)), 30)), len(body)]
        response = raw.call(twice.path, *(body[a:b] for a, b in zip(cuts, cuts[1:])))
        items = [twice.Reply.FromString(message).result for _, message in response.messages]
        assert (response.code, items) == (OK, list(range(0, 400, 2)))


def items_of_bundle(bundle):
    while bundle:
        flag, length = struct.unpack_from(">BI", bundle)
        assert flag == 0 and len(bundle) >= 5 + length
        yield bundle[5:5 + length]
        bundle = bundle[5 + length:]


@pytest.mark.parametrize("size, count", [(0, 3000), (30, 3000), (30_000, 9), (70_000, 3)])
def test_a_caller_that_asks_for_bundles_gets_the_same_items(server, key, size, count):
    flood = server.streams.flood
    with grpc.insecure_channel(server.address) as channel:
        start = functools.partial(channel.unary_stream(flood.path),
                                  flood.encode(key=key, n=count, size=size), timeout=PATIENCE)
        plain, messages = list(start()), list(start(metadata=[("byname-bundles", "1")]))
    bundles = [message for message in messages if message.startswith(b"\0")]
    items = [item for message in messages
             for item in (items_of_bundle(message) if message.startswith(b"\0") else [message])]
    assert len(plain) == count and items == plain
    assert all(len(bundle) <= 64 << 10 for bundle in bundles)
    assert bundles or server.hosted or size > 30


def test_compressed_items_are_never_bundled(server, raw):
    count_to = server.streams.count_to
    response = raw.call(count_to.path, prefixed(count_to.encode(n=4)),
                        headers={"byname-bundles": "1", "grpc-accept-encoding": "gzip"})
    assert [count_to.Reply.FromString(gzip.decompress(data) if flag else data).result
            for flag, data in response.messages] == [1, 2, 3, 4]


@pytest.mark.parametrize("count", [0, 2])
def test_a_unary_call_needs_exactly_one_message(server, raw, key, count):
    if server.hosted and count > 1:
        pytest.skip("as its neighbours on grpc++ do, a host reads only the first")
    message = prefixed(server.busy.set.encode(key=key))
    assert raw.call("/t.Busy/set", *[message] * count).code == UNIMPLEMENTED
    assert server.count(key) == 0


def test_a_request_that_ends_inside_a_message_never_runs(server, raw, key):
    message = prefixed(server.busy.set.encode(key=key))
    assert raw.call("/t.Busy/set", message[:-1]).code != OK
    assert server.count(key) == 0


def test_a_failure_before_any_message_has_no_body(raw):
    response = raw.call("/no.Such/method", prefixed(b""))
    assert (response.code, response.body) == (UNIMPLEMENTED, b"")
    assert response.headers[":status"] == "200"
    assert response.headers["content-type"] == "application/grpc"


def test_the_status_text_is_percent_encoded(server, raw):
    request = server.calls.refuse.encode(code=10, text="50% of\r\nx-evil: é".encode())
    response = raw.call("/t.Calls/refuse", prefixed(request))
    assert response.trailers["grpc-message"] == "50%25 of%0D%0Ax-evil: %C3%A9"


@pytest.mark.parametrize("text", ["/wA=", "/wA"])
def test_binary_metadata_is_base64_with_or_without_padding(raw, text):
    response = raw.call("/t.Calls/look", prefixed(b""), headers={"x-data-bin": text})
    for block in response.headers, response.trailers:
        assert base64.b64decode(block["x-data-bin"] + "==") == b"\xff\0"


@pytest.mark.parametrize("text, seconds", [
    ("2H", 7200), ("3M", 180), ("40S", 40), ("50000m", 50), ("60000000u", 60),
    ("99999999n", 0.1)])
def test_a_timeout_has_six_units(server, raw, text, seconds):
    def in_time():
        """On a busy machine the shortest may pass."""
        response = raw.call(look.path, prefixed(look.encode()), headers={"grpc-timeout": text})
        return response.code == OK and [reply_of(look, response)]

    look = server.calls.look
    [seen] = wait_until(in_time)
    assert seconds * 0.9 - 0.1 < seen.seconds_left < seconds + 0.01


def test_the_longest_timeout_does_not_overflow(server, raw):
    seen = call(raw, server.calls.look, {"grpc-timeout": "99999999H"})
    assert not seen.HasField("seconds_left") or seen.seconds_left > 1e8


def test_the_server_itself_ends_a_call_at_its_deadline(server, raw, key):
    def times_started():
        """On a busy machine the deadline may pass before the method runs."""
        response = raw.call("/t.Marks/block", request, headers={"grpc-timeout": "100m"})
        assert response.code == DEADLINE_EXCEEDED
        return server.count(f"{key} started")

    request = prefixed(server.marks.block.encode(key=key))
    server.wait_for(f"{key} stopped", wait_until(times_started))


def test_a_declared_length_over_the_limit_is_refused_before_its_bytes_come(server, raw):
    if server.hosted:
        pytest.skip("grpc++ gathers a whole message before it looks at its size")
    response = raw.call("/t.Calls/echo", b"\0\xff\xff\xff\xff", end=False)
    assert response.code == RESOURCE_EXHAUSTED


@pytest.mark.parametrize("name, compress", [("gzip", gzip.compress), ("deflate", zlib.compress)])
def test_the_limit_holds_again_to_the_byte_after_inflating(server, raw, name, compress):
    length, longest = server.values.length, (4 << 20) - 7

    def send(size):
        request = prefixed(compress(length.encode(text="x" * size)), True)
        return raw.call(length.path, request, headers={"grpc-encoding": name})

    assert reply_of(length, send(longest)).result == longest
    assert send(longest + 1).code == send(2 * longest).code == RESOURCE_EXHAUSTED


def test_inflating_stops_at_the_limit(start):
    server = start("--max-message-bytes", "64KiB")
    if server.hosted:
        pytest.skip("grpc++ inflates a whole message before byname sees its size")
    squeezed = gzip.compress(bytes(60 << 20))
    with RawConnection(server.address) as raw:
        before = server.memory("VmHWM")
        pieces = prefixed(squeezed, True)
        response = raw.call("/t.Calls/echo", *(
            pieces[at:at + 16_000] for at in range(0, len(pieces), 16_000)), headers=GZIP)
    assert len(squeezed) < 64 << 10 and response.code == RESOURCE_EXHAUSTED
    assert SANITIZED or server.memory("VmHWM") < before + (8 << 20)


@pytest.mark.parametrize("name, compress", [("gzip", gzip.compress), ("deflate", zlib.compress)])
def test_a_compressed_request_is_read(server, raw, name, compress):
    echo, text = server.calls.echo, "abc" * 5000
    request = prefixed(compress(echo.encode(text=text)), True)
    response = raw.call(echo.path, request, headers={**GZIP, "grpc-encoding": name})
    assert reply_of(echo, response).result == text


@pytest.mark.parametrize("asked", [False, True])
@pytest.mark.parametrize("accepted", ["identity", "identity,gzip"])
def test_a_reply_is_compressed_if_the_method_asks_and_the_caller_accepts(
        server, raw, asked, accepted):
    zeros = server.calls.zeros
    response = raw.call(zeros.path, prefixed(zeros.encode(size=5000, compress=asked)),
                        headers={"grpc-accept-encoding": accepted})
    assert reply_of(zeros, response).result == "0" * 5000
    assert response.messages[0][0] == (asked and "gzip" in accepted)
    assert not response.messages[0][0] or response.headers["grpc-encoding"] == "gzip"


def test_each_item_of_a_stream_chooses_its_own_compression(server, raw):
    method = server.stub("grpc.testing.TestService").StreamingOutputCall
    flags = [False, True, False, True, False]
    request = method.encode(response_parameters=[
        {"size": 1000, "compressed": {"value": flag}} for flag in flags])
    response = raw.call(method.path, prefixed(request), headers={"grpc-accept-encoding": "gzip"})
    assert [flag for flag, _ in response.messages] == flags
    assert len({gzip.decompress(data) if flag else data for flag, data in response.messages}) == 1


@pytest.mark.parametrize("headers, body, code", [
    ({"grpc-encoding": "snappy"}, prefixed(b"x", True), UNIMPLEMENTED),
    (GZIP, prefixed(b"not gzip", True), INTERNAL),
    (GZIP, prefixed(gzip.compress(b"", mtime=0)[:-3], True), INTERNAL),
    ({}, prefixed(gzip.compress(b"", mtime=0), True), INTERNAL),
    ({}, b"\x02\0\0\0\0", INTERNAL),
    ({"grpc-timeout": "soon"}, prefixed(b""), INTERNAL),
], ids=["unknown encoding", "corrupt", "cut short", "unannounced", "bad flag", "bad timeout"])
def test_a_broken_envelope_fails_only_its_call(server, raw, headers, body, code):
    response = raw.call("/t.Calls/look", body, headers=headers)
    # On a host these never reach byname, and grpc++ has answers of its own.
    assert server.hosted or response.code == code


def test_a_reset_stream_stops_its_method(server, raw, key):
    stream = raw.open("/t.Marks/block")
    raw.send(DATA, END_STREAM, stream, prefixed(server.marks.block.encode(key=key)))
    server.wait_for(f"{key} started")
    raw.send(RST_STREAM, 0, stream, struct.pack(">I", 8))
    server.wait_for(f"{key} stopped")


@pytest.mark.parametrize("opening", [
    b"\x16\x03\x01\x02\x00\x01" + bytes(512), b"SSH-2.0-OpenSSH_9.2 Debian-2\r\n",
    b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + b"\xff" * 64], ids=["tls", "ssh", "bad frame"])
def test_another_protocol_loses_only_its_own_connection(server, raw, opening):
    with connect(server.address) as stranger, contextlib.suppress(ConnectionResetError):
        stranger.sendall(opening)
        while stranger.recv(4096):
            pass
    assert server.calls.add(a=1, b=1).result == 2


def test_metadata_is_trimmed(server):
    look = server.calls.look
    _, call = look.rpc.with_call(look.Request(), metadata=[("x-note", " hello ")], timeout=PATIENCE)
    assert ("x-note", "hello") in call.initial_metadata()


def test_a_reply_to_a_compressed_request_says_what_the_server_accepts(server, raw):
    add = server.calls.add
    response = raw.call(add.path, prefixed(gzip.compress(add.encode(a=2, b=3)), True), headers=GZIP)
    assert "gzip" in response.headers["grpc-accept-encoding"] and response.code == 0


def test_the_json_content_type_means_protobufs_own_json(server, raw):
    if server.hosted:
        pytest.skip("grpc++ does not show the content type")
    as_json = {"content-type": "application/grpc+json"}
    for headers, reply in [(as_json, b'{"result":"5"}'),
                           ({**as_json, "byname-format": "json"}, b"5")]:
        response = raw.call("/t.Calls/add", prefixed(b'{"a":"2","b":3}'), headers=headers)
        assert response.messages == [(0, reply)]
