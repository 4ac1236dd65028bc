"""What `byname schema --python` writes: right code passes mypy and runs, and wrong code fails."""

import contextlib
import inspect
import os
import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest
from byname import _protocol
from server_process import ROOT, ServerProcess, program

PACKAGE = ROOT / "clients/python"
PROGRAMS = Path(__file__).with_name("typed")
SERVERS = {"plain": ["fixture_server"], "objects": ["objects_server"], "arrays": ["arrays_server"],
           "awkward": ["awkward_names_server", "--keywords"]}


def schema(address, *flags):
    return subprocess.run([program("byname"), "schema", address, "--python", *flags], check=True,
                          capture_output=True, text=True, timeout=60).stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("stubs")


@pytest.fixture(scope="module")
def addresses(folder):
    """Of servers whose modules are in the folder."""
    servers = {name: ServerProcess(*words) for name, words in SERVERS.items()}
    for name, server in servers.items():
        (folder / f"{name}_api.py").write_text(schema(server.address))
    yield {name: server.address for name, server in servers.items()}
    assert [server.stop() for server in servers.values()] == [0] * len(servers)


def test_mypy_passes_right_code_and_finds_each_mistake(folder, addresses):
    """A mistake's line ignores the one error that it should have, and mypy reports any ignoring
    that was not needed."""
    done = subprocess.run(
        ["mypy", "--config-file", PACKAGE / "pyproject.toml", "--cache-dir", os.devnull,
         *folder.glob("*.py"), *PROGRAMS.glob("*.py")],
        env={**os.environ, "MYPYPATH": str(PACKAGE)}, capture_output=True, text=True, timeout=300)
    assert "Success: no issues found in 6 source files" in done.stdout, done.stdout


def test_the_right_code_runs(folder, addresses):
    subprocess.run([sys.executable, "-B", PROGRAMS / "right.py", *addresses.values()], check=True,
                   env={**os.environ, "PYTHONPATH": f"{PACKAGE}:{folder}"}, timeout=120)


def test_out_writes_the_same_module_beside_the_saved_schema(folder, addresses, tmp_path):
    schema(addresses["plain"], "--out", tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["api.py", "byname-schema.json"]
    assert (tmp_path / "api.py").read_text() == (folder / "plain_api.py").read_text()


@contextlib.contextmanager
def listing(doc, method_name, types=None):
    """The address of a mock server that lists one method."""
    types = types or [{"kind": "struct"},
                      {"kind": "variant", "fields": [{"name": doc, "type": 0}]}]
    method = {"name": f"a.B.{method_name}", "doc": doc, "types": types, "reply_type": 1}
    reply = _protocol.messages["ListReply"](
        services=[{"name": "a.B", "doc": doc, "methods": [method]}]).SerializeToString()
    handlers = {"List": grpc.unary_unary_rpc_method_handler(lambda *_: reply)}
    server = grpc.server(ThreadPoolExecutor(1), [
        grpc.method_handlers_generic_handler("byname.v1.Dispatcher", handlers)])
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    try:
        yield address
    finally:
        server.stop(0).wait()


def test_a_servers_words_stay_text(tmp_path):
    doc = 'é """\nraise SystemExit  # \\N{x} {0} \r\0\x1b\x7f\u2028 \\ "'
    with listing(doc, "c") as address:
        (tmp_path / "api.py").write_text(schema(address))
    scope = runpy.run_path(tmp_path / "api.py")["ABScope"]
    assert inspect.getdoc(scope).rstrip() == inspect.getdoc(scope.c).rstrip() == doc
    with listing("", "c(): pass") as address, pytest.raises(subprocess.CalledProcessError) as run:
        schema(address)
    assert "cannot spell" in run.value.stderr and run.value.stdout == ""


@pytest.mark.parametrize("language", ["--python", "--typescript"])
def test_a_chain_of_structs_too_long_to_follow_is_refused(language):
    chain = [{"kind": "struct", "name": f"S{i}", "fields": [{"name": "next", "type": i + 1}]}
             for i in range(50_000)]
    with listing("", "c", [*chain, {"kind": "bool"}]) as address:
        run = subprocess.run([program("byname"), "schema", address, language],
                             capture_output=True, text=True, timeout=60)
    assert run.returncode > 0 and "nest more than 1000 deep" in run.stderr
