"""An error's details, read as a stock client reads them: through reflection alone."""

import base64
import json
import random
import urllib.request

import generated_stubs  # noqa: F401
import grpc
import pytest
from byname.v1.dispatcher_pb2 import ResolveDetailRequest
from byname.v1.dispatcher_pb2_grpc import DispatcherStub
from google.protobuf import any_pb2, descriptor_pb2, descriptor_pool
from message_classes import class_maker
from reflected import TIMEOUT, fails, files_for
from wire import post

from formats import plain

SQL = [("sql.SqlInfo", {"code": 19, "table": "users"}), ("sql.Hint", {"text": "try again"})]


def message_class(files, name):
    pool = descriptor_pool.DescriptorPool()
    for file in reversed(files):
        pool.Add(file)
    return class_maker(pool)(pool.FindMessageTypeByName(name))


def status_class():
    """google.rpc.Status."""
    file = descriptor_pb2.FileDescriptorProto(
        name="status.proto", syntax="proto3", dependency=["google/protobuf/any.proto"],
        message_type=[{"name": "Status", "field": [
            {"name": "code", "number": 1, "type": "TYPE_INT32", "label": "LABEL_OPTIONAL"},
            {"name": "message", "number": 2, "type": "TYPE_STRING", "label": "LABEL_OPTIONAL"},
            {"name": "details", "number": 3, "type": "TYPE_MESSAGE", "label": "LABEL_REPEATED",
             "type_name": ".google.protobuf.Any"}]}])
    imported = descriptor_pb2.FileDescriptorProto.FromString(any_pb2.DESCRIPTOR.serialized_pb)
    return message_class([file, imported], "Status")


def reflected(server, name, encoded):
    return name, plain(message_class(files_for(server.channel, name), name).FromString(encoded))


def details_of(carrier, outcome):
    if trailer := outcome.metadata.get("grpc-status-details-bin"):
        status = status_class().FromString(base64.b64decode(trailer + "=="))
        assert status.message == outcome.message
        assert getattr(grpc.StatusCode, outcome.code).value[0] == status.code
        return [reflected(carrier.server, each.type_url.removeprefix("type.googleapis.com/"),
                          each.value) for each in status.details]
    if all(isinstance(each, dict) for each in outcome.details):
        return [(each["type"], each["value"]) for each in outcome.details]
    details = [reflected(carrier.server, each.type, each.protobuf) for each in outcome.details]
    if carrier.is_json:
        assert [(each.type, json.loads(each.json)) for each in outcome.details] == details
    return details


def test_a_translation_gives_details_in_order(carrier):
    outcome = carrier.call("hooks.Db.fail", {"code": 19})
    assert outcome.is_error("ABORTED", "constraint failed") and details_of(carrier, outcome) == SQL


def test_an_interceptors_refusal_has_details(carrier):
    outcome = carrier.call("hooks.Calls.who", metadata=[("a", "refuse")])
    assert details_of(carrier, outcome) == [("sql.Hint", {"text": "wait"})]


@pytest.mark.ways("typed", "http1", "http2")
def test_a_refused_caller_gets_details(carrier):
    outcome = carrier.call("hooks.Calls.who", metadata=[("authorization", "Bearer banned 0")])
    assert details_of(carrier, outcome) == [("sql.Hint", {"text": "ask an admin"})]


@pytest.mark.ways("typed", "plain", "connect", "grpcweb")
def test_a_stream_ends_with_details(carrier):
    outcome = carrier.call("hooks.Db.fail_later")
    assert outcome.values == [1] and details_of(carrier, outcome)[0][1]["code"] == 7


@pytest.mark.parametrize("length", [2, 2000])
def test_a_detail_that_cannot_travel_is_left_out_and_named(carrier, length):
    outcome = carrier.call("hooks.Db.fail_badly", {"text": "n" * length})
    assert outcome.is_error("ABORTED", "sql::View was left out: it holds a view", "UTF-8")
    assert details_of(carrier, outcome) == [("sql.Hint", {"text": "kept"})]


def test_a_detail_that_does_not_fit_is_left_out(carrier):
    arguments = {"text": "no", "sizes": [3000, 3000, 100_000, 10], "trailer": 1}
    outcome = carrier.call("hooks.Db.fail_with", arguments)
    assert outcome.is_error("ABORTED", "2 of 4 details left out")
    assert [len(value["text"]) for _, value in details_of(carrier, outcome)] == [3000, 10]


def test_a_long_text_is_cut_before_the_note_on_what_does_not_fit(carrier):
    arguments = {"text": "n" * 2000, "sizes": [100_000], "trailer": 1}
    assert carrier.call("hooks.Db.fail_with", arguments).is_error(
        "ABORTED", "n" * 900, "... (1 of 1 details left out")


def test_a_stock_client_accepts_an_error_of_any_size(server):
    fail_with, chance = server.stub("hooks.Db").fail_with, random.Random(17)
    for _ in range(200):
        text = chance.choice("a%é") * chance.choice([1, 400, 2000])
        sizes = [chance.randrange(3000) for _ in range(chance.randrange(1, 6))]
        with fails("ABORTED", text[:300]):
            fail_with(text=text, sizes=sizes, trailer=chance.choice([1, 2000, 3900]))


def test_each_failure_of_a_batch_has_its_own(hooks_server_with):
    batch = [{"jsonrpc": "2.0", "id": i, "method": "hooks.Db.fail", "params": [i]} for i in (1, 2)]
    batch.append({"jsonrpc": "2.0", "id": 3, "method": "hooks.Db.report"})
    replies = json.loads(post(hooks_server_with("asio").address, "/rpc", batch)[1])
    assert {each["id"]: each["error"]["data"]["details"][0]["value"] for each in replies} == {
        1: {"code": 1, "table": "users"}, 2: {"code": 2, "table": "users"},
        3: {"level": "high", "hints": [{"text": "a"}]}}


def test_a_server_describes_details_that_it_has_never_sent(closed_server):
    def resolve(name):
        return DispatcherStub(closed_server.channel).ResolveDetail(
            ResolveDetailRequest(name=name), TIMEOUT, [("authorization", "Bearer ann 0")])

    reply = resolve("sql.Report")
    fields = reply.types[reply.type].fields
    assert [(each.name, reply.types[each.type].kind) for each in fields] == [
        ("level", "enum"), ("hints", "list")]
    with fails("NOT_FOUND", "sql.Nothing"):
        resolve("sql.Nothing")


def test_reflection_gives_a_details_imports(server):
    assert [file.name for file in files_for(server.channel, "sql.Report")] == [
        "sql/Report.proto", "sql/Hint.proto", "sql/Level.proto"]
    assert files_for(server.channel, "DetailCarrier_") == []


def test_a_details_integers_are_strings_for_a_caller_that_asks(hooks_server_with):
    address = hooks_server_with("asio", "--allow-anonymous").address
    call = {"jsonrpc": "2.0", "id": 1, "method": "hooks.Db.fail_at", "params": [2 ** 53 + 1]}
    request = urllib.request.Request(f"http://{address}/rpc", json.dumps(call).encode(),
                                     {"byname-int64": "string"})
    reply = json.load(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request))
    assert reply["error"]["data"]["details"][0]["value"] == {"id": str(2 ** 53 + 1)}
