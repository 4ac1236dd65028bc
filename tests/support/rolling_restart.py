"""Three replicas of a server behind deploy/haproxy.cfg, restarted one by one under load."""

import contextlib
import json
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from server_process import ROOT, ServerProcess, fetch, free_address, wait_until
from wire import prefixed

GRPC_JSON = ["-H", "content-type: application/grpc", "-H", "byname-format: json",
             "-H", "te: trailers"]
ADD = "demo.Calculator.add"


def post(address, name, /, **arguments):
    return json.loads(fetch(f"http://{address}/rpc/{name}", arguments))


def added_by(replica):
    return replica.metric(f'byname_calls_total{{method="{ADD}",code="OK"}}')


class Cluster(contextlib.ExitStack):
    def __init__(self, program="byname-demo"):
        super().__init__()
        self._program = program

    def __enter__(self):
        self.address = free_address()
        self.replicas = [self._start() for _ in range(3)]
        settings = {"LISTEN": self.address, "CHECK_INTERVAL": "100ms"}
        for number, replica in enumerate(self.replicas, 1):
            settings[f"REPLICA_{number}"] = replica.address
            settings[f"ADMIN_PORT_{number}"] = replica.admin_address.rpartition(":")[2]
        proxy = self.enter_context(subprocess.Popen(
            ["/usr/sbin/haproxy", "-q", "-db", "-n", "500", "-f", ROOT / "deploy/haproxy.cfg"],
            env=settings))
        self.callback(proxy.kill)
        wait_until(self._answers)
        return self

    def _start(self, *flags):
        replica = ServerProcess(self._program, "--drain-delay", "1s", "--grace", "60s", *flags)
        self.callback(replica.process.kill)
        return replica

    def _answers(self):
        with contextlib.suppress(OSError):
            return post(self.address, "byname.v1.Dispatcher.List")["services"]

    def restart_each(self):
        """Goes on to the next replica only when the new one has been given calls."""
        for index, old in enumerate(self.replicas):
            wait_until(lambda: added_by(old))
            assert old.stop() == 0 and "grace period" not in old.output(), old.output()
            new = self._start("--listen", old.address, "--admin-listen", old.admin_address)
            self.replicas[index] = new
            wait_until(lambda: added_by(new))

    def load_by_id(self, calls=2000):
        """A load of gRPC calls, by an id from the first replica. It returns (made, lost)."""
        method = post(self.replicas[0].address, "byname.v1.Dispatcher.Resolve", name=ADD)["method"]
        text = json.dumps({"id": method["id"], "json": '{"a":2,"b":3}'}).encode()
        body = self.enter_context(tempfile.NamedTemporaryFile(buffering=0))
        body.write(prefixed(text))
        url = f"http://{self.address}/byname.v1.Dispatcher/Call"
        reply = subprocess.run(["curl", "-s", "--noproxy", "*", "--http2-prior-knowledge",
                                *GRPC_JSON, "--data-binary", f"@{body.name}", url],
                               check=True, capture_output=True).stdout
        assert "5" in json.loads(reply[5:])["json"]

        def load():
            output = subprocess.run(
                ["h2load", "-n", str(calls), "-c", "4", "-m", "16", "-d", body.name, *GRPC_JSON,
                 url], check=True, capture_output=True, text=True, timeout=60).stdout
            # A call that fails has no message, or has the proxy's page and an error status.
            answered = int(re.search(r"\((\d+)\) data", output)[1]) // len(reply)
            return calls, calls - min(answered, int(re.search(r"(\d+) succeeded", output)[1]))
        return load

    def restart_under(self, *loads, at_least=0):
        """Repeats each load during rounds of restarts. Returns the calls made, and those lost."""
        results, over = [], Event()

        def repeat(load):
            while not over.is_set():
                results.append(load())

        with ThreadPoolExecutor() as threads:
            running = [threads.submit(repeat, load) for load in loads]
            try:
                self.restart_each()
                while sum(made for made, _ in results) < at_least:
                    self.restart_each()
            finally:
                over.set()
                for each in running:
                    each.result()
        return tuple(map(sum, zip(*results)))
