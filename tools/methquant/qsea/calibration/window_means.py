"""Measurements of single sites, such as bisulfite calls or array probes, brought to windows."""

from collections.abc import Iterable
from typing import Protocol

import numpy as np

from methquant.core.intervals import Intervals
from methquant.core.typing import Floats, Ints

MIN_CALLS = 20  # As in the QSEA paper.


class SiteCalls(Protocol):
    @property
    def sites(self) -> Intervals: ...
    @property
    def methylated(self) -> Ints: ...
    @property
    def total(self) -> Ints: ...


class WindowSums:
    """Adds up values over the windows that their intervals overlap. Intervals need no order."""

    def __init__(self, windows: Intervals, columns: int) -> None:
        self._contigs = windows.contigs
        self._starts, self._ends = (
            windows.encode_positions(windows.start),
            windows.encode_positions(windows.end),
        )
        self._steps = np.zeros((columns, len(windows) + 1))

    def add_values(self, intervals: Intervals, *values: Floats | Ints) -> None:
        intervals = intervals.reindex_contigs(self._contigs)
        first = np.searchsorted(
            self._ends, intervals.encode_positions(intervals.start), side="right"
        )
        stop = np.maximum(
            first, np.searchsorted(self._starts, intervals.encode_positions(intervals.end))
        )
        for steps, column in zip(self._steps, values, strict=True):
            np.add.at(steps, first, column.astype(float))
            np.subtract.at(steps, stop, column.astype(float))

    def compute_totals(self) -> Floats:
        """Columns × windows."""
        return self._steps[:, :-1].cumsum(axis=1)


def pool_calls(
    windows: Intervals, chunks: Iterable[SiteCalls], min_calls: int = MIN_CALLS
) -> Floats:
    """Return each window's methylated calls over all its calls.

    Parameters
    ----------
    windows
        The study's windows.
    chunks
        Methylated and total calls per site, such as `read_calls(path).chunks()`.
    min_calls
        A window with fewer calls is NaN.
    """
    sums = WindowSums(windows, 2)
    for calls in chunks:
        sites = calls.sites
        cytosines = Intervals(sites.contigs, sites.contig, sites.start, sites.start + 1)
        sums.add_values(cytosines, calls.methylated, calls.total)
    methylated, total = sums.compute_totals()
    return np.asarray((methylated / np.where(total >= min_calls, total, np.nan)).astype(np.float32))
