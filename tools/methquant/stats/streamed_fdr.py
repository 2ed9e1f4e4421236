"""Benjamini-Hochberg over more p-values than memory holds: count them all, then look each up."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from methquant.core.typing import Floats, Ints

# A float32's leading bits name a bin that is at most 0.1% wide, at any magnitude.
_DROPPED_BITS = 13
_ONE = int(np.float32(1).view(np.uint32)) >> _DROPPED_BITS
_MISSING = _ONE + 1


class StreamedFdr:
    """`add` every p-value before the first `adjusted`. NaN marks a test that was not made.

    P-values are rounded up to their bin, so the result is at most 0.1% above the exact one.
    """

    def __init__(self) -> None:
        self._bin_counts = np.zeros(_MISSING + 1, np.uint32)

    def add_pvalues(self, pvalues: Floats) -> None:
        np.add.at(self._bin_counts, _find_bins(pvalues), np.uint32(1))

    def adjust_pvalues(self, pvalues: Floats) -> NDArray[np.float32]:
        return self._by_bin.take(_find_bins(pvalues))

    @property
    def tests(self) -> int:
        return int(self._bin_counts[:_MISSING].sum())

    def count_discoveries(self, fdr: float) -> int:
        return int(self._bin_counts[self._by_bin <= fdr].sum())

    @cached_property
    def _by_bin(self) -> NDArray[np.float32]:
        ranks = np.cumsum(self._bin_counts[:_MISSING], dtype=np.int64)
        tops = (np.arange(_MISSING, dtype=np.uint32) << _DROPPED_BITS).view(np.float32)
        scaled = np.where(ranks > 0, tops * (ranks[-1] / np.maximum(ranks, 1)), 1)
        adjusted = np.minimum(np.minimum.accumulate(scaled[::-1])[::-1], 1)
        return np.append(adjusted, np.nan).astype(np.float32)


def _find_bins(pvalues: Floats) -> Ints:
    bits = np.asarray(pvalues, np.float32).view(np.uint32).astype(np.intp)
    return np.asarray(np.minimum((bits + (1 << _DROPPED_BITS) - 1) >> _DROPPED_BITS, _MISSING))
