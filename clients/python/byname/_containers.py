"""Codecs of lists, maps, optionals and tuples."""

import array
import contextlib
import itertools
import operator
import struct
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from ._codec import MANY, Codec, Mismatch, Reader, show, unboxed
from ._errors import DataLoss
from ._free_json import Json
from ._scalars import Plain, Void
from ._schema import Schema
from ._values import Some

_NOT_LISTS = (str, bytes, bytearray, Mapping)


class Wrapper(Codec):
    """A message whose field 1 holds the value."""

    def __init__(self, inner: Codec, schema: Schema) -> None:
        super().__init__(inner.name, schema.add([inner.field(1)]))
        self.inner = inner
        self.hashable, self.holds_none = inner.hashable, inner.holds_none
        self._read = inner.reader("f1")

    def is_native(self, value: Any) -> bool:
        return self.inner.is_native(value)

    def lower(self, value: Any) -> dict[str, Any]:
        return {"f1": self.inner.lower(value)}

    def lower_all(self, values: Collection[Any]) -> Collection[Any]:
        return [{"f1": lowered} for lowered in self.inner.lower_all(values)]

    def lift(self, wire: Any) -> Any:
        return self._read(wire)

    def lift_all(self, wires: Sequence[Any]) -> list[Any]:
        return list(map(self._read, wires[:]))


def as_element(codec: Codec, schema: Schema) -> Codec:
    return Wrapper(codec, schema) if codec.needs_field else codec


class List(Codec):
    """Takes any collection. Not an iterator: a call may have to encode its arguments twice."""

    native = (list, set, frozenset, range, array.array)
    hashable = False
    repeated = needs_field = True

    def __init__(self, name: str, element: Codec, length: int) -> None:
        super().__init__(name, element.wire_type)
        self._element = element
        self._length = length

    def lower(self, value: Any) -> Collection[Any]:
        if type(value) is not list:
            octets = isinstance(value, (bytes, bytearray)) and self._element.name == "uint8"
            is_list = isinstance(value, Collection) and getattr(value, "ndim", 1) > 0
            if not octets and (isinstance(value, _NOT_LISTS) or not is_list):
                raise self.mismatch(value)
            # An array's own tolist is quick, and gives Python's numbers in place of NumPy's.
            value = value.tolist() if hasattr(value, "tolist") else list(value)
        if self._length and len(value) != self._length:
            raise Mismatch(f"expected {self._length} elements, got {len(value)}")
        return self._element.lower_all(value)

    def lower_all(self, values: Collection[Any]) -> Collection[Any]:
        """Many short lists of plain values are checked together."""
        if (isinstance(self._element, Plain) and self.wire_type == self._element.wire_type
                and set(map(type, values)) == {list}
                and (not self._length or set(map(len, values)) == {self._length})
                and self._element.needs_no_lowering(list(itertools.chain.from_iterable(values)))):
            return values
        return super().lower_all(values)

    def lift(self, wire: Sequence[Any]) -> list[Any]:
        return self._element.lift_all(wire)


class FloatList(List):
    """Packed floats have the bytes of an array, which `struct` converts far faster than protobuf
    does. So the field is declared as runs of bytes; a byname server always packs."""

    def __init__(self, name: str, element: Codec, length: int) -> None:
        super().__init__(name, element, length)
        self.wire_type = "bytes"
        self._code = "f" if element.name == "float" else "d"

    def lower(self, value: Any) -> Collection[Any]:
        if (packed := self._packed_by_numpy(value)) is not None:
            return [packed]
        numbers = super().lower(value)
        return [struct.pack(f"<{len(numbers)}{self._code}", *numbers)] if numbers else []

    def lift(self, wire: Sequence[Any]) -> list[Any]:
        packed = b"".join(wire)
        count = len(packed) // struct.calcsize(self._code)
        return list(struct.unpack(f"<{count}{self._code}", packed))

    def _packed_by_numpy(self, value: Any) -> bytes | None:
        """None for all but a NumPy array that fits; the other way then says what is wrong."""
        numpy = sys.modules.get("numpy")
        if (numpy is None or not isinstance(value, numpy.ndarray) or hasattr(value, "mask")
                or value.ndim != 1 or value.dtype.kind not in "iuf" or len(value) == 0
                or self._length not in (0, len(value))):
            return None
        try:
            with numpy.errstate(all="ignore", over="raise"):
                packed: bytes = value.astype(f"<{self._code}", copy=False).tobytes()
        except FloatingPointError:
            return None
        return packed


class Tuple(Codec):
    native = (tuple, complex)

    def __init__(self, name: str, parts: Sequence[Codec], schema: Schema) -> None:
        fields = [part.field(number) for number, part in enumerate(parts, 1)]
        super().__init__(name, schema.add(fields))
        self.hashable = all(part.hashable for part in parts)
        self._parts = [(field.name, part) for field, part in zip(fields, parts)]
        self._readers = [part.reader(key) for key, part in self._parts]

    def lower(self, value: Any) -> dict[str, Any]:
        value = unboxed(value)
        items = (value.real, value.imag) if isinstance(value, complex) else value
        if not isinstance(items, (tuple, list)) or len(items) != len(self._parts):
            raise self.mismatch(value)
        lowered: dict[str, Any] = {}
        try:
            for (key, part), item in zip(self._parts, items):
                lowered[key] = part.lower(item)
        except Mismatch as mismatch:
            raise mismatch.within(f"[{len(lowered)}]")
        return lowered

    def lower_all(self, values: Collection[Any]) -> Collection[Any]:
        """Many tuples are checked a part at a time. If one fails, the other way says where."""
        if (len(values) >= MANY and self._parts and set(map(type, values)) <= {tuple, list}
                and set(map(len, values)) == {len(self._parts)}):
            with contextlib.suppress(Mismatch):
                return self.lower_columns([list(map(operator.itemgetter(at), values))
                                           for at in range(len(self._parts))])
        return super().lower_all(values)

    def lower_columns(self, columns: Sequence[list[Any]]) -> list[dict[str, Any]]:
        lowered = [part.lower_all(column) for (_, part), column in zip(self._parts, columns)]
        if len(lowered) == 2:
            return [{"f1": first, "f2": second} for first, second in zip(*lowered)]
        keys = [key for key, _ in self._parts]
        return [dict(zip(keys, row)) for row in zip(*lowered)]

    def lift(self, wire: Any) -> tuple[Any, ...]:
        return tuple([read(wire) for read in self._readers])

    def lift_all(self, wires: Sequence[Any]) -> list[Any]:
        if not self._readers:
            return super().lift_all(wires)
        messages = wires[:]
        return list(zip(*(part.read_all(key, messages) for key, part in self._parts)))


class Map(Codec):
    """A dict; or a list of pairs, where Python cannot hash the keys."""

    native = (dict,)
    hashable = False
    repeated = needs_field = True

    def __init__(self, name: str, key: Codec, value: Codec, schema: Schema) -> None:
        self._key, self._value = key, value
        self._entry = Tuple("a (key, value) pair", [key, value], schema)
        super().__init__(name, self._entry.wire_type)

    def lower(self, value: Any) -> Collection[Any]:
        if isinstance(value, (list, tuple)):
            return self._entry.lower_all(value)
        if not isinstance(value, Mapping):
            raise self.mismatch(value)
        if len(value) >= MANY:
            with contextlib.suppress(Mismatch):
                return self._entry.lower_columns([list(value), list(value.values())])
        lower_key, lower_value = self._key.lower, self._value.lower
        entries = []
        try:
            for key, item in value.items():
                entries.append({"f1": lower_key(key), "f2": lower_value(item)})
        except Mismatch as mismatch:
            raise mismatch.within(f"[{show(key)}]")
        return entries

    def lift(self, wire: Sequence[Any]) -> Any:
        pairs = self._entry.lift_all(wire)
        if not self._key.hashable:
            return pairs
        entries = dict(pairs)
        if len(entries) < len(pairs):
            raise DataLoss(f"two keys of a {self.name} are equal in Python, as times that differ "
                           "by under a microsecond are")
        return entries


class Optional(Codec):
    holds_none = needs_field = True

    def __init__(self, name: str, element: Codec, schema: Schema) -> None:
        self._element = as_element(element, schema)
        super().__init__(name, self._element.wire_type)
        self._wraps = isinstance(element, (Optional, Void, Json))
        self.hashable = element.hashable

    def is_native(self, value: Any) -> bool:
        return value is None or type(value) is Some or self._element.is_native(value)

    def lower(self, value: Any) -> Any:
        if value is None:
            return None
        return self._element.lower(value.value if type(value) is Some else value)

    def lift(self, wire: Any) -> Any:
        value = self._element.lift(wire)
        return Some(value) if self._wraps and (value is None or type(value) is Some) else value

    def read_all(self, key: str, messages: Sequence[Any]) -> Iterable[Any]:
        return map(self.reader(key), messages)

    def reader(self, key: str) -> Reader:
        lift = self.lift if self._wraps else self._element.lift
        return lambda message: lift(getattr(message, key)) if message.HasField(key) else None
