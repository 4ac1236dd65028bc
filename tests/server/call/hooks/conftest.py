"""Puts hooks_server in the fixture's place, for each way that a call can reach a server."""

import contextlib
import functools

import pytest
from reflected import Stub, connect
from server_process import ServerProcess, wait_until
from wire import Wire

from carriers import WAYS


class HooksServer(ServerProcess):
    def __init__(self, transport, *flags):
        super().__init__("hooks_server", "--io-threads", 3, *flags,
                         *["--grpc-host"] * (transport == "grpc_host"))
        self.address = self.wait_for_output(r"Fixture on (\S+)\n")[1]
        self.channel = connect(self.address)

    def __exit__(self, *error):
        self.channel.close()
        super().__exit__(*error)

    def stub(self, name):
        return Stub(self.channel, name)

    def ask(self, method, **arguments):
        wire = Wire(self.address, "tester 0")
        with wire.socket:
            return wire.call(method, **arguments).result

    def events(self, key, count=0):
        """What the hooks noted under the key, once there are so many."""
        wait_until(lambda: len(self.ask("hooks.Journal.read", key=key)) >= count)
        return self.ask("hooks.Journal.read", key=key)


@pytest.fixture(scope="session")
def hooks_server_with():
    with contextlib.ExitStack() as servers:
        yield functools.cache(lambda *choices: servers.enter_context(HooksServer(*choices)))


@pytest.fixture
def carrier(hooks_server_with, way):
    transport, make = WAYS[way]
    with make(hooks_server_with(transport, "--authenticate", "--allow-anonymous")) as made:
        yield made


@pytest.fixture
def server(hooks_server_with, transport):
    return hooks_server_with(transport, "--authenticate", "--allow-anonymous")


@pytest.fixture
def closed_server(hooks_server_with, transport):
    """It serves no anonymous caller."""
    return hooks_server_with(transport, "--authenticate")
