"""byname-demo's flags, environment variables and refusals to start."""

import os
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from reflected import Stub, connect, fails
from server_process import PATIENCE, ServerProcess, program

FREE = "127.0.0.1:0"


def run_demo(*flags, **variables):
    env = {**os.environ, "BYNAME_LISTEN": FREE, "BYNAME_ADMIN_LISTEN": FREE, **variables}
    return subprocess.run([program("byname-demo"), *flags], env=env, text=True,
                          capture_output=True, timeout=PATIENCE)


def test_a_watcher_sees_other_callers_writes(transport):
    hosted = transport == "grpc_host"
    with ServerProcess("byname-demo", *["--grpc-listen", FREE] * hosted) as demo:
        address = demo.wait_for_output(r"grpc\+\+ on (\S+)\n")[1] if hosted else demo.address
        assert ("libgrpc" in Path(f"/proc/{demo.process.pid}/maps").read_text()) == hosted
        with connect(address) as one, connect(demo.address) as other:
            store, writer = Stub(one, "demo.Store"), Stub(other, "demo.Store")
            changes = store.watch(prefix="a")
            first = ThreadPoolExecutor().submit(next, changes)
            while not first.done():
                writer.put(key="b", value="unseen")
                writer.put(key="a", value="seen")
            assert first.result().value == "seen"
            changes.cancel()


@pytest.mark.parametrize("flag", ["--listen", "--admin-listen", "--grpc-listen"])
def test_a_port_in_use_is_a_one_line_error(flag):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        result = run_demo(flag, address)
    *from_grpc, line = result.stderr.splitlines()
    assert flag == "--grpc-listen" or not from_grpc
    assert result.returncode == 1 and address in line and flag in line


@pytest.mark.parametrize("flags, named", [
    (["--lisen", "x"], "--lisen"), (["--io-threads", "many"], "--io-threads"),
    (["--grace", "-1s"], "--grace"), (["--listen", "nonsense"], "HOST:PORT"),
    (["--grpc-listen", FREE, "--tokens", "tokens.txt"], "--tokens")])
def test_a_bad_flag_is_named(flags, named):
    result = run_demo(*flags)
    assert result.returncode != 0 and named in result.stderr


def test_a_bad_environment_variable_is_not_ignored():
    result = run_demo(BYNAME_MAX_MESSAGE_BYTES="lots")
    assert result.returncode != 0 and "max-message-bytes" in result.stderr


def test_help_shows_each_flags_variable():
    result = run_demo("--help")
    assert result.returncode == 0 and "BYNAME_ADMIN_LISTEN" in result.stdout


@pytest.mark.parametrize("flags, limit", [([], 1024), (["--max-message-bytes=2KiB"], 2048)])
def test_a_flag_wins_over_its_environment_variable(flags, limit):
    with ServerProcess("byname-demo", *flags, env={"BYNAME_MAX_MESSAGE_BYTES": "1KiB"}) as demo:
        with connect(demo.address) as channel, fails("RESOURCE_EXHAUSTED", str(limit)):
            Stub(channel, "demo.Store").put(key="k", value="v" * 3000)


def test_unknown_arguments_are_skipped_only_on_request():
    unknown_field = b"\x80\xe2\x09\x01"
    with ServerProcess("byname-demo") as strict, connect(strict.address) as channel:
        with fails("INVALID_ARGUMENT", "20000"):
            channel.unary_unary("/demo.Store/list")(unknown_field)
    with ServerProcess("byname-demo", "--ignore-unknown-fields") as lax:
        with connect(lax.address) as channel:
            assert channel.unary_unary("/demo.Store/list")(unknown_field) == b""
