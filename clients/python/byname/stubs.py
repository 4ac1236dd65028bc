"""What the module that `byname schema --python` writes is built on. Programs do not need it.

That module only describes the ordinary clients, so no class here is ever instantiated.
"""

import enum
from collections.abc import AsyncIterable, AsyncIterator, Callable, Coroutine, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from typing import Any, Generic, NamedTuple, ParamSpec, Protocol, Self, TypeVar, overload

from ._errors import Error
from ._names import class_name
from ._options import Entry, Metadata, Seconds
from ._values import enum_class

_Arguments = ParamSpec("_Arguments")
_Enum = TypeVar("_Enum", bound=type[enum.Enum])
_Object = TypeVar("_Object", bound="Object")
_Form = TypeVar("_Form")
_Name = TypeVar("_Name", covariant=True)
_Value = TypeVar("_Value", covariant=True)


class Alternative(NamedTuple, Generic[_Name, _Value]):
    """A `byname.Variant` whose name tells its value's type."""

    name: _Name
    value: _Value


class Scope(Protocol):
    def __getitem__(self, name: str) -> Any:
        ...


class _With(Protocol):
    def __enter__(self) -> Self:
        ...

    def __exit__(self, *error: object) -> None:
        ...


class _AsyncWith(Protocol):
    async def __aenter__(self) -> Self:
        ...

    async def __aexit__(self, *error: object) -> None:
        ...


class Object(Scope, _With, Protocol):
    _reference_: object


class AsyncObject(Object, _AsyncWith, Protocol):
    pass


class Pending(Protocol[_Value]):
    metadata: Sequence[Entry]

    def exception(self) -> Error | None:
        ...

    def result(self) -> _Value:
        ...


class _HasBatchForm(Protocol[_Value]):
    @property
    def _in_batch_(self) -> _Value:
        ...


class _Batch(Protocol):
    @overload
    def __getitem__(self, name: str) -> Any:
        ...

    @overload
    def __getitem__(self, name: _HasBatchForm[_Form]) -> _Form:
        ...


class Batch(_Batch, _With, Protocol):
    pass


class AsyncBatch(_Batch, _AsyncWith, Protocol):
    pass


class _Connection(Protocol[_Value]):
    @overload
    def __getitem__(self, name: str) -> Any:
        ...

    @overload
    def __getitem__(self, name: _Object) -> _Object:
        ...

    def with_options(self, *, timeout: Seconds | None = ..., metadata: Metadata = ...,
                     token: str | None = ..., wait_for_ready: bool | None = ...,
                     reply_metadata: list[Entry] | None = ...) -> Self:
        ...

    def batch(self, *, raise_errors: bool = ...) -> _Value:
        ...


class Client(_Connection[_Value], _With, Protocol[_Value]):
    def close(self) -> None:
        ...


class AsyncClient(_Connection[_Value], _AsyncWith, Protocol[_Value]):
    async def close(self) -> None:
        ...


class Replies(Iterator[_Value], AbstractContextManager["Replies[_Value]"]):
    close: Callable[[], None]


class AsyncReplies(AsyncIterator[_Value], AbstractAsyncContextManager["AsyncReplies[_Value]"]):
    aclose: Callable[[], Coroutine[Any, Any, None]]


class Entering(Coroutine[Any, Any, _Value], AbstractAsyncContextManager[_Value]):
    """An asyncio call that gives an object."""


class Streaming(Entering[AsyncReplies[_Value]], AsyncIterable[_Value]):
    """An asyncio call that streams its replies."""


class Typed(Generic[_Value]):
    def connector(self, connect: Callable[_Arguments, Any]) -> Callable[_Arguments, _Value]:
        """The same function, with another type for the client that it gives."""
        return connect


def server_enum(type_name: str) -> Callable[[_Enum], _Enum]:
    """Replaces an enumeration with the very class that results have, so that `is` works."""
    def replace(declared: _Enum) -> _Enum:
        by_name: dict[str, Any] = dict(declared.__members__)
        members = tuple((name, int(member)) for name, member in by_name.items())
        made: _Enum = enum_class(class_name(type_name), members, issubclass(declared, enum.Flag))
        return made

    return replace
