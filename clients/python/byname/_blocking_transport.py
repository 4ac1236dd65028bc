"""The transport whose calls block their thread."""

import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import grpc

from . import _forks
from ._tasks import ThreadTasks
from ._transport import Encoder, Feed, Stream, Terms, Transport, error_from, note_metadata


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
            note_metadata(self._noted, failure)
            raise self._own_error or error_from(failure) from None
        if reply is None:
            note_metadata(self._noted, self._call)
        return reply


class BlockingTransport(Transport):
    # A blocking channel reads its socket during calls, and otherwise only every five seconds.
    trusted_idle_seconds = 0.5
    _library = grpc
    _stream_class = _BlockingStream
    tasks = ThreadTasks

    async def unary(self, path: str, request: bytes, terms: Terms) -> bytes:
        reply: bytes
        _, _, _, noted = terms
        try:
            if noted is None:
                reply = self.start("unary_unary", path, request, terms)
            else:
                reply, call = self.start("unary_unary", path, request, terms, with_call=True)
                note_metadata(noted, call)
        except grpc.RpcError as failure:
            note_metadata(noted, failure)
            raise error_from(failure) from None
        return reply

    def can_iterate(self, items: object) -> bool:
        return isinstance(items, Iterable)

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def feed(self) -> Feed:
        items = queue.SimpleQueue[Any]()
        return items.put, iter(items.get, None)

    def every(self, seconds: float, action: Callable[[], None]) -> Callable[[], object]:
        stopped = threading.Event()

        def repeat() -> None:
            while not stopped.wait(seconds):
                action()

        threading.Thread(target=repeat, name="byname keepalive", daemon=True).start()
        return stopped.set
