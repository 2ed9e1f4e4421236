"""Recognises failures that `ulimit` causes.

Native libraries report a denied allocation or thread as any exception, or they crash.
"""

import mmap
import os
import resource
import signal
import threading
from collections.abc import Callable

# A process within this many bytes of its limit cannot load LLVM or start Arrow's threads.
_PROBE_BYTES = 256 << 20


def is_exhausted() -> bool:
    """Return whether this process is denied more memory or another thread."""
    try:
        with mmap.mmap(-1, _PROBE_BYTES, flags=mmap.MAP_PRIVATE):
            threading.Thread().start()
    except MemoryError, OSError, RuntimeError:
        return True
    return False


def has_memory_limit() -> bool:
    """Return whether `ulimit -v` or `ulimit -d` applies to this process."""
    limits = (resource.getrlimit(name)[0] for name in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    return any(limit != resource.RLIM_INFINITY for limit in limits)


def run_supervised(function: Callable[[], int]) -> int | None:
    """Fork, and return the result of `function` in the child and its exit code in the parent.

    The parent gets None if the child died in native code.
    """
    has_returned = mmap.mmap(-1, 1)
    if not (pid := os.fork()):
        try:
            return function()
        finally:
            has_returned[0] = True
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _frame: os.kill(pid, received))
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    return (code if code >= 0 else 128 - code) if has_returned[0] else None
