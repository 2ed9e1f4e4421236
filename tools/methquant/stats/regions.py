"""Runs of neighbouring loci, as regions."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from methquant.core.intervals import Intervals
from methquant.core.typing import Bools, Floats, Ints


def find_breaks(loci: Intervals, gap: int) -> Bools:
    """For each of the sorted `loci`, whether it begins a contig or follows a longer gap."""
    is_start = np.ones(len(loci), bool)
    is_start[1:] = (loci.contig[1:] != loci.contig[:-1]) | (loci.start[1:] - loci.end[:-1] > gap)
    return is_start


@dataclass(frozen=True)
class Runs:
    """Sorted runs of rows [first, stop) that do not overlap."""

    first: Ints
    stop: Ints

    @classmethod
    def from_labels(cls, loci: Intervals, labels: Ints, gap: int = 0) -> Self:
        """Join consecutive loci of one label, at most `gap` bases apart. Label 0 joins nothing.

        With the sign of each significant effect as its label, this gives differential regions.
        """
        is_start = find_breaks(loci, gap)
        is_start[1:] |= labels[1:] != labels[:-1]
        edges = np.append(np.flatnonzero(is_start), len(loci))
        is_labelled = labels[edges[:-1]] != 0
        return cls(edges[:-1][is_labelled], edges[1:][is_labelled])

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, indices: Ints | Bools) -> Runs:
        return Runs(self.first[indices], self.stop[indices])

    @property
    def sizes(self) -> Ints:
        return self.stop - self.first

    @property
    def rows(self) -> Ints:
        """The rows of all runs, one run after the other."""
        return np.asarray(
            np.arange(self.sizes.sum()) + np.repeat(self.stop - self.sizes.cumsum(), self.sizes)
        )

    def to_intervals(self, loci: Intervals) -> Intervals:
        first_loci = loci[self.first]
        return Intervals(loci.contigs, first_loci.contig, first_loci.start, loci.end[self.stop - 1])

    def reduce_values(self, operation: np.ufunc, values: Floats) -> Floats:
        """One value per run from one per locus: `runs.reduce(np.minimum, pvalues)`."""
        return self._reduce_runs(operation, values[self.rows])

    def compute_mean(self, values: Floats, weights: Floats | None = None) -> Floats:
        rows = self.rows
        row_weights = np.ones(len(rows)) if weights is None else weights[rows]
        return self._reduce_runs(np.add, values[rows] * row_weights) / self._reduce_runs(
            np.add, row_weights
        )

    def _reduce_runs(self, operation: np.ufunc, inside: Floats) -> Floats:
        starts = self.sizes.cumsum() - self.sizes
        return np.asarray(operation.reduceat(inside.astype(float), starts))
