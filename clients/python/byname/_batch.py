"""Sends many calls over one Pipe stream, and moves to a new stream when the server drains."""

import collections
from collections.abc import Sequence
from typing import Any

from ._attempts import Attempts
from ._batch_pipe import BatchPipe
from ._callbacks import note_call
from ._calls import Caller, Known, Request
from ._chains import Chain
from ._errors import Error, InvalidArgument, Unavailable, error_in
from ._method import Method
from ._options import CallOptions
from ._paced import metadata_in
from ._pending import UNANSWERED, Pending
from ._references import reference_in

#: Past this, a call may exceed the server's limit on a message, which would end its stream.
_LARGEST_SHARED_CALL = (4 << 20) - (64 << 10)


def _outcome_of(reply: Any, method: Method) -> Any:
    if reply.code != 0:
        return error_in(reply)
    try:
        return method.decode(reply.protobuf)
    except Error as error:
        return error


def _origin_of(call: Pending) -> Request:
    """The call's name, with the arguments of its chain's first link, which show its pipe."""
    first = call
    while first._receiver is not None:
        first = first._receiver
    return first._request._replace(name=call._request.name)


class _Sending:
    """Gives every call of a batch its outcome, over as many pipes as that takes. A call is encoded
    only when there is credit for it, so the batch is never held twice."""

    def __init__(self, caller: Caller, calls: Sequence[Pending], options: CallOptions) -> None:
        self._caller = caller
        self._attempts = Attempts(options)
        self._waiting = collections.deque(calls)
        self._known: dict[str, Known] = {}
        #: Names that were resolved for this batch, and so are not out of date.
        self._fresh: set[str] = set()
        #: The calls that were taken for the current pipe, and those of them that it holds, by tag.
        self._taken: list[Pending] = []
        self._unanswered: dict[int, Pending] = {}
        #: The first waiting call's arguments, if they have been encoded.
        self._encoded: bytes | None = None

    async def run(self) -> None:
        while await self._resolve():
            self._taken, self._encoded = [], None
            if any(self._caller.pipes.carry(known.method) for known in self._known.values()):
                await self._send_chain()
            else:
                await self._exchange(pipe := BatchPipe(self._caller.transport))
                if pipe.silence.gave_up:
                    return
            refused = self._refused()
            if len(refused) < len(self._taken):
                self._attempts.start_over()
            overloaded = any(call._outcome.overloaded for call in refused)
            if refused and await self._attempts.another(self._caller.transport, overloaded):
                self._waiting.extendleft(reversed(refused))

    async def _resolve(self) -> bool:
        """Finds the methods, and says whether any call can be sent. It comes before the pipe,
        since the server may answer nothing else while the pipe's replies are unread."""
        self._known = {}
        failures: dict[str, Error] = {}
        sendable = collections.deque[Pending]()
        for call in self._waiting:
            if call._receiver is not None and (error := self._name_link(call, call._receiver)):
                call._outcome = error
                continue
            name = call._request.name
            if name not in self._known and name not in failures:
                try:
                    self._known[name] = await self._find(call)
                except Error as failure:
                    failures[name] = failure
            if name in failures:
                call._outcome = failures[name]
            else:
                call._outcome = UNANSWERED
                sendable.append(call)
        self._waiting = sendable
        return bool(sendable)

    async def _find(self, call: Pending) -> Known:
        name = call._request.name
        if (known := self._caller.kept(name)) is None:
            known = await self._caller.resolve(_origin_of(call), self._attempts)
            self._fresh.add(name)
        if known.method.streams:
            raise known.method.refusal("a method that streams cannot be in a batch")
        return known

    def _name_link(self, call: Pending, receiver: Pending) -> Error | None:
        """Puts the class of the receiver's result in the call's name, or says why there is none."""
        if receiver._outcome is UNANSWERED:
            known = self._known.get(receiver._request.name)
            class_name = known.method.result_class if known else None
        elif (error := receiver._error_for_dependents()) is not None:
            return error
        else:
            reference = reference_in(receiver._outcome)
            class_name = reference.class_name if reference else None
        name = call._request.name.rpartition(".")[2]
        if not class_name:
            return InvalidArgument(f"{name}: the result of {receiver._request.name} is no object, "
                                   "so it has no methods", not_started=True)
        call._request = call._request._replace(name=f"{class_name}.{name}")
        return None

    async def _send_chain(self) -> None:
        chain = Chain(self._caller, self._attempts)
        self._taken, self._waiting = list(self._waiting), collections.deque()
        try:
            for call in self._taken:
                await chain.add(call, self._known[call._request.name])
            await chain.finish()
        finally:
            chain.abandon()

    async def _exchange(self, pipe: BatchPipe) -> None:
        failure: Error = Unavailable("the server ended the stream before it answered")
        try:
            self._fill(pipe)
            if pipe.added > 0:
                pipe.start(self._attempts.terms())
            while (replies := await pipe.read()) is not None:
                for reply in replies:
                    self._answer(reply, pipe)
                self._fill(pipe)
        except Error as error:
            failure = error
        finally:
            pipe.close()
        if pipe.open or pipe.silence.gave_up:
            self._unanswered.update(enumerate(self._waiting, pipe.added))
            self._taken += self._waiting
            self._waiting.clear()
        for tag, call in self._unanswered.items():
            call._outcome = failure.again(failure.not_started or tag >= pipe.first_unsent)
        self._unanswered.clear()

    def _fill(self, pipe: BatchPipe) -> None:
        waiting = self._waiting
        while waiting and pipe.open:
            call = waiting[0]
            known = self._known[call._request.name]
            try:
                encoded = self._encoded or known.encode(call._request)
            except Error as error:
                call._outcome = error
                self._taken.append(waiting.popleft())
                continue
            # A very large call gets a stream to itself, so that its refusal fails no other call.
            large, tag = len(encoded) > _LARGEST_SHARED_CALL, pipe.added
            if large and tag > 0:
                break
            if not pipe.add(known.method.id, encoded):
                self._encoded = encoded
                return
            self._encoded = None
            self._unanswered[tag] = call
            self._taken.append(waiting.popleft())
            if large:
                break
        pipe.finish_writing()

    def _answer(self, reply: Any, pipe: BatchPipe) -> None:
        call = self._unanswered.pop(reply.tag)
        call._outcome = _outcome_of(reply, self._known[call._request.name].method)
        if reply.metadata:
            call.metadata = metadata_in(reply)
        if reply.code != 0 and reply.overloaded:
            # Later calls would overtake this one, and add to the load.
            pipe.finish_writing()

    def _refused(self) -> list[Pending]:
        """The calls to repeat. One that needed another's result is repeated if that one is."""
        refused: list[Pending] = []
        causes: set[Error] = set()
        for call in self._taken:
            if isinstance(error := call._outcome, Error) and (
                    error.broken_link in causes if error.broken_link else self._may_repeat(call)):
                refused.append(call)
                causes.add(error)
        return refused

    def _may_repeat(self, call: Pending) -> bool:
        name, error = call._request.name, call._outcome
        if isinstance(error, InvalidArgument) and error.not_started and name not in self._fresh:
            # The arguments may suit a newer signature.
            self._caller.forget(name)
            return True
        return self._caller.may_repeat(name, error)


async def send_batch(caller: Caller, calls: Sequence[Pending], options: CallOptions) -> None:
    note_call()
    await _Sending(caller, calls, options).run()
    if detailed := [call for call in calls
                    if isinstance(call._outcome, Error) and call._outcome.details]:
        await caller.explain([call._outcome for call in detailed], options, _origin_of(detailed[0]))
    if options.reply_metadata is not None:
        options.reply_metadata.extend(entry for call in calls for entry in call.metadata)
