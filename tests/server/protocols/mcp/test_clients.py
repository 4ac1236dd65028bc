"""`byname mcp`, and the official clients through it and over HTTP."""

from pathlib import Path

from operated import ALICE
from web_client import run_node

from agent import bridge, message


def test_the_official_clients_work(server, arrays_server):
    run_node(Path(__file__).parent / "clients_test.js", ADDRESS=server.address,
             ARRAYS_ADDRESS=arrays_server.address)


def test_the_bridge_answers_every_request_before_it_exits(server):
    texts = {n: "\n\x7f\x85é" * 10 * n for n in range(1, 300)}
    calls = [message("tools/call", n, name="test-Echo-string", arguments={"value": text})
             for n, text in texts.items()]
    responses, complaints = bridge(
        server.address, [b"", message("notifications/initialized", None), b"\xff{", *calls])
    assert responses.pop(None)["error"]["code"] == -32700 and not complaints
    assert {n: each["result"]["structuredContent"]["result"]
            for n, each in responses.items()} == texts


def test_a_cancelled_request_gets_no_response(server):
    responses, complaints = bridge(server.address, [
        message("tools/call", "w", name="test-Calls-wait", arguments={"milliseconds": 600_000}),
        message("notifications/cancelled", None, requestId="w"), message("ping", 2)])
    assert list(responses) == [2] and not complaints


def test_a_message_over_the_limit_fails_alone(server):
    responses, _ = bridge(server.address, [
        message("ping", 1, padding="x" * (5 << 20)), message("ping", 2)])
    assert "RESOURCE_EXHAUSTED" in responses[1]["error"]["message"] and responses[2]["result"] == {}


def test_the_bridge_takes_the_commands_credentials(start_operated, tokens, tmp_path):
    address = f"unix:{tmp_path}/socket"
    start_operated("--tokens", tokens, "--listen", address)
    call = [message("tools/call", name="ops-Vault-unlock")]
    assert bridge(address, call, "--token", ALICE)[0][1]["result"]["structuredContent"] == {
        "result": "alice admin"}
    responses, complaints = bridge(address, call)
    assert "UNAUTHENTICATED" in responses[1]["error"]["message"] and "UNAUTHENTICATED" in complaints


def test_the_bridge_says_why_it_has_no_server(start_operated, tmp_path):
    for address, words in [(start_operated("--no-mcp").address, "--no-mcp"),
                           (f"unix:{tmp_path}/none", "UNAVAILABLE")]:
        responses, complaints = bridge(address, [message("ping")])
        assert words in responses[1]["error"]["message"] and words in complaints


def test_the_bridge_can_quote_integers_and_reaches_a_grpc_host(start):
    call = message("tools/call", name="t-Values-uint64", arguments={"value": str(2 ** 64 - 1)})
    responses, _ = bridge(start().address, [call, message("tools/list", 2)], "--int64-strings")
    assert responses[1]["result"]["structuredContent"] == {"result": str(2 ** 64 - 1)}
    [tool] = (each for each in responses[2]["result"]["tools"] if each["name"] == "t-Values-uint64")
    assert tool["inputSchema"]["properties"]["value"]["type"] == "string"
