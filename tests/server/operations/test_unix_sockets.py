"""A server that listens on a Unix socket."""

import http.client
import json
import socket
import stat
import tempfile
from pathlib import Path

import grpc
import pytest
from operated import refusal_to_start
from server_process import PATIENCE


@pytest.fixture
def path():
    # pytest's own folders can be too long for a socket.
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder) / "desk.sock"


def over_http(path: Path, target: str, body: str | None = None) -> bytes:
    web = http.client.HTTPConnection("localhost", timeout=PATIENCE)
    web.sock = socket.socket(socket.AF_UNIX)
    web.sock.connect(str(path))
    web.request("POST" if body else "GET", target, body, {"content-type": "application/json"})
    with web.sock, web.getresponse() as response:
        return response.read()


def adds(path: Path) -> bool:
    return json.loads(over_http(path, "/rpc/ops.Desk.add", "[2, 3]")) == 5


@pytest.mark.parametrize("prefix", ["unix:", "unix://"])
def test_every_protocol_is_served_with_no_tokens_as_on_loopback(start, path, prefix):
    server = start("--listen", f"{prefix}{path}", "--admin-listen", f"unix:{path}2")
    assert adds(path)
    assert b"<html" in over_http(path, "/")
    assert b"byname_" in over_http(Path(f"{path}2"), "/metrics")
    with grpc.insecure_channel(server.address) as channel:
        check = channel.unary_unary("/grpc.health.v1.Health/Check")
        assert check(b"", timeout=PATIENCE) == b"\x08\x01"


def test_the_file_is_its_owners_alone_and_goes_with_the_server(start, path):
    server = start("--listen", f"unix:{path}")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    server.stop()
    assert not path.exists()


def test_a_stale_file_is_replaced_and_a_live_one_never(start, path):
    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind(str(path))
    start("--listen", f"unix:{path}")
    assert "in use" in refusal_to_start("--listen", f"unix:{path}")
    assert adds(path)


def test_a_server_leaves_the_file_of_one_that_took_its_path(start, path):
    first = start("--listen", f"unix:{path}")
    path.unlink()
    start("--listen", f"unix:{path}")
    first.stop()
    assert adds(path)


def test_another_kind_of_file_is_kept(path):
    path.write_text("notes")
    assert "no socket" in refusal_to_start("--listen", f"unix:{path}")
    assert path.read_text() == "notes"


@pytest.mark.parametrize("bad, reason", [
    ("", "from 1 to 107 bytes"), ("x" * 108, "from 1 to 107 bytes"), ("/no/folder/s", "No such")])
def test_a_bad_path_is_explained(bad, reason):
    assert reason in refusal_to_start("--listen", f"unix:{bad}")
