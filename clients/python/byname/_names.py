"""A server's names as Python spells them, and as callers do."""

import keyword
import re
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def python_name(name: str) -> str:
    """A name that Python reserves gets a trailing underscore, as in `from_`."""
    reserved = name == "mro" or (name.startswith("_") and name.endswith("_"))
    return name + "_" if reserved or keyword.iskeyword(name) else name


def server_name(attribute: str) -> str:
    """The name that an attribute stands for."""
    # Python and its tools probe for such names.
    if attribute.startswith("_"):
        raise AttributeError(
            f"{attribute!r}; for a server's name like this, index: x[{attribute!r}]")
    stem = attribute.removesuffix("_")
    return stem if keyword.iskeyword(stem) else attribute


def python_names(names: Sequence[str]) -> list[str]:
    """Distinct names for the parts of one type: beside `from_`, `from` is `from__`."""
    taken, spellings = set(names), []
    for name in names:
        spelling = python_name(name)
        while spelling != name and spelling in taken:
            spelling += "_"
        taken.add(spelling)
        spellings.append(spelling)
    return spellings


def class_name(type_name: str) -> str:
    """`shop::Page<shop::Item>` is a `Page`."""
    return type_name.partition("<")[0].rpartition(":")[2]


def folded(name: str) -> str:
    """The same for `page_size`, `pageSize` and `Page-Size`."""
    return re.sub("[-_ ]", "", name).lower()


class Spellings(dict[str, T]):
    """Indexing takes a name as it is, or else spelled loosely, if that fits only one value."""

    def __init__(self, entries: Iterable[tuple[str, T]] = ()) -> None:
        super().__init__(entries)
        self._alike: dict[str, list[T]] = {}
        for name, value in self.items():
            alike = self._alike.setdefault(folded(name), [])
            if value not in alike:
                alike.append(value)

    def __missing__(self, name: object) -> T:
        alike = self._alike.get(folded(name), []) if isinstance(name, str) else []
        if len(alike) != 1:
            raise KeyError(name)
        return alike[0]
