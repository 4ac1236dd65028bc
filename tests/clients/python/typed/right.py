"""Right use of each kind of method. It is given the addresses of the servers."""

import asyncio
import dataclasses
import sys
from collections.abc import AsyncIterator
from datetime import timedelta
from typing import assert_type

import arrays_api
import awkward_api
import byname
import numpy
import objects_api
import plain_api
from numpy.typing import NDArray


@dataclasses.dataclass
class Route:
    from_: str
    lambda_: bool


def values(client: plain_api.Client) -> None:
    inventory, echo = client.shop.Inventory, client.test.Echo
    assert assert_type(inventory.restock("A1", count=3), int) == 3
    item: plain_api.FixtureItem = inventory.find("A1")
    assert (assert_type(item.count, int), assert_type(item.note, str | None)) == (3, None)
    assert echo.items([item, {"sku": "B2"}])[1].count == 7
    assert echo.route(Route("a", False)).from_ == echo.route({"from_": "a"}).from_
    assert echo.tree({"children": [{"value": 2}]}).children[0].value == 2
    assert echo.colour("None") is plain_api.FixtureColour.None_
    assert plain_api.FixtureMode.top in echo.mode(["read", plain_api.FixtureMode.top])
    assert assert_type(echo.bytes(bytearray(b"a")), bytes) == b"a"
    assert assert_type(echo.span(timedelta(1)), timedelta).days == 1
    assert assert_type(echo.complex(1j), tuple[float, float]) == (0, 1)
    assert echo.nested({"sparse": {1: None}}).sparse == {1: None}
    choice = echo.choice(echo.choice("text"))
    assert choice.name == "string"
    assert assert_type(choice.value, str) == "text"
    assert client.test.Calls.del_(from_="a", self=1)[2] == 1
    quotient, rest, _ = outputs = client.test.Calls.divide(7, 2, [])
    assert (quotient, rest) == (assert_type(outputs.result, int), outputs.rest)
    assert client.with_options(timeout=60)["shop.Inventory.find"]("A1") == item
    assert "Looks one item up." in str(plain_api.ShopInventoryScope.find.__doc__)


def streams_and_batches(client: plain_api.Client) -> None:
    with client.test.Streams.count(3) as replies:
        assert [assert_type(number, int) for number in replies] == [0, 1, 2]
    assert client.test.Streams.sum(n for n in range(3)) == 3
    with client.batch() as batch:
        found = batch.shop.Inventory.find("A1")
    assert assert_type(found.result().sku, str) == "A1" and found.exception() is None


def objects(client: objects_api.Client) -> None:
    with client.test.Maker.make(1) as counter:
        assert_type(counter, objects_api.TestCounter)
        assert counter.absorb(client.test.Maker.tally()) == counter.apply(lambda n: n) == 1
        assert client.with_options(timeout=60)[counter].add() == 2
        assert client.test.Maker.make_unique().add() == 1
        assert client.test.Maker.sum([{"counter": counter}]) == 2
        assert client.test.Callbacks.visit(lambda given: given is not None and given.value() == 7)
        assert client.test.Callbacks.progress(1, None) == 1
        with client.batch() as batch:
            child = batch[counter].child()
            total = child.clone().absorb(child)
        assert assert_type(total.result(), int) == 4
        byname.release(assert_type(child.result(), objects_api.TestCounter))


async def with_asyncio(client: objects_api.AsyncClient) -> None:
    async def amounts() -> AsyncIterator[int]:
        yield 2

    async def double(value: int) -> int:
        return 2 * value

    async with client, client.test.Maker.make(1) as counter:
        assert assert_type(await asyncio.create_task(counter.add()), int) == 2
        assert [assert_type(n, int) async for n in counter.running_totals(amounts())] == [4]
        assert await counter.apply(double) == 8 and await counter.apply(abs) == 4
        assert await anext(await counter.count(1)) == 5
        made = (await client.test.Maker.make_labelled(["a"]))["a"].counter
        assert made is not None and await made.add() == 1
        async with client.batch() as batch:
            clone = batch[counter].clone()
        assert await clone.result().value() == 5


def arrays(client: arrays_api.Client) -> None:
    assert assert_type(client.t.Eigen.matrix(numpy.eye(2)), NDArray[numpy.float64]).shape == (2, 2)
    assert assert_type(client.t.Arrays.complex64s([1j]), NDArray[numpy.complex64])[0] == 1j
    assert assert_type(client.t.Arrays.bools([[True]]), NDArray[numpy.bool_]).all()
    assert client.t.Arrays.plain_list(numpy.zeros(1)) == [0]
    assert client.t.Json.nlohmann({"a": [1]})["a"] == [1]
    shape = client.t.Shapes.shape({"radius": 2})
    assert shape is not None and shape.name == "Circle"
    assert assert_type(shape.value.radius, float) == 2


def awkward_names(client: awkward_api.Client) -> None:
    record = client.shop.Store.echo(class_={"import_": {"word": awkward_api.Word.value}, "_1": 1})
    assert record.import_.word is awkward_api.Word.value and record._1 == 1
    client.public.Files.import_()


plain_address, objects_address, arrays_address, awkward_address = sys.argv[1:]
with plain_api.connect(plain_address, timeout=60) as plain:
    values(plain)
    streams_and_batches(plain)
objects(objects_api.connect(objects_address, timeout=60))
asyncio.run(with_asyncio(objects_api.connect_async(objects_address, timeout=60)))
arrays(arrays_api.connect(arrays_address, timeout=60))
awkward_names(awkward_api.connect(awkward_address, timeout=60))
