"""An HTTP/2 client that sends exactly the frames it is told to."""

import struct
from dataclasses import dataclass, field

import hpack
from wire import connect, frames

DATA, HEADERS, RST_STREAM, SETTINGS, PING, GOAWAY = 0, 1, 3, 4, 6, 7
END_STREAM = ACK = 1
END_HEADERS = 4
PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"


@dataclass
class Response:
    header_blocks: list = field(default_factory=list)
    body: bytes = b""
    ended: bool = False

    @property
    def headers(self):
        return self.header_blocks[0]

    @property
    def trailers(self):
        return self.header_blocks[-1]

    @property
    def code(self):
        return int(self.trailers["grpc-status"])

    @property
    def messages(self):
        """Each one's compressed flag and bytes."""
        return frames(self.body)


class RawConnection:
    def __init__(self, address):
        self._socket = connect(address)
        self._input = self._socket.makefile("rb")
        self._encoder, self._decoder = hpack.Encoder(), hpack.Decoder()
        self.responses = {}
        self._socket.sendall(PREFACE)
        self.send(SETTINGS, 0, 0)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._input.close()
        self._socket.close()

    def send(self, kind, flags, stream, payload=b""):
        head = len(payload).to_bytes(3, "big") + struct.pack(">BBI", kind, flags, stream)
        self._socket.sendall(head + payload)

    def open(self, path, headers=None):
        stream = 2 * len(self.responses) + 1
        self.responses[stream] = Response()
        self.send(HEADERS, END_HEADERS, stream, self._encoder.encode({
            ":method": "POST", ":scheme": "http", ":path": path, ":authority": "localhost",
            "te": "trailers", "content-type": "application/grpc", **(headers or {})
        }, huffman=False))
        return stream

    def call(self, path, *frames, headers=None, end=True):
        stream = self.open(path, headers)
        for data in frames:
            self.send(DATA, 0, stream, data)
        if end:
            self.send(DATA, END_STREAM, stream)
        return self.response(stream)

    def response(self, stream):
        while not self.responses[stream].ended:
            assert self.read(), "the server closed the connection"
        return self.responses[stream]

    def read(self):
        """The next frame's kind and payload, or None at the end. It answers no ping."""
        if not (head := self._input.read(9)):
            return None
        kind, flags, stream = struct.unpack(">BBI", head[3:])
        payload = self._input.read(int.from_bytes(head[:3], "big"))
        if kind == SETTINGS and not flags & ACK:
            self.send(SETTINGS, ACK, 0)
        if kind == HEADERS:
            self.responses[stream].header_blocks.append(dict(self._decoder.decode(payload)))
        if kind == DATA:
            self.responses[stream].body += payload
        if kind == RST_STREAM or (kind in (HEADERS, DATA) and flags & END_STREAM):
            self.responses[stream].ended = True
        return kind, payload

    def read_until(self, wanted):
        while (frame := self.read())[0] != wanted:
            pass
        return frame[1]
