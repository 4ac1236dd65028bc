"""Where a program's own code runs and waits, when another thread asks: on threads or on its loop.

As with the transports, both kinds have coroutine methods, and the blocking kind never suspends.
"""

import abc
import asyncio
import collections
import contextlib
import contextvars
import inspect
import queue
import threading
from collections.abc import AsyncIterable, AsyncIterator, Callable, Coroutine
from typing import Any, TypeVar

T = TypeVar("T")
Work = Callable[[], Coroutine[Any, Any, None]]
#: A thread that has done its work waits for more for this many seconds.
_LINGER = 0.1


def finish(work: Coroutine[Any, Any, T]) -> T:
    try:
        work.send(None)
    except StopIteration as done:
        result: T = done.value
        return result
    raise AssertionError("the blocking transport suspended")


class Mailbox(abc.ABC):
    """All but `get` is safe on any thread, and in a finalizer."""

    _letters: queue.SimpleQueue[Any] | asyncio.Queue[Any]
    _last: Any = None

    @abc.abstractmethod
    def put(self, letter: Any) -> None:
        ...

    def close(self, last: Any) -> None:
        """Puts this letter in place of all that are unread, or still to come."""
        self._last = last
        self.put(last)

    @abc.abstractmethod
    async def get(self, timeout: float | None = None) -> Any:
        """The oldest letter. Raises TimeoutError if none comes in time."""

    def _deliver(self, letter: Any) -> None:
        self._letters.put_nowait(letter)
        if self._last is not None:
            with contextlib.suppress(queue.Empty, asyncio.QueueEmpty):
                while True:
                    self._letters.get_nowait()
            self._letters.put_nowait(self._last)


class Tasks(abc.ABC):
    #: Whether a callback may be a coroutine function.
    awaits = False

    @abc.abstractmethod
    def mailbox(self) -> Mailbox:
        ...

    @abc.abstractmethod
    def spawn(self, work: Work) -> Callable[[], object]:
        """Starts the work, from any thread. Gives a function that interrupts it, where it can."""

    @abc.abstractmethod
    async def settle(self, result: Any) -> Any:
        """What a callback has returned, once that has been awaited."""

    def must_propagate(self, error: BaseException) -> bool:
        """Whether an exception is meant for what runs the work, and is no failure of the work."""
        return False


async def each_of(items: Any) -> AsyncIterator[Any]:
    """The items of an iterable of either kind."""
    if isinstance(items, AsyncIterable):
        async for item in items:
            yield item
    else:
        for item in items:
            yield item


class _ThreadMailbox(Mailbox):
    _letters: queue.SimpleQueue[Any]

    def __init__(self) -> None:
        self._letters = queue.SimpleQueue()

    def put(self, letter: Any) -> None:
        self._deliver(letter)

    async def get(self, timeout: float | None = None) -> Any:
        try:
            return self._letters.get(timeout=timeout and max(timeout, 0))
        except queue.Empty:
            raise TimeoutError from None


class ThreadTasks(Tasks):
    """Work never waits for a thread. Those of `concurrent.futures` would hold up the program's
    exit, and starting one for each callback would cost ten times as much as the callback."""

    def __init__(self) -> None:
        #: The inbox of each thread that waits for work.
        self._idle = collections.deque[queue.SimpleQueue[Work]]()

    def mailbox(self) -> Mailbox:
        return _ThreadMailbox()

    def spawn(self, work: Work) -> Callable[[], object]:
        try:
            inbox = self._idle.pop()
        except IndexError:
            inbox = queue.SimpleQueue()
            threading.Thread(target=self._serve, args=[inbox], name="byname task",
                             daemon=True).start()
        inbox.put(work)
        return lambda: None

    def _serve(self, inbox: queue.SimpleQueue[Work]) -> None:
        while True:
            try:
                work = inbox.get(timeout=_LINGER)
            except queue.Empty:
                # If the inbox is not there, somebody has taken it and is about to fill it.
                with contextlib.suppress(ValueError):
                    return self._idle.remove(inbox)
                continue
            # A task's context variables are its own, as they would be on a new thread.
            contextvars.Context().run(lambda: finish(work()))
            # It may hold objects, which are released only once they are collected.
            del work
            self._idle.append(inbox)

    async def settle(self, result: Any) -> Any:
        if inspect.iscoroutine(result):
            result.close()
            raise TypeError("only connect_async's client can await a callback")
        return result


def _soon(loop: asyncio.AbstractEventLoop, action: Callable[..., object], *args: Any) -> None:
    # A loop that has closed has nobody waiting.
    with contextlib.suppress(RuntimeError):
        loop.call_soon_threadsafe(action, *args)


class _LoopMailbox(Mailbox):
    _letters: asyncio.Queue[Any]

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._letters = asyncio.Queue()

    def put(self, letter: Any) -> None:
        _soon(self._loop, self._deliver, letter)

    async def get(self, timeout: float | None = None) -> Any:
        async with asyncio.timeout(timeout):
            return await self._letters.get()


class LoopTasks(Tasks):
    """For the loop that is running when it is made."""

    awaits = True

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        #: A loop holds its tasks only weakly.
        self._running: dict[object, asyncio.Task[None]] = {}
        self._unbegun: dict[object, Work] = {}

    def mailbox(self) -> Mailbox:
        return _LoopMailbox(self._loop)

    def spawn(self, work: Work) -> Callable[[], object]:
        key = object()
        self._unbegun[key] = work
        _soon(self._loop, self._start, key)
        return lambda: _soon(self._loop, self._cancel, key)

    def _start(self, key: object) -> None:
        task = self._running[key] = self._loop.create_task(self._run(key))
        task.add_done_callback(lambda _: self._end(key))

    async def _run(self, key: object) -> None:
        await self._unbegun.pop(key)()

    def _end(self, key: object) -> None:
        del self._running[key]
        if key in self._unbegun:
            # The program cancelled it before the work could know, and others wait for that work.
            self._start(key)

    def _cancel(self, key: object) -> None:
        self._unbegun.pop(key, None)
        if key in self._running:
            self._running[key].cancel()

    async def settle(self, result: Any) -> Any:
        return await result if inspect.isawaitable(result) else result

    def must_propagate(self, error: BaseException) -> bool:
        if isinstance(error, asyncio.CancelledError):
            task = asyncio.current_task()
            return task is not None and task.cancelling() > 0
        return isinstance(error, (KeyboardInterrupt, SystemExit, GeneratorExit))
