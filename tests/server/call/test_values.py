"""A value means the same, and a bad one fails the same, whatever carries the call."""

import base64
import math
import re

import pytest
from formats import record

INVALID = "INVALID_ARGUMENT"


def echo(carrier, method, text):
    return carrier.call(f"t.Values.{method}", b'{"value":%s}' % str(text).encode())


def test_64_bit_integers_are_exact(carrier):
    for method, number in ("int64", 2 ** 53 + 1), ("int64", -2 ** 63), ("uint64", 2 ** 64 - 1):
        for sent in [number, str(number)] if carrier.is_json else [number]:
            assert carrier.call(f"t.Values.{method}", {"value": sent}).result == number


@pytest.mark.ways("json")
def test_a_json_number_is_taken_by_any_type_that_holds_it_exactly(carrier):
    assert echo(carrier, "real", "10").result == 10
    assert echo(carrier, "int32", "2.0").result == 2
    assert echo(carrier, "int32", 2 ** 31 - 1).result == 2 ** 31 - 1
    assert echo(carrier, "int64", 2 ** 63 - 1).result == 2 ** 63 - 1
    for method, number in (("int32", 2.5), ("int32", 2 ** 31), ("int64", 2 ** 63),
                           ("int64", -2 ** 63 - 1), ("uint64", 2 ** 64), ("uint64", -1)):
        for text in f"{number}", f'"{number}"':
            assert echo(carrier, method, text).is_refusal(
                INVALID, f"value: expected {method}, got {text}")


@pytest.mark.ways("protobuf")
def test_a_varint_too_wide_for_its_parameter_is_not_cut(carrier):
    assert carrier.call("t.Values.int32", record("value", 2 ** 31 - 1)).result == 2 ** 31 - 1
    assert carrier.call("t.Values.int32", record("value", 2 ** 31)).is_refusal(
        INVALID, "value: expected int32, got 2147483648")


def test_nan_and_the_infinities_read_back_as_themselves(carrier):
    for name in "NaN", "Infinity", "-Infinity":
        got = carrier.call("t.Values.real", {"value": name if carrier.is_json else float(name)})
        assert repr(float(got.result)) == repr(float(name))
        assert not math.isfinite(float(carrier.call("t.Values.real", {"value": got.result}).result))


def test_a_result_that_is_not_utf8_is_an_error_that_names_the_field(carrier):
    outcome = carrier.call("t.Calls.bad_text")
    assert outcome.is_error("INTERNAL", "result", "UTF-8") and not outcome.not_started


@pytest.mark.ways("typed", "jsonrpc", "plain", "connect", "grpcweb")
def test_so_is_such_an_item_of_a_stream(carrier, way):
    outcome = carrier.call("t.Streams.bad_item")
    assert outcome.is_error("INTERNAL", "result", "UTF-8")
    assert outcome.values == ([] if "jsonrpc" in way else ["good"])


def test_an_error_whose_text_is_not_utf8_keeps_the_rest_of_it(carrier):
    text = b"before \xff after"
    sent = base64.b64encode(text).decode() if carrier.is_json else text
    outcome = carrier.call("t.Calls.refuse", {"code": 10, "text": sent})
    assert (outcome.code, outcome.message) == ("ABORTED", "before  after")


def test_whatever_a_method_throws_is_one_error_and_its_text_stays_in_the_log(carrier, server):
    for method, kind, logged in (
            ("t.Calls.raise_kind", {"kind": "runtime_error"}, "a secret"),
            ("t.Calls.raise_kind", {"kind": "bad text"}, r"a secret \\xff"),
            ("t.Calls.raise_kind", {"kind": "42"}, "not a std::exception"),
            ("t.Streams.raise_later", {}, "a secret")):
        outcome = carrier.call(method, kind)
        assert outcome.is_error("UNKNOWN") and "secret" not in outcome.message
        assert not outcome.not_started and not outcome.values
        server.wait_for_output(re.search(r"incident (\w+)", outcome.message)[1] + ".*" + logged)


def test_absent_values_take_their_defaults_and_sent_zeros_stay(carrier):
    zeros = {"on": False, "n": 0}
    for sent, got in ({}, {"on": True, "n": 5}), (zeros, zeros):
        assert carrier.call("t.Calls.defaults", sent).result == got
        assert carrier.call("t.Calls.settings", {"settings": sent}).result == got


def test_no_list_an_empty_one_and_one_of_zero_stay_distinct(carrier):
    for maybe in [None, [], [0]] if carrier.is_json else [None, {}, {"value": [0]}]:
        assert carrier.call("t.Calls.shapes", {"shapes": {"maybe": maybe}}).result.get(
            "maybe") == maybe


def test_empty_inner_lists_survive(carrier):
    def inner(*items):
        return list(items) if carrier.is_json else {"value": list(items)} if items else {}

    sent = {"maybe": inner(), "rows": [inner(1, 2), inner(), inner(3)],
            "groups": {"a": inner(), "b": inner("x")}}
    assert carrier.call("t.Calls.shapes", {"shapes": sent}).result == sent


@pytest.mark.ways("json")
def test_a_misspelt_key_is_named_with_the_nearest_one(carrier):
    assert carrier.call("t.Calls.echo", {"txet": "a"}).is_refusal(
        INVALID, '"txet"', 'did you mean "text"')
    assert carrier.call("t.Calls.settings", {"settings": {"no": True}}).is_refusal(
        INVALID, "settings", '"no"', "did you mean")
