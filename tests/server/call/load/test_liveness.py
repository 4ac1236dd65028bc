"""Slow peers are waited for, dead ones are noticed, and nothing that blocks stops the rest."""

import socket
import subprocess
import time
from pathlib import Path

import h2.settings
import pytest
from byname.v1.dispatcher_pb2 import PipeReply, PipeRequest
from server_process import wait_until
from stalls import again_after_a_stall
from wire import Wire, connect, prefixed, read_to_end, request_head

KIB, MIB = 1 << 10, 1 << 20
EXHAUSTED = "RESOURCE_EXHAUSTED"


def pump_for(wire, seconds):
    end = time.monotonic() + seconds
    wire.wait_for(lambda: time.monotonic() > end)


@pytest.mark.parametrize("transport", ["asio", "grpc_host"])
@pytest.mark.parametrize("method", ["pour", "flood"])
def test_a_reader_that_is_in_nobodys_way_may_pause_for_any_time(start, key, transport, method):
    server = start("--stall-timeout", "500ms", transport=transport)
    wire = Wire(server.address, reads=False)
    rows = wire.start(f"t.Streams.{method}", key=key, n=2000, size=KIB)
    server.wait_for(key)
    pump_for(wire, 1.5)
    wire.read_on()
    assert rows.wait().code == "OK" and len(rows.messages) == 2000


def test_an_http1_reader_may_pause_too(start):
    with connect(start("--stall-timeout", "500ms").address) as peer:
        peer.sendall(request_head("/rpc/t.Calls.zeros", 10, "connection: close") + b"[11000000]")
        first = peer.recv(1000)
        time.sleep(1.5)
        assert (first + read_to_end(peer)).partition(b"\r\n\r\n")[2] == b'"%s"\n' % (
            b"0" * 11_000_000)


@pytest.mark.parametrize("transport", ["asio", "grpc_host"])
def test_a_writer_is_cut_once_another_call_waits_for_its_turn(start, key, transport):
    server = start("--stall-timeout", "500ms", transport=transport)
    wire = Wire(server.address, reads=False)
    rows = wire.start("t.Streams.pour", key=key, n=100_000, size=KIB)
    server.wait_for(key)
    assert server.streams.nap(key=key, millis=0).result == 0
    wire.read_on()
    assert rows.wait().code == EXHAUSTED and "another call waited for its turn" in rows.message
    assert server.refusals("stalled_peer") == 1


def test_a_reader_is_cut_once_another_connection_waits_for_its_memory(start):
    server = start("--stall-timeout", "500ms", "--max-held-bytes", "2MiB")
    deaf = Wire(server.address, reads=False)
    unread = deaf.start("t.Calls.zeros", size=3 * MIB)
    deaf.wait_for(lambda: unread.headers)
    assert len(server.calls.zeros(size=MIB).result) == MIB
    assert unread.wait().code == EXHAUSTED and "waited for its memory" in unread.message
    wait_until(lambda: server.metric("byname_held_bytes") == 0)


def test_a_reader_is_cut_once_its_own_later_call_waits_behind_it(start):
    server = start("--stall-timeout", "500ms", "--max-held-bytes", "8MiB")
    wire = Wire(server.address, reads=False)
    unread = wire.start("t.Calls.zeros", size=3 * MIB)
    wire.wait_for(lambda: unread.headers)
    assert wire.call("t.Calls.zeros", size=3).result == "000"
    assert unread.wait().code == EXHAUSTED


def test_a_small_reply_does_not_wait_behind_a_large_one(start):
    server = start()
    wire = Wire(server.address)
    wire.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 128 * KIB)
    large = wire.start("t.Calls.zeros", size=40 * MIB)
    wire.wait_for(lambda: large.received)
    small = wire.start("t.Calls.add", a=2, b=3)
    wait_until(lambda: server.metric('byname_calls_total{method="t.Calls.add",code="OK"}'))
    assert small.result == 5 and len(large.received) < 20 * MIB


@pytest.mark.parametrize("transport", ["asio", "grpc_host"])
@again_after_a_stall
def test_a_frozen_client_is_given_up_and_a_quiet_one_is_not(start, key, transport):
    server = start("--keepalive", "1s", transport=transport)
    quiet, frozen = Wire(server.address), Wire(server.address)
    naps = [wire.start("t.Streams.nap", key=f"{key} {name}", millis=600_000)
            for name, wire in (("quiet", quiet), ("frozen", frozen))]
    observer = Wire(server.address)
    quiet.wait_for(lambda: observer.call("t.Marks.get", key=f"{key} frozen ended").result)
    pump_for(quiet, 1)
    assert not naps[0].ended and observer.call("t.Marks.get", key=f"{key} quiet ended").result == 0


@again_after_a_stall
def test_a_paced_pipe_is_pinged_by_message_since_a_proxy_answers_the_others(start):
    server = start("--keepalive", "1s")
    wire = Wire(server.address)
    answering, silent, unpaced = (
        wire.open("byname.v1.Dispatcher.Pipe", *metadata, content_type="application/grpc")
        for metadata in ([("byname-paced", "1")], [("byname-paced", "1")], []))

    def answer_pings():
        for message in answering.messages:
            del answering.received[:5 + len(message)]
            reply = PipeReply.FromString(message)
            assert reply.ping or reply.max_request_bytes
            if reply.ping:
                answering.send(prefixed(b""))
        return silent.ended

    wire.wait_for(answer_pings)
    assert silent.code == "UNAVAILABLE" and "--keepalive" in silent.message
    assert not answering.ended and not unpaced.ended and not unpaced.received
    unpaced.send(prefixed(PipeRequest(ping=True).SerializeToString()))
    wire.wait_for(lambda: unpaced.messages)


def test_a_host_permits_pings_as_often_as_a_client_likes(start, key):
    wire = Wire(start(transport="grpc_host").address)
    wire.start("t.Streams.nap", key=key, millis=600_000)
    for _ in range(10):
        wire.h2.ping(bytes(8))
        pump_for(wire, 0.02)
    assert wire.call("t.Calls.add", a=2, b=3).result == 5 and not wire.goaways


def test_a_stream_outlives_any_number_of_passed_deadlines_beside_it(start):
    done = subprocess.run(["node", Path(__file__).with_name("resetting_client.js"),
                           start().address], capture_output=True, text=True, timeout=300)
    assert done.stdout == "42\n", done.stderr


def test_the_stream_limit_is_http2s_own_so_that_clients_queue_the_rest(start):
    wire = Wire(start().address)
    wire.call("t.Calls.add", a=1, b=1)
    assert wire.h2.remote_settings[h2.settings.SettingCodes.MAX_CONCURRENT_STREAMS] == 10_000


@pytest.mark.parametrize("transport", ["asio", "grpc_host"])
def test_built_in_services_answer_while_every_worker_is_blocked(start, key, transport):
    server = start("--worker-threads", 2, "--max-worker-threads", 2, transport=transport)
    wire = Wire(server.address)
    blocked = [wire.start(f"t.{name}.block", key=key) for name in ("Busy", "Marks")]
    wire.wait_for(lambda: wire.call("t.Marks.get", key=f"{key} started").result == 2)
    assert wire.call("byname.v1.Dispatcher.Resolve", name="t.Calls.add").code == "OK"
    assert server.stub("t.Calls").add
    server.release(key)
    assert [call.wait().code for call in blocked] == ["OK"] * 2


@pytest.mark.parametrize("transport", ["asio", "grpc_host"])
@pytest.mark.parametrize("n", [1, "no number"], ids=["served", "refused"])
def test_an_arguments_destructor_may_block(start, key, transport, n):
    server = start("--io-threads", 1, transport=transport)
    wire = Wire(server.address)
    call = wire.start("t.Clinging.take", value={"key": key}, n=n)
    server.wait_for(f"{key} started")
    assert wire.call("t.Calls.add", a=2, b=3).result == 5
    server.release(key)
    assert call.wait().code == ("OK" if n == 1 else "INVALID_ARGUMENT")


@pytest.mark.parametrize("transport", ["asio", "grpc_host"])
def test_a_stop_callback_may_block(start, key, transport):
    server = start("--io-threads", 1, transport=transport)
    call = server.stub("t.Clinging").when_stopped.start(key=key)
    server.wait_for(f"{key} started")
    call.cancel()
    server.wait_for(f"{key} callback started")
    assert server.calls.add(a=2, b=3).result == 5
    server.release(f"{key} callback")
    server.release(key)
    server.wait_until_idle()
