"""Services that change under their callers."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from byname.v1.dispatcher_pb2 import CallRequest, ResolveRequest
from pipe_client import Pipe, by_name
from reflected import fails, files_for
from server_process import SANITIZED


@pytest.fixture
def name(server, key):
    """A service in its original version."""
    server.live.expose(name=f"t.{key}")
    yield f"t.{key}"
    server.live.withdraw(name=f"t.{key}")


def id_of(server, method):
    return server.dispatcher.Resolve(ResolveRequest(name=method)).method.id


def test_an_id_reaches_the_same_method_on_a_server_with_another_order(server, start, name, key):
    other = start()
    other.live.expose(name=name, version="reordered")
    other.release(key)
    request = CallRequest(id=id_of(server, f"{name}.hold"), json=f'["{key}"]')
    assert other.dispatcher.Call(request).json == "0"
    assert other.count(f"{key} started") == 1


def test_withdrawing_in_mid_call_lets_it_finish_and_retires_the_old_id(server, name, key):
    older, old_id = server.stub(name), id_of(server, f"{name}.greet")
    held = older.hold.start(key=key)
    server.wait_for(f"{key} started")
    assert server.live.withdraw(name=name).result
    with fails("UNIMPLEMENTED"):
        older.get_edition()
    assert files_for(server.channel, name) == []

    server.live.expose(name=name, version="renamed")
    assert server.stub(name).greet(given="Ada", last="Byron").result == "Ada Byron"
    with fails("UNIMPLEMENTED", "resolve it again"):
        server.dispatcher.Call(CallRequest(id=old_id, json='["a", "b"]'))
    with fails("UNIMPLEMENTED", "resolve it again"):
        server.send_bytes(older.greet.path, b"", metadata=[("byname-id", str(old_id))])

    assert server.count(f"{name} destroyed") == 0
    server.release(key)
    assert held.result().result == 0
    server.wait_for(f"{name} destroyed")


def test_no_call_fails_while_an_object_is_replaced(server, name):
    done = threading.Event()
    known = id_of(server, f"{name}.get_edition")
    stub = server.stub(name)

    def by_path():
        editions = []
        while not done.is_set():
            editions.append(stub.get_edition().result)
        return editions

    def by_id():
        editions = []
        with Pipe(server) as pipe:
            while not done.is_set():
                replies = pipe.run(*(CallRequest(tag=n, id=known, json="[]") for n in range(100)))
                assert {reply.code for reply in replies} == {0}
                editions.extend(int(reply.json) for reply in replies)
        return editions

    with ThreadPoolExecutor() as threads:
        loads = [threads.submit(load) for load in (by_path, by_id)]
        try:
            for edition in range(1, 301):
                server.live.replace(name=name, edition=edition)
        finally:
            done.set()
    for load in loads:
        assert load.result() == sorted(load.result()) and len(set(load.result())) > 3
    server.wait_for(f"{name} destroyed", 300)


def test_series_and_memory_stay_bounded_over_10000_changes(server):
    def churn(first, count):
        with Pipe(server) as pipe:
            replies = pipe.run(*(call for n in range(first, first + count) for call in (
                by_name(0, "t.Live.expose", f"churn.S{n}"),
                by_name(0, f"churn.S{n}.get_edition"),
                by_name(0, "t.Live.withdraw", f"churn.S{n}"))))
        assert {reply.code for reply in replies} == {0}
        return server.metric("process_resident_memory_bytes")

    memory = [churn(first, 250) for first in range(0, 5000, 250)]
    assert "churn." not in server.metrics_text()
    assert SANITIZED or memory[-1] < memory[7] + (6 << 20)
