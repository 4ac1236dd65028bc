import itertools
import queue
import sys

import byname
import pytest
from server_process import wait_until


def test_replies_are_an_iterator(client):
    assert list(client.test.Streams.count(1000)) == list(range(1000))
    assert list(client.test.Streams.count(0)) == []


def test_the_limit_on_replies_holds_for_each_item_and_not_for_several(server):
    for limit in (2000, 64 << 10):
        with byname.connect(server.address, max_reply_bytes=limit) as client:
            assert list(client.test.Streams.count(50_000)) == list(range(50_000))


def test_a_failure_comes_after_the_replies_before_it(client):
    replies = client.test.Streams.count(2, then_fail=True)
    assert [next(replies), next(replies)] == [0, 1]
    with pytest.raises(byname.Aborted, match="ran out"):
        next(replies)


def test_closing_or_dropping_replies_cancels_the_call(client):
    before = client.test.Calls.stopped()
    with client.test.Streams.count(2 ** 31 - 1) as replies:
        assert next(replies) == 0
    assert list(replies) == []
    for _ in client.test.Streams.count(2 ** 31 - 1):
        break
    wait_until(lambda: client.test.Calls.stopped() == before + 2)


def test_requests_come_from_any_iterable(client):
    assert client.test.Streams.sum(n for n in range(100)) == 4950
    assert client.test.Streams.sum([]) == 0
    with pytest.raises(byname.InvalidArgument, match="an iterable of the items"):
        client.test.Streams.sum(1, 2)


def test_both_directions_take_turns(client):
    outbox = queue.SimpleQueue()
    replies = client.test.Streams.mirror(iter(outbox.get, None))
    for sku in "abc":
        outbox.put({"sku": sku})
        assert next(replies).sku == sku
    outbox.put(None)
    assert list(replies) == []


def test_items_that_fail_cancel_the_call_and_never_look_complete(client):
    before = client.test.Calls.runs()
    with pytest.raises(ZeroDivisionError):
        client.test.Streams.sum(1 // n for n in [1, 0])
    with pytest.raises(SystemExit):
        client.test.Streams.sum(sys.exit(n) for n in [1])
    with pytest.raises(byname.InvalidArgument, match=r"\[1\]: expected int32, got 'x'"):
        client.test.Streams.sum([1, "x"])
    assert client.test.Calls.runs() == before


def test_the_server_can_fail_a_call_that_is_still_sending(client):
    with pytest.raises(byname.OutOfRange, match="negative"):
        client.test.Streams.sum(itertools.repeat(-1, 100_000))


def test_a_stream_follows_a_changed_signature(client, change):
    assert list(client.test.Changing.count(2)) == [0, 1]
    change()
    assert list(client.test.Changing.count(2)) == [0, 1]
