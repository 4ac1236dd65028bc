"""Chains, streams and callbacks on a paced pipe."""

import contextlib
import json

import pytest
from byname.v1.dispatcher_pb2 import CallbackReply, MetadataEntry, StreamPart
from byname.v1.dispatcher_pb2_grpc import DispatcherStub
from object_pipe import Failure, ObjectPipe, new_reference
from reflected import connect
from server_process import settled, wait_until


def test_a_chain_waits_for_its_links_and_keeps_its_order(server, pipe):
    other = pipe.call("Maker.make_independent")
    first, second = new_reference(), new_reference()
    make = pipe.request("Maker.make_after_wait", result_reference=first, chain=1)
    child = pipe.request("Counter.child", first, result_reference=second, after=[make.tag], chain=1)
    read = pipe.request("Counter.absorb", second, other, after=[child.tag], chain=1)
    change = pipe.request("Counter.add", other, 5, chain=1)
    pipe.send(make, child, read, change)
    assert pipe.call("Counter.add", other, 2) == 2
    server.call("Probe.open")
    assert [pipe.result(call.tag) for call in (make, child, read, change)] == [first, second, 2, 7]


def test_calls_after_a_failed_or_cancelled_link_never_start(server, pipe, refused):
    counter = pipe.call("Maker.make_independent")
    for link, cancels in [(pipe.request("Counter.fail", counter), False),
                          (pipe.request("Maker.make_after_wait"), True)]:
        link.result_reference = new_reference()
        use = pipe.request("Counter.add", link.result_reference, after=[link.tag])
        pipe.send(link, use, cancel=[link.tag] * cancels)
        with refused("NOT_FOUND"):
            pipe.result(use.tag)
    server.call("Probe.open")


def test_a_chosen_reference_must_be_new_and_for_one_object(pipe, refused):
    with refused("ALREADY_EXISTS"):
        pipe.call("Maker.make", result_reference=pipe.call("Maker.make"))
    for name, reference in ("Maker.make", "short"), ("Probe.alive", new_reference()):
        with refused("INVALID_ARGUMENT: result_reference"):
            pipe.call(name, result_reference=reference)


def test_a_stream_stops_without_credit_and_holds_up_no_other_call(server, pipe):
    counter, count = pipe.call("Maker.make_independent"), 120_000
    tag = pipe.start("Counter.count", counter, count, streams=True)
    assert settled(pipe.events.qsize) and pipe.call("Probe.alive") == 1
    assert server.metric("byname_calls_total{method=\"test.Counter.count\",code=\"OK\"}") == 0
    items = []
    while len(items) < count:
        part = pipe.next("streams", tag)
        items += map(int, part.items)
        pipe.send(streams=[StreamPart(tag=tag, credit=sum(len(item) + 5 for item in part.items))])
    assert items == list(range(1, count + 1)) and pipe.result(tag) is None


def test_items_may_follow_a_call_that_has_yet_to_start(server, pipe):
    counter = new_reference()
    make = pipe.request("Maker.make_after_wait", result_reference=counter)
    call = pipe.request("Counter.add_all", streams=True, after=[make.tag],
                        metadata=[MetadataEntry(key="byname-self", value=counter.encode())])
    pipe.send(make, call, streams=[StreamPart(tag=call.tag, items=[b"1"] * 40_000)])
    server.call("Probe.open")
    assert pipe.next("streams", call.tag).credit == 240_000
    pipe.send(streams=[StreamPart(tag=call.tag, items=[b"2"], end=True)])
    assert pipe.result(call.tag) == 40_002


def test_items_past_their_credit_fail_only_their_call(pipe):
    self = MetadataEntry(key="byname-self", value=pipe.call("Maker.make").encode())
    call = pipe.request("Counter.add_all", streams=True, metadata=[self])
    pipe.send(call, streams=[StreamPart(tag=call.tag, items=[b"1"] * 50_000)])
    with pytest.raises(Failure, match="no credit"):
        pipe.result(call.tag)
    assert pipe.call("Probe.alive") == 1


def park_items(pipe, streams):
    """Sends 200 kB on each of some streams, whose calls cannot start yet."""
    counter = new_reference()
    make = pipe.request("Maker.make_after_wait", result_reference=counter)
    pipe.send(make)
    for _ in range(streams):
        call = pipe.request("Counter.add_all", streams=True, after=[make.tag],
                            metadata=[MetadataEntry(key="byname-self", value=counter.encode())])
        pipe.send(call, streams=[StreamPart(tag=call.tag, items=[b"1".ljust(200_000)])])
    pipe.call("Probe.alive")


def test_a_full_server_takes_a_streams_items_unless_their_connection_holds_very_many(start):
    server = start("--max-held-bytes", "4MiB")
    with (connect(server.address) as channel, ObjectPipe(DispatcherStub(channel)) as crowd,
          server.pipe() as pipe):
        self = MetadataEntry(key="byname-self", value=pipe.call("Maker.make_independent").encode())
        running = pipe.start("Counter.running_totals", streams=True, metadata=[self])
        park_items(crowd, 25)
        park_items(pipe, 10)
        assert server.metric("byname_held_bytes") > 7_000_000
        pipe.send(streams=[StreamPart(tag=running, items=[b"5"], end=True)])
        assert pipe.result(running) is None and pipe.next("streams", running).items == [b"5"]
        park_items(pipe, 250)
        assert server.metric("byname_held_bytes") < 45_000_000
        for _ in range(3):
            pipe.call("Probe.open")


def test_the_items_of_many_connections_together_stay_near_the_limit(start):
    server = start("--max-held-bytes", "4MiB")
    with contextlib.ExitStack() as stack:
        channels = [stack.enter_context(connect(server.address)) for _ in range(4)]
        pipes = [stack.enter_context(ObjectPipe(DispatcherStub(each))) for each in channels]
        assert [pipe.call("Probe.alive") for pipe in pipes] == [0] * 4
        for pipe in pipes:
            park_items(pipe, 100)
        assert server.metric("byname_held_bytes") < 45_000_000
        for pipe in pipes:
            pipe.call("Probe.open")


def test_void_callbacks_come_in_order_before_the_reply_and_wait_for_credit(pipe):
    pipe.start("Callbacks.progress", 100, 7, 10_000, callbacks=[7])
    assert settled(pipe.events.qsize) <= 27
    steps = []
    while (event := pipe.events.get())[0] != "replies":
        if event[0] == "callbacks":
            steps.append(json.loads(event[1].json)["arg1"])
            pipe.send(callback_credit=len(event[1].json) + 32)
    assert steps == list(range(100))


def test_a_callback_gives_its_result_or_its_failure_and_is_then_dropped(pipe):
    tag = pipe.start("Callbacks.map", [1, 2], 1, callbacks=[1])
    for _ in range(2):
        asked = pipe.next("callbacks")
        pipe.answer(asked, json.loads(asked.json)["arg1"] * 10)
    assert pipe.result(tag) == [10, 20]
    for id, reply, cause in [(2, {"code": 10, "message": "no"}, "ABORTED: the callback failed: no"),
                             (3, {"json": '"x"'}, "the callback's result: expected int64")]:
        tag = pipe.start("Callbacks.map", [1], id, callbacks=[id])
        pipe.send(callback_replies=[CallbackReply(tag=pipe.next("callbacks").tag, **reply)])
        with pytest.raises(Failure, match=cause):
            pipe.result(tag)
    pipe.start("Callbacks.no_such_method", 4, callbacks=[4])
    assert sorted(pipe.next("dropped_callbacks") for _ in range(4)) == [1, 2, 3, 4]


def test_calls_from_a_callback_run_within_it_and_others_queue(pipe):
    counter = pipe.call("Maker.make", 1)
    outer = pipe.start("Counter.apply", counter, 1, callbacks=[1])
    asked = pipe.next("callbacks")
    queued = pipe.start("Counter.add", counter, 100)
    assert pipe.call("Counter.add", counter, 2, within=asked.tag) == 3
    # By way of another object's callback, the first turn can still be reached.
    other = pipe.call("Counter.clone", counter, within=asked.tag)
    inner = pipe.start("Counter.apply", other, 2, callbacks=[2], within=asked.tag)
    asked_again = pipe.next("callbacks")
    assert pipe.call("Counter.absorb", counter, other, within=asked_again.tag) == 6
    pipe.answer(asked_again, 8)
    pipe.answer(asked, pipe.result(inner))
    assert (pipe.result(outer), pipe.result(queued)) == (8, 106)


def test_callbacks_nest_only_so_deep(pipe):
    counter, within = pipe.call("Maker.make"), 0
    for id in range(1, 65):
        pipe.start("Counter.apply", counter, id, callbacks=[id], within=within)
        within = pipe.next("callbacks").tag
    with pytest.raises(Failure, match="nested over 64 deep"):
        pipe.call("Counter.apply", counter, 65, callbacks=[65], within=within)


def test_a_callback_is_given_objects(pipe):
    tag = pipe.start("Callbacks.visit", 1, callbacks=[1])
    asked = pipe.next("callbacks")
    counter = json.loads(asked.json)["arg1"]
    pipe.answer(asked, pipe.call("Counter.value", counter, within=asked.tag) == 7)
    assert pipe.result(tag) is True and pipe.call("Counter.add", counter) == 8


def test_a_silent_callback_is_given_up_only_when_it_is_in_the_way(start):
    server = start("--stall-timeout", "200ms")
    with server.pipe() as pipe:
        counter = pipe.call("Maker.make")
        tag = pipe.start("Counter.apply", counter, 1, callbacks=[1])
        asked = pipe.next("callbacks")
        assert server.call("Counter.add", counter) == 1
        with pytest.raises(Failure, match="--stall-timeout"):
            pipe.result(tag)
        pipe.answer(asked, 0)
        assert pipe.call("Counter.add", counter) == 2


def test_a_kept_callback_works_until_its_caller_goes(server):
    with server.pipe() as pipe:
        counter = server.call("Maker.make", 4)
        pipe.call("Counter.keep", counter, 1, callbacks=[1])
        pipe.call("Callbacks.subscribe", 2, callbacks=[2])
        # Often enough for the method to be thought quick, and so run on the I/O thread.
        for _ in range(20):
            tag = pipe.start("Counter.apply_kept", counter)
            pipe.answer(pipe.next("callbacks"), 9)
            assert pipe.result(tag) == 9
        assert server.call("Callbacks.publish", "news") == 1
        assert json.loads(pipe.next("callbacks").json) == {"arg1": "news"}
        pipe.start("Counter.apply_kept", counter)
        pipe.next("callbacks")
    assert server.call("Counter.value", counter) == 4
    wait_until(lambda: server.call("Callbacks.publish", "more") == 0)


def test_without_a_pipe_only_a_callback_with_a_default_can_be_left_out(server, refused):
    assert server.call("Callbacks.progress", 3) == 3
    with refused("function: a callback needs a pipe"):
        server.call("Callbacks.map", [1], 1)


def test_a_call_from_a_callback_waits_for_its_other_objects(server, pipe):
    counter, busy = pipe.call("Maker.make"), pipe.call("Maker.make_independent", 5)
    pipe.start("Counter.wait", busy)
    outer = pipe.start("Counter.apply", counter, 1, callbacks=[1])
    asked = pipe.next("callbacks")
    nested = pipe.start("Counter.absorb", counter, busy, within=asked.tag)
    assert pipe.call("Probe.alive") == 2
    server.call("Probe.open")
    pipe.answer(asked, pipe.result(nested))
    assert pipe.result(outer) == 5


def test_a_silent_callback_within_another_frees_the_outer_turn_too(start):
    server = start("--stall-timeout", "200ms")
    with server.pipe() as pipe:
        shared, own = pipe.call("Maker.make"), pipe.call("Maker.make_independent")
        pipe.start("Counter.apply", shared, 1, callbacks=[1])
        pipe.start("Counter.apply", own, 2, callbacks=[2], within=pipe.next("callbacks").tag)
        pipe.next("callbacks")
        assert server.call("Counter.add", shared) == 1


def test_no_other_call_can_take_the_turn_of_a_method_that_waits(pipe):
    # Often enough for the method to be thought quick, and so run on the I/O thread.
    for id in range(1, 200):
        tag = pipe.start("Guarded.ask", id, callbacks=[id])
        asked = pipe.next("callbacks")
        assert pipe.call("Guarded.is_free") is False
        pipe.answer(asked, id)
        assert pipe.result(tag) == id
