"""Sends a batch on the object pipe, where a call may use an object that has yet to be made."""

import itertools
import secrets

from . import _protocol
from ._attempts import Attempts
from ._calls import Caller, Known
from ._errors import Error, NotFound
from ._pending import UNANSWERED, Pending
from ._pipe_call import PipeCall
from ._references import Reference

_chain_numbers = itertools.count(1)


class Chain:
    """One round of a batch's calls. They start in the order in which they are added."""

    def __init__(self, caller: Caller, attempts: Attempts) -> None:
        self._caller = caller
        self._attempts = attempts
        self._number = next(_chain_numbers)
        self._unanswered: dict[Pending, PipeCall] = {}
        #: The calls that were given a reference in advance.
        self._makers: dict[str, Pending] = {}
        self._unchecked_bytes = 0

    async def add(self, pending: Pending, known: Known) -> None:
        method = known.method
        try:
            cargo = known.load(pending._request, self._caller.transport.tasks.awaits)
            call = self._caller.pipes.new_call(method, cargo, self._attempts)
        except Error as error:
            pending._outcome = error
            return
        last = next(reversed(self._unanswered.values()), call)
        if last.pipe is not call.pipe:
            # The server orders calls, and knows of their promises, only within one pipe.
            await self.finish()
            return await self.add(pending, known)
        call.chain = self._number
        if method.result_class is not None:
            call.promise = pending._promise = Reference(
                secrets.token_hex(16), method.result_class, call.pipe, call.maker)
            call.promise.awaited_tag = call.tag
            self._makers[call.promise.text] = pending
        self._unchecked_bytes += len(cargo.data)
        if self._unchecked_bytes > _protocol.FIRST_PIPE_CREDIT:
            self._unchecked_bytes, call.room = 0, call.pipe.tasks.mailbox()
        pending._outcome = UNANSWERED
        self._unanswered[pending] = call
        call.pipe.start(call)
        if call.room is not None:
            try:
                # No more is encoded until this has been written, so the batch is never held twice.
                await call.room.get(call.time_left())
            except TimeoutError:
                pass

    async def finish(self) -> None:
        """Gives each call its outcome."""
        for pending, call in self._unanswered.items():
            try:
                pending._outcome = await call.result()
            except NotFound as error:
                pending._outcome = error.not_started and self._broken_link(call) or error
            except Error as error:
                pending._outcome = error
            pending._promise, pending.metadata = None, call.metadata
        self._unanswered.clear()

    def abandon(self) -> None:
        for pending, call in self._unanswered.items():
            pending._promise = None
            call.cancel()

    def _broken_link(self, call: PipeCall) -> Error | None:
        makers = filter(None, (self._makers.get(each.text) for each in call.cargo.references))
        return next(filter(None, map(Pending._error_for_dependents, makers)), None)
