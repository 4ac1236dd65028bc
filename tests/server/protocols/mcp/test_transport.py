"""Revisions, headers, bad messages and cancellation at /mcp."""

import pytest
from server_process import ServerProcess, wait_until

from agent import CAPABILITIES_KEY, STATELESS, VERSION_KEY, WITH_SESSIONS, Agent, message

WAIT = {"name": "test-Calls-wait", "arguments": {"milliseconds": 600_000}}


def is_error(response, status, code, *words):
    error = response.json["error"]
    assert (response.status, error["code"]) == (status, code), response
    assert all(word in error["message"] for word in words), response
    return True


def begin_waiting(agent, call=WAIT):
    runs = agent.count("runs")
    begun = agent.begin("tools/call", call, "w")
    wait_until(lambda: agent.count("runs") > runs)
    return begun


def test_discovery_names_the_revisions(server):
    result = Agent(server, http2=True).result("server/discover")
    assert result["supportedVersions"][:2] == [STATELESS, WITH_SESSIONS]
    assert (result["capabilities"], result["cacheScope"]) == ({"tools": {}}, "private")
    assert result["_meta"]["io.modelcontextprotocol/serverInfo"]["name"] == "byname"


def test_the_handshake_takes_a_known_revision_or_offers_its_own(server):
    agent, sessions = Agent(server), set()
    for asked, given in [(WITH_SESSIONS,) * 2, ("2025-06-18",) * 2, ("1999", WITH_SESSIONS),
                         (STATELESS, WITH_SESSIONS)]:
        response = agent.post(message("initialize", protocolVersion=asked),
                              mcp_protocol_version=None)
        assert response.json["result"]["protocolVersion"] == given
        sessions.add(response.headers["mcp-session-id"])
    assert len(sessions) == 4
    agent = Agent(server, WITH_SESSIONS)
    done = agent.post(message("notifications/initialized", None))
    assert (done.status, done.body) == (202, b"") and agent.result("ping") == {}


def test_headers_must_match_the_body(server):
    agent, call = Agent(server), {"name": "test-Calls-run"}
    runs = agent.count("runs")
    for header, wrong in [("MCP-Protocol-Version", WITH_SESSIONS), ("Mcp-Method", "tools/list"),
                          ("Mcp-Name", "test-Calls-runs"), ("Mcp-Name", "=?base64?*?=")]:
        for value in wrong, None:
            response = agent.ask("tools/call", call, **{header.lower().replace("-", "_"): value})
            assert is_error(response, 400, -32020, header)
    assert agent.count("runs") == runs
    assert agent.value("test-Calls-run", mcp_name="=?base64?dGVzdC1DYWxscy1ydW4=?=") == {
        "result": runs + 1}


def test_a_request_must_state_a_known_revision(server):
    agent = Agent(server)
    response = agent.ask("tools/list", {"_meta": {VERSION_KEY: "2099", CAPABILITIES_KEY: {}}},
                         mcp_protocol_version="2099")
    assert is_error(response, 400, -32022, "2099")
    data = response.json["error"]["data"]
    assert data["requested"] == "2099" and STATELESS in data["supported"]
    assert is_error(agent.post(message("ping"), mcp_protocol_version="2099"), 400, -32022)
    for meta, missing in ({}, VERSION_KEY), ({VERSION_KEY: STATELESS}, CAPABILITIES_KEY):
        assert is_error(agent.ask("tools/list", {"_meta": meta}), 400, -32602, missing)


def test_an_unknown_method_is_not_the_end_of_a_session(server):
    assert is_error(Agent(server).ask("ping"), 404, -32601, "ping")
    assert is_error(Agent(server, WITH_SESSIONS).ask("prompts/list"), 200, -32601, "prompts/list")


def test_a_bad_message_is_refused_with_its_cause(server):
    agent, run = Agent(server, WITH_SESSIONS), message("tools/call", name="test-Calls-run")
    runs = agent.count("runs")
    for body, code, words, id in [
            (b"", -32700, "empty", None),
            (b'{"jsonrpc":"2.0","id":1,', -32700, "not valid JSON", None),
            ([run], -32600, "no batches", None),
            ({**run, "id": None}, -32600, '"id"', None),
            ({**run, "id": "x" * 2000}, -32600, '"id" is over', None),
            (message("tools/call", None, name="test-Calls-run"), -32600, '"id"', None),
            ({**run, "jsonrpc": "1.0"}, -32600, "2.0", 1),
            ({**run, "params": []}, -32602, "expected an object", 1),
            (message("tools/call"), -32602, '"name" is missing', 1),
            (message("tools/call", name=5), -32602, "name: expected a string", 1),
            (message("tools/call", name="a", arguments=[]), -32602, "arguments: expected an", 1),
            (b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a","name":"b"}}',
             -32602, "twice", 1)]:
        response = agent.post(body)
        assert is_error(response, 400, code, words)
        assert response.json.get("id", "absent") == (id or "absent")
    assert agent.count("runs") == runs


def test_the_rules_of_http_hold(server):
    agent = Agent(server, WITH_SESSIONS)
    for method in "GET", "DELETE":
        assert is_error(agent.post(b"", method=method), 405, -32600, "expected POST")
    assert is_error(agent.ask("ping", origin="http://other.test"), 403, -32600, "--allow-origin")
    assert is_error(agent.ask("ping", host="other.test"), 403, -32600, "--allow-host")
    assert is_error(agent.ask("ping", origin=f"http://{server.address}",
                              content_type="text/plain"), 415, -32600, "content-type")
    assert is_error(Agent(server, http2=True).post(b" " * (5 << 20)), 413, -32600, "limit")
    assert agent.ask("tools/call", {"name": "test-Calls-label"}).headers["x-early"] == "first"


@pytest.mark.parametrize("http2", [False, True])
def test_without_a_session_hanging_up_cancels(server, http2):
    agent = Agent(server, http2=http2)
    stopped = agent.count("stopped")
    _, hang_up = begin_waiting(agent)
    hang_up()
    wait_until(lambda: agent.count("stopped") == stopped + 1)


def test_in_a_session_only_its_own_notification_cancels(server):
    agent, other = Agent(server, WITH_SESSIONS), Agent(server, WITH_SESSIONS)
    cancel = message("notifications/cancelled", None, requestId="w")
    stopped = agent.count("stopped")
    mine, _ = begin_waiting(agent)
    theirs, _ = begin_waiting(other)
    assert agent.post(cancel).status == 202
    response = mine()
    assert (response.status, response.headers["content-type"], response.body) == (
        200, "text/event-stream", b"")
    wait_until(lambda: agent.count("stopped") == stopped + 1)
    assert server.metric("byname_calls_in_flight") >= 1
    other.post(cancel)
    assert theirs().body == b""
    wait_until(lambda: agent.count("stopped") == stopped + 2)


def test_in_a_session_a_call_outlasts_its_connection(start_operated, gate):
    server = start_operated()
    agent = Agent(server, WITH_SESSIONS, http2=True)
    for id in "kept", "cancelled":
        _, hang_up = agent.begin(
            "tools/call", {"name": "ops-Parallel-wait_at", "arguments": {"gate": gate.path}}, id)
        wait_until(lambda: server.metric("byname_calls_in_flight") == 1 + (id != "kept"))
        hang_up()
    wait_until(lambda: server.metric("byname_connections") == 0)
    agent.post(message("notifications/cancelled", None, requestId="cancelled"))
    series = 'byname_calls_total{method="ops.Parallel.wait_at",code="%s"}'
    wait_until(lambda: server.metric(series % "CANCELLED") == 1)
    gate.open()
    wait_until(lambda: server.metric(series % "OK") == 1)
    wait_until(lambda: server.metric("byname_held_bytes") == 0)


@pytest.mark.parametrize("flags", [["--idle-timeout", "1s"], ["--grace", "100ms"]])
def test_but_not_an_idle_timeout_or_the_server(flags):
    with ServerProcess("fixture_server", *flags) as server:
        agent = Agent(server, WITH_SESSIONS, http2=True)
        begin_waiting(agent)[1]()
        if "--idle-timeout" in flags:
            wait_until(lambda: agent.count("stopped") == 1)


def test_it_can_be_turned_off(start_operated):
    agent = Agent(start_operated("--no-mcp"))
    assert agent.ask("tools/list").status == 404
    assert agent.web.post("/rpc/byname.v1.Mcp.answer", b"").status == 404
