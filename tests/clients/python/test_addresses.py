"""How the Python client and the command find their server."""

import contextlib
import select
import socket
import tempfile
from concurrent.futures import ThreadPoolExecutor

import byname
import pytest
from callers import EVERY_CALLER, blocking, command, command_on_a_pipe
from middlemen import NameServer
from server_process import wait_until
from wire import connect


def port_of(server):
    return server.address.rpartition(":")[2]


@pytest.fixture
def http_proxy(monkeypatch):
    """A socket that the environment names as the proxy."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        for name in ["grpc_proxy", "https_proxy", "no_proxy", "no_grpc_proxy"]:
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{listener.getsockname()[1]}")
        listener.settimeout(60)
        yield listener


@pytest.mark.parametrize("call", [blocking, command])
def test_a_loopback_address_passes_no_proxy(server, http_proxy, call):
    for host in ["127.0.0.1", "localhost", "", "[::ffff:127.0.0.1]", "http://localhost"]:
        call(f"{host}:{port_of(server)}", "test.Echo.int8", 1)
    http_proxy.setblocking(False)
    with pytest.raises(BlockingIOError):
        http_proxy.accept()


@pytest.mark.parametrize("call", [blocking, command])
def test_any_other_address_goes_through_the_proxy(http_proxy, call):
    with ThreadPoolExecutor(1) as pool:
        outcome = pool.submit(call, "localhost.invalid:1", "test.Echo.int8", 1)
        with http_proxy, http_proxy.accept()[0] as asked:
            assert asked.recv(100).startswith(b"CONNECT localhost.invalid:1 ")
        assert isinstance(outcome.exception(), byname.Unavailable)


def test_the_command_calls_through_a_proxys_tunnel(server, http_proxy, monkeypatch):
    monkeypatch.setenv("grpc_proxy", f"http://al:p%40ss@127.0.0.1:{http_proxy.getsockname()[1]}/")
    monkeypatch.setenv("no_proxy", "other.invalid,host.invalid")
    with ThreadPoolExecutor(1) as pool:
        outcome = pool.submit(command_on_a_pipe, "localhost.invalid:1", "test.Echo.int8", 1)
        with http_proxy.accept()[0] as near, connect(server.address) as far:
            assert b"Proxy-Authorization: Basic YWw6cEBzcw==\r\n" in near.recv(1000)
            near.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            with contextlib.suppress(ConnectionError):
                while data := (source := select.select([near, far], [], [])[0][0]).recv(1 << 16):
                    (far if source is near else near).sendall(data)
        outcome.result()


@pytest.mark.parametrize("call", EVERY_CALLER)
def test_a_unix_socket_is_an_address(start, http_proxy, call):
    with tempfile.TemporaryDirectory() as folder:
        address = f"unix:{folder}/50%25#?.sock"
        start("--listen", address)
        call(address, "test.Echo.int8", 1)


@pytest.mark.parametrize("call", [blocking, command])
@pytest.mark.parametrize("host", ["127.0.0.1", "[::1]"])
def test_localhost_is_either_family(start, call, host):
    if host == "[::1]" and not socket.has_dualstack_ipv6():
        pytest.skip("this machine has no IPv6")
    server = start("--listen", f"{host}:0")
    call(f"localhost:{port_of(server)}", "test.Calls.run")
    with byname.connect(server.address) as client:
        assert client.test.Calls.runs() == 1


def test_a_caller_that_waits_also_waits_for_a_name_to_resolve(server, monkeypatch):
    monkeypatch.setenv("no_grpc_proxy", "later.test.")
    with NameServer() as names, ThreadPoolExecutor(1) as pool:
        address = f"dns://{names.address}/later.test.:{port_of(server)}"
        with pytest.raises(byname.Unavailable, match="later.test"):
            blocking(address, "test.Echo.int8", 1)
        before = names.denials
        waiting = pool.submit(blocking, address, "test.Echo.int8", 1, waits=True)
        wait_until(lambda: names.denials >= before + 2, 60)
        names.knows = True
        assert waiting.exception() is None
