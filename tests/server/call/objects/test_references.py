"""Making, using and passing objects, as a stock client does."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from byname.v1.dispatcher_pb2 import ListRequest
from operated import ALICE, BOB
from reflected import fails
from server_process import ServerProcess, fetch


def test_stubs_from_reflection_pass_self(server):
    counter = server.stub("test.Counter")
    reference = server.stub("test.Maker").make(start=40).result
    assert re.fullmatch("[0-9a-f]{32}", reference)
    assert counter.add(self=reference, amount=2).result == 42
    assert [item.result for item in counter.count(self=reference, times=2)] == [43, 44]
    amounts = [counter.add_all.Request(result=amount) for amount in (1, 5)]
    assert counter.add_all.rpc(iter(amounts), metadata=[("byname-self", reference)]).result == 50
    with fails("INVALID_ARGUMENT", "byname-self"):
        counter.add_all.rpc(iter(amounts))
    with fails("INVALID_ARGUMENT", "self", "null reference"):
        counter.value(self="")


def test_plain_http_and_json_rpc_pass_self():
    with ServerProcess("objects_server") as server:
        def post(path, body):
            return json.loads(fetch(f"http://{server.address}{path}", body))

        def rpc(method, params=()):
            return post("/rpc", {"jsonrpc": "2.0", "id": 1, "method": method, "params": params})

        reference = post("/rpc/test.Maker.make", {"start": 1})
        assert post("/rpc/test.Counter.add", {"self": reference, "amount": 2}) == 3
        assert rpc("test.Counter.add", [reference, 4])["result"] == 7
        methods = {method["name"]: method for method in rpc("rpc.discover")["result"]["methods"]}
        assert methods["test.Counter.add"]["params"][0]["schema"]["x-object"] == "test.Counter"
        assert "test.Callbacks.map" not in methods


def test_a_class_is_listed_as_a_service_of_objects(server):
    request = ListRequest(prefix="test.Counter.", with_types=True)
    [service] = server.dispatcher.List(request).services
    methods = {method.name: method for method in service.methods}
    assert service.of_objects and service.doc == "A number that lives in the server."
    absorb = methods["test.Counter.absorb"]
    assert absorb.takes_self
    assert [name for name in methods if methods[name].independent] == ["test.Counter.clone"]
    assert absorb.signature == "absorb(self: test.Counter, other: test.Counter) -> int64"
    assert {"object", "callback"} < {type.kind for type in methods["test.Counter.apply"].types}


def test_objects_travel_in_containers_structs_and_pointers(server):
    made = server.call("Maker.make_labelled", ["a", "b"])
    server.call("Counter.add", made["b"]["counter"], 5)
    assert server.call("Maker.sum", [*made.values(), {"label": "none", "counter": None}]) == 5
    many = server.call("Maker.make_many", 3)
    assert [server.call("Counter.add", each) for each in many] == [1, 1, 1]
    assert server.call("Counter.value", server.call("Maker.make_unique")) == 0
    assert server.call("Maker.make_unique", True) is None
    for given, value in ([], -1), ([None], -1), ([many[0]], 1):
        assert server.call("Maker.value_or", *given) == value


def test_each_sending_is_a_reference_of_its_own(server):
    first = server.call("Maker.make", 5)
    second = server.call("Maker.same", first)
    assert second != first
    server.release(first)
    assert server.call("Counter.add", second) == 6
    server.release(second)
    server.wait_for_alive(0)


def test_a_derived_object_serves_as_its_base(server, refused):
    tally = server.call("Maker.tally")
    for total, name in enumerate(["Tally.tick", "Tally.add", "Counter.add"], 1):
        assert server.call(name, tally) == total
    with refused("self: expected a test.Tally, got a test.Counter"):
        server.call("Tally.tick", server.call("Maker.make"))


def test_a_borrowed_object_is_part_of_its_giver_and_stays_const(server, refused):
    note = server.call("Maker.note", "text")
    counter, frozen = server.call("Note.counter", note), server.call("Note.frozen", note)
    server.call("Counter.add", counter, 3)
    assert server.call("Counter.value", frozen) == 3
    with refused("is const"):
        server.call("Counter.add", frozen)


@pytest.mark.parametrize("given, cause", [
    ("0" * 32, "other: no such object"), ("x", "other: no such object"),
    ("", "other: expected a test.Counter, got a null"), (None, 'missing argument "other"')])
def test_a_bad_reference_is_refused_with_its_path(server, refused, given, cause):
    with refused(cause):
        server.call("Counter.absorb", server.call("Maker.make"), given)


def test_a_reference_is_its_callers_and_needs_its_makers_role(transport, start, tokens, refused):
    if transport == "grpc_host":
        pytest.skip("the host's owner signs callers in")
    server = start("--tokens", tokens, "--allow-anonymous")
    secret = server.call("Maker.make_secret", token=ALICE)
    child = server.call("Counter.child", secret, token=ALICE)
    for token in (BOB, None):
        server.release(secret, token=token)
        with refused("no such object"):
            server.call("Counter.value", secret, token=token)
    assert server.call("Counter.value", child, token=ALICE) == 0
    tokens.write_text(f"alice {ALICE}\n")
    server.process.send_signal(1)
    server.wait_for_output("reloaded")
    with refused("lost a role"):
        server.call("Counter.value", child, token=ALICE)


def test_a_quota_refuses_before_the_method_runs(start, refused):
    server = start("--max-objects", 3)
    held = [server.call("Maker.make") for _ in range(3)]
    with refused("--max-objects"):
        server.call("Maker.make")
    assert server.call("Counter.add", held[0]) == 1
    server.release(held[0], held[1])
    with fails("RESOURCE_EXHAUSTED", "--max-objects"):
        for count, _ in enumerate(server.stub("test.Maker").make_stream(count=10), 1):
            assert count <= 2


@pytest.mark.parametrize("method", ["work_on_both", "work_on_both_later"])
def test_calls_with_several_objects_neither_overlap_nor_deadlock(server, method):
    counters = [server.call("Maker.make_independent") for _ in range(3)]
    counters.append(server.call("Pinned.make"))
    # The same object again, though its method asks for a turn of its own.
    counters.append(server.call("Maker.same", counters[0]))
    pairs = [(one, other) for one in counters for other in counters] * 4
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda pair: server.call("Counter." + method, *pair), pairs))


def test_objects_of_two_pinned_threads_cannot_meet(server, refused):
    one, other = server.call("Pinned.make"), server.call("OtherPinned.make")
    child = server.call("Counter.child", one)
    assert server.call("Counter.thread", child) == server.call("Counter.thread", one)
    with refused("different threads"):
        server.call("Counter.absorb", one, other)


def test_a_method_may_take_a_turn_that_a_waiting_call_has_gathered(server):
    counter = server.call("Maker.make_independent")
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda name: server.call(name, counter),
                         ["Counter.work_with_shared", "Shared.work_on"] * 100))


def test_an_object_may_be_part_of_a_key(server):
    assert server.call("Maker.weigh", [[1.5, server.call("Maker.make")]]) == 1


def test_arguments_that_results_keep_alive_count_toward_the_quota(start, refused):
    server = start("--max-objects", 5)
    latest = server.call("Maker.make")
    with refused("--max-objects"):
        for _ in range(5):
            previous, latest = latest, server.call("Maker.make_from", latest)
            server.release(previous)
