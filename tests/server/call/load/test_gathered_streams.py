"""Streams that JSON-RPC and MCP collect into one reply stay within the budget."""

import json

import pytest
from server_process import settled, wait_until
from wire import Wire, post

MIB = 1 << 20
ITEM, ITEMS = "x" * 4000, 125


class JsonRpc:
    path = "/rpc"

    def request(self, method, **arguments):
        return {"jsonrpc": "2.0", "id": 1, "method": f"t.Streams.{method}", "params": arguments}

    def items(self, result):
        return result


class Mcp:
    path = "/mcp"

    def request(self, method, **arguments):
        return {"jsonrpc": "2.0", "id": 1, "method": "tools/call",
                "params": {"name": f"t-Streams-{method}", "arguments": arguments}}

    def items(self, result):
        assert result["structuredContent"]["complete"]
        return result["structuredContent"]["items"]


@pytest.mark.parametrize("protocol", [JsonRpc(), Mcp()], ids=["JSON-RPC", "MCP"])
@pytest.mark.parametrize("method, earlier_items, connections", [
    ("pour", None, 1), ("flood", None, 1), ("flood", 500, 1),
    ("pour", 1, 1), ("flood", 1, 1), ("flood", 1, 80)])
def test_a_burst_waits_for_room_whatever_came_before(
        start, key, protocol, method, earlier_items, connections):
    server = start("--max-held-bytes", "4MiB", "--stall-timeout", "10m", "--io-threads", 2)
    # The first count reads the schema, whose reply would have to wait for room later.
    assert server.count(key) == 0
    if earlier_items:
        earlier = protocol.request(method, key="earlier", n=earlier_items, size=1000)
        # Each I/O thread has its own idea of a method's replies.
        assert {post(server.address, protocol.path, earlier)[0] for _ in range(4)} == {200}
    wires = [Wire(server.address, reads=False) for _ in range(connections)]
    body = json.dumps(protocol.request(method, key=key, n=ITEMS, size=len(ITEM))).encode()
    calls = [wire.post(protocol.path, ("content-type", "application/json")).send(body, end=True)
             for wire in wires for _ in range(80 // connections)]
    server.wait_for(key, ITEMS)
    assert settled(lambda: server.count(key)) * len(ITEM) < 10 * MIB

    def all_have_ended():
        for wire in wires:
            for _ in range(8):
                wire.pump(0)
        return all(call.ended for call in calls)

    for wire in wires:
        wire.read_on()
    wait_until(all_have_ended)
    for call in calls:
        assert protocol.items(json.loads(call.received)["result"]) == [ITEM] * ITEMS
    wait_until(lambda: server.metric("byname_held_bytes") == 0)


def test_streams_that_outgrow_the_budget_finish_though_they_share_a_turn(start, key):
    server, protocol = start("--max-held-bytes", "1MiB"), JsonRpc()
    batch = [protocol.request(method, key=key, n=300, size=len(ITEM))
             for method in ["flood", "pour"] * 2]
    assert post(server.address, "/rpc", batch)[0] == 200
    replies = json.loads(post(server.address, "/rpc", batch)[1])
    assert [reply["result"] for reply in replies] == [[ITEM] * 300] * 4
