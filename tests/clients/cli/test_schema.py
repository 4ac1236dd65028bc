"""`byname schema`: the files that it writes, and the changes that it names."""

import json

import pytest

from command import run, serve


@pytest.fixture(scope="module")
def saved(address, tmp_path_factory):
    folder = tmp_path_factory.mktemp("schema") / "api"
    run("schema", address, "--out", folder)
    return folder


def test_the_proto_files_are_commented(saved):
    text = "".join(file.read_text() for file in saved.rglob("*.proto"))
    assert "// Takes b from a.\n  rpc sub(" in text and "service Versioned" in text


def test_the_openrpc_document_can_be_written_and_checked_instead(address, tmp_path):
    run("schema", address, "--out", tmp_path, "--openrpc")
    document = json.loads((tmp_path / "openrpc.json").read_text())
    assert "t.S.sub" in [method["name"] for method in document["methods"]]
    run("schema", address, "--check", tmp_path)


def test_check_names_each_break_in_a_later_release(saved):
    with serve(BYNAME_TEST_RELEASE="2") as later:
        changes = run("schema", later.address, "--check", saved, code=1).stdout.splitlines()
    by_position = ", which breaks callers that go by position"
    assert changes == ["t.Versioned." + change for change in [
        "sub: argument b may no longer be left out",
        "sub: argument a moved from position 1 to 2" + by_position,
        "sub: argument b moved from position 2 to 1" + by_position,
        "retyped: argument value changed from int64 to double",
        "retyped: result changed from int64 to double",
        "removed: was removed"]]


def named(entries, name):
    return next(entry for entry in entries if entry["name"] == name)


def fields(method, name=None):
    types = method["types"]
    return (named(types, name) if name else types[method["request_type"]])["fields"]


def retype(method, old, new):
    named(method["types"], old).update(kind=new, name=new)


def as_first_saved(method):
    """The first format's files call a char int8."""
    method.update(json.loads(json.dumps(method).replace("char", "int8")))


def colours(method):
    return named(method["types"], "Colour")["enumerators"]


# Each case edits one saved method into what an earlier release would have had.
@pytest.mark.parametrize("name, earlier, changes", [
    ("sub", lambda m: fields(m).pop(), []),
    ("sub", lambda m: fields(m).clear(), ["argument a is new and has no default"]),
    ("sub", lambda m: fields(m).append({"name": "c", "type": 1}), ["argument c was removed"]),
    ("text", lambda m: m.update(server_streaming=True),
     ["changed from a stream of replies to a plain call"]),
    ("text", lambda m: fields(m)[0].update(number=1), ["argument value changed its field number"]),
    ("integer", lambda m: retype(m, "int64", "int32"), ["result changed from int32 to int64"]),
    ("count", lambda m: retype(m, "int32", "int64"), ["argument to changed from int64 to int32"]),
    ("texts", lambda m: retype(m, "string", "bytes"),
     ["argument value[] changed from bytes to string", "result[] changed"]),
    ("maybe", lambda m: retype(m, "optional<int32>", "int32"),
     ["result changed from int32 to optional<int32>"]),
    ("colour", lambda m: colours(m).pop(), ["result may now be blue, a new value of Colour"]),
    ("colour", lambda m: colours(m).append({"name": "pink", "value": 9}),
     ["argument value lost the value pink of Colour"]),
    ("colour", lambda m: colours(m)[2].update(value=9),
     ["argument value changed the number of blue in Colour from 9 to 2", "result changed the"]),
    ("item", lambda m: fields(m, "Item").reverse(), []),
    ("item", lambda m: fields(m, "Item").pop(1), []),
    ("item", lambda m: fields(m, "Item")[0].update(name="id"),
     ["argument value.id was removed", "result.id was removed"]),
    ("mark", as_first_saved, []),
    ("either", as_first_saved, []),
    ("sub", lambda m: m.update(a_key_from_a_later_release=[1]), []),
])
def test_check_tells_breaking_changes_from_safe_ones(address, saved, tmp_path, name, earlier,
                                                     changes):
    schema = json.loads((saved / "byname-schema.json").read_text())
    earlier(named(named(schema["services"], "t.S")["methods"], "t.S." + name))
    (tmp_path / "byname-schema.json").write_text(json.dumps(schema))
    lines = run("schema", address, "--check", tmp_path, code=1 if changes else 0).stdout
    expected = [f"t.S.{name}: {change}" for change in changes] or ["no change would break"]
    for line, start in zip(lines.splitlines(), expected, strict=True):
        assert line.startswith(start)


def test_a_file_in_the_first_format_stays_usable(address, tmp_path):
    (tmp_path / "byname-schema.json").write_text("""{"format": 1, "services": [{"name": "t.S",
      "methods": [{"name": "t.S.tick", "request_type": 0, "reply_type": 1, "types": [
        {"kind": "struct", "name": "request", "fields": []}, {"kind": "bool", "name": "bool"}]}]}]}
    """)
    assert run("schema", address, "--check", tmp_path, code=1).stdout == (
        "t.S.tick: result changed from bool to int64\n")


@pytest.mark.parametrize("text, message", [
    (None, "`byname schema --out` writes it"),
    ("{}", "no saved schema"),
    ('{"format": 2}', "a newer byname"),
    ('{"format": 1, "services": [{"methods": [{"request_type": 5}]}]}', "malformed types"),
])
def test_an_unusable_file_is_no_pass(address, tmp_path, text, message):
    if text is not None:
        (tmp_path / "byname-schema.json").write_text(text)
    assert message in run("schema", address, "--check", tmp_path, code=2).stderr


@pytest.mark.parametrize("count, holding", [
    (60, lambda part: {"kind": "tuple", "fields": [{"type": part}] * 2}),
    (200, lambda part: {"kind": "list", "element": part}),
], ids=["doubling", "deep"])
def test_types_too_large_to_write_out_are_refused(address, tmp_path, count, holding):
    method = {"types": [{"kind": "bool"}, *map(holding, range(count))]}
    (tmp_path / "byname-schema.json").write_text(
        json.dumps({"format": 1, "services": [{"methods": [method]}]}))
    assert "malformed types" in run("schema", address, "--check", tmp_path, code=2).stderr
