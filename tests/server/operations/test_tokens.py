"""The token file, who gets in, and the refusal to serve the world by accident."""

import hashlib
import random

import byname
import pytest
from operated import ALICE, BOB, refusal_to_start
from wire import Wire


def whoami(server, token=None, *headers):
    return Wire(server.address, token).call("ops.Desk.whoami", *headers)


def test_a_token_names_its_caller_and_roles(start, tokens):
    server = start("--tokens", tokens)
    with byname.connect(server.address, token=ALICE) as client:
        assert client.ops.Desk.whoami() == "alice admin"
        assert "authorization" not in client.ops.Desk.metadata_keys()
    assert whoami(server, None, ("authorization", f"bEARER   {BOB}")).result == "bob"


def test_a_missing_or_wrong_token_is_refused_before_any_name_is_revealed(start, tokens):
    server = start("--tokens", tokens)
    assert "authorization: Bearer TOKEN" in whoami(server).message
    wrong = [None, ALICE[:-1], ALICE + "f", ALICE.upper(), "alice"]
    for token in wrong:
        known, unknown = (Wire(server.address, token).call(f"ops.Desk.{method}")
                          for method in ("whoami", "whoamy"))
        assert (known.code, known.message) == ("UNAUTHENTICATED", unknown.message)
    assert server.refusals("unauthenticated") == 1 + 2 * len(wrong)


def test_health_needs_no_token(start, tokens):
    server = start("--tokens", tokens)
    for token in (None, "a-token-that-is-wrong"):
        check = Wire(server.address, token).call("grpc.health.v1.Health.Check")
        assert check.result == {"status": "SERVING"}


def test_anonymous_callers_can_be_let_in_but_get_no_roles(start, tokens):
    server = start("--tokens", tokens, "--allow-anonymous")
    assert whoami(server).result == "nobody"
    assert Wire(server.address).call("ops.Vault.unlock").code == "UNIMPLEMENTED"
    assert whoami(server, ALICE).result == "alice admin"
    assert whoami(server, ALICE + "x").code == "UNAUTHENTICATED"


def test_a_server_with_no_token_file_ignores_tokens(start):
    server = start()
    assert whoami(server, ALICE).result == "nobody"
    assert Wire(server.address, ALICE).call("ops.Vault.unlock").code == "UNIMPLEMENTED"


def test_a_public_listener_must_be_told_who_may_call(start, tokens):
    for address in ("0.0.0.0:0", ":0"):
        message = refusal_to_start("--listen", address)
        assert all(flag in message for flag in ("--tokens", "--tls-client-ca", "--allow-anonymous"))
    assert "unencrypted" in start("--listen", "0.0.0.0:0", "--tokens", tokens).output()


def test_the_file_is_read_however_it_was_saved(start, tokens):
    server = start("--tokens", tokens)
    chance = random.Random(1)
    digest = hashlib.sha256(ALICE.encode()).hexdigest()
    for round in range(40):
        def gap():
            return chance.choice([" ", "\t", "   ", ", ", "\u00a0"])
        token = chance.choice([ALICE, f'"{ALICE}"', f"sha256:{digest}", f"sha256:{digest.upper()}"])
        lines = [chance.choice(["# who's who", "", "  \t"])] * chance.randrange(3) + [
            chance.choice(["", " "]) + gap().join(["'Zoë B'", token, f"r{round}", "admin", "admin"])
            + chance.choice(["", "  ", " # it's her"])]
        end = chance.choice(["\n", "\r\n", "\r"])
        mark, encoding = chance.choice([("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"),
                                        ("\ufeff", "utf-16-be")])
        tokens.write_bytes((mark + end.join(lines) + chance.choice(["", end])).encode(encoding))
        assert server.reload() == "reloaded", tokens.read_bytes()
        assert whoami(server, ALICE).result == f"Zoë B admin r{round}"


@pytest.mark.parametrize("line, fault", [
    ("secret-0123456789abcdef", "expected a caller's name, then a token"),
    ("secret-0123456789abcdef carol", "under 16 characters"),
    ("carol secret", "under 16 characters"),
    ("carol secret-0123456789abcdéf", "printable ASCII"),
    ('carol "secret-0123456789abcdef', "quote is not closed"),
    ("carol sha256:secret", "64 hex digits"),
    ("carol sha256:" + hashlib.sha256().hexdigest(), "empty token"),
    (f"carol {BOB}", "the same token"),
])
def test_a_bad_line_is_reported_by_number_and_never_shown(tokens, line, fault):
    tokens.write_text(tokens.read_text() + line)
    message = refusal_to_start("--tokens", tokens)
    assert f'--tokens "{tokens}": line 3: ' in message and fault in message
    assert "secret" not in message and BOB not in message


def test_an_unreadable_file_is_named(tmp_path):
    assert "No such file" in refusal_to_start("--tokens", tmp_path / "missing")
    assert "Is a directory" in refusal_to_start("--tokens", tmp_path)


def test_a_bad_reload_keeps_the_old_tokens_and_an_empty_one_admits_nobody(start, tokens):
    server = start("--tokens", tokens)
    tokens.write_text("carol carol-0123456789abcdef\noops\n")
    assert "line 2" in server.reload()
    assert whoami(server, BOB).result == "bob"
    assert whoami(server, "carol-0123456789abcdef").code == "UNAUTHENTICATED"
    tokens.write_text("")
    assert server.reload() == "reloaded"
    assert whoami(server, BOB).code == "UNAUTHENTICATED"


def test_removing_a_token_ends_its_open_calls_and_no_others(start, tokens):
    server = start("--tokens", tokens)
    alice, bob = Wire(server.address, ALICE), Wire(server.address, BOB)
    kept, stream = alice.start("ops.Desk.tick"), bob.start("ops.Desk.tick", millis=60_000)
    half_sent = bob.open("ops.Desk.whoami")
    assert bob.call("ops.Desk.whoami").result == "bob"
    tokens.write_text(f"alice {ALICE} admin")
    server.reload()
    assert stream.wait().code == half_sent.wait().code == "UNAUTHENTICATED"
    assert bob.call("ops.Desk.whoami").code == "UNAUTHENTICATED"
    assert alice.call("ops.Desk.whoami").result == "alice admin"
    so_far = len(kept.replies)
    alice.wait_for(lambda: len(kept.replies) > so_far + 1)
    assert kept.code is None


def test_a_bearer_with_nothing_after_it_is_unauthenticated(start, tokens):
    wire = Wire(start("--tokens", tokens).address)
    wire.h2.config.normalize_outbound_headers = False
    assert wire.call("ops.Desk.whoami", ("authorization", "Bearer ")).code == "UNAUTHENTICATED"
