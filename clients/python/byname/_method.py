"""A resolved method: from Python arguments to its request's bytes, and from its reply's back."""

import functools
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from google.protobuf.message import DecodeError

from . import _protocol, _scalars
from ._arrays import Array
from ._codec import Codec, Mismatch
from ._containers import FloatList, List, Map, Optional, Tuple, Wrapper, as_element
from ._errors import Internal, InvalidArgument, Unimplemented, Unknown
from ._free_json import Json
from ._names import class_name, python_names
from ._records import Choice, Member, Struct
from ._references import CallbackCodec, ObjectCodec
from ._schema import Schema
from ._values import record_class


class _Message:
    """From a value to the bytes of a whole message, and back."""

    def __init__(self, codec: Codec) -> None:
        self.codec = codec
        #: It is set once the schema is whole.
        self.message_class: Any = None

    def encode(self, value: Any) -> bytes:
        encoded: bytes = self.message_class(**self.codec.lower(value)).SerializeToString()
        return encoded

    def decode(self, data: bytes, sender: str) -> Any:
        try:
            return self.codec.lift(self.message_class.FromString(data))
        except DecodeError as error:
            raise Internal(f"{sender} is malformed: {error}") from None
        except (ValueError, OverflowError, RecursionError) as error:
            raise Unknown(f"{sender} has a value with no form in Python: {error}") from None


class _Codecs:
    """Makes the codec of each type in a MethodInfo, and the schema of their messages."""

    def __init__(self, info: Any) -> None:
        self.schema = Schema()
        self._info = info
        self._made: dict[int, Codec] = {}
        self._messages: list[_Message] = []

    def message(self, index: int) -> _Message:
        """A whole request or reply. It works once `finish` has been called."""
        codec = self._get(index)
        is_message = isinstance(codec, (Struct, _scalars.Void))
        self._messages.append(_Message(codec if is_message else Wrapper(codec, self.schema)))
        return self._messages[-1]

    def finish(self) -> None:
        classes = self.schema.build()
        for message in self._messages:
            message.message_class = classes[message.codec.wire_type]

    def _get(self, index: int) -> Codec:
        if index not in self._made:
            self._made[index] = self._make(index, self._info.types[index])
        return self._made[index]

    def _element(self, index: int) -> Codec:
        return as_element(self._get(index), self.schema)

    def _make(self, index: int, info: Any) -> Codec:
        name, schema = info.name, self.schema
        match info.kind:
            case "void":
                return _scalars.Void(name, schema.add())
            case "bool":
                return _scalars.Bool(info.kind)
            case "int8" if name == "char":
                return _scalars.Character(name)
            case "int8" | "int16" | "int32" | "int64" | "uint8" | "uint16" | "uint32" | "uint64":
                return _scalars.Integer(info.kind)
            case "float" | "double":
                return _scalars.Float(info.kind)
            case "string":
                return _scalars.String(info.kind)
            case "bytes":
                return _scalars.Bytes(info.kind)
            case "enum" | "flags":
                values = {value.name: value.value for value in info.enumerators}
                return _scalars.Enumeration(name, class_name(name), values, info.kind == "flags")
            case "timestamp":
                return _scalars.Timestamp(name, schema)
            case "duration":
                return _scalars.Duration(name, schema)
            case "list":
                element = self._element(info.element)
                kind = FloatList if isinstance(element, _scalars.Float) else List
                return kind(name, element, info.length)
            case "map":
                return Map(name, self._element(info.key), self._element(info.element), schema)
            case "optional":
                return Optional(name, self._get(info.element), schema)
            case "tuple":
                return Tuple(name, [self._get(part.type) for part in info.fields], schema)
            case "variant":
                return Choice(name, [Member(part.name, part.number, (), self._element(part.type))
                                     for part in info.fields], schema)
            case "struct":
                return self._make_struct(index, info)
            case "json":
                return Json(name)
            case "array":
                halves = self._info.types[info.element].fields
                number = self._get(halves[0].type if halves else info.element)
                return Array(name, number, bool(halves), info.shape, schema)
            case "object":
                return ObjectCodec(name)
            case "callback":
                return self._make_callback(info)
        raise Unimplemented(f"this client does not know {info.kind!r}, the kind of {name}",
                            not_started=True)

    def _make_callback(self, info: Any) -> Codec:
        arguments, result = self.message(info.key), self.message(info.element)

        def decode_arguments(data: bytes) -> Any:
            return tuple(vars(arguments.decode(data, "a callback's message")).values())

        def encode_result(value: Any) -> bytes:
            try:
                return result.encode(value)
            except Mismatch as mismatch:
                raise InvalidArgument(f"the callback's result: {mismatch}") from None

        return CallbackCodec(info.name, decode_arguments, encode_result,
                             has_result=self._info.types[info.element].kind != "void")

    def _make_struct(self, index: int, info: Any) -> Codec:
        method = self._info
        is_arguments = index == method.request_type and not method.client_streaming
        is_outputs = index == method.reply_type and method.has_outputs
        fields = tuple(zip(_field_names(info),
                           (method.types[field.type].name for field in info.fields)))
        name = "Outputs" if is_outputs else class_name(info.name)
        record = record_class(name, info.doc, fields, is_outputs)
        struct = Struct(info.name, record, self.schema, "argument" if is_arguments else "field")
        self._made[index] = struct
        struct.define([Member(field.name, field.number, field.former_names, self._get(field.type))
                       for field in info.fields], self.schema)
        return struct


def _field_names(info: Any) -> list[str]:
    return python_names([field.name for field in info.fields])


class _Signature(NamedTuple):
    """What methods that take and give the same types share."""

    parameters: Sequence[str]
    request: _Message
    reply: _Message


# Two threads must not each make their own class for one struct.
_compiling = threading.Lock()


@functools.lru_cache(maxsize=1024)
def _compile(nameless_info: bytes) -> _Signature:
    info = _protocol.messages["MethodInfo"].FromString(nameless_info)
    codecs = _Codecs(info)
    request, reply = codecs.message(info.request_type), codecs.message(info.reply_type)
    codecs.finish()
    parameters = () if info.client_streaming else _field_names(info.types[info.request_type])
    return _Signature(tuple(parameters), request, reply)


def _signature_of(info: Any) -> _Signature:
    nameless = _protocol.messages["MethodInfo"](
        client_streaming=info.client_streaming, has_outputs=info.has_outputs, types=info.types,
        request_type=info.request_type, reply_type=info.reply_type)
    with _compiling:
        return _compile(nameless.SerializeToString())


def detail_decoder(name: str, types: Any, index: int) -> Callable[[bytes], Any]:
    """For a detail of an error, which is a struct."""
    codecs = _Codecs(_protocol.messages["MethodInfo"](types=types, client_streaming=True))
    with _compiling:
        message = codecs.message(index)
        codecs.finish()
    return lambda data: message.decode(data, f"the detail {name}")


def _result_class(info: Any) -> str | None:
    result = info.types[info.reply_type]
    if result.kind == "optional":
        result = info.types[result.element]
    return result.name if result.kind == "object" and not info.server_streaming else None


class Method:
    def __init__(self, info: Any) -> None:
        self.name: str = info.name
        self.id: int = info.id
        self.path = "/" + "/".join(self.name.rsplit(".", 1))
        self.metadata = ((_protocol.ID_KEY, str(self.id)),)
        self.client_streams: bool = info.client_streaming
        self.server_streams: bool = info.server_streaming
        self.streams = self.client_streams or self.server_streams
        self.takes_self: bool = info.takes_self
        #: Whether the objects that it gives outlive the one that it is called on.
        self.independent: bool = info.independent
        self.uses_pipe = self.takes_self or any(
            each.kind in ("object", "callback") for each in info.types)
        #: The class of its result, if that is one object.
        self.result_class = _result_class(info)
        self.parameters, self._request, self._reply = _signature_of(info)
        self._sender = f"the reply of {self.name}"

    def positions_after(self, earlier: Sequence[str]) -> Sequence[str]:
        """What positional arguments mean to a caller who knew an earlier signature: what they did
        then, so that parameters which change places never get each other's values."""
        if not earlier or not isinstance(self._request.codec, Struct):
            return earlier or self.parameters
        key_of = self._request.codec.key_of
        taken = set(map(key_of, earlier))
        return (*earlier, *(name for name in self.parameters if key_of(name) not in taken))

    def encode_arguments(self, positions: Sequence[str], args: Sequence[Any],
                         kwargs: Mapping[str, Any]) -> bytes:
        named = dict(zip(positions, args), **kwargs)
        if len(args) > len(positions):
            most, given = len(positions) - self.takes_self, len(args) - self.takes_self
            raise self.refusal(f"expected at most {most} arguments, got {given}")
        if len(named) < len(args) + len(kwargs):
            twice = next(name for name in positions if name in kwargs)
            raise self.refusal(f"the argument {twice!r} is given twice")
        return self.encode(named)

    def encode(self, value: Any, item_number: int | None = None) -> bytes:
        """The bytes of a request: all the arguments, or one item of a stream."""
        try:
            return self._request.encode(value)
        except Mismatch as mismatch:
            if item_number is None:
                raise self.refusal(str(mismatch)) from None
            raise InvalidArgument(f"{self.name}: {mismatch.within(f'[{item_number}]')}") from None
        except RecursionError:
            raise InvalidArgument(f"{self.name}: a value holds itself, or is nested too deeply",
                                  not_started=item_number is None) from None

    def decode(self, reply: bytes) -> Any:
        return self._reply.decode(reply, self._sender)

    def refusal(self, reason: str) -> InvalidArgument:
        return InvalidArgument(f"{self.name}: {reason}", not_started=True)


class BuiltIn(Method):
    """A method of every server, to call by name on a pipe. Its messages stay bytes."""

    def __init__(self, path: str) -> None:
        self.name, self.id = path[1:].replace("/", "."), 0
        self.client_streams = self.server_streams = self.streams = False
        self.takes_self = self.independent = False

    def decode(self, reply: bytes) -> bytes:
        return reply
