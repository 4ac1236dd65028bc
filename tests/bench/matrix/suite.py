"""Every workload through every way of calling, and then one thing varied at a time."""

import json
import resource
import time
from pathlib import Path

from harness import BUILD, medians_in_turn, program, report, run_load
from loads import (
    bare_echo_server, bare_echoes, grpcpp, h2load, h2load_grpc, peer_server, sample, work_server,
)
from matrix.chart import bar_chart

# The sample's name, a label, and the calls in flight on each of 8 connections.
WORKLOADS = [("scalars", "8 scalars", 32), ("text", "1 KiB of text", 32),
             ("order", "a nested order", 32), ("items", "1,000 structs", 1),
             ("counts", "a map of 10,000", 1), ("doubles", "100,000 doubles", 1),
             ("blob_1m", "1 MiB of bytes", 1), ("blob_3m", "3 MiB of bytes", 1)]


def method_of(name):
    return name.partition("_")[0]


def typed_cost(server, side, name, in_flight):
    """A measurement for `medians_in_turn`."""
    path = (f"/bench.Work/echo_{method_of(name)}" if side == "byname"
            else f"/peer.Work/Echo{method_of(name).title()}")
    call = (server, path, f"{name}.{side}")
    grpcpp(*call, connections=1, in_flight=1, seconds=0.05)
    return lambda: server.cost(h2load_grpc(*call, in_flight=in_flight, seconds=0.5), rounds=1)


def costs_in_turn(*measurements):
    return [cost for cost, _ in medians_in_turn(*measurements)]


def client_load(mode, server, name):
    return lambda: int(run_load(program("echo_client"), mode, server.address, name))


def bare_echo_cost(name):
    size = Path(sample(f"{name}.byname.request")).stat().st_size
    with bare_echo_server(size) as echo:
        return echo.cost(lambda: bare_echoes(echo, size))[0]


def timed_answer(name, *command):
    """The least milliseconds that a command takes to print the sample's reply."""
    expected, times = json.loads(Path(sample(f"{name}.json.reply")).read_text()), []
    for _ in range(3):
        start = time.perf_counter()
        answer = run_load(*command)
        times.append((time.perf_counter() - start) * 1e3)
        assert json.loads(answer) == expected
    return min(times)


def json_rpc_cost(server, method, name, in_flight):
    def wrapped(part, member, **others):
        value = json.loads(Path(sample(f"{name}.json.{part}")).read_text())
        return {"jsonrpc": "2.0", "id": 1, **others, member: value}

    url, body = f"http://{server.address}/rpc", Path(sample(f"{name}.json_rpc"))
    body.write_text(json.dumps(wrapped("request", "params", method=method), ensure_ascii=False,
                               separators=(",", ":")))
    answer = run_load("curl", "-sS", "--noproxy", "*", "--json", f"@{body}", url)
    assert json.loads(answer) == wrapped("reply", "result")
    return server.cost(lambda: h2load(url, body, len(answer), 8, in_flight, 0.5, "-H",
                                      "content-type: application/json"))[0]


def through_json(ours, name, label, in_flight, peer_cost):
    method, request = f"bench.Work.echo_{method_of(name)}", sample(f"{name}.json.request")
    url = f"http://{ours.address}/rpc/{method}"
    curl = timed_answer(name, "curl", "-sS", "--noproxy", "*", "--json", f"@{request}", url)
    command = timed_answer(name, program("byname"), "call", ours.address, method, "--data", request)
    report(f"{label}: JSON-RPC", json_rpc_cost(ours, method, name, in_flight), peer_cost, "µs",
           note="over HTTP/2, beside the peer's protobuf")
    report(f"{label}: the command", command, curl, "ms", note="start to exit, beside curl")


def workloads(ours, peer):
    shares = {}
    for name, label, in_flight in WORKLOADS:
        mine, theirs = costs_in_turn(typed_cost(ours, "byname", name, in_flight),
                                     typed_cost(peer, "peer", name, in_flight))
        shares[label] = mine / theirs
        is_bytes = name.startswith("blob")
        floor = bare_echo_cost(name) if is_bytes or name == "doubles" else None
        report(f"{label}: typed gRPC", mine, theirs, "µs", at_most=1 if is_bytes else 1 / 2,
               note=f"a bare socket echo costs {floor:.0f} µs" if floor else "")
        report(f"{label}: Pipe", ours.cost(client_load("pipe", ours, name))[0], theirs, "µs")
        report(f"{label}: a blocking C++ call", 5e5 / client_load("blocking", ours, name)(),
               5e5 / client_load("stub", peer, name)(), "µs", note="end to end")
        through_json(ours, name, label, in_flight, theirs)
    sizes = (typed_cost(ours, "byname", name, 1) for name in ("blob_1m", "blob_100k"))
    report("ten times the payload", *costs_in_turn(*sizes), "µs", at_most=12,
           note="1 MiB beside a tenth of it")
    memory = (memory_for(typed_cost, "byname", name, 1) for name in ("blob_1m", "blob_100k"))
    report("ten times the payload: memory", *memory, "KiB", at_most=12)
    (BUILD / "matrix.svg").write_text(
        bar_chart("Server CPU for a typed gRPC echo, as a share of generated grpc++'s", shares))


def add_cost(server, path, side, connections, in_flight):
    load = h2load_grpc(server, path, f"add.{side}", connections, in_flight, 1)
    return lambda: server.cost(load, rounds=1)


def connections():
    for count in (1, 100, 1000):
        with work_server() as ours, peer_server() as peer:
            costs = costs_in_turn(add_cost(ours, "/bench.Work/add", "byname", count, 1),
                                  add_cost(peer, "/peer.Work/Add", "peer", count, 1))
        shape = f"on {count:,} connections, one call each" if count > 1 else "one at a time"
        report(f"add {shape}", *costs, "µs", at_most=1 / 2)
    memory = (memory_for(add_cost, "/bench.Work/add", "byname", count, 1) for count in (1000, 100))
    report("ten times the connections: memory", *memory, "KiB", at_most=12)


def memory_for(cost, *arguments):
    """Of a fresh server, since one load's connections may outlast the start of the next."""
    with work_server() as ours:
        idle = ours.status("VmRSS")
        cost(ours, *arguments)()
        return ours.status("VmHWM") - idle


def methods():
    figures = {}
    for count in (1000, 10_000):
        start = time.perf_counter()
        with work_server(count) as ours:
            figures[count] = ((time.perf_counter() - start) * 1e3, ours.status("VmRSS"),
                              *costs_in_turn(add_cost(ours, "/bench.Many/add7", "byname", 8, 32)))
    columns = [("time to start", "ms", 12), ("memory", "KiB", 12), ("CPU a call", "µs", 1.2)]
    for column, (what, unit, limit) in enumerate(columns):
        report(f"10,000 methods beside 1,000: {what}", figures[10_000][column],
               figures[1000][column], unit, at_most=limit)


resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
# In base64, 3 MiB is just past the default limit.
with work_server("--max-message-bytes", "8MiB") as byname, peer_server() as generated:
    workloads(byname, generated)
connections()
methods()
