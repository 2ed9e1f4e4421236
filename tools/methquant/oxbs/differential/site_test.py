"""The test of a difference in 5mC or 5hmC between samples, at each locus.

Each sample gives an unconstrained, and so unbiased, level. Its variance is that of counting in
its libraries and of its measured rates, plus that between replicates, which is estimated from all
loci of similar level. The test is weighted least squares, moderated by the locus's residuals.
"""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from methquant.core.jit import kernel
from methquant.core.typing import Floats, In, In2, Ints, Out, Out2
from methquant.oxbs.chunks import Chunk, Sample
from methquant.oxbs.signal import (
    compute_channel_covariance,
    compute_linear_weights,
    compute_rate_variance,
    estimate_unconstrained,
)
from methquant.stats.least_squares import LinearModel
from methquant.stats.moderation import VariancePrior, compute_two_sided_pvalues

_LEVEL_EDGES = np.array([0.02, 0.05, 0.1, 0.2, 0.35, 0.65, 0.8, 0.9, 0.95])
_CLASS_COUNT = len(_LEVEL_EDGES) + 1
_VARIANCE_GRID = 1e-5 * 2.0 ** np.arange(16)
_MAX_VARIANCE_RATIO = 4  # So that a few outlying loci do not set the typical variance.
_MIN_CLASS_LOCI = 30
_MIN_VARIANCE_FLOOR = 0.05
_MAX_DF = 30


class MarkLevels(NamedTuple):
    """One mark, samples × loci. Where a sample has no data, `level` is 0 and `variance` infinite.

    `rate_variance` is the part of `variance` that all loci of a sample share. `mean` has one value
    per locus: the level of all samples together.
    """

    level: Floats
    variance: Floats
    rate_variance: Floats
    mean: Floats

    @property
    def level_class(self) -> Ints:
        return (self.mean > _LEVEL_EDGES[:, None]).sum(axis=0, dtype=np.uint8).astype(np.intp)


def measure_marks(chunk: Chunk, samples: Sequence[Sample], *, is_array: bool) -> list[MarkLevels]:
    """Return 5mC and 5hmC, with the variance of counting and of the rates; for arrays, 0.

    The variance is taken at the level of all samples together. At each sample's own level, a low
    count would look precise and bias the result towards itself.
    """
    signals = [chunk.get_signal(sample) for sample in samples]
    pairs = list(zip(signals, (sample.chemistry for sample in samples), strict=True))
    level = np.stack([estimate_unconstrained(*pair) for pair in pairs], axis=1)
    is_missing = np.isnan(level)
    depth = 1.0 if is_array else np.stack([signal.total.mean(axis=0) for signal in signals])
    depth = np.where(is_missing, 0, depth)
    total_depth = depth.sum(axis=1)
    level[is_missing] = 0
    mean = np.einsum("msi,msi->mi", level, depth) / np.maximum(total_depth, 1e-9)
    calls = total_depth.max(axis=0)
    variance, rate_variance = np.zeros((2, *level.shape))
    for index, (signal, chemistry) in enumerate([] if is_array else pairs):
        expected = np.clip(chemistry.matrix[:, :1] + chemistry.slopes @ mean, 0, 1)
        expected = (expected * calls + 1) / (calls + 2)
        weights = compute_linear_weights(signal, chemistry, expected)
        binomial = expected * (1 - expected) / np.maximum(signal.total, 1)
        variance[:, index] = (weights**2 * binomial).sum(axis=1)
        if chemistry.is_multinomial:
            variance[:, index] += compute_channel_covariance(weights, expected, signal.total).clip(
                0
            )
        if len(chemistry.matrix_errors):
            rate_variance[:, index] = np.nan_to_num(compute_rate_variance(chemistry, weights, mean))
            variance[:, index] += rate_variance[:, index]
        if len(chemistry.assays) > len(chemistry.marks):
            level[:, index] = np.nan_to_num(estimate_unconstrained(signal, chemistry, weights))
    variance[is_missing] = np.inf
    return list(map(MarkLevels, level, variance, rate_variance, mean, strict=True))


class LocusFit(NamedTuple):
    """The fit of each locus. `weights` and `residuals` are samples × loci.

    `variance_ratio` is the residual variance over the one that the weights imply. `df` is 0 where
    the samples with data allow no test. `residuals` are those of the model without the effect.
    """

    effect: Floats
    information: Floats
    variance_ratio: Floats
    df: Ints
    weights: Floats
    residuals: Floats


def fit_loci(
    model: LinearModel, levels: MarkLevels, replicate_variance: Floats | float
) -> LocusFit:
    """Fit `model` at each locus, with `replicate_variance` added to that of `levels`."""
    weights = 1 / (levels.variance + replicate_variance)
    fit = model.fit_values(weights * levels.level, weights)
    ratio, df = np.zeros(len(levels.mean)), np.zeros(len(levels.mean), np.int64)
    _compute_residuals(model.stratum, model.columns, levels.level, weights, *fit, ratio, df)
    return LocusFit(fit.effect, fit.information, ratio, df, weights, fit.fitted)


@kernel
def _compute_residuals(
    stratum: In[np.int64],
    columns: In2[np.float64],
    level: In2[np.float64],
    weights: In2[np.float64],
    fitted: Out2[np.float64],
    effect: Out[np.float64],
    information: Out[np.float64],
    direction: In2[np.float64],
    ratio: Out[np.float64],
    df: Out[np.int64],
) -> None:
    """Fill `ratio` and `df`, and replace `fitted` by the residuals of the reduced model.

    `effect` and `information` become 0 where there is no test.
    """
    has_stratum = np.zeros((stratum.max() + 2, len(df)), np.bool_)  # The last row is for -1.
    scale = np.zeros(len(df))
    for sample in range(len(weights)):
        row, square = has_stratum[stratum[sample]], columns[-1, sample] ** 2
        for i in range(len(df)):
            weight, residual = weights[sample, i], level[sample, i] - fitted[sample, i]
            df[i] += weight > 0
            row[i] |= weight > 0
            scale[i] += square * weight
            ratio[i] += weight * residual * residual
            fitted[sample, i] = residual + effect[i] * direction[sample, i]
    for i in range(len(df)):
        count = df[i] - len(columns)
        for index in range(len(has_stratum) - 1):
            count -= has_stratum[index, i]
        if count <= 0 or not information[i] > 1e-9 * scale[i]:
            count, effect[i], information[i] = 0, 0.0, 0.0
        ratio[i], df[i] = ratio[i] / max(count, 1), min(count, _MAX_DF)


def fit_replicate_variances(model: LinearModel, training: MarkLevels) -> Floats:
    """Return, by level class, the lowest variance between replicates that explains the residuals.

    A class with few loci joins the nearest that has enough.
    """
    is_testable = fit_loci(model, training, 1).df > 0
    counts = np.bincount(training.level_class, is_testable, _CLASS_COUNT)
    large = np.flatnonzero(counts >= min(_MIN_CLASS_LOCI, counts.max()))
    nearest = large[np.abs(np.arange(_CLASS_COUNT)[:, None] - large).argmin(axis=1)]
    classes = nearest[training.level_class]
    low, high = np.zeros(_CLASS_COUNT, int), np.full(_CLASS_COUNT, len(_VARIANCE_GRID) - 1)
    while (low < high).any():
        middle = (low + high) // 2
        ratio = fit_loci(model, training, _VARIANCE_GRID[middle[classes]]).variance_ratio
        excess = (np.minimum(ratio, _MAX_VARIANCE_RATIO) - 1) * is_testable
        is_too_low = np.bincount(classes, excess, _CLASS_COUNT) > 0
        low, high = np.where(is_too_low, middle + 1, low), np.where(is_too_low, high, middle)
    return np.asarray(_VARIANCE_GRID[high[nearest]])


class MarkTest:
    """One contrast of one mark. Its variances are estimated from `training`, a sample of loci.

    `inflation` multiplies the variance of every effect.
    """

    def __init__(self, model: LinearModel, training: MarkLevels, inflation: float = 1) -> None:
        self._model, self._inflation = model, inflation
        self._replicate_variances = fit_replicate_variances(model, training)
        fit = self.fit_levels(training)
        self._ratios, self._df = fit.variance_ratio, fit.df
        self._classes = self._classify_loci(training)
        # A variance cannot be below the part that is due to counting.
        replicate_fraction = self._get_replicate_variance(training) * fit.weights.max(axis=0)
        counting = 1 - replicate_fraction[fit.df > 0]
        self._floor = max(_MIN_VARIANCE_FLOOR, np.quantile(counting, 0.1) if len(counting) else 0)
        self._priors: dict[int, VariancePrior] = {}
        self._lock = threading.Lock()

    def fit_levels(self, levels: MarkLevels) -> LocusFit:
        return fit_loci(self._model, levels, self._get_replicate_variance(levels))

    def test_loci(self, levels: MarkLevels) -> tuple[LocusFit, Floats]:
        """Return the fit, and each locus's two-sided p-value; NaN where there is no test."""
        fit, classes = self.fit_levels(levels), self._classify_loci(levels)
        z = fit.effect * np.sqrt(fit.information / self._inflation)
        factors = np.full(len(z), np.nan)
        for df in (np.flatnonzero(np.bincount(fit.df)[1:]) + 1).tolist():
            mask, prior = fit.df == df, self._get_prior(df)
            factors[mask] = prior.compute_factors(z[mask], fit.variance_ratio[mask], classes[mask])
        return fit, compute_two_sided_pvalues(z * factors)

    def _get_replicate_variance(self, levels: MarkLevels) -> Floats:
        return self._replicate_variances[levels.level_class]

    def _classify_loci(self, levels: MarkLevels) -> Ints:
        """The class of a locus is its level, and whether counting is its main noise."""
        level_class = levels.level_class
        is_deep = levels.variance.min(axis=0) < self._replicate_variances[level_class]
        return np.asarray(2 * level_class + is_deep)

    def _get_prior(self, df: int) -> VariancePrior:
        """Loci with missing samples have fewer degrees of freedom, and a separate prior."""
        with self._lock:
            if df not in self._priors:
                mask = self._df == df
                self._priors[df] = VariancePrior.from_variances(
                    self._ratios[mask], df, self._classes[mask], 2 * _CLASS_COUNT, self._floor
                )
        return self._priors[df]
