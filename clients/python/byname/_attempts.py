"""A call's deadline, and the pauses between its repeats."""

import time
from typing import Any

from ._errors import Error, Unavailable
from ._method import Method
from ._options import CallOptions
from ._transport import Terms, Transport

#: The pause before each repeat. A stopping server's GOAWAY needs a moment to arrive.
_PAUSES = (0, 0.01, 0.03, 0.1, 0.3, 1, 1, 1)


class Attempts:
    """One deadline over everything that a call takes: resolving, sending and repeating."""

    def __init__(self, options: CallOptions) -> None:
        self.options = options
        self._deadline = None if options.timeout is None else time.monotonic() + options.timeout
        self._repeats = 0

    def time_left(self) -> float | None:
        return None if self._deadline is None else self._deadline - time.monotonic()

    def terms(self, method: Method | None = None) -> Terms:
        """For a call of the method, or else of the Dispatcher."""
        options, left = self.options, self._deadline and self.time_left()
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
        pause, left = _PAUSES[min(self._repeats, len(_PAUSES) - 1)], self.time_left()
        if left is not None and left <= pause:
            return False
        self._repeats += 1
        await transport.sleep(pause)
        return True


async def ask(transport: Transport, path: str, request: Any, attempts: Attempts) -> bytes:
    """Calls a Dispatcher method that only reads, and so can always be repeated."""
    reconnected = False
    while True:
        try:
            return await transport.unary(path, request.SerializeToString(), attempts.terms())
        except Error as error:
            again = isinstance(error, Unavailable) and (error.not_started or not reconnected)
            reconnected = True
            if not ((again or error.overloaded)
                    and await attempts.another(transport, error.overloaded)):
                error.not_started = True
                raise
