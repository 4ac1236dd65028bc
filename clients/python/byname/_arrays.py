"""The codec of arrays of numbers. NumPy is used if it is installed, and imported on first use."""

import functools
import importlib
import math
import struct
from collections.abc import Sequence
from typing import Any

from ._codec import Codec, Mismatch, show, unboxed
from ._errors import Internal
from ._schema import Schema, WireField

_MOST_AXES = 32
#: How `struct` spells each kind of number.
_CODES = {"bool": "?", "int8": "b", "int16": "h", "int32": "i", "int64": "q", "uint8": "B",
          "uint16": "H", "uint32": "I", "uint64": "Q", "float": "f", "double": "d"}
Shape = tuple[int, ...]


@functools.cache
def numpy_if_installed() -> Any:
    try:
        return importlib.import_module("numpy")
    except ImportError:
        return None


def _array_in(value: Any) -> Any:
    """Something that NumPy reads as an array, or None. As in NumPy, `bytes` are not numbers."""
    if hasattr(value, "__array__") or hasattr(value, "__array_interface__"):
        return value
    try:
        return None if isinstance(value, bytes) else memoryview(value)
    except TypeError:
        return None


def _is_rows(value: Any) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, (str, bytes))


def _as_lists(array: Any) -> Any:
    try:
        return array.tolist()
    except (AttributeError, NotImplementedError):
        raise Mismatch("this kind of array can be read only if NumPy is installed") from None


def _kept_values(source: Any, result: Any) -> Any:
    """For each element of a converted array, whether it still has its value."""
    if source.dtype.kind == "c":
        return _kept_values(source.real, result.real) & _kept_values(source.imag, result.imag)
    numpy, result = numpy_if_installed(), result.real
    kept = (result.astype(source.dtype) == source) | ((source != source) & (result != result))
    # Past an integer's range, converting there and back can wrap or saturate to the same value.
    for whole, other in (source, result), (result, source):
        if whole.dtype.kind in "iu":
            limits = numpy.iinfo(whole.dtype)
            kept &= (other < 0) == (whole < 0)
            if other.dtype.kind == "f":
                wide = other.astype(numpy.promote_types(other.dtype, "d"), copy=False)
                kept &= (float(limits.min) <= wide) & (wide < float(limits.max + 1))
    return kept


class Array(Codec):
    """Gives a NumPy array, or nested lists without NumPy. Takes either, or any other array."""

    hashable = False

    def __init__(self, name: str, number: Codec, is_complex: bool, shape: Sequence[int],
                 schema: Schema) -> None:
        """`number` is the element, or each half of a complex one. `shape` has -1 for a free axis,
        and is empty for any rank."""
        fields = [WireField("shape", 1, "uint64", True), WireField("data", 2, "bytes")]
        super().__init__(name, schema.add(fields))
        self._number = number
        self._is_complex = is_complex
        self._shape = tuple(shape)
        self._code = _CODES[number.name]
        self._item_bytes = struct.calcsize(f"<{self._code}") * (2 if is_complex else 1)
        self._dtype = "<" + (self._code.upper() if is_complex else self._code)

    def is_native(self, value: Any) -> bool:
        return bool(getattr(value, "dtype", None) == self._dtype)

    def lower(self, value: Any) -> dict[str, Any]:
        shape, data = self._packed(value, 0)
        if 0 in shape and _array_in(value) is None:
            # Lists cannot show the lengths after a 0, and [] is any array with no elements.
            least = tuple(max(length, 0) for length in self._shape)
            shape = least if shape == (0,) and 0 in least else shape + least[len(shape):]
        if self._shape and (len(shape) != len(self._shape) or any(
                wanted not in (-1, length) for wanted, length in zip(self._shape, shape))):
            raise Mismatch(f"expected {self.name}, got the shape {shape}")
        return {"shape": shape, "data": data}

    def lift(self, wire: Any) -> Any:
        shape, data = tuple(wire.shape), wire.data
        if not shape and not data:
            shape = tuple(max(length, 0) for length in self._shape) or (0,)
        if math.prod(shape) * self._item_bytes != len(data):
            raise Internal(f"the server sent {len(data)} bytes for an array of shape {shape}")
        if (numpy := numpy_if_installed()) is not None:
            # A view of the bytes would be read-only.
            return numpy.frombuffer(data, self._dtype).reshape(shape).copy()
        count = len(data) // struct.calcsize(f"<{self._code}")
        rows: list[Any] = list(struct.unpack(f"<{count}{self._code}", data))
        if self._is_complex:
            rows = list(map(complex, rows[::2], rows[1::2]))
        for axis in reversed(range(len(shape))):
            length = shape[axis]
            rows = [rows[n * length:(n + 1) * length] for n in range(math.prod(shape[:axis]))]
        return rows[0]

    def _packed(self, value: Any, depth: int) -> tuple[Shape, bytes]:
        if depth > _MOST_AXES:
            raise Mismatch(f"an array has at most {_MOST_AXES} axes")
        if (array := _array_in(value)) is not None:
            if (numpy := numpy_if_installed()) is None:
                value = _as_lists(array)
            elif numpy.ma.is_masked(value):
                raise Mismatch("some elements are masked; choose their values with filled()")
            elif (source := self._read(array)).dtype.kind == "O" and source.size:
                value = source.tolist()
            else:
                return source.shape, self._converted(source).tobytes()
        if not _is_rows(value):
            return (), self._pack_numbers([value], is_row=False)
        if not value or not (_is_rows(value[0]) or _array_in(unboxed(value[0])) is not None):
            return (len(value),), self._pack_numbers(value, is_row=True)
        rows: list[tuple[Shape, bytes]] = []
        try:
            for row in value:
                shape, data = self._packed(row, depth + 1)
                if rows and shape != rows[0][0]:
                    raise Mismatch(f"its shape is {shape}, but that of the first is {rows[0][0]}")
                rows.append((shape, data))
        except Mismatch as mismatch:
            raise mismatch.within(f"[{len(rows)}]")
        return (len(rows), *rows[0][0]), b"".join(data for _, data in rows)

    def _read(self, array: Any) -> Any:
        try:
            return numpy_if_installed().asarray(array)
        except ValueError as error:
            raise Mismatch(f"NumPy cannot read it: {error}") from None

    def _pack_numbers(self, values: Sequence[Any], is_row: bool) -> bytes:
        """Python's own numbers follow the rules for a lone number."""
        try:
            if self._is_complex:
                halves = [(each.real, each.imag) if isinstance(each, complex) else (each, 0.0)
                          for each in map(unboxed, values)]
                columns = map(self._number.lower_all, zip(*halves))
                numbers: Any = [half for pair in zip(*columns) for half in pair]
            else:
                numbers = self._number.lower_all(values)
        except Mismatch:
            if is_row:
                raise
            raise self.mismatch(values[0]) from None
        return struct.pack(f"<{len(numbers)}{self._code}", *numbers)

    def _converted(self, source: Any) -> Any:
        numpy = numpy_if_installed()
        wanted = numpy.dtype(self._dtype)
        if source.size == 0:
            return numpy.empty(0, wanted)
        if source.dtype.kind not in ("b" if wanted.kind == "b" else "iufc"):
            raise Mismatch(f"expected {self.name}, got an array of {source.dtype}")
        # NumPy calls it safe to turn a 64-bit integer into a double.
        rounds = source.dtype.kind in "iu" and source.itemsize == 8 and wanted.kind in "fc"
        if numpy.can_cast(source.dtype, wanted) and not rounds:
            return source.astype(wanted, copy=False)
        with numpy.errstate(all="ignore"):
            result = (source if wanted.kind == "c" else source.real).astype(wanted)
            kept = _kept_values(source, result)
        if not kept.all():
            place = numpy.unravel_index(kept.argmin(), source.shape)
            raise Mismatch(f"{wanted.name} cannot hold {show(source[place].item())} exactly; "
                           "convert the array with astype() if you mean to change it"
                           ).within("".join(f"[{index}]" for index in place))
        return result
