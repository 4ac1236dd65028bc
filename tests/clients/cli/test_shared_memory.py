"""The command over shm:PATH, and each end of shared memory beside a peer that misbehaves."""

import contextlib
import fcntl
import json
import mmap
import os
import random
import socket
import struct
import subprocess
import tempfile
import threading
from pathlib import Path

import pytest
from certificates import Certificate
from operated import OperatedServer
from raw_http2 import PREFACE
from server_process import PATIENCE, wait_until

from command import BYNAME, run
from wire import connect

UNAVAILABLE = 78
GREETING = b"\1byname shm 1\r\n\r\n"
# The layout of a ring, and the places of the two in the shared memory.
WRITTEN, READ, BYTES, CAPACITY = 0, 128, 384, 256 << 10
TO_SERVER, TO_CLIENT, SIZE = 0, BYTES + CAPACITY, 2 * (BYTES + CAPACITY)
SETTINGS_FRAME, PING_FRAME = b"\0\0\0\4\0\0\0\0\0", b"\0\0\x08\6\0\0\0\0\0" + bytes(8)


@pytest.fixture
def path():
    # pytest's own folders can be too long for a socket.
    with tempfile.TemporaryDirectory() as folder:
        yield f"{folder}/desk.sock"


@pytest.fixture
def server(path):
    with OperatedServer("--listen", f"unix:{path}", "--io-threads", 2) as running:
        yield running


def adds(path, *flags):
    return run("call", *flags, f"shm:{path}", "ops.Desk.add", "2", "3").stdout == "5\n"


def mappings(server):
    return Path(f"/proc/{server.process.pid}/maps").read_text().count("memfd:byname")


class RawClient(contextlib.ExitStack):
    def __init__(self, path):
        super().__init__()
        self.socket = self.enter_context(socket.socket(socket.AF_UNIX))
        self.socket.settimeout(PATIENCE)
        self.socket.connect(path)
        self.socket.sendall(GREETING)
        _, (self.file,), _, _ = socket.recv_fds(self.socket, 1, 1)
        self.callback(os.close, self.file)
        self.memory = self.enter_context(mmap.mmap(self.file, SIZE))
        self.written = 0

    def set_count(self, place, count):
        struct.pack_into("Q", self.memory, place, count % 2**64)

    def wake_server(self):
        with contextlib.suppress(ConnectionError):
            self.socket.send(b"\0")

    def write(self, data):
        start = TO_SERVER + BYTES + self.written
        self.memory[start:start + len(data)] = data
        self.written += len(data)
        self.set_count(TO_SERVER + WRITTEN, self.written)
        self.wake_server()

    def wait_to_be_closed(self):
        with contextlib.suppress(ConnectionError):
            while self.socket.recv(64):
                pass


def test_the_command_calls_with_messages_of_many_rings(server, path, tmp_path):
    text = random.Random(1).randbytes(1 << 20).hex()
    (tmp_path / "request").write_text(json.dumps({"text": text}))
    echoed = run("call", f"shm:{path}", "ops.Desk.echo", "--data", tmp_path / "request")
    assert json.loads(echoed.stdout) == text
    wait_until(lambda: mappings(server) == 0)


def test_tls_runs_over_it(path, tmp_path):
    authority = Certificate(tmp_path, "authority")
    with OperatedServer("--listen", f"unix:{path}", *authority.issue_for_loopback().flags()):
        assert adds(path, "--ca", authority.path)


def test_a_tcp_port_gives_no_memory():
    with OperatedServer() as server, connect(server.address) as peer:
        peer.sendall(GREETING)
        assert peer.recv(64).startswith(b"HTTP/1.1 400")


def test_the_memory_cannot_be_resized(server, path):
    with RawClient(path) as client:
        for size in (0, 2 * SIZE):
            with pytest.raises(PermissionError):
                os.ftruncate(client.file, size)


@pytest.mark.parametrize("count", [CAPACITY + 100, -1, 2**63])
def test_an_impossible_count_of_bytes_written_ends_only_that_connection(server, path, count):
    with RawClient(path) as client:
        client.set_count(TO_SERVER + WRITTEN, count)
        client.wake_server()
        client.wait_to_be_closed()
    assert adds(path)


def test_an_impossible_count_of_bytes_read_ends_only_that_connection(server, path):
    request = b"POST /rpc/ops.Desk.fill HTTP/1.1\r\nhost: localhost\r\ncontent-length: 9\r\n" \
              b"content-type: application/json\r\n\r\n[1000000]"
    with RawClient(path) as client:
        client.set_count(TO_CLIENT + READ, 2**40)
        client.write(request)
        client.wait_to_be_closed()
    assert adds(path)


def test_clients_that_scribble_and_leave_cost_the_server_nothing(server, path):
    chance = random.Random(2)
    for _ in range(50):
        with RawClient(path) as client:
            client.write(PREFACE + SETTINGS_FRAME)
            for _ in range(20):
                ring = chance.choice([TO_SERVER, TO_CLIENT])
                client.memory[ring + chance.choice([0, 1, 2, 7, 128, 130, 256, 260, 420])] = \
                    chance.randrange(256)
                client.wake_server()
                if chance.random() < 0.5:
                    client.write(PING_FRAME)
    assert adds(path)
    wait_until(lambda: mappings(server) == 0)


def test_a_killed_client_loses_its_call_and_its_memory(server, path):
    words = [BYNAME, "call", f"shm:{path}", "ops.Desk.tick", "1000000", "1"]
    with subprocess.Popen(words, stdout=subprocess.PIPE) as caller:
        assert caller.stdout.read(1) and mappings(server) == 1
        caller.kill()
    wait_until(lambda: mappings(server) == 0 and server.metric("byname_calls_in_flight") == 0)


def test_a_killed_server_ends_the_call(path):
    server = OperatedServer("--listen", f"unix:{path}")
    words = [BYNAME, "call", f"shm:{path}", "ops.Desk.tick", "1000000", "1"]
    with subprocess.Popen(words, stdout=subprocess.PIPE) as caller:
        assert caller.stdout.read(1)
        server.process.kill()
        caller.communicate(timeout=PATIENCE)
    server.process.wait()
    assert caller.returncode == UNAVAILABLE


@contextlib.contextmanager
def faulty_server(path, size=SIZE, seals=fcntl.F_SEAL_SHRINK, written=0, gives_memory=True):
    def serve():
        with contextlib.suppress(OSError), contextlib.ExitStack() as peers:
            while True:
                peer = peers.enter_context(listener.accept()[0])
                peer.recv(len(GREETING))
                socket.send_fds(peer, [b"\0"], [memory.fileno()] if gives_memory else [])

    with socket.create_server(path, family=socket.AF_UNIX) as listener, \
            open(os.memfd_create("faulty", os.MFD_ALLOW_SEALING), "wb") as memory:
        os.pwrite(memory.fileno(), struct.pack("Q", written), TO_CLIENT + WRITTEN)
        memory.truncate(size)
        fcntl.fcntl(memory, fcntl.F_ADD_SEALS, seals)
        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield
        finally:
            listener.shutdown(socket.SHUT_RDWR)
            thread.join()


@pytest.mark.parametrize("fault, words", [
    ({"gives_memory": False}, "gave no shared memory; try unix:"),
    ({"seals": 0}, "cannot be used"),
    ({"size": 4096}, "cannot be used"),
    ({"written": CAPACITY + 1}, "was damaged")])
def test_a_faulty_server_is_an_error_that_names_the_fault(path, fault, words):
    with faulty_server(path, **fault):
        assert words in run("list", f"shm:{path}", code=UNAVAILABLE).stderr
