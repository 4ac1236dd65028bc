"""The parts of byname/v1/dispatcher.proto that this client uses."""

from ._schema import Schema, WireField

LIST = "/byname.v1.Dispatcher/List"
RESOLVE = "/byname.v1.Dispatcher/Resolve"
RESOLVE_DETAIL = "/byname.v1.Dispatcher/ResolveDetail"
PIPE = "/byname.v1.Dispatcher/Pipe"
RENEW = "/byname.v1.Objects/renew"

#: Request metadata that makes the server refuse a call whose signature has changed.
ID_KEY = "byname-id"
#: The trailer of a call that never ran.
NOT_STARTED_KEY = "byname-not-started"
#: The trailer of a call that never ran because the server was busy.
OVERLOADED_KEY = "byname-overloaded"
#: The trailer with an error's details, which is a google.rpc.Status.
DETAILS_KEY = "grpc-status-details-bin"
#: Metadata with the object on which to call a method that reads a stream.
SELF_KEY = "byname-self"
#: Metadata that lets the server put several of a stream's items in one message, up to this size.
BUNDLES_KEY = "byname-bundles"
LARGEST_BUNDLE = 64 << 10
#: Metadata of a pipe whose caller answers pings and keeps within its credit, which is in bytes.
PACED_KEY = "byname-paced"
FIRST_PIPE_CREDIT = 1 << 20
FIRST_STREAM_CREDIT = 256 << 10
#: What a stream's item, and a callback with no result, cost beside their bytes.
ITEM_COST = 5
CALLBACK_COST = 32
#: Credit for those is given back once this much is owed.
CREDIT_STEP = 64 << 10

FIELDS: dict[str, list[WireField]] = {
    "ListRequest": [WireField("prefix", 1, "string"), WireField("with_types", 2, "bool")],
    "ListReply": [WireField("services", 1, "ServiceInfo", True)],
    "ServiceInfo": [
        WireField("name", 1, "string"), WireField("doc", 2, "string"),
        WireField("methods", 3, "MethodInfo", True), WireField("built_in", 4, "bool")],
    "ResolveRequest": [WireField("name", 1, "string")],
    "ResolveReply": [WireField("method", 1, "MethodInfo")],
    "ResolveDetailRequest": [WireField("name", 1, "string")],
    "ResolveDetailReply": [WireField("types", 1, "TypeInfo", True), WireField("type", 2, "uint32")],
    "MethodInfo": [
        WireField("name", 1, "string"), WireField("id", 2, "uint64"),
        WireField("doc", 3, "string"), WireField("signature", 4, "string"),
        WireField("client_streaming", 5, "bool"), WireField("server_streaming", 6, "bool"),
        WireField("has_outputs", 7, "bool"), WireField("types", 8, "TypeInfo", True),
        WireField("request_type", 9, "uint32"), WireField("reply_type", 10, "uint32"),
        WireField("takes_self", 11, "bool"), WireField("independent", 13, "bool")],
    "TypeInfo": [
        WireField("kind", 1, "string"), WireField("name", 2, "string"),
        WireField("doc", 3, "string"), WireField("element", 4, "uint32"),
        WireField("key", 5, "uint32"), WireField("length", 6, "uint64"),
        WireField("fields", 7, "FieldInfo", True),
        WireField("enumerators", 8, "EnumeratorInfo", True), WireField("shape", 9, "int64", True)],
    "FieldInfo": [
        WireField("name", 1, "string"), WireField("number", 2, "uint32"),
        WireField("type", 3, "uint32"), WireField("doc", 4, "string"),
        WireField("former_names", 7, "string", True)],
    "EnumeratorInfo": [WireField("name", 1, "string"), WireField("value", 2, "int64")],
    "CallRequest": [
        WireField("tag", 1, "uint64"), WireField("name", 2, "string"), WireField("id", 3, "uint64"),
        WireField("protobuf", 4, "bytes"), WireField("timeout_micros", 6, "uint64"),
        WireField("metadata", 7, "MetadataEntry", True),
        WireField("result_reference", 8, "string"), WireField("after", 9, "uint64", True),
        WireField("chain", 10, "uint64"), WireField("callbacks", 11, "uint64", True),
        WireField("within", 12, "uint64"), WireField("streams", 13, "bool")],
    "MetadataEntry": [WireField("key", 1, "string"), WireField("value", 2, "bytes")],
    "ErrorDetail": [WireField("type", 1, "string"), WireField("protobuf", 2, "bytes")],
    "CallReply": [
        WireField("tag", 1, "uint64"), WireField("code", 2, "int32"),
        WireField("message", 3, "string"), WireField("not_started", 4, "bool"),
        WireField("protobuf", 5, "bytes"), WireField("metadata", 7, "MetadataEntry", True),
        WireField("overloaded", 8, "bool"), WireField("details", 9, "ErrorDetail", True)],
    "StreamPart": [
        WireField("tag", 1, "uint64"), WireField("items", 2, "bytes", True),
        WireField("credit", 3, "uint64"), WireField("end", 4, "bool"),
        WireField("metadata", 5, "MetadataEntry", True)],
    "CallbackCall": [
        WireField("callback", 1, "uint64"), WireField("tag", 2, "uint64"),
        WireField("protobuf", 3, "bytes")],
    "CallbackReply": [
        WireField("tag", 1, "uint64"), WireField("code", 2, "int32"),
        WireField("message", 3, "string"), WireField("protobuf", 4, "bytes")],
    "PipeRequest": [
        WireField("calls", 1, "CallRequest", True), WireField("cancel", 2, "uint64", True),
        WireField("max_reply_bytes", 3, "uint64"), WireField("ping", 4, "bool"),
        WireField("release", 5, "string", True),
        WireField("callback_replies", 6, "CallbackReply", True),
        WireField("callback_credit", 7, "uint64"), WireField("streams", 8, "StreamPart", True)],
    "PipeReply": [
        WireField("replies", 1, "CallReply", True), WireField("draining", 2, "bool"),
        WireField("credit", 3, "uint64"), WireField("ping", 4, "bool"),
        WireField("next_bytes", 5, "uint64"), WireField("callbacks", 6, "CallbackCall", True),
        WireField("streams", 7, "StreamPart", True),
        WireField("dropped_callbacks", 8, "uint64", True),
        WireField("max_request_bytes", 9, "uint64")],
}

#: From google/rpc/status.proto, and the request and reply of byname.v1.Objects.renew.
_OTHER_FIELDS = {
    "Status": [WireField("details", 3, "Any", True)],
    "Any": [WireField("type_url", 1, "string"), WireField("value", 2, "bytes")],
    "References": [WireField("refs", 1, "string", True)],
}

_schema = Schema()
for _name, _fields in (FIELDS | _OTHER_FIELDS).items():
    _schema.define(_name, _fields)
messages = _schema.build()
