"""What a test puts between a client and its server. Each listens on loopback only."""

import contextlib
import socket
import socketserver
import struct
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
from byname import _protocol


class Relay(contextlib.ExitStack):
    """Passes on TCP, at `rate` bytes a second each way, and drops it all once it is `silent`."""

    def __init__(self, server_address, rate=None):
        super().__init__()
        self.silent = False
        self.rate = rate
        host, port = server_address.rsplit(":", 1)
        self._server = host, int(port)
        self._ends = [listener := socket.create_server(("127.0.0.1", 0))]
        self.address = f"127.0.0.1:{listener.getsockname()[1]}"
        self._threads = ThreadPoolExecutor(64)
        self._accepting = self._threads.submit(self._accept, listener)
        self.callback(self._stop)

    def _stop(self):
        """A socket is closed only once no thread can use it, as its number is soon reused."""
        for end in self._ends:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
            self._accepting.exception()
        self._threads.shutdown()
        for end in self._ends:
            end.close()

    def _accept(self, listener):
        while True:
            self._ends.append(near := listener.accept()[0])
            self._ends.append(far := socket.create_connection(self._server))
            self._threads.submit(self._pass_on, near, far)
            self._threads.submit(self._pass_on, far, near)

    def _pass_on(self, source, sink):
        while data := source.recv(16 << 10):
            if not self.silent:
                sink.sendall(data)
            time.sleep(len(data) / self.rate if self.rate else 0)
        if not self.silent:
            sink.shutdown(socket.SHUT_WR)


class Proxy(grpc.GenericRpcHandler, contextlib.ExitStack):
    """Passes on gRPC, and answers HTTP/2's pings itself, as a load balancer does.

    It refuses the next `refusals` calls of the program's methods, as an overloaded server would,
    or for good if `overloaded` is false. On a pipe, it does so to whole messages of calls.
    """

    def __init__(self, server_address):
        super().__init__()
        self.refusals = 0
        self.overloaded = True
        self._channel = self.enter_context(
            grpc.insecure_channel(server_address, [("grpc.enable_http_proxy", 0)]))
        server = grpc.server(ThreadPoolExecutor(8), [self],
                             options=[("grpc.http2.max_ping_strikes", 0)])
        self.address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
        server.start()
        self.callback(lambda: server.stop(0).wait())

    def service(self, details):
        return grpc.stream_stream_rpc_method_handler(
            lambda requests, context: self._handle(details.method, requests, context))

    def _handle(self, path, requests, context):
        if self.refusals > 0 and path == _protocol.PIPE:
            yield from self._refuse_batches(requests)
        elif self.refusals > 0 and path != _protocol.RESOLVE:
            self.refusals -= 1
            keys = [_protocol.NOT_STARTED_KEY] + [_protocol.OVERLOADED_KEY] * self.overloaded
            context.set_trailing_metadata([(key, "1") for key in keys])
            context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, "no room")
        else:
            yield from self._pass_on(path, requests, context)

    def _refuse_batches(self, requests):
        self.refusals -= 1
        for request in requests:
            reply = _protocol.messages["PipeReply"](draining=True)
            for call in reversed(_protocol.messages["PipeRequest"].FromString(request).calls):
                reply.replies.add(tag=call.tag, code=8, message="no room", not_started=True,
                                  overloaded=self.overloaded)
            yield reply.SerializeToString()

    def _pass_on(self, path, requests, context):
        def until_cancelled():
            with contextlib.suppress(grpc.RpcError):
                yield from requests

        metadata = [entry for entry in context.invocation_metadata() if entry.key != "user-agent"]
        call = self._channel.stream_stream(path)(until_cancelled(), metadata=metadata)
        context.add_callback(call.cancel)
        try:
            yield from call
        except grpc.RpcError as failure:
            context.set_trailing_metadata(failure.trailing_metadata())
            context.abort(failure.code(), failure.details())


class NameServer(contextlib.ExitStack):
    """DNS that denies every name until `knows` is set, and then gives 127.0.0.1 for each."""

    def __init__(self):
        super().__init__()
        self.knows = False
        self.denials = 0
        server = self.enter_context(socketserver.UDPServer(("127.0.0.1", 0), self._answer))
        self.address = f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        self.callback(server.shutdown)

    def _answer(self, request, asker, _):
        query, listener = request
        question = query[12:query.index(0, 12) + 5]
        knows = self.knows
        has_answer = knows and question.endswith(b"\0\1\0\1")
        header = struct.pack("!5H", 0x8180 if knows else 0x8183, 1, has_answer, 0, 0)
        answer = struct.pack("!3HIH4B", 0xC00C, 1, 1, 0, 4, 127, 0, 0, 1)
        listener.sendto(query[:2] + header + question + answer * has_answer, asker)
        self.denials += not knows
