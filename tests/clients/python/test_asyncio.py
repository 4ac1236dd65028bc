import asyncio
import contextlib
import itertools

import byname
import pytest
from server_process import PATIENCE


@pytest.fixture
def run(server):
    """Runs a coroutine function with an asyncio client."""
    async def main(body):
        async with byname.connect_async(server.address, timeout=PATIENCE) as client:
            return await body(client)

    return lambda body: asyncio.run(main(body))


def test_calls_overlap_as_tasks(run):
    async def body(client):
        slow = asyncio.create_task(client.test.Calls.wait(60_000))
        numbers = await asyncio.gather(*map(client.test.Echo.int64, range(200)))
        assert numbers == list(range(200)) and not slow.done()
        slow.cancel()
        with pytest.raises(asyncio.CancelledError):
            await slow

    run(body)


def test_a_client_may_be_made_before_its_event_loop(server):
    client = byname.connect_async(server.address, timeout=PATIENCE)

    async def main():
        async with client:
            return await client.test.Echo.int8(1)

    assert asyncio.run(main()) == 1


def test_errors_carry_their_code(run):
    with pytest.raises(byname.NotFound, match="no such SKU: none"):
        run(lambda client: client.shop.Inventory.find("none"))
    with pytest.raises(byname.DeadlineExceeded):
        run(lambda client: client.with_options(timeout=0.05).test.Calls.wait(60_000))


def test_closing_the_client_fails_its_calls_without_cancelling_their_tasks(run):
    async def body(client):
        before = await client.test.Calls.runs()
        slow = asyncio.create_task(client.test.Calls.wait(60_000))
        while await client.test.Calls.runs() == before:
            await asyncio.sleep(0.01)
        await client.close()
        with pytest.raises(byname.Cancelled):
            await slow

    run(body)


def test_every_stream_shape_works(run):
    async def items():
        for sku in "abc":
            await asyncio.sleep(0)
            yield {"sku": sku}

    async def body(client):
        streams = client.test.Streams
        assert [n async for n in streams.count(3)] == [0, 1, 2]
        assert await streams.sum(range(5)) == 10
        assert [item.sku async for item in streams.mirror(items())] == ["a", "b", "c"]
        async with contextlib.aclosing(await streams.count(2 ** 31 - 1)) as replies:
            assert await anext(replies) == 0
        with pytest.raises(byname.Aborted):
            [n async for n in streams.count(1, True)]
        with pytest.raises(TypeError, match="does not stream"):
            [n async for n in client.test.Echo.ints([1])]

    run(body)


def test_a_sending_stream_reports_whichever_side_failed(run):
    with pytest.raises(ZeroDivisionError):
        run(lambda client: client.test.Streams.sum(1 // n for n in [1, 0]))
    for _ in range(10):
        with pytest.raises(byname.OutOfRange):
            run(lambda client: client.test.Streams.sum(itertools.repeat(-1, 100_000)))


def test_batches_and_changed_signatures_work(run, change):
    async def body(client):
        assert await client.test.Changing.minus(5, 3) == 2
        change()
        async with client.batch() as batch:
            calls = [batch.test.Changing.minus(n, 1) for n in range(1200)]
        assert [call.result() for call in calls] == list(range(-1, 1199))
        with pytest.raises(TypeError, match="async with"), client.batch():
            pass
        assert "find" in dir(client.shop.Inventory)

    run(body)
