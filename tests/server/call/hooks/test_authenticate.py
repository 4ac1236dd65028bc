"""The server's tokens are "NAME MILLISECONDS ROLE...", and it notes each that it verifies."""

import generated_stubs  # noqa: F401
import pytest
from byname.v1.dispatcher_pb2 import CallRequest, PipeReply, PipeRequest
from operated import ALICE
from server_process import ServerProcess
from wire import CODES, Wire, post, prefixed

WHO = "hooks.Calls.who"
HOUR = 3_600_000


def bearer(token):
    return ("authorization", f"Bearer {token}")


@pytest.mark.ways("typed", "http1", "http2")
def test_the_hook_gives_the_caller_and_its_roles(carrier):
    def call(method, token):
        return carrier.call(method, metadata=[bearer(token)])

    assert call(WHO, "ann 0").result == "ann"
    assert carrier.call(WHO).result == "nobody"
    assert call(WHO, "banned 0").is_refusal("PERMISSION_DENIED", "banned")
    assert call(WHO, "ann -1").is_refusal("UNAUTHENTICATED", "expired")
    thrown = call(WHO, "throw 0")
    assert thrown.is_refusal("UNAUTHENTICATED") and "secret" not in thrown.message


def test_nobody_is_refused_unless_anonymous_callers_are_allowed(closed_server):
    wire = Wire(closed_server.address)
    assert "needs a token" in wire.call(WHO).message
    refused = wire.call(WHO, bearer("nonsense"))
    assert (refused.code, refused.message) == ("UNAUTHENTICATED", "the token is not valid")
    assert wire.call("grpc.health.v1.Health.Check").code == "OK"
    assert wire.call("hooks.Calls.secret", bearer("ann 0 admin")).result == 42
    assert wire.call("hooks.Calls.secret", bearer("ann 0")).code == "UNIMPLEMENTED"


@pytest.mark.parametrize("lifetime, verified", [(HOUR, 1), (0, 5)])
def test_only_a_caller_with_an_expiry_is_remembered(server, key, lifetime, verified):
    wire = Wire(server.address, f"{key} {lifetime}")
    assert [wire.call(WHO, ("request-id", str(i))).result for i in range(5)] == [key] * 5
    assert len(server.events(key)) == verified


def test_a_remembered_caller_is_never_given_for_other_credentials(server):
    wire = Wire(server.address)
    ending = f"{HOUR} {'r' * 100}"
    for name in "abab":
        assert wire.call(WHO, bearer(f"{name} {ending}")).result == name
    for tenant in "xyx":
        assert wire.call(WHO, bearer(f"a {ending}"), ("tenant", tenant)).result == f"a@{tenant}"
    for suffix in "121":
        assert wire.call(WHO, bearer(f"a {HOUR} walker"), ("suffix", suffix)).result == f"a{suffix}"


def test_reloading_asks_again_and_ends_the_streams_of_those_refused(server, key):
    wire = Wire(server.address, f"{key} {HOUR}")
    stream = wire.start("hooks.Calls.tick")
    wire.wait_for(lambda: stream.messages)
    server.ask("hooks.Journal.note", key=f"{key} banned")
    server.ask("hooks.Server.reload")
    assert stream.wait().code == wire.call(WHO).code == "PERMISSION_DENIED"


def test_an_expired_callers_streams_end_and_its_plain_call_finishes(server, key):
    wire = Wire(server.address)
    lasting = wire.start("hooks.Calls.tick", bearer(f"ann {2 ** 42}"))
    plain = wire.start("hooks.Calls.outlast", bearer("ann 1000"), ("key", key))
    streams = [wire.start("hooks.Calls.tick", bearer("ann 1000")),
               wire.open("hooks.Calls.sum", bearer("ann 1000"))]
    assert {(each.wait().code, each.message) for each in streams} == {
        ("UNAUTHENTICATED", "the credentials have expired")}
    server.ask("hooks.Journal.note", key=f"{key} go")
    assert plain.wait().code == "OK" and not lasting.ended


def test_an_expired_pipe_refuses_new_calls_and_ends_once_the_running_ones_are_answered(
        hooks_server_with, transport, key):
    server = hooks_server_with(transport, "--authenticate", "--grace", "60s")
    wire = Wire(server.address, "ann 1500")
    pipe = wire.open("byname.v1.Dispatcher.Pipe", ("key", key), content_type="application/grpc")

    def send(tag, name):
        request = PipeRequest(calls=[CallRequest(tag=tag, name=name, json="[]")])
        pipe.send(prefixed(request.SerializeToString()))

    def replies():
        return [(reply.tag, CODES[reply.code], reply.not_started)
                for each in pipe.messages for reply in PipeReply.FromString(each).replies]

    send(1, "hooks.Calls.outlast")
    wire.wait_for(lambda: any(PipeReply.FromString(each).draining for each in pipe.messages))
    send(2, WHO)
    wire.wait_for(replies)
    server.ask("hooks.Journal.note", key=f"{key} go")
    assert pipe.wait().code == "UNAUTHENTICATED"
    assert replies() == [(2, "UNAUTHENTICATED", True), (1, "OK", False)]


def test_the_token_file_is_asked_first(hooks_server_with, tokens):
    server = hooks_server_with("asio", "--authenticate", "--allow-anonymous", "--tokens", tokens)
    answers = [post(server.address, f"/rpc/{WHO}", {}, token) for token in (ALICE, "ann 0", None)]
    assert answers == [(200, f'"{name}"\n') for name in ("alice", "ann", "nobody")]
    assert post(server.address, f"/rpc/{WHO}", {}, "nonsense")[0] == 401


def test_the_hook_counts_as_an_access_flag():
    with ServerProcess("hooks_server", "--authenticate", "--listen", "0.0.0.0:0") as server:
        port = server.address.rpartition(":")[2]
        assert post(f"127.0.0.1:{port}", f"/rpc/{WHO}", {})[0] == 401
