"""The codec of free-form JSON."""

import json
import math
from collections.abc import Mapping
from typing import Any

from ._codec import Codec, Mismatch, show, unboxed
from ._scalars import String

_text = String("string")


class Json(Codec):
    """Gives and takes plain values. `json.dumps` alone would turn a key such as 1 into text."""

    hashable = False
    holds_none = True

    def __init__(self, name: str) -> None:
        super().__init__(name, "string")

    def lower(self, value: Any) -> str:
        return json.dumps(self._plain(value), ensure_ascii=False, separators=(",", ":"))

    def lift(self, wire: str) -> Any:
        return json.loads(wire or "null")

    def _plain(self, value: Any) -> Any:
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, str):
            return _text.lower(value)
        if isinstance(value, int):
            if not -2 ** 63 <= value < 2 ** 64:
                raise self.mismatch(value, " (an integer of at most 64 bits)")
            return value
        if isinstance(value, float):
            if not math.isfinite(value):
                raise self.mismatch(value, " (a finite number)")
            return value
        if isinstance(value, Mapping):
            for key in value:
                if not isinstance(key, str):
                    raise Mismatch(f"a key in JSON is a string, not {show(key)}")
            return {_text.lower(key): self._part(key, part) for key, part in value.items()}
        if isinstance(value, (list, tuple)):
            return [self._part(index, part) for index, part in enumerate(value)]
        plain = unboxed(value)
        if type(plain).__module__ == "numpy" and getattr(plain, "ndim", 0) > 0:
            plain = plain.tolist()
        if type(plain) is type(value):
            raise self.mismatch(value)
        return self._plain(plain)

    def _part(self, key: int | str, value: Any) -> Any:
        try:
            return self._plain(value)
        except Mismatch as mismatch:
            raise mismatch.within(f"[{show(key)}]")
