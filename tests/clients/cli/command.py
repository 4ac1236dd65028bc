"""Runs the byname command, in a pipe or in a terminal."""

import contextlib
import os
import pty
import subprocess

from server_process import ServerProcess, program

BYNAME = program("byname")


def serve(*flags, **environment):
    return ServerProcess("cli_test_server", *flags, env=environment)


def run(*words, code=0, stdin="", **environment):
    result = subprocess.run([BYNAME, *words], input=stdin, capture_output=True, text=True,
                            timeout=60, env={**os.environ, **environment})
    assert result.returncode == code, result.stderr + result.stdout
    return result


def in_terminal(*words):
    """All that the command writes to a terminal."""
    ours, theirs = pty.openpty()
    shown = b""
    with subprocess.Popen([BYNAME, *words], stdin=theirs, stdout=theirs, stderr=theirs):
        os.close(theirs)
        with contextlib.suppress(OSError):  # How Linux ends a terminal's output.
            while piece := os.read(ours, 4096):
                shown += piece
    os.close(ours)
    return shown.decode().replace("\r\n", "\n")
