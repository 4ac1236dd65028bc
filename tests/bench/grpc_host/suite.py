"""Unary add through GrpcHost, beside a bare grpc++ generic service."""

import functools

from harness import Server, medians_in_turn, program, report
from loads import TUNED_MALLOC, grpcpp, h2load_grpc


def generic_server(kind):
    return Server(program("generic_server"), "{}", kind, env=TUNED_MALLOC)


with generic_server("host") as host, generic_server("bare") as bare:
    runs = [(bare, "/bench.Adder/in_place"), (host, "/bench.Adder/in_place"),
            (host, "/bench.Adder/on_worker")]
    for server, path in runs:
        grpcpp(server, path, "add.peer", seconds=0.2)
    # The difference is smaller than the machine's drift, so the rounds take turns.
    figures = medians_in_turn(*(
        functools.partial(server.cost, h2load_grpc(server, path, "add.peer", seconds=0.5), rounds=1)
        for server, path in runs), rounds=17)

theirs, in_place, on_worker = (cost for cost, _ in figures)
report("add through GrpcHost, concurrent and nonblocking", in_place, theirs, "µs", at_most=1.1)
report("add through GrpcHost, default threading", on_worker, theirs, "µs", at_most=1.1)
