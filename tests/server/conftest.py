"""A test that takes `server` or `start` runs against byname's own server and against GrpcHost."""

import contextlib
import fcntl
import uuid
from types import SimpleNamespace

import pytest
from certificates import Certificate
from fixture_server import FixtureServer
from operated import ALICE, BOB, OperatedServer


@pytest.fixture(scope="session", params=["asio", "grpc_host"])
def transport(request):
    return request.param


@pytest.fixture(scope="session", params=[1, 4], ids=["1 thread", "4 threads"])
def server(transport, request):
    """Shared by the tests. With one thread of each kind, a blocked one shows."""
    with FixtureServer(transport, "--io-threads", request.param, "--worker-threads", 1) as running:
        yield running


@pytest.fixture
def start(transport):
    """Starts a server of the test's own, with these flags."""
    with contextlib.ExitStack() as servers:
        yield lambda *flags: servers.enter_context(FixtureServer(transport, *flags))


@pytest.fixture
def key():
    """A mark, or a service name, that no other test uses."""
    return "k" + uuid.uuid4().hex


@pytest.fixture
def start_operated():
    """Starts operations_servers of the test's own, which must then exit cleanly."""
    with contextlib.ExitStack() as servers:
        yield lambda *flags, **options: servers.enter_context(
            OperatedServer("--grace", "100ms", *flags, **options))


@pytest.fixture
def gate(tmp_path):
    """operations_server's `wait_at` methods block at `gate.path` until `gate.open()`."""
    with open(tmp_path / "gate", "w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield SimpleNamespace(path=file.name, open=file.close)


@pytest.fixture
def tokens(tmp_path):
    path = tmp_path / "tokens"
    path.write_text(f"alice {ALICE} admin\nbob {BOB}\n")
    return path


@pytest.fixture
def authority(tmp_path):
    return Certificate(tmp_path, "authority")
