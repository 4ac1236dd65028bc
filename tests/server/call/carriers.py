"""One way to make a call for each transport, all with the same interface.

None of them keeps a deadline or a limit of its own, so every outcome is the server's.
"""

import base64
import http.client
import itertools
import urllib.parse
from dataclasses import dataclass, field
from functools import partial
from types import SimpleNamespace

import grpc
from byname.v1.dispatcher_pb2 import CallReply, CallRequest, PipeReply, PipeRequest
from formats import Json, Protobuf, strict_json
from wire import CODES, PATIENCE, Wire, frames, prefixed


@dataclass
class Outcome:
    code: str
    message: str = ""
    not_started: bool = False
    #: The result, or a stream's items.
    values: list = field(default_factory=list)
    metadata: dict = field(default_factory=dict)
    #: An error's, as a pipe or JSON gave them. gRPC's are in the metadata.
    details: list = field(default_factory=list)

    @property
    def result(self):
        assert self.code == "OK", self.message
        [value] = self.values
        return value

    def is_error(self, code, *words):
        assert self.code == code and all(word in self.message for word in words), self
        return True

    def is_refusal(self, code, *words):
        assert self.not_started, self
        return self.is_error(code, *words)


class Carrier:
    """Calls share one connection, unless HTTP/1.1 needs another.

    `head_bytes` and `body_bytes` are the last request's sizes, as the server's limits count them.
    """

    def __init__(self, format_class, server):
        self.server, self.format = server, format_class(server)
        self.is_json = format_class is Json
        self._connect()

    def _connect(self):
        self.wire = Wire(self.server.address)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.wire.socket.close()

    def start(self, name, arguments=None, millis=0, metadata=()):
        """Gives a function that waits for the outcome. Arguments in bytes are sent as they are."""
        if not isinstance(arguments, bytes):
            arguments = self.format.encode(name, arguments or {})
        return self._start(name, arguments, millis, metadata)

    def call(self, *request, **options):
        return self.start(*request, **options)()


class Grpc(Carrier):
    def _open(self, name, *headers):
        return self.wire.open(name, *headers, content_type="application/grpc")

    def _send(self, stream, message, end=True):
        self.body_bytes = len(message)
        return stream.send(prefixed(message), end)

    @staticmethod
    def _ending(stream):
        stream.wait()
        return Outcome(stream.code, stream.message, "byname-not-started" in stream.headers,
                       metadata=stream.headers)


class Typed(Grpc):
    def _start(self, name, arguments, millis, metadata):
        stream = self._open(name, *metadata, *[("grpc-timeout", f"{millis}m")] * (millis > 0),
                            *[("byname-format", "json")] * self.is_json)
        self.head_bytes = stream.head_bytes
        return partial(self._finish, name, self._send(stream, arguments))

    def _finish(self, name, stream):
        outcome = self._ending(stream)
        outcome.values = [self.format.decode(name, message) for message in stream.messages]
        return outcome


class Dispatched(Grpc):
    def _request(self, name, arguments, millis, metadata, tag=0):
        self.head_bytes = sum(len(key) + len(value) + 8 for key, value in metadata)
        return CallRequest(
            tag=tag, name=name, timeout_micros=1000 * millis, **{self.format.name: arguments},
            metadata=[{"key": key, "value": value.encode()} for key, value in metadata])

    def _outcome(self, name, reply):
        message = reply.json.encode() if self.is_json else reply.protobuf
        return Outcome(CODES[reply.code], reply.message, reply.not_started,
                       [] if reply.code else [self.format.decode(name, message)],
                       {entry.key: entry.value.decode() for entry in reply.metadata},
                       list(reply.details))


class Call(Dispatched):
    def _start(self, name, *request):
        message = self._request(name, *request).SerializeToString()
        stream = self._send(self._open("byname.v1.Dispatcher.Call"), message)
        return partial(self._finish, name, stream)

    def _finish(self, name, stream):
        if (ending := self._ending(stream)).code != "OK":
            return ending
        return self._outcome(name, CallReply.FromString(*stream.messages))


class Pipe(Dispatched):
    def _connect(self):
        super()._connect()
        self._stream, self._tags, self._replies = None, itertools.count(1), {}

    def _start(self, name, *request):
        if not self._stream or self._stream.ended:
            self._stream = self._open("byname.v1.Dispatcher.Pipe")
        call = self._request(name, *request, next(self._tags))
        self._send(self._stream, PipeRequest(calls=[call]).SerializeToString(), end=False)
        return partial(self._finish, name, self._stream, call.tag)

    def _finish(self, name, stream, tag):
        def answered():
            for message in stream.messages:
                del stream.received[:5 + len(message)]
                self._replies |= {each.tag: each for each in PipeReply.FromString(message).replies}
            return tag in self._replies or stream.ended

        self.wire.wait_for(answered)
        reply = self._replies.pop(tag, None)
        return self._ending(stream) if reply is None else self._outcome(name, reply)


class Plain:
    def wrap(self, name, arguments):
        return f"/rpc/{name}", arguments

    def read(self, status, headers, body):
        lines = [strict_json(line) for line in body.splitlines()]
        if status == 200 and headers.get("byname-status", "OK") == "OK" and not (
                lines and isinstance(lines[-1], dict) and "error" in lines[-1]):
            return Outcome("OK", values=lines, metadata=headers)
        error = lines.pop()["error"]
        return Outcome(error["status"], error["message"], "not_started" in error, lines, headers,
                       error.get("details", []))


class JsonRpc:
    def wrap(self, name, arguments):
        return "/rpc", b'{"jsonrpc":"2.0","id":1,"method":"%s","params":%s}' % (
            name.encode(), arguments)

    def read(self, _status, headers, body):
        reply = strict_json(body)
        if error := reply.get("error"):
            return Outcome(error["data"]["status"], error["message"],
                           "not_started" in error["data"], [], headers,
                           error["data"].get("details", []))
        return Outcome("OK", values=[reply["result"]], metadata=headers)


class Http(Carrier):
    def __init__(self, dialect, server):
        self.dialect = dialect()
        super().__init__(Json, server)

    def _start(self, name, arguments, millis, metadata):
        path, body = self.dialect.wrap(name, arguments)
        self.body_bytes = len(body)
        headers = [("content-type", "application/json"), ("content-length", str(len(body))),
                   *metadata, *[("byname-timeout", f"{millis}ms")] * (millis > 0)]
        response = self._post(path, headers, body)
        return lambda: self.dialect.read(*response())


class Http2(Http):
    def _post(self, path, headers, body):
        def response():
            return int(stream.wait().headers[":status"]), stream.headers, stream.received

        stream = self.wire.post(path, *headers).send(body, end=True)
        self.head_bytes = stream.head_bytes
        return response


class Http1(Http):
    def _connect(self):
        self._all, self._free = [], []

    def __exit__(self, *_):
        for connection in self._all:
            connection.close()

    def _post(self, path, headers, body):
        def response():
            with connection.getresponse() as answer:
                self._free.append(connection)
                return answer.status, dict(answer.headers), answer.read()

        if not self._free:
            self._all.append(http.client.HTTPConnection(self.server.address, timeout=PATIENCE))
            self._free.append(self._all[-1])
        connection = self._free.pop()
        headers = dict([("host", "localhost"), ("accept-encoding", "identity"), *headers])
        self.head_bytes = len(f"POST {path} HTTP/1.1\r\n\r\n") + sum(
            len(f"{key}: {value}\r\n") for key, value in headers.items())
        connection.request("POST", path, body, headers)
        return response


class Connect(Http1):
    def __init__(self, server):
        Carrier.__init__(self, Protobuf, server)

    def _start(self, name, arguments, millis, metadata):
        streams = not isinstance(self.format.method(name).rpc, grpc.UnaryUnaryMultiCallable)
        self.body_bytes = len(arguments)
        body = prefixed(arguments) if streams else arguments
        response = self._post(self.format.method(name).path, [
            ("content-type", "application/connect+proto" if streams else "application/proto"),
            ("content-length", str(len(body))), *metadata,
            *[("connect-timeout-ms", str(millis))] * (millis > 0)], body)
        return lambda: self._read(name, streams, *response())

    def _read(self, name, streams, status, headers, body):
        metadata = {key.removeprefix("trailer-"): value for key, value in headers.items()}
        messages, error = ([body], None) if status == 200 else ([], strict_json(body))
        if streams:
            *messages, end = (message for _, message in frames(body))
            end = strict_json(end)
            error = end.get("error")
            metadata |= {key: value for key, [value] in end.get("metadata", {}).items()}
        error = error or {"code": "ok", "message": ""}
        return Outcome(
            error["code"].upper().replace("CANCELED", "CANCELLED"), error["message"],
            "byname-not-started" in metadata,
            [self.format.decode(name, message) for message in messages], metadata,
            [SimpleNamespace(type=each["type"], protobuf=base64.b64decode(each["value"] + "=="))
             for each in error.get("details", [])])


class GrpcWeb(Typed):
    def _open(self, name, *headers):
        return self.wire.open(name, *headers, content_type="application/grpc-web")

    def _finish(self, name, stream):
        *messages, end = (message for _, message in frames(stream.wait().received))
        metadata = stream.headers | dict(line.split(":", 1) for line in end.decode().splitlines())
        return Outcome(
            CODES[int(metadata["grpc-status"])],
            urllib.parse.unquote(metadata.get("grpc-message", "")),
            "byname-not-started" in metadata,
            [self.format.decode(name, message) for message in messages], metadata)


#: Each way's name, the server that it reaches, and what makes its carrier from that server.
WAYS = {
    f"{transport}-{carrier.__name__.lower()}-{encoding.name}":
        (transport, partial(carrier, encoding))
    for transport in ("asio", "grpc_host") for carrier in (Typed, Call, Pipe)
    for encoding in (Protobuf, Json)
} | {
    f"{carrier.__name__.lower()}-{dialect.__name__.lower()}-json":
        ("asio", partial(carrier, dialect))
    for carrier in (Http1, Http2) for dialect in (JsonRpc, Plain)
} | {
    "http1-connect-protobuf": ("asio", Connect),
    "http2-grpcweb-protobuf": ("asio", partial(GrpcWeb, Protobuf)),
}
