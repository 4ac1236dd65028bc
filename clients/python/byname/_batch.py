"""Sends many calls over one Pipe stream, and moves to a new stream when the server drains."""

import collections
from collections.abc import Sequence
from typing import Any

from ._calls import Attempts, Caller, Known, Request
from ._errors import Error, InvalidArgument, Unavailable, error_for
from ._method import Method
from ._options import CallOptions, Entry
from ._pipe import Pipe
from ._snapshot import IMMUTABLE, snapshot

#: Past this, a call may exceed the server's limit on a message, which would end its stream.
_LARGEST_SHARED_CALL = (4 << 20) - (64 << 10)


class Pending:
    """A call in a batch. It has its result once the batch's `with` block has ended."""

    #: The headers and trailers that its method added.
    metadata: Sequence[Entry] = ()

    def __init__(self, request: Request) -> None:
        name, args, kwargs = request
        # It is encoded later, by when the caller may have reused a list or a dict.
        if not IMMUTABLE.issuperset(map(type, (*args, *kwargs.values()))):
            try:
                request = Request(name, snapshot(args), snapshot(kwargs))
            except RecursionError:
                pass  # Encoding refuses it, and says why.
        self._request = request
        self._outcome: Any = self

    def exception(self) -> Error | None:
        if self._outcome is self:
            raise RuntimeError("this call has no result until its batch has been sent")
        return self._outcome if isinstance(self._outcome, Error) else None

    def result(self) -> Any:
        """The call's result, or else it raises the call's error."""
        if (error := self.exception()) is not None:
            raise error
        return self._outcome


def _metadata_of(reply: Any) -> list[Entry]:
    return [(entry.key, entry.value if entry.key.endswith("-bin") else entry.value.decode())
            for entry in reply.metadata]


def _outcome_of(reply: Any, method: Method) -> Any:
    if reply.code != 0:
        return error_for(reply.code, reply.message, reply.not_started, reply.overloaded)
    try:
        return method.decode(reply.protobuf)
    except Error as error:
        return error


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
            pipe = Pipe(self._caller.transport)
            await self._exchange(pipe)
            if pipe.silent:
                return
            refused = [call for call in self._taken
                       if isinstance(call._outcome, Error) and self._may_repeat(call)]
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
        for name in dict.fromkeys([call._request.name for call in self._waiting]):
            try:
                if (known := self._caller.kept(name)) is None:
                    known = await self._caller.resolve(name, self._attempts)
                    self._fresh.add(name)
                if known.method.client_streams or known.method.server_streams:
                    raise known.method.refusal("a method that streams cannot be in a batch")
                self._known[name] = known
            except Error as error:
                failures[name] = error
        if failures:
            for call in self._waiting:
                call._outcome = failures.get(call._request.name, call._outcome)
            self._waiting = collections.deque(
                call for call in self._waiting if call._request.name in self._known)
        return bool(self._waiting)

    async def _exchange(self, pipe: Pipe) -> None:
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
        if pipe.open or pipe.silent:
            self._unanswered.update(enumerate(self._waiting, pipe.added))
            self._taken += self._waiting
            self._waiting.clear()
        for tag, call in self._unanswered.items():
            not_started = failure.not_started or tag >= pipe.first_unsent
            call._outcome = type(failure)(failure.message, not_started, failure.overloaded)
        self._unanswered.clear()

    def _fill(self, pipe: Pipe) -> None:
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

    def _answer(self, reply: Any, pipe: Pipe) -> None:
        call = self._unanswered.pop(reply.tag)
        call._outcome = _outcome_of(reply, self._known[call._request.name].method)
        if reply.metadata:
            call.metadata = _metadata_of(reply)
        if reply.code != 0 and reply.overloaded:
            # Later calls would overtake this one, and add to the load.
            pipe.finish_writing()

    def _may_repeat(self, call: Pending) -> bool:
        name, error = call._request.name, call._outcome
        if isinstance(error, InvalidArgument) and error.not_started and name not in self._fresh:
            # The arguments may suit a newer signature.
            self._caller.forget(name)
            return True
        return self._caller.may_repeat(name, error)


async def send_batch(caller: Caller, calls: Sequence[Pending], options: CallOptions) -> None:
    await _Sending(caller, calls, options).run()
    if options.reply_metadata is not None:
        options.reply_metadata.extend(entry for call in calls for entry in call.metadata)
