"""Runs each test against byname's own server and against GrpcHost."""

import contextlib
import os
import sys
import uuid

import pytest
from server_process import BUILD

os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"
import grpc  # noqa: E402

# protoc's modules for gRPC's own .proto files lie in the package `grpc`, as grpcio's do.
sys.path.append(str(BUILD / "tests/grpc"))
grpc.__path__.append(str(BUILD / "tests/grpc/grpc"))
from fixture_server import FixtureServer  # noqa: E402


@pytest.fixture(scope="session", params=["asio", "grpc_host"])
def transport(request):
    return request.param


@pytest.fixture(scope="session")
def server(transport):
    """Shared by the tests. With one thread of each kind, a blocked one shows."""
    with FixtureServer(transport, "--io-threads", 1, "--worker-threads", 1) as running:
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
