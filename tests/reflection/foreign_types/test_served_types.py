"""A value arrives whole or is refused, in protobuf and in JSON, whoever compiled the server."""

import dataclasses
import http.client
import json
import math

import byname
import pytest
from server_process import SANITIZED, ServerProcess


class Refusal(Exception):
    """Its text is the code's name and the server's message."""


def plain(value):
    """The Python client's value as JSON would give it."""
    if dataclasses.is_dataclass(value):
        return plain(dataclasses.asdict(value))
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, (list, tuple)) else value


# Clang's object file is built with no sanitizer, which would then miss the atomics in it.
@pytest.fixture(scope="module",
                params=["types_server", *([] if SANITIZED else ["types_server_clang"])])
def server(request):
    with ServerProcess(request.param) as running:
        yield running


@pytest.fixture(scope="module")
def client(server):
    with byname.connect(server.address, timeout=60) as connected:
        yield connected


@pytest.fixture(params=["protobuf", "json"])
def call(request, server, client):
    def in_protobuf(name, *arguments):
        try:
            return plain(client[name](*arguments))
        except byname.Error as error:
            raise Refusal(f"{error.code.name}: {error}") from error

    def in_json(name, *arguments):
        connection = http.client.HTTPConnection(server.address, timeout=60)
        connection.request("POST", f"/rpc/{name}", json.dumps(arguments),
                           {"content-type": "application/json"})
        response = connection.getresponse()
        body = json.load(response)
        connection.close()
        if response.status != 200:
            raise Refusal("{status}: {message}".format(**body["error"]))
        return body

    return in_protobuf if request.param == "protobuf" else in_json


REPEATS = [0, 1, 1, 1, 5]
PAIRS = [["", 0], ["a", 2], ["a", 1], ["a", 2], ["b", 0]]
ENTRIES = {"": 0, "a": 1, "b": -2}
ORDERED = {
    "list": [3, 1, 3], "forward_list": [3, 1, 3], "small_vector": [3, 1, 3],
    "boost_span": [3, 1, 3], "inlined_vector": ["c", "", "c"], "eigen_vector": [0.5, -1.0, 0.5],
    "multiset": REPEATS, "flat_multiset": REPEATS, "flat_set": [0, 1, 5],
    "multimap": PAIRS, "flat_multimap": PAIRS, "btree_multimap": PAIRS,
    "flat_map": ENTRIES, "flat_hash_map": ENTRIES, "protobuf_map": ENTRIES,
    "pmr_map": {"a key too long to be held in place": [1, 2], "": []},
    "path": "/a//b/../é", "c_string": "é" * 100,
}
UNORDERED = {
    "unordered_set": [0, 1, 5], "unordered_flat_set": [0, 1, 5], "unordered_multiset": REPEATS,
    "unordered_multimap": sorted(PAIRS),
}


@pytest.mark.parametrize("name", [*ORDERED, *UNORDERED])
def test_a_value_comes_back_whole(call, name):
    value = {**ORDERED, **UNORDERED}[name]
    echoed = call(f"t.Echo.{name}", value)
    assert (sorted(echoed) if name in UNORDERED else echoed) == value
    assert call(f"t.Echo.{name}", type(value)()) == type(value)()


def test_a_described_library_type_comes_back_whole(call):
    assert call("t.Echo.glm_vector", {"x": 1.5, "y": -2}) == {"x": 1.5, "y": -2}


def test_a_multimap_keeps_values_that_are_not_numbers(client):
    echoed = client.t.Echo.multimap_of_doubles([(1, math.nan), (1, math.nan)])
    assert [(key, math.isnan(value)) for key, value in echoed] == [(1, True), (1, True)]
    with pytest.raises(byname.InvalidArgument, match="NaN"):
        client.t.Echo.multimap_of_doubles([(math.nan, 1)])


def test_a_container_that_would_drop_an_element_is_refused(call):
    with pytest.raises(Refusal, match="INVALID_ARGUMENT.*circular_buffer.* room for only 0"):
        call("t.Echo.circular_buffer", [1])


# libstdc++ gives a table of 10,000 keys 10,273 buckets.
@pytest.mark.parametrize("name, fine, slow", [
    ("flat_set", range(25_000), range(25_000, 0, -1)),
    ("unordered_multiset", [7] * 10_000, range(0, 10_273 * 10_000, 10_273))])
def test_keys_that_would_take_quadratic_time_are_refused(name, fine, slow):
    with ServerProcess("types_server", "--max-message-bytes", 100_000) as small:
        with byname.connect(small.address, timeout=60) as client:
            assert client[f"t.Echo.{name}"](fine) == list(fine)
            with pytest.raises(byname.ResourceExhausted, match="too many keys"):
                client[f"t.Echo.{name}"](slow)


@pytest.mark.parametrize("name", ["path", "c_string"])
def test_text_that_a_nul_would_cut_short_is_refused(call, name):
    with pytest.raises(Refusal, match="INVALID_ARGUMENT: .*arg1: .*no NUL, got one at byte 2"):
        call(f"t.Echo.{name}", "ab\0cd")


def test_a_c_string_ends_where_its_argument_does(call):
    assert [call("t.Text.length", 1, "x" * size) for size in (40, 3, 0)] == [40, 3, 0]
    assert call("t.Text.length") == len("four")
    with pytest.raises(Refusal, match="text: expected a string with no NUL"):
        call("t.Text.length", 1, "\0")


def test_a_c_string_within_a_result_is_a_string_unless_it_is_null(call):
    assert call("t.Text.version", False) == [{"name": "1.2"}]
    with pytest.raises(Refusal, match=r"INTERNAL: .*\[0\]\.name: .*null string"):
        call("t.Text.version", True)


SLICED = "a sample::Circle cannot travel as its base sample::Shape"
SHAPE = {"sides": 0}


@pytest.mark.parametrize("name, whole", [("reference", SHAPE), ("unique", SHAPE), ("shared", SHAPE),
                                         ("nested", {"layers": {"top": [SHAPE]}})])
def test_a_derived_object_is_not_sent_as_its_base(call, name, whole):
    assert call(f"t.Shapes.{name}", False) == whole
    with pytest.raises(Refusal, match=f"INTERNAL: .*{SLICED}"):
        call(f"t.Shapes.{name}", True)


@pytest.mark.parametrize("name", ["written", "sunk"])
def test_a_derived_object_is_not_streamed_as_its_base(client, name):
    assert plain(list(client[f"t.Shapes.{name}"](False))) == [SHAPE]
    with pytest.raises(byname.Internal, match=SLICED):
        list(client[f"t.Shapes.{name}"](True))


@pytest.mark.parametrize("name, result", [
    ("digests", ["ab", "cd"]), ("output", {"digest": "ef"}), ("receipt", 7), ("hooked", 8),
    ("receipts", [1, 2]), ("animal", "moo"), ("owned", "moo")])
def test_a_result_needs_no_from_wire(call, name, result):
    assert call(f"t.Results.{name}") == result


def test_a_parameter_with_no_from_wire_within_it_is_not_exposed(client):
    within_a_list, inout = client.t.Results.as_parameters()
    assert within_a_list == inout
    assert inout.startswith("t.T.f: sample::Digest can only be a result: its Convert has no from_")


def test_a_call_in_process_is_whole_or_refused_too(client):
    assert client.t.Local.outcomes() == [
        "ab", "arg1: expected a string with no NUL, got one at byte 1",
        "a sample::Receipt can be sent, but not received or copied"]


@pytest.mark.parametrize("kind, error", [
    ("locked", "ABORTED: .*by 12$"), ("index", "FAILED_PRECONDITION: .*index: no term$"),
    ("unexplained", "DATA_LOSS: .*sample::Unexplained$"), ("error", "NOT_FOUND: .*as thrown$")])
def test_the_first_translation_that_fits_gives_the_error(call, kind, error):
    with pytest.raises(Refusal, match=error):
        call("t.Errors.fail", kind)


def test_a_translation_that_throws_is_an_incident(call, server):
    with pytest.raises(Refusal, match="UNKNOWN: .*see incident") as refusal:
        call("t.Errors.fail", "mistranslated")
    assert "secret" not in str(refusal.value)
    server.wait_for_output("threw .*a secret")
