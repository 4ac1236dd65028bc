"""An HTTP/2 client whose every frame a test can control. Its calls are gRPC, in JSON."""

import contextlib
import http.client
import json
import select
import socket
import struct
import time
import urllib.parse

import h2.config
import h2.connection
import h2.events
import h2.exceptions
import h2.settings
from grpc import StatusCode
from server_process import PATIENCE

CODES = {code.value[0]: code.name for code in StatusCode}
#: How gRPC reads the error codes of RST_STREAM.
RESETS = {7: "UNAVAILABLE", 8: "CANCELLED", 11: "RESOURCE_EXHAUSTED"}


def connect(address, source=None):
    host, _, port = address.rpartition(":")
    plain = socket.create_connection((host, int(port)), PATIENCE, source)
    plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return plain


def post(address, path, body, token=None, tls=None):
    """The status and the text of the answer to JSON over HTTP/1.1."""
    web = (http.client.HTTPSConnection(address, timeout=PATIENCE, context=tls) if tls
           else http.client.HTTPConnection(address, timeout=PATIENCE))
    identity = {"authorization": f"Bearer {token}"} if token else {}
    web.request("POST", path, json.dumps(body), {"content-type": "application/json", **identity})
    with web.getresponse() as response:
        return response.status, response.read().decode()


def request_head(path, length, *lines):
    """What goes before a JSON body in HTTP/1.1."""
    return "\r\n".join([f"POST {path} HTTP/1.1", "Host: localhost",
                        "content-type: application/json", f"content-length: {length}", *lines,
                        "", ""]).encode()


def varint(number):
    return bytes([number & 127 | 128]) + varint(number >> 7) if number > 127 else bytes([number])


def prefixed(message, flags=0):
    return struct.pack(">BI", flags, len(message)) + message


def frames(body):
    """The flags and the message of each, in a body that has ended."""
    found = []
    while body:
        flags, size = struct.unpack(">BI", body[:5])
        found.append((flags, bytes(body[5:5 + size])))
        assert len(body) >= 5 + size
        body = body[5 + size:]
    return found


def framed(arguments):
    return prefixed(json.dumps(arguments).encode())


def read_to_end(peer):
    return b"".join(iter(lambda: peer.recv(65536), b""))


class Stream:
    def __init__(self, wire, number):
        self.wire, self.number = wire, number
        self.code, self.message, self.headers = None, "", {}
        self.received, self.ended = bytearray(), False

    def send(self, data, end=False):
        """Stops early if the server answers first."""
        h2, data = self.wire.h2, memoryview(data)
        while not self.ended:
            room = min(h2.local_flow_control_window(self.number), h2.max_outbound_frame_size)
            if room <= 0 and (data or room < 0):
                self.wire.wait_for(
                    lambda: self.ended or h2.local_flow_control_window(self.number) > 0)
                continue
            h2.send_data(self.number, bytes(data[:room]), end_stream=end and len(data) <= room)
            data = data[room:]
            if not data:
                break
            self.wire.pump(0)
        self.wire.flush()
        return self

    @property
    def messages(self):
        found, rest = [], memoryview(bytes(self.received))
        while len(rest) >= 5 and len(rest) >= (end := 5 + struct.unpack(">I", rest[1:5])[0]):
            found.append(bytes(rest[5:end]))
            rest = rest[end:]
        return found

    @property
    def replies(self):
        return [json.loads(message) for message in self.messages]

    def wait(self):
        self.wire.wait_for(lambda: self.ended)
        return self

    @property
    def result(self):
        assert self.wait().code == "OK", self.message
        reply = self.replies[0]
        return reply["result"] if isinstance(reply, dict) and "result" in reply else reply


class Wire:
    """One HTTP/2 connection. Unless `reads`, it never gives its flow-control window back."""

    def __init__(self, address, token=None, tls=None, reads=True):
        self.socket = connect(address)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_hostname="localhost")
        self.token = token
        self.streams, self.goaways, self.closed = {}, [], False
        self.h2 = h2.connection.H2Connection(h2.config.H2Configuration(header_encoding="latin-1"))
        self.h2.initiate_connection()
        self.h2.increment_flow_control_window(1 << 30)
        if reads:
            self.read_on()
        self.flush()

    def read_on(self):
        self.h2.update_settings({h2.settings.SettingCodes.INITIAL_WINDOW_SIZE: 1 << 30})

    def post(self, path, *headers):
        """Opens a stream. Its `head_bytes` is the size of the headers as HTTP/2 counts it."""
        number = self.h2.get_next_available_stream_id()
        token = [("authorization", f"Bearer {self.token}")] if self.token else []
        head = [(":method", "POST"), (":scheme", "http"), (":authority", "localhost"),
                (":path", path), *token, *headers]
        self.h2.send_headers(number, head)
        stream = self.streams[number] = Stream(self, number)
        stream.head_bytes = sum(len(key) + len(value) + 32 for key, value in head)
        return stream

    def open(self, name, *headers, content_type=None):
        form = [("content-type", content_type)] if content_type else [
            ("content-type", "application/grpc"), ("byname-format", "json")]
        return self.post("/" + "/".join(name.rsplit(".", 1)), ("te", "trailers"), *form, *headers)

    def start(self, method, /, *headers, **arguments):
        return self.open(method, *headers).send(framed(arguments), end=True)

    def call(self, method, /, *headers, **arguments):
        return self.start(method, *headers, **arguments).wait()

    def flush(self):
        try:
            self.socket.sendall(self.h2.data_to_send())
        except OSError:
            pass  # The next read finds that it is closed.

    def wait_for(self, condition):
        end = time.monotonic() + PATIENCE
        while not condition():
            assert not self.closed, "the connection closed"
            assert time.monotonic() < end, "the condition never came true"
            self.pump(0.02)

    def pump(self, seconds):
        self.flush()
        if not select.select([self.socket], [], [], seconds)[0]:
            return
        try:
            data = self.socket.recv(1 << 20)
        except OSError:
            data = b""
        self.closed = not data
        # h2 would take no frame after a GOAWAY, so it never sees one.
        self.h2.incoming_buffer.add_data(data)
        self.h2.incoming_buffer.max_frame_size = self.h2.max_inbound_frame_size
        for frame in self.h2.incoming_buffer:
            if frame.type == 7:
                self.goaways.append(frame.last_stream_id)
                continue
            # At a deadline, grpc++ may end a stream twice.
            with contextlib.suppress(h2.exceptions.StreamClosedError):
                for event in self.h2._receive_frame(frame):
                    self._take(event)
        self.flush()

    def _take(self, event):
        stream = self.streams.get(getattr(event, "stream_id", 0))
        if isinstance(event, h2.events.DataReceived):
            stream.received += event.data
        elif isinstance(event, (h2.events.ResponseReceived, h2.events.TrailersReceived)):
            stream.headers.update(event.headers)
            if "grpc-status" in stream.headers:
                stream.code = CODES[int(stream.headers["grpc-status"])]
                stream.message = urllib.parse.unquote(stream.headers.get("grpc-message", ""))
        elif isinstance(event, h2.events.StreamReset) and stream.code is None:
            stream.code = RESETS.get(event.error_code, "INTERNAL")
        if isinstance(event, (h2.events.StreamEnded, h2.events.StreamReset)):
            stream.ended = True
