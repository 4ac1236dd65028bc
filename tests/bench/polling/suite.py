"""What polling costs a server where it cannot pay, beside the same server with --no-polling."""

import time

from harness import SERVER_CORE, medians_in_turn, program, report, run_load
from loads import SERVER_CPU, blocking_calls, grpcpp, h2load_grpc, work_server

ADD = ("/bench.Work/add", "add.byname")
SECONDS = 0.3


def at_rate(rate):
    def load(server):
        return int(run_load(program("client_load"), "paced", SECONDS, server.address, rate))
    return lambda server: server.cost(lambda: load(server), rounds=1)[0]


def from_grpcpp(server):
    return server.cost(lambda: grpcpp(server, *ADD, 1, 1, SECONDS)[0], rounds=1)[0]


def from_h2load(server):
    return server.cost(h2load_grpc(server, *ADD, 1, 1, SECONDS), rounds=1)[0]


def on_one_core(server):
    measure = blocking_calls(server, "client_load", "name", 1, seconds=SECONDS, core=SERVER_CORE)
    return measure()[SERVER_CPU]


def idle(server):
    client = float(run_load(program("client_load"), "idle", 1, server.address))
    before = server.cpu_seconds()
    time.sleep(1)
    for end, cpu in [("server", (server.cpu_seconds() - before) * 1e6), ("client", client)]:
        report(f"CPU of a {end} in the second after its last call", cpu, 1000, "µs", at_most=1,
               note="beside a thousandth of a core")


with work_server() as polling, work_server("--no-polling") as sleeping:
    rates = [(f"{rate:,} calls a second", at_rate(rate)) for rate in (100, 1000, 10_000)]
    for work, cost in [*rates, ("one call at a time from grpc++", from_grpcpp),
                       ("one call at a time from h2load", from_h2load),
                       ("both ends on one core", on_one_core)]:
        (ours,), (without,) = medians_in_turn(lambda: [cost(polling)], lambda: [cost(sleeping)],
                                              rounds=9)
        report(f"server CPU a call, {work}", ours, without, "µs", at_most=1.15)
    idle(polling)
