"""Tells when a pipe's server has stopped answering."""

from collections.abc import Callable

from ._errors import Unavailable
from ._transport import Stream, Transport

#: Silence is counted in ticks, so time for which this process was stopped counts as one at most.
_TICKS_TO_PING = 4
#: In bytes a second. A message that may be crossing is given the time that it would take at this.
_SLOWEST_LINK = 16 << 10


class Silence:
    """Pings a server that is quiet for the keepalive, and fails the stream after as long again."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._quiet_ticks = 0
        self._announced = 0
        self._stop_ticking: Callable[[], object] = lambda: None
        #: The size of the largest message that may still be on its way to the server.
        self.largest_sent = 0
        self.gave_up = False

    def watch(self, stream: Stream, ping: Callable[[], None]) -> None:
        keepalive = self._transport.endpoint.keepalive

        def tick() -> None:
            self._quiet_ticks += 1
            quiet = self._quiet_ticks * keepalive / _TICKS_TO_PING
            crossing = (self.largest_sent + self._announced) // _SLOWEST_LINK
            if self._quiet_ticks == _TICKS_TO_PING:
                ping()
            elif quiet >= 2 * keepalive + crossing:
                self.gave_up = True
                stream.fail(
                    Unavailable(f"the server did not answer a keepalive ping in {keepalive:g} s"))

        if keepalive:
            self._stop_ticking = self._transport.every(keepalive / _TICKS_TO_PING, tick)

    def heard(self, next_bytes: int) -> None:
        self._quiet_ticks = 0
        self._announced = next_bytes

    def sent(self, size: int) -> None:
        self.largest_sent = max(self.largest_sent, size)

    def stop(self) -> None:
        self._stop_ticking()
