"""Turns attribute access into dotted names."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, NoReturn, Self, overload

from . import _directory
from ._calls import Request
from ._codec import Mismatch
from ._errors import Error
from ._names import server_name
from ._options import CallOptions, Endpoint
from ._references import Reference, reference_in

#: Of one scope. Names past these are made again each time, as they may be short-lived.
_KEPT_ATTRIBUTES = 256


class Link(NamedTuple):
    """What every name reached from one client or batch shares."""

    endpoint: Endpoint
    options: CallOptions
    call: Callable[[Request, CallOptions], Any]


class _ServerDoc:
    """A class keeps its own docstring; each instance's comes from the server."""

    def __init__(self, class_doc: str | None) -> None:
        self._class_doc = class_doc

    def __get__(self, scope: "Scope | None", owner: type) -> str | None:
        if scope is None:
            return self._class_doc
        try:
            return _directory.manual(scope._link_.endpoint, scope._link_.options, scope._name_)
        except Error as error:
            return f"The server gave no description: {error}"


class Scope:
    """Each public attribute is a name on the server. Indexing reaches any name at all.

    Indexing a client or a batch with an object gives that object, with its calls made through it.
    """

    def __init__(self, link: Link, name: str = "") -> None:
        self._link_ = link
        self._name_ = name

    def __init_subclass__(cls) -> None:
        setattr(cls, "__doc__", _ServerDoc(cls.__doc__))

    @overload
    def __getitem__(self, name: str) -> "Remote":
        ...

    @overload
    def __getitem__(self, name: "Object") -> "Object":
        ...

    def __getitem__(self, name: "str | Object") -> "Remote | Object":
        if isinstance(name, Object) and not self._name_:
            return Object(self._link_, name._reference_)
        if not isinstance(name, str):
            raise TypeError(f"expected a name, got {name!r}")
        return Remote(self._link_, f"{self._name_}.{name}" if self._name_ else name)

    def __getattr__(self, name: str) -> "Remote":
        child = self[server_name(name)]
        if len(self.__dict__) < _KEPT_ATTRIBUTES:
            self.__dict__[name] = child
        return child

    def __setattr__(self, name: str, value: object) -> None:
        # A callable may stand in for a method, as a test's mock does.
        if not name.startswith("_") and not callable(value):
            raise AttributeError(f"assigning would not reach the server; call set_{name}(value)")
        super().__setattr__(name, value)

    def __dir__(self) -> Iterable[str]:
        own = {name for name in dir(type(self)) if not name.startswith("_")}
        return own | _directory.children(self._link_.endpoint, self._link_.options, self._name_)

    def __repr__(self) -> str:
        return f"<byname {self._name_ or type(self).__name__} at {self._link_.endpoint.target}>"


class Remote(Scope):
    """A package, a service or a method. Every argument of a call is the method's own."""

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        link = self._link_
        return link.call(Request(self._name_, args, kwargs), link.options)


class Object(Scope):
    """An object in the server. It is released by `with` or `release`, or when it is collected."""

    def __init__(self, link: Link, reference: Reference) -> None:
        # It holds only the reference: a cycle through this proxy would put off the release.
        def call(request: Request, options: CallOptions) -> Any:
            return link.call(request._replace(args=(reference, *request.args)), options)

        super().__init__(link._replace(call=call), reference.class_name)
        self._reference_ = reference

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._reference_.release()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._reference_.release()

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, _: object) -> Self:
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {self._name_} stays in its server, and cannot be pickled")


def release(proxy: object) -> None:
    """Releases an object, and those that depend on it, once the calls that use it have ended.
    It does not wait, and it does nothing the second time."""
    try:
        reference = reference_in(proxy)
    except Mismatch:
        raise TypeError("a batch's object can be released once its block has ended") from None
    if reference is None:
        raise TypeError(f"expected an object from a server, got {proxy!r}")
    reference.release()
