"""Each feature through the Python client, blocking and under asyncio.

A feature is a function that uses it for `count` items, and returns how many came back right.
"""

import queue

import byname
import numpy


def reading(n):
    return {"sensor": n, "value": n / 8, "unit": "kPa"}


def values(count):
    """The method and argument of each feature that is an echo."""
    readings = [reading(n) for n in range(count)]
    events = [{"text": "hot"} if n % 2 else {"count": n} for n in range(count)]
    return {"list": ("list", readings), "array": ("array", numpy.ones((count, 8), numpy.int16)),
            "json": ("json", readings), "subtypes": ("events", events)}


def blocking(client, count):
    bench, numbers = client.lab.Bench, range(count)

    def dialogue():
        outbox, right = queue.SimpleQueue(), 0
        outbox.put(reading(0))
        for item in bench.relay(iter(outbox.get, None)):
            right += item.sensor == right
            outbox.put(reading(right) if right < count else None)
        return right

    def batch():
        with client.batch() as together:
            calls = [together.lab.Bench.one(reading(n)) for n in numbers]
        return sum(call.result().sensor == n for n, call in enumerate(calls))

    def failure(n):
        try:
            bench.fail(n)
        except byname.OutOfRange as error:
            return error.details[0].sensor == n

    def notify():
        heard = []
        bench.notify(count, heard.append)
        return len(heard)

    def echo(method, value):
        return lambda: len(bench[method](value))

    return {
        **{name: echo(*call) for name, call in values(count).items()},
        "watch": lambda: sum(item.unit == "kPa" for item in bench.watch(count)),
        "upload": lambda: bench.count(map(reading, numbers)),
        "dialogue": dialogue,
        "calls": lambda: sum(bench.one(reading(n)).sensor == n for n in numbers),
        "batch": batch,
        "errors": lambda: sum(map(failure, numbers)),
        "objects": lambda: sum(probe.number() == n for n, probe in enumerate(bench.probes(count))),
        "notify": notify,
        "ask": lambda: bench.ask(count, lambda item: True),
    }


def awaited(client, count):
    bench, numbers = client.lab.Bench, range(count)

    def echo(method, value):
        async def use():
            return len(await bench[method](value))
        return use

    async def watch():
        return sum([item.unit == "kPa" async for item in bench.watch(count)])

    async def upload():
        return await bench.count(map(reading, numbers))

    async def calls():
        return sum([(await bench.one(reading(n))).sensor == n for n in numbers])

    async def objects():
        probes = await bench.probes(count)
        return sum([await probe.number() == n for n, probe in enumerate(probes)])

    async def notify():
        heard = []
        await bench.notify(count, heard.append)
        return len(heard)

    async def ask():
        return await bench.ask(count, lambda item: True)

    return {**{name: echo(*call) for name, call in values(count).items()},
            **{use.__name__: use for use in (watch, upload, calls, objects, notify, ask)}}
