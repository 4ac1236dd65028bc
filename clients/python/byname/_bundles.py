"""Several of a stream's items in one message. grpcio takes far longer over a message than this
client does over a small item."""

import struct

from . import _protocol
from ._errors import Internal
from ._options import Endpoint
from ._transport import Terms

#: What comes before each item: a zero, with which no item can begin, and the item's length.
_PREFIX = struct.Struct(">xI")


def allow_bundles(terms: Terms, endpoint: Endpoint) -> Terms:
    """Unless a bundle could be over the limit on replies, while each of its items is not."""
    if 0 <= endpoint.max_reply_bytes < _protocol.LARGEST_BUNDLE:
        return terms
    timeout, metadata, wait_for_ready, noted = terms
    return timeout, (*metadata, (_protocol.BUNDLES_KEY, "1")), wait_for_ready, noted


def items_in(message: bytes) -> list[bytes]:
    """Of a bundle, or of a message that is one item."""
    if not message.startswith(b"\0"):
        return [message]
    items, end = [], 0
    while (start := end + _PREFIX.size) <= len(message):
        end = start + _PREFIX.unpack_from(message, end)[0]
        items.append(message[start:end])
    if end != len(message):
        raise Internal("a bundle of the stream's items is malformed")
    return items
