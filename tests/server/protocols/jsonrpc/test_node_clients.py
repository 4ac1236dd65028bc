"""Runs the tests that use npm's clients, which `./dev test` installs."""

from pathlib import Path

import pytest
from web_client import run_node

SCRIPTS = sorted(Path(__file__).parent.glob("*.test.js"))


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.name)
def test_a_node_client_works(server, script):
    run_node(script, ADDRESS=server.address)
