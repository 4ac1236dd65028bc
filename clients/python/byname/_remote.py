"""Turns attribute access into dotted names."""

import keyword
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from . import _directory
from ._calls import Request
from ._errors import Error
from ._options import CallOptions, Endpoint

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
    """Each public attribute is a name on the server. Indexing reaches any name at all."""

    def __init__(self, link: Link, name: str = "") -> None:
        self._link_ = link
        self._name_ = name

    def __init_subclass__(cls) -> None:
        setattr(cls, "__doc__", _ServerDoc(cls.__doc__))

    def __getitem__(self, name: str) -> "Remote":
        if not isinstance(name, str):
            raise TypeError(f"expected a name, got {name!r}")
        return Remote(self._link_, f"{self._name_}.{name}" if self._name_ else name)

    def __getattr__(self, name: str) -> "Remote":
        # Python and its tools probe for such names.
        if name.startswith("_"):
            raise AttributeError(f"{name!r}; for a server's name like this, index: x[{name!r}]")
        stem = name.removesuffix("_")
        child = self[stem if keyword.iskeyword(stem) else name]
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
