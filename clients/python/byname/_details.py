"""Gives an error's details their types, which the server describes on request."""

from collections.abc import Awaitable, Callable
from typing import Any

from . import _protocol
from ._errors import Error, RawDetail
from ._method import detail_decoder

_KEPT_TYPES = 1024


class DetailTypes:
    def __init__(self) -> None:
        self._decoders: dict[str, Callable[[bytes], Any]] = {}

    async def explain(self, errors: list[Error], ask: Callable[[Any], Awaitable[bytes]]) -> None:
        """A detail whose type cannot be learned stays as it came: it must not hide its error."""
        unknown: set[str] = set()
        for error in errors:
            for index, detail in enumerate(error.details):
                if type(detail) is not RawDetail or detail.type in unknown:
                    continue
                try:
                    decode = self._decoders.get(detail.type) or await self._learn(detail.type, ask)
                    error.details[index] = decode(detail.protobuf)
                except Error:
                    unknown.add(detail.type)

    async def _learn(self, name: str,
                     ask: Callable[[Any], Awaitable[bytes]]) -> Callable[[bytes], Any]:
        reply = await ask(_protocol.messages["ResolveDetailRequest"](name=name))
        described = _protocol.messages["ResolveDetailReply"].FromString(reply)
        if len(self._decoders) >= _KEPT_TYPES:
            self._decoders.clear()
        decode = self._decoders[name] = detail_decoder(name, described.types, described.type)
        return decode
