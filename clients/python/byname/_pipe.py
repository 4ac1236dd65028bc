"""One Pipe stream: its messages, its credit and its pings. It knows calls only as bytes."""

from collections.abc import Callable, Sequence
from typing import Any

from . import _protocol
from ._errors import Unavailable
from ._transport import Stream, Terms, Transport

#: grpcio spends so long on each message that a smaller one would slow a batch down.
_BYTES_A_MESSAGE = 256 << 10
#: The most that a call adds to a message, beside its arguments.
_CALL_OVERHEAD = 32
#: Silence is counted in ticks, so time for which this process was stopped counts as one at most.
_TICKS_TO_PING = 4
#: In bytes a second. A message that may be crossing is given the time that it would take at this.
_SLOWEST_LINK = 16 << 10


class Pipe:
    """Calls are tagged from 0 as they are added. The transport writes them while `read` waits."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._stream: Stream | None = None
        self._put, self._messages = transport.outbox()
        self._batch = self._message()
        self._batch_bytes = 0
        self._credit = _protocol.FIRST_PIPE_CREDIT
        self._unanswered = 0
        #: The sizes of messages that may be on their way, each way.
        self._largest_sent = 0
        self._announced = 0
        self._quiet_ticks = 0
        self._stop_ticking: Callable[[], object] | None = None
        #: How many calls it has taken, and so the next one's tag.
        self.added = 0
        #: Whether it will take more calls.
        self.open = True
        #: Calls with this tag or a later one have not left this process.
        self.first_unsent = 0
        #: Whether it was given up because the server had stopped answering.
        self.silent = False

    def start(self, terms: Terms) -> None:
        """Opens the stream. Calls may be added before this."""
        paced = terms[0], (*terms[1], (_protocol.PACED_KEY, "1")), terms[2], terms[3]
        self._stream = self._transport.exchange(_protocol.PIPE, self._messages, self._take, paced)
        if self.open and (keepalive := self._transport.endpoint.keepalive):
            self._stop_ticking = self._transport.every(keepalive / _TICKS_TO_PING, self._tick)

    def add(self, method_id: int, arguments: bytes) -> bool:
        """Adds a call to the next message. False means that it has to wait for credit."""
        size = len(arguments) + _CALL_OVERHEAD
        if self._batch_bytes + size > _BYTES_A_MESSAGE:
            self._flush()
        if self._batch_bytes == 0 and self._credit <= 0 and self._unanswered > 0:
            return False
        self._batch.calls.add(tag=self.added, id=method_id, protobuf=arguments)
        self._batch_bytes += size
        self.added += 1
        self._unanswered += 1
        return True

    def finish_writing(self) -> None:
        if self.open:
            self._flush()
            self.open = False
            self._put(None)

    async def read(self) -> Sequence[Any] | None:
        """The replies in the next message, or None after the last."""
        self._flush()
        if self._stream is None or (received := await self._stream.read()) is None:
            return None
        self._quiet_ticks = 0
        message = _protocol.messages["PipeReply"].FromString(received)
        self._announced = message.next_bytes
        self._credit += message.credit
        self._unanswered -= len(message.replies)
        if message.draining:
            self.finish_writing()
        if message.ping and self.open:
            self._put((b"", 0))
        replies: Sequence[Any] = message.replies
        return replies

    def close(self) -> None:
        if self._stop_ticking is not None:
            self._stop_ticking()
        if self._stream is not None:
            self._stream.cancel()
        self._put(None)

    def _message(self) -> Any:
        # To gRPC, -1 is no limit.
        limit = max(self._transport.endpoint.max_reply_bytes, 0)
        return _protocol.messages["PipeRequest"](max_reply_bytes=limit)

    def _flush(self) -> None:
        if self._batch_bytes == 0:
            return
        encoded = self._batch.SerializeToString()
        self._credit -= len(encoded)
        self._largest_sent = max(self._largest_sent, len(encoded))
        self._put((encoded, len(self._batch.calls)))
        self._batch, self._batch_bytes = self._message(), 0

    def _take(self, message: tuple[bytes, int], _number: int) -> bytes:
        """The transport is about to write a message, which holds so many calls."""
        encoded, calls = message
        self.first_unsent += calls
        return encoded

    def _tick(self) -> None:
        if not self.open or self._stream is None:
            return
        self._quiet_ticks += 1
        keepalive = self._transport.endpoint.keepalive
        quiet = self._quiet_ticks * keepalive / _TICKS_TO_PING
        crossing = (self._largest_sent + self._announced) // _SLOWEST_LINK
        if self._quiet_ticks == _TICKS_TO_PING:
            self._put((_protocol.messages["PipeRequest"](ping=True).SerializeToString(), 0))
        elif quiet >= 2 * keepalive + crossing:
            self.silent = True
            self._stream.fail(
                Unavailable(f"the server did not answer a keepalive ping in {keepalive:g} s"))
