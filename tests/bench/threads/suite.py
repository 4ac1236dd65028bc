"""Where methods run: two I/O threads on one object, and quick methods among slow ones."""

from harness import BOTH_CORES, medians_in_turn, report
from loads import h2load_grpc, h2load_mix, peer_server, work_server


def cost(server, load):
    return lambda: server.cost(load, rounds=1)


def two_threads():
    with (work_server("--io-threads", 2, cores=BOTH_CORES) as ours,
          peer_server("queue", cores=BOTH_CORES) as queue,
          peer_server("callback", cores=BOTH_CORES) as callback):
        mine, *others = medians_in_turn(
            cost(ours, h2load_grpc(ours, "/bench.Work/add", "add.byname", seconds=1)),
            *(cost(peer, h2load_grpc(peer, "/peer.Work/Add", "add.peer", seconds=1))
              for peer in (queue, callback)))
    report("add from h2load, 8 × 32, two I/O threads on one default object", mine[0],
           min(others)[0], "µs", at_most=1 / 4,
           note=f"{mine[1]:,.0f} against {min(others)[1]:,.0f} calls a second")


def mixes():
    with work_server() as ours:
        for path, slow in [("/bench.Work/add_computing", "computes for 200 µs on the same object"),
                           ("/bench.Disk/add", "sleeps for 200 µs on another")]:
            mixed, quick, alone = medians_in_turn(
                cost(ours, h2load_mix(ours, path)),
                cost(ours, h2load_grpc(ours, "/bench.Work/add", "add.byname", seconds=1)),
                cost(ours, h2load_grpc(ours, path, "add.byname", seconds=1)))
            report(f"add, where one call in 20 {slow}", mixed[0], (19 * quick[0] + alone[0]) / 20,
                   "µs", note=f"beside the same calls made apart; {mixed[1]:,.0f} calls a second")


two_threads()
mixes()
