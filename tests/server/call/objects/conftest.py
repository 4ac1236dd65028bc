import contextlib
import json

import grpc
import pytest
from fixture_server import FixtureServer
from object_pipe import Failure, ObjectPipe
from server_process import wait_until


class ObjectServer(FixtureServer):
    def __init__(self, transport, *flags):
        super().__init__(transport, "--objects", "--io-threads", 3, *flags)

    def call(self, name, *arguments, token=None):
        """By the method's own path, so any object is leased."""
        service, _, method = ("test." + name if name.count(".") == 1 else name).rpartition(".")
        metadata = [("byname-format", "json")]
        if token:
            metadata.append(("authorization", f"Bearer {token}"))
        return json.loads(self.send_bytes(f"/{service}/{method}", json.dumps(arguments).encode(),
                                          metadata=metadata))

    def release(self, *references, token=None):
        self.call("byname.v1.Objects.release", references, token=token)

    def pipe(self):
        return ObjectPipe(self.dispatcher)

    def wait_for_alive(self, count, token=None):
        wait_until(lambda: self.call("Probe.alive", token=token) == count)

    def releases(self, cause):
        return self.metric(f'byname_object_releases_total{{cause="{cause}"}}')


@pytest.fixture
def start(transport):
    with contextlib.ExitStack() as servers:
        yield lambda *flags: servers.enter_context(ObjectServer(transport, *flags))


@pytest.fixture
def server(start):
    running = start()
    yield running
    assert running.call("Probe.overlaps") == 0


@pytest.fixture
def pipe(server):
    with server.pipe() as open_pipe:
        yield open_pipe


@pytest.fixture
def refused():
    """Expects a call to fail before it starts, with text that matches."""
    @contextlib.contextmanager
    def expect(pattern):
        with pytest.raises((Failure, grpc.RpcError), match=pattern) as caught:
            yield
        error = caught.value
        assert (error.not_started if isinstance(error, Failure)
                else "byname-not-started" in dict(error.trailing_metadata()))
    return expect
