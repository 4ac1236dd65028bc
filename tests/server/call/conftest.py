"""Runs each test that takes a `carrier` once for every way that a call can reach a server."""

import contextlib
import functools

import pytest
from fixture_server import FixtureServer

from carriers import WAYS


def pytest_generate_tests(metafunc):
    """`@pytest.mark.ways("a", "b")` keeps the ways whose names have either word."""
    if "way" in metafunc.fixturenames:
        only = metafunc.definition.get_closest_marker("ways")
        metafunc.parametrize("way", [way for way in WAYS
                                     if not only or set(only.args) & set(way.split("-"))])


@pytest.fixture(scope="session", params=[1, 4], ids=["1 thread", "4 threads"])
def server_with(request):
    """Tests with the same flags share a server. With one thread a kind, a blocked one shows."""
    with contextlib.ExitStack() as servers:
        yield functools.cache(lambda transport, *flags: servers.enter_context(
            FixtureServer(transport, "--io-threads", request.param, "--worker-threads", 1, *flags)))


@pytest.fixture
def carrier_with(server_with, way):
    """Gives a carrier to a server with these flags. After the test its next call must work."""
    transport, make = WAYS[way]
    with contextlib.ExitStack() as stack:
        carriers = []

        def connect(*flags):
            carriers.append(stack.enter_context(make(server_with(transport, *flags))))
            return carriers[-1]

        yield connect
        for carrier in carriers:
            assert carrier.call("t.Calls.add", {"a": 2, "b": 3}).result == 5


@pytest.fixture
def carrier(carrier_with):
    return carrier_with()


@pytest.fixture
def server(carrier):
    return carrier.server
