"""Runs each test against byname's own server and against GrpcHost."""

import contextlib
import uuid

import pytest
from fixture_server import FixtureServer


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
