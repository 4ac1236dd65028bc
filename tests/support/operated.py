"""What an operator does to the tests' server."""

import os
import re
import signal
import subprocess

from server_process import PATIENCE, ServerProcess, program, wait_until

ALICE, BOB = "alice-0123456789abcdef", "bob-0123456789abcdef"


class OperatedServer(ServerProcess):
    def __init__(self, *flags, memory_room=1 << 30, **options):
        super().__init__("operations_server", *flags, **options)
        self.cap_memory(memory_room)

    def reload(self, seconds=PATIENCE):
        """Sends SIGHUP, and returns what the log then says of it."""
        def reports():
            return re.findall(r"(?:not )?reloaded.*", self.output())
        before = len(reports())
        self.process.send_signal(signal.SIGHUP)
        return wait_until(lambda: reports()[before:], seconds)[0]


def refusal_to_start(*flags):
    """The one line that a server prints when it will not start."""
    port = {"BYNAME_LISTEN": "127.0.0.1:0"}
    run = subprocess.run([program("operations_server"), "--admin-listen", "", *flags],
                         env={**os.environ, **port}, capture_output=True, text=True,
                         timeout=PATIENCE)
    assert run.returncode == 1 and run.stdout == "" and run.stderr.count("\n") == 1, run
    return run.stderr
