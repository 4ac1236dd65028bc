"""Takes grpcurl's command line, as Debian has no grpcurl. libprotobuf reads the JSON against the
descriptors that the server gives, and grpcio makes the call."""

import argparse
import json

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, json_format
from google.protobuf.descriptor_database import DescriptorDatabase
from message_classes import class_maker

import byname

parser = argparse.ArgumentParser()
parser.add_argument("-plaintext", action="store_true", required=True)
parser.add_argument("-d")
parser.add_argument("-H", action="append", default=[], type=lambda line: tuple(line.split(": ")))
parser.add_argument("address")
parser.add_argument("method")
flags = parser.parse_args()
name = flags.method.replace("/", ".")

files = DescriptorDatabase()
with byname.connect(flags.address) as client:
    for file in client.byname.v1.Dispatcher.Resolve(name, True).descriptors:
        files.Add(descriptor_pb2.FileDescriptorProto.FromString(file))
pool = descriptor_pool.DescriptorPool(files)
service, _, method_name = name.rpartition(".")
method = pool.FindServiceByName(service).methods_by_name[method_name]
make = class_maker(pool)

requests = []
rest = flags.d
while rest:
    value, end = json.JSONDecoder().raw_decode(rest)
    requests.append(json_format.ParseDict(value, make(method.input_type)()).SerializeToString())
    rest = rest[end:].lstrip()

with grpc.insecure_channel(flags.address) as channel:
    for reply in channel.stream_stream("/" + flags.method)(iter(requests), metadata=flags.H):
        print(json_format.MessageToJson(make(method.output_type).FromString(reply)))
