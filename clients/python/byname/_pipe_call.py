"""One call on an object pipe, as its caller sees it."""

import functools
import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from . import _callbacks, _forks, _protocol
from ._attempts import Attempts
from ._errors import Cancelled, DeadlineExceeded, Error, error_in
from ._method import Method
from ._options import CallOptions, Entry
from ._paced import metadata_in
from ._references import Cargo, Reference, adopting
from ._tasks import Mailbox, each_of

if TYPE_CHECKING:
    from ._object_pipe import ObjectPipe

#: Makes the proxy for a reference, whose calls will have these options.
ProxyMaker = Callable[[Reference, CallOptions], Any]


def decode_with_objects(decode: Callable[[bytes], Any], data: bytes,
                        adopt: Callable[[str, str], Any]) -> Any:
    """The value, or the error that prevented it. This is done as soon as a message comes, so the
    objects in one that nobody takes are collected, and so released."""
    token = adopting.set(adopt)
    try:
        return decode(data)
    except Error as error:
        return error
    finally:
        adopting.reset(token)


class PipeCall:
    """It is read as a stream is: a call that does not stream has one item, its result."""

    def __init__(self, pipe: "ObjectPipe", method: Method, cargo: Cargo,
                 attempts: Attempts) -> None:
        self.pipe = pipe
        self.method = method
        self.cargo = cargo
        self.options = attempts.options
        self.time_left = attempts.time_left
        self.tag = next(pipe.tags)
        self.chain = 0
        self.receiver = cargo.references[0] if method.takes_self and cargo.references else None
        #: The object whose release would release its results.
        self.maker = None if method.independent else self.receiver
        #: The reference that its result will have, if later calls need to know that in advance.
        self.promise: Reference | None = None
        #: The headers and trailers that its method added.
        self.metadata: list[Entry] = []
        #: Where to add those as the call ends.
        self.noted: list[Entry] | None = None
        #: What one of its callbacks last raised.
        self.cause: BaseException | None = None
        self.permit = _callbacks.Permit()
        self.invocation = invocation = _callbacks.running()
        self.lane = pipe.lane
        if invocation is not None:
            # Its reply cannot wait for the callback that waits for it.
            self.skip_callbacks()
        #: If there is one, it is given credit for items, at first as the call is written, and None
        #: as the call ends.
        self.room: Mailbox | None = None
        self._inbox = pipe.tasks.mailbox()
        self._unwritten = threading.Lock()
        self._owed = 0
        self._over = False
        self._read_all = False
        self._cancelled = False
        self._stop_upload: Callable[[], object] = lambda: None

    @property
    def within(self) -> int:
        """The tag of the callback that made this call, if the server is waiting for that."""
        made_in = self.invocation
        return made_in.tag if made_in and made_in.pipe is self.pipe and not made_in.finished else 0

    def skip_callbacks(self) -> None:
        """Its reply will wait for none but its own."""
        self.lane = _callbacks.Lane(self.pipe.tasks, self.pipe.outbox.repay_callback)

    def claim(self) -> bool:
        """True only once: for the writer, or for whoever ends the call before it is written."""
        return self._unwritten.acquire(blocking=False)

    async def read(self) -> tuple[Any] | None:
        """The next item, in a tuple, or None after the last."""
        if _forks.inherited:
            raise _forks.refusal(not_started=False)
        if self._read_all:
            return None
        try:
            letter, cost = await self._inbox.get(self.time_left())
        except TimeoutError:
            raise DeadlineExceeded("the deadline passed", not_started=self.cancel()) from None
        self._owed += cost
        if self._owed >= _protocol.CREDIT_STEP:
            self.pipe.outbox.add_part(self.tag, credit=self._owed)
            self._owed = 0
        self._read_all = cost == 0
        if self._read_all and self.noted is not None:
            self.noted += self.metadata
        if not isinstance(letter, BaseException):
            item: tuple[Any] | None = letter
            return item
        try:
            raise letter
        finally:
            # Or the error and this frame would keep each other, and its objects, alive.
            del letter

    async def result(self) -> Any:
        """Of a call that does not stream its replies."""
        item = await self.read()
        return item and item[0]

    def cancel(self, reason: BaseException | None = None) -> bool:
        """Says whether the call was still unwritten. It is safe in a finalizer."""
        if self._read_all or self._cancelled:
            return False
        self._cancelled, unwritten = True, self.claim()
        # A traceback may keep this call for long, but must not keep objects that nobody took.
        self._inbox.close((reason or Cancelled("the call was cancelled", unwritten), 0))
        if not self._over:
            self.permit.revoked = True
            self.pipe.outbox.cancel(self.tag, unwritten)
            self.end(None)
        return unwritten

    def fail(self, reason: BaseException) -> None:
        """Cancels it, unless it has its outcome."""
        if not self._over:
            self.cancel(reason)

    def end(self, outcome: tuple[Any] | BaseException | None) -> None:
        self._over = True
        # Only the last letter costs no credit.
        self._inbox.put((outcome, 0))
        if self.room is not None:
            self.room.put(None)
            self._stop_upload()

    def take_items(self, items: Sequence[bytes]) -> None:
        for item in items:
            self.lane.then(self._inbox.put, (self._decode(item), len(item) + _protocol.ITEM_COST))

    def take_reply(self, reply: Any) -> None:
        self.metadata += metadata_in(reply)
        outcome: tuple[Any] | Error | None = None
        if reply.code != 0:
            outcome = error_in(reply)
            outcome.__cause__ = self.cause
        elif not self.method.server_streams:
            outcome = self._decode(reply.protobuf)
        self.cause = None
        if self.promise is not None:
            self.promise.awaited_tag = 0
        self.lane.then(self.end, outcome)

    def upload(self, items: Any) -> None:
        """Sends the items, as the server has room for them."""
        self.room = self.pipe.tasks.mailbox()
        self._stop_upload = self.pipe.tasks.spawn(functools.partial(self._upload, items, self.room))

    async def _upload(self, items: Any, room: Mailbox) -> None:
        if (credit := await room.get()) is None:
            return
        try:
            number = 0
            async for item in each_of(items):
                encoded = self.method.encode(item, number)
                self.pipe.check_size(f"item {number}", len(encoded), not_started=False)
                while credit <= 0 and not self._over:
                    credit += await room.get() or 0
                if self._over:
                    return
                self.pipe.outbox.add_part(self.tag, item=encoded)
                credit -= len(encoded) + _protocol.ITEM_COST
                number += 1
            self.pipe.outbox.add_part(self.tag, end=True)
        except BaseException as error:
            if self.pipe.tasks.must_propagate(error):
                raise
            self.fail(error)

    def _decode(self, data: bytes) -> tuple[Any] | Error:
        value = decode_with_objects(self.method.decode, data, self._adopt)
        return value if isinstance(value, Error) else (value,)

    def _adopt(self, class_name: str, text: str) -> Any:
        reference = self.promise or Reference(text, class_name, self.pipe, self.maker)
        return self.pipe.adopt(reference, self.options)
