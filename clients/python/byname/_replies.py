"""What a call that streams its replies gives, and what an asyncio call gives."""

from collections.abc import AsyncIterator, Coroutine, Generator, Iterator
from typing import Any

from ._calls import ReplyStream
from ._tasks import finish


class Replies(Iterator[Any]):
    """A method's stream of replies. Closing it, or dropping it, cancels the call."""

    def __init__(self, stream: ReplyStream) -> None:
        self._stream = stream

    def __next__(self) -> Any:
        item = finish(self._stream.read())
        if item is ReplyStream.END:
            raise StopIteration
        return item

    def close(self) -> None:
        self._stream.close()

    def __enter__(self) -> "Replies":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncReplies(AsyncIterator[Any]):
    """`Replies` for asyncio."""

    def __init__(self, stream: ReplyStream) -> None:
        self._stream = stream

    async def __anext__(self) -> Any:
        item = await self._stream.read()
        if item is ReplyStream.END:
            raise StopAsyncIteration
        return item

    async def aclose(self) -> None:
        self._stream.close()

    async def __aenter__(self) -> "AsyncReplies":
        return self

    async def __aexit__(self, *_: object) -> None:
        self._stream.close()


class AsyncCall(Coroutine[Any, Any, Any]):
    """A coroutine that `async for` and `async with` also take: a name alone does not show whether
    it streams, or gives an object."""

    _entered: Any

    def __init__(self, call: Coroutine[Any, Any, Any]) -> None:
        self._call = call

    def __await__(self) -> Generator[Any, None, Any]:
        return self._call.__await__()

    def send(self, value: Any) -> Any:
        return self._call.send(value)

    def throw(self, *error: Any) -> Any:
        return self._call.throw(*error)

    def close(self) -> None:
        self._call.close()

    async def __aenter__(self) -> Any:
        self._entered = await self._call
        if not hasattr(type(self._entered), "__aenter__"):
            raise TypeError(f"`async with` needs an object, and this call gave {self._entered!r}")
        return await self._entered.__aenter__()

    async def __aexit__(self, *error: object) -> None:
        await self._entered.__aexit__(*error)

    async def __aiter__(self) -> AsyncIterator[Any]:
        replies = await self._call
        if not isinstance(replies, AsyncReplies):
            raise TypeError("this method does not stream its replies; await it")
        try:
            async for item in replies:
                yield item
        finally:
            await replies.aclose()
