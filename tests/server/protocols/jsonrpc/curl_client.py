"""Requests through the curl program."""

import json
import subprocess
from dataclasses import dataclass


@dataclass
class Response:
    status: int
    headers: dict  # and trailers
    text: str

    @property
    def json(self):
        return json.loads(self.text)

    @property
    def lines(self):
        return [json.loads(line) for line in self.text.splitlines()]


def request(method, params=(), id=1):
    return {**notification(method, params), "id": id}


def notification(method, params=()):
    return {"jsonrpc": "2.0", "method": method, "params": params}


class Curl:
    def __init__(self, address, version):
        self.address, self.version = address, version

    def fetch(self, path, *flags, body=b""):
        done = subprocess.run(
            ["curl", "-q", "-sS", "--noproxy", "*", "--max-time", "60", self.version, "-D",
             "/dev/stderr", *flags, f"http://{self.address}{path}"],
            input=body, capture_output=True)
        lines = done.stderr.decode().splitlines()
        assert done.returncode == 0, lines
        status = [line.split()[1] for line in lines if line.startswith("HTTP/")][-1]
        headers = dict(line.split(": ", 1) for line in lines if ": " in line)
        return Response(int(status), headers, done.stdout.decode())

    def post(self, path, body, *headers, content_type="application/json"):
        """`body` is bytes, or a value to send as JSON."""
        flags = [f"-H{line}" for line in (f"content-type:{content_type}", *headers)]
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        return self.fetch(path, "--data-binary", "@-", *flags, body=data)

    def call(self, name, arguments=(), *headers):
        return self.post(f"/rpc/{name}", arguments, *headers)

    def rpc(self, body, *headers):
        return self.post("/rpc", body, *headers)
