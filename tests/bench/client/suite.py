"""The C++ client: batches through Pipe, and one blocking call, beside grpc++ and Cap'n Proto."""

import tempfile
from pathlib import Path

from certificates import Certificate
from harness import medians_in_turn, program, report, run_load
from loads import (
    BOTH_CPU, CALLS, MEDIAN, P99, bare_echo_server, bare_echoes, blocking_calls, capnp_server,
    grpcpp, over_shared_memory, peer_server, work_server,
)


def pipe(ours, peers):
    costs = [peer.cost(lambda: grpcpp(peer, "/peer.Work/Add", "add.peer")[0]) for peer in peers]
    least_cpu, most_calls = min(cpu for cpu, _ in costs), max(rate for _, rate in costs)
    for service, threading in [("Inline", "concurrent and nonblocking"),
                               ("Work", "default threading")]:
        cpu, rate = ours.cost(lambda: int(run_load(
            program("client_load"), "pipe", 2, ours.address, f"bench.{service}.add", 4096)))
        work = f"add through Pipe, 4,096 in flight, {threading}"
        report(f"{work}: server CPU", cpu, least_cpu, "µs", at_most=1 / 50,
               note="the peer is unary, from grpc++ with 8 × 32 in flight")
        report(f"{work}: rate", rate / 1000, most_calls / 1000, "thousand calls/s", at_least=20)


def calls(server, way, threads=1, authority="", address=None):
    return blocking_calls(server, "client_load", way, threads, authority, address=address)


def blocking(ours, ours_on_unix, peer, capnp):
    by_name, resolved, unix, shared, stub_to_ours, stub, by_capnp = medians_in_turn(
        calls(ours, "name"), calls(ours, "resolved"), calls(ours_on_unix, "name"),
        calls(ours_on_unix, "name", address=over_shared_memory(ours_on_unix)),
        calls(ours, "stub"), calls(peer, "stub"), blocking_calls(capnp, "capnp_peer", "add"),
        rounds=3)
    both_ends = "the peer is grpc++ at both ends"
    for work, figure, at_most in [("median", MEDIAN, 1 / 6), ("p99", P99, 1 / 3),
                                  ("client and server CPU", BOTH_CPU, 1 / 3)]:
        report(f"one blocking call over TCP: {work}", by_name[figure], stub[figure], "µs",
               at_most=at_most, note=both_ends)
    for work, figure, at_most in [("median", MEDIAN, 1 / 4), ("p99", P99, 1 / 3)]:
        report(f"one blocking call over TCP, beside Cap'n Proto: {work}", by_name[figure],
               by_capnp[figure], "µs", at_most=at_most)
    for carrier, figures, at_most in [("a Unix socket", unix, 1 / 12),
                                      ("shared memory", shared, 1 / 25)]:
        report(f"one blocking call over {carrier}: median", figures[MEDIAN], stub[MEDIAN], "µs",
               at_most=at_most, note=both_ends + ", over TCP")
    for way, figures in [("by name", by_name), ("resolved", resolved)]:
        report(f"one blocking call, {way}", figures[MEDIAN], stub_to_ours[MEDIAN], "µs",
               at_most=1.2, note="a generated stub calls the same method of the same server")


def sharing_threads(ours, peer):
    shared, stub = medians_in_turn(calls(ours, "name", threads=16), calls(peer, "stub", threads=16),
                                   rounds=3)
    report("16 blocking threads on one client", shared[CALLS] / 1000, stub[CALLS] / 1000,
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


def large_echoes(ours, ours_on_unix, size=1 << 20):
    def echoes(address):
        return lambda: [5e5 / int(run_load(program("echo_client"), "blocking", address, "blob_1m"))]

    with bare_echo_server(size) as bare:
        (tcp,), (shared,), (floor,) = medians_in_turn(
            echoes(ours.address), echoes(over_shared_memory(ours_on_unix)),
            lambda: [1e6 / bare_echoes(bare, size)], rounds=3)
    for carrier, time, at_most in [("TCP", tcp, 1.75), ("shared memory", shared, 1)]:
        report(f"an echo of 1 MiB over {carrier}", time, floor, "µs", at_most=at_most,
               note="beside a bare TCP echo")


with tempfile.TemporaryDirectory() as scratch:
    with work_server() as byname, work_server(socket_file=f"{scratch}/socket") as on_unix, \
            peer_server("queue") as queue, peer_server("callback") as callback, \
            capnp_server() as capabilities:
        pipe(byname, [queue, callback])
        blocking(byname, on_unix, queue, capabilities)
        sharing_threads(byname, queue)
        large_echoes(byname, on_unix)
    blocking_with_tls(Path(scratch))
