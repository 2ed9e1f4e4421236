"""Sums of a column over any regions, read a chunk of rows at a time."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from methquant.core.intervals import Intervals
from methquant.core.typing import Floats, Ints


class _Overlaps(NamedTuple):
    """The `regions` that overlap the chunk `rows`. `first` and `stop` count from its start."""

    rows: slice
    widths: Ints | int
    regions: Ints
    first: Ints
    stop: Ints
    before: Ints  # Bases of the first locus that lie before the region.
    after: Ints


class RegionSums:
    """Locates `regions` once among loci that are sorted, with none inside another.

    `intervals` are the regions on the loci's contigs, and `rows` the chunks that they overlap.
    Running sums make a region's cost independent of its length.
    """

    def __init__(self, regions: Intervals, chunks: Iterable[tuple[slice, Intervals]]) -> None:
        self._overlaps = []
        for rows, loci in chunks:
            if regions.contigs != loci.contigs:
                regions = regions.reindex_contigs(loci.contigs)
            first, stop = loci.find_overlaps(regions)
            if len(hits := np.flatnonzero((stop > first) & (regions.end > regions.start))):
                first, stop, sizes = first[hits], stop[hits], loci.end - loci.start
                before = np.maximum(regions.start[hits] - loci.start[first], 0)
                after = np.maximum(loci.end[stop - 1] - regions.end[hits], 0)
                widths = int(sizes[0]) if (sizes == sizes[0]).all() else sizes.astype(np.int32)
                self._overlaps.append(_Overlaps(rows, widths, hits, first, stop, before, after))
        self.intervals = regions
        self.rows = [overlaps.rows for overlaps in self._overlaps]

    def compute_total(self, read: Callable[[slice], Floats]) -> Floats:
        """The sum over the loci that each region overlaps. NaN where none has a value."""
        sums, counts = self.compute_sums(read, by_base=False)
        return np.where(counts > 0, sums, np.nan)

    def compute_mean(self, read: Callable[[slice], Floats]) -> Floats:
        """The mean over each region's bases that have a value. NaN where none has.

        On a sample's informed beta values, this defines its level in a region.
        """
        return convert_sums_to_means(self.compute_sums(read, by_base=True))

    def compute_sums(self, read: Callable[[slice], Floats], *, by_base: bool) -> Floats:
        """2 × regions: the sum of the finite values, and their number, in bases or in loci."""
        sums = np.zeros((2, len(self.intervals)))
        for rows, widths, regions, first, stop, before, after in self._overlaps:
            values = read(rows)
            is_finite = np.isfinite(values)
            for out, part in zip(sums, (np.where(is_finite, values, 0), is_finite), strict=True):
                running = np.zeros(len(part) + 1)
                np.multiply(part, widths if by_base else 1, out=running[1:], dtype=float)
                np.cumsum(running, out=running)
                inside = running[stop] - running[first]
                if by_base:
                    inside -= part[first] * before + part[stop - 1] * after
                out[regions] += inside
        return sums


def convert_sums_to_means(sums: Floats) -> Floats:
    """The means from results of `RegionSums.compute_sums`, which add up over chunks."""
    return np.asarray(sums[0] / np.where(sums[1] > 0, sums[1], np.nan))
