"""Unary add and streams over gRPC, beside the fastest generated grpc++ server."""

import statistics
import subprocess
import time

from harness import LOAD_CORE, pinned, report
from loads import GRPC_HEADERS, framed, grpcpp, h2load_grpc, peer_server, sample, work_server

ADD, PEER_ADD = ("/bench.Work/add", "add.byname"), ("/peer.Work/Add", "add.peer")
STREAM_LENGTH = 10_000


def rates(ours, peer):
    return f"{ours[1]:,.0f} against {peer[1]:,.0f} calls a second"


def latency(server, call, **shape):
    runs = [grpcpp(server, *call, seconds=1, **shape) for _ in range(3)]
    return [statistics.median(run[column] for run in runs) for column in (1, 2)]


def unary(ours, peers):
    for server, call in [(ours, ADD), *((peer, PEER_ADD) for peer in peers)]:
        grpcpp(server, *call, seconds=0.2)
    best = min(peer.cost(h2load_grpc(peer, *PEER_ADD)) for peer in peers)
    for service, threading, target in [("Work", "default threading", 1 / 4),
                                       ("Inline", "concurrent and nonblocking", 1 / 6)]:
        cost = ours.cost(h2load_grpc(ours, f"/bench.{service}/add", "add.byname"))
        report(f"add from h2load, 8 × 32, {threading}", cost[0], best[0], "µs", at_most=target,
               note=rates(cost, best))

    costs = {peer: peer.cost(lambda: grpcpp(peer, *PEER_ADD)[0]) for peer in peers}
    peer = min(costs, key=costs.get)
    cost = ours.cost(lambda: grpcpp(ours, *ADD)[0])
    report("add from grpc++, 8 × 32, default threading", cost[0], costs[peer][0], "µs",
           at_most=1 / 2, note=rates(cost, costs[peer]))

    shapes = {"one call at a time": {"connections": 1, "in_flight": 1}}
    for share in (10, 50, 90):
        shapes[f"{share}% of the peer's peak rate"] = {"rate": costs[peer][1] * share / 100}
    for name, shape in shapes.items():
        pairs = zip(latency(ours, ADD, **shape), latency(peer, PEER_ADD, **shape))
        for figure, (mine, theirs) in zip(("median", "p99"), pairs):
            report(f"{figure} latency, {name}", mine, theirs, "µs", at_most=1)


def item_cost(server, path, side):
    """Server nanoseconds an item."""
    name = f"stream.{side}"
    whole = subprocess.run(
        ["curl", "-s", "--http2-prior-knowledge", *GRPC_HEADERS, "--data-binary",
         f"@{framed(name)}", f"http://{server.address}{path}"], check=True, capture_output=True)
    with open(sample(name) + ".reply", "rb") as last_item:
        assert whole.stdout.endswith(last_item.read())
    cost, _ = server.cost(h2load_grpc(server, path, name, connections=4, in_flight=1))
    return cost * 1000 / STREAM_LENGTH


def streams(ours, peer):
    theirs = item_cost(peer, "/peer.Work/StreamItems", "peer")
    for method, kind in [("stream_items", "Sink"), ("write_items", "Writer")]:
        mine = item_cost(ours, f"/bench.Work/{method}", "byname")
        report(f"a stream's item, through {kind}", mine, theirs, "ns", at_most=1 / 5)


def waiting_calls(count=10_000):
    empty = framed("add.byname").with_name("empty.framed")
    empty.write_bytes(bytes(5))
    with work_server() as server:
        memory, threads = server.status("VmRSS"), server.status("Threads")
        load = ["h2load", "-D", 4, "-c", 10, "-m", count // 10, "-d", empty, *GRPC_HEADERS,
                f"http://{server.address}/bench.Work/wait"]
        with subprocess.Popen(pinned(LOAD_CORE, load), stdout=subprocess.PIPE, text=True) as tool:
            time.sleep(2)
            each = (server.status("VmRSS") - memory) / count
            added = server.status("Threads") - threads
            assert f"{count} started, 0 done" in tool.communicate()[0]
    report("10,000 waiting coroutine calls, each", each, 8, "KiB", at_most=1,
           note=f"beside the limit; {added} threads added")


with work_server() as byname, peer_server("queue") as queue, peer_server("callback") as callback:
    unary(byname, [queue, callback])
    streams(byname, queue)
waiting_calls()
