"""Moves bytes over gRPC, by blocking or through asyncio.

Both transports have the same coroutine methods, so the logic above them is written once. The
blocking one never suspends, and `finish` runs that logic with no event loop.
"""

import abc
import asyncio
import functools
import math
import threading
import time
from collections.abc import AsyncIterable, AsyncIterator, Callable, Coroutine, Iterable, Iterator
from typing import Any, TypeVar

import grpc

from . import _protocol
from ._errors import Cancelled, Error, error_for
from ._options import Endpoint, Entry

T = TypeVar("T")
#: Takes a stream's item and its number, from 0.
Encoder = Callable[[Any, int], bytes]
#: A timeout, metadata, and whether to wait for a server that is away.
Terms = tuple[float | None, tuple[Entry, ...], bool]


def finish(work: Coroutine[Any, Any, T]) -> T:
    try:
        work.send(None)
    except StopIteration as done:
        result: T = done.value
        return result
    raise AssertionError("the blocking transport suspended")


def _error_from(failure: Any) -> Error:
    not_started = any(key == _protocol.NOT_STARTED_KEY
                      for key, _ in failure.trailing_metadata() or ())
    return error_for(failure.code().value[0], failure.details() or "", not_started)


def _stub(channel: Any, shape: str, path: str) -> Any:
    return getattr(channel, shape)(path)


class Stream(abc.ABC):
    """A streaming call. If its items raise, it is cancelled, never ended as if they were whole."""

    _call: Any
    _items_error: Exception | None = None

    @abc.abstractmethod
    async def read(self) -> bytes | None:
        """The next reply, or None after the last."""

    def cancel(self) -> None:
        self._call.cancel()


class Transport(abc.ABC):
    #: After this many idle seconds, the connection may have closed unnoticed.
    trusted_idle_seconds = math.inf

    def __init__(self, channel: Any) -> None:
        self._channel = channel
        self._closed = False
        self._stubs: Callable[[str, str], Any] = functools.cache(
            functools.partial(_stub, channel))

    def start(self, shape: str, path: str, request: Any, terms: Terms) -> Any:
        if self._closed:
            raise Cancelled("the client is closed", not_started=True)
        return self._stubs(shape, path)(
            request, timeout=terms[0], metadata=terms[1], wait_for_ready=terms[2])

    @abc.abstractmethod
    async def unary(self, path: str, request: bytes, terms: Terms) -> bytes:
        ...

    @abc.abstractmethod
    def download(self, path: str, request: bytes, terms: Terms) -> Stream:
        ...

    @abc.abstractmethod
    def exchange(self, path: str, items: Any, encode: Encoder, terms: Terms) -> Stream:
        """Sends the items while replies are read."""

    @abc.abstractmethod
    def can_iterate(self, items: object) -> bool:
        ...

    @abc.abstractmethod
    async def sleep(self, seconds: float) -> None:
        ...

    def close(self) -> Any:
        self._closed = True
        return self._channel.close()


class _BlockingStream(Stream):
    def __init__(self) -> None:
        self._attached = threading.Event()

    def attach(self, call: Any) -> Stream:
        self._call = call
        self._attached.set()
        return self

    def requests(self, items: Iterable[Any], encode: Encoder) -> Iterator[bytes]:
        """gRPC reads this on a thread of its own."""
        try:
            for number, item in enumerate(items):
                yield encode(item, number)
        except Exception as error:
            self._items_error = error
            self._attached.wait()
            self.cancel()

    async def read(self) -> bytes | None:
        try:
            return next(self._call, None)
        except grpc.RpcError as failure:
            raise self._items_error or _error_from(failure) from None


class BlockingTransport(Transport):
    # A blocking channel reads its socket during calls, and otherwise only every five seconds.
    trusted_idle_seconds = 0.5

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint.channel(grpc))

    async def unary(self, path: str, request: bytes, terms: Terms) -> bytes:
        try:
            reply: bytes = self.start("unary_unary", path, request, terms)
        except grpc.RpcError as failure:
            raise _error_from(failure) from None
        return reply

    def download(self, path: str, request: bytes, terms: Terms) -> Stream:
        return _BlockingStream().attach(self.start("unary_stream", path, request, terms))

    def exchange(self, path: str, items: Any, encode: Encoder, terms: Terms) -> Stream:
        stream = _BlockingStream()
        requests = stream.requests(items, encode)
        return stream.attach(self.start("stream_stream", path, requests, terms))

    def can_iterate(self, items: object) -> bool:
        return isinstance(items, Iterable)

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


class _AsyncStream(Stream):
    def attach(self, call: Any) -> Stream:
        self._call = call
        return self

    async def requests(self, items: Any, encode: Encoder) -> AsyncIterator[bytes]:
        number = 0
        try:
            async for item in items if isinstance(items, AsyncIterable) else _in_turn(items):
                yield encode(item, number)
                number += 1
        except Exception as error:
            self._items_error = error
            # gRPC cancels the call.
            raise

    async def read(self) -> bytes | None:
        try:
            reply = await self._call.read()
        except (grpc.RpcError, asyncio.CancelledError) as failure:
            raise self._items_error or _async_error_from(failure) from None
        return reply if isinstance(reply, bytes) else None


async def _in_turn(items: Iterable[T]) -> AsyncIterator[T]:
    for item in items:
        yield item


def _async_error_from(failure: Any) -> BaseException:
    if not isinstance(failure, asyncio.CancelledError):
        return _error_from(failure)
    # gRPC raises this for a call that was cancelled as well as for a task that was.
    task = asyncio.current_task()
    return failure if task and task.cancelling() else Cancelled("the call was cancelled")


class AsyncTransport(Transport):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint.channel(grpc.aio))

    async def unary(self, path: str, request: bytes, terms: Terms) -> bytes:
        try:
            reply: bytes = await self.start("unary_unary", path, request, terms)
        except (grpc.RpcError, asyncio.CancelledError) as failure:
            raise _async_error_from(failure) from None
        return reply

    def download(self, path: str, request: bytes, terms: Terms) -> Stream:
        return _AsyncStream().attach(self.start("unary_stream", path, request, terms))

    def exchange(self, path: str, items: Any, encode: Encoder, terms: Terms) -> Stream:
        stream = _AsyncStream()
        requests = stream.requests(items, encode)
        return stream.attach(self.start("stream_stream", path, requests, terms))

    def can_iterate(self, items: object) -> bool:
        return isinstance(items, (Iterable, AsyncIterable))

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
