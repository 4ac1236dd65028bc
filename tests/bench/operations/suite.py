"""TLS beside grpc++, then restarts, overload and footprint beside their limits."""

import contextlib
import re
import resource
import socket
import statistics
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path

import h2.connection
from certificates import Certificate
from harness import LOAD_CORE, Server, free_port, pinned, program, report
from loads import GRPC_HEADERS, h2load_grpc, peer_server, work_server
from rolling_restart import Cluster

TOKEN = "a-token-for-the-benchmark"
IDLE_CONNECTIONS = 10_000


def tls_cost(identity, tokens):
    def cost(server, path, name):
        return server.cost(h2load_grpc(server, path, name, scheme="https",
                                       flags=["-H", f"authorization: Bearer {TOKEN}"]))

    peers = []
    for api in ("queue", "callback"):
        with peer_server(api, identity.path, identity.key) as peer:
            peers.append(cost(peer, "/peer.Work/Add", "add.peer"))
    with work_server(*identity.flags(), "--tokens", tokens) as server:
        ours, best = cost(server, "/bench.Work/add", "add.byname"), min(peers)
    report("add with TLS and a token, 8 × 32", ours[0], best[0], "µs", at_most=1 / 3,
           note=f"{ours[1]:,.0f} against {best[1]:,.0f} calls a second; the peer checks no token")


def rolling_restart():
    with Cluster() as cluster:
        made, lost = cluster.restart_under(cluster.load_by_id(), at_least=100_000)
    report("calls lost in rolling restarts", lost, made, "calls", at_most=0,
           note="beside the calls made")


def spin_rates(body, *flags):
    """The calls a second that succeed, and that are answered at all, once the queue has settled."""
    admin = f"127.0.0.1:{free_port()}"

    def counts():
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        text = opener.open(f"http://{admin}/metrics").read().decode()
        totals = (sum(map(float, re.findall(labels + r"\} (\S+)", text)))
                  for labels in ('code="OK"', r'(?:code="\w+"|cause="streams")'))
        return time.monotonic(), *totals

    with work_server("--admin-listen", admin) as server:
        load = ["h2load", "-D", 4, "-c", 8, "-d", body, *GRPC_HEADERS, *flags,
                f"http://{server.address}/bench.Work/spin"]
        with subprocess.Popen(pinned(LOAD_CORE, load), stdout=subprocess.DEVNULL):
            time.sleep(1.5)
            before = counts()
            time.sleep(2)
            seconds, good, answered = (now - then for now, then in zip(counts(), before))
    return good / seconds, answered / seconds


def overload(folder):
    body = folder / "empty.framed"
    body.write_bytes(bytes(5))
    peak, _ = spin_rates(body, "-m", 4)
    for name, flags in [("no deadline", []), ("100 ms deadlines", ["-H", "grpc-timeout: 100m"])]:
        good, offered = spin_rates(body, "-m", 2000, "--rps", round(peak * 10 / 8), *flags)
        report(f"a 1 ms method at ten times capacity, {name}", good, peak, "calls/s", at_least=0.8,
               note=f"beside its peak; {offered:,.0f} calls a second were offered")


def http2_call():
    session = h2.connection.H2Connection()
    session.initiate_connection()
    session.send_headers(1, [(":method", "POST"), (":scheme", "http"), (":authority", "localhost"),
                             (":path", "/rpc/demo.Calculator.add"),
                             ("content-type", "application/json")])
    session.send_data(1, b'{"a":1234560,"b":7}', end_stream=True)
    return session.data_to_send()


def call_once(port, request, tls=None):
    """Returns the connection, still open."""
    peer = socket.create_connection(("127.0.0.1", port), timeout=10)
    peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if tls:
        peer = tls.wrap_socket(peer, server_hostname="localhost")
    peer.sendall(request)
    received = b""
    while b"1234567" not in received:
        received += (more := peer.recv(4096))
        assert more, received
    return peer


def demo(*flags):
    return Server(program("byname-demo"), "--listen", "{}", *flags)


def idle_connections(name, tls=None, *flags):
    request = http2_call()
    with demo(*flags) as server, contextlib.ExitStack() as peers:
        call_once(server.port, request, tls).close()
        before = server.status("VmRSS")
        for _ in range(IDLE_CONNECTIONS):
            peers.enter_context(call_once(server.port, request, tls))
        each = (server.status("VmRSS") - before) / IDLE_CONNECTIONS
    report(f"10,000 idle {name} connections, each", each, 32, "KiB", at_most=1,
           note="beside the limit; each has made a call")


def start_up():
    request, times, sizes = http2_call(), [], []
    for _ in range(9):
        began, server = time.monotonic(), demo()
        with contextlib.ExitStack() as stack:
            stack.push(server)
            while time.monotonic() < began + 10:
                with contextlib.suppress(ConnectionRefusedError), call_once(server.port, request):
                    break
                time.sleep(0.0005)
            times.append((time.monotonic() - began) * 1000)
            sizes.append(server.status("VmRSS") / 1024)
    report("from exec to the first answer", statistics.median(times), 100, "ms", at_most=1,
           note="beside the limit")
    report("resident memory when idle", max(sizes), 20, "MiB", at_most=1, note="beside the limit")


_, most_descriptors = resource.getrlimit(resource.RLIMIT_NOFILE)
resource.setrlimit(resource.RLIMIT_NOFILE, (most_descriptors, most_descriptors))
with tempfile.TemporaryDirectory() as scratch:
    files = Path(scratch)
    authority = Certificate(files, "authority")
    loopback = authority.issue_for_loopback()
    (files / "tokens").write_text(f"bench {TOKEN}")
    tls_cost(loopback, files / "tokens")
    rolling_restart()
    overload(files)
    idle_connections("HTTP/2")
    idle_connections("HTTP/2 and TLS", authority.trusting_context(), *loopback.flags())
    start_up()
