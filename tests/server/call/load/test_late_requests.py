"""Room that was given to a request which does not come is not kept from the others."""

import contextlib
import re
import subprocess
import time

from server_process import ROOT, free_address, wait_until
from stock_clients import Work, grpcio, grpcpp
from wire import Wire, connect, framed

MIB = 1 << 20
#: With its own default, HAProxy reads nothing behind a request that is held back.
SMALL_BUFFERS = {"BUFFER_BYTES": "16384"}


def test_requests_that_stop_part_way_leave_their_room_to_others(start):
    server = start("--max-held-bytes", "8MiB", "--stall-timeout", "10m", "--io-threads", 4)
    message = framed(["x" * MIB])
    late = [Wire(server.address).open("t.Values.length").send(message[:9]) for _ in range(4)]
    wait_until(lambda: server.metric("byname_held_bytes") > 3 * MIB)
    assert server.values.length(text="x" * MIB).result == MIB
    assert [stream.send(message[9:], end=True).result for stream in late] == [MIB] * 4
    wait_until(lambda: server.metric("byname_held_bytes") == 0)


def test_a_request_that_fails_while_held_back_has_time_to_end(start, key):
    """HAProxy drops the failure if a reset comes before it has passed the whole request on."""
    server = start("--max-held-bytes", "2MiB", "--stall-timeout", "10m")
    blocked = server.busy.block.start(key=key, timeout=200)
    server.wait_for(f"{key} started")
    wire, message = Wire(server.address), framed(["x" * MIB])
    first = wire.open("t.Busy.set").send(message, end=True)
    held_back = wire.open("t.Busy.set", ("grpc-timeout", "200m")).send(message[:9])
    assert held_back.wait().code == "DEADLINE_EXCEEDED"
    time.sleep(1.3)
    assert wire.call("t.Calls.add", a=2, b=3).result == 5
    assert wire.h2.open_outbound_streams == 2
    server.release(key)
    blocked.result()
    assert first.wait().code == "OK"


def listens(address):
    try:
        connect(address).close()
    except ConnectionRefusedError:
        return False
    return True


@contextlib.contextmanager
def behind_haproxy(server, replicas=3, **settings):
    """The example proxy, with `server` in the place of its first so many replicas."""
    # A health check that a busy machine answers late would take the replicas away.
    settings.update(LISTEN=free_address(), CHECK_INTERVAL="1h")
    config = (ROOT / "deploy/haproxy.cfg").read_text()
    for number in 1, 2, 3:
        settings[f"REPLICA_{number}"] = server.address
        settings[f"ADMIN_PORT_{number}"] = server.admin_address.rpartition(":")[2]
        if number > replicas:
            config = re.sub(rf"  server .*REPLICA_{number}.*\n", "", config)
    command = ["/usr/sbin/haproxy", "-q", "-db", "-n", "500", "-f", "/dev/stdin"]
    with subprocess.Popen(command, env=settings, stdin=subprocess.PIPE, text=True) as proxy:
        proxy.stdin.write(config)
        proxy.stdin.close()
        try:
            wait_until(lambda: listens(settings["LISTEN"]))
            yield settings["LISTEN"]
        finally:
            proxy.kill()


def test_uploads_that_a_proxy_reads_from_one_socket_all_finish(start):
    with behind_haproxy(start("--max-held-bytes", "32MiB"), **SMALL_BUFFERS) as address:
        assert grpcpp(address, [Work("t.Load.plain", request=MIB)] * 24) == []


def test_large_calls_both_ways_all_succeed_behind_the_example_proxy(start):
    largest = 4 * MIB - 64
    with behind_haproxy(start("--max-held-bytes", "64MiB")) as address:
        assert grpcio(address, [Work("t.Load.plain", largest, largest)] * 40) == []


def test_calls_that_jam_a_proxy_are_refused_before_their_methods_run(start):
    server = start("--max-held-bytes", "8MiB", "--stall-timeout", "20s")
    # A jam that spans several connections ends only at --stall-timeout.
    with behind_haproxy(server, replicas=1, **SMALL_BUFFERS) as address:
        failures = grpcio(address, [Work("t.Load.plain", MIB)] * 100)
    assert {failure.partition(":")[0] for failure in failures} <= {"the server is overloaded"}
    assert 0 < len(Wire(server.address).call("t.Load.take_starts").result) == 100 - len(failures)
    assert server.refusals("stalled_peer") == 0


def test_requests_wait_for_a_slow_method_for_longer_than_for_a_peer(start):
    server = start("--max-held-bytes", "4MiB", "--stall-timeout", "5s")
    slow = Work("t.Load.plain", MIB, MIB, millis=2000)
    assert grpcio(server.address, [slow] + [Work("t.Load.plain", MIB, MIB)] * 20) == []
