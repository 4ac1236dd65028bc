"""The blocking client, the asyncio client, and their batches."""

import functools
from collections.abc import Callable
from typing import Any, Self

from ._async_transport import AsyncTransport
from ._batch import send_batch
from ._blocking_transport import BlockingTransport
from ._calls import Caller, ReplyStream, Request
from ._options import CallOptions, Endpoint, Entry, File, Metadata, Seconds
from ._pending import Pending
from ._references import Reference
from ._remote import Link, Object, Scope
from ._replies import AsyncCall, AsyncReplies, Replies
from ._tasks import finish
from ._transport import Transport


class Batch(Scope):
    """Collects calls, each of which gives a `Pending`, and sends them as its `with` block ends."""

    def __init__(self, link: Link, caller: Caller, raise_errors: bool) -> None:
        super().__init__(link._replace(call=self._add))
        self._caller = caller
        self._raise_errors = raise_errors
        self._calls: list[Pending] | None = None

    def __enter__(self) -> Self:
        return self._begin(BlockingTransport, "`async with`")

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        finish(self._end(send=error_type is None))

    async def __aenter__(self) -> Self:
        return self._begin(AsyncTransport, "`with`")

    async def __aexit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        await self._end(send=error_type is None)

    def _begin(self, transport: type[Transport], other_form: str) -> Self:
        if not isinstance(self._caller.transport, transport):
            raise TypeError(f"this client's batches need {other_form}")
        if self._calls is not None:
            raise RuntimeError("this batch is already open")
        self._calls = []
        return self

    def _add(self, request: Request, _: CallOptions | None = None) -> Pending:
        if self._calls is None:
            raise RuntimeError("a batch takes calls only inside its `with` block")
        self._calls.append(call := Pending(request, self._add))
        return call

    async def _end(self, send: bool) -> None:
        calls, self._calls = self._calls, None
        if send and calls:
            await send_batch(self._caller, calls, self._link_.options)
            if self._raise_errors:
                for call in calls:
                    call.result()


class _Connection(Scope):
    _transport: type[BlockingTransport] | type[AsyncTransport]
    _call: Callable[..., Any]

    def __init__(self, address: str, *, token: str | None = None, tls: bool = False,
                 tls_ca: File | None = None, tls_cert: File | None = None,
                 tls_key: File | None = None, tls_server_name: str | None = None,
                 timeout: Seconds | None = None, metadata: Metadata = (),
                 wait_for_ready: bool = False, max_reply_bytes: int = 256 << 20,
                 keepalive: Seconds = 30) -> None:
        endpoint = Endpoint(address, tls, tls_ca, tls_cert, tls_key, tls_server_name,
                            max_reply_bytes, keepalive)
        options = CallOptions().changed(timeout, metadata, wait_for_ready).with_token(token)
        self._caller = Caller(self._transport(endpoint), self._make_proxy)
        super().__init__(self._link_to(self._caller, options))

    @classmethod
    def _link_to(cls, caller: Caller, options: CallOptions) -> Link:
        return Link(caller.transport.endpoint, options, functools.partial(cls._call, caller))

    @classmethod
    def _make_proxy(cls, caller: Caller, reference: Reference, options: CallOptions) -> Object:
        return Object(cls._link_to(caller, options), reference)

    def with_options(self, *, timeout: Seconds | None = None, metadata: Metadata = (),
                     token: str | None = None, wait_for_ready: bool | None = None,
                     reply_metadata: list[Entry] | None = None) -> Self:
        """A client on the same connection, whose calls have these options. Each call, as it ends,
        adds its method's headers and trailers to the list `reply_metadata`."""
        options = self._link_.options.changed(timeout, metadata, wait_for_ready).with_token(token)
        view = object.__new__(type(self))
        view._caller = self._caller
        Scope.__init__(view, self._link_._replace(options=options.noting(reply_metadata)))
        return view

    def batch(self, *, raise_errors: bool = True) -> Batch:
        """Unless `raise_errors` is false, leaving the block raises the first failed call's error,
        once every call has its outcome."""
        return Batch(self._link_, self._caller, raise_errors)


class Client(_Connection):
    """A blocking client, safe to share between threads. It connects on its first call."""

    _transport = BlockingTransport

    @staticmethod
    def _call(caller: Caller, request: Request, options: CallOptions) -> Any:
        result = finish(caller.call(request, options))
        return Replies(result) if type(result) is ReplyStream else result

    def close(self) -> None:
        """Cancels the calls in flight, and releases every object."""
        self._caller.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(_Connection):
    """A client for one event loop: that of its first call, when it connects."""

    _transport = AsyncTransport

    @staticmethod
    def _call(caller: Caller, request: Request, options: CallOptions) -> AsyncCall:
        async def call() -> Any:
            result = await caller.call(request, options)
            return AsyncReplies(result) if type(result) is ReplyStream else result

        return AsyncCall(call())

    async def close(self) -> None:
        """Cancels the calls in flight, and releases every object."""
        if (closing := self._caller.close()) is not None:
            await closing

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


connect = Client
connect_async = AsyncClient
