"""JSON-RPC add over HTTP/1.1, beside a Beast server that only sends a fixed reply."""

import functools
import json
import subprocess

from harness import BUILD, Server, medians_in_turn, program, report
from loads import h2load, work_server

JSON_HEADERS = ["-H", "content-type: application/json"]


def text(value):
    return json.dumps(value, separators=(",", ":")) + "\n"


def add(service, n):
    call = {"jsonrpc": "2.0", "id": n, "method": f"bench.{service}.add",
            "params": {"a": n, "b": 22}}
    return call, {"jsonrpc": "2.0", "id": n, "result": n + 22}


def checked_load(server, name, request, reply, calls=1):
    """A load for `Server.cost`, from 64 connections."""
    url, body = f"http://{server.address}/rpc", BUILD / f"jsonrpc.{name}.request"
    body.write_text(text(request))
    answer = subprocess.run(["curl", "-s", "--noproxy", "*", "--json", f"@{body}", url],
                            check=True, capture_output=True, text=True).stdout
    assert answer == text(reply), answer
    return server, lambda: calls * h2load(url, body, len(answer), 64, 1, 1, "--h1", *JSON_HEADERS)


def batch(service):
    return (*zip(*(add(service, n) for n in range(100))), 100)


with work_server() as byname, Server(program("beast_server"), "{}", text(add("", 20)[1])) as beast:
    loads = {
        "peer": checked_load(beast, "peer", *add("Inline", 20)),
        "single": checked_load(byname, "single", *add("Inline", 20)),
        "batch": checked_load(byname, "batch", *batch("Inline")),
        "worker": checked_load(byname, "worker", *add("Work", 20)),
        "worker batch": checked_load(byname, "worker_batch", *batch("Work")),
    }
    figures = medians_in_turn(*(functools.partial(server.cost, load, rounds=1)
                                for server, load in loads.values()), rounds=3)

cost, rate = (dict(zip(loads, column)) for column in zip(*figures))
for name, title, target in [("single", "add, nonblocking", 1.1),
                            ("batch", "add in batches of 100, nonblocking", 1 / 15),
                            ("worker", "add, default threading", None),
                            ("worker batch", "add in batches of 100, default threading", None)]:
    report(f"JSON-RPC {title}", cost[name], cost["peer"], "µs", at_most=target,
           note=f"{rate[name]:,.0f} against {rate['peer']:,.0f} calls a second")
