"""Unary calls: values, metadata, deadlines, cancellation and blocked methods."""

from concurrent.futures import ThreadPoolExecutor

import grpc
from grpc.health.v1 import health_pb2, health_pb2_grpc
from pipe_client import by_name
from raw_http2 import DATA, END_STREAM, RawConnection
from reflected import Stub, connect, fails
from server_process import SANITIZED, settled, wait_until
from wire import prefixed


def test_nested_containers_come_back_as_they_went(server):
    def through_json(text):
        return server.send_bytes("/t.Calls/shapes", f'{{"shapes":{text}}}'.encode(),
                                 metadata=[("byname-format", "json")]).decode()

    text = '{"maybe":[],"rows":[[1,2],[],[3]],"groups":{"a":[],"b":["x"]}}'
    assert through_json(text) == text
    shapes = server.calls.shapes
    wrapped = shapes.Reply().maybe.DESCRIPTOR.fields[0].name
    values = [{}, {"maybe": {}}, {"maybe": {wrapped: [0]}}]
    replies = [shapes(shapes=value) for value in values]
    assert replies == [shapes.Reply(**value) for value in values]
    assert len({reply.SerializeToString() for reply in replies}) == 3


def test_a_method_sees_its_caller_and_sends_metadata_back(server):
    look = server.calls.look
    echoed = [("x-a", "1"), ("x-a", "2"), ("x-b-bin", b"\0\xff")]
    seen, call = look.rpc.with_call(
        look.Request(), metadata=[*echoed, ("authorization", "Bearer secret")])
    assert seen.peer.startswith("127.0.0.1:") and not seen.HasField("seconds_left")
    assert "x-a" in seen.keys and "authorization" not in seen.keys
    for metadata in call.initial_metadata(), call.trailing_metadata():
        assert [entry for entry in metadata if entry.key.startswith("x-")] == echoed


def test_a_stock_client_speaks_gzip_both_ways(server):
    echo, text = server.calls.echo, "0123456789" * 100_000
    assert echo.rpc(echo.Request(text=text), compression=grpc.Compression.Gzip).result == text
    assert server.calls.zeros(size=10 ** 6, compress=True).result == "0" * 10 ** 6


def test_a_blocked_method_holds_up_no_other_object_nor_health_nor_metrics(server, key):
    blocked = server.busy.block.start(key=key)
    server.wait_for(f"{key} started")
    assert server.calls.add(a=1, b=2).result == 3
    health = health_pb2_grpc.HealthStub(server.channel).Check(health_pb2.HealthCheckRequest())
    assert health.status == health.SERVING
    assert server.metric("byname_calls_in_flight") >= 1
    assert not blocked.done()
    server.release(key)
    blocked.result()


def test_concurrent_methods_overlap_beyond_the_first_workers(server, key):
    calls = [server.marks.block.start(key=key) for _ in range(20)]
    server.wait_for(f"{key} started", 20)
    server.release(key)
    assert [call.code() for call in calls] == [grpc.StatusCode.OK] * 20


def test_workers_grow_to_their_limit_and_one_object_gets_seven_eighths(start, key):
    server = start("--worker-threads", 1, "--max-worker-threads", 16)
    calls = [server.marks.block.start(key=key) for _ in range(15)]
    server.wait_for(f"{key} started", 14)
    for name in "t.A", "t.B", "t.C":
        server.live.expose(name=name)
    # Through the Dispatcher, since reflection would need a worker.
    calls += [server.dispatcher.Call.future(by_name(0, f"t.{name}.hold", key)) for name in "ABC"]
    server.wait_for(f"{key} started", 16)
    assert settled(lambda: server.count(f"{key} started")) == 16
    server.release(key)
    assert [call.code() for call in calls] == [grpc.StatusCode.OK] * 18


def test_cancelling_thousands_of_calls_costs_no_other_call(server, key):
    with connect(server.address) as channel:
        nap = Stub(channel, "t.Streams").nap
        blocked = Stub(channel, "t.Marks").block.start(key=key, timeout=120)
        for done in range(1, 4):
            calls = [nap.start(key=key, millis=600_000) for _ in range(500)]
            server.wait_for(f"{key} started", 1 + 500 * done)
            for call in calls:
                call.cancel()
            server.wait_for(f"{key} ended", 500 * done)
            assert nap(key="other", millis=0).result == 0
        server.release(key)
        blocked.result()


def test_a_waiting_coroutine_gives_up_the_turn_and_unwinds_when_cancelled(server, key):
    call = server.streams.nap.start(key=key, millis=60_000)
    server.wait_for(f"{key} started")
    assert server.streams.nap(key="other", millis=1).result == 1
    call.cancel()
    server.wait_for(f"{key} ended")


def test_a_hundred_callers_leave_in_mid_call(server, key):
    methods = [(server.marks.block, {}), (server.streams.nap, {"millis": 60_000})]
    for count in range(1, 101):
        method, fields = methods[count % 2]
        with RawConnection(server.address) as raw:
            request = prefixed(method.encode(key=key, **fields))
            raw.send(DATA, END_STREAM, raw.open(method.path), request)
            server.wait_for(f"{key} started", count)
    server.wait_until_idle()
    assert server.count(f"{key} stopped") == server.count(f"{key} ended") == 50
    wait_until(lambda: server.metric("byname_held_bytes") == 0)


def test_calls_past_the_queue_limit_are_refused_at_once(start, key):
    server = start("--max-queued-calls", 5)
    blocked = server.busy.block.start(key=key)
    server.wait_for(f"{key} started")
    queued = [server.busy.set.start(key=key) for _ in range(5)]
    wait_until(lambda: server.metric("byname_queued_calls") == 5)
    with fails("RESOURCE_EXHAUSTED", "--max-queued-calls") as caught:
        server.busy.set(key=key)
    assert "byname-not-started" in dict(caught.value.trailing_metadata())
    server.release(key)
    for call in blocked, *queued:
        call.result()
    assert server.count(key) == 5
    assert server.refusals("queued_calls") == 1


def test_a_result_that_points_into_its_object_is_never_torn(server):
    def fill_and_read(letter):
        server.device.fill(letter=letter)
        return len(set(server.device.label().result))

    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(fill_and_read, "abcdefgh" * 25)) == {1}


def test_5000_connections_leave_no_descriptor_or_memory_behind(server):
    request = prefixed(server.calls.add.encode(a=1, b=2))

    def cycle(count):
        for _ in range(count):
            with RawConnection(server.address) as raw:
                assert raw.call("/t.Calls/add", request).code == 0

    cycle(200)
    descriptors = server.metric("process_open_fds")
    memory = server.metric("process_resident_memory_bytes")
    cycle(5000)
    wait_until(lambda: server.metric("process_open_fds") <= descriptors)
    assert SANITIZED or server.metric("process_resident_memory_bytes") < memory + (2 << 20)
