"""Sends many calls over one Pipe stream, and moves to a new stream when the server drains."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from . import _protocol
from ._calls import Attempts, Caller, Request
from ._errors import Error, InvalidArgument, Unavailable, error_for
from ._method import Method
from ._options import CallOptions, Entry
from ._snapshot import IMMUTABLE, snapshot

# Well inside the server's limits on one message.
_CALLS_A_MESSAGE = 500
_BYTES_A_MESSAGE = 256 * 1024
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


#: A call with its method and its encoded arguments.
_Ready = tuple[Pending, Method, bytes]


class _Pipe:
    """One stream's worth of calls. A call's tag is its place in the list."""

    def __init__(self, calls: Sequence[_Ready]) -> None:
        self._calls = calls
        self._sent = 0
        self._stop = False

    async def run(self, caller: Caller, attempts: Attempts) -> None:
        """Gives every call an outcome."""
        unanswered = dict(enumerate(self._calls))
        failure: Error = Unavailable("the server ended the stream before it answered")
        messages = self._messages(caller.transport.endpoint.max_reply_bytes)
        stream = caller.transport.exchange(
            _protocol.PIPE, messages, lambda message, _: bytes(message), attempts.terms())
        try:
            while (received := await stream.read()) is not None:
                message = _protocol.messages["PipeReply"].FromString(received)
                self._stop |= message.draining
                for reply in message.replies:
                    call, method, _ = unanswered.pop(reply.tag)
                    call._outcome = _outcome_of(reply, method)
                    if reply.metadata:
                        call.metadata = _metadata_of(reply)
        except Error as error:
            failure = error
        finally:
            self._stop = True
            stream.cancel()
        for tag, (call, _, _) in unanswered.items():
            call._outcome = type(failure)(failure.message, failure.not_started or tag >= self._sent)

    def _messages(self, max_reply_bytes: int) -> Iterator[bytes]:
        while self._sent < len(self._calls) and not self._stop:
            # To gRPC, -1 is no limit.
            message = _protocol.messages["PipeRequest"](max_reply_bytes=max(max_reply_bytes, 0))
            size = 0
            add = message.calls.add
            for tag in range(self._sent, min(self._sent + _CALLS_A_MESSAGE, len(self._calls))):
                _, method, encoded = self._calls[tag]
                if size > 0 and size + len(encoded) > _BYTES_A_MESSAGE:
                    break
                size += len(encoded)
                add(tag=tag, id=method.id, protobuf=encoded)
            self._sent += len(message.calls)
            yield message.SerializeToString()


def _metadata_of(reply: Any) -> list[Entry]:
    return [(entry.key, entry.value if entry.key.endswith("-bin") else entry.value.decode())
            for entry in reply.metadata]


def _outcome_of(reply: Any, method: Method) -> Any:
    if reply.code != 0:
        return error_for(reply.code, reply.message, reply.not_started)
    try:
        return method.decode(reply.protobuf)
    except Error as error:
        return error


async def _prepare(caller: Caller, calls: Sequence[Pending], attempts: Attempts) -> list[_Ready]:
    """The calls that can be sent. The others get their errors."""
    ready = []
    unresolved: dict[str, Error] = {}
    for call in calls:
        name = call._request.name
        if name in unresolved:
            call._outcome = unresolved[name]
            continue
        try:
            method, encoded = await caller.prepare(call._request, attempts)
            if method.client_streams or method.server_streams:
                raise method.refusal("a method that streams cannot be in a batch")
            ready.append((call, method, encoded))
        except Error as error:
            call._outcome = error
            if not isinstance(error, InvalidArgument):
                unresolved[name] = error
    return ready


def _by_stream(ready: Sequence[_Ready]) -> Iterator[Sequence[_Ready]]:
    """A very large call gets a stream to itself, so that its refusal fails no other call."""
    for large, calls in itertools.groupby(ready, lambda call: len(call[2]) > _LARGEST_SHARED_CALL):
        if large:
            yield from ([call] for call in calls)
        else:
            yield list(calls)


async def _send(caller: Caller, ready: Sequence[_Ready], attempts: Attempts) -> None:
    """Sends the calls, and then again those that never started."""
    while ready:
        await _Pipe(ready).run(caller, attempts)
        refused = [call for call, _, _ in ready if isinstance(call._outcome, Error)
                   and caller.may_repeat(call._request.name, call._outcome)]
        if len(refused) < len(ready):
            attempts.start_over()
        if not refused or not await attempts.another(caller.transport):
            return
        ready = await _prepare(caller, refused, attempts)


async def send_batch(caller: Caller, calls: Sequence[Pending], options: CallOptions) -> None:
    attempts = Attempts(options)
    for ready in _by_stream(await _prepare(caller, calls, attempts)):
        await _send(caller, ready, attempts)
    if options.reply_metadata is not None:
        options.reply_metadata.extend(entry for call in calls for entry in call.metadata)
