"""What the soaks share: their length, their server, and what must hold once a load has ended."""

import os
from collections.abc import Callable

from server_process import SANITIZED, ServerProcess, wait_until

#: The length of one round of load.
SECONDS = float(os.environ.get("BYNAME_SOAK_SECONDS", 2))


def soak_server(*flags: object) -> ServerProcess:
    return ServerProcess("soak_server", "--io-threads", 3, *flags)


def at_rest(server: ServerProcess) -> tuple[float, float]:
    """Returns the descriptors and the memory outside the pools, once all is quiet."""
    for gauge in ("calls_in_flight", "queued_calls", "connections", "held_bytes",
                  'objects{class="test.Counter"}'):
        wait_until(lambda: server.metric("byname_" + gauge) == 0)
    return (server.metric("process_open_fds"),
            server.metric("process_resident_memory_bytes") - server.metric("byname_pool_bytes"))


def check_that_nothing_builds_up(server: ServerProcess, load: Callable[[range], None]) -> None:
    """Runs two rounds of `load`, each with six seeds. The first fills the pools and the heap."""
    load(range(6))
    descriptors, memory = at_rest(server)
    load(range(6, 12))
    later_descriptors, later_memory = at_rest(server)
    assert later_descriptors <= descriptors + 2
    assert SANITIZED or later_memory < 1.25 * memory + (16 << 20)
