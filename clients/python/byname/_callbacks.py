"""Runs the callbacks that a server calls, in their order."""

import collections
import contextvars
import dataclasses
import logging
import threading
import traceback
import weakref
from collections.abc import Callable
from typing import Any

from ._errors import Cancelled, Code, Error, ResourceExhausted
from ._references import Function
from ._tasks import Tasks, Work

_log = logging.getLogger("byname")
_LONGEST_MESSAGE = 4000
#: The most credit that a lane gives back for callbacks that have yet to run.
_MOST_ADVANCE = 8 << 20


class Permit:
    """The callbacks that one call gave start only until this is revoked."""

    revoked = False


class Lane:
    """Callbacks with no result run here one at a time, and what came after one waits for it."""

    def __init__(self, tasks: Tasks, repay: Callable[[int], None]) -> None:
        """`repay` gives the server back its credit for callbacks."""
        self._tasks = tasks
        self._repay = repay
        self._changing = threading.Lock()
        #: Each with the credit that it took. The first is running.
        self._queue = collections.deque[tuple[Work, int]]()
        #: Of that credit, what is still owed, and what has been given back early.
        self._owed = 0
        self._advance = 0
        #: Callbacks with a result that have yet to start.
        self._questions = collections.deque[Work]()
        #: Whether the running callback has made a call.
        self._calling = False
        #: Those of its calls that need credit for callbacks of their own.
        self._borrowers: weakref.WeakSet[Any] | None = None

    @property
    def busy(self) -> bool:
        return bool(self._queue)

    def run(self, work: Work, cost: int) -> None:
        with self._changing:
            self._queue.append((work, cost))
            self._owed += cost
            is_first = len(self._queue) == 1
        if is_first:
            self._tasks.spawn(self._drain)
        elif self._calling:
            self._repay_early()

    def then(self, action: Callable[..., None], *args: Any) -> None:
        """Does something brief, once the callbacks so far have run."""
        async def work() -> None:
            action(*args)

        with self._changing:
            if self._queue:
                return self._queue.append((work, 0))
        action(*args)

    def ask(self, work: Work) -> None:
        """Starts a callback that has a result. Nothing waits for it."""
        self._questions.append(work)
        if self._calling:
            self._start_questions(len(self._questions))
        else:
            self.then(self._start_questions, 1)

    def note_call(self) -> None:
        """The running callback's call may need a method to end that waits for an answer, or for
        credit. So neither waits for this callback any longer."""
        self._calling = True
        self._start_questions(len(self._questions))
        self._repay_early()

    def note_borrower(self, call: Any) -> None:
        """It fails if this lane keeps the credit that it needs, as nothing else would end it."""
        with self._changing:
            self._borrowers = self._borrowers or weakref.WeakSet()
            self._borrowers.add(call)
        self._repay_early()

    def _repay_early(self) -> None:
        with self._changing:
            early = min(self._owed, _MOST_ADVANCE - self._advance)
            self._owed -= early
            self._advance += early
            starved = list(self._borrowers or ()) if self._owed else []
        if early:
            self._repay(early)
        for call in starved:
            call.fail(ResourceExhausted(
                "too many callbacks are waiting for the one that made this call to return"))

    def _start_questions(self, most: int) -> None:
        with self._changing:
            due = [self._questions.popleft() for _ in range(min(most, len(self._questions)))]
        for work in due:
            self._tasks.spawn(work)

    async def _drain(self) -> None:
        while True:
            try:
                await self._queue[0][0]()
            except BaseException:
                # This task was cancelled, but the rest still have to run.
                if self._step():
                    self._tasks.spawn(self._drain)
                raise
            if not self._step():
                return

    def _step(self) -> bool:
        """Drops the first, which has run, and says whether there are more."""
        with self._changing:
            self._calling, self._borrowers = False, None
            cost = self._queue.popleft()[1]
            due = max(cost - self._advance, 0)
            self._advance -= cost - due
            self._owed -= due
            if due:
                self._repay(due)
            return bool(self._queue)


@dataclasses.dataclass
class Invocation:
    """One run of a callback."""

    pipe: Any
    function: Function
    permit: Permit
    #: The server waits for an answer with this tag, unless it is 0.
    tag: int
    lane: Lane
    tasks: Tasks
    finished: bool = False

    async def run(self, arguments: Any) -> bytes | BaseException:
        """Gives the encoded result, or what went wrong. `arguments` may be an error already."""
        if self.permit.revoked or self.pipe.closed:
            return Cancelled("the call that gave the callback was cancelled")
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


def note_call() -> None:
    """For every call, on a pipe or not, that a callback may be making."""
    if (invocation := running()) is not None and invocation.tag == 0:
        invocation.lane.note_call()


def status_of(error: BaseException) -> tuple[int, str]:
    """What the server is told of a callback's exception."""
    if isinstance(error, Error):
        code, text = error.code, str(error.message)
    else:
        code, text = Code.UNKNOWN, "".join(traceback.format_exception_only(type(error), error))
    return code, text.strip()[:_LONGEST_MESSAGE].encode(errors="replace").decode()
