"""Stubs that are built from server reflection alone, as a stock client builds them."""

import contextlib
import queue

import grpc
import pytest
from google.protobuf import descriptor_pb2, descriptor_pool
from grpc.reflection.v1alpha import reflection_pb2, reflection_pb2_grpc
from message_classes import class_maker

TIMEOUT = 60


def connect(address):
    """A channel with a connection of its own."""
    return grpc.insecure_channel(address, [
        ("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1),
        ("grpc.max_receive_message_length", -1)])


@contextlib.contextmanager
def fails(code, *words):
    """Expects a call to fail with this code, and with these words in its text."""
    with pytest.raises(grpc.RpcError) as caught:
        yield caught
    assert caught.value.code().name == code, caught.value.details()
    for word in words:
        assert word in caught.value.details()


class Outbox:
    """A stream of requests that a test writes one at a time."""

    def __init__(self, *items):
        self._items = queue.SimpleQueue()
        self.send(*items)

    def send(self, *items):
        for item in items:
            self._items.put(item)

    def close(self):
        self._items.put(None)

    def __iter__(self):
        return self

    def __next__(self):
        if (item := self._items.get()) is None:
            raise StopIteration
        return item


class Method:
    def __init__(self, channel, service, proto, message_class):
        self.name = f"{service}.{proto.name}"
        self.path = f"/{service}/{proto.name}"
        self.Request = message_class(proto.input_type)
        self.Reply = message_class(proto.output_type)
        shape = "_".join("stream" if streams else "unary"
                         for streams in (proto.client_streaming, proto.server_streaming))
        self.rpc = getattr(channel, shape)(
            self.path, self.Request.SerializeToString, self.Reply.FromString)

    def __call__(self, /, timeout=TIMEOUT, **fields):
        return self.rpc(self.Request(**fields), timeout=timeout)

    def start(self, timeout=TIMEOUT, **fields):
        return self.rpc.future(self.Request(**fields), timeout=timeout)

    def encode(self, **fields):
        return self.Request(**fields).SerializeToString()


def files_for(channel, symbol):
    request = reflection_pb2.ServerReflectionRequest(file_containing_symbol=symbol)
    stub = reflection_pb2_grpc.ServerReflectionStub(channel)
    [reply] = stub.ServerReflectionInfo(iter([request]), timeout=TIMEOUT)
    return [descriptor_pb2.FileDescriptorProto.FromString(file)
            for file in reply.file_descriptor_response.file_descriptor_proto]


class Stub:
    """One service, from one reflection request and an empty pool. Methods are its attributes."""

    def __init__(self, channel, service):
        files = {file.name: file for file in files_for(channel, service)}
        pool = descriptor_pool.DescriptorPool()

        def add(file):
            for name in file.dependency:
                add(files[name])
            pool.Add(file)

        def message_class(name):
            return make(pool.FindMessageTypeByName(name.lstrip(".")))

        self.file = next(iter(files.values()))
        add(self.file)
        make = class_maker(pool)
        [proto] = (each for each in self.file.service
                   if f"{self.file.package}.{each.name}" == service)
        for method in proto.method:
            setattr(self, method.name, Method(channel, service, method, message_class))
