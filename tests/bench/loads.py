"""The servers that suites share, and checked load for them."""

import functools
import re
import struct
import subprocess
import sys
from pathlib import Path

from harness import BUILD, LOAD_CORE, Server, program, run_load

GRPC_HEADERS = ["-H", "content-type: application/grpc", "-H", "te: trailers"]
# The peer's best: glibc neither trims its heap nor maps large blocks afresh.
TUNED_MALLOC = {"MALLOC_TRIM_THRESHOLD_": str(1 << 30), "MALLOC_MMAP_THRESHOLD_": str(32 << 20)}
SOCKET_ECHO = Path(__file__).with_name("socket_echo.py")
# The places in what `blocking_calls` measures.
CALLS, MEDIAN, P99, BOTH_CPU, SERVER_CPU = range(5)


def work_server(*flags, **options):
    return Server(program("work_server"), "--listen", "{}", *flags, **options)


def peer_server(api="queue", *more, **options):
    return Server(program("peer_server"), "{}", api, *more, env=TUNED_MALLOC, **options)


def capnp_server():
    return Server(program("capnp_peer"), "serve", "{}")


def bare_echo_server(size):
    return Server(sys.executable, SOCKET_ECHO, "serve", "{}", size)


def bare_echoes(server, size):
    """Returns how many were made in a second."""
    return int(run_load(sys.executable, SOCKET_ECHO, "load", server.address, size))


def over_shared_memory(server):
    return server.address.replace("unix:", "shm:", 1)


def blocking_calls(server, tool, way, *more, address=None, seconds=1, core=LOAD_CORE):
    """A measurement for `medians_in_turn`: calls by a tool that times them."""
    def measure():
        before = server.cpu_seconds()
        output = run_load(program(tool), way, seconds, address or server.address, *more, core=core)
        made, median, p99, client_cpu = map(float, output.split())
        server_cpu = (server.cpu_seconds() - before) / made * 1e6
        return made, median, p99, client_cpu + server_cpu, server_cpu
    return measure


@functools.cache
def _samples():
    folder = BUILD / "samples"
    folder.mkdir(exist_ok=True)
    subprocess.run([program("write_samples"), folder], check=True)
    return folder


def sample(name):
    """The stem of a request and its reply, such as "add.byname", "add.json" or "add.peer"."""
    return str(_samples() / name)


def framed(name):
    """A file that holds the sample's request as a gRPC message."""
    message = Path(sample(name) + ".request").read_bytes()
    path = Path(sample(name) + ".framed")
    path.write_bytes(struct.pack(">BI", 0, len(message)) + message)
    return path


def h2load(url, body, reply_size, connections, in_flight, seconds, *flags):
    """Returns the calls made. It cannot see grpc-status, so it checks how much data came back."""
    output = run_load("h2load", "-D", f"{round(seconds * 1000)}ms", "-c", connections, "-m",
                      in_flight, "-d", body, *flags, url)
    calls, failed = map(int, re.search(r"(\d+) succeeded, (\d+) failed", output).groups())
    received = int(re.search(r"\((\d+)\) data", output)[1])
    if failed or calls == 0 or received < calls * reply_size:
        raise RuntimeError(f"wrong answers from {url}:\n{output}")
    return calls


def h2load_grpc(server, path, name, connections=8, in_flight=32, seconds=1.5, flags=(),
                scheme="http"):
    """A load for `Server.cost`."""
    reply_size = 5 + Path(sample(name) + ".reply").stat().st_size
    return lambda: h2load(f"{scheme}://{server.address}{path}", framed(name), reply_size,
                          connections, in_flight, seconds, *GRPC_HEADERS, *flags)


def h2load_mix(server, slow_path, seconds=1):
    """A load for `Server.cost`: adds at 8 × 32, of which one in twenty goes to `slow_path`."""
    quick = [f"http://{server.address}/bench.Work/add"] * 19
    return h2load_grpc(server, slow_path, "add.byname", seconds=seconds, flags=quick)


def grpcpp(server, path, name, connections=8, in_flight=32, seconds=1.5, rate=None):
    """Returns the calls made, and their median and p99 latency in microseconds."""
    shape = [connections, in_flight, seconds, *([rate] if rate else [])]
    calls, median, p99 = run_load(program("grpc_load"), server.address, path, sample(name),
                                  *shape).split()
    return int(calls), float(median), float(p99)
