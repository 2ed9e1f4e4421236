"""All use of numba's private API: the disk cache of compiled kernels, and one compiler flag.

numba's own cache does not serve a read-only installation, and it misses changes to the functions
that a kernel calls. pyproject.toml bounds numba's version for this module.
"""

import functools
import hashlib
import logging
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba.core import caching
from numba.core.dispatcher import Dispatcher
from numba.core.runtime import rtsys

log = logging.getLogger(__name__)

NO_REFERENCE_COUNTING = {"_nrt": False}

# It holds the compiler options, so a change to it invalidates every kernel.
_JIT_SOURCE = str(Path(__file__).with_name("jit.py"))


def enable_cache(dispatcher: Any) -> None:
    """Make a numba `dispatcher` load its machine code from disk, and save it there."""
    dispatcher._cache = _KernelCache(dispatcher.py_func)


@functools.cache
def _log_first_compilation() -> None:
    log.info("Compiling numerical kernels; later runs reuse them")


@functools.cache
def _hash_file(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def _collect_source_files(function: Any, paths: set[str]) -> set[str]:
    paths.add(function.__code__.co_filename)
    for value in function.__globals__.values():
        if isinstance(value, Dispatcher) and value.py_func.__code__.co_filename not in paths:
            _collect_source_files(value.py_func, paths)
    return paths


class _SourceDigestMixin:
    """Invalidates a kernel when its source file, or that of a function it calls, changes."""

    def __init__(self, function: Any, path: str) -> None:
        super().__init__(function, path)  # type: ignore[call-arg]
        self._sources = _collect_source_files(function, {_JIT_SOURCE})

    def get_source_stamp(self) -> list[str]:
        return sorted(map(_hash_file, self._sources))


class _InTreeLocator(_SourceDigestMixin, caching.InTreeCacheLocator):  # type: ignore[misc]
    """The directory beside the source, which may be read-only once it holds compiled kernels."""

    def ensure_cache_path(self) -> None:
        if not any(Path(self.get_cache_path()).glob("*.nbi")):
            super().ensure_cache_path()


class _UserWideLocator(_SourceDigestMixin, caching.UserWideCacheLocator):  # type: ignore[misc]
    pass


class _UserProvidedLocator(_SourceDigestMixin, caching.UserProvidedCacheLocator):  # type: ignore[misc]
    pass


class _KernelCacheFiles(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_UserProvidedLocator, _InTreeLocator, _UserWideLocator)


class _KernelCache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _KernelCacheFiles

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        # numba's method first imports its whole compiler and scipy.linalg, which takes 0.3 s.
        # Machine code needs only the runtime.
        rtsys.initialize(target_context)
        result = self._load_overload(signature, target_context)
        if result is None:
            _log_first_compilation()
        return result

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):  # An unwritable cache only costs time.
            super().save_overload(signature, result)
