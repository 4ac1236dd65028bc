"""The server as a process: its signals, descriptors, stacks and workers."""

import os
import resource
import signal
import subprocess
from pathlib import Path

import pytest
from server_process import PATIENCE, SANITIZED, ServerProcess, killed_by, program, wait_until
from wire import Wire


def in_namespaces(*options: str, setup: str = "true") -> ServerProcess:
    """The server in namespaces of its own, as in a container."""
    command = ["--user", "--map-root-user", *options, "sh", "-c"]
    if SANITIZED or subprocess.run(["unshare", *command, setup]).returncode != 0:
        pytest.skip("this machine or build allows no such namespaces")
    return ServerProcess("/usr/bin/unshare", *command, f'{setup} && exec "$0" "$@"',
                         program("operations_server"), "--worker-threads", 2,
                         "--drain-delay", "60s" if "--pid" in options else 0,
                         "--grace", "60s" if "--pid" in options else "100ms")


@pytest.mark.parametrize("first", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("second", [signal.SIGINT, signal.SIGTERM])
def test_a_second_signal_ends_the_process_at_once(first: int, second: int) -> None:
    server = ServerProcess("operations_server", "--drain-delay", "60s", "--grace", "60s")
    try:
        server.process.send_signal(first)
        server.wait_for_output("draining")
        server.process.send_signal(second)
        assert server.process.wait(PATIENCE) in killed_by(second)
    finally:
        server.process.kill()


def test_a_second_signal_ends_a_containers_first_process() -> None:
    server = in_namespaces("--pid", "--fork", "--kill-child")
    try:
        parent = server.process.pid
        first_process = int(Path(f"/proc/{parent}/task/{parent}/children").read_text())
        os.kill(first_process, signal.SIGTERM)
        server.wait_for_output("draining")
        os.kill(first_process, signal.SIGTERM)
        assert server.process.wait(PATIENCE) == 128 + signal.SIGTERM
    finally:
        server.process.kill()


def test_a_child_process_inherits_no_descriptor(start) -> None:
    server = start("--listen", "localhost:0")
    inherited = Wire(server.address).call("ops.Process.descriptors_of_child").result
    assert inherited.split() == ["0", "1", "2"]


@pytest.mark.skipif(SANITIZED, reason="a sanitizer's frames are larger")
@pytest.mark.parametrize("limit", [resource.RLIM_INFINITY, 1 << 20])
@pytest.mark.parametrize("service", ["ops.Process", "ops.Pinned"])
@pytest.mark.parametrize("method", ["use_stack", "use_stack_inline"])
def test_a_method_has_8_mib_of_stack(start, limit: int, service: str, method: str) -> None:
    hard = resource.getrlimit(resource.RLIMIT_STACK)[1]
    if limit == resource.RLIM_INFINITY:
        limit = hard
    server = start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_STACK, (limit, hard)))
    assert Wire(server.address).call(f"{service}.{method}", mib=8).result == 8


@pytest.fixture(params=["with /proc", "without /proc"])
def pool_server(request):
    setup = "mount -t tmpfs none /proc"
    with (in_namespaces("--mount", setup=setup) if request.param == "without /proc"
          else ServerProcess("operations_server", "--worker-threads", 2)) as server:
        yield server


def test_calls_that_compute_do_not_fill_the_pool(pool_server) -> None:
    wire = Wire(pool_server.address)
    calls = [wire.start("ops.Process.compute", millis=2) for _ in range(300)]
    assert all(call.wait().code == "OK" for call in calls)
    assert pool_server.metric("byname_workers") < 64


def test_blocked_calls_all_get_a_worker(pool_server) -> None:
    wire = Wire(pool_server.address)
    for _ in range(100):
        wire.start("ops.Parallel.nap", millis=60_000)
    wait_until(lambda: pool_server.metric("byname_workers") >= 100)
