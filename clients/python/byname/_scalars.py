"""Codecs of the types that hold no others: numbers, text, enumerations, times and void."""

import contextlib
import enum
import functools
import math
import numbers
import operator
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta, timezone
from typing import Any

from ._codec import Codec, Reader, unboxed
from ._names import Spellings, python_names
from ._schema import Schema, WireField
from ._values import enum_class

_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_MICROSECOND = timedelta(microseconds=1)
#: The least double that rounds to an infinite float.
_FLOAT_OVERFLOW = 2.0 ** 128 - 2.0 ** 103


class Plain(Codec):
    """A type that protobuf already gives in its Python form, so lists need no Python loop."""

    def __init__(self, name: str) -> None:
        super().__init__(name, name)

    def all_fit(self, values: Collection[Any]) -> bool:
        """Whether values of the native class need no more checking."""
        return True

    def needs_no_lowering(self, values: Collection[Any]) -> bool:
        return set(map(type, values)) == {self.native[0]} and self.all_fit(values)

    def lower_all(self, values: Collection[Any]) -> Collection[Any]:
        return values if self.needs_no_lowering(values) else super().lower_all(values)

    def lift(self, wire: Any) -> Any:
        return wire

    def lift_all(self, wires: Sequence[Any]) -> list[Any]:
        return list(wires[:])

    def reader(self, key: str) -> Reader:
        return operator.attrgetter(key)


class Bool(Plain):
    native = (bool,)

    def lower(self, value: Any) -> bool:
        if isinstance(value, bool) or isinstance(value := unboxed(value), bool):
            return value
        raise self.mismatch(value)


class Integer(Plain):
    native = (int,)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        bits, signed = int(name.lstrip("uint")), name.startswith("int")
        self.wire_type = "int64" if signed else "uint64"
        self._least = -2 ** (bits - 1) if signed else 0
        self._most = self._least + 2 ** bits - 1

    def lower(self, value: Any) -> int:
        if type(value) is not int:
            whole = isinstance(value, float) and value.is_integer()
            if isinstance(value, bool) or not (whole or isinstance(value, numbers.Integral)):
                raise self.mismatch(value)
        if not self._least <= value <= self._most:
            raise self.mismatch(value)
        return int(value)

    def all_fit(self, values: Collection[Any]) -> bool:
        return bool(self._least <= min(values) and max(values) <= self._most)


class Character(Codec):
    """A C++ `char`: one byte, shown as the character from U+0000 to U+00FF with that number."""

    native = (str,)

    def __init__(self, name: str) -> None:
        super().__init__(name, "int64")

    def lower(self, value: Any) -> int:
        code = ord(value) if isinstance(value, (str, bytes)) and len(value) == 1 else unboxed(value)
        if type(code) is not int or not -0x80 <= code <= 0xFF:
            raise self.mismatch(value, " (one character, up to U+00FF)")
        return code - 0x100 if code > 0x7F else code

    def lift(self, wire: int) -> str:
        return chr(wire & 0xFF)


class Float(Plain):
    native = (float,)

    def lower(self, value: Any) -> float:
        if type(value) is float and -_FLOAT_OVERFLOW < value < _FLOAT_OVERFLOW:
            return value
        if isinstance(value, bool) or not isinstance(value, (float, int, numbers.Real)):
            raise self.mismatch(value)
        try:
            number = float(value)
        except OverflowError:
            raise self.mismatch(value) from None
        if self.name == "float" and _FLOAT_OVERFLOW <= abs(number) < math.inf:
            raise self.mismatch(value)
        return number

    def all_fit(self, values: Collection[Any]) -> bool:
        return self.name == "double" or sum(map(abs, values)) < _FLOAT_OVERFLOW


class String(Plain):
    native = (str,)

    def lower(self, value: Any) -> str:
        if not isinstance(value, str):
            raise self.mismatch(value)
        if not value.isascii():
            try:
                value.encode()
            except UnicodeEncodeError:
                raise self.mismatch(value, " with no lone surrogate") from None
        return value

    def all_fit(self, values: Collection[Any]) -> bool:
        return all(map(str.isascii, values))


class Bytes(Plain):
    native = (bytes, bytearray, memoryview)

    def lower(self, value: Any) -> bytes:
        if isinstance(value, (bytes, bytearray, memoryview)):
            return bytes(value)
        # Such as an `array`, or one of NumPy's.
        with contextlib.suppress(TypeError, ValueError), memoryview(value) as view:
            if view.format.lstrip("@=<>!") == "B" and view.ndim > 0:
                return view.tobytes()
        raise self.mismatch(value)


class Enumeration(Codec):
    """Takes a member, a name or a number. Flags also take a collection of those."""

    def __init__(self, name: str, class_name: str, values: dict[str, int], flags: bool) -> None:
        super().__init__(name, "uint64" if flags else "int64")
        self._flags = flags
        codes = [number % 2 ** 64 if flags else number for number in values.values()]
        members = tuple(zip(python_names(list(values)), codes))
        self._class = enum_class(class_name, members, flags)
        self._members = {number: self._class(number) for _, number in members}
        self._numbers = Spellings([*members, *zip(values, codes)])
        self._all_bits = functools.reduce(operator.or_, self._members)
        self._hint = f" ({', '.join(values)})"
        self.native = (self._class,)

    def lower(self, value: Any) -> int:
        if type(value) is self._class and not self._flags:
            return int(value)
        if self._flags and isinstance(value, (list, tuple, set, frozenset)):
            return functools.reduce(operator.or_, map(self.lower, value), 0)
        key = unboxed(value)
        if isinstance(value, enum.Enum) and not isinstance(value, self._class):
            # The caller's own enumeration may number its members differently.
            if self._flags and isinstance(value, enum.Flag):
                return self.lower([member.name for member in type(value) if member in value])
            key = value.name
        if isinstance(key, str):
            try:
                return self._numbers[key]
            except KeyError:
                pass
        if isinstance(key, int) and not isinstance(key, bool):
            if int(key) & ~self._all_bits == 0 if self._flags else key in self._members:
                return int(key)
        raise self.mismatch(value, self._hint)

    def lift(self, wire: int) -> Any:
        return self._class(wire) if self._flags else self._members.get(wire, wire)


class Duration(Codec):
    native: tuple[type, ...] = (timedelta,)

    def __init__(self, name: str, schema: Schema) -> None:
        parts = [WireField("seconds", 1, "int64"), WireField("nanos", 2, "int32")]
        super().__init__(name, schema.add(parts))

    def lower(self, value: Any) -> dict[str, int]:
        if not isinstance(value, timedelta):
            raise self.mismatch(value, " (a timedelta)")
        seconds, micros = divmod(abs(value // _MICROSECOND), 10 ** 6)
        sign = -1 if value.days < 0 else 1
        return {"seconds": sign * seconds, "nanos": sign * micros * 1000}

    def lift(self, wire: Any) -> Any:
        return timedelta(0, wire.seconds, int(wire.nanos / 1000))


class Timestamp(Duration):
    native = (datetime,)

    def lower(self, value: Any) -> dict[str, int]:
        if not isinstance(value, datetime) or value.utcoffset() is None:
            raise self.mismatch(value, " (a datetime with a time zone)")
        seconds, micros = divmod((value - _EPOCH) // _MICROSECOND, 10 ** 6)
        return {"seconds": seconds, "nanos": micros * 1000}

    def lift(self, wire: Any) -> Any:
        return _EPOCH + super().lift(wire)


class Void(Codec):
    native = (type(None),)
    holds_none = True

    def lower(self, value: Any) -> dict[str, Any]:
        if value is not None:
            raise self.mismatch(value, " (None)")
        return {}

    def lift(self, wire: Any) -> None:
        return None
