"""What every type's codec does: it stands between Python values and protobuf's messages."""

import abc
import operator
import reprlib
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from ._schema import WireField

Reader = Callable[[Any], Any]
#: From this many structs or tuples on, a list is quicker to convert a member at a time.
MANY = 16


class Mismatch(Exception):
    """A value does not fit its type. Each container that it passes adds a step to its path."""

    def __init__(self, reason: str) -> None:
        self.reason = reason
        self.path = ""

    def within(self, step: str) -> "Mismatch":
        self.path = step + self.path
        return self

    def __str__(self) -> str:
        return f"{self.path.removeprefix('.')}: {self.reason}" if self.path else self.reason


def show(value: Any) -> str:
    """A short form of any value, for a message."""
    if isinstance(value, int) and value.bit_length() > 128:
        return f"an integer of {value.bit_length()} bits"
    return reprlib.repr(value)


def unboxed(value: Any) -> Any:
    """Python's own number, bool or text for one of NumPy's; any other value as it is."""
    is_scalar = type(value).__module__ == "numpy" and getattr(value, "shape", None) == ()
    return value.item() if is_scalar and value.dtype.kind in "biufcSU" else value


class Codec(abc.ABC):
    """`lower` checks a value and gives what a message's constructor takes; `lift` goes back."""

    #: The Python classes that most plainly mean this type.
    native: tuple[type, ...] = ()
    #: Whether lifted values can be a dict's keys.
    hashable = True
    #: Whether None is one of its values. If not, None stands for a field that is left out.
    holds_none = False
    repeated = False
    #: A list, map or optional is a property of a field, so only a field of its own can hold it.
    needs_field = False

    def __init__(self, name: str, wire_type: str) -> None:
        self.name = name
        self.wire_type = wire_type

    @abc.abstractmethod
    def lower(self, value: Any) -> Any:
        ...

    @abc.abstractmethod
    def lift(self, wire: Any) -> Any:
        ...

    def is_native(self, value: Any) -> bool:
        return type(value) in self.native

    def lower_all(self, values: Collection[Any]) -> Collection[Any]:
        lowered: list[Any] = []
        try:
            for value in values:
                lowered.append(self.lower(value))
        except Mismatch as mismatch:
            raise mismatch.within(f"[{len(lowered)}]")
        return lowered

    def lift_all(self, wires: Sequence[Any]) -> list[Any]:
        return list(map(self.lift, wires[:]))

    def field(self, number: int) -> WireField:
        return WireField(f"f{number}", number, self.wire_type, self.repeated)

    def reader(self, key: str) -> Reader:
        """A function that lifts the field `key` of a message."""
        get, lift = operator.attrgetter(key), self.lift
        return lambda message: lift(get(message))

    def read_all(self, key: str, messages: Sequence[Any]) -> Iterable[Any]:
        """Lifts the field `key` of each message."""
        return self.lift_all(list(map(operator.attrgetter(key), messages)))

    def mismatch(self, value: Any, hint: str = "") -> Mismatch:
        return Mismatch(f"expected {self.name}{hint}, got {show(value)}")
