"""MCP clients, over HTTP and through `byname mcp`, that a test can make misbehave."""

import itertools
import json
import re
import subprocess

from server_process import PATIENCE, program
from web_client import Web

STATELESS, WITH_SESSIONS = "2026-07-28", "2025-11-25"
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities"


def message(method, id=1, **params):
    return {"jsonrpc": "2.0", "method": method, "params": params, **({"id": id} if id else {})}


def failure_of(result):
    assert result["isError"] is True and "structuredContent" not in result, result
    return json.loads(result["content"][0]["text"])["error"]


def schemas_in(schema):
    yield schema
    parts = [*schema.get("properties", {}).values(), *schema.get("prefixItems", []),
             schema.get("items"), schema.get("additionalProperties")]
    for part in parts:
        if isinstance(part, dict):
            yield from schemas_in(part)


def assert_plain(tools):
    for name, tool in tools.items():
        assert re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name) and tool["description"]
        for root in tool["inputSchema"], tool["outputSchema"]:
            assert root["type"] == "object"
            assert all("type" in schema for schema in schemas_in(root)), name
            assert not re.search(r'"(\$ref|anyOf|oneOf|allOf)"', json.dumps(root)), name


def bridge(address, lines, *flags):
    """The responses by id, and the complaints."""
    text = b"\r\n".join(each if isinstance(each, bytes) else json.dumps(each).encode()
                        for each in lines)
    done = subprocess.run([program("byname"), "mcp", address, *flags], input=text,
                          capture_output=True, timeout=PATIENCE, check=True)
    responses = [json.loads(line) for line in done.stdout.splitlines()]
    by_id = {response.get("id"): response for response in responses}
    assert len(by_id) == len(responses)
    return by_id, done.stderr.decode()


class Agent:
    def __init__(self, server, revision=STATELESS, http2=False, **headers):
        self.web, self.revision = Web(server.address, http2), revision
        self.headers = {"content_type": "application/json", **headers}
        self.ids = itertools.count(1)
        if revision != STATELESS:
            hello = self.post(message("initialize", protocolVersion=revision))
            self.headers["mcp_session_id"] = hello.headers.get("mcp-session-id")
        self.headers["mcp_protocol_version"] = revision

    def start(self, body, **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        return self.web.start("/mcp", body, **{**self.headers, **headers})

    def post(self, body, **headers):
        return self.start(body, **headers)[0]()

    def begin(self, method, params=None, id=None, **headers):
        params = dict(params or {})
        if self.revision == STATELESS:
            params.setdefault("_meta", {VERSION_KEY: STATELESS, CAPABILITIES_KEY: {}})
            headers = {"mcp_method": method, "mcp_name": params.get("name"), **headers}
        return self.start(message(method, id or next(self.ids), **params), **headers)

    def ask(self, *request, **headers):
        return self.begin(*request, **headers)[0]()

    def result(self, *request, **headers):
        response = self.ask(*request, **headers)
        assert response.status == 200 and "result" in response.json, response
        result = response.json["result"]
        assert result.get("resultType") == ("complete" if self.revision == STATELESS else None)
        return result

    def tools(self):
        return {tool["name"]: tool for tool in self.result("tools/list")["tools"]}

    def use(self, tool, arguments=None, **headers):
        return self.result("tools/call", {"name": tool, "arguments": arguments}, **headers)

    def value(self, *request, **headers):
        result = self.use(*request, **headers)
        assert "isError" not in result, result
        assert json.loads(result["content"][0]["text"]) == result["structuredContent"]
        return result["structuredContent"]

    def count(self, what):
        return self.value(f"test-Calls-{what}")["result"]
