"""From z-scores of loci and of overlapping segments to regions with false discovery rates.

A hidden Markov model proposes regions and their boundaries. It does not set their error rate: a
region is as significant as the best tested segment that lies mostly inside it.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from methquant.core.intervals import Intervals
from methquant.core.parallel import map_in_threads, split_rows
from methquant.core.typing import Bools, Floats, Ints
from methquant.stats.fdr import adjust_pvalues
from methquant.stats.moderation import compute_two_sided_pvalues
from methquant.stats.regions import Runs
from methquant.stats.segmentation import Segmenter, Track

_MIN_Z = 2.5  # A weaker segment supports no region.
_MEDIAN_Z = 0.6745  # Of |z| under the null hypothesis.
_WEIGHTING_Z = 3.0  # The excess of segments beyond this sets a stratum's weight.
_FOLDS, _FOLD_ROWS = 10, 512
_PRIOR_TESTS = 100  # Shrinks the excess rate of a small stratum towards 0.
_UNIFORM_WEIGHT = 0.2  # The fraction of the total weight that all tests share equally.
_MIN_POSTERIOR = 0.6  # The probability of a change at which a locus joins a region.
_HMM_ROWS, _HMM_MARGIN = 1 << 16, 1024  # The chain's autocorrelation is 0 well within the margin.


class SegmentTests(NamedTuple):
    """The segments [first, stop) with |z| above 2.5, and the numbers of all tests.

    A stratum is any grouping of the tests that is independent of z under the null hypothesis;
    each is split by the sign of z. `test_counts` is folds × strata × 2, where a fold is an
    interleaved tenth of the loci: the tests with a p-value of at most 0.5, then the others.
    """

    first: Ints
    stop: Ints
    z: Floats
    strata: Ints
    test_counts: Ints

    @classmethod
    def from_scores(
        cls, first: Ints, stop: Ints, z: Floats, strata: Ints, stratum_count: int
    ) -> SegmentTests:
        strata, shape = 2 * strata + (z > 0), (_FOLDS, 2 * stratum_count, 2)
        cells = (_get_folds(first) * shape[1] + strata) * 2 + (np.abs(z) < _MEDIAN_Z)
        counts = np.bincount(cells, minlength=math.prod(shape)).reshape(shape)
        selected = np.flatnonzero(np.abs(z) > _MIN_Z)
        return cls(first[selected], stop[selected], z[selected], strata[selected], counts)

    @classmethod
    def concatenate(cls, parts: Iterable[SegmentTests]) -> SegmentTests:
        """Join at least one part."""
        columns, test_counts = [], np.zeros(1, np.int64)
        for part in parts:
            columns.append(part[:-1])
            test_counts = test_counts + part.test_counts
        first, stop, z, strata = map(np.concatenate, zip(*columns, strict=True))
        return cls(first, stop, z, strata, test_counts)


class Candidates(NamedTuple):
    """Proposed regions with their p-values and FDRs, and each locus's signed posterior."""

    runs: Runs
    pvalue: Floats
    fdr: Floats
    posterior: Floats

    def compute_locus_fdr(self, is_reported: Bools) -> Floats:
        """The FDR of the loci in `is_reported`, which is 1 outside the candidates.

        A locus is a false discovery if its region is, or if it lies beyond the true boundary.
        """
        rows, region_fdr = self.runs.rows, np.repeat(self.fdr, self.runs.sizes)
        rows, region_fdr = rows[is_reported[rows]], region_fdr[is_reported[rows]]
        local_fdr = np.maximum(1 - np.abs(self.posterior[rows]) * (1 - region_fdr), 0)
        ordered = np.sort(local_fdr)
        running_mean = np.cumsum(ordered) / np.arange(1, len(ordered) + 1)
        ranks = np.searchsorted(ordered, local_fdr, side="right") - 1
        fdr = np.ones(len(is_reported))
        fdr[rows] = np.maximum(running_mean[ranks], region_fdr)
        return fdr[is_reported]


def find_candidates(
    loci: Intervals,
    track: Track,
    segmenter: Segmenter,
    tests: SegmentTests,
    *,
    max_gap: int,
    spillover: float = 0,
) -> Candidates:
    """Propose regions that bridge gaps of at most `max_gap` bases, and test them.

    `spillover` is the probability that a boundary locus shows only its neighbour's change.
    """
    posterior = _compute_signed_posterior(segmenter, track, spillover)
    signs: Ints = np.sign(posterior).astype(np.int8) * (np.abs(posterior) > _MIN_POSTERIOR)
    signs = _mask_unsupported_loci(signs, tests)
    runs = Runs.from_labels(loci, signs, max_gap)
    return Candidates(runs, *_test_regions(runs, signs, tests), posterior)


def _get_folds(first: Ints) -> Ints:
    return np.asarray(first // _FOLD_ROWS % _FOLDS)


def _compute_signed_posterior(segmenter: Segmenter, track: Track, spillover: float) -> Floats:
    """Each locus's probability of the likelier direction of change, with that sign."""

    def process_rows(rows: slice) -> Floats:
        start = max(rows.start - _HMM_MARGIN, 0)
        part = Track(*(values[start : rows.stop + _HMM_MARGIN] for values in track))
        up, down = segmenter.compute_posterior(part)
        changed, is_joined = np.minimum(up + down, 1), np.isfinite(part.steps[1:])
        left, right = changed.copy(), changed.copy()
        np.copyto(left[1:], changed[:-1], where=is_joined)
        np.copyto(right[:-1], changed[1:], where=is_joined)
        # Spillover cannot explain a locus that is stronger than its neighbour inside the region.
        strength = np.abs(part.z)
        is_weaker = strength < np.where(left > right, np.roll(strength, 1), np.roll(strength, -1))
        posterior = np.where(up > down, up, -down)
        posterior *= 1 - spillover * np.abs(left - right) * is_weaker
        return posterior[rows.start - start : rows.stop - start]

    chunks = split_rows(len(track.z), cells=_HMM_ROWS)
    return np.concatenate(list(map_in_threads(process_rows, chunks)))


def _mask_unsupported_loci(signs: Ints, tests: SegmentTests) -> Ints:
    """`signs`, with 0 for the loci that no segment in `tests` of the same sign covers.

    Without this, a region could extend into the weak shift of one sample's missed deletion.
    """
    masked = np.zeros_like(signs)
    for sign in (-1, 1):
        has_sign = tests.z * sign > 0
        coverage = np.zeros(len(signs) + 1, np.int16)
        np.add.at(coverage, tests.first[has_sign], 1)
        np.add.at(coverage, tests.stop[has_sign], -1)
        masked[(signs == sign) & (coverage.cumsum(dtype=np.int16)[:-1] > 0)] = sign
    return masked


def _test_regions(runs: Runs, signs: Ints, tests: SegmentTests) -> tuple[Floats, Floats]:
    """Each run's p-value and FDR, from the segments of its sign that lie mostly inside it.

    A segment lies mostly inside at most one run, so each false region needs its own null segment
    with p / weight below the threshold t. The weights of the null tests sum to 1, so at most t
    false regions are expected, however the runs were selected and the tests are correlated.
    """
    middle = (tests.first + tests.stop) // 2
    selected = np.flatnonzero(signs[middle] == np.sign(tests.z))
    first, stop = tests.first[selected], tests.stop[selected]
    run = np.searchsorted(runs.stop, middle[selected], side="right")
    overlap = np.minimum(stop, runs.stop[run]) - np.maximum(first, runs.first[run])
    is_inside = 2 * overlap > stop - first
    run, selected = run[is_inside], selected[is_inside]
    pvalues = compute_two_sided_pvalues(tests.z[selected])
    weighted = pvalues / _compute_weights(tests, selected, run)[selected]
    pvalue, expected_false = np.ones(len(runs)), np.full(len(runs), np.inf)
    np.minimum.at(pvalue, run, pvalues)
    np.minimum.at(expected_false, run, weighted)
    return pvalue, np.maximum(adjust_pvalues(expected_false / len(runs)), pvalue)


def _compute_weights(tests: SegmentTests, inside: Ints, run: Ints) -> Floats:
    """The hypothesis weight of each segment, by its stratum. Those `inside` lie in `run`.

    Weight is proportional to a stratum's excess of regions per null test, so a few long regions
    do not take it from many short ones. Each fold takes its weights from the other folds.
    """
    test_counts = tests.test_counts.sum(axis=2)
    # Storey's estimate of the fraction of null tests in each stratum.
    weak_counts = tests.test_counts[:, :, 1].sum(axis=0)
    null_fractions = np.minimum(2 * (weak_counts + 1) / np.maximum(test_counts.sum(axis=0), 1), 1)
    null_counts = test_counts * null_fractions + 1e-9

    is_strong, cells = np.abs(tests.z) > _WEIGHTING_Z, (_get_folds(tests.first), tests.strata)
    region_fractions = is_strong.astype(float)
    region_fractions[inside] /= np.maximum(np.bincount(run, is_strong[inside]), 1)[run]
    sums = np.zeros((2, *test_counts.shape))
    np.add.at(sums[0], cells, is_strong)
    np.add.at(sums[1], cells, region_fractions)
    strong_counts, region_counts = sums.sum(axis=1, keepdims=True) - sums
    other_nulls = null_counts.sum(axis=0) - null_counts
    excess = strong_counts - other_nulls * compute_two_sided_pvalues(np.array(_WEIGHTING_Z))
    excess *= region_counts / np.maximum(strong_counts, 1)
    rates = np.maximum(excess, 0) / (other_nulls + _PRIOR_TESTS) + 1e-9
    mean_rates = np.average(rates, axis=1, weights=null_counts, keepdims=True)
    weights = _UNIFORM_WEIGHT + (1 - _UNIFORM_WEIGHT) * rates / mean_rates
    return np.asarray(weights[cells] / null_counts.sum())
