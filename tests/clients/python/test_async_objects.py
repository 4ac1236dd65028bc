"""Objects and callbacks through the asyncio client."""

import asyncio
import functools
import threading

import byname
import pytest
from server_process import PATIENCE, wait_until


def with_client(test):
    @functools.wraps(test)
    def run(objects_server, probe):
        async def main():
            async with byname.connect_async(objects_server.address, timeout=PATIENCE) as client:
                await test(client)

        asyncio.run(main())

    del run.__wrapped__
    return run


async def until(call, value):
    async with asyncio.timeout(PATIENCE):
        while await call() != value:
            await asyncio.sleep(0.005)


@with_client
async def test_an_object_is_released_by_its_block_or_when_it_is_collected(client):
    async with client.test.Maker.make(1) as counter:
        child = await counter.child()
        assert await asyncio.gather(*(child.add() for _ in range(50))) == list(range(2, 52))
    await until(client.test.Probe.alive, 0)
    with pytest.raises(byname.NotFound, match="released"):
        await counter.value()
    with await client.test.Maker.make(2) as counter:
        assert "add" in dir(counter)
        assert await (await counter.clone()).value() == 2
        await until(client.test.Probe.alive, 1)
    with pytest.raises(TypeError, match="needs an object, and this call gave None"):
        async with client.test.Maker.make_unique(null=True):
            pass


@with_client
async def test_callbacks_of_both_kinds_run_on_the_loop_in_order(client):
    seen = []

    async def report(step, _):
        await asyncio.sleep(0.01 if step == 0 else 0)
        seen.append(step)

    await client.test.Callbacks.progress(50, report)
    assert seen == list(range(50))
    on_loop = await client.test.Callbacks.map([1], lambda _: threading.get_native_id())
    assert on_loop == [threading.get_native_id()]


@with_client
async def test_an_async_callback_may_call_the_object_that_waits_for_it(client):
    counter = await client.test.Maker.make(1)

    async def nested(value):
        return sum(await asyncio.gather(counter.add(value), counter.value()))

    async def refuse(_):
        raise asyncio.CancelledError

    assert await counter.apply(nested) == 4
    assert await counter.apply(lambda _: counter.add()) == 3
    with pytest.raises(byname.Unknown, match="CancelledError"):
        await counter.apply(refuse)


@with_client
async def test_cancelling_a_task_releases_the_object_that_it_would_have_had(client):
    making = asyncio.create_task(client.test.Maker.make_after_wait())
    await until(client.test.Probe.waiting, 1)
    making.cancel()
    await client.test.Probe.open()
    await client.test.Maker.make_unique(null=True)
    await until(client.test.Probe.alive, 0)
    assert making.cancelled()


@with_client
async def test_an_object_that_had_come_is_released_although_the_cancelled_task_is_kept(client):
    making = asyncio.create_task(client.test.Maker.make_after_wait())
    await until(client.test.Probe.waiting, 1)
    with byname.connect(client._link_.endpoint.target) as other:
        other.test.Probe.open()
        wait_until(lambda: not any(pipe.calls for pipe in client._caller.pipes._all))
    making.cancel()
    await until(client.test.Probe.alive, 0)
    assert making.cancelled()


@with_client
async def test_streams_run_on_an_object(client):
    async def amounts():
        for amount in 1, 2:
            yield amount

    async def endless():
        yield 1
        try:
            await asyncio.Event().wait()
        finally:
            stopped.set()

    counter, stopped = await client.test.Maker.make(), asyncio.Event()
    assert [total async for total in counter.running_totals(amounts())] == [1, 3]
    assert await counter.add_all([3, 4]) == 10
    assert [await each.value() async for each in client.test.Maker.make_stream(3)] == [0, 1, 2]
    async with counter.running_totals(endless()) as totals:
        assert await anext(totals) == 11
    await asyncio.wait_for(stopped.wait(), PATIENCE)


@with_client
async def test_a_batch_chains_its_calls(client):
    async with client.batch() as batch:
        child = batch.test.Maker.make(1).child()
        value = child.add(2)
    assert (value.result(), await child.result().add()) == (3, 4)


@with_client
async def test_cancelling_a_callbacks_task_stops_only_that_callback(client):
    seen = []

    async def report(step, _):
        if step % 2 == 0:
            asyncio.current_task().cancel()
        await asyncio.sleep(0)
        seen.append(step)

    assert await client.test.Callbacks.progress(400, report, bytes=2000) == 400
    assert seen == list(range(1, 400, 2))
    with pytest.raises(byname.Cancelled, match="interrupted"):
        await client.test.Callbacks.map([0], lambda value: report(value, ""))


@with_client
async def test_a_callback_whose_task_is_cancelled_before_it_begins_still_runs(client):
    seen, cancelled = [], []

    def cancel_the_first(loop, work, **options):
        task = asyncio.Task(work, loop=loop, **options)
        if not cancelled:
            cancelled.append(task.cancel())
        return task

    await client.test.Callbacks.progress(0)
    asyncio.get_running_loop().set_task_factory(cancel_the_first)
    assert await client.test.Callbacks.progress(2, lambda step, _: seen.append(step)) == 2
    assert cancelled and seen == [0, 1]
