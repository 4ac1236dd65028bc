"""byname.v1.Dispatcher, from protoc's stubs for its .proto."""

import json
import random

import pytest
from byname.v1.dispatcher_pb2 import CallRequest, ListRequest, ResolveRequest
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from pipe_client import Pipe, by_name
from reflected import fails
from server_process import wait_until

CANCELLED, INVALID_ARGUMENT, DEADLINE_EXCEEDED, FAILED_PRECONDITION, ABORTED = 1, 3, 4, 9, 10
RESOURCE_EXHAUSTED, UNIMPLEMENTED = 8, 12


@pytest.fixture
def pipe(server):
    with Pipe(server, metadata=[("x-stream", "s")]) as open_pipe:
        yield open_pipe


def never_started(caught):
    return "byname-not-started" in dict(caught.value.trailing_metadata())


def test_list_gives_services_in_name_order_and_filters_by_prefix(server):
    services = server.dispatcher.List(ListRequest()).services
    assert [each.name for each in services] == sorted(each.name for each in services)
    assert {each.name: each.built_in for each in services}.items() >= {
        ("t.Calls", False), ("byname.v1.Dispatcher", True)}
    [service] = server.dispatcher.List(ListRequest(prefix="t.Calls.ad", with_types=True)).services
    [method] = service.methods
    assert (service.doc, method.doc) == ("Plain calls.", "Adds two integers.")
    assert [field.name for field in method.types[method.request_type].fields] == ["a", "b"]


def test_resolve_gives_a_signature_and_descriptors(server):
    reply = server.dispatcher.Resolve(ResolveRequest(name="t.Calls.add", with_descriptors=True))
    assert reply.method.signature == "add(a: int64, b: int64) -> int64"
    assert FileDescriptorProto.FromString(reply.descriptors[0]) == server.calls.file
    with fails("UNIMPLEMENTED", "t.Calls.add"):
        server.dispatcher.Resolve(ResolveRequest(name="t.Calls.ad"))


def test_resolve_brings_every_file_that_an_empty_pool_needs(server):
    for name in "t.Calls.stamp", "other.Clock.stamp":
        reply = server.dispatcher.Resolve(ResolveRequest(name=name, with_descriptors=True))
        files = [FileDescriptorProto.FromString(file) for file in reply.descriptors]
        imports = {imported for file in files for imported in file.dependency}
        assert "google/protobuf/timestamp.proto" in imports
        assert imports == {file.name for file in files[1:]}


def test_call_takes_a_name_or_an_id_and_protobuf_or_json(server):
    add = server.calls.add
    known = server.dispatcher.Resolve(ResolveRequest(name=add.name)).method.id
    for target in {"name": add.name}, {"id": known}, {"name": add.name, "id": known}:
        reply = server.dispatcher.Call(CallRequest(**target, protobuf=add.encode(a=2, b=3)))
        assert add.Reply.FromString(reply.protobuf).result == 5
        assert server.dispatcher.Call(CallRequest(**target, json="[2, 3]")).json == "5"


@pytest.mark.parametrize("code, fields", [
    ("UNIMPLEMENTED", {"name": "no.Such.method"}),
    ("UNIMPLEMENTED", {"name": "t.Calls.add", "id": 7}),
    ("UNIMPLEMENTED", {}),
    ("INVALID_ARGUMENT", {"name": "t.Calls.add", "json": '{"a": "x"}'}),
    ("INVALID_ARGUMENT", {"name": "t.Calls.look", "json": "{}", "protobuf": b"\x08\x01"}),
    ("INVALID_ARGUMENT", {"name": "byname.v1.Dispatcher.Call"}),
    ("FAILED_PRECONDITION", {"name": "t.Streams.count_to"}),
    ("FAILED_PRECONDITION", {"name": "t.Streams.gather"}),
])
def test_a_refused_call_says_that_it_never_started(server, code, fields):
    with fails(code) as caught:
        server.dispatcher.Call(CallRequest(**fields))
    assert never_started(caught)


def test_a_call_that_ran_does_not_say_so_whatever_its_code(server):
    refuse = server.calls.refuse
    with fails("UNIMPLEMENTED", "mine") as caught:
        server.dispatcher.Call(CallRequest(
            name=refuse.name, protobuf=refuse.encode(code=UNIMPLEMENTED, text=b"mine", trailers=1)))
    assert not never_started(caught)
    assert ("x-n", "1") in caught.value.trailing_metadata()


def test_cancelling_call_stops_the_method_that_it_carries(server, key):
    call = server.dispatcher.Call.future(by_name(0, "t.Marks.block", key))
    server.wait_for(f"{key} started")
    call.cancel()
    server.wait_for(f"{key} stopped")


def test_pipe_replies_come_as_calls_finish(server, pipe, key):
    pipe.send(by_name(1, "t.Marks.block", key), by_name(2, "t.Calls.add", 2, 3))
    assert pipe.next().tag == 2
    server.release(key)
    assert pipe.next().tag == 1


def test_pipe_keeps_failures_apart(pipe):
    replies = pipe.run(
        by_name(0, "t.Calls.add", 1, 2), by_name(1, "t.Calls.nope"), by_name(2, "t.Calls.add", "x"),
        by_name(3, "t.Calls.refuse", ABORTED, "/w=="), by_name(4, "t.Streams.twice"),
        by_name(5, "t.Calls.add", 3, 4))
    assert [(reply.code, reply.not_started, reply.json) for reply in replies] == [
        (0, False, "3"), (UNIMPLEMENTED, True, ""), (INVALID_ARGUMENT, True, ""),
        (ABORTED, False, ""), (FAILED_PRECONDITION, True, ""), (0, False, "7")]


def test_pipe_calls_to_one_object_run_in_the_order_sent(pipe):
    calls = [call for n in range(500) for call in (
        by_name(2 * n, "t.Device.set_gain", n), by_name(2 * n + 1, "t.Device.get_gain"))]
    assert [int(reply.json) for reply in pipe.run(*calls)[1::2]] == list(range(500))


def test_each_pipe_call_has_its_own_deadline(server, pipe, key):
    running, queued = pipe.run(by_name(0, "t.Busy.block", key, timeout_micros=1_000_000),
                               by_name(1, "t.Busy.set", key, timeout_micros=20_000))
    assert (running.code, running.not_started) == (DEADLINE_EXCEEDED, False)
    assert (queued.code, queued.not_started) == (DEADLINE_EXCEEDED, True)
    assert pipe.run(by_name(2, "t.Busy.set", "other"))[0].code == 0
    assert (server.count(f"{key} stopped"), server.count(key)) == (1, 0)


def test_each_pipe_call_has_its_own_metadata_after_the_streams(pipe):
    own, plain = pipe.run(by_name(0, "t.Calls.look", metadata=[{"key": "X-Own", "value": b"o"}]),
                          by_name(1, "t.Calls.look"))
    assert [(entry.key, entry.value) for entry in own.metadata] == [
        ("x-stream", b"s"), ("x-own", b"o")] * 2
    assert "x-own" not in json.loads(plain.json)["keys"]


def test_one_pipe_call_is_cancelled_and_the_others_go_on(server, pipe, key):
    pipe.send(by_name(1, "t.Marks.block", key), by_name(2, "t.Marks.block", key))
    server.wait_for(f"{key} started", 2)
    pipe.send(cancel=[2, 99])
    reply = pipe.next()
    assert (reply.tag, reply.code, reply.not_started) == (2, CANCELLED, False)
    server.wait_for(f"{key} stopped")
    server.release(key)
    reply = pipe.next()
    assert (reply.tag, reply.code) == (1, 0)


def test_cancelling_a_pipe_stops_all_its_calls(server, key):
    pipe = Pipe(server)
    pipe.send(*(by_name(tag, "t.Marks.block", key) for tag in range(3)))
    server.wait_for(f"{key} started", 3)
    pipe.stream.cancel()
    server.wait_for(f"{key} stopped", 3)
    server.wait_until_idle()


def test_a_caller_who_outruns_the_server_is_held_back_and_loses_nothing(server, pipe, key):
    pipe.send(by_name(0, "t.Busy.block", key))
    for first in range(1, 20_001, 1000):
        pipe.send(*(by_name(tag, "t.Busy.set", key) for tag in range(first, first + 1000)))
    wait_until(lambda: server.metric("byname_queued_calls") >= 9999, 60)
    assert server.metric("byname_queued_calls") == 9999
    server.release(key)
    assert sorted((reply.tag, reply.code) for reply in pipe.take(20_001)) == [
        (tag, 0) for tag in range(20_001)]
    assert server.count(key) == 20_000


def test_large_pipe_replies_come_in_batches_that_a_client_accepts(server):
    pipe = Pipe(server)
    pipe.send(*(by_name(tag, "t.Calls.zeros", 1 << 20) for tag in range(12)))
    pipe.outbox.close()
    batches = list(pipe.stream)
    assert sorted((reply.tag, reply.json) for batch in batches for reply in batch.replies) == [
        (tag, json.dumps("0" * (1 << 20))) for tag in range(12)]
    assert max(batch.ByteSize() for batch in batches) < 4 << 20


def test_metadata_counts_towards_the_size_of_a_batch(server):
    pipe = Pipe(server)
    calls = [by_name(tag, "t.Calls.refuse", ABORTED, "", 50 if tag else 100) for tag in range(200)]
    pipe.send(*calls, max_reply_bytes=1000)
    pipe.outbox.close()
    batches = list(pipe.stream)
    assert max(batch.ByteSize() for batch in batches) <= 1000
    assert sorted((reply.code, len(reply.metadata)) for batch in batches for reply in batch.replies
                  ) == [(RESOURCE_EXHAUSTED, 0)] + [(ABORTED, 50)] * 199


@pytest.mark.parametrize("limit", [200, 3000, 300_000])
def test_batches_stay_within_the_callers_limit_and_only_larger_replies_fail(server, limit):
    choose = random.Random(limit)
    sizes = {choose.getrandbits(64): choose.randrange(limit) for _ in range(60)}
    sizes |= {choose.getrandbits(64): limit - spare for spare in range(50)}
    pipe = Pipe(server)
    pipe.send(max_reply_bytes=limit)
    pipe.send(*(by_name(tag, "t.Calls.zeros", size) for tag, size in sizes.items()))
    pipe.outbox.close()
    batches = list(pipe.stream)
    assert max(batch.ByteSize() for batch in batches) <= limit
    for reply in (reply for batch in batches for reply in batch.replies):
        whole = json.dumps("0" * sizes.pop(reply.tag))
        if len(whole) + 25 <= limit:
            assert (reply.code, reply.json) == (0, whole)
        else:
            assert (reply.code, reply.not_started) == (RESOURCE_EXHAUSTED, False)
    assert not sizes
