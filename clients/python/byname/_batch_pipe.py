"""A batch's Pipe stream: its messages, its credit and its pings. It knows calls only as bytes."""

from collections.abc import Sequence
from typing import Any

from . import _protocol
from ._paced import BYTES_A_MESSAGE, paced_terms, reply_limit
from ._silence import Silence
from ._transport import Stream, Terms, Transport

#: The most that a call adds to a message, beside its arguments.
_CALL_OVERHEAD = 32


class BatchPipe:
    """Calls are tagged from 0 as they are added. The transport writes them while `read` waits."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._stream: Stream | None = None
        self._put, self._messages = transport.feed()
        self._batch = self._message()
        self._batch_bytes = 0
        self._credit = _protocol.FIRST_PIPE_CREDIT
        self._unanswered = 0
        self.silence = Silence(transport)
        #: How many calls it has taken, and so the next one's tag.
        self.added = 0
        #: Whether it will take more calls.
        self.open = True
        #: Calls with this tag or a later one have not left this process.
        self.first_unsent = 0

    def start(self, terms: Terms) -> None:
        """Opens the stream. Calls may be added before this."""
        self._stream = self._transport.exchange(_protocol.PIPE, self._messages, self._take,
                                                paced_terms(terms))
        if self.open:
            ping = _protocol.messages["PipeRequest"](ping=True).SerializeToString()
            self.silence.watch(self._stream, lambda: self._put((ping, 0)))

    def add(self, method_id: int, arguments: bytes) -> bool:
        """Adds a call to the next message. False means that it has to wait for credit."""
        size = len(arguments) + _CALL_OVERHEAD
        if self._batch_bytes + size > BYTES_A_MESSAGE:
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
            self.silence.stop()
            self._put(None)

    async def read(self) -> Sequence[Any] | None:
        """The replies in the next message, or None after the last."""
        self._flush()
        if self._stream is None or (received := await self._stream.read()) is None:
            return None
        message = _protocol.messages["PipeReply"].FromString(received)
        self.silence.heard(message.next_bytes)
        self._credit += message.credit
        self._unanswered -= len(message.replies)
        if message.draining:
            self.finish_writing()
        if message.ping and self.open:
            self._put((b"", 0))
        replies: Sequence[Any] = message.replies
        return replies

    def close(self) -> None:
        self.silence.stop()
        if self._stream is not None:
            self._stream.cancel()
        self._put(None)

    def _message(self) -> Any:
        return _protocol.messages["PipeRequest"](max_reply_bytes=reply_limit(self._transport))

    def _flush(self) -> None:
        if self._batch_bytes == 0:
            return
        encoded = self._batch.SerializeToString()
        self._credit -= len(encoded)
        self.silence.sent(len(encoded))
        self._put((encoded, len(self._batch.calls)))
        self._batch, self._batch_bytes = self._message(), 0

    def _take(self, message: tuple[bytes, int], _number: int) -> bytes:
        """The transport is about to write a message, which holds so many calls."""
        encoded, calls = message
        self.first_unsent += calls
        return encoded
