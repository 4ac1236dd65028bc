"""Connect, byte by byte."""

import gzip
import json

import pytest
from operated import ALICE, BOB
from server_process import wait_until
from web_client import Web
from wire import frames, prefixed

JSON, STREAM = "application/json", "application/connect+json"
END = 2


def call(web, path, arguments=None, **headers):
    body = arguments if isinstance(arguments, bytes) else json.dumps(arguments or {}).encode()
    return web.post(path, body, **{"content_type": JSON, **headers})


def stream(web, path, *messages, **headers):
    """The replies, and the message that ends them."""
    body = b"".join(each if isinstance(each, bytes) else prefixed(json.dumps(each).encode())
                    for each in messages)
    response = web.post(path, body, content_type=STREAM, **headers)
    assert (response.status, response.headers["content-type"]) == (200, STREAM)
    *replies, (flag, end) = frames(response.body)
    assert flag == END and all(flag == 0 for flag, _ in replies)
    return [json.loads(reply) for _, reply in replies], json.loads(end)


def is_error(response, status, code, *words):
    assert (response.status, response.headers["content-type"]) == (status, JSON), response
    assert response.json["code"] == code and all(word in response.json["message"] for word in words)
    return True


def test_json_is_protobufs_own(web):
    response = call(web, "/test.Echo/int64", {"value": str(2 ** 63 - 1)},
                    content_type="Application/JSON; charset=utf-8", connect_protocol_version="1")
    assert (response.status, response.headers["content-type"]) == (200, JSON)
    assert response.json == {"result": str(2 ** 63 - 1)}


def test_an_empty_message_is_an_empty_body(web):
    response = web.post("/test.Calls/label", b"", content_type="application/proto")
    assert (response.status, response.headers["content-type"], response.body) == (
        200, "application/proto", b"")


def test_each_code_has_its_name_and_its_status(web):
    for number, (name, status) in enumerate([
            ("canceled", 499), ("unknown", 500), ("invalid_argument", 400),
            ("deadline_exceeded", 504), ("not_found", 404), ("already_exists", 409),
            ("permission_denied", 403), ("resource_exhausted", 429), ("failed_precondition", 400),
            ("aborted", 409), ("out_of_range", 400), ("unimplemented", 501), ("internal", 500),
            ("unavailable", 503), ("data_loss", 500), ("unauthenticated", 401)], 1):
        response = call(web, "/test.Calls/fail", {"code": number})
        assert is_error(response, status, name, "café 100%")
        assert "trailer-byname-not-started" not in response.headers


@pytest.mark.parametrize("fails", [False, True])
def test_trailers_are_headers_with_a_prefix(web, fails):
    headers = call(web, "/test.Calls/label", {"then_fail": fails}).headers
    assert (headers["x-early"], headers["trailer-x-late-bin"]) == ("first", "/w")


def test_a_refusal_names_its_cause(web):
    path = "/test.Echo/int8"
    for response, *expected in [
            (call(web, "/test.Echo/int9"), 404, "unimplemented", 'did you mean "test.Echo.int8"'),
            (call(web, path, {"value": 300}), 400, "invalid_argument", "value: expected int8"),
            (call(web, path, b"{"), 400, "invalid_argument", "not valid JSON"),
            (call(web, path, content_type="text/plain"), 415, "invalid_argument", "text/plain"),
            (call(web, path, content_type=None), 415, "invalid_argument", "content-type"),
            (call(web, path, content_encoding="br"), 501, "unimplemented", "gzip", '"br"'),
            (call(web, path, content_encoding="gzip"), 500, "internal", "corrupt"),
            (call(web, path, connect_timeout_ms="1s"), 400, "invalid_argument", "timeout", '"1s"'),
            (call(web, path, connect_timeout_ms="1" * 11), 400, "invalid_argument", "ten digits"),
            (call(web, path, connect_protocol_version="2"), 400, "invalid_argument", "version"),
            (call(web, path + "?encoding=json&message=%7B%7D", method="GET"), 405,
             "invalid_argument", "expected POST"),
            (call(web, "/test.Streams/count"), 415, "invalid_argument", STREAM, "streams")]:
        assert is_error(response, *expected)
        assert response.headers["trailer-byname-not-started"] == "1"


def test_grpc_over_http1_is_told_what_to_use(server):
    response = call(Web(server.address), "/test.Echo/int8", content_type="application/grpc")
    assert is_error(response, 415, "invalid_argument", "needs HTTP/2", "gRPC-Web")


def test_the_limit_holds_before_and_after_inflating(server):
    large = json.dumps({"value": "x" * (1 << 20)}).encode()
    web = Web(server.address, http2=True)
    assert is_error(call(web, "/test.Echo/string", large), 413, "resource_exhausted", "limit")
    assert is_error(call(web, "/test.Echo/string", gzip.compress(large), content_encoding="gzip"),
                    429, "resource_exhausted", "--max-message-bytes")


def test_a_compressed_request_gets_a_compressed_reply(web):
    text = json.dumps({"value": "x" * 100_000}).encode()
    response = call(web, "/test.Echo/string", gzip.compress(text), content_encoding="gzip")
    assert response.headers["content-encoding"] == "gzip"
    assert json.loads(gzip.decompress(response.body)) == {"result": "x" * 100_000}
    assert web.post("/test.Calls/who", b"", content_type="application/proto",
                    content_encoding="gzip").status == 200

    response = web.post("/test.Streams/mirror", prefixed(gzip.compress(b'{"sku":"a"}'), 1),
                        content_type=STREAM, connect_content_encoding="gzip")
    [(flag, reply), end] = frames(response.body)
    assert response.headers["connect-content-encoding"] == "gzip" and end == (END, b"{}")
    assert json.loads(gzip.decompress(reply) if flag else reply)["sku"] == "a"


def test_a_timeout_ends_the_call(web):
    response = call(web, "/test.Calls/wait", {"milliseconds": 600_000}, connect_timeout_ms="30")
    assert is_error(response, 504, "deadline_exceeded")
    assert call(web, "/test.Calls/who", connect_timeout_ms="9" * 10).status == 200


def test_a_server_stream_ends_with_its_outcome(web):
    replies, end = stream(web, "/test.Streams/count", {"to": 3000})
    assert [reply["result"] for reply in replies] == list(range(3000)) and end == {}
    assert stream(web, "/test.Streams/label", {"then_fail": True}) == (
        [{"result": 1}],
        {"error": {"code": "aborted", "message": "labelled"}, "metadata": {"x-late-bin": ["/w"]}})


def test_a_client_may_stream_too(web):
    assert stream(web, "/test.Streams/sum", *({"result": n} for n in range(100))) == (
        [{"result": 4950}], {})
    replies, _ = stream(web, "/test.Streams/mirror", {"sku": "a"}, {"sku": "b"})
    assert [reply["sku"] for reply in replies] == ["a", "b"]


def test_a_streams_refusal_is_its_last_frame(web):
    path = "/test.Streams/count"
    for (replies, end), code, words in [
            (stream(web, "/test.Streams/none", {}), "unimplemented", "unknown method"),
            (stream(web, path), "unimplemented", "exactly one"),
            (stream(web, path, {"to": 1}, {"to": 1}), "unimplemented", "exactly one"),
            (stream(web, path, b'{"to": 1}'), "internal", "flag"),
            (stream(web, path, prefixed(b"{}", END)), "internal", "flag"),
            (stream(web, path, prefixed(b"{}", 1)), "internal", "no connect-content-encoding"),
            (stream(web, path, prefixed(b"{}")[:-1]), "internal", "inside a message"),
            (stream(web, path, b"\0\xff\xff\xff\xff"), "resource_exhausted", "limit"),
            (stream(web, path, {}, connect_content_encoding="br"), "unimplemented", "gzip")]:
        assert not replies and end["error"]["code"] == code and words in end["error"]["message"]
        assert end["metadata"] == {"byname-not-started": ["1"]}


def test_a_reader_that_leaves_stops_the_stream(web):
    def stopped():
        return int(call(web, "/test.Calls/stopped").json["result"])

    before, runs = stopped(), call(web, "/test.Calls/runs").json
    _, hang_up = web.start("/test.Calls/wait", prefixed(b'{"milliseconds":600000}'),
                           content_type=STREAM)
    wait_until(lambda: call(web, "/test.Calls/runs").json != runs)
    hang_up()
    wait_until(lambda: stopped() == before + 1)


def test_only_allowed_pages_may_call(web):
    runs = call(web, "/test.Calls/runs").json
    refused = call(web, "/test.Calls/run", origin="http://other.test")
    assert is_error(refused, 403, "permission_denied", "--allow-origin")
    assert "access-control-allow-origin" not in refused.headers
    _, end = stream(web, "/test.Calls/run", {}, origin="http://other.test")
    assert end["error"]["code"] == "permission_denied"
    assert call(web, "/test.Calls/run", method="OPTIONS", origin="http://other.test").status == 403
    assert is_error(call(Web(web.address), "/test.Calls/run", host="other.test"), 403,
                    "permission_denied", "--allow-host")
    assert call(web, "/test.Calls/runs").json == runs

    asked = call(web, "/test.Calls/run", b"", method="OPTIONS", origin="http://app.test",
                 access_control_request_headers="connect-timeout-ms")
    assert (asked.status, asked.headers["access-control-allow-headers"]) == (
        204, "connect-timeout-ms")
    for path in "/test.Calls/who", "/test.Calls/none":
        assert call(web, path, origin="http://app.test").headers[
            "access-control-allow-origin"] == "http://app.test"


def test_tokens_and_roles_hold(start_operated, tokens):
    web = Web(start_operated("--tokens", tokens).address)
    anonymous = call(web, "/ops.Vault/unlock")
    assert is_error(anonymous, 401, "unauthenticated")
    assert anonymous.headers["www-authenticate"] == "Bearer"
    assert is_error(call(web, "/ops.Vault/unlock", authorization=f"Bearer {BOB}"), 404,
                    "unimplemented")
    assert call(web, "/ops.Vault/unlock", authorization=f"Bearer {ALICE}").json == {
        "result": "alice admin"}
    assert call(web, "/grpc.health.v1.Health/Check").json == {"status": "SERVING"}
