"""`list`, `describe`, `bench`, help and completion."""

import json
import subprocess

import pytest

from command import BYNAME, in_terminal, run
from server_process import ROOT


def test_list_gives_methods_and_hides_built_in_services(address):
    methods = json.loads(run("list", address).stdout)
    assert methods[0] == {"name": "t.S.sub", "doc": "Takes b from a.",
                          "signature": "sub(a: int64, b: int64 = 1) -> int64"}
    assert all(method["name"].startswith("t.") for method in methods)
    assert "grpc.health.v1.Health.Check\n" in run("list", address, "--all", "--names").stdout
    assert in_terminal("list", address, "t.S.sub") == (
        "t.S\n  sub(a: int64, b: int64 = 1) -> int64  # Takes b from a.\n")


def test_describe_shows_docs_and_the_types_within(address):
    assert in_terminal("describe", address, "t.S.sub") == (
        "t.S.sub(a: int64, b: int64 = 1) -> int64\n  Takes b from a.\n  a: int64  # The start.\n")
    service = in_terminal("describe", address, "t.S")
    assert service.count("struct Item\n") == 1
    assert "  count: int32 = 1\n" in service and "enum Colour\n  red = 0\n" in service
    assert json.loads(run("describe", address, "t.S.count").stdout)["server_streaming"]


def test_bench_makes_exactly_the_calls_that_it_reports(address):
    before = int(run("call", address, "t.S.tick").stdout)
    result = json.loads(run("bench", address, "t.S.tick", "-n", "500", "--duration", "1m").stdout)
    for way in (result["by_name"], result["by_handle"]):
        assert (way["calls"], way["failures"]) == (500, 0)
        assert 0 < way["p50_us"] <= way["p99_us"] <= way["max_us"]
    assert int(run("call", address, "t.S.tick").stdout) == before + 1002


def test_bench_shows_progress_and_a_table_in_a_terminal(address):
    shown = in_terminal("bench", address, "t.S.sub", "5", "-c", "1", "--duration", "1s")
    assert "by name: " in shown and "by name   by handle\ncalls " in shown


def test_bench_refuses_what_it_cannot_measure(address):
    assert "NOT_FOUND" in run("bench", address, "t.S.fail", "x", code=69).stderr
    assert "streams" in run("bench", address, "t.S.count", "1", code=2).stderr


@pytest.mark.parametrize("command", [[], ["list"], ["describe"], ["call"], ["bench"], ["schema"],
                                     ["mcp"]])
def test_help_has_examples_and_a_bare_command_is_a_mistake(command):
    examples = run(*command, "--help").stdout.partition("Example")[2].splitlines()
    assert "byname" in examples[1]
    assert run(*command, code=2).stderr


@pytest.mark.parametrize("line, names", [
    ("de", ["describe"]),
    ("call {} t.S.su", ["t.S.sub", "t.S.sum"]),
    ("call --timeout 5s {} t.Versioned.s", ["t.Versioned.sub"]),
    ("call {} t.S.sub ", ["a=", "b="]),
    ("schema {} --o", ["--out", "--openrpc"]),
    ("call {} t.S.sub --data ", []),
])
def test_bash_completes_commands_methods_parameters_and_flags(address, line, names):
    script = ('source "$0"; COMP_LINE=$1; COMP_POINT=${#1}; _byname; echo "${COMPREPLY[@]}"')
    typed = f"{BYNAME} {line.format(address)}"
    completed = subprocess.run(["bash", "-c", script, ROOT / "clients/cli/byname.bash", typed],
                               capture_output=True, text=True, timeout=30)
    assert completed.stdout.split() == names
