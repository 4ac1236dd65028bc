"""Connect and gRPC-Web beside plain HTTP, and an MCP tool call beside the official SDK's."""

import functools
import json
import urllib.request
from pathlib import Path

from harness import BUILD, Server, medians_in_turn, report
from loads import framed, h2load, sample, work_server

JSON = {"content-type": "application/json"}
MCP = {**JSON, "accept": "application/json, text/event-stream"}
TOOL = {"name": "bench-Work-add", "arguments": {"a": 1200, "b": 34}}
STRUCTURED = b'"structuredContent":{"result":1234}'


def post(server, path, body, headers):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    request = urllib.request.Request(f"http://{server.address}{path}", body, headers)
    return opener.open(request, timeout=10)


def measurement(server, name, path, body, headers, expected, http2=False):
    """For `medians_in_turn`: 64 calls in flight, after one whose answer is checked."""
    answer = post(server, path, body, headers).read()
    assert expected in answer, answer
    file = BUILD / f"web.{name}.request"
    file.write_bytes(body)
    flags = [word for key, value in headers.items() for word in ("-H", f"{key}: {value}")]
    shape = (8, 8, 1) if http2 else (64, 1, 1, "--h1")
    return functools.partial(server.cost, rounds=1, load=lambda: h2load(
        f"http://{server.address}{path}", file, len(answer), *shape, *flags))


def mcp_message(method, params):
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()


def tool_call_in_session(server, name):
    hello = {"protocolVersion": "2025-11-25", "capabilities": {},
             "clientInfo": {"name": "bench", "version": "1"}}
    session = post(server, "/mcp", mcp_message("initialize", hello), MCP).headers["mcp-session-id"]
    headers = {**MCP, "mcp-session-id": session, "mcp-protocol-version": "2025-11-25"}
    return measurement(server, name, "/mcp", mcp_message("tools/call", TOOL), headers, STRUCTURED)


def stateless_tool_call(server):
    meta = {"io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientInfo": {"name": "bench", "version": "1"},
            "io.modelcontextprotocol/clientCapabilities": {}}
    headers = {**MCP, "mcp-protocol-version": "2026-07-28", "mcp-method": "tools/call",
               "mcp-name": TOOL["name"]}
    return measurement(server, "stateless", "/mcp",
                       mcp_message("tools/call", {**TOOL, "_meta": meta}), headers, STRUCTURED)


def compare(titles, peer, ours, target):
    (peer_cost, peer_rate), *figures = medians_in_turn(peer, *ours, rounds=5)
    for title, (cost, rate) in zip(titles, figures):
        report(title, cost, peer_cost, "µs", at_most=target,
               note=f"{rate:,.0f} against {peer_rate:,.0f} calls a second")


def message(name, part):
    return Path(f"{sample(name)}.{part}").read_bytes()


with work_server() as byname:
    path, reply = "/bench.Work/add", message("add.byname", "reply")
    for version, http2 in ("HTTP/1.1", False), ("HTTP/2", True):
        load = functools.partial(measurement, byname, http2=http2)
        compare([f"{name} add over {version}, beside plain HTTP"
                 for name in ("Connect", "gRPC-Web")],
                load("plain", "/rpc/bench.Work.add", message("add.json", "request"), JSON, b"1234"),
                [load("connect", path, message("add.byname", "request"),
                      {"content-type": "application/proto", "connect-protocol-version": "1"},
                      reply),
                 load("grpc_web", path, framed("add.byname").read_bytes(),
                      {"content-type": "application/grpc-web+proto", "x-grpc-web": "1"}, reply)],
                1.2)

    with Server("node", Path(__file__).parent / "sdk_server.js", "{}") as sdk:
        peer = tool_call_in_session(sdk, "sdk")
        # Until the compiler has done its work.
        medians_in_turn(peer, rounds=3)
        compare([f"MCP tool call, {revision}, beside the TypeScript SDK"
                 for revision in ("2026-07-28", "2025-11-25")],
                peer, [stateless_tool_call(byname), tool_call_in_session(byname, "session")], 0.1)
