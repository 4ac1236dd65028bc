"""Resolves names, makes calls, and repeats only those that the server says never started."""

import collections
import functools
import threading
import time
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from . import _forks, _protocol
from ._attempts import Attempts, ask
from ._bundles import allow_bundles, items_in
from ._callbacks import current, note_call
from ._codec import Mismatch
from ._details import DetailTypes
from ._errors import Code, Error, Internal, InvalidArgument
from ._method import BuiltIn, Method
from ._object_pipes import ObjectPipes
from ._options import CallOptions
from ._pipe_call import PipeCall
from ._references import Cargo, ObjectCodec, Reference, loading
from ._transport import Stream, Transport

#: How many names a client keeps resolved, and for how many it remembers what positions meant.
_KEPT_METHODS = 4096
_KEPT_POSITIONS = 65_536
#: The seconds that an error may be held up, to learn the types of its details.
_DETAIL_TIMEOUT = 5


class Request(NamedTuple):
    name: str
    args: Sequence[Any]
    kwargs: Mapping[str, Any]


def receivers_in(request: Request) -> list[Reference]:
    """The object on which a proxy's method is called, if it is one."""
    return [first for first in request.args[:1] if type(first) is Reference]


class Known(NamedTuple):
    method: Method
    #: The parameters that positional arguments go to.
    positions: Sequence[str]

    def encode(self, request: Request) -> bytes:
        """Nothing, if the method reads a stream."""
        method = self.method
        if method.client_streams:
            return b""
        return method.encode_arguments(self.positions, request.args, request.kwargs)

    def load(self, request: Request, awaits: bool) -> Cargo:
        """Encodes for the object pipe. Of a method that reads a stream, that is only `self`."""
        method, cargo = self.method, Cargo(awaits)
        token = loading.set(cargo)
        try:
            cargo.data = self.encode(request)
            if method.client_streams and method.takes_self:
                ObjectCodec(method.name.rpartition(".")[0]).lower(next(iter(request.args), None))
        except Mismatch as mismatch:
            raise method.refusal(f"self: {mismatch}") from None
        finally:
            loading.reset(token)
        return cargo


def _keep(kept: collections.OrderedDict[str, Any], name: str, value: Any, most: int) -> None:
    """Stores the value as the newest, and drops the oldest if there are too many."""
    kept[name] = value
    kept.move_to_end(name)
    if len(kept) > most:
        kept.popitem(last=False)


class Caller:
    """One connection's calls, and the methods that it has resolved."""

    def __init__(self, transport: Transport,
                 make_proxy: Callable[["Caller", Reference, CallOptions], Any]) -> None:
        self.transport = transport
        # A pipe holds its caller, but a cycle would keep a client that was dropped connected.
        itself: Callable[[], Any] = weakref.ref(self)
        self.pipes = ObjectPipes(transport, lambda: functools.partial(make_proxy, itself()))
        self._detail_types = DetailTypes()
        self._known = collections.OrderedDict[str, Known]()
        self._positions = collections.OrderedDict[str, Sequence[str]]()
        self._changing = threading.Lock()
        self._last_used = 0.0

    def close(self) -> Any:
        """Gives what the transport's `close` does."""
        self.pipes.close()
        return self.transport.close()

    async def _ask(self, path: str, question: Any, attempts: Attempts, about: Request) -> bytes:
        """Of an object, it asks on that object's pipe: a new call might reach another replica, or
        none while the server is stopping."""
        references = receivers_in(about)
        if self.pipes.pipe_of(references, attempts.options) is None:
            return await ask(self.transport, path, question, attempts)
        cargo = Cargo(False, question.SerializeToString(), references)
        call = self.pipes.new_call(BuiltIn(path), cargo, attempts)
        call.skip_callbacks()
        try:
            call.pipe.start(call)
            reply: bytes = await call.result()
            return reply
        except Error as error:
            error.not_started = True
            raise
        finally:
            call.cancel()

    async def explain(self, errors: list[Error], options: CallOptions, about: Request) -> None:
        attempts = Attempts(options.changed(_DETAIL_TIMEOUT, (), False))
        await self._detail_types.explain(
            errors, lambda question: self._ask(_protocol.RESOLVE_DETAIL, question, attempts, about))

    async def resolve(self, request: Request, attempts: Attempts) -> Known:
        name = request.name
        question = _protocol.messages["ResolveRequest"](name=name)
        reply = await self._ask(_protocol.RESOLVE, question, attempts, request)
        method = Method(_protocol.messages["ResolveReply"].FromString(reply).method)
        with self._changing:
            known = Known(method, method.positions_after(self._positions.get(name, ())))
            _keep(self._positions, name, known.positions, _KEPT_POSITIONS)
            _keep(self._known, name, known, _KEPT_METHODS)
        if not method.takes_self:
            self._last_used = time.monotonic()
        return known

    def kept(self, name: str) -> Known | None:
        """Resolving can be repeated, so it goes first wherever a call would be at risk: on a
        connection that may have closed, and before a stream, whose items cannot be sent twice.
        An object pipe sees for itself whether its connection is open."""
        known = self._known.get(name)
        if known is not None and known.method.uses_pipe and not known.method.client_streams:
            return known
        now = time.monotonic()
        if (known is None or known.method.client_streams
                or now - self._last_used >= self.transport.trusted_idle_seconds):
            return None
        self._last_used = now
        return known

    def forget(self, name: str) -> None:
        with self._changing:
            self._known.pop(name, None)

    async def prepare(self, request: Request, attempts: Attempts) -> tuple[Method, bytes | Cargo]:
        """The method and its encoded arguments."""
        return self._prepare_kept(request) or await self._prepare_anew(request, attempts)

    def _prepare_kept(self, request: Request) -> tuple[Method, bytes | Cargo] | None:
        if (known := self.kept(request.name)) is None:
            return None
        try:
            return known.method, self._encode(known, request)
        except InvalidArgument:
            return None  # The arguments may suit a newer signature.

    async def _prepare_anew(self, request: Request,
                            attempts: Attempts) -> tuple[Method, bytes | Cargo]:
        for receiver in receivers_in(request):
            receiver.check()
        known = await self.resolve(request, attempts)
        return known.method, self._encode(known, request)

    def _encode(self, known: Known, request: Request) -> bytes | Cargo:
        if in_callback := current.get():
            note_call()
        if (known.method.uses_pipe or in_callback) and self.pipes.carry(known.method):
            return known.load(request, self.transport.tasks.awaits)
        return known.encode(request)

    def may_repeat(self, name: str, error: Error) -> bool:
        """Whether the call never ran, and could run later, on a new connection or with a new id."""
        if error.not_started and error.code == Code.UNIMPLEMENTED:
            self.forget(name)
            return True
        if error.not_started and error.code == Code.UNAVAILABLE:
            if (known := self._known.get(name)) is not None and known.method.uses_pipe:
                # An object pipe never waits for a server that is away, but resolving does.
                self.forget(name)
            return True
        return error.overloaded

    async def call(self, request: Request, options: CallOptions) -> Any:
        """The result, or a `ReplyStream`."""
        attempts = Attempts(options)
        try:
            while True:
                method, encoded = self._prepare_kept(request) or await self._prepare_anew(
                    request, attempts)
                if method.streams or isinstance(encoded, Cargo):
                    replies = ReplyStream(self, request, attempts, method, encoded)
                    return replies if method.server_streams else await replies.only()
                try:
                    return method.decode(await self.transport.unary(
                        method.path, encoded, attempts.terms(method)))
                except Error as error:
                    if not (self.may_repeat(request.name, error)
                            and await attempts.another(self.transport, error.overloaded)):
                        raise
        except Error as error:
            await self.explain([error], options, request)
            raise


class ReplyStream:
    """A call that streams, or is on the object pipe. It starts at once; dropping it cancels it."""

    END = object()
    _stream: Stream | PipeCall | None = None
    _repeatable = False

    def __init__(self, caller: Caller, request: Request, attempts: Attempts, method: Method,
                 encoded: bytes | Cargo) -> None:
        self._caller = caller
        self._request = request
        self._attempts = attempts
        #: The encoded items of the last message that have yet to be taken.
        self._unread = collections.deque[bytes]()
        self._open(method, encoded)

    def __del__(self) -> None:
        self.close()

    def close(self) -> None:
        stream, self._stream = self._stream, None
        if stream is not None:
            stream.cancel()

    async def read(self) -> Any:
        """The next item, or `END`."""
        try:
            return await self._read()
        except Error as error:
            await self._caller.explain([error], self._attempts.options, self._request)
            raise

    async def _read(self) -> Any:
        while (stream := self._stream) is not None:
            if self._unread and not _forks.inherited:
                return self._method.decode(self._unread.popleft())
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
            self._repeatable = False
            if reply is None:
                self.close()
            elif isinstance(reply, tuple):
                return reply[0]
            else:
                self._unread += items_in(reply)
        return self.END

    async def only(self) -> Any:
        try:
            result = await self._read()
            if result is self.END or await self._read() is not self.END:
                raise Internal(f"{self._method.name} did not give exactly one reply")
            return result
        finally:
            self.close()

    def _open(self, method: Method, encoded: bytes | Cargo) -> None:
        transport, attempts = self._caller.transport, self._attempts
        self._method = method
        self._repeatable = not method.client_streams
        items = self._items() if method.client_streams else None
        if isinstance(encoded, Cargo):
            call = self._caller.pipes.new_call(method, encoded, attempts)
            self._stream, call.noted = call, attempts.options.reply_metadata
            if items is not None:
                call.upload(items)
            call.pipe.start(call)
            return
        terms = allow_bundles(attempts.terms(method), transport.endpoint)
        if items is None:
            self._stream = transport.download(method.path, encoded, terms)
        else:
            self._stream = transport.exchange(method.path, items, method.encode, terms)

    def _items(self) -> Any:
        args = self._request.args[self._method.takes_self:]
        if (self._request.kwargs or len(args) != 1 or isinstance(args[0], (str, bytes, Mapping))
                or not self._caller.transport.can_iterate(args[0])):
            raise self._method.refusal("expected one argument: an iterable of the items to send")
        return args[0]
