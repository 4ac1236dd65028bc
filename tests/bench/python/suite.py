"""The Python client beside a generated stub, against one server.

Both sides do the same work: plain Python values in, and every value of the reply read out.
"""

import dataclasses
import importlib
import operator
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import grpc
import numpy
from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet
from harness import LOAD_CORE, ROOT, Server, program, report

sys.path.insert(0, str(ROOT / "clients/python"))
byname = importlib.import_module("byname")


def generate_stub(channel, folder):
    """Runs protoc on the server's own descriptors. Gives the stub, and a request class by name."""
    def protoc(*arguments):
        subprocess.run(["protoc", f"--python_out={folder}", *arguments], check=True)

    sys.path.insert(0, folder)
    protoc("-I", ROOT / "proto/byname/v1", "dispatcher.proto")
    dispatcher = importlib.import_module("dispatcher_pb2")
    request = dispatcher.ResolveRequest(name="work.Bench.add", with_descriptors=True)
    reply = channel.unary_unary("/byname.v1.Dispatcher/Resolve")(request.SerializeToString())
    files = list(map(FileDescriptorProto.FromString,
                     dispatcher.ResolveReply.FromString(reply).descriptors))
    Path(folder, "set").write_bytes(FileDescriptorSet(file=files).SerializeToString())
    protoc(f"--descriptor_set_in={folder}/set", f"--grpc_out={folder}",
           f"--plugin=protoc-gen-grpc={shutil.which('grpc_python_plugin')}",
           *(file.name for file in files))
    module = files[0].name.removesuffix(".proto").replace("/", ".")
    messages = importlib.import_module(module + "_pb2")
    methods = messages.DESCRIPTOR.services_by_name["Bench"].methods
    return (importlib.import_module(module + "_pb2_grpc").BenchStub(channel),
            {method.name: getattr(messages, method.input_type.name) for method in methods})


def microseconds(*sides, calls, rounds=15):
    """Each side's median time. The sides take turns, so that drift falls on all alike."""
    times = [[] for _ in sides]
    for _ in range(rounds):
        for side, taken in zip(sides, times):
            start = time.perf_counter()
            for _ in range(calls):
                side()
            taken.append((time.perf_counter() - start) / calls * 1e6)
    return map(statistics.median, times)


def read_items(items):
    return [(item.sku, item.count, item.price, item.gift) for item in items]


def read_order(order):
    who, where = order.customer, order.shipping
    return (order.id, order.state, order.placed_at, (who.id, who.name, who.email, who.member),
            (where.street, where.city, where.postcode, where.country), read_items(order.items),
            order.tags[:], order.note, order.total)


read_scalars = operator.attrgetter("id", "offset", "count", "mask", "ratio", "weight", "enabled",
                                   "stamp")

# A name, a label, calls a round, and how a stub's user reads the whole reply.
WORKLOADS = [
    ("scalars", "8 scalars", 100, read_scalars),
    ("text", "1 KiB of text", 100, lambda reply: reply.text),
    ("order", "a nested order", 100, read_order),
    ("items", "1,000 structs", 10, lambda reply: read_items(reply.items)),
    ("counts", "a map of 10,000", 2, lambda reply: dict(reply.counts)),
    ("doubles", "100,000 doubles", 2, lambda reply: reply.values[:]),
    ("blob_1m", "1 MiB of bytes", 10, lambda reply: reply.data),
    ("blob_3m", "3 MiB of bytes", 3, lambda reply: reply.data),
]


def compare_add(client, stub, requests):
    add_request = requests["add"]

    def ours():
        assert client.work.Bench.add(40, 2) == 42

    def theirs():
        assert stub.add(add_request(a=40, b=2)).result == 42

    def batched():
        with client.batch() as batch:
            calls = [batch.work.Bench.add(40, 2) for _ in range(2000)]
        assert all(call.result() == 42 for call in calls)

    def overlapped():
        calls = [stub.add.future(add_request(a=40, b=2)) for _ in range(2000)]
        assert all(call.result().result == 42 for call in calls)

    report("One blocking add", *microseconds(ours, theirs, calls=20, rounds=300), "µs",
           at_most=1.2, note="generated Python stub")
    report("An add among 2,000", *(t / 2000 for t in microseconds(batched, overlapped, calls=1)),
           "µs", note="a batch beside the stub's futures")


def compare_echo(client, stub, requests, name, label, calls, read):
    sample = client.work.Bench[f"sample_{name}"]()
    value = dataclasses.asdict(sample)
    echo, stub_echo = client.work.Bench[f"echo_{name}"], getattr(stub, f"echo_{name}")

    def theirs():
        return read(stub_echo(requests[f"echo_{name}"](value=value)))

    assert echo(value) == sample and theirs() == read(sample)
    report(f"Echo {label}", *microseconds(lambda: echo(value), theirs, calls=calls), "µs")


def compare_stream(client, stub, requests):
    def ours():
        return read_items(client.work.Bench.stream_items())

    def theirs():
        return read_items(stub.stream_items(requests["stream_items"]()))

    items = ours()
    assert items == theirs()
    report("An item of a stream", *(t / len(items) for t in microseconds(ours, theirs, calls=1)),
           "µs", at_most=1 / 2, note=f"among {len(items):,} structs")


def compare_array(client):
    matrix = numpy.random.default_rng(1).random((512, 768))
    data, bench = matrix.tobytes(), client.work.Bench
    assert (bench.echo_array(matrix) == matrix).all() and bench.echo_bytes(data) == data
    report("Echo a NumPy array of 3 MiB",
           *microseconds(lambda: bench.echo_array(matrix), lambda: bench.echo_bytes(data), calls=5),
           "µs", at_most=1.5, note="as many bytes, through the same client")


def main():
    with (Server(program("python_bench_server"), "--listen", "{}") as server,
          tempfile.TemporaryDirectory() as folder,
          byname.connect(server.address) as client,
          grpc.insecure_channel(server.address) as channel):
        stub, requests = generate_stub(channel, folder)
        compare_add(client, stub, requests)
        for workload in WORKLOADS:
            compare_echo(client, stub, requests, *workload)
        compare_stream(client, stub, requests)
        compare_array(client)


cores = os.sched_getaffinity(0)
os.sched_setaffinity(0, {LOAD_CORE})
try:
    main()
finally:
    os.sched_setaffinity(0, cores)
