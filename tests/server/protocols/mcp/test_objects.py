"""Objects and callbacks in tools."""

import json

import pytest
from server_process import ServerProcess, wait_until
from web_client import Web

from agent import WITH_SESSIONS, Agent, assert_plain, bridge, failure_of, message, schemas_in

UNDELIVERED = 'byname_object_releases_total{cause="undelivered"}'


@pytest.fixture
def server():
    with ServerProcess("objects_server", "--io-threads", 3) as running:
        yield running


def test_a_reference_is_a_string_to_pass_as_self(agent):
    tools = agent.tools()
    assert_plain(tools)
    arguments = tools["test-Counter-add"]["inputSchema"]
    assert arguments["required"] == ["self"] and arguments["properties"]["self"]["type"] == "string"
    assert "reference to a test.Counter" in json.dumps(tools["test-Maker-make"]["outputSchema"])

    counter = agent.value("test-Maker-make", {"start": 40})["result"]
    assert agent.value("test-Counter-add", {"self": counter, "amount": 2}) == {"result": 42}
    assert agent.value("test-Counter-count", {"self": counter, "times": 2})["items"] == [43, 44]
    assert failure_of(agent.use("test-Counter-add", {"self": "0" * 32}))["status"] == "NOT_FOUND"


def test_an_object_outlasts_the_bridge_that_made_it(server):
    def use(name, **arguments):
        call = message("tools/call", name=name, arguments=arguments)
        responses, _ = bridge(server.address, [call])
        return responses[1]["result"]["structuredContent"]["result"]

    assert use("test-Counter-add", self=use("test-Maker-make", start=1)) == 2


def test_a_callback_is_never_asked_for(agent):
    tools = agent.tools()
    assert list(tools["test-Callbacks-progress"]["inputSchema"]["properties"]) == ["steps", "bytes"]
    assert agent.value("test-Callbacks-progress", {"steps": 3}) == {"result": 3}
    assert "test-Callbacks-map" not in tools
    assert agent.ask("tools/call", {"name": "test-Callbacks-map"}).json["error"]["code"] == -32602


def test_an_object_that_nobody_will_hear_of_is_released(server):
    agent = Agent(server, WITH_SESSIONS, http2=True)
    _, hang_up = agent.begin("tools/call", {"name": "test-Maker-make_after_wait"})
    wait_until(lambda: agent.value("test-Probe-waiting")["result"])
    hang_up()
    wait_until(lambda: server.metric("byname_connections") == 0)
    agent.value("test-Probe-open")
    wait_until(lambda: server.metric(UNDELIVERED) == 1)

    notification = json.dumps(message("test.Maker.make", None)).encode()
    assert Web(server.address).post("/rpc", notification).status == 204
    wait_until(lambda: server.metric(UNDELIVERED) == 2)


def test_objects_in_items_that_a_result_leaves_out_are_released(server):
    agent = Agent(server)
    kept = agent.value("test-Maker-make_stream", {"count": 5000})["items"]
    wait_until(lambda: agent.value("test-Probe-alive")["result"] == len(kept) == 1000)
    assert agent.value("test-Counter-value", {"self": kept[-1]}) == {"result": 999}


def test_objects_of_a_gathered_stream_that_fails_are_released():
    with ServerProcess("objects_server", "--max-objects", 5) as server:
        request = json.dumps(message("test.Maker.make_stream", count=9)).encode()
        assert "--max-objects" in Web(server.address).post("/rpc", request).json["error"]["message"]
        wait_until(lambda: server.metric(UNDELIVERED) == 5)


def test_a_default_is_a_string_where_64_bit_integers_are(server):
    defaults = [schema["default"] for tool in Agent(server, byname_int64="string").tools().values()
                for schema in schemas_in(tool["inputSchema"])
                if "default" in schema and schema.get("pattern") == r"^-?\d+$"]
    assert defaults and all(isinstance(each, str) for each in defaults)
