"""examples/hooks, as a program."""

import hmac
import json
import random
import subprocess
import time

import pytest
from server_process import PATIENCE, ServerProcess, program
from token_issuer import ISSUER, TokenIssuer
from wire import Wire, post

POST = "/rpc/notes.Board.post"


@pytest.fixture(scope="module")
def issuer(tmp_path_factory):
    return TokenIssuer(tmp_path_factory.mktemp("issuer"))


@pytest.fixture(scope="module")
def server(issuer):
    with ServerProcess("byname-notes", issuer.public_key, ISSUER, "--io-threads", 2) as running:
        yield running


def test_a_token_gives_the_caller_and_every_hook_plays_its_part(server, issuer):
    assert post(server.address, POST, [" Lunch "], issuer.token())[0] == 200
    status, text = post(server.address, POST, ["Lunch"], issuer.token(sub="bob"))
    assert status == 409 and json.loads(text)["error"]["details"] == [
        {"type": "notes.Conflict", "value": {"title": "Lunch", "author": "ann"}}]
    assert server.metric("notes_conflicts_total") == 1
    server.wait_for_output('"bob" called notes.Board.post: ALREADY_EXISTS')


def test_the_command_prints_the_details(server, issuer):
    command = [program("byname"), "call", "--token", issuer.token(sub="cy"), server.address,
               "notes.Board.post", "Tea"]
    runs = [subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
            for _ in range(2)]
    assert runs[1].stderr == ("byname: ALREADY_EXISTS: that title is taken\n"
                              '  notes.Conflict: {"title":"Tea","author":"cy"}\n')


def test_roles_come_from_the_claim(server, issuer):
    for roles in (None, ["reader"]):
        token = issuer.token(roles=roles)
        assert post(server.address, POST, ["x"], token)[0] == 404
        assert post(server.address, "/rpc/notes.Board.titles", [], token)[0] == 200


@pytest.mark.parametrize("changes", [
    {"exp": 1}, {"exp": None}, {"exp": "never"}, {"nbf": 2 ** 33}, {"sub": None}, {"sub": 5},
    {"iss": "https://other.example.com"}, {"aud": "other"}, {"aud": None}, {"roles": "writer"},
    {"sign": lambda _: bytes(256)}, {"algorithm": "none", "sign": lambda _: b""},
    {"algorithm": "XY1"}])
def test_a_bad_token_is_refused(server, issuer, changes):
    assert post(server.address, POST, ["x"], issuer.token(**changes))[0] == 401


def test_the_audience_may_be_one_of_a_list(server, issuer):
    for audiences, status in (["other", "notes"], 200), (["other"], 401), ([], 401):
        token = issuer.token(aud=audiences)
        assert post(server.address, "/rpc/notes.Board.titles", [], token)[0] == status


def test_a_token_outside_ascii_is_refused(server):
    assert post(server.address, POST, ["x"], ".".join(["\xe9" * 4] * 3))[0] == 401


def test_the_public_key_is_no_shared_secret(server, issuer):
    token = issuer.token("HS256", lambda text: hmac.digest(issuer.public_key.read_bytes(),
                                                           text.encode(), "sha256"))
    assert post(server.address, POST, ["x"], token)[0] == 401


def test_a_damaged_token_is_refused_on_a_connection_that_showed_the_whole_one(server, issuer):
    token = issuer.token(sub="dee", exp=2 ** 62)
    wire, chance = Wire(server.address), random.Random(3)

    def code(sent):
        return wire.call("notes.Board.titles", ("authorization", f"Bearer {sent}")).code

    assert code(token) == "OK"
    for _ in range(300):
        at = chance.randrange(len(token) - 2)
        damaged = chance.choice([token[:at], token[:at] + token[at + 1:],
                                 token[:at] + chance.choice("A.=%{") + token[at + 1:]])
        assert damaged == token or code(damaged or "x") == "UNAUTHENTICATED", damaged


def test_a_stream_ends_when_its_token_expires(server, issuer):
    wire = Wire(server.address, issuer.token(exp=int(time.time()) + 2))
    pipe = wire.open("byname.v1.Dispatcher.Pipe").wait()
    assert pipe.code == "UNAUTHENTICATED" and "expired" in pipe.message
