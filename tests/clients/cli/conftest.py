import pytest

from command import serve


@pytest.fixture(scope="session")
def address():
    with serve() as server:
        yield server.address
