"""Batches whose calls use objects, some of which have yet to be made."""

import tracemalloc

import byname
import pytest
from server_process import wait_until


def test_a_pending_object_is_a_receiver_and_an_argument(objects):
    held = objects.test.Maker.make(100)
    with objects.batch() as batch:
        made = batch.test.Maker.make(1)
        value = made.child().clone().add(2)
        total = batch[held].absorb(made)
        listed = batch.test.Maker.sum([{"counter": made}, {"counter": held}])
    assert (value.result(), total.result(), listed.result()) == (3, 101, 102)
    assert made.result().add() == 2 and held.absorb(made) == 103


def test_a_whole_chain_is_sent_before_its_first_link_is_answered(objects, probe, monkeypatch):
    written = []
    write = byname._outbox.Outbox._write_call

    def note(outbox, call, *rest):
        written.append(call.method.name)
        if written[-3:] == ["test.Maker.make_after_wait", "test.Counter.child", "test.Counter.add"]:
            probe.open()
        return write(outbox, call, *rest)

    monkeypatch.setattr(byname._outbox.Outbox, "_write_call", note)
    with objects.batch() as batch:
        value = batch.test.Maker.make_after_wait().child().add(3)
    assert value.result() == 3


def test_calls_keep_their_order_behind_one_that_waits(objects):
    counter = objects.test.Maker.make()
    with objects.batch() as batch:
        totals = [batch[counter].absorb(batch.test.Maker.make(1)) if n % 2 else batch[counter].add()
                  for n in range(300)]
    assert [total.result() for total in totals] == list(range(1, 301))


def test_the_objects_of_a_batch_are_released_with_its_results(objects, probe):
    with objects.batch() as batch:
        last = batch.test.Maker.make().child().child()
    kept = last.result()
    del last
    assert (kept.add(), probe.alive()) == (1, 3)
    del kept
    wait_until(lambda: probe.alive() == 0)


def test_the_links_after_one_that_failed_have_its_code_and_name_it(objects):
    with objects.batch(raise_errors=False) as batch:
        made = batch.test.Maker.make()
        failed = made.fail()
        later = [failed.value(), failed.child().value(), made.absorb(failed)]
        unharmed = made.add()
    assert not failed.exception().not_started and unharmed.result() == 1
    for call in later:
        with pytest.raises(byname.Aborted, match="test.Counter.fail, which failed: no child"):
            call.result()
        assert call.exception().not_started and call.exception().__cause__ is failed.exception()


def test_links_that_cannot_be_made_fail_only_themselves(objects):
    with objects.batch(raise_errors=False) as batch:
        made = batch.test.Maker.make()
        calls = [batch.test.Maker.make_unique(null=True).value(), batch.no.such().value(),
                 batch.test.Maker.make("x").value(), made.value().add(), made.no_such(),
                 made.add(made.value()), made.count(1), made.add()]
    expected = [(byname.NotFound, "make_unique, which gave none"),
                (byname.Unimplemented, "no.such, which failed"),
                (byname.InvalidArgument, "which failed: .* expected int64"),
                (byname.InvalidArgument, "is no object"), (byname.Unimplemented, "no_such"),
                (byname.InvalidArgument, "expected int64, got <call of"),
                (byname.InvalidArgument, "cannot be in a batch")]
    for call, (error, cause) in zip(calls, expected):
        with pytest.raises(error, match=cause):
            call.result()
        assert call.exception().not_started
    assert calls[-1].result() == 1
    with pytest.raises(RuntimeError, match="only inside"):
        made.value()


def test_a_callback_in_a_batch_is_the_callable_itself(objects):
    class Log(list):
        def note(self, step, _):
            self.append(step)

    log = Log()
    with objects.batch() as batch:
        batch.test.Callbacks.progress(3, log.note)
        applied = batch.test.Maker.make(4).apply(lambda value: -value)
    assert (log, applied.result()) == ([0, 1, 2], -4)


def test_a_deadline_covers_the_chain_and_leaves_no_object(objects, probe):
    with objects.with_options(timeout=1.5).batch(raise_errors=False) as batch:
        late = batch.test.Maker.make_after_wait()
        value = late.value()
    probe.open()
    assert {type(late.exception()), type(value.exception())} == {byname.DeadlineExceeded}
    wait_until(lambda: probe.waiting() == 0)
    objects.test.Maker.make_unique(null=True)
    wait_until(lambda: probe.alive() == 0)


def test_a_large_batch_is_encoded_only_as_it_is_sent(objects):
    text = "x" * (1 << 20)
    tracemalloc.start()
    try:
        with objects.batch() as batch:
            note = batch.test.Maker.note("")
            for _ in range(60):
                note.set_text(text)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert note.result().get_text() == text and peak < 30 << 20


def test_a_batch_keeps_its_order_from_one_pipe_to_another(objects):
    counter = objects.with_options(metadata={"x-trace": "1"}).test.Maker.make()
    kept = []
    for round in range(10):
        with objects.batch() as batch:
            before = batch.test.Probe.alive()
            kept.append(batch[counter].child())
            after = batch.test.Probe.alive()
        assert (before.result(), after.result()) == (round + 1, round + 2)


def test_a_pending_object_can_be_released_only_after_its_batch(objects, probe):
    with objects.batch() as batch:
        made = batch.test.Maker.make()
        with pytest.raises(TypeError, match="once its block has ended"):
            byname.release(made)
    byname.release(made)
    wait_until(lambda: probe.alive() == 0)
