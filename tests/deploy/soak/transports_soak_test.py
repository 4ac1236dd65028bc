"""Objects, callbacks, large messages and slow readers on every transport at once, in a server with
little room, while clients are killed. soak_client checks each answer."""

import contextlib
import itertools
import random
import select
import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import byname
import pytest
from certificates import Certificate
from server_process import PATIENCE, SANITIZED, program, wait_until
from soaking import SECONDS, check_that_nothing_builds_up, soak_server

HELD_BYTES = 4 << 20


@contextlib.contextmanager
def started(address: str, seed: int, seconds: float, ca: Path | None) -> Iterator[subprocess.Popen]:
    command = [program("soak_client"), address, str(seed), str(seconds), *([ca] if ca else [])]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          text=True) as client:
        try:
            yield client
        finally:
            client.kill()


def kill_one_at_work(address: str, seed: int, ca: Path | None) -> None:
    with started(address, seed, 10 * PATIENCE, ca) as client:
        assert select.select([client.stdout], [], [], 4 * PATIENCE)[0], address
        time.sleep(random.Random(seed).uniform(0, 0.3))
        client.kill()
        assert (client.communicate()[1], client.returncode) == ("", -signal.SIGKILL), address


def load(addresses: list[str], seeds: range, ca: Path | None) -> None:
    """One client on each transport works to the end. Beside them, one after another is killed."""
    end = time.monotonic() + SECONDS
    with contextlib.ExitStack() as stack:
        survivors = [stack.enter_context(started(address, seed, SECONDS, ca))
                     for address, seed in zip(addresses, seeds)]
        for killed, address in enumerate(itertools.cycle(addresses)):
            if killed >= len(addresses) and time.monotonic() > end:
                break
            kill_one_at_work(address, 100_000 * seeds.stop + killed, ca)
        for client in survivors:
            errors = client.communicate(timeout=4 * PATIENCE)[1]
            assert (errors, client.returncode) == ("", 0), client.args


@pytest.mark.parametrize("tls", [False, True], ids=["plain", "tls"])
def test_a_full_server_answers_every_client_rightly_and_keeps_nothing(tls, tmp_path_factory):
    folder = tmp_path_factory.mktemp("soak")
    authority, socket = Certificate(folder, "authority"), folder / "socket"
    ca = authority.path if tls else None
    with soak_server("--listen", "127.0.0.1:0", "--listen", f"unix:{socket}",
                     "--max-held-bytes", HELD_BYTES, "--max-message-bytes", "1MiB",
                     *(authority.issue_for_loopback().flags() if tls else [])) as server:
        addresses = [server.address, f"unix:{socket}", f"shm:{socket}"]
        idle = server.memory("VmRSS")
        check_that_nothing_builds_up(server, lambda seeds: load(addresses, seeds, ca))
        # The allowance that docs/operations.md gives.
        assert SANITIZED or server.memory("VmHWM") < idle + 1.5 * HELD_BYTES + (64 << 20)
        assert "memfd:" not in Path(f"/proc/{server.process.pid}/maps").read_text()
        for cause in ("released", "disconnected"):
            assert server.metric(f'byname_object_releases_total{{cause="{cause}"}}'), cause
        with byname.connect(server.address, tls_ca=ca) as client:
            wait_until(lambda: client.test.Probe.alive() == 0)
            assert client.test.Probe.overlaps() == 0
