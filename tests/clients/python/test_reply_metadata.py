"""The headers and trailers that a method adds, whichever way it is called and however it ends."""

import asyncio
import contextlib

import byname
import pytest
from server_process import PATIENCE

LABELS = [("x-early", "first"), ("x-late-bin", b"\xff")]
pytestmark = pytest.mark.parametrize("fails", [False, True])


def ending(fails):
    return pytest.raises(byname.Aborted) if fails else contextlib.nullcontext()


def test_calls_and_streams_add_theirs_to_the_list(client, fails):
    seen = []
    noting = client.with_options(reply_metadata=seen).with_options(timeout=PATIENCE)
    with ending(fails):
        noting.test.Calls.label(fails)
    with ending(fails):
        list(noting.test.Streams.label(fails))
    client.test.Calls.label()
    assert seen == LABELS * 2


def test_asyncio_calls_and_streams_do_too(server, fails):
    async def main(seen):
        async with byname.connect_async(server.address, timeout=PATIENCE) as client:
            noting = client.with_options(reply_metadata=seen)
            with ending(fails):
                await noting.test.Calls.label(fails)
            with ending(fails):
                assert [n async for n in noting.test.Streams.label(fails)] == [1]
        return seen

    assert asyncio.run(main([])) == LABELS * 2


def test_each_call_in_a_batch_has_its_own(client, fails):
    seen = []
    with ending(fails), client.with_options(reply_metadata=seen).batch() as batch:
        plain, labelled = batch.test.Echo.int8(1), batch.test.Calls.label(fails)
    assert (list(plain.metadata), labelled.metadata, seen) == ([], LABELS, LABELS)
