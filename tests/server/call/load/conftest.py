import contextlib

import pytest
from fixture_server import FixtureServer


@pytest.fixture
def start():
    """Starts servers of the test's own. The cap on their memory counts each thread's stack."""
    with contextlib.ExitStack() as servers:
        yield lambda *flags, transport="asio": servers.enter_context(
            FixtureServer(transport, *flags, memory_room=16 << 30))
