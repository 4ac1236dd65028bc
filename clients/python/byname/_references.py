"""References to a server's objects, and the codecs of objects and callbacks.

Codecs are shared by every client, so a context variable tells them which call they work for.
"""

import contextvars
import dataclasses
import inspect
import itertools
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Protocol

from ._codec import Codec, Mismatch
from ._errors import Error, NotFound


class Holder(Protocol):
    """The pipe that keeps an object alive."""

    #: Why it has ended, if it has.
    failure: Error | None

    def release(self, text: str) -> None:
        """Only queues the release, so it is safe in a finalizer."""


#: A reference's text, and then the line of its maker. Unlike a `Reference`, it keeps nothing alive.
Line = tuple[str, "Line | None"]


class Reference:
    """The client's hold on one object. The object is released when this is collected."""

    __slots__ = ("text", "class_name", "pipe", "maker", "line", "awaited_tag", "_released",
                 "__weakref__")

    def __init__(self, text: str, class_name: str, pipe: Holder, maker: "Reference | None") -> None:
        self.text = text
        self.class_name = class_name
        self.pipe = pipe
        #: Kept alive, since releasing it would release this one too.
        self.maker = maker
        self.line: Line = (text, maker.line if maker else None)
        #: The tag of the call that is to make the object, until that has been answered.
        self.awaited_tag = 0
        self._released = False

    def __del__(self) -> None:
        self.release()

    @property
    def _reference_(self) -> "Reference":
        """Whatever may stand for an object in an argument has this attribute."""
        return self

    def release(self) -> None:
        if not self._released:
            self._released = True
            self.pipe.release(self.text)
            self.maker = None

    def check(self) -> None:
        if self._released:
            raise NotFound(f"this {self.class_name} has been released", not_started=True)
        if (failure := self.pipe.failure) is not None:
            raise NotFound(f"this {self.class_name} was released when its connection ended: "
                           f"{failure}", not_started=True)


def with_makers(references: Iterable[Reference]) -> set[str]:
    """The texts of the references, and of all whose release would release one of them."""
    texts: set[str] = set()
    for reference in references:
        line: Line | None = reference.line
        while line is not None and line[0] not in texts:
            text, line = line
            texts.add(text)
    return texts


class Function(NamedTuple):
    """A callable that was given as a callback, and how to speak to it."""

    run: Callable[..., Any]
    decode_arguments: Callable[[bytes], Any]
    encode_result: Callable[[Any], bytes]
    has_result: bool


@dataclasses.dataclass
class Cargo:
    """A call's encoded arguments, and the objects and callbacks that they name."""

    #: Whether a callback may be a coroutine function.
    awaits: bool
    data: bytes = b""
    references: list[Reference] = dataclasses.field(default_factory=list)
    functions: dict[int, Function] = dataclasses.field(default_factory=dict)


#: The cargo of the call that is being encoded.
loading = contextvars.ContextVar[Cargo]("byname cargo")
#: Gives the proxy for a class's name and a reference, in the message that is being decoded.
adopting = contextvars.ContextVar[Callable[[str, str], Any]]("byname adoption")

_callback_ids = itertools.count(1)


def reference_in(value: Any) -> Reference | None:
    reference = getattr(value, "_reference_", None)
    return reference if isinstance(reference, Reference) else None


class ObjectCodec(Codec):
    def __init__(self, name: str) -> None:
        super().__init__(name, "string")

    def is_native(self, value: Any) -> bool:
        reference = reference_in(value)
        return reference is not None and reference.class_name == self.name

    def lower(self, value: Any) -> str:
        if (reference := reference_in(value)) is None:
            raise self.mismatch(value, " (an object from the server)")
        # Only the server knows which classes derive from this one.
        reference.check()
        loading.get().references.append(reference)
        return reference.text

    def lift(self, wire: str) -> Any:
        return adopting.get()(self.name, wire)


class CallbackCodec(Codec):
    def __init__(self, name: str, decode_arguments: Callable[[bytes], Any],
                 encode_result: Callable[[Any], bytes], has_result: bool) -> None:
        super().__init__(name, "uint64")
        self._form = decode_arguments, encode_result, has_result

    def lower(self, value: Any) -> int:
        if not callable(value):
            raise self.mismatch(value, " (a callable)")
        cargo = loading.get()
        if inspect.iscoroutinefunction(value) and not cargo.awaits:
            raise Mismatch("only connect_async's client can await a callback")
        number = next(_callback_ids)
        cargo.functions[number] = Function(value, *self._form)
        return number

    def lift(self, wire: int) -> Any:
        raise AssertionError("a callback is only ever a parameter")
