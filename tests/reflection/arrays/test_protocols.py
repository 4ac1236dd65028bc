"""Arrays, free-form JSON and subtypes, as stock clients and the command see them."""

import http.client
import json
import struct
import subprocess

import generated_stubs  # noqa: F401
import pytest
import reflected
from google.protobuf import json_format
from server_process import PATIENCE, ServerProcess, program


@pytest.fixture(scope="module")
def address():
    with ServerProcess("arrays_server", "--io-threads", 2) as server:
        yield server.address


@pytest.fixture(scope="module")
def channel(address):
    with reflected.connect(address) as opened:
        yield opened


def post(address, path, text):
    """The result, or the error's status and text."""
    web = http.client.HTTPConnection(address, timeout=PATIENCE)
    web.request("POST", path, text.encode(), {"content-type": "application/json"})
    with web.getresponse() as response:
        body = response.read().decode()
    if response.status == 200 or not path.startswith("/rpc"):
        return body.strip()
    return "{status}: {message}".format(**json.loads(body)["error"])


def call(address, name, text):
    return post(address, f"/rpc/t.{name}", f"[{text}]")


@pytest.mark.parametrize("name, data", [
    ("bools", [True, False]), ("int8s", struct.pack("<2b", -128, 127)),
    ("uint16s", struct.pack("<2H", 1, 65535)), ("int32s", [-2**31, 1]), ("uint32s", [2**32 - 1, 1]),
    ("int64s", [-2**63, 1]), ("uint64s", [2**64 - 1, 1]), ("floats", [0.5, -2]),
    ("doubles", [0.1, 1e300]), ("complex128s", [1, 2, 3, 4]),
])
def test_a_stock_stub_has_typed_elements_in_protobuf_and_in_its_json(address, channel, name, data):
    method = getattr(reflected.Stub(channel, "t.Arrays"), name)
    value = {"shape": [1, 2], "data": data}
    reply = method(value=value)
    assert reply == method.Reply(result=value)
    request = json_format.MessageToJson(method.Request(value=value))
    answer = post(address, method.path, request)
    assert json.loads(answer) == json_format.MessageToDict(reply)


def test_a_shape_that_is_not_its_data_is_refused(channel):
    doubles = reflected.Stub(channel, "t.Arrays").doubles
    with reflected.fails("INVALID_ARGUMENT", "value: expected 32 bytes of data for the shape"):
        doubles(value={"shape": [2, 2], "data": [1, 2, 3]})
    with reflected.fails("INVALID_ARGUMENT", "no array can be as large"):
        doubles(value={"shape": [2**32, 2**32]})


@pytest.mark.parametrize("name, text, answer", [
    ("Arrays.shape", "[[[1,2]],[[3,4]]]", "[2,1,2]"),
    ("Eigen.top_right", "[[1,2,3],[4,5,6]]", "3"),
    ("Eigen.sum", "[1,2,3]", "6"),
    ("Eigen.negate", "[1,-2]", '{"value":[-1,2]}'),
    ("Eigen.clear", "[1,-2]", '{"value":[0,0]}'),
    ("Eigen.last_column", "[[1,2,3],[4,5,6]]", "[[3],[6]]"),
    ("Eigen.transposed", "[[1,2,3],[4,5,6]]", "[[1,4],[2,5],[3,6]]"),
    ("Eigen.matrix3", "[[1,2],[3,4]]",
     "INVALID_ARGUMENT: value: expected array<double, 3, 3>, got the shape (2, 2)"),
    ("Eigen.at_most_4", "[1,2,3,4,5]",
     "INVALID_ARGUMENT: value: expected at most 4 along axis 0, got the shape (5)"),
    ("Eigen.pose", '{"position":[1,2,3]}', '{"name":"","position":[1,2,3],"weights":null}'),
    ("Eigen.pose", '{"name":"a"}',
     'INVALID_ARGUMENT: value: missing field "position" (array<double, 3>)'),
    ("Json.ordered", '{"b":1,"a":2}', '{"b":1,"a":2}'),
    ("Json.boost_object", "[]", "INVALID_ARGUMENT: value: expected a JSON object"),
    ("Json.maybe", "[null]", "[null]"),
    ("Json.event", '{"data":{"a":[]}}', '{"kind":"","data":{"a":[]}}'),
    ("Json.defaulted", "", '{"depth":1}'),
    ("Json.defaulted", "null", "null"),
    ("Json.nan", "", 'INTERNAL: result["mean"]: JSON has no NaN and no infinity'),
    ("Json.binary", "", "INTERNAL: result: JSON has no binary values"),
    ("Shapes.area", '{"Group":{"parts":[{"Square":{"side":2}},null,{"radius":1}]}}', "7"),
    ("Shapes.shape", '{"side":2}', '{"Square":{"label":"","side":2}}'),
    ("Shapes.row", '[1,"a"]', '[{"int64":1},{"string":"a"}]'),
])
def test_json_calls(address, name, text, answer):
    assert call(address, name, text) == answer


def test_a_class_that_is_no_listed_subtype_fails_the_call(address):
    assert call(address, "Shapes.ring", "").startswith("INTERNAL")


def test_subtypes_are_a_oneof(channel):
    group = {"Group": {"parts": [{"value": {"Circle": {"radius": 2}}}]}}
    assert reflected.Stub(channel, "t.Shapes").area(shape=group).result == 12


@pytest.fixture(params=["nlohmann", "ordered", "boost"])
def library(request):
    return request.param


@pytest.mark.parametrize("text", [
    "null", "true", "-9223372036854775808", "18446744073709551615", "1.0", "-0.0", "5e-324",
    "0.30000000000000004", '"é\\n\\u0000"', '{"":[[],{}],"a":{"b":[1,"1"]}}',
    "[" * 90 + "]" * 90])
def test_free_form_json_comes_back_as_it_went(address, channel, library, text):
    assert call(address, f"Json.{library}", text) == text
    assert getattr(reflected.Stub(channel, "t.Json"), library)(value=text).result == text


@pytest.mark.parametrize("text, cause", [
    ('{"a":[18446744073709551616]}', '["a"][0]: expected an integer of at most 64 bits'),
    ("1e999", "expected double"), ('{"a":1,"a":2}', 'the key "a" is given twice'),
    ("[1,]", "not valid JSON"), ("NaN", "not valid JSON"), ("[" * 101 + "]" * 101, "nested more")])
def test_free_form_json_that_would_change_is_refused(address, channel, library, text, cause):
    assert cause in call(address, f"Json.{library}", text)
    with reflected.fails("INVALID_ARGUMENT", cause):
        getattr(reflected.Stub(channel, "t.Json"), library)(value=text)


def test_openrpc_gives_the_rank_and_the_fixed_lengths(address):
    document = json.loads(
        post(address, "/rpc", '{"jsonrpc":"2.0","id":1,"method":"rpc.discover"}'))["result"]
    schemas = {method["name"]: method["params"][0]["schema"]
               for method in document["methods"] if method["params"]}
    points = schemas["t.Eigen.points"]
    assert (points["minItems"], points["maxItems"], points["items"]["type"]) == (3, 3, "array")
    assert "minItems" not in points["items"]
    any_rank = schemas["t.Arrays.bools"]
    assert document["components"]["schemas"][any_rank["$ref"].rpartition("/")[2]]["anyOf"] == [
        {"type": "boolean"}, {"type": "array", "items": any_rank}]
    assert schemas["t.Json.boost"] == {}
    assert "default" not in document["components"]["schemas"]["Pose"]["properties"]["position"]


def command(*words, code=0):
    result = subprocess.run([program("byname"), *words], capture_output=True, text=True,
                            timeout=PATIENCE)
    assert result.returncode == code, result.stderr
    return result.stdout


@pytest.mark.parametrize("name, word, result", [
    ("Eigen.vector", "1,2.5", [1, 2.5]), ("Eigen.matrix", "[[1],[2]]", [[1], [2]]),
    ("Json.boost", '{"a":1}', {"a": 1}), ("Json.boost", "1.5", 1.5), ("Json.boost", "007", "007"),
    ("Json.maybe", "true", [True]), ("Shapes.cell", '"1"', {"string": "1"}),
    ("Shapes.row", "1,a,null", [{"int64": 1}, {"string": "a"}, {"none": None}])])
def test_the_command_reads_words(address, name, word, result):
    assert json.loads(command("call", address, f"t.{name}", word)) == result


@pytest.mark.parametrize("name, earlier, broken", [
    ("t.Eigen.sum", {"shape": [3]}, []),
    ("t.Eigen.sum", {"shape": []}, ["argument value"]),
    ("t.Eigen.matrix", {"shape": [3, -1]}, ["result"]),
    ("t.Arrays.doubles", {"element": 0}, ["argument value", "result"])])
def test_schema_check_compares_shapes_and_elements(address, tmp_path, name, earlier, broken):
    command("schema", address, "--out", tmp_path)
    saved = json.loads((tmp_path / "byname-schema.json").read_text())
    [method] = (method for service in saved["services"] for method in service["methods"]
                if method["name"] == name)
    next(each for each in method["types"] if each["kind"] == "array").update(earlier)
    (tmp_path / "byname-schema.json").write_text(json.dumps(saved))
    lines = command("schema", address, "--check", tmp_path, code=1 if broken else 0).splitlines()
    assert [line.partition(" changed")[0] for line in lines if " changed" in line] == [
        f"{name}: {path}" for path in broken]
