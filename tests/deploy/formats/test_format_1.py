"""What users stored with 0.1.0 still works. That release wrote format_1/, which never changes."""

import json
import subprocess
from pathlib import Path

import generated_stubs  # noqa: F401
import pytest
from google.protobuf import descriptor_pb2, descriptor_pool, json_format
from message_classes import class_maker
from reflected import TIMEOUT, connect, fails, files_for
from server_process import ServerProcess, program

STORED = Path(__file__).with_name("format_1")
METHODS = [method for service in json.loads((STORED / "byname-schema.json").read_text())["services"]
           for method in service["methods"]]
TOKENS = {"alice": "alice-0123456789abcdef", "ci": "ci-0123456789abcdef"}


@pytest.fixture(scope="module")
def demo():
    with ServerProcess("byname-demo") as server, connect(server.address) as server.channel:
        yield server


@pytest.fixture(scope="module")
def stored_files(tmp_path_factory):
    out = tmp_path_factory.mktemp("protoc") / "set"
    subprocess.run(["protoc", "-I", STORED, "--include_imports", "--descriptor_set_out", out,
                    *STORED.glob("**/*.proto")], check=True)
    return descriptor_pb2.FileDescriptorSet.FromString(out.read_bytes()).file


@pytest.fixture(scope="module")
def call(demo, stored_files):
    """Calls the demo as a stub from the stored .proto files does."""
    pool = descriptor_pool.DescriptorPool()
    for file in stored_files:
        pool.Add(file)
    make = class_maker(pool)

    def call_method(method_name, /, **fields):
        service, _, name = method_name.rpartition(".")
        method = pool.FindServiceByName(service).methods_by_name[name]
        request = json_format.ParseDict(fields, make(method.input_type)())
        rpc = demo.channel.unary_unary(f"/{service}/{name}", type(request).SerializeToString,
                                       make(method.output_type).FromString)
        return json_format.MessageToDict(rpc(request, timeout=TIMEOUT))
    return call_method


def fields_of(files):
    def within(prefix, messages):
        for message in messages:
            name = f"{prefix}.{message.name}"
            yield from ((name, field.name, field.number, field.type, field.type_name,
                         field.label == field.LABEL_REPEATED) for field in message.field)
            yield from within(name, message.nested_type)
    return {field for file in files for field in within(file.package, file.message_type)}


def test_a_saved_schema_passes_its_check(demo):
    check = subprocess.run([program("byname"), "schema", demo.address, "--check", STORED],
                           capture_output=True, text=True)
    assert check.returncode == 0, check.stdout + check.stderr


def test_every_field_keeps_its_number_and_type(demo, stored_files):
    services = {method["name"].rpartition(".")[0] for method in METHODS}
    served = fields_of(file for name in services for file in files_for(demo.channel, name))
    stored = fields_of(file for file in stored_files if file.package == "demo")
    assert len(stored) > 30 and stored <= served


def test_stubs_from_exported_files_make_calls(call):
    assert call("demo.Calculator.divide", dividend=7) == {"result": "3", "remainder": "1"}
    assert call("demo.Calculator.summarize", values=[1, 3])["mean"] == 2


def test_handle_ids_stand_and_the_first_dispatcher_stubs_use_them(call):
    for method in METHODS:
        resolved = call("byname.v1.Dispatcher.Resolve", name=method["name"])
        assert int(resolved["method"]["id"]) == method["id"]
    [add] = (method for method in METHODS if method["name"] == "demo.Calculator.add")
    assert call("byname.v1.Dispatcher.Call", id=add["id"], json="[2, 3]") == {"json": "5"}


def test_a_token_file_admits_its_callers():
    with ServerProcess("byname-demo", "--tokens", STORED / "tokens", "--access-log") as server:
        add = connect(server.address).unary_unary("/demo.Calculator/add")

        def add_as(token):
            return add(b"[2, 3]", timeout=TIMEOUT, metadata=[
                ("byname-format", "json"), ("authorization", f"Bearer {token}")])

        for name, token in TOKENS.items():
            assert add_as(token) == b"5"
            server.wait_for_output(f'caller="?{name}')
        with fails("UNAUTHENTICATED"):
            add_as("not-among-the-tokens")
