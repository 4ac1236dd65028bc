"""The parts of byname/v1/dispatcher.proto that this client uses."""

from ._schema import Schema, WireField

LIST = "/byname.v1.Dispatcher/List"
RESOLVE = "/byname.v1.Dispatcher/Resolve"
PIPE = "/byname.v1.Dispatcher/Pipe"

#: Request metadata that makes the server refuse a call whose signature has changed.
ID_KEY = "byname-id"
#: The trailer of a call that never ran.
NOT_STARTED_KEY = "byname-not-started"
#: The trailer of a call that never ran because the server was busy.
OVERLOADED_KEY = "byname-overloaded"
#: Metadata of a pipe whose caller answers pings and keeps within its credit, which is in bytes.
PACED_KEY = "byname-paced"
FIRST_PIPE_CREDIT = 1 << 20

FIELDS: dict[str, list[WireField]] = {
    "ListRequest": [WireField("prefix", 1, "string"), WireField("with_types", 2, "bool")],
    "ListReply": [WireField("services", 1, "ServiceInfo", True)],
    "ServiceInfo": [
        WireField("name", 1, "string"), WireField("doc", 2, "string"),
        WireField("methods", 3, "MethodInfo", True), WireField("built_in", 4, "bool")],
    "ResolveRequest": [WireField("name", 1, "string")],
    "ResolveReply": [WireField("method", 1, "MethodInfo")],
    "MethodInfo": [
        WireField("name", 1, "string"), WireField("id", 2, "uint64"),
        WireField("doc", 3, "string"), WireField("signature", 4, "string"),
        WireField("client_streaming", 5, "bool"), WireField("server_streaming", 6, "bool"),
        WireField("has_outputs", 7, "bool"), WireField("types", 8, "TypeInfo", True),
        WireField("request_type", 9, "uint32"), WireField("reply_type", 10, "uint32")],
    "TypeInfo": [
        WireField("kind", 1, "string"), WireField("name", 2, "string"),
        WireField("doc", 3, "string"), WireField("element", 4, "uint32"),
        WireField("key", 5, "uint32"), WireField("length", 6, "uint64"),
        WireField("fields", 7, "FieldInfo", True),
        WireField("enumerators", 8, "EnumeratorInfo", True)],
    "FieldInfo": [
        WireField("name", 1, "string"), WireField("number", 2, "uint32"),
        WireField("type", 3, "uint32"), WireField("doc", 4, "string"),
        WireField("former_names", 7, "string", True)],
    "EnumeratorInfo": [WireField("name", 1, "string"), WireField("value", 2, "int64")],
    "CallRequest": [
        WireField("tag", 1, "uint64"), WireField("id", 3, "uint64"),
        WireField("protobuf", 4, "bytes")],
    "MetadataEntry": [WireField("key", 1, "string"), WireField("value", 2, "bytes")],
    "CallReply": [
        WireField("tag", 1, "uint64"), WireField("code", 2, "int32"),
        WireField("message", 3, "string"), WireField("not_started", 4, "bool"),
        WireField("protobuf", 5, "bytes"), WireField("metadata", 7, "MetadataEntry", True),
        WireField("overloaded", 8, "bool")],
    "PipeRequest": [
        WireField("calls", 1, "CallRequest", True), WireField("max_reply_bytes", 3, "uint64"),
        WireField("ping", 4, "bool")],
    "PipeReply": [
        WireField("replies", 1, "CallReply", True), WireField("draining", 2, "bool"),
        WireField("credit", 3, "uint64"), WireField("ping", 4, "bool"),
        WireField("next_bytes", 5, "uint64")],
}

_schema = Schema()
for _name, _fields in FIELDS.items():
    _schema.define(_name, _fields)
messages = _schema.build()
