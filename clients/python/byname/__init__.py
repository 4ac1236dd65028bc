"""Calls a byname server's methods by name.

    import byname

    with byname.connect("localhost:50051") as client:
        item = client.shop.Inventory.find("A1")
"""

from ._client import AsyncClient, Batch, Client, connect, connect_async
from ._errors import (
    Aborted, AlreadyExists, Cancelled, Code, DataLoss, DeadlineExceeded, Error, FailedPrecondition,
    Internal, InvalidArgument, NotFound, OutOfRange, PermissionDenied, RawDetail, ResourceExhausted,
    Unauthenticated, Unavailable, Unimplemented, Unknown,
)
from ._pending import Pending
from ._remote import Object, Remote, release
from ._replies import AsyncReplies, Replies
from ._values import Some, Variant

__all__ = [
    "Aborted", "AlreadyExists", "AsyncClient", "AsyncReplies", "Batch", "Cancelled", "Client",
    "Code", "DataLoss", "DeadlineExceeded", "Error", "FailedPrecondition", "Internal",
    "InvalidArgument", "NotFound", "Object", "OutOfRange", "Pending", "PermissionDenied",
    "RawDetail", "Remote", "Replies", "ResourceExhausted", "Some", "Unauthenticated", "Unavailable",
    "Unimplemented", "Unknown", "Variant", "connect", "connect_async", "release",
]
