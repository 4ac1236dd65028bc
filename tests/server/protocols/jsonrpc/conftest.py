import pytest
from curl_client import Curl
from server_process import ServerProcess


@pytest.fixture(scope="session")
def server():
    with ServerProcess("fixture_server") as running:
        running.cap_memory()
        yield running


@pytest.fixture(params=["--http1.1", "--http2-prior-knowledge"])
def http_version(request):
    return request.param


@pytest.fixture
def curl(server, http_version):
    return Curl(server.address, http_version)
