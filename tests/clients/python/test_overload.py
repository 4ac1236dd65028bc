"""A call that an overloaded server refuses is sent again."""

import byname
import pytest
from callers import EVERY_CALLER, blocking, command_on_a_pipe
from middlemen import Proxy


@pytest.fixture
def proxy(server):
    with Proxy(server.address) as running:
        yield running


@pytest.mark.parametrize("call", EVERY_CALLER)
def test_a_call_refused_for_overload_is_sent_again_and_runs_once(client, proxy, call):
    before = client.test.Calls.runs()
    proxy.refusals = 3
    call(proxy.address, "test.Calls.run", waits=True)
    assert proxy.refusals == 0
    assert client.test.Calls.runs() == before + (3 if call is command_on_a_pipe else 1)


@pytest.mark.parametrize("call", EVERY_CALLER)
def test_a_call_that_can_never_fit_is_not_sent_again(proxy, call):
    proxy.refusals, proxy.overloaded = 3, False
    with pytest.raises(byname.ResourceExhausted, match="no room"):
        call(proxy.address, "test.Calls.run", waits=True)
    assert proxy.refusals == 2


@pytest.mark.parametrize("call", [blocking, command_on_a_pipe])
def test_only_a_caller_that_waits_outlasts_a_long_overload(proxy, call, monkeypatch):
    monkeypatch.setattr(byname._attempts, "_PAUSES", (0, 0.001))
    proxy.refusals = 8
    with pytest.raises(byname.ResourceExhausted, match="no room"):
        call(proxy.address, "test.Calls.run")
    call(proxy.address, "test.Calls.run", waits=True)
    assert proxy.refusals == 0


def test_a_stream_that_was_refused_is_started_again(proxy):
    proxy.refusals = 2
    with byname.connect(proxy.address, timeout=60) as client:
        assert list(client.test.Streams.count(3)) == [0, 1, 2]


def test_the_refused_calls_of_a_batch_keep_their_order(client, proxy):
    proxy.refusals = 2
    with byname.connect(proxy.address, timeout=60) as behind, behind.batch() as batch:
        for number in range(300):
            batch.test.Load.plain(number, bytes(10_000), 0)
    assert client.test.Load.take_started() == list(range(300))
