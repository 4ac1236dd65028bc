"""Runs the callbacks that a server calls, in their order."""

import collections
import contextvars
import dataclasses
import logging
import threading
import traceback
from collections.abc import Callable
from typing import Any

from ._errors import Code, Error
from ._references import Function
from ._tasks import Tasks, Work

_log = logging.getLogger("byname")
_LONGEST_MESSAGE = 4000


class Lane:
    """Callbacks with no result run here one at a time, and what came after one waits for it."""

    def __init__(self, tasks: Tasks) -> None:
        self._tasks = tasks
        self._changing = threading.Lock()
        #: The first is running.
        self._queue = collections.deque[Work]()
        #: Callbacks with a result that have yet to start.
        self._questions = collections.deque[Work]()
        #: Whether the running callback has made a call.
        self._calling = False

    @property
    def busy(self) -> bool:
        return bool(self._queue)

    def run(self, work: Work) -> None:
        with self._changing:
            self._queue.append(work)
            if len(self._queue) > 1:
                return
        self._tasks.spawn(self._drain)

    def then(self, action: Callable[..., None], *args: Any) -> None:
        """Does something brief, once the callbacks so far have run."""
        async def work() -> None:
            action(*args)

        with self._changing:
            if self._queue:
                return self._queue.append(work)
        action(*args)

    def ask(self, work: Work) -> None:
        """Starts a callback that has a result. Nothing waits for it."""
        self._questions.append(work)
        if self._calling:
            self._start_questions(len(self._questions))
        else:
            self.then(self._start_questions, 1)

    def note_call(self) -> None:
        """The call may need a method to end that waits for an answer, so those wait no longer."""
        self._calling = True
        self._start_questions(len(self._questions))

    def _start_questions(self, most: int) -> None:
        with self._changing:
            due = [self._questions.popleft() for _ in range(min(most, len(self._questions)))]
        for work in due:
            self._tasks.spawn(work)

    async def _drain(self) -> None:
        while True:
            await self._queue[0]()
            with self._changing:
                self._calling = False
                self._queue.popleft()
                if not self._queue:
                    return


@dataclasses.dataclass
class Invocation:
    """One run of a callback."""

    pipe: Any
    function: Function
    #: The server waits for an answer with this tag, unless it is 0.
    tag: int
    lane: Lane
    tasks: Tasks
    finished: bool = False

    async def run(self, arguments: Any) -> bytes | BaseException:
        """Gives the encoded result, or what went wrong. `arguments` may be an error already."""
        token = current.set(self)
        try:
            if isinstance(arguments, Error):
                raise arguments
            result = await self.tasks.settle(self.function.run(*arguments))
            return self.function.encode_result(result) if self.tag else b""
        except BaseException as error:
            if self.tasks.must_propagate(error):
                raise
            if self.tag == 0:
                _log.exception("a callback with no result raised, and its call goes on")
            return error
        finally:
            self.finished = True
            current.reset(token)


#: Nearly always None, which is quicker to see than to ask `running`.
current = contextvars.ContextVar[Invocation | None]("byname callback", default=None)


def running() -> Invocation | None:
    """The callback that this code is part of. A task that it began may outlive it."""
    invocation = current.get()
    return None if invocation is None or invocation.finished else invocation


def status_of(error: BaseException) -> tuple[int, str]:
    """What the server is told of a callback's exception."""
    if isinstance(error, Error):
        code, text = error.code, str(error.message)
    else:
        code, text = Code.UNKNOWN, "".join(traceback.format_exception_only(type(error), error))
    return code, text.strip()[:_LONGEST_MESSAGE].encode(errors="replace").decode()
