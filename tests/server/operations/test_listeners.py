"""Which addresses a server listens on."""

import http.client
import re
import socket

import pytest
from operated import refusal_to_start
from server_process import PATIENCE, wait_until
from wire import Wire


def has_ipv6() -> bool:
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


needs_ipv6 = pytest.mark.skipif(not has_ipv6(), reason="this machine has no IPv6 loopback")


def port_of(address: str) -> int:
    return int(address.rpartition(":")[2])


def status_of(host: str, address: str, path: str = "/", name: str = "localhost") -> int:
    web = http.client.HTTPConnection(host, port_of(address), timeout=PATIENCE)
    web.request("GET", path, headers={"host": name})
    with web.getresponse() as response:
        return response.status


def second_address(server) -> str:
    return server.wait_for_output(r"Also listening on (\S+)\n")[1]


@needs_ipv6
@pytest.mark.parametrize("address", ["localhost:0", ":0"])
def test_localhost_and_a_bare_port_listen_on_both_families(start, tokens, address: str) -> None:
    server = start("--listen", address, "--admin-listen", "localhost:0", "--tokens", tokens)
    for host in ("127.0.0.1", "::1"):
        assert status_of(host, server.address) == 200
        assert status_of(host, server.admin_address, "/healthz") == 200


@needs_ipv6
def test_a_port_that_is_taken_in_one_family_is_refused() -> None:
    with socket.create_server(("::1", 0), family=socket.AF_INET6) as taken:
        assert "in use" in refusal_to_start("--listen", f"localhost:{taken.getsockname()[1]}")


@needs_ipv6
def test_each_family_can_be_given_by_itself_and_repeats_are_harmless(start, tokens) -> None:
    with socket.create_server(("::", 0), family=socket.AF_INET6, dualstack_ipv6=True) as free:
        port = free.getsockname()[1]
    server = start("--listen", f"0.0.0.0:{port},[::]:{port},0.0.0.0:{port}", "--tokens", tokens)
    assert [status_of(host, server.address) for host in ("127.0.0.1", "::1")] == [200, 200]


@pytest.mark.parametrize("flags, env", [
    (["--listen", "127.0.0.1:0", "--listen", "127.0.0.2:0"], {}),
    ([], {"BYNAME_LISTEN": "127.0.0.1:0, 127.0.0.2:0"})])
def test_a_second_address_is_served_too(start, flags: list[str], env: dict[str, str]) -> None:
    server = start(*flags, env=env)
    second = second_address(server)
    assert second.startswith("127.0.0.2:") and server.output().count("Also") == 1
    for address in (server.address, second):
        assert Wire(address).call("ops.Desk.add", a=2, b=3).result == 5


def test_each_address_has_its_own_loopback_rules(start, tokens) -> None:
    both = ["--listen", "127.0.0.1:0", "--listen", ":0"]
    assert re.match("error: --listen :0 lets other machines", refusal_to_start(*both))
    server = start(*both, "--tokens", tokens)
    assert status_of("127.0.0.1", server.address, name="example.org") == 403
    assert status_of("127.0.0.1", second_address(server), name="example.org") == 200


def test_the_addresses_share_one_limit_on_connections(start) -> None:
    server = start("--listen", "127.0.0.1:0,127.0.0.1:0", "--max-connections", 1)
    first = Wire(server.address)
    assert first.call("ops.Desk.add", a=2, b=3).result == 5
    second = Wire(second_address(server))
    wait_until(lambda: server.refusals("connections") == 1)
    second.socket.close()


def test_an_empty_variable_means_no_admin_listener(start) -> None:
    assert start(env={"BYNAME_ADMIN_LISTEN": ""}).admin_address is None
    assert start("--admin-listen", "127.0.0.1:0", env={"BYNAME_ADMIN_LISTEN": ""}).admin_address
