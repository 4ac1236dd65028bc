"""Room that was given to a request which does not come is not kept from the others."""

import subprocess

from rolling_restart import free_address
from server_process import ROOT, wait_until
from stock_clients import Work, grpcpp
from wire import Wire, connect, framed

MIB = 1 << 20


def test_requests_that_stop_part_way_leave_their_room_to_others(start):
    server = start("--max-held-bytes", "8MiB", "--stall-timeout", "10m", "--io-threads", 4)
    message = framed(["x" * MIB])
    late = [Wire(server.address).open("t.Values.length").send(message[:9]) for _ in range(4)]
    wait_until(lambda: server.metric("byname_held_bytes") > 3 * MIB)
    assert server.values.length(text="x" * MIB).result == MIB
    assert [stream.send(message[9:], end=True).result for stream in late] == [MIB] * 4
    wait_until(lambda: server.metric("byname_held_bytes") == 0)


def listens(address):
    try:
        connect(address).close()
    except ConnectionRefusedError:
        return False
    return True


def test_uploads_that_a_proxy_reads_from_one_socket_all_finish(start):
    server = start("--max-held-bytes", "32MiB")
    settings = {"LISTEN": free_address()}
    for number in 1, 2, 3:
        settings[f"REPLICA_{number}"] = server.address
        settings[f"ADMIN_PORT_{number}"] = server.admin_address.rpartition(":")[2]
    command = ["/usr/sbin/haproxy", "-q", "-db", "-n", "500", "-f", ROOT / "deploy/haproxy.cfg"]
    with subprocess.Popen(command, env=settings) as proxy:
        try:
            wait_until(lambda: listens(settings["LISTEN"]))
            assert grpcpp(settings["LISTEN"], [Work("t.Load.plain", request=MIB)] * 24) == []
        finally:
            proxy.kill()
