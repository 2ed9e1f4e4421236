"""Overlaps with intervals that may be unsorted or lie inside one another."""

import numpy as np

from methquant.core.intervals import Intervals
from methquant.core.parallel import split_rows
from methquant.core.typing import Bools, Ints


class OverlapIndex:
    """Sorts its intervals once, for many searches."""

    def __init__(self, intervals: Intervals) -> None:
        self.contigs = intervals.contigs
        self._order = intervals.get_sort_order()
        self._starts = intervals.encode_positions(intervals.start)[self._order]
        self._ends = intervals.encode_positions(intervals.end)[self._order]
        self._reach = np.maximum.accumulate(self._ends)

    def find_pairs(self, queries: Intervals) -> tuple[Ints, Ints]:
        """The query and the indexed interval of each overlap, by query and then by position."""
        queries = queries.reindex_contigs(self.contigs)
        starts = queries.encode_positions(queries.start)
        first = np.searchsorted(self._reach, starts, side="right")
        sizes = np.maximum(
            np.searchsorted(self._starts, queries.encode_positions(queries.end)) - first, 0
        )
        query = np.repeat(np.arange(len(queries)), sizes)
        candidate = np.arange(len(query)) + (first - np.cumsum(sizes) + sizes)[query]
        real = self._ends[candidate] > starts[query]
        return query[real], self._order[candidate[real]]

    def mask_overlapped(self, features: Intervals) -> Bools:
        """Whether each indexed interval overlaps any of `features`."""
        touched = np.zeros(len(self._order), bool)
        merged = features.merge_overlaps()
        for rows in split_rows(len(merged), cells=1 << 13):
            touched[self.find_pairs(merged[rows])[1]] = True
        return touched


def expand_intervals(intervals: Intervals, before: int | Ints, after: int | Ints) -> Intervals:
    start = np.maximum(intervals.start - before, 0)
    return Intervals(intervals.contigs, intervals.contig, start, intervals.end + after)
