"""Compiled loops. Each has one signature, so `methquant compile` can build them all ahead."""

import functools
import inspect
import threading
from collections.abc import Callable
from typing import Any, cast, get_args

import numba
import numpy as np

from methquant.core.numba_internals import NO_REFERENCE_COUNTING, enable_cache
from methquant.core.typing import Layout

_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}
# Infinities and NaN keep their meaning; sums may be reordered, which lets loops vectorise.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "arcp"}}
_compile_lock = threading.Lock()

KERNELS: list[kernel[Any]] = []


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Mark a function that only kernels call."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def compiled_borrowing[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `compiled`, for a function that neither allocates nor returns an array.

    Its array arguments are not reference-counted, which otherwise takes two atomic operations per
    array and call: most of the time of a function that is called for each record or base.
    """
    decorate = numba.njit(no_cpython_wrapper=True, **NO_REFERENCE_COUNTING, **_OPTIONS)
    return cast(Function, decorate(function))


class kernel[Result]:  # noqa: N801  A decorator.
    """Compile a function for the types that it is annotated with. It runs without the GIL.

    Parameters are `int`, `float`, `bool`, or arrays from `core.typing`. `In` arrays are
    converted to the stated type; `Out` arrays must have it, and be C-contiguous.
    """

    def __init__(self, function: Callable[..., Result]) -> None:
        self._function = function
        self._signature = inspect.signature(function)
        self._parameters = [
            _parse_annotation(p.annotation) for p in self._signature.parameters.values()
        ]
        self._entry: Callable[..., Result] | None = None
        functools.update_wrapper(self, function)
        KERNELS.append(self)

    def __call__(self, *args: Any, **kwargs: Any) -> Result:
        values = self._signature.bind(*args, **kwargs).args if kwargs else args
        entry = self._entry or self.compile()
        pairs = zip(self._parameters, values, strict=True)
        return entry(*[convert(value) for (_, convert), value in pairs])

    def compile(self) -> Callable[..., Result]:
        with _compile_lock:
            if self._entry is None:
                dispatcher = numba.njit(**_OPTIONS)(self._function)
                enable_cache(dispatcher)
                dispatcher.compile(tuple(kind for kind, _ in self._parameters))
                dispatcher.disable_compile()
                self._entry = dispatcher
        return self._entry


def _parse_annotation(annotation: Any) -> tuple[Any, Callable[[Any], Any]]:
    """A parameter's numba type, and what brings an argument to it."""
    if annotation in _SCALARS:
        return _SCALARS[annotation], annotation
    _, layout = get_args(annotation.__value__)
    assert isinstance(layout, Layout)
    dtype = np.dtype(*get_args(annotation))
    kind = numba.types.Array(
        numba.from_dtype(dtype), layout.dimensions, "C", readonly=not layout.written
    )
    if layout.written:
        return kind, lambda value: value
    return kind, functools.partial(np.ascontiguousarray, dtype=dtype)
