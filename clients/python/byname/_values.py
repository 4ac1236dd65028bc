"""The Python classes that stand for a server's structs, enumerations and variants."""

import dataclasses
import enum
import functools
from collections.abc import Iterator
from typing import Any, NamedTuple


class Variant(NamedTuple):
    """One alternative of a variant: its name, as `help` shows it, and its value."""

    name: str
    value: Any = None


@dataclasses.dataclass(frozen=True)
class Some:
    """An optional that holds something, for where that thing is itself None."""

    value: Any


def _restore(maker: Any, recipe: tuple[Any, ...], *values: Any) -> Any:
    """Unpickles a value whose class is made at run time."""
    return maker(*recipe)(*values)


@functools.cache
def record_class(name: str, doc: str, fields: tuple[tuple[str, str], ...], unpacks: bool) -> Any:
    """The dataclass with these field and type names. Every method and client shares it."""
    def values(self: Any) -> Iterator[Any]:
        return (getattr(self, field) for field, _ in fields)

    def reduce(self: Any) -> tuple[Any, ...]:
        return _restore, (record_class, (name, doc, fields, unpacks), *values(self))

    members: dict[str, Any] = {"__module__": "byname", "__doc__": doc, "__reduce__": reduce}
    if unpacks:
        members["__iter__"] = values
    annotated: Any = fields
    return dataclasses.make_dataclass(name, annotated, namespace=members)


@functools.cache
def enum_class(name: str, values: tuple[tuple[str, int], ...], flags: bool) -> Any:
    def reduce(self: Any, _protocol: int) -> tuple[Any, ...]:
        return _restore, (enum_class, (name, values, flags), int(self))

    base: Any = enum.IntFlag if flags else enum.IntEnum
    made = base(name, values, module="byname")
    made.__reduce_ex__ = reduce
    return made
