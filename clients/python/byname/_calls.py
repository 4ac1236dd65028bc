"""Resolves names, makes calls, and repeats only those that the server says never started."""

import collections
import threading
import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from . import _protocol
from ._errors import Code, Error, Internal, InvalidArgument, Unavailable
from ._method import Method
from ._options import CallOptions
from ._transport import Stream, Terms, Transport

#: The pause before each repeat. A stopping server's GOAWAY needs a moment to arrive.
_PAUSES = (0, 0.01, 0.03, 0.1, 0.3, 1, 1, 1)
#: How many names a client keeps resolved, and for how many it remembers what positions meant.
_KEPT_METHODS = 4096
_KEPT_POSITIONS = 65_536


class Request(NamedTuple):
    name: str
    args: Sequence[Any]
    kwargs: Mapping[str, Any]


class Known(NamedTuple):
    method: Method
    #: The parameters that positional arguments go to.
    positions: Sequence[str]

    def encode(self, request: Request) -> bytes:
        return self.method.encode_arguments(self.positions, request.args, request.kwargs)


class Attempts:
    """One deadline over everything that a call takes: resolving, sending and repeating."""

    def __init__(self, options: CallOptions) -> None:
        self.options = options
        self._deadline = None if options.timeout is None else time.monotonic() + options.timeout
        self._repeats = 0

    def terms(self, method: Method | None = None) -> Terms:
        """For a call of the method, or else of the Dispatcher."""
        options = self.options
        left = None if self._deadline is None else self._deadline - time.monotonic()
        if method is None:
            return left, options.metadata, options.wait_for_ready, None
        return (left, options.metadata + method.metadata, options.wait_for_ready,
                options.reply_metadata)

    def start_over(self) -> None:
        """Progress was made, so earlier repeats no longer count. The deadline stays."""
        self._repeats = 0

    async def another(self, transport: Transport, overloaded: bool) -> bool:
        """Pauses before a repeat, or says that there is to be none."""
        if self._repeats >= len(_PAUSES) and not (overloaded and self.options.wait_for_ready):
            return False
        pause, left = _PAUSES[min(self._repeats, len(_PAUSES) - 1)], self.terms()[0]
        if left is not None and left <= pause:
            return False
        self._repeats += 1
        await transport.sleep(pause)
        return True


def _keep(kept: collections.OrderedDict[str, Any], name: str, value: Any, most: int) -> None:
    """Stores the value as the newest, and drops the oldest if there are too many."""
    kept[name] = value
    kept.move_to_end(name)
    if len(kept) > most:
        kept.popitem(last=False)


class Caller:
    """One connection's calls, and the methods that it has resolved."""

    def __init__(self, transport: Transport) -> None:
        self.transport = transport
        self._known = collections.OrderedDict[str, Known]()
        self._positions = collections.OrderedDict[str, Sequence[str]]()
        self._changing = threading.Lock()
        self._last_used = 0.0

    async def ask(self, path: str, request: Any, attempts: Attempts) -> bytes:
        """Calls a Dispatcher method that only reads, and so can always be repeated."""
        reconnected = False
        while True:
            try:
                return await self.transport.unary(
                    path, request.SerializeToString(), attempts.terms())
            except Error as error:
                again = isinstance(error, Unavailable) and (error.not_started or not reconnected)
                reconnected = True
                if not ((again or error.overloaded)
                        and await attempts.another(self.transport, error.overloaded)):
                    error.not_started = True
                    raise

    async def resolve(self, name: str, attempts: Attempts) -> Known:
        request = _protocol.messages["ResolveRequest"](name=name)
        reply = await self.ask(_protocol.RESOLVE, request, attempts)
        method = Method(_protocol.messages["ResolveReply"].FromString(reply).method)
        with self._changing:
            known = Known(method, method.positions_after(self._positions.get(name, ())))
            _keep(self._positions, name, known.positions, _KEPT_POSITIONS)
            _keep(self._known, name, known, _KEPT_METHODS)
        self._last_used = time.monotonic()
        return known

    def kept(self, name: str) -> Known | None:
        """Resolving can be repeated, so it goes first wherever a call would be at risk: on a
        connection that may have closed, and before a stream, whose items cannot be sent twice."""
        known = self._known.get(name)
        now = time.monotonic()
        if (known is None or known.method.client_streams
                or now - self._last_used >= self.transport.trusted_idle_seconds):
            return None
        self._last_used = now
        return known

    def forget(self, name: str) -> None:
        with self._changing:
            self._known.pop(name, None)

    async def prepare(self, request: Request, attempts: Attempts) -> tuple[Method, bytes]:
        """The method and its encoded arguments, which are empty if it reads a stream."""
        if (known := self.kept(request.name)) is not None:
            try:
                return known.method, known.encode(request)
            except InvalidArgument:
                pass  # The arguments may suit a newer signature.
        known = await self.resolve(request.name, attempts)
        return known.method, b"" if known.method.client_streams else known.encode(request)

    def may_repeat(self, name: str, error: Error) -> bool:
        """Whether the call never ran, and could run later, on a new connection or with a new id."""
        if error.not_started and error.code == Code.UNIMPLEMENTED:
            self.forget(name)
            return True
        return error.overloaded or (error.not_started and error.code == Code.UNAVAILABLE)

    async def call(self, request: Request, options: CallOptions) -> Any:
        """The result, or a `ReplyStream`."""
        attempts = Attempts(options)
        while True:
            method, encoded = await self.prepare(request, attempts)
            if method.client_streams or method.server_streams:
                replies = ReplyStream(self, request, attempts, method, encoded)
                return replies if method.server_streams else await replies.only()
            try:
                return method.decode(await self.transport.unary(
                    method.path, encoded, attempts.terms(method)))
            except Error as error:
                if not (self.may_repeat(request.name, error)
                        and await attempts.another(self.transport, error.overloaded)):
                    raise


class ReplyStream:
    """A streaming call, which starts at once. Dropping it cancels it."""

    END = object()
    _stream: Stream | None = None
    _repeatable = False

    def __init__(self, caller: Caller, request: Request, attempts: Attempts, method: Method,
                 encoded: bytes) -> None:
        self._caller = caller
        self._request = request
        self._attempts = attempts
        self._open(method, encoded)

    def __del__(self) -> None:
        self.close()

    def close(self) -> None:
        stream, self._stream = self._stream, None
        if stream is not None:
            stream.cancel()

    async def read(self) -> Any:
        """The next item, or `END`."""
        while (stream := self._stream) is not None:
            try:
                reply = await stream.read()
            except Error as error:
                if self._stream is None:
                    break
                self.close()
                if not (self._repeatable and self._caller.may_repeat(self._request.name, error)
                        and await self._attempts.another(self._caller.transport, error.overloaded)):
                    raise
                self._open(*await self._caller.prepare(self._request, self._attempts))
                continue
            if reply is not None:
                self._repeatable = False
                return self._method.decode(reply)
            self.close()
        return self.END

    async def only(self) -> Any:
        try:
            result = await self.read()
            if result is self.END or await self.read() is not self.END:
                raise Internal(f"{self._method.name} did not give exactly one reply")
            return result
        finally:
            self.close()

    def _open(self, method: Method, encoded: bytes) -> None:
        transport, terms = self._caller.transport, self._attempts.terms(method)
        self._method = method
        self._repeatable = not method.client_streams
        if not method.client_streams:
            self._stream = transport.download(method.path, encoded, terms)
            return
        _, args, kwargs = self._request
        if (kwargs or len(args) != 1 or isinstance(args[0], (str, bytes, Mapping))
                or not transport.can_iterate(args[0])):
            raise method.refusal("expected one argument: an iterable of the items to send")
        self._stream = transport.exchange(method.path, args[0], method.encode, terms)
