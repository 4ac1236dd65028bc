"""A call in a batch, whose result later calls of the batch may already use."""

from collections.abc import Callable, Sequence
from typing import Any

from ._calls import Request
from ._codec import Mismatch
from ._errors import Error, NotFound
from ._names import server_name
from ._options import Entry
from ._references import Reference, reference_in
from ._snapshot import IMMUTABLE, snapshot


class Pending:
    """A call in a batch. It has its result once the batch's `with` block has ended.

    If that result is an object, this stands for it until then: it has the object's methods, and
    may be an argument.
    """

    #: The headers and trailers that its method added.
    metadata: Sequence[Entry] = ()
    #: If it is called on another's result. Its name lacks the class until that call is resolved.
    _receiver: "Pending | None" = None
    #: The reference that its result will have, while it is on its way.
    _promise: Reference | None = None

    def __init__(self, request: Request, add: Callable[[Request], "Pending"]) -> None:
        name, args, kwargs = request
        # It is encoded later, by when the caller may have reused a list or a dict.
        if not IMMUTABLE.issuperset(map(type, (*args, *kwargs.values()))):
            try:
                request = Request(name, snapshot(args), snapshot(kwargs))
            except RecursionError:
                pass  # Encoding refuses it, and says why.
        self._request = request
        self._add = add
        self._outcome: Any = UNANSWERED

    def exception(self) -> Error | None:
        if self._outcome is UNANSWERED:
            raise RuntimeError("this call has no result until its batch has been sent")
        return self._outcome if isinstance(self._outcome, Error) else None

    def result(self) -> Any:
        """The call's result, or else it raises the call's error."""
        if (error := self.exception()) is not None:
            raise error
        return self._outcome

    def __getitem__(self, name: str) -> Callable[..., "Pending"]:
        """A method of the object that this call will give."""
        if not isinstance(name, str):
            raise TypeError(f"expected a name, got {name!r}")

        def call(*args: Any, **kwargs: Any) -> Pending:
            link = self._add(Request(name, (self, *args), kwargs))
            link._receiver = self
            return link

        return call

    def __getattr__(self, name: str) -> Callable[..., "Pending"]:
        return self[server_name(name)]

    def __deepcopy__(self, _: object) -> "Pending":
        return self

    def __repr__(self) -> str:
        return f"<call of {self._request.name}>"

    @property
    def _reference_(self) -> Reference | None:
        if self._promise is not None:
            return self._promise
        if self._outcome is UNANSWERED:
            raise Mismatch(f"{self._request.name} has no result yet, and only an object from an "
                           "earlier call of the same batch can be used before it has come")
        if (error := self._error_for_dependents()) is not None:
            raise error
        return reference_in(self._outcome)

    def _error_for_dependents(self) -> Error | None:
        name, outcome = self._request.name, self._outcome
        if outcome is None:
            return NotFound(f"it needs an object from {name}, which gave none", not_started=True)
        if not isinstance(outcome, Error):
            return None
        # Every later link of a chain names the first that failed.
        first = outcome.broken_link or outcome
        message = outcome.message if outcome.broken_link else (
            f"it needs the result of {name}, which failed: {outcome.message}")
        error = type(outcome)(message, not_started=True)
        error.__cause__ = error.broken_link = first
        return error


UNANSWERED: Any = object()
