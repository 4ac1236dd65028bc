import asyncio
import signal

import byname
import pytest
from certificates import Certificate
from operated import ALICE, BOB
from server_process import wait_until


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Certificate(tmp_path_factory.mktemp("certificates"), "root")


@pytest.fixture
def tokens(tmp_path):
    path = tmp_path / "tokens"
    path.write_text(f"alice {ALICE} admin\nbob {BOB}\n")
    return path


def test_a_token_goes_with_calls_streams_batches_and_dir(start, tokens, authority):
    server = start("--tokens", tokens, *authority.issue_for_loopback().flags())
    with byname.connect(server.address, token=f"{ALICE}\r\n", tls_ca=authority.path) as client:
        assert client.test.Calls.secret() == "alice"
        assert list(client.test.Streams.count(2)) == [0, 1]
        with client.batch() as batch:
            who = batch.test.Calls.who()
        assert who.result() == "alice"
        assert "secret" in dir(client.test.Calls)
        assert ALICE not in repr(client)


def test_a_missing_or_wrong_token_is_unauthenticated(start, tokens):
    with byname.connect(start("--tokens", tokens).address) as client:
        for caller in [client, client.with_options(token="wrong")]:
            with pytest.raises(byname.Unauthenticated):
                caller.test.Calls.who()


def test_a_resolved_method_is_no_credential(start, tokens):
    server = start("--tokens", tokens)
    with byname.connect(server.address, token=ALICE) as client:
        assert client.test.Calls.secret() == "alice"
        bob = client.with_options(token=BOB)
        assert bob.test.Calls.who() == "bob"
        assert "secret" not in dir(bob.test.Calls)
        with pytest.raises(byname.Unimplemented):
            bob.test.Calls.secret()

        assert client.test.Calls.secret() == "alice"
        tokens.write_text(f"alice {ALICE}\n")
        server.process.send_signal(signal.SIGHUP)
        wait_until(lambda: "secret" not in dir(client.test.Calls))
        with pytest.raises(byname.Unimplemented), client.batch() as batch:
            batch.test.Calls.secret()


def test_a_client_certificate_names_the_caller(start, authority):
    server = start("--tls-client-ca", authority.path, *authority.issue_for_loopback().flags())
    carol = authority.issue("carol")

    async def who():
        async with byname.connect_async(server.address, tls_ca=authority.path, tls_cert=carol.path,
                                        tls_key=carol.key) as client:
            return await client.test.Calls.who()

    assert asyncio.run(who()) == "carol"
    with byname.connect(server.address, tls_ca=authority.path) as anonymous:
        with pytest.raises(byname.Unavailable):
            anonymous.test.Calls.who()


def test_the_server_must_be_trusted_and_bear_the_right_name(start, authority):
    server = start(*authority.issue("shop", other_names="DNS:shop.test").flags())
    for options in [{}, {"tls_server_name": "shop.test"}, {"tls_ca": authority.path}]:
        with byname.connect(server.address, **options) as client:
            with pytest.raises(byname.Unavailable):
                client.test.Calls.who()
    with byname.connect(f"https://{server.address}", tls_ca=authority.path,
                        tls_server_name="shop.test") as client:
        assert client.test.Calls.who() == ""
