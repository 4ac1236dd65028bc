"""Mistakes that mypy must find. It is never run."""

import arrays_api
import objects_api
import plain_api


def values(client: plain_api.Client) -> None:
    plain_api.connect("localhost:1", timout=1)  # type: ignore[call-arg]
    client.shpo  # type: ignore[attr-defined]
    client.shop.Inventory.fnid("A1")  # type: ignore[attr-defined]
    client.shop.Inventory.find()  # type: ignore[call-arg]
    client.shop.Inventory.find(5)  # type: ignore[arg-type]
    client.shop.Inventory.restock("A1", amount=1)  # type: ignore[call-arg]
    client.shop.Inventory.find("A1").price  # type: ignore[attr-defined]
    client.shop.Inventory.find("A1").note.upper()  # type: ignore[union-attr]
    client.test.Echo.items([{"count": "many"}])  # type: ignore
    client.test.Echo.colour("blue")  # type: ignore[arg-type]
    client.test.Streams.sum(["one"])  # type: ignore[list-item]
    next(client.test.Streams.count(1)).upper()  # type: ignore[attr-defined]
    with client.batch() as batch:
        batch.shop.Inventory.find("A1").sku  # type: ignore[attr-defined]
        batch.test.Streams.count(1)  # type: ignore[attr-defined]


def objects(client: objects_api.Client) -> None:
    counter = client.test.Maker.make()
    counter.tick()  # type: ignore[attr-defined]
    counter.absorb(client.test.Maker.note(""))  # type: ignore[arg-type]
    counter.apply(str.upper)  # type: ignore[arg-type]
    counter.apply(hex)  # type: ignore[arg-type]
    client.test.Maker.make_unique().ad()  # type: ignore[union-attr]
    with client.batch() as batch:
        batch[counter].child().add("one")  # type: ignore[arg-type]


def arrays(client: arrays_api.Client) -> None:
    client.t.Eigen.matrix({"rows": 1})  # type: ignore[arg-type]
    client.t.Eigen.matrix([[1]]).rows  # type: ignore[attr-defined]


async def with_asyncio(client: objects_api.AsyncClient) -> None:
    client.test.Maker.make().add()  # type: ignore[attr-defined]
    counter = await client.test.Maker.make()
    counter.add()  # type: ignore[unused-coroutine]
    next(counter.count(1))  # type: ignore[call-overload]
    with client.batch():  # type: ignore[attr-defined]
        pass
