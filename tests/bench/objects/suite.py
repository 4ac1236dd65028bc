"""Remote objects and callbacks from the C++ client, beside Cap'n Proto's capabilities."""

from harness import Server, medians_in_turn, program, report, run_load
from loads import MEDIAN, blocking_calls, capnp_server

OBJECT_BYTES = 8


def objects_server(*flags):
    return Server(program("objects_work_server"), "--listen", "{}", *flags)


def round_trips(ours, peer):
    named, reference, chain, peers_chain, callback, peers_callback = (
        figures[MEDIAN] for figures in medians_in_turn(
            blocking_calls(ours, "objects_load", "named"),
            blocking_calls(ours, "objects_load", "reference"),
            *(blocking_calls(server, tool, way) for way in ("chain", "callback")
              for server, tool in [(ours, "objects_load"), (peer, "capnp_peer")]), rounds=3))
    report("a call on a reference", reference, named, "µs", at_most=1.1,
           note="beside a call on a named object")
    report("a chain of three calls", chain, peers_chain, "µs", at_most=1 / 3,
           note=f"{chain / reference:.2f} times one call on a reference")
    report("a callback that returns a value", callback, peers_callback, "µs", at_most=1 / 3,
           note="with the call that makes it")


def churn(ours, peer):
    def rate(server, tool):
        return lambda: [int(run_load(program(tool), "churn", 1, server.address)) / 1000]

    (mine,), (theirs,) = medians_in_turn(rate(ours, "objects_load"), rate(peer, "capnp_peer"),
                                         rounds=3)
    report("make, call once and release, 256 in flight", mine, theirs, "thousand/s", at_least=4)


def memory(count=1_000_000):
    with objects_server("--max-objects", count) as server:
        idle = server.status("VmRSS")
        run_load(program("objects_load"), "hold", count, server.address)
        each = (server.status("VmHWM") - idle) * 1024 / count - OBJECT_BYTES
    report("a million live objects, each", each, 256, "bytes", at_most=1, note="beside the limit")


with objects_server() as byname, capnp_server() as capabilities:
    round_trips(byname, capabilities)
    churn(byname, capabilities)
memory()
