"""Each feature through each client that has it, for one item and for many, beside C++."""

import asyncio
import importlib
import json
import os
import runpy
import statistics
import sys
import tempfile
import time
from pathlib import Path

from harness import LOAD_CORE, ROOT, Server, program, report, run_load

HERE = Path(__file__).parent
sys.path.insert(0, str(ROOT / "clients/python"))
byname = importlib.import_module("byname")
python_features = runpy.run_path(str(HERE / "python_features.py"))


def median_micros(use, count, rounds):
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        assert use() == count
        times.append((time.perf_counter() - start) * 1e6)
    return statistics.median(times)


def time_each(features, count):
    return {name: median_micros(use, count, 301 if count == 1 else 3)
            for name, use in features.items()}


def printed_times(*command):
    return {name: float(micros) for name, micros in map(str.split, run_load(*command).splitlines())}


def in_python(address, count):
    with byname.connect(address) as client:
        return time_each(python_features["blocking"](client, count), count)


def in_asyncio(address, count):
    with asyncio.Runner() as runner:
        client = byname.connect_async(address)
        features = python_features["awaited"](client, count)
        times = time_each({name: lambda use=use: runner.get_loop().run_until_complete(use())
                           for name, use in features.items()}, count)
        runner.run(client.close())
        return times


def in_typescript(address, count):
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "api.mts")
        source.write_text(run_load(program("byname"), "schema", address, "--typescript"))
        run_load(ROOT / "tests/node_modules/.bin/tsc", "--target", "es2022", "--noCheck", source)
        return printed_times("node", HERE / "typescript_features.js", source.with_suffix(".mjs"),
                             address, count)


def in_command(address, count):
    """From start to exit."""
    def call(method, *words):
        return run_load(program("byname"), "call", address, f"lab.Bench.{method}", *words)

    with tempfile.TemporaryDirectory() as folder:
        def data(name, *items):
            Path(folder, name).write_text("\n".join(
                json.dumps(item, default=lambda array: array.tolist()) for item in items))
            return "--data", Path(folder, name)

        def echo(name, method, value):
            words = data(name, {"value": value})
            return lambda: call(method, *words).count("kPa" if name != "array" else "1]")

        values = python_features["values"](count)
        readings = data("readings", *values["list"][1])
        features = {**{name: echo(name, *values[name]) for name in ("list", "array", "json")},
                    "watch": lambda: call("watch", count).count("kPa"),
                    "upload": lambda: int(call("count", *readings))}
        return {name: median_micros(use, count, 9) for name, use in features.items()}


CLIENTS = {"Python": in_python, "asyncio": in_asyncio, "TypeScript": in_typescript,
           "the command": in_command}

all_cores = os.sched_getaffinity(0)
with Server(program("features_echo"), "--listen", "{}") as server:
    os.sched_setaffinity(0, {LOAD_CORE})
    for items in (1, 2000):
        in_cpp = printed_times(program("features_echo"), server.address, items)
        for client_name, measure in CLIENTS.items():
            for feature, micros in measure(server.address, items).items():
                report(f"{feature} × {items}: {client_name}", micros, in_cpp[feature], "µs",
                       note="beside the C++ client")
os.sched_setaffinity(0, all_cores)
