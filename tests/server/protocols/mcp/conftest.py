import pytest
from server_process import ServerProcess

from agent import STATELESS, WITH_SESSIONS, Agent


@pytest.fixture(scope="session")
def server():
    with ServerProcess("fixture_server", "--io-threads", 3) as running:
        yield running


@pytest.fixture(scope="session")
def arrays_server():
    with ServerProcess("arrays_server") as running:
        yield running


@pytest.fixture(params=[STATELESS, WITH_SESSIONS])
def revision(request):
    return request.param


@pytest.fixture
def agent(server, revision):
    return Agent(server, revision)
