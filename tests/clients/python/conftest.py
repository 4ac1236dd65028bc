import contextlib
import gc

import byname
import pytest
from server_process import PATIENCE, ServerProcess, wait_until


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


@pytest.fixture(scope="session")
def objects_server():
    with ServerProcess("objects_server") as running:
        yield running


@pytest.fixture
def probe(objects_server):
    """Sees inside the objects' server, which the test must leave with no object alive."""
    with byname.connect(objects_server.address, timeout=PATIENCE) as connected:
        connected.test.Probe.destroyed()
        yield connected.test.Probe
        wait_until(lambda: connected.test.Probe.alive() == 0)


@pytest.fixture
def objects(objects_server, probe):
    """A client of that server. Only counting references frees anything, so a cycle shows."""
    gc.disable()
    try:
        with byname.connect(objects_server.address, timeout=PATIENCE) as connected:
            yield connected
    finally:
        gc.enable()
