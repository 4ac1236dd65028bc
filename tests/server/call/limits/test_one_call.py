"""Each limit on one call, just under and just over, whatever carries the call.

Every server here has a cap on its memory and every call one on its time. After each test, the
carrier's next call must work.
"""

import base64
import threading

import pytest
from formats import record
from server_process import wait_until

EXHAUSTED, INVALID = "RESOURCE_EXHAUSTED", "INVALID_ARGUMENT"
KIB, MIB = 1 << 10, 1 << 20
SMALL = "--max-message-bytes", "64KiB", "--max-queued-calls", 5


def test_a_message_may_be_4_mib_and_not_a_byte_more(carrier, server):
    def send(length):
        return carrier.call("t.Values.length", {"text": "x" * length})

    assert send(3 * MIB).result == 3 * MIB
    longest = 3 * MIB + 4 * MIB - carrier.body_bytes
    assert send(longest).result == longest and carrier.body_bytes == 4 * MIB
    # On a host, the refusal is grpc++'s.
    words = ["4194304"] + ["--max-message-bytes"] * (not server.hosted)
    assert send(longest + 1).is_error(EXHAUSTED, *words)


@pytest.mark.ways("asio", "call", "pipe", "jsonrpc", "plain", "connect", "grpcweb")
@pytest.mark.parametrize("count", [1, 90], ids=["one long", "many short"])
def test_headers_may_be_16_kib_and_not_a_byte_more(carrier, count):
    def send(length):
        metadata = [*((f"n{n}", "x" * 100) for n in range(1, count)), ("last", "x" * length)]
        return carrier.call("t.Calls.add", {"a": 1, "b": 2}, metadata=metadata)

    assert send(1).result == 3
    longest = 1 + 16 * KIB - carrier.head_bytes
    assert send(longest).result == 3 and carrier.head_bytes == 16 * KIB
    assert send(longest + 1).is_refusal(EXHAUSTED, "--max-header-bytes")


def test_a_request_may_nest_100_deep(carrier):
    def send(nodes):
        if carrier.is_json:
            return carrier.call("t.Calls.depth", b'{"node":%s{}%s}' % (
                b'{"next":' * (nodes - 1), b"}" * (nodes - 1)))
        body = b""
        for _ in range(nodes - 1):
            body = record("next", body)
        return carrier.call("t.Calls.depth", record("node", body))

    # JSON counts the object that holds the arguments; protobuf, as its own parsers do, does not.
    deepest = 99 if carrier.is_json else 100
    assert send(deepest).result == deepest
    for nodes in deepest + 1, 2000:
        assert send(nodes).is_refusal(INVALID, "nested more than 100 deep")


def test_a_result_may_nest_100_deep(carrier):
    deepest = 100 if carrier.is_json else 101
    node, length = carrier.call("t.Calls.chain", {"length": deepest}).result, 1
    while (node := node.get("next")) is not None:
        length += 1
    assert length == deepest
    assert carrier.call("t.Calls.chain", {"length": deepest + 1}).is_error(
        "INTERNAL", "nested more than 100 deep")


@pytest.mark.parametrize("flags, limit", [((), 64 * MIB), (SMALL, MIB)], ids=["default", "small"])
def test_a_value_may_decode_into_16_times_the_message_limit(carrier_with, flags, limit):
    carrier, most = carrier_with(*flags), limit // (32 * KIB)
    assert carrier.call("t.Calls.count", {"rows": [{}] * (most - 1)}).result == most - 1
    for rows in most + 1, 10_000:
        assert carrier.call("t.Calls.count", {"rows": [{}] * rows}).is_refusal(
            EXHAUSTED, f"more than {limit} bytes")


def test_a_method_may_have_64_parameters_and_misses_none(carrier):
    terms = {f"n{n}": 1 << n for n in range(64)}
    assert carrier.call("t.Values.sum", terms).result == 2 ** 64 - 1
    for absent in "n0", "n63":
        given = {name: term for name, term in terms.items() if name != absent}
        assert carrier.call("t.Values.sum", given).is_refusal(
            INVALID, f'missing argument "{absent}"')


def test_times_span_the_years_1_to_9999_and_durations_10000_years(carrier):
    first, last, longest = -62_135_596_800, 253_402_300_799, 315_576_000_000
    for method, edge, past, edge_text, past_text in (
            ("instant", first, first - 1, "0001-01-01T00:00:00Z", "0000-12-31T23:59:59Z"),
            ("instant", last, last + 1, "9999-12-31T23:59:59Z", "9999-12-31T23:59:00-00:01"),
            ("span", longest, longest + 1, f"{longest}s", f"{longest + 1}s"),
            ("span", -longest, -longest - 1, f"-{longest}s", f"-{longest + 1}s")):
        good, bad = (edge_text, past_text) if carrier.is_json else (
            {"seconds": edge}, {"seconds": past})
        assert carrier.call(f"t.Values.{method}", {"value": good}).result == good
        assert carrier.call(f"t.Values.{method}", {"value": bad}).is_refusal(INVALID, "value: ")


def test_an_errors_text_is_cut_past_1000_bytes_between_characters(carrier):
    def refuse(text):
        sent = base64.b64encode(text.encode()).decode() if carrier.is_json else text.encode()
        return carrier.call("t.Calls.refuse", {"code": 10, "text": sent}).message

    assert refuse("x" * 1000) == "x" * 1000
    assert refuse("x" * 1001) == "x" * 1000 + "..."
    assert refuse("x" * 999 + "é").rstrip(".") == "x" * 999


def test_a_method_may_add_4_kib_of_headers_and_as_much_of_trailers(carrier):
    value = "v" * (4 * KIB - 32 - len("x-long"))
    assert carrier.call("t.Calls.look", metadata=[("x-long", value)]).metadata["x-long"] == value
    assert carrier.call("t.Calls.look", metadata=[("x-long", value + "v")]).is_error(
        "INTERNAL", "over 4 KiB")


def test_the_call_after_a_full_queue_is_refused_at_once(carrier_with, key):
    carrier = carrier_with(*SMALL)
    server = carrier.server
    blocked = server.busy.block.start(key=key)
    server.wait_for(f"{key} started")
    queued = [carrier.start("t.Busy.set", {"key": key}) for _ in range(5)]
    wait_until(lambda: server.metric("byname_queued_calls") == 5)
    assert carrier.call("t.Busy.set", {"key": key}).is_refusal(EXHAUSTED, "--max-queued-calls")
    server.release(key)
    blocked.result()
    assert [call().code for call in queued] == ["OK"] * 5 and server.count(key) == 5


def test_requests_for_a_blocked_method_wait_and_are_all_served(carrier_with, key):
    carrier = carrier_with("--max-held-bytes", "4MiB")
    server, text = carrier.server, key + "x" * 50_000
    blocked = server.busy.block.start(key=key)
    server.wait_for(f"{key} started")
    # Sending may have to wait too.
    release = threading.Timer(0.2, server.release, [key])
    release.start()
    calls = [carrier.start("t.Busy.set", {"key": text}) for _ in range(30)]
    assert {call().code for call in calls} == {"OK"} and server.count(text) == 30
    release.join()
    blocked.result()
