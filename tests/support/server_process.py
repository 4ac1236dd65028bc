"""Starts a program that calls byname::serve, on free loopback ports, for a test."""

import json
import os
import re
import resource
import signal
import socket
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BYNAME_BUILD", ROOT / "build/release"))
# A sanitizer holds on to freed memory, so sizes and caps mean nothing under one.
SANITIZED = BUILD.name in ("asan", "tsan")
#: The seconds that any event may take on a busy machine. The server's own timeouts are longer by
#: default, so that none of them can be what brings the event about.
PATIENCE = 60 if SANITIZED else 25


def program(name):
    product = BUILD / "bin" / name
    return str(product if product.exists() else BUILD / "tests/bin" / name)


def free_address() -> str:
    """For a program that cannot pick a port and say which."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"127.0.0.1:{probe.getsockname()[1]}"


def fetch(url: str, body: object = None, headers: dict[str, str] | None = None) -> str:
    """A GET, or a POST of `body` as JSON, through no proxy. An error status raises HTTPError."""
    request = urllib.request.Request(url, None if body is None else json.dumps(body).encode(),
                                     {"content-type": "application/json", **(headers or {})})
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(request, timeout=PATIENCE) as response:
        return response.read().decode()


def killed_by(number):
    """A server's exit status after a second signal. TSan defers the one that its handler raises."""
    return (-number, 128 + number) if SANITIZED else (-number,)


def wait_until(condition, seconds=PATIENCE):
    """Returns the condition's first true value, or fails."""
    end = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < end, "the condition never came true"
        time.sleep(0.005)
    return value


def settled(read):
    """The value of a growing count once it pauses. A busy machine may give one that is too low."""
    def unchanged():
        before = read()
        time.sleep(0.1)
        return read() == before and before
    return wait_until(unchanged, 4 * PATIENCE)


class ServerProcess:
    """A running server. As a context manager it also checks that the server then exits cleanly."""

    def __init__(self, name, *flags, env=None, **popen_options):
        self._output = tempfile.NamedTemporaryFile("ab")
        defaults = {"BYNAME_LISTEN": "127.0.0.1:0", "BYNAME_ADMIN_LISTEN": "127.0.0.1:0",
                    "BYNAME_GRACE": "1s"}
        self.process = subprocess.Popen(
            [program(name), *map(str, flags)], env={**os.environ, **defaults, **(env or {})},
            stdout=self._output, stderr=self._output, **popen_options)
        banner = self.wait_for_output(
            r'Listening on ([^\s";]+)[\n";] ?(?:[Mm]etrics on http://([^/]+))?')
        self.address, self.admin_address = banner.groups()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        assert self.stop() == 0, self.output()

    def memory(self, kind):
        """A line of the kernel's account of it, such as VmRSS, in bytes."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(rf"{kind}:\s*(\d+) kB", status)[1]) << 10

    def cap_memory(self, room=1 << 30):
        """Makes any allocation fail that would add more than `room`, thread stacks included."""
        if not SANITIZED:
            cap = self.memory("VmData") + room
            resource.prlimit(self.process.pid, resource.RLIMIT_DATA, (cap, cap))

    def output(self):
        """All that it has printed and logged."""
        return Path(self._output.name).read_text(errors="replace")

    def wait_for_output(self, pattern):
        def found():
            exited = self.process.poll() is not None
            match = re.search(pattern, self.output())
            assert match or not exited, self.output()
            return match
        return wait_until(found)

    def stop(self):
        """Sends SIGTERM, and returns the exit code."""
        self.process.send_signal(signal.SIGTERM)
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()

    def metrics_text(self):
        return fetch(f"http://{self.admin_address}/metrics")

    def metric(self, series):
        """One series' value, such as 'byname_dispatches_total{path="lookup"}'; 0 if absent."""
        values = dict(line.rpartition(" ")[::2] for line in self.metrics_text().splitlines())
        return float(values.get(series, 0))

    def refusals(self, cause):
        return self.metric(f'byname_refusals_total{{cause="{cause}"}}')
