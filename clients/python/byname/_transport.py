"""What the blocking transport and the asyncio one share. They move bytes over gRPC.

Both have the same coroutine methods, so the logic above them is written once. The
blocking one never suspends, and `finish` runs that logic with no event loop.
"""

import abc
import math
import threading
from collections.abc import Callable
from typing import Any

from . import _forks, _protocol
from ._errors import Cancelled, Error, RawDetail, error_for
from ._options import Endpoint, Entry
from ._tasks import Tasks

#: Takes a stream's item and its number, from 0.
Encoder = Callable[[Any, int], bytes]
#: A timeout, metadata, whether to wait for a server that is away, and where reply metadata goes.
Terms = tuple[float | None, tuple[Entry, ...], bool, list[Entry] | None]
#: A function that adds an item, or None for the end, and the items as `exchange` takes them.
Feed = tuple[Callable[[Any], None], Any]

_KEPT_STUBS = 1024
_STATUS_KEYS = (_protocol.NOT_STARTED_KEY, _protocol.OVERLOADED_KEY, _protocol.DETAILS_KEY)


def error_from(failure: Any) -> Error:
    trailers = {key: value for key, value in failure.trailing_metadata() or ()}
    status = _protocol.messages["Status"].FromString(trailers.get(_protocol.DETAILS_KEY, b""))
    return error_for(failure.code().value[0], failure.details() or "",
                     _protocol.NOT_STARTED_KEY in trailers, _protocol.OVERLOADED_KEY in trailers,
                     (RawDetail(detail.type_url.rpartition("/")[2], detail.value)
                      for detail in status.details))


def note_entries(noted: list[Entry], headers: Any, trailers: Any) -> None:
    noted += [(key, value) for key, value in (*(headers or ()), *(trailers or ()))
              if key not in _STATUS_KEYS]


def note_metadata(noted: list[Entry] | None, ended: Any) -> None:
    """`ended` is a blocking call, or the error of either kind of call."""
    if noted is not None:
        note_entries(noted, ended.initial_metadata(), ended.trailing_metadata())


class Stream(abc.ABC):
    """A streaming call. If its items raise, it is cancelled, never ended as if they were whole."""

    def __init__(self, terms: Terms) -> None:
        self._call: Any = None
        _, _, _, self._noted = terms
        self._own_error: BaseException | None = None

    def attach(self, call: Any) -> "Stream":
        self._call = call
        _forks.track(self)
        return self

    @abc.abstractmethod
    def requests(self, items: Any, encode: Encoder) -> Any:
        """The encoded items, as an iterator of the kind that gRPC takes."""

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
    _stream_class: type[Stream]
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
        timeout, metadata, wait_for_ready, _ = terms
        try:
            return (stub.with_call if with_call else stub)(
                request, timeout=timeout, metadata=metadata, wait_for_ready=wait_for_ready)
        except ValueError:
            # gRPC raises this if another thread has closed the channel, before or during the call.
            if self._closed:
                raise Cancelled("the client is closed") from None
            raise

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

    def download(self, path: str, request: bytes, terms: Terms) -> Stream:
        return self._stream_class(terms).attach(self.start("unary_stream", path, request, terms))

    def exchange(self, path: str, items: Any, encode: Encoder, terms: Terms) -> Stream:
        """Sends the items while replies are read."""
        stream = self._stream_class(terms)
        requests = stream.requests(items, encode)
        return stream.attach(self.start("stream_stream", path, requests, terms))

    @abc.abstractmethod
    def can_iterate(self, items: object) -> bool:
        ...

    @abc.abstractmethod
    async def sleep(self, seconds: float) -> None:
        ...

    @abc.abstractmethod
    def feed(self) -> Feed:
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
