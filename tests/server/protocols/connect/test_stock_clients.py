"""buf curl, and the two libraries for browsers."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from server_process import ROOT, ServerProcess, program
from web_client import run_node


def buf(*words):
    return subprocess.run([ROOT / "tests/node_modules/.bin/buf", *words], text=True, timeout=120,
                          capture_output=True, env={**os.environ, "no_proxy": "127.0.0.1"})


@pytest.fixture(scope="module")
def schema(server, tmp_path_factory):
    """A file of the descriptors of what `byname schema` writes."""
    folder = tmp_path_factory.mktemp("api")
    subprocess.run([program("byname"), "schema", server.address, "--out", folder], check=True)
    files = [str(path.relative_to(folder)) for path in folder.rglob("*.proto")]
    subprocess.run(["protoc", "--include_imports", "-o", "api.binpb", *files], cwd=folder,
                   check=True)
    return folder / "api.binpb"


@pytest.mark.parametrize("protocol", ["connect", "grpcweb"])
@pytest.mark.parametrize("http2", [False, True], ids=["HTTP/1.1", "HTTP/2 and reflection"])
def test_buf_curl_calls_and_streams(server, schema, protocol, http2):
    def curl(path, arguments):
        done = buf("curl", "--protocol", protocol, "-d", json.dumps(arguments),
                   *(["--http2-prior-knowledge"] if http2 else ["--schema", schema]),
                   f"http://{server.address}/{path}")
        return "".join(done.stdout.split()), done.stderr

    assert curl("test.Echo/uint64", {"value": str(2 ** 64 - 1)}) == (
        '{"result":"18446744073709551615"}', "")
    replies, error = curl("test.Streams/count", {"to": 3, "then_fail": True})
    assert replies.endswith('{"result":1}{"result":2}')
    assert json.loads(error) == {"code": "aborted", "message": "ran out"}


def test_the_libraries_work_in_chromium(schema):
    with ServerProcess("fixture_server", "--allow-origin", "*") as server, ServerProcess(
            "fixture_server") as closed:
        run_node(Path(__file__).parent / "browser_test.js", ADDRESS=server.address,
                 CLOSED_ADDRESS=closed.address, SCHEMA=str(schema))
