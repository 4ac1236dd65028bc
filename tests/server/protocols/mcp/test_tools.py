"""What a model sees: tools, their schemas and their results."""

import json
import random

from operated import ALICE, BOB

from agent import Agent, assert_plain, failure_of


def test_a_tool_has_its_doc_and_its_schemas(agent):
    find = agent.tools()["shop-Inventory-find"]
    assert find["title"] == "shop.Inventory.find"
    assert find["description"] == "Looks one item up.\n\nshop.Inventory: Counts stock."
    assert find["inputSchema"] == {
        "type": "object", "additionalProperties": False, "required": ["sku"],
        "properties": {"sku": {"type": "string", "description": "On the label."}}}
    assert find["outputSchema"]["properties"] == {
        "sku": {"type": "string"}, "count": {"type": "integer"},
        "note": {"type": ["string", "null"]}}


def test_every_schema_is_inline_and_typed(agent):
    tools = agent.tools()
    assert_plain(tools)
    tree = tools["test-Echo-tree"]["inputSchema"]["properties"]["value"]["properties"]
    assert tree["children"]["items"] == {
        "type": "object", "description": "Another fixture::Tree, as above."}


def test_only_a_marked_method_is_read_only(agent):
    tools = agent.tools()
    assert tools["test-Calls-runs"]["annotations"] == {"readOnlyHint": True}
    # It is a const member, which promises nothing.
    assert tools["shop-Inventory-find"]["annotations"] == {"readOnlyHint": False}


def test_a_result_is_an_object_and_its_text(agent, key):
    assert agent.value("shop-Inventory-restock", {"sku": key}) == {"result": 1}
    assert agent.value("shop-Inventory-find", {"sku": key}) == {
        "sku": key, "count": 1, "note": None}
    assert agent.value("test-Calls-divide", {"a": 7, "b": 2, "log": []}) == {
        "result": 3, "rest": 1, "log": [7]}
    assert agent.value("test-Calls-label") == {}
    assert agent.value("test-Echo-string", {"value": '"\\\n\0é'}) == {"result": '"\\\n\0é'}


def test_64_bit_integers_are_exact_and_can_be_strings(server, agent, revision):
    top = 2 ** 64 - 1
    assert agent.value("test-Echo-uint64", {"value": top}) == {"result": top}
    quoting = Agent(server, revision, byname_int64="string")
    assert quoting.value("test-Echo-uint64", {"value": str(top)}) == {"result": str(top)}
    assert quoting.tools()["test-Echo-uint64"]["outputSchema"]["properties"]["result"][
        "type"] == "string"


def test_a_failure_is_a_result_that_says_what_to_change(agent):
    assert failure_of(agent.use("test-Calls-fail", {"code": 12})) == {
        "code": 12, "status": "UNIMPLEMENTED", "message": "café 100%"}
    for arguments, words in [({"sku": 1}, "sku: expected string"), ({}, "sku"),
                             ({"skew": "a"}, '"skew"')]:
        failure = failure_of(agent.use("shop-Inventory-find", arguments))
        assert failure["status"] == "INVALID_ARGUMENT" and failure["not_started"]
        assert words in failure["message"]


def test_what_is_not_listed_cannot_be_called(agent):
    tools = agent.tools()
    for name, words in [("shop-Inventory-fnd", 'did you mean "shop-Inventory-find"'),
                        ("shop.Inventory.find", 'did you mean "shop-Inventory-find"'),
                        ("test-Calls-secret", "unknown tool"), ("a--b", "unknown tool"),
                        ("test-Streams-sum", "cannot be used"),
                        ("byname-v1-Mcp-send", "cannot be used")]:
        response = agent.ask("tools/call", {"name": name})
        assert name not in tools and response.status == 200
        assert response.json["error"]["code"] == -32602
        assert words in response.json["error"]["message"]


def test_a_long_name_is_shortened_for_good(server):
    agent, chance = Agent(server), random.Random(19)
    # The same at each end, so that only the hash tells them apart.
    services = [f"long.{'a' * 12}{''.join(chance.choices('xy_', k=size))}.{'z' * 30}"
                for size in [*range(7, 15), 40, 40, 300]]
    for service in ["pinned." + "p" * 60, *services]:
        agent.value("batch-_add_service", {"name": service})
        [name] = (name for name, tool in agent.tools().items()
                  if tool["title"] == f"{service}.minus")
        assert (name == f"{service}.minus".replace(".", "-")) == (len(service) + 6 <= 64)
        assert agent.value(name, {"a": 3, "b": 1}) == {"result": 2}
        assert server.metric(f'byname_calls_total{{method="{service}.minus",code="OK"}}') == 1
    assert_plain(agent.tools())
    assert "pinned-ppppppp--64f0e2f5495a992d--" + "p" * 24 + "-minus" in agent.tools()


def test_a_stream_is_collected(agent):
    for count in 0, 1000:
        assert agent.value("test-Streams-count", {"to": count}) == {
            "items": list(range(count)), "complete": True}
    failed = agent.use("test-Streams-count", {"to": 2, "then_fail": True})
    assert failure_of(failed)["message"] == "ran out"
    assert json.loads(failed["content"][1]["text"]) == {"items": [0, 1], "complete": False}


def test_an_endless_stream_is_stopped_and_says_so(start_operated, revision):
    server = start_operated()
    agent = Agent(server, revision)
    for arguments, headers, count, words in [
            ({"size": 1, "millis": 0}, {}, 1000, "no more items"),
            ({"size": 300_000, "millis": 0}, {}, 4, "no more bytes")]:
        result = agent.use("ops-Desk-tick", arguments, **headers)
        assert result["structuredContent"] == {
            "items": ["x" * arguments["size"]] * count, "complete": False}
        assert f"after {count} items" in result["content"][1]["text"]
        assert words in result["content"][1]["text"]
    # On a busy machine a short deadline may pass before the method begins.
    result = next(result for timeout in ("50ms", "500ms", "5s") if "isError" not in (
        result := agent.use("ops-Desk-tick", {"millis": 600_000}, byname_timeout=timeout)))
    assert "deadline" in result["content"][1]["text"]
    assert result["structuredContent"]["complete"] is False


def test_a_long_list_comes_in_pages(start_operated, revision):
    agent = Agent(start_operated(), revision)
    agent.value("ops-Process-expose_many", {"count": 1500})
    first = agent.result("tools/list")
    second = agent.result("tools/list", {"cursor": first["nextCursor"]})
    names = [tool["name"] for tool in first["tools"] + second["tools"]]
    assert "nextCursor" not in second and len(names) == len(set(names))
    assert {f"many-S{n}-ping" for n in range(1500)} < set(names)
    assert agent.ask("tools/list", {"cursor": "made up"}).json["error"]["code"] == -32602


def test_each_caller_has_the_tools_of_its_roles(start_operated, tokens, revision):
    server = start_operated("--tokens", tokens)
    alice, bob = (Agent(server, revision, authorization=f"Bearer {each}") for each in (ALICE, BOB))
    assert set(alice.tools()) - set(bob.tools()) == {
        "ops-Desk-shutter", "ops-Desk-audit", "ops-Vault-unlock"}
    assert alice.value("ops-Vault-unlock") == {"result": "alice admin"}
    for name in "ops-Vault-unlock", "ops-Vault-unlocks":
        assert bob.ask("tools/call", {"name": name}).json["error"]["message"] == (
            f'unknown tool "{name}"')
    for request in ["server/discover" if "2026" in revision else "ping"], ["tools/list"], [
            "tools/call", {"name": "ops-Desk-whoami"}], ["tools/call", {"name": "ops-Desk-whoam"}]:
        response = Agent(server, revision).ask(*request)
        assert (response.status, response.headers["www-authenticate"]) == (401, "Bearer")
        assert "whoami" not in response.body.decode()


def test_arrays_free_form_json_and_subtypes_have_plain_schemas(arrays_server):
    tools = Agent(arrays_server).tools()
    assert_plain(tools)

    def value(tool):
        return tools[tool]["inputSchema"]["properties"]["value"]

    assert value("t-Eigen-points") == {"type": "array", "minItems": 3, "maxItems": 3, "items": {
        "type": "array", "items": {"type": "number"}}}
    assert value("t-Arrays-doubles")["items"] == {"type": ["array", "number"]}
    assert value("t-Eigen-pose")["required"] == ["position"]
    assert len(value("t-Json-nlohmann")["type"]) == 6
    assert "Circle" in value("t-Shapes-shape")["properties"]
