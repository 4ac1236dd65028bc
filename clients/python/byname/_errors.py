"""A failed call raises the subclass of `Error` that is named for its gRPC status code."""

import enum
from collections.abc import Iterable
from typing import Any, NamedTuple


class Code(enum.IntEnum):
    OK = 0
    CANCELLED = 1
    UNKNOWN = 2
    INVALID_ARGUMENT = 3
    DEADLINE_EXCEEDED = 4
    NOT_FOUND = 5
    ALREADY_EXISTS = 6
    PERMISSION_DENIED = 7
    RESOURCE_EXHAUSTED = 8
    FAILED_PRECONDITION = 9
    ABORTED = 10
    OUT_OF_RANGE = 11
    UNIMPLEMENTED = 12
    INTERNAL = 13
    UNAVAILABLE = 14
    DATA_LOSS = 15
    UNAUTHENTICATED = 16


class RawDetail(NamedTuple):
    """A detail of an error, whose type the server could not describe."""

    type: str
    protobuf: bytes


class Error(Exception):
    """`not_started` is true only if the method certainly never ran, so repeating it is safe.
    `overloaded` is true if that was because the server was busy. `details` has the structs that
    the server attached, each as a dataclass."""

    code = Code.UNKNOWN
    #: In a batch, the error of the earlier call whose result this call needed.
    broken_link: "Error | None" = None

    def __init__(self, message: str, not_started: bool = False, overloaded: bool = False) -> None:
        super().__init__(message)
        self.message = message
        self.not_started = not_started
        self.overloaded = overloaded
        self.details: list[Any] = []
        self._detail_types: list[str] = []

    def detail(self, type_name: str) -> Any:
        """The first detail of a type such as "sql.SqlInfo", or None."""
        return next((detail for name, detail in zip(self._detail_types, self.details)
                     if name == type_name), None)

    def again(self, not_started: bool) -> "Error":
        """The same failure, for another of the calls that it ended."""
        error = type(self)(self.message, not_started, not_started and self.overloaded)
        error.details, error._detail_types = self.details[:], self._detail_types
        return error


class Cancelled(Error):
    code = Code.CANCELLED


class Unknown(Error):
    code = Code.UNKNOWN


class InvalidArgument(Error):
    code = Code.INVALID_ARGUMENT


class DeadlineExceeded(Error):
    code = Code.DEADLINE_EXCEEDED


class NotFound(Error):
    code = Code.NOT_FOUND


class AlreadyExists(Error):
    code = Code.ALREADY_EXISTS


class PermissionDenied(Error):
    code = Code.PERMISSION_DENIED


class ResourceExhausted(Error):
    code = Code.RESOURCE_EXHAUSTED


class FailedPrecondition(Error):
    code = Code.FAILED_PRECONDITION


class Aborted(Error):
    code = Code.ABORTED


class OutOfRange(Error):
    code = Code.OUT_OF_RANGE


class Unimplemented(Error):
    code = Code.UNIMPLEMENTED


class Internal(Error):
    code = Code.INTERNAL


class Unavailable(Error):
    code = Code.UNAVAILABLE


class DataLoss(Error):
    code = Code.DATA_LOSS


class Unauthenticated(Error):
    code = Code.UNAUTHENTICATED


_BY_CODE = {int(kind.code): kind for kind in Error.__subclasses__()}


def error_for(code: int, message: str, not_started: bool, overloaded: bool,
              details: Iterable[RawDetail] = ()) -> Error:
    error = _BY_CODE.get(code, Unknown)(message, not_started, not_started and overloaded)
    error.details = list(details)
    error._detail_types = [detail.type for detail in error.details]
    return error


def error_in(reply: Any) -> Error:
    """Of a CallReply that failed."""
    return error_for(reply.code, reply.message, reply.not_started, reply.overloaded,
                     (RawDetail(detail.type, detail.protobuf) for detail in reply.details))
