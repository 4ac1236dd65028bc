"""Copies arguments that are encoded later."""

import contextlib
import copy
import dataclasses
from collections.abc import Iterator, Mapping, MappingView
from datetime import datetime, timedelta
from typing import Any

from ._arrays import numpy_if_installed
from ._references import Reference

IMMUTABLE = {type(None), bool, int, float, str, bytes, datetime, timedelta}


def _copy_by_numpy(array: Any) -> Any:
    """Or the array itself, if NumPy is absent or cannot read it."""
    if (numpy := numpy_if_installed()) is not None:
        with contextlib.suppress(ValueError):
            return numpy.array(array)
    return array


def _copy_of_view(view: Any) -> memoryview:
    try:
        return memoryview(view.tobytes()).cast(view.format, view.shape)
    except (TypeError, ValueError):
        # `cast` knows only native formats of one letter, and no empty shape.
        return memoryview(_copy_by_numpy(view))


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
        return _copy_of_view(value)
    if hasattr(value, "__array_interface__") and not hasattr(value, "__array__"):
        # A deep copy would still point to the original's memory.
        return _copy_by_numpy(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        record = copy.copy(value)
        for field in dataclasses.fields(value):
            object.__setattr__(record, field.name, snapshot(getattr(value, field.name)))
        return record
    return value if isinstance(value, Iterator) else copy.deepcopy(value)
