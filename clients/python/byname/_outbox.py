"""Turns what an object pipe has to say into messages.

Any thread, and any finalizer, may add to it: that only puts an action on a queue. The one thread
that writes runs those actions, and so owns all else here.
"""

import collections
import functools
import queue
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from . import _protocol
from ._errors import Error, NotFound
from ._paced import BYTES_A_MESSAGE
from ._pipe_call import PipeCall
from ._references import with_makers

if TYPE_CHECKING:
    from ._object_pipe import ObjectPipe

#: A pipe with nothing on it is kept for this many seconds, in case another call comes.
_LINGER = 1.0
#: The most that an entry adds to a message, beside its own bytes.
_ENTRY_OVERHEAD = 48

_Request = _protocol.messages["PipeRequest"]


def _posted(method: Callable[..., None]) -> Callable[..., None]:
    """The method runs later, on the thread that writes."""
    def post(self: "Outbox", *args: Any, **kwargs: Any) -> None:
        self._actions.put(functools.partial(method, self, *args, **kwargs))

    return post


class Outbox:
    def __init__(self, pipe: "ObjectPipe") -> None:
        self._pipe = pipe
        self._actions = queue.SimpleQueue[Callable[[], None]]()
        self._ready = collections.deque[bytes]()
        #: The next message, and at least its size.
        self._next = _Request()
        self._next_bytes = 0
        #: Calls that wait for credit, and those from callbacks, which do not.
        self._calls = collections.deque[PipeCall]()
        self._nested_calls = collections.deque[PipeCall]()
        self._credit = _protocol.FIRST_PIPE_CREDIT
        self._callback_credit = 0
        self._greeted = False
        #: References that are to be released once no call uses them, or what they made.
        self.releasing: dict[str, None] = {}

    def messages(self, max_reply_bytes: int) -> Iterator[bytes]:
        """Calls wait for the answer to the first. So if the pipe cannot open, none has started."""
        yield _Request(ping=True, max_reply_bytes=max_reply_bytes).SerializeToString()
        while self._pipe.failure is None:
            self._compose()
            while self._ready:
                yield self._ready.popleft()

    @_posted
    def wake(self) -> None:
        pass

    @_posted
    def add_call(self, call: PipeCall) -> None:
        # Later calls must not put a release off. A built-in method uses no object.
        if self.releasing and call.method.id != 0 and not self.releasing.keys().isdisjoint(
                with_makers(call.cargo.references)):
            if call.claim():
                self._refuse(call, NotFound(f"{call.method.name}: an object has been released, or "
                                            "the one that made it has", not_started=True))
        else:
            (self._nested_calls if call.within else self._calls).append(call)

    @_posted
    def add_credit(self, credit: int) -> None:
        self._greeted = True
        self._credit += credit

    @_posted
    def ping(self, wants_answer: bool) -> None:
        self._note(0).ping |= wants_answer

    @_posted
    def cancel(self, tag: int, unwritten: bool) -> None:
        if unwritten:
            self._pipe.calls.pop(tag, None)
        else:
            self._note(0).cancel.append(tag)

    @_posted
    def release(self, text: str) -> None:
        self.releasing[text] = None

    @_posted
    def add_part(self, tag: int, item: bytes | None = None, credit: int = 0,
                 end: bool = False) -> None:
        parts = self._note(len(item or b"")).streams
        part = parts[-1] if parts and parts[-1].tag == tag else parts.add(tag=tag)
        part.credit += credit
        part.end |= end
        if item is not None:
            part.items.append(item)

    @_posted
    def answer(self, tag: int, result: bytes = b"", code: int = 0, message: str = "") -> None:
        self._note(len(result) + 4 * len(message)).callback_replies.add(
            tag=tag, protobuf=result, code=code, message=message)

    @_posted
    def repay_callback(self, cost: int) -> None:
        self._callback_credit += cost
        if self._callback_credit >= _protocol.CREDIT_STEP:
            self._note(0).callback_credit += self._callback_credit
            self._callback_credit = 0

    def _compose(self) -> None:
        """Waits for something to say. The server takes a message's releases before its calls."""
        try:
            self._actions.get(timeout=_LINGER if self._pipe.is_empty() else None)()
        except queue.Empty:
            return self._pipe.close_if_empty()
        for _ in range(self._actions.qsize()):
            self._actions.get()()
        released = self._note_releases()
        self._write_calls(self._nested_calls, needs_credit=False)
        self._write_calls(self._calls, needs_credit=True)
        self._flush()
        self._pipe.wind_down(released)

    def _has_room(self, size: int) -> bool:
        return self._next_bytes + size <= min(BYTES_A_MESSAGE, self._pipe.max_request_bytes)

    def _note(self, size: int) -> Any:
        """The next message, with room made for one more entry."""
        if not self._has_room(size + _ENTRY_OVERHEAD):
            self._flush()
        self._next_bytes += size + _ENTRY_OVERHEAD
        return self._next

    def _flush(self) -> None:
        if self._next_bytes > 0:
            self._ready.append(encoded := self._next.SerializeToString())
            self._pipe.silence.sent(len(encoded))
            self._credit -= len(encoded) if self._next.calls else 0
            self._next, self._next_bytes = _Request(), 0

    def _note_releases(self) -> bool:
        if not self.releasing:
            return False
        used = with_makers(reference for call in self._pipe.calls.copy().values()
                           for reference in call.cargo.references)
        due = [text for text in self.releasing if text not in used and text in self._pipe.held]
        self.releasing = {text: None for text in self.releasing if text in used}
        for text in due:
            self._note(0).release.append(text)
            self._pipe.held.discard(text)
        return bool(due)

    def _write_calls(self, calls: collections.deque[PipeCall], needs_credit: bool) -> None:
        while calls and self._greeted and (self._credit > 0 or not needs_credit):
            request = _request_for(calls[0])
            size = request.ByteSize() + len(calls[0].cargo.data)
            if self._next_bytes > 0 and not self._has_room(size + _ENTRY_OVERHEAD):
                self._flush()
            elif (call := calls.popleft()).claim():
                self._write_call(call, request, size)

    def _refuse(self, call: PipeCall, error: Error) -> None:
        self._pipe.calls.pop(call.tag, None)
        call.end(error)

    def _write_call(self, call: PipeCall, request: Any, size: int) -> None:
        try:
            self._pipe.check_size(f"the call of {call.method.name}", size, not_started=True)
        except Error as error:
            return self._refuse(call, error.with_traceback(None))
        written = self._note(size).calls.add(protobuf=call.cargo.data)
        written.MergeFrom(request)
        call.cargo.data = b""
        self._pipe.keep_callbacks(call)
        if call.room is not None:
            call.room.put(_protocol.FIRST_STREAM_CREDIT)


def _request_for(call: PipeCall) -> Any:
    """All but its arguments, which may be large."""
    method, cargo = call.method, call.cargo
    request = _protocol.messages["CallRequest"](
        tag=call.tag, id=method.id, chain=call.chain, within=call.within,
        callbacks=list(cargo.functions), streams=method.streams,
        after={each.awaited_tag for each in cargo.references} - {0})
    if method.id == 0:
        request.name = method.name
    if (left := call.time_left()) is not None:
        request.timeout_micros = max(int(left * 1e6), 1)
    if call.promise is not None:
        request.result_reference = call.promise.text
    entries = [entry for entry in call.options.metadata if entry not in call.pipe.metadata]
    if method.client_streams and call.receiver is not None:
        entries.append((_protocol.SELF_KEY, call.receiver.text))
    for key, value in entries:
        request.metadata.add(key=key, value=value.encode() if isinstance(value, str) else value)
    return request
