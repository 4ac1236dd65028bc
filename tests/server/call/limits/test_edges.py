"""Limits on connections, time and files, each just under and just over."""

import contextlib
import json
import re
import signal
import subprocess
import time

import pytest
from operated import OperatedServer, refusal_to_start
from server_process import PATIENCE, SANITIZED, killed_by, program, wait_until
from wire import Wire, connect, framed, post, read_to_end, request_head

EXHAUSTED = "RESOURCE_EXHAUSTED"
KIB, MIB = 1 << 10, 1 << 20
JSON = "content-type", "application/json"


def run(*flags):
    return subprocess.run([program("operations_server"), *flags], capture_output=True, text=True,
                          timeout=PATIENCE)


@pytest.mark.parametrize("flag, default", [
    ("max-message-bytes", 4 * MIB), ("max-header-bytes", 16 * KIB), ("max-held-bytes", 512 * MIB),
    ("max-connections", 20_000), ("max-streams", 10_000), ("max-queued-calls", 16_384),
    ("max-worker-threads", 256), ("idle-timeout", "300s"), ("stall-timeout", "30s")])
def test_a_limit_has_its_stated_default_and_cannot_be_zero(flag, default):
    assert re.search(rf"--{flag} \w+(=| \[){default}\b", run("--help").stdout)
    refused = run(f"--{flag}", "0")
    assert refused.returncode == 2 and flag in refused.stderr


def test_a_pipe_is_one_stream_however_many_calls_it_carries(start):
    wire = Wire(start("--max-streams", 1).address)
    calls = [{"name": "ops.Serial.nap", "json": "[0]"}] * 100
    pipe = wire.start("byname.v1.Dispatcher.Pipe", calls=calls).wait()
    assert [reply["json"] for batch in pipe.replies for reply in batch["replies"]] == ["0"] * 100


def test_128_connections_past_the_limit_hear_why_and_the_rest_are_closed(start):
    server = start("--max-connections", 1)
    # Stopped, so that all of them are there together however slow the machine is.
    server.process.send_signal(signal.SIGSTOP)
    try:
        peers = [connect(server.address) for _ in range(1 + 128 + 2)]
        for peer in peers:
            peer.sendall(request_head("/rpc/ops.Desk.whoami", 0))
    finally:
        server.process.send_signal(signal.SIGCONT)

    def status(peer):
        with peer, contextlib.suppress(ConnectionResetError):
            return peer.recv(1000)[9:12] or None

    assert [status(peer) for peer in peers] == [b"200", *[b"429"] * 128, None, None]
    wait_until(lambda: server.metric("byname_connections") == 0)
    assert post(server.address, "/rpc/ops.Desk.whoami", {})[0] == 200


def test_headers_far_past_the_limit_close_their_connection(start):
    server = start("--max-header-bytes", "1KiB")
    wire = Wire(server.address)
    assert "--max-header-bytes" in wire.call("ops.Desk.whoami", ("note", "x" * 15 * KIB)).message
    wire.start("ops.Desk.whoami", ("note", "x" * 16 * KIB))
    wire.wait_for(lambda: wire.closed)
    assert Wire(server.address).call("ops.Desk.whoami").code == "OK"


def test_a_flag_raises_the_header_limit(start):
    server = start("--max-header-bytes", "128KiB")
    notes = [(f"note{n}", "x" * 40 * KIB) for n in range(2)]
    assert Wire(server.address).call("ops.Desk.whoami", *notes).code == "OK"
    with connect(server.address) as peer:
        peer.sendall(request_head("/rpc/ops.Desk.whoami", 0, "note: " + "x" * 120 * KIB))
        assert peer.recv(1000).startswith(b"HTTP/1.1 200")


def test_an_idle_http1_connection_lasts_until_the_timeout_and_no_longer(start):
    server = start("--idle-timeout", "500ms")
    with connect(server.address) as peer:
        began = time.monotonic()
        peer.sendall(request_head("/rpc/ops.Desk.whoami", 0))
        assert read_to_end(peer).endswith(b'"nobody"\n')
    assert time.monotonic() - began >= 0.5 and server.refusals("idle_peer") == 1


def test_no_timeout_ends_a_slow_method_or_a_quiet_stream(start):
    server = start("--idle-timeout", "500ms", "--stall-timeout", "500ms")
    wire = Wire(server.address)
    pipe = wire.open("byname.v1.Dispatcher.Pipe")
    nap = wire.start("ops.Serial.nap", millis=1200)
    assert post(server.address, "/rpc/ops.Parallel.nap", [1200]) == (200, "0\n")
    pipe.send(framed({"calls": [{"name": "ops.Desk.add", "json": "[2,3]"}]}), end=True)
    assert (nap.result, pipe.result["replies"][0]["json"]) == (0, "5")
    assert server.refusals("stalled_peer") == 0


def test_a_body_that_stops_is_ended_at_the_stall_timeout_and_no_sooner(start):
    server = start("--stall-timeout", "500ms")
    wire, began = Wire(server.address), time.monotonic()
    stalled = [wire.post(path, JSON).send(b"[") for path in ("/rpc", "/rpc/ops.Desk.add")]
    assert stalled[0].wait().code == EXHAUSTED and time.monotonic() - began >= 0.5
    assert stalled[1].wait().code == EXHAUSTED
    with connect(server.address) as peer:
        began = time.monotonic()
        peer.sendall(request_head("/rpc/ops.Desk.add", 5) + b"[")
        assert read_to_end(peer) == b"" and time.monotonic() - began >= 0.5
    assert server.refusals("stalled_peer") == 3 and wire.call("ops.Desk.whoami").code == "OK"


def test_an_http1_body_that_keeps_moving_16_kib_outlasts_the_stall_timeout(start):
    with connect(start("--stall-timeout", "1s").address) as peer:
        peer.sendall(request_head("/rpc/ops.Desk.whoami", 30 * 16 * KIB))
        for _ in range(30):
            peer.sendall(b" " * 16 * KIB)
            time.sleep(0.06)
        assert peer.recv(1000).startswith(b"HTTP/1.1 200")


def test_connections_are_retired_no_sooner_than_four_fifths_of_their_age(start):
    server = start("--max-connection-age", "1s")
    began = time.monotonic()
    wire, peer = Wire(server.address), connect(server.address)
    peer.sendall(request_head("/rpc/ops.Desk.whoami", 0))
    wire.wait_for(lambda: wire.goaways)
    assert time.monotonic() - began >= 0.8
    assert read_to_end(peer).endswith(b'"nobody"\n')


def test_a_second_signal_does_not_wait_for_the_grace_period():
    server = OperatedServer("--grace", "1h")
    wire = Wire(server.address)
    wire.start("ops.Desk.tick", millis=60_000)
    wait_until(lambda: server.metric("byname_calls_in_flight") == 1)
    server.process.send_signal(signal.SIGTERM)
    wire.wait_for(lambda: wire.goaways)
    assert server.stop() in killed_by(signal.SIGTERM)


def test_a_token_has_at_least_16_characters(start, tokens):
    tokens.write_text("carol " + "t" * 16)
    assert Wire(start("--tokens", tokens).address, "t" * 16).call(
        "ops.Desk.whoami").result == "carol"
    tokens.write_text("carol " + "t" * 15)
    assert "under 16 characters" in refusal_to_start("--tokens", tokens)


@pytest.mark.skipif(SANITIZED, reason="reading so much takes too long")
def test_a_token_file_may_hold_64_mib(start, tokens):
    lines = "".join(f"caller{n} token-{n:016}\n" for n in range(100_000))
    server = start("--tokens", tokens)
    tokens.write_text(lines.ljust(64 * MIB, "#"))
    assert server.reload(seconds=300).startswith("reloaded")
    tokens.write_text(lines.ljust(64 * MIB + 1, "#"))
    assert "over 64 MiB" in server.reload()
    tokens.unlink()
    assert Wire(server.address, f"token-{99_999:016}").call(
        "ops.Desk.whoami").result == "caller99999"


def test_the_access_log_keeps_256_bytes_of_a_name(start):
    server = start("--access-log", "--log-format", "json")
    for length in 256, 257:
        post(server.address, "/rpc/" + "n" * length, {})
    server.stop()
    entries = map(json.loads, server.output().splitlines())
    assert [entry["method"] for entry in entries if "method" in entry] == ["n" * 256] * 2
