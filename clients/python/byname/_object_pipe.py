"""The lasting pipe that keeps a client's objects alive, and carries their calls and its callbacks.

It has threads of its own, under asyncio too, so it answers pings whatever the program is doing.
"""

import functools
import itertools
import sys
import threading
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

from . import _protocol
from ._attempts import Attempts
from ._callbacks import Invocation, Lane, Permit, status_of
from ._errors import Cancelled, Code, Error, Internal, ResourceExhausted, Unavailable
from ._method import BuiltIn
from ._options import CallOptions, Entry
from ._outbox import Outbox
from ._paced import metadata_in, paced_terms, reply_limit
from ._pipe_call import PipeCall, ProxyMaker, decode_with_objects
from ._references import Cargo, Function, Reference
from ._silence import Silence
from ._tasks import Tasks, finish
from ._transport import Transport

#: The most that a message adds to one call, item or result.
_FRAMING = 32


class _Callback(NamedTuple):
    function: Function
    #: These are of the call that gave it.
    tag: int
    permit: Permit
    lane: Lane
    options: CallOptions
    #: Weak, or an object that keeps a callback would never be collected.
    receiver: Callable[[], Reference | None]


class ObjectPipe:
    def __init__(self, transport: Transport, tasks: Tasks, metadata: tuple[Entry, ...],
                 make_proxy: ProxyMaker) -> None:
        """The transport is a blocking one."""
        self.tasks = tasks
        self.metadata = metadata
        self.tags = itertools.count(1)
        #: The calls with no reply yet, and the references that have not been released.
        self.calls: dict[int, PipeCall] = {}
        self.held: set[str] = set()
        #: Why it has ended, if it has.
        self.failure: Error | None = None
        #: Whether its client has been closed, so that no callback may start.
        self.closed = False
        #: Whether it is only for what it already has, and closes when that is gone.
        self.draining = False
        #: Whether the server has sent its first message.
        self.greeted = False
        self.max_request_bytes = sys.maxsize
        self.silence = Silence(transport)
        self.outbox = Outbox(self)
        self.lane = Lane(tasks, self.outbox.repay_callback)
        self._make_proxy = make_proxy
        self._callbacks: dict[int, _Callback] = {}
        self._ending = threading.Lock()
        #: Calls whose outcome had to wait for callbacks.
        self._held_up = weakref.WeakSet[PipeCall]()
        self._checked_held = False
        self._stream = transport.exchange(
            _protocol.PIPE, self.outbox.messages(reply_limit(transport)),
            lambda data, _: bytes(data), paced_terms((None, metadata, False, None)))
        self.silence.watch(self._stream, lambda: self.outbox.ping(True))
        threading.Thread(target=self._read, name="byname pipe", daemon=True).start()

    def start(self, call: PipeCall) -> None:
        with self._ending:
            if (failure := self.failure) is None:
                self.calls[call.tag] = call
                return self.outbox.add_call(call)
        call.end(failure.again(not_started=True))

    def release(self, text: str) -> None:
        if self.failure is None:
            self.outbox.release(text)

    def close(self) -> None:
        failure = Cancelled("the client is closed")
        self._end(failure)
        with self._ending:
            held_up = list(self._held_up)
        for call in held_up:
            call.fail(failure.again(not_started=False))
        self.closed = True

    def adopt(self, reference: Reference, options: CallOptions) -> Any:
        self.held.add(reference.text)
        return self._make_proxy(reference, options)

    def keep_callbacks(self, call: PipeCall) -> None:
        receiver = call.receiver and weakref.ref(call.receiver)
        for number, function in call.cargo.functions.items():
            self._callbacks[number] = _Callback(function, call.tag, call.permit, call.lane,
                                                call.options, receiver or (lambda: None))
            made_in = call.invocation
            if made_in and made_in.tag == 0 and not (made_in.finished or function.has_result):
                made_in.lane.note_borrower(call)

    def check_size(self, what: str, size: int, not_started: bool) -> None:
        """The server would end the pipe over such a message, and every object with it."""
        if size + _FRAMING > self.max_request_bytes:
            raise ResourceExhausted(f"{what} takes {size + _FRAMING} bytes, which is over the "
                                    f"server's --max-message-bytes ({self.max_request_bytes})",
                                    not_started)

    def is_empty(self) -> bool:
        # A reply's objects are held before its call is dropped, so the order matters.
        return not (self.calls or self._callbacks or self.held)

    def close_if_empty(self) -> None:
        with self._ending:
            if self.failure is None and self.is_empty():
                self.failure = Unavailable("the pipe was no longer in use")
                self.outbox.wake()

    def wind_down(self, released: bool) -> None:
        """Closes a draining pipe that is empty. Only the server knows which objects went with a
        maker that was released, so it is asked."""
        if not self.draining:
            return
        self.close_if_empty()
        if self.held and (released or not self._checked_held):
            self._checked_held = True
            held = list(self.held)
            step = max(min(self.max_request_bytes // 128, 4096), 1)
            for first in range(0, len(held), step):
                refs = _protocol.messages["References"](refs=held[first:first + step])
                cargo = Cargo(False, refs.SerializeToString())
                self.start(_Renewal(self, BuiltIn(_protocol.RENEW), cargo, Attempts(CallOptions())))

    def _read(self) -> None:
        failure: Error = Unavailable("the server ended the stream")
        try:
            while self._take(finish(self._stream.read())):
                pass
        except Error as error:
            failure = error.again(error.not_started)
        except Exception as error:
            failure = Internal(f"the server's message could not be used: {error!r}")
        self._end(failure)

    def _take(self, received: bytes | None) -> bool:
        if received is None:
            return False
        message = _protocol.messages["PipeReply"].FromString(received)
        self.silence.heard(message.next_bytes)
        self.max_request_bytes = message.max_request_bytes or self.max_request_bytes
        self.draining |= message.draining
        if message.credit or not self.greeted:
            self.greeted = True
            self.outbox.add_credit(message.credit)
        if message.ping:
            self.outbox.ping(False)
        for called in message.callbacks:
            self._call_back(called)
        for part in message.streams:
            if (call := self.calls.get(part.tag)) is not None:
                call.metadata += metadata_in(part)
                call.take_items(part.items)
                if part.credit and call.room is not None:
                    call.room.put(part.credit)
        for reply in message.replies:
            if (call := self.calls.get(reply.tag)) is not None:
                if call.lane.busy:
                    with self._ending:
                        self._held_up.add(call)
                call.take_reply(reply)
                self.calls.pop(reply.tag, None)
        for number in message.dropped_callbacks:
            self._callbacks.pop(number, None)
        if not self.calls:
            self.silence.largest_sent = 0
        if self.outbox.releasing or self.draining or self.is_empty():
            self.outbox.wake()
        return True

    def _call_back(self, called: Any) -> None:
        callback = self._callbacks[called.callback]

        def adopt(class_name: str, text: str) -> Any:
            reference = Reference(text, class_name, self, callback.receiver())
            return self.adopt(reference, callback.options)

        arguments = decode_with_objects(callback.function.decode_arguments, called.protobuf, adopt)
        has_own_lane = callback.tag in self.calls or callback.lane.busy
        lane = callback.lane if has_own_lane else self.lane
        invocation = Invocation(self, callback.function, callback.permit, called.tag, lane,
                                self.tasks)
        if called.tag == 0:
            cost = len(called.protobuf) + _protocol.CALLBACK_COST
            lane.run(functools.partial(self._notify, invocation, arguments), cost)
        else:
            lane.ask(functools.partial(self._answer, invocation, arguments, callback.tag))

    async def _notify(self, invocation: Invocation, arguments: Any) -> None:
        await invocation.run(arguments)

    async def _answer(self, invocation: Invocation, arguments: Any, giver_tag: int) -> None:
        try:
            outcome = await invocation.run(arguments)
        except BaseException:
            self.outbox.answer(invocation.tag, b"", Code.CANCELLED, "the callback was interrupted")
            raise
        if isinstance(outcome, bytes):
            try:
                self.check_size("the callback's result", len(outcome), not_started=False)
                return self.outbox.answer(invocation.tag, outcome)
            except Error as error:
                outcome = error
        if (giver := self.calls.get(giver_tag)) is not None:
            giver.cause = outcome
        self.outbox.answer(invocation.tag, b"", *status_of(outcome))

    def _end(self, failure: Error) -> None:
        with self._ending:
            self.failure = self.failure or failure
            calls, self.calls = list(self.calls.values()), {}
            self._held_up.update(calls)
        for call in calls:
            if call.claim():
                # It has no callbacks to wait for.
                call.end(failure.again(not_started=True))
            else:
                call.lane.then(call.end, failure.again(not_started=False))
        self._callbacks.clear()
        self.silence.stop()
        self.outbox.wake()
        self._stream.cancel()


class _Renewal(PipeCall):
    """Asks which references are gone, and forgets those."""

    def take_reply(self, reply: Any) -> None:
        self.pipe.held.difference_update(
            _protocol.messages["References"].FromString(reply.protobuf).refs)
