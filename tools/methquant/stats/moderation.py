"""Moderated tests, with a prior of the variances that may have any shape.

limma's prior is one inverse chi-square. Methylation has a bulk of loci with counting noise alone
and a long tail of variable ones, which no such curve fits. So the prior is a histogram, and a
p-value is the normal tail averaged over the variances that the residuals leave plausible.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtr, ndtri

from methquant.core.jit import kernel
from methquant.core.typing import Bools, Floats, In, In3, Ints, Out

# Observed variances and |z| are tabulated on these grids, in log and in log1p.
_LOW, _STEP, _BINS = -5.0, 0.125, 121
_Z_STEP, _Z_BINS = 0.125, 56
_MAX_DF = 30  # Beyond this, tails that are not quite normal matter more than the count.
_ITERATIONS = 50
_NEGLIGIBLE = 1e-100  # Far smaller numbers would slow the arithmetic down.
# A class's prior starts from so many loci's worth of the common one, and that from a flat one.
_COMMON_LOCI, _FLAT_LOCI = 50, 2


@dataclass(frozen=True)
class VariancePrior:
    """`table` (classes × variances × z) holds the factor that makes a z standard normal."""

    table: Floats

    @classmethod
    def from_variances(
        cls,
        variances: Floats,
        df: float,
        classes: Ints | None = None,
        class_count: int = 1,
        floor: float = 1.0,
        is_marginal: Bools | None = None,
    ) -> Self:
        """From residual variances on `df` degrees of freedom, in units of a working variance.

        No true variance is taken to be below `floor`. Each class of loci gets its own prior.
        In the classes that `is_marginal` marks, the p-value given the observed variance is
        combined with the p-value under the prior alone, by the Cauchy combination test (Liu and
        Xie 2020). The second keeps its power when an effect inflates the observed variance.
        """
        observed = _LOW + _STEP * np.arange(_BINS)
        true = np.arange(np.log(floor), observed[-1] + 1, 2 * _STEP)
        excess = observed[:, None] - true
        log_likelihood = min(df, _MAX_DF) / 2 * (excess - np.exp(excess))
        log_likelihood -= log_likelihood.max(axis=1, keepdims=True)
        likelihood = np.exp(np.maximum(log_likelihood, np.log(_NEGLIGIBLE)))

        bins = np.rint((np.log(np.clip(variances, *np.exp(observed[[0, -1]]))) - _LOW) / _STEP)
        cells = bins.astype(np.int64) + (0 if classes is None else classes * np.int64(_BINS))
        histograms = np.bincount(cells, minlength=class_count * _BINS).reshape(class_count, _BINS)
        flat = np.full((1, len(true)), 1 / len(true))
        common = _fit_mixture(histograms.sum(axis=0, keepdims=True), likelihood, flat, _FLAT_LOCI)
        is_observed = histograms.any(axis=1)
        histograms = np.vstack(
            [np.zeros(_BINS, int), histograms[is_observed]]
        )  # The first row serves all the rest.
        priors = _fit_mixture(histograms, likelihood, common, _COMMON_LOCI)[:, None]
        posterior = priors * likelihood
        posterior /= posterior.sum(axis=2, keepdims=True)

        z = np.maximum(np.expm1(_Z_STEP * np.arange(_Z_BINS)), 1e-3)
        normal_tails = np.maximum(ndtr(-z * np.exp(-true / 2)[:, None]), _NEGLIGIBLE)
        rows = np.where(is_observed, np.cumsum(is_observed), 0)
        tails = posterior @ normal_tails
        table = (-ndtri(tails) / z)[rows]
        if is_marginal is not None:
            rows = rows[is_marginal]
            combined = _combine_pvalues(2 * tails[rows], 2 * priors[rows] @ normal_tails)
            table[is_marginal] = -ndtri(combined / 2) / z
        return cls(table)

    def compute_factors(self, z: Floats, variances: Floats, classes: Ints | None = None) -> Floats:
        """What to multiply each `z`, an effect over its working standard error, by."""
        factors = np.empty(len(z))
        classes = np.zeros(len(z), np.int64) if classes is None else classes
        rows = (np.log(np.maximum(variances, 1e-30)) - _LOW) / _STEP
        _interpolate_table(self.table, classes, rows, np.log1p(np.abs(z)) / _Z_STEP, factors)
        return factors

    def compute_pvalues(self, z: Floats, variances: Floats, classes: Ints | None = None) -> Floats:
        return compute_two_sided_pvalues(z * self.compute_factors(z, variances, classes))


def compute_two_sided_pvalues(z: Floats) -> Floats:
    return np.asarray(2 * ndtr(-np.abs(z, dtype=float)))


def _combine_pvalues(first: Floats, second: Floats) -> Floats:
    """The Cauchy combination of two p-values, with equal weights."""
    statistic = (1 / np.tan(np.pi * first) + 1 / np.tan(np.pi * second)) / 2
    return np.asarray(np.arctan2(1, statistic) / np.pi)


def _fit_mixture(histograms: Ints, likelihood: Floats, start: Floats, strength: float) -> Floats:
    """EM for the weights of the true variances, one row for each row of `histograms`."""
    weights = start
    for _ in range(_ITERATIONS):
        weights = (
            weights * ((histograms / (weights @ likelihood.T)) @ likelihood) + strength * start
        )
        weights /= weights.sum(axis=1, keepdims=True)
    return weights


@kernel
def _interpolate_table(
    table: In3[np.float64],
    classes: In[np.int64],
    rows: In[np.float64],
    columns: In[np.float64],
    values: Out[np.float64],
) -> None:
    for i in range(len(values)):
        if np.isnan(rows[i]) or np.isnan(columns[i]):
            values[i] = np.nan
            continue
        y, x = min(max(rows[i], 0.0), _BINS - 1.001), min(columns[i], _Z_BINS - 1.001)
        row, column, class_index = int(y), int(x), classes[i]
        y, x = y - row, x - column
        above = table[class_index, row, column] * (1 - x) + table[class_index, row, column + 1] * x
        below = (
            table[class_index, row + 1, column] * (1 - x)
            + table[class_index, row + 1, column + 1] * x
        )
        values[i] = above * (1 - y) + below * y
