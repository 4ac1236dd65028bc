"""An error's details, wherever an error can come from."""

import asyncio
import dataclasses
import pickle

import byname
import pytest
from server_process import PATIENCE, ServerProcess


@pytest.fixture(scope="module")
def address():
    with ServerProcess("hooks_server", "--authenticate", "--allow-anonymous") as server:
        yield server.address


@pytest.fixture
def client(address):
    with byname.connect(address, timeout=PATIENCE) as connected:
        yield connected


def details_of(error):
    return [(type(detail).__name__, dataclasses.asdict(detail)) for detail in error.details]


def constraint(code):
    return [("SqlInfo", {"code": code, "table": "users"}), ("Hint", {"text": "try again"})]


def test_a_calls_details_are_dataclasses_in_their_order(client):
    noted = []
    with pytest.raises(byname.Aborted, match="constraint failed") as caught:
        client.with_options(reply_metadata=noted).hooks.Db.fail(19)
    error = caught.value
    assert details_of(error) == details_of(pickle.loads(pickle.dumps(error))) == constraint(19)
    assert error.detail("sql.Hint") is error.details[1] and error.detail("sql.Report") is None
    assert "grpc-status-details-bin" not in dict(noted)


def test_a_detail_may_hold_other_types(client):
    with pytest.raises(byname.NotFound) as caught:
        client.hooks.Db.report()
    report, = caught.value.details
    assert (report.level.name, report.hints[0].text) == ("high", "a")


def test_other_errors_have_none(client):
    with pytest.raises(byname.Unimplemented) as caught:
        client.no.such()
    assert caught.value.details == []


def test_a_streams_and_a_batchs_errors_have_them(client):
    replies = client.hooks.Db.fail_later()
    assert next(replies) == 1
    with pytest.raises(byname.Aborted) as caught:
        next(replies)
    assert details_of(caught.value) == constraint(7)
    with client.batch(raise_errors=False) as batch:
        calls = [batch.hooks.Db.fail(code) for code in range(3)]
    assert [details_of(call.exception()) for call in calls] == [*map(constraint, range(3))]


def test_asyncio_has_them(address):
    async def main():
        async with byname.connect_async(address, timeout=PATIENCE) as client:
            with pytest.raises(byname.Aborted) as called:
                await client.hooks.Db.fail(1)
            with pytest.raises(byname.Aborted) as streamed:
                [item async for item in client.hooks.Db.fail_later()]
            with pytest.raises(byname.Aborted) as batched:
                async with client.batch() as batch:
                    batch.hooks.Db.fail(2)
            return [details_of(caught.value) for caught in (called, streamed, batched)]

    assert asyncio.run(main()) == [constraint(1), constraint(7), constraint(2)]


def test_a_refusal_by_an_interceptor_has_them(client):
    with pytest.raises(byname.ResourceExhausted) as caught:
        client.with_options(metadata={"a": "refuse"}).hooks.Calls.echo("x")
    assert caught.value.not_started and details_of(caught.value) == [("Hint", {"text": "wait"})]


def test_a_detail_whose_type_cannot_be_learned_is_raw(client):
    with pytest.raises(byname.PermissionDenied, match="banned") as caught:
        client.with_options(token="banned 0").hooks.Calls.who()
    raw = caught.value.detail("sql.Hint")
    assert isinstance(raw, byname.RawDetail) and raw.protobuf.endswith(b"ask an admin")
