import pytest


@pytest.fixture
def start(start_operated):
    return start_operated
