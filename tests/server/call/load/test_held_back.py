"""What still gets through while a connection waits for room, and what its neighbours see."""

import base64
import json
import resource
import threading

import pytest
from byname.v1.dispatcher_pb2 import CallRequest, PipeReply, PipeRequest
from server_process import SANITIZED, settled, wait_until
from stock_clients import Work, grpcpp
from wire import Wire, framed, post, prefixed

KIB, MIB = 1 << 10, 1 << 20
PACED = "byname-paced", "1"


def held(server):
    return server.metric("byname_held_bytes")


def block(server, key):
    blocked = server.busy.block.start(key=key, timeout=200)
    server.wait_for(f"{key} started")
    return blocked


class Uploads:
    """Large requests to t.Busy.set on one connection, each sent as far as the server lets it."""

    def __init__(self, server, count, size):
        self.wire, message = Wire(server.address), framed(["x" * size])
        self.wire.call("t.Calls.add", a=1, b=1)
        self.rests = {self.wire.open("t.Busy.set"): message for _ in range(count)}
        self.streams = list(self.rests)

    def push(self):
        """Gives how many are not yet whole."""
        h2 = self.wire.h2
        for stream, rest in list(self.rests.items()):
            self.wire.pump(0)
            room = 0 if stream.ended else max(h2.local_flow_control_window(stream.number), 0)
            if room:
                stream.send(rest[:room], end=len(rest) <= room)
            self.rests[stream] = rest[room:]
            if stream.ended or len(rest) <= room:
                del self.rests[stream]
        return len(self.rests)

    def finish(self):
        wait_until(lambda: self.push() == 0, 60)
        return [stream.wait().code for stream in self.streams]


def test_everything_but_large_requests_gets_through_a_connection_with_no_room(start, key):
    server = start("--max-held-bytes", "4MiB")
    blocked, uploads = block(server, key), Uploads(server, 60, 200 * KIB)
    wire = uploads.wire
    gather = wire.open("t.Streams.gather").send(framed(key + " items"))
    server.release(key + " items")
    assert settled(uploads.push) > 30 and held(server) < 4 * MIB

    assert wire.call("grpc.health.v1.Health.Check").code == "OK"
    assert wire.call("t.Calls.add", a=2, b=3).result == 5
    for _ in range(5):
        gather.send(framed("x" * MIB))
    assert gather.send(b"", end=True).result == 5 * MIB
    nap = wire.start("t.Streams.nap", key=key + " nap", millis=60_000)
    wire.flush()
    server.wait_for(f"{key} nap started")
    wire.h2.reset_stream(nap.number, 8)
    wire.flush()
    server.wait_for(f"{key} nap ended")

    server.release(key)
    blocked.result()
    assert set(uploads.finish()) == {"OK"} and server.refusals("held_bytes") == 0
    wait_until(lambda: held(server) == 0)


def test_requests_behind_replies_that_stay_unread_are_refused_and_no_reply_is_lost(start):
    server = start("--max-held-bytes", "4MiB", "--stall-timeout", "10s")
    wire = Wire(server.address, reads=False)
    message = framed({"number": 0, "padding": "x" * MIB, "size": 2 * MIB, "millis": 0})
    calls = [wire.open("t.Load.plain").send(message, end=True) for _ in range(4)]
    wire.read_on()
    refused = [call for call in calls if call.wait().code != "OK"]
    assert refused and all("byname-overloaded" in call.headers for call in refused)
    assert len(wire.call("t.Load.take_starts").result) == len(calls) - len(refused)


def test_a_blocked_object_leaves_room_for_others_however_many_threads_feed_it(start, key):
    server = start("--max-held-bytes", "32MiB", "--io-threads", 8)
    blocked = block(server, key)
    crowd = [Uploads(server, 10, 500 * KIB) for _ in range(16)]
    assert settled(lambda: sum(uploads.push() for uploads in crowd)) > 50
    assert post(server.address, "/rpc/t.Values.length", ["x" * MIB]) == (200, f"{MIB}\n")
    assert server.values.length(text="x" * MIB).result == MIB
    assert held(server) < 1.5 * 32 * MIB
    server.release(key)
    blocked.result()
    wait_until(lambda: sum(uploads.push() for uploads in crowd) == 0, 60)
    for stream in (stream.wait() for uploads in crowd for stream in uploads.streams):
        assert stream.code == "OK" or "byname-overloaded" in stream.headers


def test_http1_bodies_wait_for_room(start, key):
    server = start("--max-held-bytes", "4MiB")
    blocked, statuses = block(server, key), []
    senders = [threading.Thread(target=lambda: statuses.append(
        post(server.address, "/rpc/t.Busy.set", ["x" * 500 * KIB])[0])) for _ in range(12)]
    for sender in senders:
        sender.start()
    wait_until(lambda: server.metric("byname_calls_in_flight") == 13)
    assert settled(lambda: server.metric("byname_queued_calls")) < 6
    server.release(key)
    blocked.result()
    for sender in senders:
        sender.join()
    assert statuses == [200] * 12


def test_a_lone_large_request_needs_no_round_trip(start):
    wire = Wire(start().address)
    wire.call("t.Calls.add", a=1, b=1)
    assert wire.h2.local_flow_control_window(wire.open("t.Calls.echo").number) >= 4 * MIB + 5


def test_values_that_grow_in_decoding_wait_undecoded(start):
    server = start("--max-held-bytes", "16MiB")
    wire = Wire(server.address, reads=False)
    wire.start("t.Calls.zeros", size=5 * MIB)
    wait_until(lambda: held(server) > 5 * MIB)
    wire.start("t.Calls.zeros", size=1)
    # Each is 400 bytes, and 3 MiB once decoded.
    calls = [wire.start("t.Calls.count", rows=[{}] * 100) for _ in range(200)]
    wait_until(lambda: server.metric("byname_calls_in_flight") == 201)
    assert SANITIZED or server.memory("VmHWM") < 100 * MIB
    wire.read_on()
    assert {call.result for call in calls} == {100}


FLOODS = {
    "plain": lambda wire, n: wire.start("t.Load.plain", number=n, padding="", size=MIB, millis=0),
    "coroutine": lambda wire, n: wire.start("t.Load.coroutine", number=n, padding="", size=MIB,
                                            millis=100),
    "streams": lambda wire, n: wire.start("t.Streams.flood", key="k", n=1000, size=100 * KIB),
    "small items": lambda wire, n: wire.start("t.Streams.flood", key="k", n=1000, size=4000),
    "pipes": lambda wire, n: wire.start("byname.v1.Dispatcher.Pipe", calls=[
        {"name": "t.Load.concurrent", "json": json.dumps([n, "", MIB, 0])}] * 10),
    "batches": lambda wire, n: wire.post("/rpc").send(json.dumps([
        {"jsonrpc": "2.0", "id": 1, "method": "t.Load.plain", "params": [n, "", MIB, 0]}] * 10
    ).encode(), end=True),
}


@pytest.mark.parametrize("flood", FLOODS)
def test_a_client_that_never_reads_harms_nobody_else(start, flood):
    server = start("--max-held-bytes", "32MiB")
    deaf = Wire(server.address, reads=False)
    for number in range(100 if SANITIZED else 1000):
        FLOODS[flood](deaf, number)
    wait_until(lambda: held(server) > 7 * MIB)
    polite = [Work("t.Load.plain", 100 * KIB, MIB), Work("t.Load.coroutine", 0, MIB),
              Work("t.Load.concurrent")] * 20
    assert grpcpp(server.address, polite) == []
    assert SANITIZED or server.memory("VmHWM") < (48 + 64) * MIB
    deaf.socket.close()
    wait_until(lambda: held(server) == 0 == server.metric("byname_calls_in_flight"), 60)


def test_calls_that_expire_while_they_wait_for_reply_room_go(start):
    server = start("--max-held-bytes", "4MiB")
    deaf = Wire(server.address, reads=False)
    FLOODS["plain"](deaf, 0)
    wait_until(lambda: held(server) > 0.9 * MIB)
    FLOODS["plain"](deaf, 1)
    late = [deaf.start("t.Load.plain", ("grpc-timeout", "50m"), number=2, padding="", size=0,
                       millis=0) for _ in range(50)]
    assert {(call.wait().code, call.headers["byname-not-started"]) for call in late} == {
        ("DEADLINE_EXCEEDED", "1")}
    wait_until(lambda: server.metric("byname_calls_in_flight") == 1)


def test_calls_that_wait_for_each_other_outlast_their_reservations(start, key):
    server = start("--max-held-bytes", "32MiB")
    calls = [server.marks.fill.start(key=key, size=1, timeout=60) for _ in range(5)]
    wait_until(lambda: server.count(f"{key} started") == 5, 60)
    server.release(key)
    assert [call.result().result for call in calls] == ["x"] * 5


def test_many_connections_past_the_budget_are_refused_before_their_methods_run(start, key):
    server = start("--max-held-bytes", "1MiB")
    blocked, wires = block(server, key), [Wire(server.address) for _ in range(30)]
    calls = [wire.start("t.Busy.set", key=key + "x" * 3000) for wire in wires for _ in range(20)]
    wait_until(lambda: server.metric("byname_queued_calls") + server.refusals("held_bytes") == 600)
    assert held(server) < 2 * MIB
    assert Wire(server.address).call("t.Calls.add", a=2, b=3).result == 5
    server.release(key)
    blocked.result()
    refused = [call for call in calls if call.wait().code != "OK"]
    assert refused and len(calls) - len(refused) == server.count(key + "x" * 3000)
    for call in refused:
        assert call.code == "RESOURCE_EXHAUSTED" and "--max-held-bytes" in call.message
        assert {"byname-not-started", "byname-overloaded"} <= set(call.headers)


class PacedPipe:
    def __init__(self, server):
        self.wire, self.credit, self.replies = Wire(server.address), MIB, {}
        self.stream = self.wire.open("byname.v1.Dispatcher.Pipe", PACED,
                                     content_type="application/grpc")

    def send(self, **fields):
        request = PipeRequest(**fields)
        self.credit -= request.ByteSize() if request.calls else 0
        self.stream.send(prefixed(request.SerializeToString()))

    def read(self):
        self.wire.pump(0.01)
        for message in self.stream.messages:
            del self.stream.received[:5 + len(message)]
            batch = PipeReply.FromString(message)
            self.credit += batch.credit
            self.replies |= {reply.tag: reply for reply in batch.replies}
        return self.replies


@pytest.mark.parametrize("transport", ["asio", "grpc_host"])
def test_a_pipe_out_of_credit_still_cancels_and_loses_nothing(start, key, transport):
    server = start("--max-held-bytes", "4MiB", transport=transport)
    blocked, pipe, tag = block(server, key), PacedPipe(server), 0
    text = "x" * 100 * KIB

    def spend_credit():
        nonlocal tag
        pipe.read()
        while pipe.credit > 0 and tag < 100:
            pipe.send(calls=[CallRequest(tag=(tag := tag + 1), name="t.Busy.set",
                                         json=json.dumps([key + text]))])
        return tag

    last = settled(spend_credit)
    assert last < 40 and held(server) < 3 * MIB
    pipe.send(cancel=[1, last])
    wait_until(lambda: len(pipe.read()) == 2)
    assert all(reply.code == 1 and reply.not_started for reply in pipe.replies.values())
    server.release(key)
    blocked.result()
    wait_until(lambda: spend_credit() == len(pipe.replies) == 100, 60)
    assert sum(reply.code == 0 for reply in pipe.replies.values()) == 98
    assert server.count(key + text) == 98


def test_a_call_in_a_pipes_backlog_ends_at_its_deadline(start, key):
    server = start("--max-held-bytes", "1MiB")
    blocked, pipe = block(server, key), PacedPipe(server)
    for tag in range(1, 9):
        pipe.send(calls=[CallRequest(tag=tag, name="t.Busy.set", json=json.dumps(["x" * 100 * KIB]),
                                     timeout_micros=50_000 if tag == 8 else 0)])
    wait_until(pipe.read)
    assert [(tag, reply.code, reply.not_started) for tag, reply in pipe.replies.items()] == [
        (8, 4, True)]
    server.release(key)
    blocked.result()
    wait_until(lambda: len(pipe.read()) == 8)
    assert sum(reply.code == 0 for reply in pipe.replies.values()) == 7


def test_a_stream_in_base64_stays_close_to_its_reader(start, key):
    server, size = start(), 300_000
    wire = Wire(server.address, reads=False)
    stream = wire.post("/t.Streams/pour", ("content-type", "application/grpc-web-text+json"))
    stream.send(base64.b64encode(framed({"key": key, "n": 1000, "size": size})), end=True)
    for windows in range(1, 400):
        wire.wait_for(lambda: len(stream.received) == windows * 65535)
        wire.h2.increment_flow_control_window(65535, stream.number)
    items_read = len(stream.received) * 3 / 4 / size
    assert settled(lambda: server.count(key)) < items_read + 5


@pytest.mark.skipif(SANITIZED, reason="a sanitizer ends the process when memory runs out")
def test_a_failed_allocation_fails_one_call(start):
    server = start("--max-message-bytes", "1GiB", "--max-held-bytes", "4GiB")
    wire = Wire(server.address)
    assert wire.call("t.Calls.zeros", size=10).code == "OK"
    cap = server.memory("VmData") + 150 * MIB
    resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (cap, cap))
    huge = wire.open("t.Calls.echo").send(b"\0" + (900 * MIB).to_bytes(4, "big") + b"[")
    assert "could not allocate" in huge.wait().message
    assert "could not allocate" in wire.call("t.Calls.zeros", size=100 * MIB).message
    call = {"jsonrpc": "2.0", "id": 1, "method": "t.Calls.zeros", "params": [100 * MIB]}
    assert "could not allocate" in post(server.address, "/rpc", call)[1]
    assert wire.call("t.Calls.add", a=2, b=3).result == 5
