"""Stubs made from `byname schema` compile in each language, even where the names are awkward."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from command import run
from server_process import BUILD, ServerProcess

JARS = ["protobuf", "grpc-api", "grpc-protobuf", "grpc-stub", "guava",
        "geronimo-annotation-1.3-spec"]

PYTHON_CALLER = """
import sys, grpc
from shop import Store_pb2, Store_pb2_grpc
from Word_pb2 import Word

request = Store_pb2.StoreEchoRequest()
record = getattr(request, "class")
record.descriptor_2, record.user_id, record.userid_2, record.final = "a", "b", "c", Word.MW_2
record.count_size = 4
record.tags["x"].m, record.tags["x"].M_2 = 1, 2
with grpc.insecure_channel(sys.argv[1], [("grpc.enable_http_proxy", 0)]) as channel:
    back = Store_pb2_grpc.StoreStub(channel).echo(request)
print(back.descriptor_2, back.user_id, back.userid_2, back.final, back.tags["x"].m,
      back.tags["x"].M_2, back.count_size)
"""


@pytest.fixture(scope="module")
def awkward():
    with ServerProcess("awkward_names_server") as server:
        yield server.address


@pytest.fixture(scope="module")
def api(awkward, tmp_path_factory):
    folder = tmp_path_factory.mktemp("api")
    assert run("schema", awkward, "--out", folder, "--go-module", "acme.test/api").stderr == ""
    return folder


def generate(api: Path, language: str, plugin: str, out: Path) -> None:
    subprocess.run(["protoc", "-I", api, f"--{language}_out={out}", f"--grpc_out={out}",
                    f"--plugin=protoc-gen-grpc={shutil.which(plugin)}", *api.rglob("*.proto")],
                   check=True)


def test_cpp(api, tmp_path):
    generate(api, "cpp", "grpc_cpp_plugin", tmp_path)
    # As one source, which is many times quicker. Each file has two statics of the same names.
    whole = "".join(source.read_text().replace("schemas", f"schemas{i}")
                    .replace("file_default_instances", f"file_default_instances{i}")
                    for i, source in enumerate(tmp_path.rglob("*.cc")))
    subprocess.run(["c++", "-std=gnu++20", "-fsyntax-only", "-I", tmp_path, "-x", "c++", "-"],
                   input=whole, text=True, check=True)


def test_java(api, tmp_path):
    generate(api, "java", "grpc_java_plugin", tmp_path)
    path = ":".join(f"/usr/share/java/{jar}.jar" for jar in JARS)
    subprocess.run(["javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp", path,
                    *tmp_path.rglob("*.java")], check=True)
    assert (tmp_path / "shop/StoreGrpc.class").exists()


def test_go(api, tmp_path):
    (tmp_path / "src").mkdir()
    generate(api, "go", "protoc-gen-go-grpc", tmp_path / "src")
    environment = {**os.environ, "GO111MODULE": "off", "GOPATH": f"{tmp_path}:/usr/share/gocode",
                   "GOCACHE": str(BUILD / "go-cache")}
    module = tmp_path / "src/acme.test/api"
    assert list(module.rglob("Store_grpc.pb.go"))
    subprocess.run(["go", "build", "./..."], cwd=module, env=environment, check=True)


def test_python_stubs_carry_each_renamed_member(api, awkward, tmp_path):
    generate(api, "python", "grpc_python_plugin", tmp_path)
    subprocess.run([sys.executable, "-m", "compileall", "-q", tmp_path], check=True)
    printed = subprocess.check_output([sys.executable, "-c", PYTHON_CALLER, awkward], cwd=tmp_path,
                                      text=True)
    assert printed == "a b c 6 1 2 4\n"


def test_a_name_that_must_travel_gets_a_warning(tmp_path):
    with ServerProcess("awkward_names_server", "--keywords") as server:
        warnings = run("schema", server.address, "--out", tmp_path).stderr.splitlines()
    assert warnings == ["byname: warning: " + warning for warning in [
        'C++ stubs will not compile, as they cannot have a method named "delete" '
        '(public.Files.delete)',
        'C++ stubs will not compile, as they cannot have a package named "public"',
        'Go and Java stubs will not compile, as they give "getAll" and "get_all" of public.Files '
        'one name',
        'Python stubs will not compile, as they cannot have a method named "import" '
        '(public.Files.import)']]
    assert "rpc import(" in (tmp_path / "public/Files.proto").read_text()
