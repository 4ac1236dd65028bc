"""Python's callables as callbacks, through the blocking client."""

import contextvars
import functools
import operator
import queue
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import byname
import pytest
from server_process import PATIENCE, wait_until


class Doubler:
    def __call__(self, value):
        return 2 * value


@pytest.mark.parametrize("function", [lambda n: 2 * n, Doubler(), Doubler().__call__,
                                      functools.partial(operator.mul, 2), (2).__mul__])
def test_any_callable_will_do(objects, function):
    assert objects.test.Callbacks.map([1, 2, 3], function) == [2, 4, 6]


def test_callbacks_with_no_result_run_in_order_before_the_reply(objects):
    seen = []

    def report(step, text):
        time.sleep(0.05 if step % 1000 == 999 else 0)
        seen.append((step, len(text)))

    assert objects.test.Callbacks.progress(3000, report, bytes=200) == 3000
    assert seen == [(step, 200) for step in range(3000)]
    assert objects.test.Callbacks.progress(2) == objects.test.Callbacks.progress(2, None) == 2


def test_a_callback_sees_no_context_variable_that_an_earlier_call_set(objects):
    variable, seen = contextvars.ContextVar("left behind"), []

    def note(value):
        seen.append(variable.get(None))
        variable.set(value)
        return value

    for _ in range(20):
        objects.test.Callbacks.map([1], note)
    assert seen == [None] * 20


def test_a_callback_may_call_the_object_that_waits_for_it(objects):
    counter = objects.test.Maker.make(1)
    thread = []

    def nested(value):
        thread.append(counter.thread())
        with objects.batch() as batch:
            added = batch[counter].add(value)
        return added.result() if value > 10 else counter.apply(nested)

    assert counter.apply(nested) == 32
    assert len(thread) == 5 and len(set(thread)) == 1


def test_a_callback_may_make_a_plain_call_that_needs_the_same_turn(objects):
    publish = objects.test.Callbacks.publish
    assert objects.test.Callbacks.map([5], lambda value: value + publish("nobody")) == [5]


def test_a_callback_with_no_result_may_make_calls_with_callbacks(objects):
    counter, seen = objects.test.Maker.make(), []
    objects.test.Callbacks.progress(3, lambda step, _: seen.append(counter.apply(lambda n: step)))
    assert seen == [0, 1, 2]


def test_a_callback_is_given_objects(objects, probe):
    kept = []
    assert objects.test.Callbacks.visit(lambda counter: counter.add() == 8)
    wait_until(lambda: probe.alive() == 0)
    assert not objects.test.Callbacks.visit(lambda counter: bool(kept.append(counter)))
    assert kept[0].value() == 7


def test_a_callback_is_kept_for_as_long_as_the_server_keeps_it(objects_server, objects):
    class Listener(queue.Queue):
        __call__ = queue.Queue.put

    listener = Listener()
    objects.test.Callbacks.subscribe(listener)
    with byname.connect(objects_server.address, timeout=PATIENCE) as other:
        assert other.test.Callbacks.publish("news") == 1
    assert listener.get(timeout=PATIENCE) == "news"
    watched = weakref.ref(listener)
    del listener
    assert watched() is not None
    objects.test.Callbacks.unsubscribe_all()
    wait_until(lambda: watched() is None)


def test_an_object_that_keeps_a_callback_is_still_collected(objects, probe):
    counter = objects.test.Maker.make(4)
    counter.keep(operator.neg)
    assert counter.apply_kept() == -4
    del counter
    wait_until(lambda: probe.alive() == 0)


def test_a_callback_that_raises_fails_its_call_and_is_its_cause(objects):
    def refuse(_):
        raise byname.OutOfRange("too far")

    counter = objects.test.Maker.make()
    with pytest.raises(byname.Unknown, match="ZeroDivisionError: .* by zero") as caught:
        counter.apply(lambda value: 1 // value)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    with pytest.raises(byname.OutOfRange, match="too far"):
        counter.apply(refuse)
    with pytest.raises(byname.InvalidArgument, match="callback's result: expected int64, got 'x'"):
        counter.apply(lambda _: "x")
    with pytest.raises(byname.Unknown, match="TypeError: .* takes 0 positional"):
        counter.apply(lambda: 0)
    with pytest.raises(byname.Unknown, match="SystemExit"):
        counter.apply(exit)
    assert counter.apply(lambda value: value + 1) == 1


def test_a_callback_with_no_result_that_raises_is_logged_and_the_rest_still_run(objects, caplog):
    seen = []
    assert objects.test.Callbacks.progress(3, lambda step, _: seen.append(2 // (step - 1))) == 3
    assert seen == [-2, 2] and "ZeroDivisionError" in caplog.text


def test_what_cannot_be_called_is_refused(objects):
    async def later(value):
        return value

    counter = objects.test.Maker.make()
    with pytest.raises(byname.InvalidArgument, match=r"function: .*\(a callable\), got 5"):
        counter.apply(5)
    with pytest.raises(byname.InvalidArgument, match="connect_async"):
        counter.apply(later)
    with pytest.raises(byname.Unknown, match="connect_async"):
        counter.apply(lambda value: later(value))


def test_a_callback_that_never_answers_ends_at_the_deadline(objects):
    counter, never = objects.test.Maker.make(), threading.Event()
    with pytest.raises(byname.DeadlineExceeded):
        objects.with_options(timeout=0.5)[counter].apply(lambda _: never.wait())
    assert counter.add() == 1
    never.set()


def test_a_callback_that_never_answers_gives_way_to_a_call_that_needs_the_turn(start):
    server = start("--stall-timeout", "300ms", program="objects_server")
    asked, never = threading.Event(), threading.Event()
    with byname.connect(server.address, timeout=PATIENCE) as client, ThreadPoolExecutor() as pool:
        counter = client.test.Maker.make()
        stuck = pool.submit(counter.apply, lambda _: asked.set() or never.wait())
        asked.wait()
        assert counter.add() == 1
        assert "stall-timeout" in stuck.exception().message
        never.set()


def test_callbacks_of_several_calls_wait_side_by_side(objects):
    counters = [objects.test.Maker.make_independent(n) for n in range(4)]
    meeting = threading.Barrier(4, timeout=PATIENCE)
    with ThreadPoolExecutor(4) as pool:
        places = pool.map(lambda counter: counter.apply(lambda _: meeting.wait()), counters)
        assert sorted(places) == [0, 1, 2, 3]


def test_objects_callbacks_chains_and_streams_work_on_a_grpc_host(start):
    server = start("--objects", "--grpc-host", program="grpc_fixture")
    address = server.wait_for_output(r"Fixture on (\S+)\n")[1]
    with byname.connect(address, timeout=PATIENCE) as client:
        with client.batch() as batch:
            made = batch.test.Maker.make(1).child()
        with made.result() as counter:
            assert counter.apply(counter.add) == 2
            assert list(counter.running_totals([1, 2])) == [3, 5]
        del made
        wait_until(lambda: client.test.Probe.alive() == 0)


@pytest.mark.parametrize("in_batch", [False, True])
def test_a_plain_call_from_a_listener_lets_a_later_callback_answer(objects, in_batch):
    callbacks, done = objects.test.Callbacks, threading.Event()

    def listener(_):
        wait_until(lambda: byname._callbacks.running().lane._questions)
        if in_batch:
            with objects.batch() as batch:
                batch.test.Callbacks.unsubscribe_all()
        else:
            callbacks.unsubscribe_all()
        done.set()

    callbacks.subscribe(listener)
    with byname.connect(objects._link_.endpoint.target, timeout=PATIENCE) as other:
        other.test.Callbacks.publish("news")
    assert callbacks.map([1], operator.neg) == [-1] and done.wait(PATIENCE)


@pytest.mark.parametrize("nested", [
    lambda client: client.test.Callbacks.unsubscribe_all(),
    lambda client: client.test.Callbacks.progress(1, lambda *_: None)])
def test_a_callback_may_call_a_service_that_is_more_than_its_credit_ahead(objects, nested):
    seen = []

    def report(step, _):
        if step == 0:
            nested(objects)
        seen.append(step)

    assert objects.test.Callbacks.progress(1000, report, bytes=1000) == 1000
    assert seen == list(range(1000))


def test_a_nested_call_that_could_get_no_credit_fails_and_says_why(objects, monkeypatch):
    monkeypatch.setattr(byname._callbacks, "_MOST_ADVANCE", 100_000)
    errors = []

    def report(step, _):
        if step == 0:
            with pytest.raises(byname.ResourceExhausted) as caught:
                objects.test.Callbacks.progress(1, lambda *_: None)
            errors.append(caught.value.message)

    assert objects.test.Callbacks.progress(1000, report, bytes=1000) == 1000
    assert len(errors) == 1 and "too many callbacks are waiting" in errors[0]


def test_callbacks_stop_once_their_call_has_timed_out(objects):
    seen, go_on = [], threading.Event()
    with pytest.raises(byname.DeadlineExceeded):
        objects.with_options(timeout=0.5).test.Callbacks.progress(
            300, lambda step, _: seen.append(step) or go_on.wait(PATIENCE))
    go_on.set()
    assert objects.test.Callbacks.progress(1, lambda *_: seen.append("next")) == 1
    assert seen in ([0, "next"], ["next"])


@pytest.mark.parametrize("steps", [3, 10 ** 6])
def test_closing_ends_a_call_whose_callback_is_blocked_and_starts_no_more(objects, steps):
    threads, go_on = [], threading.Event()

    def report(*_):
        threads.append(threading.current_thread())
        go_on.wait()

    with ThreadPoolExecutor() as pool:
        call = pool.submit(objects.test.Callbacks.progress, steps, report)
        try:
            wait_until(lambda: threads)
            [pipe] = objects._caller.pipes._all
            # The short one's reply has come, and waits for the callback.
            wait_until(lambda: steps > 3 or not pipe.calls)
            objects.close()
            assert isinstance(call.exception(PATIENCE / 2), byname.Cancelled)
        finally:
            go_on.set()
    threads[0].join(PATIENCE)
    assert len(threads) == 1
