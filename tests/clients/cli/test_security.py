"""Tokens, TLS and client certificates, which the command takes from the C++ client."""

import json
import subprocess

import pytest

from command import run, serve

TOKEN = "0123456789abcdef0123"
ALICE = '"alice"\n'


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A token file, and a key and a self-signed certificate for each of three names."""
    folder = tmp_path_factory.mktemp("security")
    (folder / "tokens").write_text(f"alice {TOKEN}\n")
    for name in ("service.test", "alice", "stranger"):
        subprocess.run(
            ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
             "-nodes", "-subj", f"/CN={name}", "-addext", f"subjectAltName=DNS:{name},IP:127.0.0.1",
             "-keyout", f"{name}.key", "-out", f"{name}.pem"],
            cwd=folder, check=True, capture_output=True)
    return folder


def serve_tls(files, *flags):
    return serve("--tls-cert", files / "service.test.pem", "--tls-key", files / "service.test.key",
                 *flags)


def test_a_token_goes_with_calls_batches_and_streams(files):
    with serve("--tokens", files / "tokens") as server:
        who = ["call", server.address, "t.S.who"]
        assert run(*who, "--token", TOKEN).stdout == ALICE
        assert run(*who, BYNAME_TOKEN=f"\ufeff{TOKEN}\r\n").stdout == ALICE
        assert run("call", server.address, "t.S.count", "1", BYNAME_TOKEN=TOKEN).stdout == "0\n"
        batches = run("bench", server.address, "t.S.who", "-n", "10", BYNAME_TOKEN=TOKEN)
        assert json.loads(batches.stdout)["by_handle"]["calls"] == 10
        assert "UNAUTHENTICATED" in run(*who, code=80).stderr
        assert "wrong" not in run(*who, "--token", "wrong" * 4, code=80).stderr


def test_tls_checks_the_servers_certificate_and_name(files):
    with serve_tls(files, "--tokens", files / "tokens") as server:
        who = ["call", server.address, "t.S.who", "--token", TOKEN]
        trusting = [*who, "--ca", files / "service.test.pem"]
        assert run(*trusting).stdout == ALICE
        assert run(*trusting, "--server-name", "service.test").stdout == ALICE
        assert "other.test" in run(*trusting, "--server-name", "other.test", code=78).stderr
        assert "verify failed" in run(*who, "--ca", files / "alice.pem", code=78).stderr
        run(*who, "--tls", code=78)
        run(*who, code=78)


def test_an_https_address_never_falls_back_to_plain_text(address):
    assert run("call", f"http://{address}/", "t.S.sub", "3").stdout == "2\n"
    run("call", f"https://{address}", "t.S.sub", "3", code=78)


def test_a_client_certificate_names_the_caller(files):
    with serve_tls(files, "--tls-client-ca", files / "alice.pem") as server:
        who = ["call", server.address, "t.S.who", "--ca", files / "service.test.pem"]
        alice = ["--cert", files / "alice.pem", "--key", files / "alice.key"]
        assert run(*who, *alice).stdout == ALICE
        run(*who, "--cert", files / "stranger.pem", "--key", files / "stranger.key", code=78)
        run(*who, code=78)
        assert "go together" in run(*who, "--cert", files / "alice.pem", code=2).stderr
