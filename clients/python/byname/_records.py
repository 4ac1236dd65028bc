"""Codecs of the types whose parts have names: structs and variants."""

import collections
import dataclasses
import difflib
import functools
import operator
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ._codec import MANY, Codec, Mismatch, Reader, show, unboxed
from ._names import Spellings, folded, python_name, python_names
from ._schema import Schema, WireField
from ._values import Variant


#: A name that a message's field can have, and that hides none of the message's own attributes.
_FIELD_NAME = re.compile(r"(?!self$)[a-z][a-z0-9_]*")


class Member(NamedTuple):
    name: str
    number: int
    former_names: Sequence[str]
    codec: Codec


def _fields_of(members: Sequence[Member], names: Sequence[str]) -> Iterator[WireField]:
    """Each has its member's name where it can, so that the caller's dicts need no new keys.
    Protobuf takes names that differ only in their underscores for the same."""
    fields = [member.codec.field(member.number) for member in members]
    uses = collections.Counter(map(folded, (*names, *(field.name for field in fields))))
    for field, name in zip(fields, names):
        usable = _FIELD_NAME.fullmatch(name) and uses[folded(name)] == 1
        yield field._replace(name=name) if usable else field


# A bare value is tried against each alternative, so a long list makes the same mistake many times.
@functools.lru_cache(maxsize=256)
def _hint(name: str, known: tuple[str, ...]) -> str:
    nearest = difflib.get_close_matches(name, known, n=1)
    return f"; did you mean {nearest[0]!r}?" if nearest else ""


def _unknown(what: str, name: Any, known: Iterable[str]) -> Mismatch:
    return Mismatch(f"unknown {what} {show(name)}{_hint(str(name)[:100], tuple(known))}")


class Struct(Codec):
    """Gives a dataclass. Takes a mapping, any dataclass or a named tuple."""

    hashable = False

    def __init__(self, name: str, record: Any, schema: Schema, part_noun: str) -> None:
        super().__init__(name, schema.add())
        self.native = (record, dict)
        self._record = record
        self._part_noun = part_noun
        self._names: list[str] = []
        self._readers: list[Reader] = []
        self._by_name: Spellings[tuple[str, Codec]] = Spellings()

    def define(self, members: Sequence[Member], schema: Schema) -> None:
        """Apart from the constructor, because a member's type may hold this one."""
        self._names = python_names([member.name for member in members])
        fields = list(_fields_of(members, self._names))
        schema.define(self.wire_type, fields)
        parts = [(field.name, member.codec) for member, field in zip(members, fields)]
        self._readers = [codec.reader(key) for key, codec in parts]
        former = [(spelling, part) for member, part in zip(members, parts)
                  for name in member.former_names for spelling in (name, python_name(name))]
        # Where two share a spelling, the later wins.
        self._by_name = Spellings([*former, *zip(self._names, parts),
                                   *zip((member.name for member in members), parts)])

    def key_of(self, name: str) -> str:
        """The same for every spelling of one member, former names too."""
        return self._by_name.get(name, (name,))[0]

    def lower(self, value: Any) -> dict[str, Any]:
        members = value if type(value) is dict else self._members_of(value)
        lowered: dict[str, Any] = {}
        for name, item in members.items():
            try:
                key, codec = self._by_name[name]
            except KeyError:
                raise _unknown(self._part_noun, name, self._names) from None
            if item is None and not codec.holds_none:
                continue
            if key in lowered:
                raise Mismatch(f"the {self._part_noun} {name!r} is given twice")
            try:
                lowered[key] = codec.lower(item)
            except Mismatch as mismatch:
                raise mismatch.within(f".{name}")
        return lowered

    def lower_all(self, values: Collection[Any]) -> Collection[Any]:
        """Where many structs give the same members, each member's values are checked together."""
        kinds = set(map(type, values)) if len(values) >= MANY else None
        if kinds not in ({dict}, {self._record}):
            return super().lower_all(values)
        rows = list(values if kinds == {dict} else map(vars, values))
        names = sorted(set().union(*rows), key=str)
        keys = [self._by_name[name][0] for name in names if name in self._by_name]
        if not names or set(map(len, rows)) != {len(names)} or len(set(keys)) != len(names):
            return super().lower_all(values)
        columns, as_given = [], keys == names
        for name in names:
            column = list(map(operator.itemgetter(name), rows))
            try:
                columns.append(self._by_name[name][1].lower_all(column))
            except Mismatch:
                return super().lower_all(values)
            as_given = as_given and columns[-1] is column
        return rows if as_given else [dict(zip(keys, row)) for row in zip(*columns)]

    def lift(self, wire: Any) -> Any:
        return self._record(*[read(wire) for read in self._readers])

    def lift_all(self, wires: Sequence[Any]) -> list[Any]:
        if len(wires) < MANY or not self._readers:
            return super().lift_all(wires)
        messages = wires[:]
        return list(map(self._record, *(map(read, messages) for read in self._readers)))

    def _members_of(self, value: Any) -> Mapping[str, Any]:
        if type(value) is self._record:
            members: dict[str, Any] = value.__dict__
            return members
        if isinstance(value, Mapping):
            return value
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return dict(zip(value._fields, value))
        raise self.mismatch(value, " (a dict or a dataclass)")


class Choice(Codec):
    """Gives a `Variant`. Takes one, or a bare value that only one alternative fits."""

    native = (Variant,)

    def __init__(self, name: str, alternatives: Sequence[Member], schema: Schema) -> None:
        fields = [choice.codec.field(choice.number) for choice in alternatives]
        super().__init__(name, schema.add(fields))
        self.hashable = all(choice.codec.hashable for choice in alternatives)
        self.holds_none = any(choice.codec.holds_none for choice in alternatives)
        self._by_number = {choice.number: choice for choice in alternatives}
        self._by_name = Spellings((choice.name, (field.name, choice.codec))
                                  for choice, field in zip(alternatives, fields))

    def lower(self, value: Any) -> dict[str, Any]:
        if isinstance(value, Variant):
            return self._lower_as(value.name, value.value)
        value = unboxed(value)
        # 5 is an integer before it is a double; the caller's own Circle is the server's Circle.
        names = [name for name, (_, codec) in self._by_name.items() if codec.is_native(value)]
        if not names and type(value).__name__ in self._by_name:
            names = [type(value).__name__]
        if len(names) == 1:
            return self._lower_as(names[0], value)
        fits = {}
        for name in names or self._by_name:
            try:
                fits[name] = self._lower_as(name, value)
            except Mismatch:
                continue
        if not fits:
            raise self.mismatch(value)
        if len(fits) > 1:
            raise Mismatch(f"{show(value)} fits {' and '.join(fits)}; choose one with "
                           "byname.Variant(name, value)")
        return fits.popitem()[1]

    def lift(self, wire: Any) -> Variant | None:
        for field, value in wire.ListFields():
            choice = self._by_number[field.number]
            return Variant(choice.name, choice.codec.lift(value))
        return None

    def _lower_as(self, name: str, value: Any) -> dict[str, Any]:
        try:
            key, codec = self._by_name[name]
        except KeyError:
            raise _unknown("alternative", name, self._by_name) from None
        try:
            return {key: codec.lower(value)}
        except Mismatch as mismatch:
            raise mismatch.within(f".{name}")
