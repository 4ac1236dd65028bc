"""To a caller without its role, a method does not exist."""

import base64
import json

import byname
import pytest
from operated import ALICE, BOB
from server_process import PATIENCE
from wire import Wire, framed, post

HIDDEN = ("shutter", "audit", "Vault", "unlock")
DISPATCHER = "byname.v1.Dispatcher."


@pytest.fixture
def server(start, tokens):
    return start("--tokens", tokens)


@pytest.fixture
def alice(server):
    return Wire(server.address, ALICE)


@pytest.fixture
def bob(server):
    return Wire(server.address, BOB)


def id_of(wire, name):
    return wire.call(DISPATCHER + "Resolve", name=name).result["method"]["id"]


def test_a_caller_needs_the_class_role_and_the_method_role(server, tokens, alice):
    assert alice.call("ops.Vault.unlock").result == "alice admin"
    assert alice.call("ops.Vault.empty").code == "UNIMPLEMENTED"
    for roles, code in [("owner", "UNIMPLEMENTED"), ("owner admin", "OK")]:
        tokens.write_text(f"alice {ALICE} {roles}")
        server.reload()
        assert alice.call("ops.Vault.empty").code == code


def test_a_hidden_method_is_refused_exactly_as_a_missing_one(alice, bob):
    assert alice.call("ops.Desk.shutter").code == "OK"
    for hidden, missing in [("ops.Desk.shutter", "ops.Desk.shuttez"),
                            ("ops.Vault.unlock", "ops.Vaulz.unlock")]:
        for ask in (bob.call, lambda name: bob.call(DISPATCHER + "Call", name=name, json="{}"),
                    lambda name: bob.call(DISPATCHER + "Resolve", name=name)):
            one, other = ask(hidden), ask(missing)
            assert one.code == other.code == "UNIMPLEMENTED"
            assert one.message.replace("shutter", "shuttez").replace("Vault", "Vaulz") == \
                other.message
            assert one.headers.keys() == other.headers.keys()


def test_an_id_is_no_credential(alice, bob):
    hidden = id_of(alice, "ops.Desk.shutter")
    assert alice.call(DISPATCHER + "Call", id=hidden, json="{}").code == "OK"
    entry = {"key": "authorization",
             "value": base64.b64encode(f"Bearer {ALICE}".encode()).decode()}
    for more in ({}, {"name": "ops.Desk.whoami"}, {"metadata": [entry]}):
        refused = bob.call(DISPATCHER + "Call", id=hidden, json="{}", **more)
        assert refused.code == "UNIMPLEMENTED" and "shutter" not in refused.message


def test_a_suggestion_names_only_what_the_caller_may_use(alice, bob):
    for name, meant in [("ops.Desk.shuter", "shutter"), ("ops.Valt.unlock", "Vault")]:
        assert meant in alice.call(name).message
        assert meant not in bob.call(name).message


def test_lists_and_reflection_leave_hidden_methods_out(alice, bob):
    def everything_shown(wire):
        stream = wire.open("grpc.reflection.v1.ServerReflection.ServerReflectionInfo")
        asks = [{"list_services": ""}, {"file_containing_symbol": "ops.Desk"},
                {"file_containing_symbol": "ops.Vault"}]
        services, *files = stream.send(b"".join(map(framed, asks)), end=True).wait().replies
        found = filter(None, (reply.get("file_descriptor_response") for reply in files))
        descriptors = [base64.b64decode(file) for each in found
                       for file in each["file_descriptor_proto"]]
        return [json.dumps(wire.call(DISPATCHER + "List", with_types=True).result),
                json.dumps(services) + repr(descriptors)]

    for text in everything_shown(alice):
        assert all(word in text for word in HIDDEN)
    for text in everything_shown(bob):
        assert "whoami" in text and not any(word in text for word in HIDDEN)


def test_json_rpc_hides_the_same_methods(server):
    batch = [{"jsonrpc": "2.0", "id": name, "method": name}
             for name in ("ops.Desk.whoami", "ops.Vault.unlock", "ops.Desk.shuter")]
    discover = {"jsonrpc": "2.0", "id": 1, "method": "rpc.discover"}
    for token, status in [(ALICE, 200), (BOB, 404)]:
        allowed = status == 200
        assert post(server.address, "/rpc/ops.Vault.unlock", {}, token)[0] == status
        whoami, unlock, typo = json.loads(post(server.address, "/rpc", batch, token)[1])
        assert "result" in whoami and ("result" in unlock) == allowed
        assert ("shutter" in typo["error"]["message"]) == allowed
        document = post(server.address, "/rpc", discover, token)[1]
        assert "whoami" in document and any(word in document for word in HIDDEN) == allowed
    assert post(server.address, "/rpc/ops.Desk.whoami", {})[0] == 401
    assert "whoami" not in post(server.address, "/rpc", discover)[1]


def test_health_does_not_reveal_a_hidden_service(server, alice, bob):
    for wire, code in [(alice, "OK"), (bob, "NOT_FOUND"), (Wire(server.address), "NOT_FOUND")]:
        assert wire.call("grpc.health.v1.Health.Check", service="ops.Vault").code == code


def test_a_kept_handle_stops_working_when_its_role_goes(server, tokens):
    with byname.connect(server.address, token=ALICE, timeout=PATIENCE) as client:
        unlock = client.ops.Vault.unlock
        assert unlock() == "alice admin"
        tokens.write_text(f"alice {ALICE}")
        server.reload()
        with pytest.raises(byname.Unimplemented):
            unlock()


def test_an_open_pipe_checks_each_call_against_the_roles_of_the_moment(server, tokens, alice):
    pipe, hidden = alice.open(DISPATCHER + "Pipe"), id_of(alice, "ops.Vault.unlock")

    def batch(tag):
        def answers():
            return {reply["tag"]: reply["code"] for each in pipe.replies
                    for reply in each["replies"]}
        pipe.send(framed({"calls": [{"tag": tag, "id": hidden, "json": "{}"},
                                    {"tag": tag + 1, "name": "ops.Desk.whoami", "json": "{}"}]}))
        alice.wait_for(lambda: {tag, tag + 1} <= answers().keys())
        return answers()[tag], answers()[tag + 1]

    assert batch(1) == (0, 0)
    tokens.write_text(f"alice {ALICE}")
    server.reload()
    assert batch(3) == (12, 0)
    tokens.write_text("")
    server.reload()
    assert pipe.wait().code == "UNAUTHENTICATED"


def test_losing_a_role_ends_the_streams_that_relied_on_it(server, tokens, alice):
    audit, tick = alice.start("ops.Desk.audit"), alice.start("ops.Desk.tick")
    reflection = alice.open("grpc.reflection.v1.ServerReflection.ServerReflectionInfo")
    alice.call("ops.Desk.whoami")
    tokens.write_text(f"alice {ALICE}")
    server.reload()
    assert audit.wait().code == reflection.wait().code == "PERMISSION_DENIED"
    assert alice.call("ops.Desk.whoami").result == "alice" and tick.code is None
