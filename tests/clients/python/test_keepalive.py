"""A client gives up a server that has gone silent, and only such a server."""

import contextlib
import queue
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import byname
import pytest
from callers import (
    EVERY_CALLER, batch, blocking, command, command_on_a_pipe, in_asyncio, output_of,
)
from middlemen import Proxy, Relay
from server_process import program, wait_until

#: A live server has this long to answer, even on a busy machine.
KEEPALIVE = 1.5


@contextlib.contextmanager
def stopped(process):
    process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


@contextlib.contextmanager
def under_way(server, callers, address, milliseconds=600_000):
    """Starts a call that waits through each caller, and gives their futures once they all run."""
    with ThreadPoolExecutor(len(callers)) as pool, byname.connect(server.address) as control:
        calls = [pool.submit(call, address, "test.Calls.wait", milliseconds, keepalive=KEEPALIVE)
                 for call in callers]
        wait_until(lambda: control.test.Calls.runs() >= len(callers), 60)
        yield calls


def assert_given_up(calls, cause="keepalive"):
    for call in calls:
        with pytest.raises(byname.Unavailable, match=cause):
            call.result()


def test_a_frozen_server_is_given_up(start):
    server = start()
    with under_way(server, EVERY_CALLER, server.address) as calls, stopped(server.process):
        assert_given_up(calls)


def test_a_link_that_goes_silent_under_a_quiet_stream_is_given_up(start):
    server = start()
    with Relay(server.address) as relay:
        with under_way(server, [in_asyncio, command], relay.address) as calls, \
                byname.connect(relay.address, timeout=60, keepalive=KEEPALIVE) as client:
            outbox = queue.SimpleQueue()
            replies = client.test.Streams.mirror(iter(outbox.get, None))
            outbox.put({})
            next(replies)
            relay.silent = True
            with pytest.raises(byname.Unavailable, match="keepalive"):
                next(replies)
            outbox.put(None)
            assert_given_up(calls)


def test_a_pipe_gives_up_a_frozen_server_behind_a_proxy(start):
    server = start()
    with Proxy(server.address) as proxy:
        with under_way(server, [command_on_a_pipe], proxy.address) as calls, \
                byname.connect(proxy.address, timeout=60, keepalive=KEEPALIVE) as client:
            client.test.Echo.bytes(b"")
            with stopped(server.process), pytest.MonkeyPatch.context() as patch:
                patch.setattr(byname.Client._transport, "trusted_idle_seconds", 600)
                patch.setattr(byname._silence, "_SLOWEST_LINK", 1 << 20)
                with client.batch(raise_errors=False) as many:
                    echoes = [many.test.Echo.bytes(bytes(10_000)) for _ in range(500)]
                assert_given_up(calls + echoes, "did not answer a keepalive ping in 1.5 s")
    assert not echoes[0].exception().not_started and echoes[-1].exception().not_started


def test_a_live_server_is_waited_for(start):
    server = start()
    callers = [blocking, batch, in_asyncio, command]
    with under_way(server, callers, server.address, int(KEEPALIVE * 3000)) as calls:
        assert [call.exception() for call in calls] == [None] * len(callers)


def test_a_client_that_was_itself_stopped_keeps_its_pipe(start):
    server = start()
    words = ["bench", server.address, "test.Calls.wait", "1000", "--calls=1", "--duration=1h",
             f"--keepalive={KEEPALIVE}s"]
    with subprocess.Popen([program("byname"), *words], stdout=subprocess.DEVNULL) as client, \
            byname.connect(server.address) as control:
        wait_until(lambda: control.test.Calls.runs() > 0, 60)
        with stopped(client):
            time.sleep(3 * KEEPALIVE)
        assert client.wait(60) == 0


def test_a_large_message_on_a_slow_link_is_not_taken_for_silence(start, monkeypatch):
    """Each large message takes longer to cross than a silent server is given."""
    size = 3_000_000
    # Otherwise the time allowed for the client's own messages would cover the server's too.
    monkeypatch.setattr(byname._silence, "_SLOWEST_LINK", 270_000)

    def over_a_slow_link(work):
        with Relay(server.address, rate=size / (3 * KEEPALIVE)) as relay, \
                byname.connect(relay.address, timeout=120, keepalive=KEEPALIVE) as client:
            work(client)

    def download_with_calls_left_to_send(client):
        with client.batch() as calls:
            calls.test.Load.plain(0, b"", size)
            for _ in range(300):
                calls.test.Load.plain(0, bytes(10_000), 0)

    def upload_with_calls_left_to_send(client):
        with client.batch() as calls:
            calls.test.Load.plain(0, bytes(size), 0)
            calls.test.Load.plain(0, b"", 0)

    works = [download_with_calls_left_to_send, upload_with_calls_left_to_send,
             lambda client: client.test.Load.plain(0, b"", size),
             lambda client: client.test.Load.plain(0, bytes(size), 0)]
    server = start()
    with Relay(server.address, rate=size / (3 * KEEPALIVE)) as commands_link, \
            ThreadPoolExecutor(len(works) + 1) as pool:
        outcomes = [pool.submit(over_a_slow_link, work) for work in works]
        outcomes.append(pool.submit(command_on_a_pipe, commands_link.address, "test.Load.plain", 0,
                                    "", size, keepalive=KEEPALIVE))
        time.sleep(3 * KEEPALIVE)
        commands_link.rate = None
    assert [outcome.exception() for outcome in outcomes] == [None] * len(outcomes)


@pytest.mark.parametrize("program_text", ["""
client = byname.connect(address, keepalive=keepalive)
replies = client.test.Streams.mirror(iter(outbox.get, None))
time.sleep(3 * keepalive)
outbox.put({"sku": "alive"})
print(next(replies).sku)
""", """
async def items():
    yield {}
    yield await asyncio.to_thread(outbox.get)
async def main():
    async with byname.connect_async(address, keepalive=keepalive) as client:
        replies = await client.test.Streams.mirror(items())
        await anext(replies)
        time.sleep(3 * keepalive)
        outbox.put({"sku": "alive"})
        print((await anext(replies)).sku)
asyncio.run(main())
"""], ids=["blocking", "asyncio"])
def test_a_stream_that_the_program_ignores_answers_the_servers_pings(start, program_text):
    server = start("--keepalive", f"{KEEPALIVE}s")
    prelude = f"""
import asyncio, queue, time
address, keepalive, outbox = {server.address!r}, {KEEPALIVE}, queue.SimpleQueue()"""
    assert output_of(prelude + program_text) == ["alive"]
