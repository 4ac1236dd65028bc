import contextlib

import pytest
from certificates import Certificate
from operated import OperatedServer


@pytest.fixture
def start():
    """Starts servers of the test's own, which must then exit cleanly."""
    with contextlib.ExitStack() as servers:
        yield lambda *flags, **options: servers.enter_context(
            OperatedServer("--grace", "100ms", *flags, **options))


@pytest.fixture
def tokens(tmp_path):
    path = tmp_path / "tokens"
    path.write_text("alice alice-0123456789abcdef admin\nbob bob-0123456789abcdef\n")
    return path


@pytest.fixture
def authority(tmp_path):
    return Certificate(tmp_path, "authority")
