"""References and callbacks, as the command shows, takes and checks them."""

import json

import pytest

from command import in_terminal, run
from server_process import ServerProcess


@pytest.fixture(scope="module")
def objects():
    with ServerProcess("objects_server") as server:
        yield server.address


def call(address, *words, **options):
    return run("call", address, *words, **options).stdout.strip()


def test_a_reference_is_printed_and_taken_with_or_without_its_quotes(objects):
    quoted = call(objects, "test.Maker.make", "5")
    bare = in_terminal("call", objects, "test.Maker.make", "2").strip()
    assert call(objects, "test.Counter.add", quoted, "1") == "6"
    assert call(objects, "test.Counter.absorb", "other=" + quoted, "self=" + bare) == "8"
    assert call(objects, "test.Maker.value_or", bare) == "8"
    assert call(objects, "test.Maker.value_or", "null") == "-1"
    assert call(objects, "test.Counter.count", bare, "2").split() == ["9", "10"]
    call(objects, "byname.v1.Objects.release", f"{quoted},{bare}")
    for released in quoted, bare:
        run("call", objects, "test.Counter.value", released, code=69)


def test_a_method_that_reads_a_stream_takes_the_reference_first(objects):
    counter = call(objects, "test.Maker.make")
    assert call(objects, "test.Counter.add_all", counter, "1", "2") == "3"
    assert call(objects, "test.Counter.add_all", "self=" + counter, stdin="4 5") == "12"
    assert "self: missing" in run("call", objects, "test.Counter.add_all", code=2).stderr


def test_a_callback_can_only_be_left_out(objects):
    assert call(objects, "test.Callbacks.progress", "3") == "3"
    for words in ["1,2"], ["1,2", "7"]:
        failed = run("call", objects, "test.Callbacks.map", *words, code=2)
        assert "function: the command cannot give a callback" in failed.stderr


def test_list_and_describe_mark_classes_and_spell_out_callbacks(objects):
    heading = "object test.Counter  # A number that lives in the server."
    assert heading in run("list", objects, "--readable").stdout.splitlines()
    assert heading in run("describe", objects, "test.Maker.make", "--readable").stdout.splitlines()
    described = run("describe", objects, "test.Counter", "--readable").stdout
    assert described.startswith("object test.Counter\n") and described.count("object test.") == 1
    assert "apply(self: test.Counter, function: callback(int64) -> int64)" in described
    assert "struct" not in described


def test_check_knows_classes_and_which_way_a_callback_s_values_go(objects, tmp_path):
    run("schema", objects, "--out", tmp_path)
    run("schema", objects, "--check", tmp_path)
    file = tmp_path / "byname-schema.json"
    saved = json.loads(file.read_text())
    methods = {method["name"]: method for service in saved["services"]
               for method in service["methods"]}

    def type_in(method, kind):
        return next(each for each in methods[method]["types"] if each["kind"] == kind)

    type_in("test.Maker.make", "object")["name"] = "test.Note"
    type_in("test.Counter.apply", "int64").update(kind="int32", name="int32")
    visit = methods["test.Callbacks.visit"]["types"]
    visit[type_in("test.Callbacks.visit", "callback")["key"]]["fields"] = []
    type_in("test.Callbacks.visit", "callback")["name"] = "callback() -> bool"
    file.write_text(json.dumps(saved))
    assert sorted(run("schema", objects, "--check", tmp_path, code=1).stdout.splitlines()) == [
        "test.Callbacks.visit: argument visitor changed from callback() -> bool"
        " to callback(optional<test.Counter>) -> bool",
        "test.Counter.apply: argument function (its argument 1) changed from int32 to int64",
        "test.Counter.apply: result changed from int32 to int64",
        "test.Maker.make: result changed from test.Note to test.Counter"]
