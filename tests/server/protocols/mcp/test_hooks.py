"""The program's hooks see a tool call as they do any other."""

import pytest
from server_process import ServerProcess

from agent import Agent, failure_of


@pytest.fixture(scope="module")
def server():
    with ServerProcess("hooks_server", "--authenticate", "--allow-anonymous") as running:
        yield running


def test_a_failure_has_its_details(agent):
    assert failure_of(agent.use("hooks-Db-fail", {"code": 19}))["details"] == [
        {"type": "sql.SqlInfo", "value": {"code": 19, "table": "users"}},
        {"type": "sql.Hint", "value": {"text": "try again"}}]


def test_interceptors_see_the_method_once_and_may_refuse(agent, key):
    assert agent.value("hooks-Calls-echo", {"text": "x" * 100}, key=key, b="shorten") == {
        "result": "short"}
    assert agent.value("hooks-Journal-read", {"key": key})["result"] == [
        "a before hooks.Calls.echo", "b before hooks.Calls.echo", "ran", "b after OK", "a after OK"]
    refusal = failure_of(agent.use("hooks-Calls-who", a="refuse"))
    assert (refusal["status"], refusal["not_started"]) == ("RESOURCE_EXHAUSTED", True)


def test_authenticate_gives_the_caller_and_its_tools(server, agent, revision):
    ann = Agent(server, revision, authorization="Bearer ann 0 admin")
    assert ann.value("hooks-Calls-who") == {"result": "ann"}
    assert set(ann.tools()) - set(agent.tools()) == {"hooks-Calls-secret"}
    for request in ["tools/list"], ["tools/call", {"name": "hooks-Calls-who"}]:
        refused = agent.ask(*request, authorization="Bearer banned 0")
        assert refused.status == 403
        assert refused.json["error"]["data"]["details"][0]["value"] == {"text": "ask an admin"}
