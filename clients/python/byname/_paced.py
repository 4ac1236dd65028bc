"""What a batch's pipe and an object pipe share: each is a Pipe stream that keeps to its credit."""

from typing import Any

from . import _protocol
from ._options import Entry
from ._transport import Terms, Transport

#: grpcio spends so long on each message that a smaller one would slow a batch down.
BYTES_A_MESSAGE = 256 << 10


def paced_terms(terms: Terms) -> Terms:
    timeout, metadata, wait_for_ready, noted = terms
    return timeout, (*metadata, (_protocol.PACED_KEY, "1")), wait_for_ready, noted


def reply_limit(transport: Transport) -> int:
    # To gRPC, -1 is no limit.
    return max(transport.endpoint.max_reply_bytes, 0)


def metadata_in(message: Any) -> list[Entry]:
    return [(entry.key, entry.value if entry.key.endswith("-bin") else entry.value.decode())
            for entry in message.metadata]
