"""Runs the tests that use npm's clients, which `./dev test` installs."""

import os
import subprocess
from pathlib import Path

import pytest

SCRIPTS = sorted(Path(__file__).parent.glob("*.test.js"))


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.name)
def test_a_node_client_works(server, script):
    environment = {**os.environ, "ADDRESS": server.address, "no_proxy": "127.0.0.1"}
    done = subprocess.run(["node", script], env=environment, capture_output=True, text=True,
                          timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
