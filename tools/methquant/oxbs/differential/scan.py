"""Tests of segments of 1 to 128 neighbouring loci.

A segment is averaged within each sample first, and then tested like a single locus. Neighbours
that vary together between replicates are therefore not counted as independent evidence.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from methquant.core.jit import kernel
from methquant.core.typing import Bools, Floats, In, In2, Ints, Out, Out2
from methquant.oxbs.differential.site_test import LocusFit, MarkLevels, MarkTest
from methquant.stats.least_squares import LinearModel
from methquant.stats.regions import Runs

SEGMENT_SIZES = (4, 8, 16, 32, 64, 128)


class SegmentTests(NamedTuple):
    """Tested runs of rows [first, stop). `size_class` counts up from 0, for one locus."""

    first: Ints
    stop: Ints
    size_class: Ints
    pvalue: Floats

    @classmethod
    def from_parts(cls, parts: Sequence[SegmentTests]) -> SegmentTests:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def select_rows(self, rows: Bools | Ints) -> SegmentTests:
        return SegmentTests(*(values[rows] for values in self))  # type: ignore[arg-type]


def list_segments(is_break: Bools, size: int, start_count: int) -> Runs:
    """List the segments of more than `size` / 2 and at most `size` loci, overlapping by half.

    They start in the first `start_count` rows, and end before the next row that `is_break` marks.
    """
    edges = np.append(np.flatnonzero(is_break), len(is_break))
    step = size // 2
    counts = np.maximum((np.diff(edges) - 1) // step, 0)
    ordinals = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    first = np.repeat(edges[:-1], counts) + step * ordinals
    stop = np.minimum(first + size, np.repeat(edges[1:], counts))
    return Runs(first, stop)[first < start_count]


class SegmentScanner:
    """The tests of one mark's segments, with the variances of each size estimated separately."""

    def __init__(
        self,
        model: LinearModel,
        training: MarkLevels,
        fit: LocusFit,
        is_break: Bools,
        inflation: float,
    ) -> None:
        segments = (list_segments(is_break, size, len(is_break)) for size in SEGMENT_SIZES)
        self._tests = [
            MarkTest(model, _average_segments(training, fit, runs), inflation) for runs in segments
        ]

    def scan_segments(
        self, levels: MarkLevels, fit: LocusFit, is_break: Bools, start_count: int
    ) -> list[SegmentTests]:
        """Test the segments of each size that start in the first `start_count` loci."""
        results = []
        for index, (size, test) in enumerate(zip(SEGMENT_SIZES, self._tests, strict=True), 1):
            runs = list_segments(is_break, size, start_count)
            pvalues = test.test_loci(_average_segments(levels, fit, runs))[1]
            results.append(SegmentTests(runs.first, runs.stop, np.full(len(runs), index), pvalues))
        return results


def _average_segments(levels: MarkLevels, fit: LocusFit, segments: Runs) -> MarkLevels:
    """Average residuals, not levels, so that unequal coverage of unlike loci has no effect."""
    level, variance, rate_variance = np.empty((3, len(fit.weights), len(segments)))
    mean = np.zeros(len(segments))
    _fill_segment_means(
        segments.first,
        segments.stop,
        fit.weights,
        fit.residuals,
        levels.rate_variance,
        levels.mean,
        fit.information,
        level,
        variance,
        rate_variance,
        mean,
    )
    return MarkLevels(level, variance, rate_variance, mean)


@kernel
def _fill_segment_means(
    first: In[np.int64],
    stop: In[np.int64],
    weights: In2[np.float64],
    residuals: In2[np.float64],
    locus_rate_variance: In2[np.float64],
    locus_mean: In[np.float64],
    information: In[np.float64],
    level: Out2[np.float64],
    variance: Out2[np.float64],
    rate_variance: Out2[np.float64],
    mean: Out[np.float64],
) -> None:
    for sample in range(len(weights)):
        for j in range(len(first)):
            total = residual_sum = rate_sum = 0.0
            for i in range(np.uint64(first[j]), np.uint64(stop[j])):
                weight = weights[sample, i] if information[i] > 0 else 0.0
                total += weight
                residual_sum += weight * residuals[sample, i]
                rate_sum += weight * locus_rate_variance[sample, i]
            scale = 1 / total if total > 0 else 0.0
            level[sample, j], rate_variance[sample, j] = residual_sum * scale, rate_sum * scale
            variance[sample, j] = (1 + rate_sum) * scale if total > 0 else np.inf
    for j in range(len(first)):
        total = level_sum = 0.0
        for i in range(np.uint64(first[j]), np.uint64(stop[j])):
            total, level_sum = total + information[i], level_sum + information[i] * locus_mean[i]
        mean[j] = level_sum / total if total > 0 else 0.0
