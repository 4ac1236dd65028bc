"""Keeps a forked process away from gRPC once its parent has used it.

The child would share gRPC's sockets and its poller with the parent, and have none of its threads.
Closing every channel first does not help, as gRPC keeps the poller.
"""

import ctypes
import os
import weakref

from ._errors import FailedPrecondition

_used = False
_in_use: "weakref.WeakSet[object]" = weakref.WeakSet()
#: Whether this process was forked from one that had used gRPC.
inherited = False


def track(owner: object) -> None:
    """Notes an object that holds a channel or a call."""
    global _used
    _used = True
    _in_use.add(owner)


def refusal(not_started: bool) -> FailedPrecondition:
    return FailedPrecondition(
        "this process was forked after a byname client had connected, and gRPC cannot work in it; "
        "make the first call after the fork, or use multiprocessing's 'spawn' or 'forkserver'",
        not_started)


def _after_fork() -> None:
    global inherited
    inherited = _used
    # Destroying these, even at exit, would end the parent's calls or wait for its threads.
    for owner in _in_use:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(owner))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
