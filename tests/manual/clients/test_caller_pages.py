"""Each example on the pages for callers and operators is run, or is listed with the reason."""

import json
import re
import shutil

import byname
import pytest
from pages import Block, block, blocks
from reader import NODE_MODULES, PATH, Reader
from server_process import ServerProcess, program
from test_coverage import BUILT_AS_PROJECTS, FOR_A_SERVERS_AUTHOR

PAGES = ["clients", "command", "cpp-client", "explorer", "mcp", "metrics", "operations",
         "protocols", "python", "schema", "security", "typescript"]
RUNNERS = {"console": Reader.console, "sh": Reader.sh, "python": Reader.python, "js": Reader.js,
           "promql": Reader.promql}
NOT_RUN = {
    ("operations", "compose"): "needs docker; tests/deploy/test_manifests.py reads the file",
    ("operations", "images"): "needs docker; ./dev test --deploy does the same with podman",
    ("operations", "kubernetes"): "needs a cluster; tests/deploy/test_manifests.py reads the files",
    ("protocols", "handle_grammar"): "is a grammar",
}
#: These have tests of their own, below.
RUN_APART = {
    ("mcp", "agent_settings"), ("operations", "access_log"), ("protocols", "connect_web"),
    ("protocols", "dispatcher"), ("protocols", "grpcurl"), ("security", "token_file"),
}


def followed(page: str) -> list[Block]:
    """cpp_examples.cpp has the page's C++."""
    return [example for example in blocks(page) if example.language != "cpp"
            and (page, example.name) not in RUN_APART | NOT_RUN.keys()]


@pytest.fixture
def reader(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    with Reader(tmp_path) as started:
        yield started


@pytest.mark.parametrize("page", [page for page in PAGES if followed(page)])
def test_a_pages_examples_do_what_it_shows(reader, page):
    for example in followed(page):
        print(example)  # Says where a failure is.
        if example.language != "ts":
            RUNNERS[example.language](reader, example)
    if modules := [example for example in followed(page) if example.language == "ts"]:
        reader.typescript(modules)


def test_every_page_with_examples_has_tests_here_or_elsewhere():
    tested = {*PAGES, *BUILT_AS_PROJECTS, *FOR_A_SERVERS_AUTHOR}
    assert [str(example) for example in blocks() if example.page not in tested] == []


def test_the_examples_that_are_left_out_exist():
    assert NOT_RUN.keys() <= {(example.page, example.name) for example in blocks(*PAGES)}


def test_the_cpp_examples(tmp_path):
    with (ServerProcess("byname-demo") as demo,
          ServerProcess("byname-sqlite", cwd=tmp_path) as sqlite, Reader(tmp_path) as reader):
        reader.env |= {"DEMO_ADDRESS": demo.address, "SQLITE_ADDRESS": sqlite.address}
        reader.run(program("manual_cpp_examples"), "--gtest_brief=1")


@pytest.mark.skipif(not shutil.which("grpcurl", path=PATH),
                    reason="Debian 12 has no grpcurl; ./dev test --current installs one")
@pytest.mark.parametrize("name", ["grpcurl", "dispatcher"])
def test_grpcurl_prints_what_is_shown(reader, name):
    reader.console(block("protocols", name))


def test_connect_web_calls_with_the_saved_schema(reader):
    example = block("protocols", "connect_web")
    (reader.folder / "node_modules").symlink_to(NODE_MODULES)
    (reader.folder / "package.json").write_text('{"type":"module"}')
    reader.run("byname", "schema", reader.server_for(example).address, "--out", "api")
    reader.run("buf", "build", "api", "--output", "schema.binpb")
    # In place of protoc-gen-es, which would write the same descriptor into this file.
    (reader.folder / "gen/demo").mkdir(parents=True)
    (reader.folder / "gen/demo/Calculator_pb.js").write_text("""
        import { readFileSync } from 'node:fs';
        import { createFileRegistry, fromBinary } from '@bufbuild/protobuf';
        import { FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';
        const files = fromBinary(FileDescriptorSetSchema, readFileSync('schema.binpb'));
        export const Calculator = createFileRegistry(files).getService('demo.Calculator');""")
    reader.js(example)


def test_an_agents_settings_start_a_command_that_lists_the_tools(reader):
    settings = json.loads(reader.text_of(block("mcp", "agent_settings")))["mcpServers"]["shop"]
    reply = reader.run(settings["command"], *settings["args"],
                       input='{"jsonrpc":"2.0","id":1,"method":"tools/list"}\n')
    assert "demo-Calculator-add" in [tool["name"] for tool in json.loads(reply)["result"]["tools"]]


def test_the_token_file_admits_alice_and_her_call_is_logged_as_shown(tmp_path):
    tokens = block("security", "token_file").text
    (tmp_path / "tokens").write_text(tokens)
    shown = json.loads(block("operations", "access_log").text)
    trace = {"traceparent": f"00-{shown['trace_id']}-00f067aa0ba902b7-01"}
    with (ServerProcess("byname-demo", "--tokens", tmp_path / "tokens", "--access-log",
                        "--log-format", "json") as server,
          byname.connect(server.address, token=re.search(r"alice +(\w+)", tokens)[1],
                         metadata=trace) as client):
        assert client.demo.Calculator.add(2, 3) == 5
        logged = json.loads(server.wait_for_output(rf'.*"method":"{shown["method"]}".*\n')[0])
    assert list(logged) == list(shown)
    assert logged == shown | {key: logged[key] for key in ("time", "seconds", "peer")}
