"""The three streaming shapes, and how each side holds the other back."""

import pytest
from raw_http2 import DATA, END_STREAM, RawConnection
from reflected import Outbox, fails
from server_process import settled, wait_until
from wire import prefixed


@pytest.mark.parametrize("n", [0, 1, 3000])
def test_a_server_stream_delivers_every_item_in_order(server, n):
    assert [item.result for item in server.streams.count_to(n=n)] == list(range(1, n + 1))


def test_items_before_a_failure_are_delivered(server):
    items = []
    with fails("ABORTED", "that is all"):
        items.extend(item.result for item in server.streams.count_to(n=3, then_fail=True))
    assert items == [1, 2, 3]


def test_a_two_way_stream_answers_each_item_before_the_next(server):
    twice, outbox = server.streams.twice, Outbox()
    replies = twice.rpc(outbox)
    for n in range(5):
        outbox.send(twice.Request(result=n))
        assert next(replies).result == 2 * n
    outbox.close()
    assert list(replies) == []


def test_a_client_stream_may_be_empty(server):
    assert server.streams.gather.rpc(iter([])).result == 0


def test_a_cancelled_client_stream_never_looks_complete(server, key):
    gather = server.streams.gather
    server.release(key)
    for count in range(1, 21):
        outbox = Outbox(gather.Request(result=key))
        call = gather.rpc.future(outbox)
        server.wait_for(f"{key} started", count)
        call.cancel()
        server.wait_for(f"{key} ended", count)
        outbox.close()
    assert server.count(f"{key} complete") == 0


def test_an_item_over_the_limit_fails_a_client_stream(start, key):
    server = start("--max-message-bytes", 1000)
    gather = server.streams.gather
    server.release(key)
    body = b"".join(prefixed(gather.encode(result=text)) for text in (key, "x" * 998))
    assert len(gather.encode(result="x" * 998)) == 1001
    server.release("within")
    within = (gather.Request(result=text) for text in ("within", "x" * 997, "x" * 997))
    assert gather.rpc(within).result == 2 * 997
    # Often, because on a host the refusal races with the end of the stream.
    for _ in range(300):
        with RawConnection(server.address) as raw:
            assert raw.call(gather.path, body).code == 8
    server.wait_until_idle()
    assert server.count(f"{key} complete") == 0


def test_a_method_that_reads_slowly_holds_its_caller_back(server, key):
    gather, sent, count, size = server.streams.gather, [], 200, 256 << 10

    def items():
        yield gather.Request(result=key)
        for _ in range(count):
            sent.append(size)
            yield gather.Request(result="x" * size)

    call = gather.rpc.future(items())
    assert settled(lambda: sum(sent)) < 24 << 20
    server.release(key)
    assert call.result().result == count * size


@pytest.mark.parametrize("name", ["flood", "pour"])
def test_a_reader_that_pauses_pauses_the_writer_and_loses_nothing(server, key, name):
    count, size = 200, 256 << 10
    items = getattr(server.streams, name)(key=key, n=count, size=size)
    assert settled(lambda: server.count(key)) * size < 24 << 20
    assert sum(len(item.result) for item in items) == count * size


@pytest.mark.parametrize("name, end", [("flood", "ended"), ("pour", "refused")])
def test_a_writer_learns_that_its_reader_has_gone(server, key, name, end):
    items = getattr(server.streams, name)(key=key, n=10 ** 6, size=10_000)
    next(items)
    items.cancel()
    server.wait_for(f"{key} {end}")


def test_a_blocking_writer_gives_its_turn_up_when_the_reader_stalls(start, key):
    server = start("--stall-timeout", "500ms")
    pour = server.streams.pour
    with RawConnection(server.address) as raw:
        request = prefixed(pour.encode(key=key, n=10 ** 6, size=1000))
        raw.send(DATA, END_STREAM, raw.open(pour.path), request)
        server.wait_for(key)
        assert len(list(server.streams.count_to(n=2))) == 2
        assert server.count(f"{key} refused") == 1 and server.count(key) < 500
    wait_until(lambda: server.metric("byname_held_bytes") == 0)
    assert server.metric('byname_calls_total{method="t.Streams.pour",code="OK"}') == 0
