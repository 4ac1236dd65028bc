"""Log formats, the access log, and callers' text staying text."""

import json
import os
import signal
import subprocess
from collections.abc import Iterator

import pytest
from operated import ALICE
from server_process import PATIENCE, ServerProcess, program, wait_until
from wire import Wire, post

TRACE = "4bf92f3577b34da6a3ce929d0e0e4736"
TRACEPARENT = ("traceparent", f"00-{TRACE}-00f067aa0ba902b7-01")
AWKWARD = 'a"b\\c\r\n[2030-01-01] [error] forged \x1b[31m {} %s \u2028 é'


def exercise(server):
    """Returns the lines that the server has written once it has stopped."""
    wire = Wire(server.address, ALICE)
    wire.call("ops.Desk.whoami", TRACEPARENT)
    wire.call("ops.Desk.crash", ("traceparent", '00-" level=error' + "-" * 60), text=AWKWARD)
    refused = wire.call("byname.v1.Dispatcher.Call", TRACEPARENT, name=AWKWARD)
    assert all(" " <= c <= "~" for c in refused.headers["grpc-message"])
    Wire(server.address, "wrong-0123456789abcdef").call("ops.Desk.whoami")
    assert "forged" not in server.metrics_text()
    server.stop()
    assert "0123456789abcdef" not in server.output()
    return server.output().rstrip("\n").split("\n")


def test_json_output_is_one_object_a_line(start, tokens):
    server = start("--tokens", tokens, "--log-format", "json", "--access-log")
    entries = [json.loads(line) for line in exercise(server)]
    assert all(entry["time"].endswith("Z") and entry["level"] for entry in entries)
    calls = [entry for entry in entries if entry["message"] == "call"]
    assert [(call["method"], call["code"], call.get("caller"), call.get("trace_id"))
            for call in calls] == [
        ("ops.Desk.whoami", "OK", "alice", TRACE),
        ("ops.Desk.crash", "UNKNOWN", "alice", None),
        (AWKWARD, "UNIMPLEMENTED", "alice", TRACE),
        ("byname.v1.Dispatcher.Call", "UNIMPLEMENTED", "alice", TRACE),
        ("ops.Desk.whoami", "UNAUTHENTICATED", None, None)]
    assert all(call["peer"].startswith("127.0.0.1:") and call["seconds"] >= 0 for call in calls)
    assert [entry["level"] for entry in entries if "incident" in entry["message"]] == ["error"]


def test_a_caller_cannot_forge_a_line_of_the_text_log(start, tokens):
    lines = exercise(start("--tokens", tokens, "--access-log"))
    assert sum(" call method=" in line for line in lines) == 5
    assert any(line.endswith(f'caller="alice" trace_id="{TRACE}"') for line in lines)
    assert all(line.isprintable() and not line.startswith("[2030") for line in lines)


def test_calls_are_logged_only_on_request_and_the_level_filters_the_rest(start, tokens):
    text = "\n".join(exercise(start("--tokens", tokens, "--log-level", "error")))
    assert "incident" in text and "draining" not in text and "method=" not in text
    text = "\n".join(exercise(start("--tokens", tokens, "--log-level", "off", "--access-log")))
    assert "incident" not in text and "method=" in text


@pytest.fixture
def piped() -> Iterator[tuple[ServerProcess, int]]:
    """A server with an access log, and the end of the pipe that is its standard error."""
    reader, writer = os.pipe()
    server = ServerProcess("/bin/bash", "-c", f'exec "$0" --access-log 2>&{writer}',
                           program("operations_server"), pass_fds=[writer])
    os.close(writer)
    yield server, reader
    server.process.kill()
    os.close(reader)


def call_many_times(server: ServerProcess, count: int, method: str, **arguments: object) -> None:
    call = {"jsonrpc": "2.0", "id": 1, "method": method, "params": arguments}
    assert len(json.loads(post(server.address, "/rpc", [call] * count)[1])) == count


def test_a_log_that_nobody_reads_stops_neither_calls_nor_sigterm(piped) -> None:
    server, _ = piped
    for _ in range(3):
        call_many_times(server, 20, "ops.Desk.crash", text="x" * 100_000)
    wait_until(lambda: server.metric("byname_log_lines_dropped_total") > 0)
    assert Wire(server.address).call("ops.Desk.add", a=2, b=3).result == 5
    assert server.stop() == 0


def test_a_reader_that_is_behind_at_the_exit_gets_every_line(piped) -> None:
    server, reader = piped
    for _ in range(4):
        call_many_times(server, 500, "ops.Desk.add", a=2, b=3)
    assert server.metric("byname_log_lines_dropped_total") == 0
    server.process.send_signal(signal.SIGTERM)
    lines = subprocess.run(["cat"], stdin=reader, capture_output=True, timeout=PATIENCE).stdout
    assert lines.count(b'method="ops.Desk.add"') == 2000 and lines.endswith(b"draining\n")
    assert server.process.wait(PATIENCE) == 0
