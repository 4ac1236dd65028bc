"""The C++ client: batches through Pipe, and one blocking call, beside generated grpc++."""

from harness import program, report, run_load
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


def blocking(ours, peer):
    by_name, resolved, stub = load("blocking", 3, ours.address, "peer.Work.Add", ours.address)
    for way, median in [("by name", by_name), ("resolved", resolved)]:
        report(f"one blocking call, {way}", median, stub, "µs", at_most=1.2,
               note="a generated stub calls the same method of the same server")
    by_name, _, stub = load("blocking", 3, ours.address, "peer.Work.Add", peer.address)
    report("one blocking call, end to end", by_name, stub, "µs", at_most=1.2,
           note="the stub calls a generated server")


with work_server() as byname, peer_server("queue") as queue, peer_server("callback") as callback:
    pipe(byname, [queue, callback])
    blocking(byname, queue)
