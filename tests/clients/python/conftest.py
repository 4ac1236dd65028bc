import contextlib

import byname
import pytest
from server_process import PATIENCE, ServerProcess


@pytest.fixture(scope="session")
def server():
    with ServerProcess("fixture_server") as running:
        yield running


@pytest.fixture
def client(server):
    with byname.connect(server.address, timeout=PATIENCE) as connected:
        yield connected


@pytest.fixture
def change(server):
    """A function that gives test.Changing its second signature, for this test only."""
    with byname.connect(server.address, timeout=PATIENCE) as control:
        yield lambda: control["batch._change"](True)
        control["batch._change"](False)


@pytest.fixture
def start():
    """Starts servers of the test's own."""
    with contextlib.ExitStack() as servers:
        def start_one(*flags, program="fixture_server"):
            running = ServerProcess(program, *flags)
            servers.callback(running.stop)
            return running

        yield start_one
