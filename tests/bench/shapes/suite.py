"""Every client's time for an echo of 20,000 elements, in shapes that the matrix lacks."""

import importlib
import json
import os
import sys
import time

from harness import BUILD, LOAD_CORE, ROOT, Server, program, report, run_load

sys.path.insert(0, str(ROOT / "clients/python"))
byname = importlib.import_module("byname")


def least_milliseconds(echo, expected, parse=lambda answer: answer):
    times = []
    for _ in range(3):
        start = time.perf_counter()
        answer = echo()
        times.append((time.perf_counter() - start) * 1e3)
        assert parse(answer) == expected
    return min(times)


def through_json(server, method, value):
    """The command's time and curl's, from start to exit."""
    request = BUILD / "shape.json"
    request.write_text(json.dumps({"value": value}))
    url = f"http://{server.address}/rpc/{method}"
    return [least_milliseconds(lambda: run_load(*command), value, json.loads) for command in (
        (program("byname"), "call", server.address, method, "--data", request),
        ("curl", "-sS", "--noproxy", "*", "--json", f"@{request}", url))]


def shapes(server, client):
    for line in run_load(program("shapes_echo"), server.address).splitlines():
        name, micros = line.split()
        service, in_cpp = getattr(client.shapes, name), float(micros) / 1e3
        value = service.sample()
        report(f"{name}: Python", least_milliseconds(lambda: service.echo(value), value), in_cpp,
               "ms", note="beside the C++ client")
        as_json = run_load(program("byname"), "call", server.address, f"shapes.{name}.sample")
        report(f"{name}: the command",
               *through_json(server, f"shapes.{name}.echo", json.loads(as_json)), "ms",
               note="beside curl")


all_cores = os.sched_getaffinity(0)
with Server(program("shapes_echo"), "--listen", "{}") as echoes:
    os.sched_setaffinity(0, {LOAD_CORE})
    with byname.connect(echoes.address) as connection:
        shapes(echoes, connection)
os.sched_setaffinity(0, all_cores)
