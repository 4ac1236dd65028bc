import pytest
from server_process import ServerProcess
from web_client import Web


@pytest.fixture(scope="session")
def server():
    with ServerProcess("fixture_server", "--io-threads", 3, "--allow-origin", "http://app.test",
                       "--max-message-bytes", 1 << 20) as running:
        yield running


@pytest.fixture(params=["HTTP/1.1", "HTTP/2"])
def web(server, request):
    return Web(server.address, request.param == "HTTP/2")
