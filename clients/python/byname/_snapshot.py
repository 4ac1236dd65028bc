"""Copies arguments that are encoded later."""

import copy
import dataclasses
from collections.abc import Iterator, Mapping, MappingView
from datetime import datetime, timedelta
from typing import Any

from ._references import Reference

IMMUTABLE = {type(None), bool, int, float, str, bytes, datetime, timedelta}


def snapshot(value: Any) -> Any:
    """A deep copy of anything that a codec takes. `copy.deepcopy` alone refuses views."""
    kind = type(value)
    if kind in IMMUTABLE:
        return value
    if callable(value) or kind is Reference:
        return value
    if isinstance(value, (list, tuple, MappingView)):
        parts: Any = value
        if not IMMUTABLE.issuperset(map(type, parts)):
            parts = [snapshot(part) for part in parts]
        # A named tuple's class has `_make`.
        return getattr(kind, "_make", tuple if isinstance(value, tuple) else list)(parts)
    if isinstance(value, Mapping):
        return {key: snapshot(part) for key, part in value.items()}
    if isinstance(value, memoryview):
        view: Any = value
        return memoryview(view.tobytes()).cast(view.format, view.shape) if view.nbytes else view
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        record = copy.copy(value)
        for field in dataclasses.fields(value):
            object.__setattr__(record, field.name, snapshot(getattr(value, field.name)))
        return record
    return value if isinstance(value, Iterator) else copy.deepcopy(value)
