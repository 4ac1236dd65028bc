"""A server that stops, or retires a connection, loses no call and runs none twice."""

import asyncio
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import byname
import pytest
from server_process import PATIENCE, wait_until


@pytest.fixture
def retiring(start):
    return start("--max-connection-age", "50ms")


def test_lone_calls_outlive_their_connections(retiring):
    with byname.connect(retiring.address) as client:
        count, end = 0, time.monotonic() + 1
        while time.monotonic() < end:
            count += 1
            assert client.test.Calls.run() == count


def test_batches_move_to_a_new_stream_on_a_drain_notice(retiring):
    with byname.connect(retiring.address) as client, client.batch() as batch:
        calls = [batch.test.Calls.run() for _ in range(100_000)]
    assert [call.result() for call in calls] == list(range(1, 100_001))


def test_asyncio_calls_and_batches_outlive_their_connections(retiring):
    async def main():
        results, end = [], time.monotonic() + 1
        async with byname.connect_async(retiring.address) as client:
            while time.monotonic() < end:
                results += await asyncio.gather(*(client.test.Calls.run() for _ in range(20)))
                async with client.batch() as batch:
                    calls = [batch.test.Calls.run() for _ in range(2000)]
                results += [call.result() for call in calls]
        return results

    results = asyncio.run(main())
    assert sorted(results) == list(range(1, len(results) + 1))


def test_no_call_of_an_asyncio_batch_has_started_if_its_stream_never_opened(start):
    async def main(server):
        async with byname.connect_async(server.address) as client:
            await client.test.Calls.run()
            await asyncio.to_thread(server.stop)
            with pytest.raises(byname.Unavailable):
                await client.test.Calls.run()
            async with client.batch(raise_errors=False) as batch:
                return [batch.test.Calls.run() for _ in range(3)]

    errors = [call.exception() for call in asyncio.run(main(start()))]
    assert all(isinstance(error, byname.Unavailable) and error.not_started for error in errors)


def test_an_idle_client_finds_the_restarted_server(start):
    """In a process of its own, where no other test's gRPC thread reads its socket for it."""
    first = start()
    program = f"""
import byname, sys
client = byname.connect("{first.address}", timeout=20)
for _ in sys.stdin:
    print(client.test.Calls.run(), flush=True)
"""
    with subprocess.Popen([sys.executable, "-B", "-c", program], text=True, bufsize=1,
                          cwd=Path(byname.__file__).parents[1], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as client:
        client.stdin.write("\n")
        assert client.stdout.readline() == "1\n"
        first.stop()
        start("--listen", first.address)
        assert client.communicate("\n")[0] == "1\n"


def test_a_call_in_flight_finishes_while_the_server_stops(start):
    server = start("--grace", "60s")
    with byname.connect(server.address) as client, ThreadPoolExecutor(1) as pool:
        call = pool.submit(client.test.Calls.wait, 300)
        wait_until(lambda: client.test.Calls.runs() == 1)
        server.stop()
        assert call.result() is None


def test_a_call_that_may_have_run_is_not_repeated(start):
    server = start()
    with byname.connect(server.address) as client, ThreadPoolExecutor(1) as pool:
        patient = client.with_options(wait_for_ready=True, timeout=PATIENCE)
        call = pool.submit(patient.test.Calls.wait, 60_000)
        wait_until(lambda: client.test.Calls.runs() == 1)
        server.process.kill()
        assert isinstance(call.exception(), byname.Unavailable)
        assert not call.exception().not_started
