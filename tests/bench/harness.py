"""What benchmark suites share: pinned processes, CPU time, and the table of results."""

import contextlib
import json
import os
import socket
import statistics
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BYNAME_BUILD", ROOT / "build/release"))
SERVER_CORE, LOAD_CORE = (sorted(os.sched_getaffinity(0)) * 2)[:2]
BOTH_CORES = f"{SERVER_CORE},{LOAD_CORE}"


def program(name):
    product = BUILD / "bin" / name
    return str(product if product.exists() else BUILD / "tests/bin" / name)


def pinned(core, command):
    return ["taskset", "-c", str(core), *map(str, command)]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    """A server on its own core, or on `cores`. "{}" in its command stands for its address,
    which is a free TCP port or else `socket_file`."""

    def __init__(self, *command, env=None, cores=SERVER_CORE, socket_file=None):
        self.port = free_port()
        self._socket_file = socket_file
        self.address = f"unix:{socket_file}" if socket_file else f"127.0.0.1:{self.port}"
        words = [str(word).replace("{}", self.address) for word in command]
        env = {**os.environ, "BYNAME_ADMIN_LISTEN": "127.0.0.1:0", "BYNAME_LOG_LEVEL": "warn",
               **(env or {})}
        self.process = subprocess.Popen(
            pinned(cores, words), env=env, stdout=subprocess.DEVNULL)

    def __enter__(self):
        for _ in range(500):
            family = socket.AF_UNIX if self._socket_file else socket.AF_INET
            with contextlib.suppress(OSError), socket.socket(family) as probe:
                probe.connect(self._socket_file or ("127.0.0.1", self.port))
                return self
            time.sleep(0.01)
        self.__exit__()
        raise RuntimeError(f"{self.process.args} did not start")

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def cpu_seconds(self):
        """User plus system time so far, by the clock that clock_getcpuclockid would give."""
        return time.clock_gettime(~self.process.pid << 3 | 2)

    def status(self, key):
        """A number from /proc/PID/status, such as VmRSS in KiB or Threads."""
        lines = Path(f"/proc/{self.process.pid}/status").read_text().splitlines()
        return int(next(line for line in lines if line.startswith(key + ":")).split()[1])

    def cost(self, load, rounds=3):
        """Median microseconds of server CPU a call, and calls a second. `load` counts its calls."""
        costs, rates = [], []
        for _ in range(rounds):
            cpu, start = self.cpu_seconds(), time.monotonic()
            calls = load()
            rates.append(calls / (time.monotonic() - start))
            costs.append((self.cpu_seconds() - cpu) / calls * 1e6)
        return statistics.median(costs), statistics.median(rates)


def medians_in_turn(*measurements, rounds=5):
    """Each measurement's median figures. They take turns, so that drift falls on all alike."""
    results = [[measure() for measure in measurements] for _ in range(rounds)]
    return [tuple(map(statistics.median, zip(*figures))) for figures in zip(*results)]


def run_load(*command, timeout=60, pin=True, core=LOAD_CORE):
    """Runs a load tool on the other core, and returns what it printed."""
    return subprocess.run(pinned(core, command) if pin else command, check=True, text=True,
                          timeout=timeout, stdout=subprocess.PIPE).stdout


def micro(name, pin=True):
    """Runs a Google Benchmark program. Returns each benchmark's median nanoseconds, by name."""
    output = run_load(program(name), "--benchmark_format=json", "--benchmark_repetitions=15",
                      "--benchmark_min_time=0.025", "--benchmark_enable_random_interleaving=true",
                      timeout=600, pin=pin)
    results = json.loads(output)["benchmarks"]
    failures = [row["error_message"] for row in results if row.get("error_occurred")]
    if failures:
        raise RuntimeError(f"{name}: {failures[0]}")
    return {row["run_name"]: row["real_time"] for row in results
            if row.get("aggregate_name") == "median"}


def report(work, ours, peer, unit, at_most=None, at_least=None, note=""):
    """Prints one row. The bounds are on ours / peer."""
    ratio = ours / peer
    target, met = "", ""
    if at_most is not None or at_least is not None:
        target = f"≤ {at_most:.3g}" if at_most is not None else f"≥ {at_least:.3g}"
        held = ratio <= at_most if at_most is not None else ratio >= at_least
        met = "met" if held else "MISSED"
    print(f"| {work} | {ours:,.4g} {unit} | {peer:,.4g} {unit} | {ratio:.3g} | {target} | {met} "
          f"| {note} |", flush=True)
