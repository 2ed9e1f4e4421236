"""A negative binomial GLM with a log link, at many loci. Arrays are samples × loci.

A count has the variance mean + `dispersion` × mean².
"""

import numpy as np

from methquant.core.typing import Floats
from methquant.stats.least_squares import LinearModel

_MAX_NEWTON_STEPS = 50
_PSEUDOCOUNT_FRACTION = 0.25  # Of the offset, added to the counts for the starting values.
_TOLERANCE = 1e-2


def fit_glm(
    counts: Floats, offsets: Floats, dispersion: Floats, model: LinearModel
) -> tuple[Floats, Floats]:
    """The fitted means and the last coefficient. `offsets` are positive, and sum like `counts`."""
    start = (counts + _PSEUDOCOUNT_FRACTION * offsets) / (1 + _PSEUDOCOUNT_FRACTION)
    weights = start / (1 + dispersion * start)
    fit = model.fit_values(weights * np.log(start / offsets), weights)
    mean = offsets * np.exp(fit.fitted)
    mean, shift = maximize_likelihood(counts, mean, dispersion, model)
    return mean, fit.effect + shift


def maximize_likelihood(
    counts: Floats,
    mean: Floats,
    dispersion: Floats,
    model: LinearModel,
    tolerance: float = _TOLERANCE,
) -> tuple[Floats, Floats]:
    """Newton steps from `mean`: the fitted means, and the change of the last coefficient.

    A locus has converged once a step is predicted to lower its deviance by less than `tolerance`.
    That also holds for a group without reads, whose coefficient has no finite estimate.
    """
    fitted, shift = np.empty_like(mean), np.zeros(counts.shape[1])
    active = np.arange(counts.shape[1])
    for _ in range(_MAX_NEWTON_STEPS):
        damping = 1 / (1 + dispersion * mean)
        scores = (counts - mean) * damping
        fit = model.fit_values(scores, mean * (1 + dispersion * counts) * damping**2)
        # Far from the maximum, a full step overshoots.
        step_size = 1 / np.maximum(np.abs(fit.fitted).max(axis=0), 1)
        mean = mean * np.exp(fit.fitted * step_size)
        shift[active] += fit.effect * step_size
        if len(active) == len(shift):
            fitted = mean
        else:
            fitted[:, active] = mean
        remaining = np.flatnonzero(np.einsum("ij,ij->j", scores, fit.fitted) > tolerance)
        if not len(remaining):
            break
        if len(remaining) < len(active):
            active = active[remaining]
            counts, mean, dispersion = (a.take(remaining, -1) for a in (counts, mean, dispersion))
    return fitted, shift


def compute_likelihood_ratio(
    counts: Floats, full: Floats, reduced: Floats, dispersion: Floats
) -> Floats:
    """The deviance of the means `reduced` minus that of the means `full`."""
    terms = counts * np.log(full / reduced)
    terms -= (counts + 1 / dispersion) * np.log(
        (1 + dispersion * full) / (1 + dispersion * reduced)
    )
    return np.asarray(2 * np.maximum(terms.sum(axis=0), 0))
