"""Makes a list of calls to the fixture's t.Load methods, all at once, from one stock client."""

import queue
import subprocess
from dataclasses import dataclass
from pathlib import Path

from reflected import connect
from server_process import program
from wire import varint

PATIENCE = 500


@dataclass
class Work:
    method: str
    request: int = 0
    reply: int = 0
    millis: int = 0

    @property
    def path(self):
        return "/%s/%s" % tuple(self.method.rsplit(".", 1))

    def head(self, number):
        """The request, but for the bytes of its padding."""
        return (b"\x08" + varint(number) + b"\x18" + varint(self.reply) + b"\x20"
                + varint(self.millis) + b"\x12" + varint(self.request))

    @property
    def reply_bytes(self):
        return 1 + len(varint(self.reply)) + self.reply


def grpcio(address, works):
    """Gives the failures."""
    outcomes = queue.SimpleQueue()

    def start(channel, number, work):
        call = channel.unary_unary(work.path, response_deserializer=len).future(
            work.head(number) + b"x" * work.request, timeout=PATIENCE)
        call.add_done_callback(lambda done: outcomes.put(
            done.details() if done.exception() else "" if done.result() == work.reply_bytes
            else "a wrong reply"))
        return call

    with connect(address) as channel:
        calls = [start(channel, number, work) for number, work in enumerate(works)]
        return list(filter(None, (outcomes.get() for _ in calls)))


def _run(command, works):
    lines = "".join(f"{work.path} {work.head(number).hex()} {work.request} {work.reply_bytes}\n"
                    for number, work in enumerate(works))
    done = subprocess.run(command, input=lines, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def grpcpp(address, works):
    return _run([program("stock_client"), address], works)


def grpc_js(address, works):
    return _run(["node", Path(__file__).with_name("stock_client.js"), address], works)


CLIENTS = grpcio, grpcpp, grpc_js
