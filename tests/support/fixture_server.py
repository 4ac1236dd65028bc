"""The fixture program, with a channel to it and stubs for its services."""

from functools import cached_property

import generated_stubs  # noqa: F401
from byname.v1.dispatcher_pb2_grpc import DispatcherStub
from reflected import TIMEOUT, Stub, connect
from server_process import ServerProcess, wait_until


def service(name):
    return cached_property(lambda server: server.stub(name))


class FixtureServer(ServerProcess):
    calls = service("t.Calls")
    values = service("t.Values")
    streams = service("t.Streams")
    marks = service("t.Marks")
    busy = service("t.Busy")
    device = service("t.Device")
    live = service("t.Live")

    def __init__(self, transport, *flags, memory_room=1 << 30):
        self.hosted = transport == "grpc_host"
        super().__init__("grpc_fixture", *flags, *["--grpc-host"] * self.hosted)
        self._own_channel = connect(self.address)
        self.address = self.wait_for_output(r"Fixture on (\S+)\n")[1]
        self.cap_memory(memory_room)
        self.channel = connect(self.address)
        self.dispatcher = DispatcherStub(self.channel)

    def __exit__(self, *error):
        self.channel.close()
        self._own_channel.close()
        super().__exit__(*error)

    def stub(self, name):
        return Stub(self.channel, name)

    def send_bytes(self, path, request, **options):
        return self.channel.unary_unary(path)(request, timeout=TIMEOUT, **options)

    def count(self, mark):
        return self.marks.get(key=mark).result

    def wait_for(self, mark, count=1):
        wait_until(lambda: self.count(mark) >= count)

    def release(self, key):
        self.marks.set(key=f"{key} go")

    def wait_until_idle(self):
        wait_until(lambda: self.metric("byname_calls_in_flight") == 0)

    @cached_property
    def _host(self):
        return Stub(self._own_channel, "t.Host")

    def metrics_text(self):
        return self._host.metrics().result if self.hosted else super().metrics_text()
