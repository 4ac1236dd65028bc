"""The C++ client: batches through Pipe, and one blocking call, beside generated grpc++."""

import tempfile
from pathlib import Path

from certificates import Certificate
from harness import medians_in_turn, program, report, run_load
from loads import grpcpp, peer_server, work_server


def load(*words):
    return [float(figure) for figure in run_load(program("client_load"), *words).split()]


def pipe(ours, peers):
    costs = [peer.cost(lambda: grpcpp(peer, "/peer.Work/Add", "add.peer")[0]) for peer in peers]
    least_cpu, most_calls = min(cpu for cpu, _ in costs), max(rate for _, rate in costs)
    for service, threading in [("Inline", "concurrent and nonblocking"),
                               ("Work", "default threading")]:
        cpu, rate = ours.cost(lambda: load("pipe", 2, ours.address, f"bench.{service}.add")[0])
        work = f"add through Pipe, 4,096 in flight, {threading}"
        report(f"{work}: server CPU", cpu, least_cpu, "µs", at_most=1 / 50,
               note="the peer is unary, from grpc++ with 8 × 32 in flight")
        report(f"{work}: rate", rate / 1000, most_calls / 1000, "thousand calls/s", at_least=20)


def calls(server, way, threads=1, authority=""):
    """A measurement of calls in a second, their median and p99, and both ends' CPU for each."""
    def measure():
        before = server.cpu_seconds()
        made, median, p99, client_cpu = load(way, 1, server.address, threads, authority)
        return made, median, p99, client_cpu + (server.cpu_seconds() - before) / made * 1e6
    return measure


RATE, MEDIAN, P99, CPU = range(4)


def blocking(ours, ours_on_unix, peer):
    by_name, resolved, local, stub_to_ours, stub = medians_in_turn(
        calls(ours, "name"), calls(ours, "resolved"), calls(ours_on_unix, "name"),
        calls(ours, "stub"), calls(peer, "stub"), rounds=3)
    both_ends = "the peer is grpc++ at both ends"
    for work, figure, at_most in [("median", MEDIAN, 1 / 6), ("p99", P99, 1 / 3),
                                  ("client and server CPU", CPU, 1 / 3)]:
        report(f"one blocking call over TCP: {work}", by_name[figure], stub[figure], "µs",
               at_most=at_most, note=both_ends)
    report("one blocking call over a Unix socket: median", local[MEDIAN], stub[MEDIAN], "µs",
           at_most=1 / 12, note=both_ends + ", over TCP")
    for way, figures in [("by name", by_name), ("resolved", resolved)]:
        report(f"one blocking call, {way}", figures[MEDIAN], stub_to_ours[MEDIAN], "µs",
               at_most=1.2, note="a generated stub calls the same method of the same server")


def sharing_threads(ours, peer):
    shared, stub = medians_in_turn(calls(ours, "name", threads=16), calls(peer, "stub", threads=16),
                                   rounds=3)
    report("16 blocking threads on one client", shared[RATE] / 1000, stub[RATE] / 1000,
           "thousand calls/s", at_least=4, note="the threads share one core")


def blocking_with_tls(folder):
    authority = Certificate(folder, "authority")
    identity = authority.issue_for_loopback()
    with work_server(*identity.flags()) as ours, \
            peer_server("queue", identity.path, identity.key) as peer:
        secure, stub = medians_in_turn(calls(ours, "name", authority=authority.path),
                                       calls(peer, "stub", authority=authority.path), rounds=3)
    report("one blocking call with TLS: median", secure[MEDIAN], stub[MEDIAN], "µs", at_most=1 / 5,
           note="the peer is grpc++ with TLS at both ends")


with tempfile.TemporaryDirectory() as scratch:
    with work_server() as byname, peer_server("queue") as queue, \
            peer_server("callback") as callback:
        pipe(byname, [queue, callback])
        with work_server(socket_file=f"{scratch}/socket") as on_unix:
            blocking(byname, on_unix, queue)
        sharing_threads(byname, queue)
    blocking_with_tls(Path(scratch))
