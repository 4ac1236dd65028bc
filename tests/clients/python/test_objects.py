"""Proxies of objects, through the blocking client."""

import copy
import gc
import pickle
import pydoc
import queue
import random
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import byname
import pytest
from callers import output_of
from middlemen import Relay
from server_process import PATIENCE, wait_until


def settles_at(probe, alive):
    wait_until(lambda: probe.alive() == alive)


def test_each_object_keeps_its_own_state(objects):
    first, second = objects.test.Maker.make(10), objects.test.Maker.make(start=20)
    assert (first.add(), first.add(amount=5), second.value()) == (11, 16, 20)
    assert first.absorb(second) == 36
    assert objects.test.Counter.value(first) == 36
    assert isinstance(first, byname.Object) and "test.Counter" in repr(first)


def test_dir_and_help_show_the_class(objects):
    counter = objects.test.Maker.make()
    assert {"add", "value", "child"} <= set(dir(counter))
    assert "A number that lives in the server." in pydoc.render_doc(counter)
    assert "Adds to it" in pydoc.render_doc(counter.add)


def test_with_and_release_end_an_object_and_its_children(objects, probe):
    with objects.test.Maker.make(label="parent") as parent:
        child, clone = parent.child("child"), parent.clone()
    settles_at(probe, 1)
    assert probe.destroyed() == ["child", "parent"]
    with pytest.raises(byname.NotFound, match="this test.Counter has been released") as caught:
        parent.value()
    assert caught.value.not_started
    with pytest.raises(byname.NotFound):
        child.value()
    assert clone.add() == 1
    byname.release(clone)
    byname.release(clone)
    settles_at(probe, 0)
    with pytest.raises(TypeError, match="expected an object"):
        byname.release("text")


def test_an_error_in_the_block_does_not_put_off_the_release(objects, probe):
    with pytest.raises(byname.Aborted) as kept, objects.test.Maker.make() as counter:
        counter.fail()
    settles_at(probe, 0)
    assert kept.value.message == "no child"


def test_an_object_lasts_as_long_as_its_proxy_its_methods_or_its_children(objects, probe):
    add = objects.test.Maker.make(5).child().add
    assert (add(), probe.alive()) == (6, 2)
    del add
    settles_at(probe, 0)


def test_a_proxy_that_was_released_no_longer_keeps_its_maker(objects, probe):
    with objects.test.Maker.make().child() as child:
        assert (child.add(), probe.alive()) == (1, 2)
    settles_at(probe, 0)


def test_a_call_that_failed_keeps_no_object(objects, probe):
    try:
        objects.test.Maker.make().fail()
    except byname.Aborted:
        pass
    settles_at(probe, 0)


def test_collection_may_interrupt_the_client_anywhere(objects, probe):
    def churn(_):
        for number in range(100):
            cycle = [objects.test.Maker.make(number)]
            cycle.append(cycle)
            assert cycle[0].value() == number

    thresholds = gc.get_threshold()
    gc.set_threshold(5, 2, 100_000)
    gc.enable()
    try:
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(churn, range(3)))
    finally:
        gc.set_threshold(*thresholds)
    gc.collect()
    settles_at(probe, 0)


def test_objects_travel_inside_other_values(objects):
    made = objects.test.Maker.make_labelled(["a", "b"])
    made["b"].counter.add(4)
    tally = objects.test.Maker.tally()
    assert objects.test.Maker.sum([*made.values(), {"counter": tally}, {"counter": None}]) == 4
    assert [each.add(n) for n, each in enumerate(objects.test.Maker.make_many(3))] == [0, 1, 2]
    assert objects.test.Maker.make_unique(null=True) is None
    assert (objects.test.Maker.value_or(None), objects.test.Maker.value_or(tally)) == (-1, 0)


def test_a_proxy_is_its_own_copy_and_cannot_be_pickled(objects):
    counter = objects.test.Maker.make()
    assert copy.copy(counter) is copy.deepcopy([counter])[0] is counter
    with pytest.raises(TypeError, match="stays in its server"):
        pickle.dumps(counter)


def test_bad_arguments_name_their_cause_and_lose_nothing(objects):
    counter, note = objects.test.Maker.make(1), objects.test.Maker.note("text")
    with objects.test.Maker.make() as released:
        pass
    for error, cause, arguments in [
            (byname.InvalidArgument, r"Note.*test\.Counter|test\.Counter.*Note", [note]),
            (byname.InvalidArgument, "other", [None]),
            (byname.InvalidArgument, "other: expected test.Counter .* got 'abc'", ["abc"]),
            (byname.InvalidArgument, "at most 1 arguments, got 2", [counter, counter]),
            (byname.NotFound, "has been released", [released])]:
        with pytest.raises(error, match=cause) as caught:
            counter.absorb(*arguments)
        assert caught.value.not_started
    assert (counter.value(), note.get_text()) == (1, "text")


def test_a_call_too_large_for_the_server_fails_alone(objects):
    note = objects.test.Maker.note("kept")
    with pytest.raises(byname.ResourceExhausted, match="max-message-bytes") as caught:
        note.set_text("x" * (5 << 20))
    assert caught.value.not_started and note.get_text() == "kept"
    note.set_text("y" * (3 << 20))
    assert note.get_text() == "y" * (3 << 20)


def test_a_result_that_cannot_be_sent_leaves_no_object(objects_server, objects, probe):
    with pytest.raises(byname.Internal, match="UTF-8"):
        objects.test.Maker.make_unsendable()
    with byname.connect(objects_server.address, max_reply_bytes=5000) as client:
        kept = client.test.Maker.make()
        with pytest.raises(byname.ResourceExhausted, match="max_reply_bytes"):
            client.test.Maker.make_with_text(10_000)
        settles_at(probe, 1)
        assert kept.add() == 1


def test_a_quota_refuses_until_an_object_is_released(start):
    server = start("--max-objects", 2, program="objects_server")
    with byname.connect(server.address, timeout=PATIENCE) as client:
        first, second = client.test.Maker.make(), client.test.Maker.make()
        with pytest.raises(byname.ResourceExhausted, match="max-objects") as caught:
            client.test.Maker.make()
        assert caught.value.not_started and second.add() == 1
        byname.release(first)
        assert client.test.Maker.make(3).value() == 3


def test_an_object_is_not_released_under_a_call(objects, probe):
    counter = objects.test.Maker.make()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(counter.wait)
        wait_until(lambda: probe.waiting() == 1)
        byname.release(counter)
        assert probe.alive() == 1
        probe.open()
        waiting.result()
    settles_at(probe, 0)


def test_an_object_that_comes_after_its_deadline_is_released(objects, probe):
    kept = objects.test.Maker.make_independent()
    with ThreadPoolExecutor() as pool:
        late = pool.submit(objects.with_options(timeout=1.5).test.Maker.make_after_wait)
        assert isinstance(late.exception(), byname.DeadlineExceeded)
    probe.open()
    wait_until(lambda: probe.waiting() == 0)
    objects.test.Maker.make_unique(null=True)
    settles_at(probe, 1)
    assert kept.add() == 1


def test_a_client_gives_an_object_other_options(objects):
    counter = objects.test.Maker.make()
    with pytest.raises(byname.DeadlineExceeded):
        objects.with_options(timeout=0.2)[counter].work(1_000_000)
    assert counter.add() == 1


def test_metadata_and_details_travel_on_an_objects_calls(objects):
    noted = []
    counter = objects.with_options(metadata={"x-sent": "maker's"}, reply_metadata=noted
                                   ).test.Maker.make(3)
    other = objects.with_options(metadata={"x-sent": "own"}, reply_metadata=noted)[counter]
    for proxy in counter, other:
        with pytest.raises(byname.Aborted) as caught:
            proxy.refuse()
        assert caught.value.detail("objects.Reason").value == 3
    assert noted == [("x-seen", "maker's"), ("x-seen", "own")]
    with objects.batch(raise_errors=False) as batch:
        refused = batch.test.Maker.make(4).refuse()
    assert (refused.exception().details[0].value, refused.metadata) == (4, [("x-seen", "")])


def test_an_object_is_its_own_callers(start, tmp_path):
    (tmp_path / "tokens").write_text("ann ann-0123456789abcdef\nbob bob-0123456789abcdef\n")
    server = start("--tokens", tmp_path / "tokens", program="objects_server")
    with byname.connect(server.address, token="ann-0123456789abcdef", timeout=PATIENCE) as ann:
        counter, bob = ann.test.Maker.make(1), ann.with_options(token="bob-0123456789abcdef")
        with pytest.raises(byname.NotFound):
            bob[counter].add()
        with pytest.raises(byname.Unauthenticated) as caught:
            ann.with_options(token="wrong").test.Maker.make()
        assert caught.value.not_started
        assert (bob.test.Maker.make(7).value(), counter.value()) == (7, 1)


def test_closing_the_client_releases_everything(objects, probe):
    counter = objects.test.Maker.make()
    objects.close()
    settles_at(probe, 0)
    with pytest.raises(byname.NotFound, match="connection ended: the client is closed"):
        counter.value()
    with pytest.raises(byname.Cancelled, match="closed"):
        objects.test.Maker.make()


def test_objects_end_with_their_server_and_new_ones_come_from_the_next(start):
    server = start(program="objects_server")
    with byname.connect(server.address, timeout=PATIENCE) as client, ThreadPoolExecutor() as pool:
        counter = client.test.Maker.make()
        waiting = pool.submit(counter.wait)
        wait_until(lambda: client.test.Probe.waiting() == 1)
        server.process.kill()
        assert isinstance(waiting.exception(), byname.Unavailable)
        assert not waiting.exception().not_started
        with pytest.raises(byname.NotFound, match="released when its connection ended"):
            counter.value()
        with pytest.raises(byname.Unavailable):
            client.test.Maker.make()
        patient = pool.submit(client.with_options(wait_for_ready=True).test.Maker.make, 3)
        start("--listen", server.address, program="objects_server")
        assert patient.result().value() == 3


def test_a_stopping_server_serves_its_objects_until_they_are_released(start):
    server = start("--grace", "600s", program="objects_server")
    with byname.connect(server.address, timeout=PATIENCE) as client:
        with client.test.Maker.make(1) as counter:
            child = counter.child()
            server.process.send_signal(signal.SIGTERM)
            wait_until(lambda: counter._reference_.pipe.draining)
            assert counter.add() == 2 and list(child.count(2)) == [2, 3]
            with pytest.raises(byname.Unavailable):
                client.test.Maker.make()
        assert server.process.wait(PATIENCE) == 0


def test_objects_outlive_a_connection_that_is_retired(start):
    server = start("--max-connection-age", "1s", program="objects_server")
    with byname.connect(server.address, timeout=PATIENCE) as client:
        old = client.test.Maker.make(1)
        wait_until(lambda: old._reference_.pipe.draining)
        new = client.test.Maker.make(2)
        assert new._reference_.pipe is not old._reference_.pipe
        assert (old.absorb(new), new.absorb(old)) == (3, 5)


def test_a_silent_server_is_given_up(objects_server, probe):
    with Relay(objects_server.address) as relay, \
            byname.connect(relay.address, timeout=60, keepalive=1.5) as client:
        counter = client.test.Maker.make()
        counter.value()
        relay.silent = True
        with pytest.raises(byname.Unavailable, match="keepalive|ping"):
            counter.value()


def test_a_pipe_that_holds_nothing_closes_and_leaves_no_thread(objects_server):
    assert output_of(f"""
import threading, time
client = byname.connect({objects_server.address!r})
for number in range(20):
    client.with_options(metadata={{"n": str(number)}}).test.Maker.make()
while threading.active_count() > 1:
    time.sleep(0.05)
print(client.test.Maker.make(4).value())
""") == ["4"]


@pytest.mark.parametrize("program", ["""
counter = byname.connect(address).test.Maker.make(1)
time.sleep(pause)
print(counter.add())
""", """
async def main():
    async with byname.connect_async(address) as client:
        counter = await client.test.Maker.make(1)
        time.sleep(pause)
        print(await counter.add())
asyncio.run(main())
"""], ids=["blocking", "asyncio"])
def test_a_program_that_is_busy_elsewhere_keeps_its_objects(start, program):
    server = start("--keepalive", "1500ms", "--object-lease", "1s", program="objects_server")
    prelude = f"import asyncio, time\naddress, pause = {server.address!r}, 4"
    assert output_of(prelude + program) == ["2"]


def test_a_forked_child_is_refused_and_releases_nothing_of_its_parents(objects_server):
    assert output_of(f"""
import os, sys
client = byname.connect({objects_server.address!r})
counter, dropped = client.test.Maker.make(1), client.test.Maker.make(5)
counter.value()
if os.fork() == 0:
    del dropped
    with client, counter:
        try:
            counter.value()
        except byname.FailedPrecondition as error:
            print("forked" in error.message)
    sys.exit(0)
print(os.wait()[1], counter.add(), dropped.add())
""") == ["True", "0 2 6"]


def test_streams_run_on_an_object_in_both_directions(objects):
    counter = objects.test.Maker.make()
    assert list(counter.count(3)) == [1, 2, 3]
    assert counter.add_all(n for n in range(5)) == 13
    amounts = queue.SimpleQueue()
    totals = counter.running_totals(iter(amounts.get, None))
    for amount, total in (7, 20), (1, 21):
        amounts.put(amount)
        assert next(totals) == total == counter.value()
    amounts.put(None)
    assert list(totals) == []


def test_a_stream_may_be_longer_than_its_credit(objects):
    counter, count = objects.test.Maker.make(2 ** 62), 20_000
    assert sum(1 for _ in counter.count(count)) == count
    assert counter.add_all([-1] * count) == 2 ** 62


def test_a_stream_that_is_not_read_holds_up_no_other_call(objects):
    streaming, other = objects.test.Maker.make_independent(), objects.test.Maker.make_independent()
    with streaming.count(10 ** 9) as replies:
        assert next(replies) == 1
        assert [other.add() for _ in range(50)] == list(range(1, 51))
    assert streaming.value() < 10 ** 6


def test_the_objects_of_a_stream_that_is_dropped_are_released(objects, probe):
    replies = objects.test.Maker.make_stream(10 ** 6)
    first = next(replies)
    del replies
    settles_at(probe, 1)
    assert first.value() == 0


def test_items_that_raise_or_do_not_fit_cancel_only_their_call(objects):
    def items():
        yield 1
        raise KeyError("mine")

    counter = objects.test.Maker.make()
    with pytest.raises(KeyError, match="mine"):
        counter.add_all(items())
    with pytest.raises(byname.InvalidArgument, match=r"\[1\]: expected int64"):
        counter.add_all([0, "two"])
    with pytest.raises(byname.InvalidArgument, match="an iterable"):
        counter.add_all(3)
    assert counter.value() in (0, 1)


def test_closing_a_stream_wakes_the_thread_that_reads_it(objects):
    never = threading.Event()
    totals = objects.test.Maker.make().running_totals(iter(never.wait, True))
    with ThreadPoolExecutor() as pool:
        reading = pool.submit(list, totals)
        totals.close()
        assert reading.result(PATIENCE) == []
    never.set()


def test_random_use_agrees_with_a_model(objects, probe):
    choose, held = random.Random(16), []
    for _ in range(400):
        step = choose.choice(["make", "clone", "absorb", "release", "drop"]) if held else "make"
        entry = held and choose.choice(held)
        if step == "make":
            held.append([objects.test.Maker.make_independent(1), 1])
        elif step == "absorb":
            other = choose.choice(held)
            entry[1] = (entry[1] + other[1]) % 1000
            assert entry[0].add(entry[1] - entry[0].absorb(other[0])) == entry[1]
        elif step == "clone":
            held.append([entry[0].clone(), entry[1]])
        else:
            held.remove(entry)
            if step == "release":
                byname.release(entry[0])
    assert [counter.value() for counter, _ in held] == [value for _, value in held]
    entry = other = held = None
    settles_at(probe, 0)


def test_releasing_a_maker_waits_for_earlier_calls_on_what_it_made(objects):
    for _ in range(20):
        with objects.test.Maker.make() as maker:
            items = maker.child().child().count(3)
        assert list(items) == [1, 2, 3]


def test_a_release_that_waits_for_one_call_admits_no_later_one(objects, probe):
    with objects.test.Maker.make() as maker:
        child, sibling = maker.child(), maker.child()
        sibling.value()
        endless = child.count(10 ** 9)
    with pytest.raises(byname.NotFound, match="released") as caught:
        sibling.value()
    assert caught.value.not_started and next(endless) == 1
    del endless
    settles_at(probe, 0)


def test_an_independent_result_does_not_keep_its_maker(objects, probe):
    counter = objects.test.Maker.make(3).clone().clone()
    with objects.batch() as batch:
        chained = batch.test.Maker.make(4).clone().clone()
    other = chained.result()
    del chained
    settles_at(probe, 2)
    assert (counter.value(), other.value()) == (3, 4)
