"""Limits on many calls together, and callers that do not read."""

import json

import pytest
from byname.v1.dispatcher_pb2 import CallRequest, PipeRequest
from fixture_server import FixtureServer
from pipe_client import Pipe, by_name
from raw_http2 import DATA, END_STREAM, RawConnection
from server_process import SANITIZED, settled, wait_until
from wire import Wire, connect, post, prefixed

KIB, MIB = 1 << 10, 1 << 20
JSON = "content-type", "application/json"


def request(method, *params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def post_json(wire, path, body):
    return wire.post(path, JSON).send(json.dumps(body).encode(), end=True)


def test_a_connection_has_10000_calls_open_and_an_objects_queue_16384(server_with, key):
    server = server_with("asio")
    blocked = server.busy.block.start(key=key, timeout=200)
    server.wait_for(f"{key} started")
    before, batches, wires = server.refusals("queued_calls"), [], [Wire(server.address)]

    def send_batches(count):
        for _ in range(count):
            batches.append(post_json(wires[-1], "/rpc", [request("t.Busy.set", key)] * 1000))

    send_batches(11)
    wait_until(lambda: server.metric("byname_queued_calls") == 10_000, 60)
    for _ in range(8):
        wires.append(Wire(server.address))
        send_batches(1)
    wait_until(lambda: server.metric("byname_queued_calls") + server.refusals("queued_calls")
               == before + 18_000, 60)
    depth = server.metric("byname_queued_calls")
    assert 16_200 < depth <= 16_384
    server.release(key)
    blocked.result()
    replies = [reply for batch in batches[11:] for reply in json.loads(batch.wait().received)]
    assert sum("result" in reply for reply in replies) == depth - 10_000
    assert all("--max-queued-calls" in reply["error"]["message"]
               for reply in replies if "error" in reply)
    first = [reply for batch in batches[:10] for reply in json.loads(batch.wait().received)]
    assert all("result" in reply for reply in first)
    batches[10].wait()


def test_a_streams_array_may_be_8_times_the_message_limit(server_with, key):
    server = server_with("asio", "--max-message-bytes", "64KiB", "--max-queued-calls", 5)

    def rpc(body):
        return json.loads(post(server.address, "/rpc", body)[1])

    # Each result counts its two quotes and five bytes more.
    assert len(rpc(request("t.Streams.flood", key, 512, KIB - 7))["result"]) == 512
    assert "524288 bytes" in rpc(request("t.Streams.flood", key, 513, KIB - 7))["error"]["message"]
    assert len(rpc(request("t.Calls.zeros", MIB))["result"]) == MIB


@pytest.mark.parametrize("method", ["flood", "pour"])
def test_a_reader_of_json_lines_that_pauses_pauses_the_writer(server_with, key, method):
    server = server_with("asio")
    wire = Wire(server.address, reads=False)
    lines = post_json(wire, f"/rpc/t.Streams.{method}", [key, 100, 64 * KIB])
    assert settled(lambda: server.count(key)) * 64 * KIB < MIB
    wire.h2.increment_flow_control_window(1 << 30, lines.number)
    assert lines.wait().received == b'"%s"\n' % (b"x" * 64 * KIB) * 100


@pytest.mark.parametrize("transport", ["asio", "grpc_host"])
def test_a_pipe_whose_replies_are_not_read_holds_a_bounded_amount(server_with, transport):
    server = server_with(transport, "--max-held-bytes", "24MiB")
    wire = Wire(server.address, reads=False)
    calls = [CallRequest(name="t.Calls.zeros", json="[100000]")] * 1000
    pipe = wire.open("byname.v1.Dispatcher.Pipe", content_type="application/grpc")
    pipe.send(prefixed(PipeRequest(calls=calls).SerializeToString()))
    wait_until(lambda: server.metric("byname_queued_calls") == 0 < server.metric(
        "byname_held_bytes"))
    assert settled(lambda: server.metric("byname_held_bytes")) < 24 * MIB * 3 / 4
    assert server.calls.add(a=2, b=3).result == 5
    wire.socket.close()
    wait_until(lambda: server.metric("byname_held_bytes") == 0)


@pytest.mark.parametrize("transport", ["asio", "grpc_host"])
def test_a_pipe_that_is_read_late_loses_no_reply(server_with, key, transport):
    server = server_with(transport, "--max-held-bytes", "24MiB")
    pipe = Pipe(server)
    server.release(key)
    pipe.send(*(by_name(tag, "t.Busy.fill", key, 100_000) for tag in range(1000)))
    pipe.outbox.close()
    assert settled(lambda: server.count(f"{key} started")) < 500
    assert [(reply.tag, len(reply.json)) for reply in pipe.take(1000)] == [
        (tag, 100_002) for tag in range(1000)]


@pytest.mark.parametrize("transport", ["asio", "grpc_host"])
def test_replies_far_larger_than_their_methods_last_are_not_lost(server_with, key, transport):
    server = server_with(transport, "--max-held-bytes", "24MiB", "--no-explorer")
    server.release(f"{key} small")
    with Pipe(server) as pipe:
        pipe.run(by_name(0, "t.Marks.fill", f"{key} small", 1))
        pipe.send(*(by_name(tag, "t.Marks.fill", key, MIB) for tag in range(60)))
        wait_until(lambda: server.count(f"{key} started") == 60)
        server.release(key)
        assert {len(reply.json) for reply in pipe.take(60)} == {MIB + 2}


@pytest.mark.parametrize("transport", ["asio", "grpc_host"])
def test_a_huge_declared_length_takes_no_memory_and_others_go_on(transport):
    with FixtureServer(transport) as server:
        assert server.calls.add(a=2, b=3).result == 5
        before, wire = server.memory("VmHWM"), Wire(server.address)
        streams = [wire.open("t.Calls.echo", content_type="application/grpc").send(
            b"\0\xff\xff\xff\xff" + bytes(1000)) for _ in range(10)]
        after = wire.open("t.Calls.look", content_type="application/grpc")
        assert after.send(prefixed(b""), end=True).wait().code == "OK"
        # grpc++ waits for the whole of a message before it looks at its size.
        if not server.hosted:
            assert {stream.wait().code for stream in streams} == {"RESOURCE_EXHAUSTED"}
            declared = wire.post("/rpc", JSON, ("content-length", str(2 ** 32 - 1))).send(b"[")
            assert declared.wait().headers[":status"] == "413"
        assert SANITIZED or server.memory("VmHWM") < before + 16 * MIB
        wire.socket.close()


def test_a_body_in_pieces_of_one_byte_takes_time_in_step_with_their_number(server_with):
    server, count = server_with("asio"), 10_000 if SANITIZED else 1_000_000
    with connect(server.address) as peer:
        peer.sendall(b"POST /rpc/t.Values.length HTTP/1.1\r\nHost: localhost\r\n"
                     b"content-type: application/json\r\ntransfer-encoding: chunked\r\n\r\n"
                     b'2\r\n["\r\n' + b"1\r\nx\r\n" * count + b'2\r\n"]\r\n0\r\n\r\n')
        assert peer.recv(1000).endswith(b"\r\n%d\n" % count)
    length, wire = server.values.length, Wire(server.address)
    # A first call, by the end of which the server's large windows are in force.
    wire.call("t.Calls.look")
    stream = wire.open(length.name, content_type="application/grpc")
    stream.send(prefixed(length.encode(text="x" * count))[:-count])
    wire.socket.sendall((b"\0\0\1\0\0" + stream.number.to_bytes(4, "big") + b"x") * count)
    assert length.Reply.FromString(*stream.send(b"", end=True).wait().messages).result == count


def test_5000_http_and_dispatcher_connections_leave_nothing_behind(server_with):
    # A server of its own, where no memory that other tests freed can hide a leak.
    server = server_with("asio", "--no-explorer")
    call = CallRequest(name="t.Calls.add", json="[2,3]")
    envelope = json.dumps(request("t.Calls.add", 2, 3)).encode()
    as_json = {"content-type": "application/json"}

    def over_http1(path, body):
        with connect(server.address) as peer:
            peer.sendall(b"POST %s HTTP/1.1\r\nHost: localhost\r\ncontent-length: %d\r\n"
                         b"content-type: application/json\r\n\r\n%s" % (path, len(body), body))
            assert peer.recv(1000).endswith((b"5\n", b":5}\n"))

    def over_http2(path, body, headers=None):
        with RawConnection(server.address) as raw:
            stream = raw.open(path, headers)
            raw.send(DATA, END_STREAM, stream, body)
            assert raw.response(stream).body.endswith((b"5", b"5\n", b":5}\n"))

    def cycle(count):
        for _ in range(count // 5):
            over_http1(b"/rpc/t.Calls.add", b"[2,3]")
            over_http1(b"/rpc", envelope)
            over_http2("/rpc", envelope, as_json)
            over_http2("/byname.v1.Dispatcher/Call", prefixed(call.SerializeToString()))
            over_http2("/byname.v1.Dispatcher/Pipe",
                       prefixed(PipeRequest(calls=[call]).SerializeToString()))

    cycle(200)
    descriptors, memory = server.metric("process_open_fds"), server.memory("VmRSS")
    cycle(500 if SANITIZED else 5000)
    wait_until(lambda: server.metric("process_open_fds") <= descriptors)
    assert SANITIZED or server.memory("VmRSS") < memory + MIB // 2
