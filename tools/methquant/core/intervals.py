"""Genomic intervals as arrays: windows, sites, bins and features. 0-based and half-open."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from methquant.core.contigs import match_contigs
from methquant.core.typing import Bools, Ints

if TYPE_CHECKING:
    import pandas as pd

POSITION_BITS = 40
MAX_POSITION = (1 << POSITION_BITS) - 1


@dataclass(frozen=True, eq=False)
class Intervals:
    """`contig` (int32) indexes `contigs`; `start` and `end` are int64."""

    contigs: tuple[str, ...]
    contig: Ints
    start: Ints
    end: Ints

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> Intervals:
        """From the columns `chrom`, `start` and `end`, with contigs in order of appearance."""
        codes, names = frame["chrom"].factorize()
        start, end = (frame[name].to_numpy(np.int64) for name in ("start", "end"))
        return cls(tuple(map(str, names)), codes.astype(np.int32), start, end)

    @classmethod
    def from_contig_bins(
        cls, contigs: Sequence[str], lengths: Sequence[int] | Ints, width: int, *, tails: bool
    ) -> Intervals:
        """Cut whole contigs into bins. With `tails`, each contig's partial last bin is kept."""
        ends = np.asarray(lengths, np.int64)
        spans = cls(tuple(contigs), np.arange(len(ends), dtype=np.int32), ends * 0, ends)
        return spans.split_into_bins(width, tails=tails)

    def split_into_bins(self, width: int, *, tails: bool) -> Intervals:
        """Cut each interval into bins from its own start."""
        bins = (self.end - self.start + (width - 1) * tails) // width
        start = np.arange(bins.sum(), dtype=np.int64) * width
        start += np.repeat(self.start - (np.cumsum(bins) - bins) * width, bins)
        end = np.minimum(start + width, np.repeat(self.end, bins)) if tails else start + width
        return Intervals(self.contigs, np.repeat(self.contig, bins), start, end)

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        chrom = pd.Index(self.contigs, dtype=str).take(self.contig)
        return pd.DataFrame({"chrom": chrom, "start": self.start, "end": self.end})

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, rows: slice | Ints | Bools) -> Intervals:
        return Intervals(self.contigs, self.contig[rows], self.start[rows], self.end[rows])

    def encode_positions(self, positions: Ints) -> Ints:
        """Contig and position as one sortable integer, so that searches need no contig loop."""
        keys = np.left_shift(self.contig, POSITION_BITS, dtype=np.int64)
        return np.asarray(np.add(keys, positions, out=keys))

    def get_sort_order(self) -> Ints:
        return np.argsort(self.encode_positions(self.start), kind="stable")

    def reindex_contigs(self, contigs: Sequence[str]) -> Intervals:
        """Renumbered to `contigs`, with `chr` prefixes reconciled. Unknown contigs become -1."""
        contig = match_contigs(self.contigs, contigs)[self.contig]
        return Intervals(tuple(contigs), contig, self.start, self.end)

    def iter_contigs(self) -> Iterator[tuple[int, slice]]:
        """Each run of rows on one contig."""
        starts = np.flatnonzero(np.diff(self.contig, prepend=np.int32(-2))).tolist()
        for start, stop in zip(starts, [*starts[1:], len(self)], strict=False):
            yield int(self.contig[start]), slice(start, stop)

    def merge_overlaps(self, gap: int = 0) -> Intervals:
        """The sorted union, joining intervals that are at most `gap` bases apart."""
        ordered = self[self.get_sort_order()]
        if not len(ordered):
            return ordered
        max_end = np.maximum.accumulate(ordered.encode_positions(ordered.end))
        is_run_start = np.r_[True, ordered.encode_positions(ordered.start)[1:] > max_end[:-1] + gap]
        end = np.maximum.reduceat(ordered.end, np.flatnonzero(is_run_start))
        return Intervals(
            self.contigs, ordered.contig[is_run_start], ordered.start[is_run_start], end
        )

    def find_overlaps(self, queries: Intervals) -> tuple[Ints, Ints]:
        """For each query, the rows [first, stop) that it overlaps; first == stop for none.

        These intervals must be sorted, and none may lie inside another.
        """
        if queries.contigs != self.contigs:
            queries = queries.reindex_contigs(self.contigs)
        first = np.searchsorted(
            self.encode_positions(self.end), queries.encode_positions(queries.start), side="right"
        )
        stop = np.searchsorted(
            self.encode_positions(self.start), queries.encode_positions(queries.end), side="left"
        )
        return first, np.maximum(first, stop)

    def compute_digest(self) -> str:
        """Equal for equal grids. Stage files carry it, so that mixed grids are refused."""
        digest = hashlib.sha256("\t".join(self.contigs).encode())
        for values, dtype in ((self.contig, "<i4"), (self.start, "<i8"), (self.end, "<i8")):
            digest.update(np.ascontiguousarray(values, dtype).data)
        return digest.hexdigest()[:16]
