"""One byname.v1.Dispatcher.Pipe stream, written and read by a test."""

import itertools
import json

from byname.v1.dispatcher_pb2 import CallRequest, PipeRequest
from reflected import TIMEOUT, Outbox


def by_name(tag, name, *arguments, **fields):
    return CallRequest(tag=tag, name=name, json=json.dumps(arguments), **fields)


class Pipe:
    """As a context manager it checks that the stream ends cleanly, with no reply left over."""

    def __init__(self, server, metadata=()):
        self.outbox = Outbox()
        self.stream = server.dispatcher.Pipe(self.outbox, timeout=TIMEOUT, metadata=metadata)
        self._replies = (reply for batch in self.stream for reply in batch.replies)

    def __enter__(self):
        return self

    def __exit__(self, error, *_):
        self.outbox.close()
        assert error or list(self._replies) == []

    def send(self, *calls, **fields):
        self.outbox.send(PipeRequest(calls=calls, **fields))

    def next(self):
        return next(self._replies)

    def take(self, count):
        return list(itertools.islice(self._replies, count))

    def run(self, *calls):
        """The replies to these calls, in the order of their tags."""
        self.send(*calls)
        return sorted(self.take(len(calls)), key=lambda reply: reply.tag)
