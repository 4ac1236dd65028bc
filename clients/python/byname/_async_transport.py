"""The transport for asyncio."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable
from typing import Any

import grpc

from . import _forks
from ._errors import Cancelled
from ._options import Entry
from ._tasks import LoopTasks, each_of
from ._transport import (
    Encoder, Feed, Stream, Terms, Transport, error_from, note_entries, note_metadata,
)


async def _note_call_metadata(noted: list[Entry] | None, call: Any) -> None:
    if noted is not None:
        note_entries(noted, await call.initial_metadata(), await call.trailing_metadata())


class _AsyncStream(Stream):
    _server_failure: Exception | None = None

    def attach(self, call: Any) -> Stream:
        call.add_done_callback(self._keep_failure)
        return super().attach(call)

    async def requests(self, items: Any, encode: Encoder) -> AsyncIterator[bytes]:
        # gRPC asks for an item even if the call fails to open, and one taken counts as sent.
        try:
            await self._call.wait_for_connection()
        except grpc.RpcError:
            return
        number = 0
        try:
            async for item in each_of(items):
                yield encode(item, number)
                number += 1
        except Exception as error:
            self._own_error = error
            # gRPC cancels the call.
            raise

    async def read(self) -> bytes | None:
        if _forks.inherited:
            raise _forks.refusal(not_started=False)
        try:
            reply = await self._next_reply()
        except (grpc.RpcError, asyncio.CancelledError) as failure:
            raise self._own_error or _async_error_from(failure, self._noted) from None
        if isinstance(reply, bytes):
            return reply
        await _note_call_metadata(self._noted, self._call)
        return None

    async def _next_reply(self) -> object:
        try:
            return await self._call.read()
        except grpc.RpcError as failure:
            if failure.code() == grpc.StatusCode.INTERNAL and self._server_failure is None:
                await asyncio.sleep(0.05)
            raise self._server_failure or failure from None

    def _keep_failure(self, call: Any) -> None:
        """For a write to a call that the server has ended, current grpcio sets INTERNAL just before
        or after the server's own status. Reading a call that is done does not wait."""
        try:
            call.read().send(None)
        except grpc.RpcError as failure:
            if failure.code() != grpc.StatusCode.INTERNAL:
                self._server_failure = failure
        except (StopIteration, asyncio.CancelledError):
            pass


def _async_error_from(failure: Any, noted: list[Entry] | None) -> BaseException:
    if not isinstance(failure, asyncio.CancelledError):
        note_metadata(noted, failure)
        return error_from(failure)
    # gRPC raises this for a call that was cancelled as well as for a task that was.
    task = asyncio.current_task()
    return failure if task and task.cancelling() else Cancelled("the call was cancelled")


class AsyncTransport(Transport):
    _library = grpc.aio
    _stream_class = _AsyncStream
    tasks = LoopTasks

    async def unary(self, path: str, request: bytes, terms: Terms) -> bytes:
        _, _, _, noted = terms
        call = self.start("unary_unary", path, request, terms)
        try:
            reply: bytes = await call
        except (grpc.RpcError, asyncio.CancelledError) as failure:
            raise _async_error_from(failure, noted) from None
        await _note_call_metadata(noted, call)
        return reply

    def can_iterate(self, items: object) -> bool:
        return isinstance(items, (Iterable, AsyncIterable))

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    def feed(self) -> Feed:
        items = asyncio.Queue[Any]()

        async def take() -> AsyncIterator[Any]:
            while (item := await items.get()) is not None:
                yield item

        return items.put_nowait, take()

    def every(self, seconds: float, action: Callable[[], None]) -> Callable[[], object]:
        async def repeat() -> None:
            while True:
                await asyncio.sleep(seconds)
                action()

        return asyncio.create_task(repeat()).cancel
