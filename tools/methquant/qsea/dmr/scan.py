"""Quasi-likelihood tests of segments of 1 to 32 windows.

Counts are summed over a segment within each sample, and the design is fitted to those sums. So
correlated neighbours are never counted as independent evidence.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from methquant.core.typing import Bools, Floats, Ints
from methquant.qsea.dmr.counts import (
    LEVEL_EDGES,
    MIN_READS,
    CountChunk,
    classify_levels,
    divide_safely,
)
from methquant.qsea.dmr.negative_binomial import (
    compute_likelihood_ratio,
    fit_glm,
    maximize_likelihood,
)
from methquant.stats.design import Contrast
from methquant.stats.least_squares import LinearModel
from methquant.stats.moderation import VariancePrior

SIZES = (1, 2, 4, 8, 16, 32)
_DENSITY_EDGES = np.array([2, 5, 10])
_READ_EDGES = np.array([1.5, 4, 12, 36, 110, 330, 1000])  # Per sample.
CLASS_COUNT = (len(_DENSITY_EDGES) + 1) * (len(LEVEL_EDGES) + 1)
STRATUM_COUNT = CLASS_COUNT * (len(_READ_EDGES) + 1)

# CpG-rich DNA that is not fully methylated: the classes in which focal hypermethylation occurs.
_IS_FOCAL = np.zeros(CLASS_COUNT, bool)
_IS_FOCAL.reshape(len(_DENSITY_EDGES) + 1, -1)[2:, :2] = True
# Changes in some patients inflate the dispersion of a class. An unchanged segment may have as
# little as this fraction of it.
_MIN_DISPERSION_FRACTION = 0.25

# A sample's dispersion comes mostly from its broad changes, and says less about its islands.
_FOCAL_EXPONENT = 0.4

_WEIGHTING_DISPERSION = 0.05  # Limits the weight of a deep window in a segment.
_MIN_DETECTABLE_LEVEL = 0.05  # Hypermethylation of unmethylated DNA adds at least this level.
_DISPERSION_STEPS = 4
# Samples × segments of each class that are used for training, and the fewest segments.
_DISPERSION_CELLS, _PRIOR_CELLS, _MIN_SEGMENTS = 12_000, 40_000, 1000
_INITIAL_DISPERSION, _DISPERSION_RANGE, _SAMPLE_FACTOR_RANGE = 0.05, (1e-3, 5), (0.2, 5)
_MAX_SQUARED_RESIDUAL = 9  # Larger residuals are left to the tail of the variance prior.
_MAX_INFLUENCE = 20  # Limits the weight of a deep segment in the dispersion of its class.
_CLASS_PRIOR_INFORMATION, _SAMPLE_PRIOR_INFORMATION = 100, 50


class Segments(NamedTuple):
    """Segments of one size. `counts` and their null means, `offsets`, are samples × segments.

    `classes` groups them by density and pooled level, and `strata` by depth too. `responses` is
    the relative change of the counts under a relative change of methylation of 1.
    """

    first: Ints
    counts: Floats
    offsets: Floats
    classes: Ints
    strata: Ints
    responses: Floats
    is_testable: Bools

    def select_indices(self, indices: Ints) -> Segments:
        return Segments._make(values.take(indices, axis=-1) for values in self)


class Statistics(NamedTuple):
    """Signed test statistics and Pearson residual variances.

    Both are in units of the smallest variance that a segment can have.
    """

    z: Floats
    variance: Floats


class Dispersion(NamedTuple):
    """The dispersion of a count is its sample's factor times the value of its segment's class."""

    sample_factors: Floats
    class_values: Floats

    def compute_values(self, segments: Segments) -> Floats:
        factors = self.sample_factors[:, None] ** np.where(_IS_FOCAL, _FOCAL_EXPONENT, 1)
        return np.asarray((factors * self.class_values).take(segments.classes, axis=1))


def build_segments(chunk: CountChunk, rows: slice, breaks: Bools) -> Iterator[Segments]:
    """For each of `SIZES`, the segments that start in `rows` and cross none of `breaks`.

    `chunk` and `breaks` start at `rows.start`, and `first` counts from there. Segments of one
    size overlap by half. Single windows need one read, and longer segments `MIN_READS`.
    """
    reads, gain = chunk.counts.sum(axis=0), chunk.gain.sum(axis=0)
    background, signal = chunk.background.sum(axis=0), chunk.level * gain
    offsets = chunk.background + chunk.gain * chunk.level
    offsets *= divide_safely(reads, background + signal)
    detectable = signal + 0.5 + _MIN_DETECTABLE_LEVEL * gain
    # The weights of a score test for a relative change of methylation.
    weights = detectable / (detectable + background)
    weights /= 1 + _WEIGHTING_DISPERSION * reads / len(offsets)
    mean = np.maximum(reads, background)
    density_sums = gain * np.nan_to_num(chunk.density)
    totals = np.array([reads, signal, gain, density_sums, detectable, weights * mean, mean])
    totals[-1] *= weights**2
    units = [chunk.counts * weights, offsets * weights, totals]
    run_index, skipped = np.cumsum(breaks), 0
    for size in SIZES:
        step = max(size // 2, 1)
        if size > 2:  # Pair the units, starting at a row of the study that `step` divides.
            parity = (rows.start + skipped) // (step // 2) % 2
            units = [values[:, parity:-1:2] + values[:, parity + 1 :: 2] for values in units]
            skipped += parity * (step // 2)
        sums = _sum_adjacent(units[2], size)
        first = skipped + step * np.arange(sums.shape[1])
        is_valid = (sums[0] >= (1 if size == 1 else MIN_READS)) & (sums[2] > 0)
        is_valid &= first < rows.stop - rows.start
        indices = np.flatnonzero(is_valid & (run_index[first] == run_index[first + size - 1]))
        sums = sums.take(indices, axis=1)
        scale = sums[5] / sums[6]  # Gives the weighted sums a variance equal to their mean.
        counts, null_means = (
            _sum_adjacent(values, size).take(indices, axis=1) * scale for values in units[:2]
        )
        yield _make_segments(first[indices], counts, null_means + 1e-9, sums)


def _sum_adjacent(units: Floats, size: int) -> Floats:
    """A segment of more than one window consists of two adjacent units."""
    return units if size == 1 else units[:, :-1] + units[:, 1:]


def _make_segments(first: Ints, counts: Floats, offsets: Floats, sums: Floats) -> Segments:
    reads, signal, gain, density_sums, detectable = sums[:5]
    classes = np.searchsorted(_DENSITY_EDGES, density_sums / gain) * (len(LEVEL_EDGES) + 1)
    classes += classify_levels(signal / gain)
    strata = classes * (len(_READ_EDGES) + 1) + np.searchsorted(_READ_EDGES * len(counts), reads)
    responses = detectable / (reads + 0.5)
    return Segments(first, counts, offsets, classes, strata, responses, reads >= MIN_READS)


class SegmentTester:
    """Fits one contrast to segments, and estimates their dispersion and variance prior."""

    def __init__(self, model: LinearModel, contrast: Contrast) -> None:
        self.model = model
        # Residuals are weighted as their samples are in the effect, as in Welch's test: the low
        # variance of many normals says nothing about a few tumours.
        influence = contrast.weights**2
        influence += 0.05 * influence.mean()
        residual = np.eye(len(influence)) - contrast.matrix @ np.linalg.pinv(contrast.matrix)
        self.influence = influence / (influence @ np.diag(residual))
        self.df = float(1 / (self.influence @ residual**2 @ self.influence))

    def compute_score_statistics(
        self, segments: Segments, dispersion: Dispersion
    ) -> tuple[Statistics, Floats]:
        """A score test at the pooled null means, and the precision of each segment's effect."""
        counts, offsets = segments.counts, segments.offsets
        damping = 1 / (1 + dispersion.compute_values(segments) * offsets)
        fit = self.model.fit_values(counts * damping, offsets * damping)
        variance = self.influence @ ((counts - offsets * fit.fitted) ** 2 * damping / offsets)
        floor = self._compute_variance_floor(damping)
        information = fit.information / floor
        return Statistics(fit.effect * np.sqrt(information), variance / floor), information

    def compute_statistics(self, segments: Segments, dispersion: Dispersion) -> Statistics:
        """The likelihood-ratio test."""
        counts, offsets, phi = (
            segments.counts,
            segments.offsets,
            dispersion.compute_values(segments),
        )
        full, effect = fit_glm(counts, offsets, phi, self.model)
        reduced, _ = maximize_likelihood(counts, offsets, phi, self.model.reduced)
        floor = self._compute_variance_floor(1 / (1 + phi * offsets))
        z = np.sign(effect) * np.sqrt(compute_likelihood_ratio(counts, full, reduced, phi) / floor)
        variance = self.influence @ ((counts - full) ** 2 / (full * (1 + phi * full)))
        return Statistics(z, variance / floor)

    def _compute_variance_floor(self, poisson_fractions: Floats) -> Floats:
        """The smallest variance of each segment, over the variance at its class's dispersion."""
        poisson_fraction = self.influence @ poisson_fractions / self.influence.sum()
        return _MIN_DISPERSION_FRACTION + (1 - _MIN_DISPERSION_FRACTION) * poisson_fraction

    def fit_dispersion(self, segments: Segments) -> Dispersion:
        """Fisher scoring on the full model's Pearson residuals, in a sample of each class."""
        segments = _sample_classes(segments, _DISPERSION_CELLS)
        counts, classes = segments.counts, segments.classes
        result = Dispersion(np.ones(len(counts)), np.full(CLASS_COUNT, _INITIAL_DISPERSION))
        for step in range(_DISPERSION_STEPS):
            phi = result.compute_values(segments)
            mean, _ = fit_glm(counts, segments.offsets, phi, self.model)
            weights = mean / (1 + phi * mean)
            residual_df = 1 - self.model.compute_leverage(weights)
            squares = np.minimum((counts / mean - 1) ** 2 * weights, _MAX_SQUARED_RESIDUAL)
            excess = squares - residual_df

            slopes = weights * result.sample_factors[:, None]
            capped = np.minimum(slopes, _MAX_INFLUENCE)
            score = np.bincount(classes, (capped * excess).sum(axis=0), CLASS_COUNT)
            information = np.bincount(
                classes, (capped * slopes * residual_df).sum(axis=0), CLASS_COUNT
            )
            values = result.class_values + score / (information + _CLASS_PRIOR_INFORMATION)

            factors = result.sample_factors
            if 0 < step < _DISPERSION_STEPS - 1:  # The class values are updated first and last.
                slopes = weights * phi
                information = (slopes**2 * residual_df).sum(axis=1) + _SAMPLE_PRIOR_INFORMATION
                factors = factors * (1 + (slopes * excess).sum(axis=1) / information)
                factors = np.clip(factors, *_SAMPLE_FACTOR_RANGE)
            result = Dispersion(factors / factors.mean(), np.clip(values, *_DISPERSION_RANGE))
        return result

    def fit_prior(self, segments: Segments, dispersion: Dispersion) -> VariancePrior:
        """The prior of the residual variances, for use with `compute_z_factors`."""
        segments = _sample_classes(segments, _PRIOR_CELLS)
        statistics = self.compute_statistics(segments, dispersion)
        return VariancePrior.from_variances(
            statistics.variance,
            self.df,
            2 * segments.classes + (statistics.z > 0),
            2 * CLASS_COUNT,
            is_marginal=np.repeat(_IS_FOCAL, 2),
        )


def _sample_classes(segments: Segments, cell_count: int) -> Segments:
    """Evenly spaced testable segments from each class."""
    limit = max(cell_count // len(segments.counts), _MIN_SEGMENTS)
    members = [
        np.flatnonzero(segments.is_testable & (segments.classes == index))
        for index in range(CLASS_COUNT)
    ]
    return segments.select_indices(np.concatenate([m[:: 1 + len(m) // limit] for m in members]))


def compute_z_factors(segments: Segments, statistics: Statistics, prior: VariancePrior) -> Floats:
    """The factors that make each `statistics.z` standard normal under the null hypothesis.

    Each class has a prior for each sign of z, and the two are equal under the null hypothesis. In
    the focal classes, a change in only some patients inflates the residual variances of its own
    sign, so a segment takes the prior of the opposite sign.
    """
    classes = 2 * segments.classes + ((statistics.z > 0) ^ _IS_FOCAL[segments.classes])
    return prior.compute_factors(statistics.z, statistics.variance, classes)
