"""JSON-RPC 2.0 at POST /rpc, over both HTTP versions."""

import json

import pytest
from curl_client import Curl, notification, request
from server_process import ServerProcess


def runs(curl):
    return curl.call("test.Calls.runs").json


@pytest.mark.parametrize("id", ["7", "null", "1.50", "123456789012345678901234567890", r'"\u0041"'])
def test_the_id_comes_back_as_it_was_written(curl, id):
    body = f'{{"id":{id},"params":{{"value":5}},"method":"test.Echo.int8","jsonrpc":"2.0"}}'
    assert curl.rpc(body.encode()).text == f'{{"jsonrpc":"2.0","id":{id},"result":5}}\n'


def test_a_void_result_is_null(curl):
    reply = curl.rpc(request("test.Calls.wait", [0])).json
    assert reply == {"jsonrpc": "2.0", "id": 1, "result": None}


@pytest.mark.parametrize("call, code, data", [
    (request("nope"), -32601, {"code": 12, "status": "UNIMPLEMENTED", "not_started": True}),
    (request("test.Echo.int8", [128]), -32602,
     {"code": 3, "status": "INVALID_ARGUMENT", "not_started": True}),
    (request("test.Streams.sum"), -32009,
     {"code": 9, "status": "FAILED_PRECONDITION", "not_started": True}),
    (request("test.Calls.fail", [5]), -32005, {"code": 5, "status": "NOT_FOUND"}),
    (request("test.Calls.fail", [12]), -32012, {"code": 12, "status": "UNIMPLEMENTED"}),
    (request("test.Calls.fail", [13]), -32603, {"code": 13, "status": "INTERNAL"})])
def test_an_error_keeps_its_grpc_code(curl, call, code, data):
    response = curl.rpc(call)
    error = response.json["error"]
    assert (response.status, response.json["id"]) == (200, 1)
    assert (error["code"], error["data"]) == (code, data)


def test_notifications_run_and_get_no_reply(curl):
    before = runs(curl)
    for body in (notification("test.Calls.run"),
                 [notification("test.Calls.run"), notification("nope")]):
        response = curl.rpc(body)
        assert (response.status, response.text) == (204, "")
    assert runs(curl) == before + 2


def test_a_batch_is_answered_in_order_and_a_failure_stays_alone(curl):
    replies = curl.rpc([request("test.Calls.wait", [30], "slow"), 1, request("nope", id="bad"),
                        notification("test.Calls.run"),
                        request("test.Echo.bool", [True], "quick")]).json
    assert [(reply["id"], reply["error"]["code"] if "error" in reply else reply["result"])
            for reply in replies] == [
        ("slow", None), (None, -32600), ("bad", -32601), ("quick", True)]


def test_an_object_runs_a_batch_in_order(curl):
    before = runs(curl)
    replies = curl.rpc([request("test.Calls.run", id=n) for n in range(1, 1001)]).json
    assert [reply["id"] for reply in replies] == list(range(1, 1001))
    assert all(reply["result"] == before + reply["id"] for reply in replies)


def test_an_empty_batch_gets_one_error_object(curl):
    assert curl.rpc([]).json["error"]["code"] == -32600
    assert [reply["error"]["code"] for reply in curl.rpc([1]).json] == [-32600]


RUN = json.dumps(request("test.Calls.run"))


@pytest.mark.parametrize("rest, code, words", [
    ('{"params":[tru]}', -32700, "not valid JSON"),
    (",".join([RUN] * 1000), -32600, "at most 1000 calls"),
    ('{"params":' + "[" * 101 + "]" * 101 + "}", -32600, "100 deep")],
    ids=["malformed", "too many", "too deep"])
def test_a_bad_batch_gets_one_error_and_runs_nothing(curl, rest, code, words):
    before = runs(curl)
    reply = curl.rpc(f"[{RUN},{rest}]".encode()).json
    assert (reply["id"], reply["error"]["code"]) == (None, code)
    assert words in reply["error"]["message"]
    assert runs(curl) == before


@pytest.mark.parametrize("method", ["test.Calls.run", "test.Echo.int8", "nope", "rpc.discover"])
@pytest.mark.parametrize("rest", [
    '],"id":1}', '1],"id":1}', '1]}', 'tru],"id":1}', '[1],"id":1}', '1]],"id":1}', '01]}',
    '1],"id":"]"}', '1],"id":7,"more":[]}', '1],"id":[]}', '],"params":[],"id":1}',
    "[" * 101 + "]" * 102 + ',"id":1}'], ids=lambda rest: rest[:24])
def test_a_large_request_is_answered_as_a_small_one_is(curl, method, rest):
    def outcome(padding):
        before = runs(curl)
        head = f'{{"jsonrpc":"2.0","method":"{method}","params":['
        response = curl.rpc((head + padding + rest).encode())
        reply = response.json if response.status == 200 else {}
        code = reply.get("error", {}).get("code")
        return response.status, reply.get("id"), code, runs(curl) - before

    assert outcome(" " * 4000) == outcome("")


def test_a_server_stream_is_an_array_of_its_items(curl):
    replies = curl.rpc([request("test.Streams.count", arguments) for arguments in
                        ([0], [200_000], [2, True])]).json
    assert [reply.get("result") for reply in replies] == [[], list(range(200_000)), None]
    assert replies[2]["error"]["message"] == "ran out"


def test_a_single_call_carries_reply_metadata(curl):
    assert curl.rpc(request("test.Calls.label")).headers["x-early"] == "first"


def test_a_timeout_holds_for_each_call_of_a_batch(curl):
    slow, quick = curl.rpc([request("test.Calls.wait", [20_000]), request("test.Echo.int8", [1])],
                           "byname-timeout: 1.5s").json
    assert (slow["error"]["data"]["status"], quick["result"]) == ("DEADLINE_EXCEEDED", 1)


def test_a_streams_array_stops_at_its_limit_and_a_batch_has_none(http_version):
    with ServerProcess("fixture_server", "--max-message-bytes", 4000) as small:
        curl = Curl(small.address, http_version)
        assert curl.call("shop.Inventory.set_owner", ["x" * 3900]).status == 200
        replies = curl.rpc([request("shop.Inventory.get_owner")] * 40).json
        error = curl.rpc(request("test.Streams.count", [2**31 - 1])).json["error"]
        documents = curl.rpc([request("rpc.discover")] * 40).json
    assert ["result" in reply for reply in replies + documents] == [True] * 80
    assert "32000 bytes" in error["message"] and error["data"]["status"] == "RESOURCE_EXHAUSTED"


def test_discovery_shows_only_what_the_caller_may_call(curl):
    document = curl.rpc(request("rpc.discover")).json["result"]
    methods = {method["name"]: method for method in document["methods"]}
    assert methods["shop.Inventory.find"]["description"] == "Looks one item up."
    assert methods["shop.Inventory.restock"]["params"][1]["schema"]["default"] == 1
    assert not {"test.Calls.secret", "test.Streams.sum"} & set(methods)
    assert curl.call("rpc.discover").json == document


def test_refused_credentials_are_a_401_even_for_a_notification(http_version, tmp_path):
    token = "t" * 24
    (tmp_path / "tokens").write_text(f"alice {token} admin\n")
    with ServerProcess("fixture_server", "--tokens", tmp_path / "tokens") as guarded:
        curl = Curl(guarded.address, http_version)
        for body in (request("test.Calls.who"), notification("test.Calls.run")):
            response = curl.rpc(body)
            assert (response.status, response.json["error"]["data"]["code"]) == (401, 16)
        known = curl.rpc(request("test.Calls.secret"), f"authorization: Bearer {token}")
        assert known.json["result"] == "alice"
