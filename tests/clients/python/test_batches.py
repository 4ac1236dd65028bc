import tracemalloc
import types

import byname
import pytest


def test_calls_run_in_order_and_each_gets_its_own_result(client):
    with client.batch() as batch:
        totals = [batch.shop.Inventory.restock("batch") for _ in range(5000)]
        item = batch.shop.Inventory.find(sku="batch")
        with pytest.raises(RuntimeError, match="no result until"):
            item.result()
    assert [total.result() for total in totals] == list(range(1, 5001))
    assert item.result().count == 5000


def test_one_failure_leaves_the_others_alone(client):
    with client.batch(raise_errors=False) as batch:
        calls = [batch.shop.Inventory.find("none"), batch.test.Echo.int8(300), batch.no.such(),
                 batch.test.Streams.count(1), batch.test.Echo.int8(3)]
    assert [type(call.exception()) for call in calls] == [
        byname.NotFound, byname.InvalidArgument, byname.Unimplemented, byname.InvalidArgument,
        type(None)]
    assert calls[-1].result() == 3


def test_by_default_no_failure_goes_unseen(client):
    with pytest.raises(byname.NotFound), client.batch() as batch:
        batch.shop.Inventory.find("none")
        later = batch.test.Echo.int8(3)
    assert later.result() == 3


def test_nothing_is_sent_if_the_block_raises(client):
    before = client.test.Calls.runs()
    with pytest.raises(KeyError), client.batch() as batch:
        batch.test.Calls.run()
        raise KeyError
    assert client.test.Calls.runs() == before
    with pytest.raises(RuntimeError, match="only inside"):
        batch.test.Calls.run()


def test_arguments_are_taken_as_they_were_at_the_call(client):
    numbers, calls = [], []
    with client.batch() as batch:
        for number in range(2):
            numbers.append(number)
            calls.append(batch.test.Echo.ints(numbers))
    assert [call.result() for call in calls] == [[0], [0, 1]]


def test_a_batch_may_be_larger_than_one_message(client):
    blobs = [bytes([n]) * (1 << 20) for n in range(10)]
    with client.batch() as batch:
        calls = [batch.test.Echo.bytes(blob) for blob in blobs]
    assert [call.result() for call in calls] == blobs


def test_the_clients_timeout_and_metadata_cover_the_batch(client):
    with client.with_options(timeout=2, metadata={"a": "b"}).batch(raise_errors=False) as batch:
        slow = batch.test.Calls.wait(60_000)
        quick = batch.test.Calls.metadata("a")
    assert isinstance(slow.exception(), byname.DeadlineExceeded)
    assert not slow.exception().not_started
    assert quick.result() == b"b"


def test_only_the_calls_that_a_changed_signature_refused_are_repeated(client, change):
    client.test.Changing.minus(0, 0)
    change()
    before = client.test.Calls.runs()
    with client.batch() as batch:
        batch.test.Calls.run()
        difference = batch.test.Changing.minus(5, 3)
    assert difference.result() == 2
    assert client.test.Calls.runs() == before + 2


def test_views_and_records_are_taken_as_they_were_too(client):
    data, stock = bytearray(b"ab"), {1: "a"}
    item = client.test.Echo.items([{"sku": "a"}])[0]
    with client.batch() as batch:
        calls = [batch.test.Echo.bytes(memoryview(data)), batch.test.Echo.ints(stock.keys()),
                 batch.test.Echo.route(types.MappingProxyType({"from": "a"})),
                 batch.test.Echo.items([item]), batch.test.Echo.choice(byname.Variant("int64", 1))]
        data[0], stock[2], item.sku = 0, "b", "changed"
    view, keys, route, items, choice = (call.result() for call in calls)
    assert (view, keys, route.from_, items[0].sku, choice.value) == (b"ab", [1], "a", "a", 1)


def test_values_that_cannot_travel_fail_only_their_own_calls(client):
    cycle = {}
    cycle["next"] = cycle
    with client.batch(raise_errors=False) as batch:
        calls = [batch.test.Echo.ints(n for n in [1]), batch.test.Echo.tree(cycle),
                 batch.test.Echo.int8(1), batch.test.Echo.bytes(bytes(5 << 20)),
                 batch.test.Echo.int8(2)]
    assert [type(call.exception()) for call in calls] == [
        byname.InvalidArgument, byname.InvalidArgument, type(None), byname.ResourceExhausted,
        type(None)]


def test_a_reply_past_the_limit_fails_only_its_own_call(server):
    with byname.connect(server.address, max_reply_bytes=1000) as client:
        with client.batch(raise_errors=False) as batch:
            calls = [batch.test.Echo.bytes(bytes(size)) for size in [1000] + [900] * 50]
    with pytest.raises(byname.ResourceExhausted, match=r"over max_reply_bytes \(1000\)"):
        calls[0].result()
    assert [call.result() for call in calls[1:]] == [bytes(900)] * 50


def test_a_new_parameter_can_be_used_at_once_in_a_batch(client, change):
    client.test.Changing.minus(5, 3)
    change()
    with client.batch(raise_errors=False) as batch:
        new, unknown = (batch.test.Changing.minus(5, 3, **{name: 10}) for name in ["extra", "odd"])
    assert new.result() == 12
    assert "unknown argument 'odd'" in unknown.exception().message


def test_a_batch_is_encoded_only_as_it_is_sent(client):
    blob = bytes(1 << 20)
    tracemalloc.start()
    try:
        with client.batch() as batch:
            for number in range(100):
                batch.test.Load.plain(number, blob, 0)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert client.test.Load.take_started() == list(range(100))
    assert peak < 30 << 20
