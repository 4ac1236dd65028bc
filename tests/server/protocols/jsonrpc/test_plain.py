"""POST /rpc/<name>, over both HTTP versions."""

import pytest
from curl_client import Curl, request
from server_process import ServerProcess, wait_until


def test_arguments_come_by_name_or_position_and_the_result_is_bare(curl):
    assert curl.call("test.Calls.del", {"from": "a", "self": 0}).json == ["a", 5, 0, True]
    response = curl.call("test.Calls.divide", [7, 2])
    assert response.json == {"result": 3, "rest": 1, "log": [7]}
    assert (response.status, response.headers["content-type"]) == (200, "application/json")


def test_a_call_with_no_arguments_needs_no_body(curl):
    assert curl.fetch("/rpc/test.Calls.who", "-X", "POST").json == ""
    assert curl.call("test.Calls.wait", [0]).text == "null\n"


@pytest.mark.parametrize("number", [9007199254740993, -2**63])
def test_large_integers_are_exact(curl, number):
    assert curl.call("test.Echo.int64", [number]).json == number
    assert curl.call("test.Echo.int64", [str(number)]).json == number


def test_a_header_asks_for_every_64_bit_integer_as_a_string(curl):
    strings = "byname-int64: string"
    assert curl.call("test.Echo.uint64", [2**64 - 1], strings).json == str(2**64 - 1)
    assert curl.call("test.Echo.items", [[{"count": -5}]], strings).json[0]["count"] == "-5"
    assert curl.call("test.Echo.ints", [[5]], strings).json == [5]
    assert curl.rpc(request("test.Echo.int64", [5]), strings).json["result"] == "5"
    assert curl.call("test.Echo.int64", [5], "byname-int64: number").json == 5
    refused = curl.call("test.Echo.int64", [5], "byname-int64: text")
    assert refused.status == 400
    assert refused.json["error"]["message"] == 'byname-int64: expected string or number, got "text"'


def test_json_as_people_save_it_reads_like_clean_json(curl):
    body = '\ufeff{\r\n\t"\\u0076alue" : "é"\r\n}\r\n'.encode()
    declared = "Application/JSON; charset=UTF-8"
    assert curl.post("/rpc/test.Echo.string", body, content_type=declared).json == "é"


@pytest.mark.parametrize("code, name, status", [
    (3, "INVALID_ARGUMENT", 400), (5, "NOT_FOUND", 404), (6, "ALREADY_EXISTS", 409),
    (7, "PERMISSION_DENIED", 403), (8, "RESOURCE_EXHAUSTED", 429), (12, "UNIMPLEMENTED", 501),
    (13, "INTERNAL", 500), (14, "UNAVAILABLE", 503), (16, "UNAUTHENTICATED", 401)])
def test_an_error_keeps_its_grpc_code_under_a_fitting_status(curl, code, name, status):
    response = curl.call("test.Calls.fail", [code])
    assert response.status == status
    assert response.json == {"error": {"code": code, "status": name, "message": "café 100%"}}


@pytest.mark.parametrize("name, body, status, words", [
    ("shop.Inventory.fnid", b"{}", 404, 'did you mean "shop.Inventory.find"'),
    ("test.Calls.secret", b"{}", 404, "secret"),
    ("shop.Inventory.find", b'{"sk":"a"}', 400, 'did you mean "sku"'),
    ("shop.Inventory.find", b"{sku: 1}", 400, "line 1, column 2"),
    ("shop.Inventory.find?sku=a", b"{}", 400, "not in the URL"),
    ("test.Echo.items", b'[[{"count":"many"}]]', 400, 'value[0].count: expected int64, got "many"'),
    ("test.Streams.sum", b"[]", 400, "call it over gRPC"),
    ("test.Streams.mirror", b"[]", 400, "call it over gRPC")])
def test_a_refusal_names_its_cause_and_says_that_nothing_ran(curl, name, body, status, words):
    response = curl.call(name, body)
    assert response.status == status
    assert words in response.json["error"]["message"]
    assert response.json["error"]["not_started"]


def test_other_methods_and_encodings_are_refused(curl):
    response = curl.fetch("/rpc/test.Calls.who")
    assert (response.status, response.headers["allow"]) == (405, "POST, OPTIONS")
    assert curl.call("test.Calls.who", [], "content-encoding: gzip").status == 415
    assert curl.fetch("/rpcx").status == 404


def test_headers_are_metadata_both_ways(curl):
    assert curl.call("test.Calls.metadata", ["x-team"], "X-Team: red").json == "cmVk"
    assert curl.call("test.Calls.metadata", ["key-bin"], "key-bin: /wA").json == "/wA="
    headers = curl.call("test.Calls.label").headers
    assert (headers["x-early"], headers["x-late-bin"]) == ("first", "/w")


def test_a_timeout_header_stops_the_method(curl):
    stopped = curl.call("test.Calls.stopped").json
    response = curl.call("test.Calls.wait", [20_000], "byname-timeout: 100ms")
    assert (response.status, response.json["error"]["status"]) == (504, "DEADLINE_EXCEEDED")
    wait_until(lambda: curl.call("test.Calls.stopped").json > stopped)
    assert curl.call("test.Calls.wait", [1], "byname-timeout: 1e99s").status == 200
    assert "such as 250ms" in curl.call("test.Calls.wait", [1], "byname-timeout: 5").text


@pytest.mark.parametrize("count", [0, 3, 300_000])
def test_a_server_stream_comes_as_json_lines(curl, count):
    response = curl.call("test.Streams.count", [count])
    assert response.text == "".join(f"{n}\n" for n in range(count))
    assert response.headers["content-type"] == "application/x-ndjson"
    assert response.headers["byname-status"] == "OK"


def test_a_stream_that_fails_ends_with_its_error(curl):
    response = curl.call("test.Streams.count", [2, True])
    error = {"code": 10, "status": "ABORTED", "message": "ran out"}
    assert response.lines == [0, 1, {"error": error}]
    assert response.text.endswith("} \n")
    assert response.headers["byname-status"] == "ABORTED"
    assert curl.call("test.Streams.count", [0, True]).status == 409


def test_a_body_may_be_as_large_as_the_limit(curl):
    text = "x" * ((4 << 20) - len('[""]'))
    assert curl.call("test.Echo.string", [text]).json == text


@pytest.mark.parametrize("path", ["/rpc", "/rpc/test.Echo.string"])
@pytest.mark.parametrize("framing", [[], ["transfer-encoding: chunked"]])
def test_a_body_over_the_limit_is_refused_by_name(http_version, path, framing):
    with ServerProcess("fixture_server", "--max-message-bytes", 1000) as small:
        response = Curl(small.address, http_version).post(path, ["x" * 997], *framing)
    assert response.status == 413
    assert "1000 bytes (--max-message-bytes)" in response.json["error"]["message"]


def test_a_refusal_reaches_a_caller_that_is_still_sending(curl):
    assert curl.call("test.Echo.string", ["x" * (5 << 20)]).status == 413


def test_headers_over_the_limit_are_refused_by_name(curl):
    response = curl.call("test.Calls.who", [], "x-long: " + "x" * 17_000)
    assert response.status == 431
    assert "--max-header-bytes" in response.json["error"]["message"]
