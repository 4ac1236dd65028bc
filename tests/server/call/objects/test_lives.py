"""When objects are destroyed, and when they are not."""

import time

import pytest
from object_pipe import Failure
from server_process import wait_until
from stalls import again_after_a_stall


def test_children_go_before_their_maker_and_independent_ones_stay(server, refused):
    root = server.call("Maker.make", 1, "root")
    older = server.call("Counter.child", root, "older")
    server.call("Counter.child", older, "grandchild")
    server.call("Counter.child", root, "newer")
    clone = server.call("Counter.clone", root)
    assert server.metric('byname_objects{class="test.Counter"}') == 5
    server.release(root)
    server.wait_for_alive(1)
    assert server.call("Probe.destroyed") == ["newer", "grandchild", "older", "root"]
    assert (server.releases("released"), server.releases("with_maker")) == (1, 3)
    assert server.call("Counter.value", clone) == 1
    with refused("no such object"):
        server.call("Counter.value", older)


def test_a_result_keeps_its_arguments_and_a_withdrawn_maker(server):
    source = server.call("Maker.make", 0, "source")
    result = server.call("Maker.make_from", source, "result")
    server.call("Probe.expose_notebook")
    borrowed = server.call("Notebook.counter")
    server.release(source)
    assert server.call("Probe.withdraw_notebook")
    assert server.call("Counter.add", borrowed) == 1
    assert server.call("Counter.value", result) == 0
    assert server.call("Probe.destroyed") == []
    server.release(result)
    server.wait_for_alive(1)
    server.release(borrowed)
    server.wait_for_alive(0)
    assert server.call("Probe.destroyed") == ["result", "source", "notebook"]


def test_an_object_outlasts_a_running_call(server, pipe):
    counter = pipe.call("Maker.make_independent")
    tag = pipe.start("Counter.wait", counter)
    wait_until(lambda: server.call("Probe.waiting"))
    server.release(counter)
    assert server.call("Probe.alive") == 1
    server.call("Probe.open")
    pipe.result(tag)
    server.wait_for_alive(0)


def test_a_long_line_of_descent_is_released(server, pipe):
    references = [f"{number:032x}" for number in range(20_000)]
    calls = [pipe.request("Maker.make", result_reference=references[0])]
    for maker, made in zip(references, references[1:]):
        calls.append(pipe.request("Counter.child", maker, result_reference=made,
                                  after=[calls[-1].tag]))
    for first in range(0, len(calls), 2000):
        pipe.send(*calls[first:first + 2000])
        pipe.result(calls[first + 1999].tag)
    pipe.send(release=references[:1])
    server.wait_for_alive(0)


def test_a_lease_runs_out_but_a_pipes_objects_and_their_makers_stay(start):
    server = start("--object-lease", "1s")
    assert server.call("byname.v1.Objects.lease") == "1s"
    with server.pipe() as pipe:
        # A busy machine may let a lease run out before its first use.
        def make_leased_with_held_child():
            maker = server.call("Maker.make")
            try:
                return maker, pipe.call("Counter.child", maker)
            except Failure:
                return None
        maker, child = wait_until(make_leased_with_held_child)
        unused = server.call("Counter.clone", child)
        server.wait_for_alive(2)
        assert server.call("byname.v1.Objects.renew", [maker, unused, child]) == [unused]
        assert server.releases("expired") >= 1
    server.wait_for_alive(0)
    assert server.releases("disconnected") == 1


def test_a_lease_does_not_run_out_under_a_call(start):
    server = start("--object-lease", "1s")
    with server.pipe() as pipe:
        counter = server.call("Maker.make_independent")
        tag = pipe.start("Counter.wait", counter)
        wait_until(lambda: server.call("Probe.waiting") or server.releases("expired"))
        # On a busy machine the lease may have run out before the call came.
        if server.call("Probe.waiting"):
            time.sleep(1.3)
            assert server.releases("expired") == 0
            server.call("Probe.open")
            pipe.result(tag)
        server.wait_for_alive(0)


@again_after_a_stall
def test_a_frozen_caller_loses_its_objects(start):
    server = start("--keepalive", "1s")
    with server.pipe() as pipe:
        pipe.call("Maker.make")
        pipe.answers_pings = False
        server.wait_for_alive(0)
        assert "--keepalive" in pipe.next("end").details()


def test_objects_that_never_reach_the_caller_are_released(server, pipe):
    with pytest.raises(Failure, match="UTF-8"):
        pipe.call("Maker.make_unsendable")
    pipe.send(max_reply_bytes=1000)
    with pytest.raises(Failure, match="max_reply_bytes"):
        pipe.call("Maker.make_with_text", 2000)
    tag = pipe.start("Maker.make_after_wait")
    wait_until(lambda: server.call("Probe.waiting"))
    pipe.send(cancel=[tag])
    with pytest.raises(Failure, match="CANCELLED"):
        pipe.result(tag)
    server.call("Probe.open")
    wait_until(lambda: server.releases("undelivered") == 3)
    server.wait_for_alive(0)


def test_a_cancelled_stream_leaves_only_the_objects_that_it_sent(server, pipe):
    tag = pipe.start("Maker.make_stream", 50_000, streams=True)
    received = list(pipe.next("streams", tag).items)
    pipe.send(cancel=[tag])
    while (event := pipe.events.get())[0] == "streams":
        received += event[1].items
    server.wait_for_alive(len(received))
    pipe.send(release=[item.strip(b'"') for item in received])
    server.wait_for_alive(0)


def test_an_item_that_is_too_large_to_send_leaves_no_object(server, pipe):
    pipe.send(max_reply_bytes=80)
    pipe.next("replies", pipe.start("Maker.make_stream", 3, streams=True))
    server.wait_for_alive(0)


def test_a_destructor_that_blocks_holds_up_only_its_own_turn(server, pipe):
    pipe.send(release=[pipe.call("Maker.make", 0, "lingers")])
    behind = pipe.start("Maker.make")
    wait_until(lambda: pipe.call("Probe.waiting"))
    assert pipe.call("Probe.alive") == 1
    pipe.call("Probe.open")
    assert pipe.call("Counter.add", pipe.result(behind)) == 1
