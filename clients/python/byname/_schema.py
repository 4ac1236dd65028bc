"""Makes protobuf message classes at run time, so that the library reads and writes the bytes."""

import hashlib
from collections.abc import Iterable
from typing import Any, NamedTuple

from google.protobuf import descriptor_pb2, message_factory

_Field = descriptor_pb2.FieldDescriptorProto


class WireField(NamedTuple):
    name: str
    number: int
    #: A scalar type as a .proto file spells it, or a message's name, which has a capital.
    type: str
    repeated: bool = False


class Schema:
    """One file of messages. It is proto2, where a zero that was set is always sent."""

    def __init__(self) -> None:
        self._messages: dict[str, list[WireField]] = {}

    def add(self, fields: Iterable[WireField] = ()) -> str:
        """Defines a message under a new name, which it returns."""
        name = f"M{len(self._messages)}"
        self.define(name, fields)
        return name

    def define(self, name: str, fields: Iterable[WireField]) -> None:
        self._messages[name] = list(fields)

    def build(self) -> dict[str, Any]:
        # The library's pool is global, so the package is named for its contents.
        package = "byname_" + hashlib.sha256(repr(self._messages).encode()).hexdigest()
        file = descriptor_pb2.FileDescriptorProto(name=package + ".proto", package=package)
        for name, fields in self._messages.items():
            file.message_type.add(name=name, field=[_describe(each, package) for each in fields])
        classes = message_factory.GetMessages([file])
        return {name: classes[f"{package}.{name}"] for name in self._messages}


def _describe(field: WireField, package: str) -> Any:
    label = _Field.LABEL_REPEATED if field.repeated else _Field.LABEL_OPTIONAL
    described = _Field(name=field.name, number=field.number, label=label)
    if field.type[0].isupper():
        described.type, described.type_name = _Field.TYPE_MESSAGE, f".{package}.{field.type}"
    else:
        described.type = _Field.Type.Value("TYPE_" + field.type.upper())
        if field.repeated and field.type not in ("string", "bytes"):
            described.options.packed = True
    return described
