"""A paced pipe that speaks JSON, for tests of objects, callbacks and streams on the wire."""

import collections
import itertools
import json
import queue
import threading
import uuid

import grpc
from byname.v1.dispatcher_pb2 import CallbackReply, CallRequest, PipeRequest
from reflected import TIMEOUT, Outbox
from wire import CODES


def new_reference():
    return uuid.uuid4().hex


class Failure(Exception):
    def __init__(self, reply):
        super().__init__(f"{CODES[reply.code]}: {reply.message}")
        self.not_started = reply.not_started


class ObjectPipe:
    """It answers pings by itself. All else that comes is kept, in order, in `events`."""

    def __init__(self, dispatcher, metadata=()):
        self.outbox, self.events = Outbox(), queue.SimpleQueue()
        self.stream = dispatcher.Pipe(self.outbox, metadata=[("byname-paced", "1"), *metadata])
        self.answers_pings = True
        self._tags, self._aside = itertools.count(1), collections.defaultdict(collections.deque)
        threading.Thread(target=self._read, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stream.cancel()
        self.outbox.close()

    def _read(self):
        try:
            for message in self.stream:
                if message.ping and self.answers_pings:
                    self.send()
                for kind in ("callbacks", "streams", "replies", "dropped_callbacks"):
                    for each in getattr(message, kind):
                        self.events.put((kind, each))
        except grpc.RpcError as error:
            self.events.put(("end", error))

    def send(self, *calls, **fields):
        self.outbox.send(PipeRequest(calls=calls, **fields))

    def request(self, name, *arguments, **fields):
        return CallRequest(tag=next(self._tags), name="test." + name, json=json.dumps(arguments),
                           **fields)

    def start(self, name, *arguments, **fields):
        request = self.request(name, *arguments, **fields)
        self.send(request)
        return request.tag

    def next(self, kind, tag=None):
        """The next event of a kind. Others wait until they are asked for."""
        while not self._aside[kind, tag]:
            seen, event = self.events.get(timeout=TIMEOUT)
            self._aside[seen, event.tag if seen in ("replies", "streams") else None].append(event)
        return self._aside[kind, tag].popleft()

    def result(self, tag):
        reply = self.next("replies", tag)
        if reply.code:
            raise Failure(reply)
        return json.loads(reply.json) if reply.json else None

    def call(self, name, *arguments, **fields):
        return self.result(self.start(name, *arguments, **fields))

    def answer(self, callback, value):
        self.send(callback_replies=[CallbackReply(tag=callback.tag, json=json.dumps(value))])
