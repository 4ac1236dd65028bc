"""Unary add and streams over gRPC, beside the fastest generated grpc++ server."""

import functools
import subprocess
import time

from harness import LOAD_CORE, medians_in_turn, pinned, report
from loads import GRPC_HEADERS, framed, grpcpp, h2load_grpc, peer_server, sample, work_server

ADD, PEER_ADD = ("/bench.Work/add", "add.byname"), ("/peer.Work/Add", "add.peer")
STREAM_LENGTH = 10_000


def rates(ours, peer):
    return f"{ours[1]:,.0f} against {peer[1]:,.0f} calls a second"


def h2load_cost(server, path, name):
    return lambda: server.cost(h2load_grpc(server, path, name, seconds=1), rounds=1)


def grpcpp_cost(server, call):
    return lambda: server.cost(lambda: grpcpp(server, *call, seconds=1)[0], rounds=1)


def report_latency(name, ours, peer):
    for figure, mine, theirs in zip(("median", "p99"), ours, peer):
        report(f"{figure} latency, {name}", mine, theirs, "µs", at_most=1)


def latencies(ours, peer, peak):
    sides = [(ours, *ADD), (peer, *PEER_ADD)]
    report_latency("one call at a time", *medians_in_turn(
        *(lambda side=side: grpcpp(*side, 1, 1, 0.25)[1:] for side in sides), rounds=15))

    def at_share_of_peak(side, share):
        return grpcpp(*side, seconds=0.4, rate=peak * share / 100)[1:]

    for share in (10, 50, 70, 90):
        report_latency(f"{share}% of the peer's peak rate", *medians_in_turn(
            *(functools.partial(at_share_of_peak, side, share) for side in sides), rounds=9))


def unary(ours, peers):
    for server, call in [(ours, ADD), *((peer, PEER_ADD) for peer in peers)]:
        grpcpp(server, *call, seconds=0.2)
    default, inline, *others = medians_in_turn(
        h2load_cost(ours, *ADD), h2load_cost(ours, "/bench.Inline/add", "add.byname"),
        *(h2load_cost(peer, *PEER_ADD) for peer in peers))
    for cost, threading, target in [(default, "default threading", 1 / 4),
                                    (inline, "concurrent and nonblocking", 1 / 6)]:
        report(f"add from h2load, 8 × 32, {threading}", cost[0], min(others)[0], "µs",
               at_most=target, note=rates(cost, min(others)))

    cost, *others = medians_in_turn(grpcpp_cost(ours, ADD),
                                    *(grpcpp_cost(peer, PEER_ADD) for peer in peers), rounds=9)
    best = min(others)
    report("add from grpc++, 8 × 32, default threading", cost[0], best[0], "µs", at_most=1 / 2,
           note=rates(cost, best))

    latencies(ours, peers[others.index(best)], best[1])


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
