"""A client's object pipes, and the choice of one for a call."""

import threading
import weakref
from collections.abc import Callable, Sequence
from typing import Any

from . import _callbacks, _forks
from ._attempts import Attempts
from ._blocking_transport import BlockingTransport
from ._method import Method
from ._object_pipe import ObjectPipe
from ._options import CallOptions, Entry
from ._pipe_call import PipeCall, ProxyMaker
from ._references import Cargo, Reference
from ._transport import Transport

#: From this many on, those that hold nothing are closed at once.
_MANY_PIPES = 8


def _token_in(metadata: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in metadata if entry[0] == "authorization"]


class ObjectPipes:
    """A server knows its caller by a pipe's metadata, so each set of metadata has its own pipe."""

    def __init__(self, transport: Transport, proxy_maker: Callable[[], ProxyMaker]) -> None:
        self._transport = transport
        self._blocking = (transport if isinstance(transport, BlockingTransport)
                          else BlockingTransport(transport.endpoint))
        self._proxy_maker = proxy_maker
        self._changing = threading.Lock()
        #: A pipe's own threads keep it for as long as it is open.
        self._all = weakref.WeakSet[ObjectPipe]()
        self._newest = weakref.WeakValueDictionary[tuple[Entry, ...], ObjectPipe]()

    def carry(self, method: Method) -> bool:
        """A call from a callback goes on its pipe, or it might wait for the callback's turn."""
        if method.uses_pipe:
            return True
        invocation = _callbacks.running()
        return invocation is not None and invocation.tag != 0 and invocation.pipe in self._all

    def pipe_of(self, references: Sequence[Reference], options: CallOptions) -> ObjectPipe | None:
        """The pipe that a call belongs on, for its objects or for the callback that makes it."""
        pipes: list[Any] = [reference.pipe for reference in references]
        if (invocation := _callbacks.running()) is not None and invocation.tag != 0:
            pipes.append(invocation.pipe)
        token = _token_in(options.metadata)
        return next((pipe for pipe in pipes if pipe.failure is None and pipe in self._all
                     and _token_in(pipe.metadata) == token), None)

    def new_call(self, method: Method, cargo: Cargo, attempts: Attempts) -> PipeCall:
        """It has yet to be started."""
        if _forks.inherited:
            raise _forks.refusal(not_started=True)
        options = attempts.options
        pipe = self.pipe_of(cargo.references, options) or self._open(options.metadata)
        return PipeCall(pipe, method, cargo, attempts)

    def close(self) -> None:
        if _forks.inherited:
            return
        with self._changing:
            pipes = list(self._all)
        for pipe in pipes:
            pipe.close()
        if self._blocking is not self._transport:
            self._blocking.close()

    def _open(self, metadata: tuple[Entry, ...]) -> ObjectPipe:
        with self._changing:
            pipe = self._newest.get(metadata)
            if pipe is None or pipe.draining or pipe.failure is not None:
                # Metadata that differs in every call must not leave a pipe behind each time.
                for other in self._all if len(self._all) >= _MANY_PIPES else ():
                    if other.greeted:
                        other.close_if_empty()
                pipe = ObjectPipe(self._blocking, self._transport.tasks(), metadata,
                                  self._proxy_maker())
                self._newest[metadata] = pipe
                self._all.add(pipe)
            return pipe
