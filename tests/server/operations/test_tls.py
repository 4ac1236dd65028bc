"""TLS, client certificates, and reloading both."""

import random
import shutil
import ssl
import subprocess

import byname
import pytest
from certificates import Certificate
from operated import BOB, refusal_to_start
from server_process import PATIENCE, settled, wait_until
from wire import Wire, connect, post, read_to_end


@pytest.fixture
def identity(authority):
    return authority.issue_for_loopback()


@pytest.fixture
def mutual(start, authority, identity):
    return lambda *flags: start(*identity.flags(), "--tls-client-ca", authority.path, *flags)


def is_turned_away(server, context):
    try:
        wire = Wire(server.address, tls=context)
    except ssl.SSLError:
        return True
    call = wire.start("ops.Desk.whoami")
    wire.wait_for(lambda: wire.closed or call.code)
    return call.code is None


def test_grpc_and_http1_clients_call_over_tls_with_a_token(start, authority, identity, tokens):
    server = start(*identity.flags(), "--tokens", tokens)
    with byname.connect(server.address, tls_ca=authority.path, token=BOB,
                        timeout=PATIENCE) as client:
        assert client.ops.Desk.whoami() == "bob"
    http1 = authority.trusting_context(protocols=["http/1.1"])
    assert post(server.address, "/rpc/ops.Desk.whoami", {}, BOB, http1) == (200, '"bob"\n')


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_messages_of_any_size_cross_whole(start, authority, identity, version):
    context = authority.trusting_context()
    context.maximum_version = version
    wire = Wire(start(*identity.flags()).address, tls=context)
    chance = random.Random(2)
    sizes = [0, 16_384, 8192, 1 << 20, *(int(2 ** chance.uniform(0, 18)) for _ in range(40))]
    texts = [chance.randbytes(size // 2).hex() for size in sizes]
    calls = [wire.start("ops.Desk.echo", text=text) for text in texts]
    assert [call.result for call in calls] == texts


def test_replies_wait_for_a_full_socket(start, authority, identity):
    server = start(*identity.flags())
    wire = Wire(server.address, tls=authority.trusting_context())
    calls = [wire.start("ops.Desk.fill", size=3_000_000 + i) for i in range(5)]
    settled(lambda: server.metric("byname_sent_bytes_total"))
    wait_until(lambda: server.metric("byname_held_bytes") > 0)
    assert [call.result for call in calls] == ["x" * (3_000_000 + i) for i in range(5)]


def test_alpn_offers_both_http_versions(start, authority, identity):
    server = start(*identity.flags())
    for offered, chosen in [(["http/1.1", "h2"], "h2"), (["http/1.1"], "http/1.1"), ([], None)]:
        context = authority.trusting_context(protocols=offered)
        with context.wrap_socket(connect(server.address), server_hostname="localhost",
                                 suppress_ragged_eofs=False) as peer:
            assert peer.selected_alpn_protocol() == chosen
            if chosen != "h2":
                peer.sendall(b"GET /nothing HTTP/1.0\r\nHost: localhost\r\n\r\n")
                assert read_to_end(peer).startswith(b"HTTP/1.1 404")


def test_plain_http_is_told_to_use_tls_and_others_go_on(start, authority, identity):
    server = start(*identity.flags())
    with connect(server.address) as peer:
        peer.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert read_to_end(peer).endswith(b"\r\n\r\nthis port speaks TLS; use https://\n")
    assert is_turned_away(server, None)
    assert server.refusals("tls") == 2
    assert not is_turned_away(server, authority.trusting_context())


def test_a_handshake_that_stops_part_way_is_timed_out(start, identity):
    with connect(start(*identity.flags(), "--stall-timeout", "500ms").address) as peer:
        peer.sendall(b"\x16\x03\x01\x02\x00\x01")
        assert read_to_end(peer) == b""


def test_a_chain_and_its_key_may_share_a_file_saved_on_windows(start, authority, tmp_path):
    middle = authority.issue("middle", authority=True)
    leaf = middle.issue_for_loopback()
    both = tmp_path / "both.pem"
    text = "".join(path.read_text() for path in (leaf.path, middle.path, leaf.key))
    both.write_text(text, encoding="utf-8-sig", newline="\r\n")
    server = start("--tls-cert", both, "--tls-key", both)
    assert not is_turned_away(server, authority.trusting_context())


def test_bad_tls_files_are_named(authority, identity, tmp_path):
    locked = tmp_path / "locked.key"
    subprocess.run(["openssl", "pkey", "-in", identity.key, "-out", locked, "-aes128", "-passout",
                    "pass:word"], check=True)
    for cert, key, fault in [(identity.key, identity.key, "BEGIN CERTIFICATE"),
                             (identity.path, authority.key, "not the key of"),
                             (identity.path, locked, "no passphrase"),
                             (identity.path, tmp_path / "missing", "No such file")]:
        assert fault in refusal_to_start("--tls-cert", cert, "--tls-key", key)
    assert "go together" in refusal_to_start("--tls-cert", identity.path)
    assert "needs --tls-cert" in refusal_to_start("--tls-client-ca", authority.path)
    assert "--allow-anonymous" in refusal_to_start(*identity.flags(), "--listen", "0.0.0.0:0")


def test_a_client_certificate_names_its_caller(mutual, authority, tokens):
    tokens.write_text(f'"Build Robot" certificate admin\nspiffe://a/b certificate x\nbob {BOB}')
    server = mutual("--tokens", tokens)

    def whoami(token=None, **names):
        context = authority.trusting_context(authority.issue("client", **names))
        return Wire(server.address, token, context).call("ops.Desk.whoami").result

    assert whoami(subject="/CN=Build Robot") == "Build Robot admin"
    assert whoami(subject="/O=Shop", other_names="URI:spiffe://a/b") == "spiffe://a/b x"
    assert whoami(subject="/CN=stranger") == "stranger"
    assert whoami(BOB, subject="/CN=Build Robot") == "bob"


def test_only_the_authoritys_certificates_get_in(mutual, authority, tmp_path):
    forged = authority.trusting_context(Certificate(tmp_path, "other").issue("client"))
    strict, lenient = mutual(), mutual("--allow-anonymous")
    assert is_turned_away(strict, authority.trusting_context())
    assert is_turned_away(strict, forged) and is_turned_away(lenient, forged)
    wire = Wire(lenient.address, tls=authority.trusting_context())
    assert wire.call("ops.Desk.whoami").result == "nobody"


def test_a_reload_changes_the_certificate_unless_a_file_is_bad(start, authority, identity, tokens):
    server = start(*identity.flags(), "--tokens", tokens)
    old = Wire(server.address, BOB, authority.trusting_context())

    def served_name():
        peer = Wire(server.address, tls=authority.trusting_context()).socket
        return peer.getpeercert()["subject"][0][0][1]

    renewed = authority.issue_for_loopback("renewed")
    shutil.copy(renewed.path, identity.path)
    tokens.write_text(f"robert {BOB}")
    assert "not the key of" in server.reload()
    assert (served_name(), old.call("ops.Desk.whoami").result) == ("server", "bob")
    shutil.copy(renewed.key, identity.key)
    assert server.reload() == "reloaded"
    assert (served_name(), old.call("ops.Desk.whoami").result) == ("renewed", "robert")


def test_removing_an_authority_closes_its_connections_alone(start, authority, identity, tmp_path):
    other, trusted = Certificate(tmp_path, "other"), tmp_path / "trusted.pem"
    trusted.write_text(authority.path.read_text() + other.path.read_text())
    server = start(*identity.flags(), "--tls-client-ca", trusted)
    contexts = [authority.trusting_context(authority.issue("kept")),
                authority.trusting_context(other.issue("dropped"))]
    kept, dropped = (Wire(server.address, tls=context) for context in contexts)
    assert [wire.call("ops.Desk.whoami").result for wire in (kept, dropped)] == ["kept", "dropped"]
    shutil.copy(authority.path, trusted)
    server.reload()
    wait_until(lambda: dropped.pump(0) or dropped.closed)
    assert is_turned_away(server, contexts[1])
    assert kept.call("ops.Desk.whoami").result == "kept"


def test_sizes_and_queues_have_the_same_limits_over_tls(start, authority, identity):
    server = start(*identity.flags(), "--max-queued-calls", 2)
    wire = Wire(server.address, tls=authority.trusting_context())
    http1 = authority.trusting_context(protocols=["http/1.1"])
    text = "x" * ((4 << 20) - len('{"text": ""}'))
    assert wire.call("ops.Desk.echo", text=text).result == text
    assert "--max-message-bytes" in wire.call("ops.Desk.echo", text=text + "x").message
    for body, status in (text, 200), (text + "x", 413):
        assert post(server.address, "/rpc/ops.Desk.echo", {"text": body}, tls=http1)[0] == status
    assert wire.call("ops.Desk.whoami", ("note", "x" * 16_000)).code == "OK"
    assert "--max-header-bytes" in wire.call("ops.Desk.whoami", ("note", "x" * 16_384)).message
    wire.start("ops.Serial.nap", millis=60_000)
    wait_until(lambda: server.metric("byname_calls_in_flight") == 1
               and server.metric("byname_queued_calls") == 0)
    waiting = [wire.start("ops.Serial.nap") for _ in range(3)]
    assert "--max-queued-calls" in waiting[-1].wait().message
    assert server.metric("byname_queued_calls") == 2
