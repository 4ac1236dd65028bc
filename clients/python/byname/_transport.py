"""Moves bytes over gRPC, by blocking or through asyncio.

Both transports have the same coroutine methods, so the logic above them is written once. The
blocking one never suspends, and `finish` runs that logic with no event loop.
"""

import abc
import asyncio
import math
import queue
import threading
import time
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator
from typing import Any

import grpc

from . import _forks, _protocol
from ._errors import Cancelled, Error, RawDetail, error_for
from ._options import Endpoint, Entry
from ._tasks import LoopTasks, Tasks, ThreadTasks, each_of

#: Takes a stream's item and its number, from 0.
Encoder = Callable[[Any, int], bytes]
#: A timeout, metadata, whether to wait for a server that is away, and where reply metadata goes.
Terms = tuple[float | None, tuple[Entry, ...], bool, list[Entry] | None]
#: A function that adds an item, or None for the end, and the items as `exchange` takes them.
Outbox = tuple[Callable[[Any], None], Any]

_KEPT_STUBS = 1024
_STATUS_KEYS = (_protocol.NOT_STARTED_KEY, _protocol.OVERLOADED_KEY, _protocol.DETAILS_KEY)


def _error_from(failure: Any) -> Error:
    trailers = {key: value for key, value in failure.trailing_metadata() or ()}
    status = _protocol.messages["Status"].FromString(trailers.get(_protocol.DETAILS_KEY, b""))
    return error_for(failure.code().value[0], failure.details() or "",
                     _protocol.NOT_STARTED_KEY in trailers, _protocol.OVERLOADED_KEY in trailers,
                     (RawDetail(detail.type_url.rpartition("/")[2], detail.value)
                      for detail in status.details))


def _note(noted: list[Entry], headers: Any, trailers: Any) -> None:
    noted += [(key, value) for key, value in (*(headers or ()), *(trailers or ()))
              if key not in _STATUS_KEYS]


def _note_metadata(noted: list[Entry] | None, ended: Any) -> None:
    """`ended` is a blocking call, or the error of either kind of call."""
    if noted is not None:
        _note(noted, ended.initial_metadata(), ended.trailing_metadata())


async def _note_async_metadata(noted: list[Entry] | None, call: Any) -> None:
    if noted is not None:
        _note(noted, await call.initial_metadata(), await call.trailing_metadata())


class Stream(abc.ABC):
    """A streaming call. If its items raise, it is cancelled, never ended as if they were whole."""

    def __init__(self, terms: Terms) -> None:
        self._call: Any = None
        self._noted = terms[3]
        self._own_error: BaseException | None = None

    def attach(self, call: Any) -> "Stream":
        self._call = call
        _forks.track(self)
        return self

    @abc.abstractmethod
    async def read(self) -> bytes | None:
        """The next reply, or None after the last."""

    def cancel(self) -> None:
        if not _forks.inherited:
            self._call.cancel()

    def fail(self, error: BaseException) -> None:
        """Cancels the call, and makes `read` raise the error."""
        self._own_error = error
        self.cancel()


class Transport(abc.ABC):
    #: After this many idle seconds, the connection may have closed unnoticed.
    trusted_idle_seconds = math.inf
    #: `grpc` or `grpc.aio`.
    _library: Any
    #: Makes what runs the program's own code, for the thread or the event loop that asks.
    tasks: type[Tasks]

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._closed = False
        self._channel: Any = None
        self._opening = threading.Lock()
        self._stubs: dict[tuple[str, str], Any] = {}

    def start(self, shape: str, path: str, request: Any, terms: Terms,
              with_call: bool = False) -> Any:
        if _forks.inherited:
            raise _forks.refusal(not_started=True)
        stub = self._stubs.get((shape, path)) or self._new_stub(shape, path)
        return (stub.with_call if with_call else stub)(
            request, timeout=terms[0], metadata=terms[1], wait_for_ready=terms[2])

    def _new_stub(self, shape: str, path: str) -> Any:
        with self._opening:
            if self._closed:
                raise Cancelled("the client is closed", not_started=True)
            # Only now, as it belongs to the process, and to any event loop, that first calls.
            if self._channel is None:
                _forks.track(self)
                self._channel = self.endpoint.channel(self._library)
            if len(self._stubs) == _KEPT_STUBS:
                self._stubs.clear()
            stub = self._stubs[shape, path] = getattr(self._channel, shape)(path)
            return stub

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

    @abc.abstractmethod
    def outbox(self) -> Outbox:
        ...

    @abc.abstractmethod
    def every(self, seconds: float, action: Callable[[], None]) -> Callable[[], object]:
        """Runs the action after each such pause, until the function that it gives is called."""

    def close(self) -> Any:
        """Gives what the channel's own `close` does, or None if there is nothing to close."""
        if _forks.inherited:
            return None
        with self._opening:
            self._closed = True
            self._stubs.clear()
        return self._channel and self._channel.close()


class _BlockingStream(Stream):
    def __init__(self, terms: Terms) -> None:
        super().__init__(terms)
        self._attached = threading.Event()

    def attach(self, call: Any) -> Stream:
        super().attach(call)
        self._attached.set()
        return self

    def requests(self, items: Iterable[Any], encode: Encoder) -> Iterator[bytes]:
        """gRPC reads this on a thread of its own."""
        try:
            for number, item in enumerate(items):
                yield encode(item, number)
        except (Exception, SystemExit, KeyboardInterrupt) as error:
            self._attached.wait()
            self.fail(error)

    async def read(self) -> bytes | None:
        if _forks.inherited:
            raise _forks.refusal(not_started=False)
        try:
            reply: bytes | None = next(self._call, None)
        except grpc.RpcError as failure:
            _note_metadata(self._noted, failure)
            raise self._own_error or _error_from(failure) from None
        if reply is None:
            _note_metadata(self._noted, self._call)
        return reply


class BlockingTransport(Transport):
    # A blocking channel reads its socket during calls, and otherwise only every five seconds.
    trusted_idle_seconds = 0.5
    _library = grpc
    tasks = ThreadTasks

    async def unary(self, path: str, request: bytes, terms: Terms) -> bytes:
        reply: bytes
        try:
            if terms[3] is None:
                reply = self.start("unary_unary", path, request, terms)
            else:
                reply, call = self.start("unary_unary", path, request, terms, with_call=True)
                _note_metadata(terms[3], call)
        except grpc.RpcError as failure:
            _note_metadata(terms[3], failure)
            raise _error_from(failure) from None
        return reply

    def download(self, path: str, request: bytes, terms: Terms) -> Stream:
        return _BlockingStream(terms).attach(self.start("unary_stream", path, request, terms))

    def exchange(self, path: str, items: Any, encode: Encoder, terms: Terms) -> Stream:
        stream = _BlockingStream(terms)
        requests = stream.requests(items, encode)
        return stream.attach(self.start("stream_stream", path, requests, terms))

    def can_iterate(self, items: object) -> bool:
        return isinstance(items, Iterable)

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def outbox(self) -> Outbox:
        items = queue.SimpleQueue[Any]()
        return items.put, iter(items.get, None)

    def every(self, seconds: float, action: Callable[[], None]) -> Callable[[], object]:
        stopped = threading.Event()

        def repeat() -> None:
            while not stopped.wait(seconds):
                action()

        threading.Thread(target=repeat, name="byname keepalive", daemon=True).start()
        return stopped.set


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
        await _note_async_metadata(self._noted, self._call)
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
        _note_metadata(noted, failure)
        return _error_from(failure)
    # gRPC raises this for a call that was cancelled as well as for a task that was.
    task = asyncio.current_task()
    return failure if task and task.cancelling() else Cancelled("the call was cancelled")


class AsyncTransport(Transport):
    _library = grpc.aio
    tasks = LoopTasks

    async def unary(self, path: str, request: bytes, terms: Terms) -> bytes:
        call = self.start("unary_unary", path, request, terms)
        try:
            reply: bytes = await call
        except (grpc.RpcError, asyncio.CancelledError) as failure:
            raise _async_error_from(failure, terms[3]) from None
        await _note_async_metadata(terms[3], call)
        return reply

    def download(self, path: str, request: bytes, terms: Terms) -> Stream:
        return _AsyncStream(terms).attach(self.start("unary_stream", path, request, terms))

    def exchange(self, path: str, items: Any, encode: Encoder, terms: Terms) -> Stream:
        stream = _AsyncStream(terms)
        requests = stream.requests(items, encode)
        return stream.attach(self.start("stream_stream", path, requests, terms))

    def can_iterate(self, items: object) -> bool:
        return isinstance(items, (Iterable, AsyncIterable))

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    def outbox(self) -> Outbox:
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
