"""For tests in which a peer must answer within a timeout of the server's."""

import functools
import threading
import time

STALL_SECONDS = 0.4
ATTEMPTS = 4


def again_after_a_stall(test):
    """Runs a failed test again, but only if this process was held up while it ran."""
    @functools.wraps(test)
    def run(*arguments, **fixtures):
        for attempts_left in reversed(range(ATTEMPTS)):
            over, stalled = threading.Event(), threading.Event()
            watch = threading.Thread(target=_watch_for_stalls, args=(over, stalled))
            watch.start()
            try:
                try:
                    return test(*arguments, **fixtures)
                finally:
                    over.set()
                    watch.join()
            except Exception:
                if not (stalled.is_set() and attempts_left):
                    raise
    return run


def _watch_for_stalls(over, stalled):
    before, is_over = time.monotonic(), False
    while not is_over:
        is_over = over.wait(0.02)
        now = time.monotonic()
        if now - before > STALL_SECONDS:
            stalled.set()
        before = now
