"""Any mix of calls from one client succeeds: each runs once, and those of one turn in order."""

import asyncio
import random

import byname
import pytest
from server_process import ServerProcess

METHODS = ["plain", "concurrent", "coroutine"]


@pytest.fixture(scope="module")
def cramped():
    with ServerProcess("fixture_server", "--max-held-bytes", 16 << 20,
                       "--max-message-bytes", 1 << 20) as server:
        yield server


def random_calls(seed, most):
    """Each call's method, number, request and size of reply. They are several times the budget."""
    rng = random.Random(seed)
    count = rng.choice([100, most])
    largest = min((128 << 20) // count, 1_000_000)
    padding = bytes(largest)
    methods = rng.sample(METHODS, rng.randint(1, 3))
    return [(rng.choice(methods), number, rng.choice([b"", padding]),
             rng.choice([0, rng.randrange(largest), largest])) for number in range(count)]


def check(server, calls, replies, ordered):
    for (_, number, _, size), reply in zip(calls, replies, strict=True):
        assert reply == bytes([number % 256]) * size
    with byname.connect(server.address) as client:
        started = client.test.Load.take_started()
    assert sorted(started) == list(range(len(calls)))
    if ordered:
        in_turn = [number for number in started if calls[number][0] == "plain"]
        assert in_turn == sorted(in_turn)


@pytest.mark.parametrize("seed", range(4))
def test_a_batch_of_any_mix_succeeds(cramped, seed):
    calls = random_calls(seed, 5000)
    with byname.connect(cramped.address, timeout=120) as client, client.batch() as batch:
        pending = [batch.test.Load[method](*arguments) for method, *arguments in calls]
    check(cramped, calls, [call.result() for call in pending], ordered=True)


@pytest.mark.parametrize("seed", range(4, 7))
def test_an_asyncio_batch_of_any_mix_succeeds(cramped, seed):
    async def main():
        async with byname.connect_async(cramped.address, timeout=120) as client:
            async with client.batch() as batch:
                return [batch.test.Load[method](*arguments) for method, *arguments in calls]

    calls = random_calls(seed, 5000)
    check(cramped, calls, [call.result() for call in asyncio.run(main())], ordered=True)


@pytest.mark.parametrize("seed", range(7, 10))
def test_gathered_calls_of_any_mix_succeed(cramped, seed):
    async def main():
        async with byname.connect_async(cramped.address, timeout=120) as client:
            return await asyncio.gather(
                *(client.test.Load[method](*arguments) for method, *arguments in calls))

    calls = random_calls(seed, 2000)
    check(cramped, calls, asyncio.run(main()), ordered=False)
