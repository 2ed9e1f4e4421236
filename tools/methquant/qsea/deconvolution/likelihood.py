"""The mixture likelihood that reference samples and atlases share.

A marker window's count is negative binomial with mean `background + signal @ weights`. Two terms
allow for a background that differs from the reference: a free factor on all of it, and a fitted
fraction of outlier windows in which it holds part of a component's signal.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import digamma, expit, gammaln, log_expit, ndtri

from methquant.core.errors import InputError
from methquant.core.intervals import Intervals
from methquant.core.typing import Floats, Ints

MAX_MARKERS = 20_000
Z_95 = float(ndtri(0.975))
# A fraction this many interval half-widths above 0 has a positive lower bound in 95% of samples.
DETECTION_FACTOR = 1 + float(ndtri(0.95)) / Z_95

# Normal priors of: log background factor, log background dispersion, log signal dispersion and
# logit outlier probability.
_PRIOR_MEAN = np.array([0, np.log(0.5), np.log(0.05), -1])
_PRIOR_SD = np.array([0.5, 0.5, 1, 1])
_NUISANCE_COUNT = len(_PRIOR_MEAN)
_OUTLIER_MEAN, _OUTLIER_DISPERSION = 0.1, 2.0  # The mean is relative to the strongest signal.
_MIN_DISPERSION = 1e-3
_MIN_BACKGROUND = 0.05  # Relative to `Mixture.background`.
_CLUSTER_SIZE_BP = 10_000
_FINITE_DIFFERENCE_STEP = 1e-3
_MAX_ITERATIONS = 5000


@dataclass(frozen=True)
class Mixture:
    """One sample's marker windows. All values are fragment counts.

    `signal` (windows × components) is expected of a sample that is purely one component.
    `background` is expected at weights of 0, and falls by `displacement @ weights`.
    """

    windows: Intervals
    counts: Floats
    background: Floats
    signal: Floats
    displacement: Floats

    @cached_property
    def outlier_mean(self) -> Floats:
        return np.asarray(_OUTLIER_MEAN * self.signal.max(axis=1))

    def compute_information(self, weights: Floats) -> Floats:
        """Return the approximate Fisher information of each weight, the others being known."""
        mean = self.background + self.signal @ weights
        return np.asarray(1 / (mean + 0.2 * mean**2) @ self.signal**2)


class MixtureFit(NamedTuple):
    """`weights` are non-negative; `unconstrained` extrapolates those at 0 by one Newton step."""

    weights: Floats
    unconstrained: Floats
    covariance: Floats
    log_likelihood: float


def fit_mixture(mixture: Mixture) -> MixtureFit:
    """Maximise the likelihood over the weights and the nuisance parameters."""
    size = mixture.signal.shape[1]
    initial = np.full(size, min(1, mixture.counts.sum() / mixture.signal.sum()))
    # The optimiser works in units of about one standard error.
    nuisance_scale = _PRIOR_SD / np.sqrt(1 + len(mixture.counts) / 100)
    scale = np.r_[mixture.compute_information(initial) ** -0.5, nuisance_scale]

    def evaluate_objective(point: Floats) -> tuple[float, Floats]:
        log_likelihood, scores = _compute_scores(mixture, point * scale)
        z = ((point * scale)[size:] - _PRIOR_MEAN) / _PRIOR_SD
        gradient = np.r_[np.zeros(size), z / _PRIOR_SD] - scores.sum(axis=1)
        return float(z @ z / 2 - log_likelihood), gradient * scale

    limits = (_PRIOR_MEAN + np.outer([-10, 10], _PRIOR_SD)) / nuisance_scale
    result = minimize(
        evaluate_objective,
        np.r_[initial, _PRIOR_MEAN] / scale,
        jac=True,
        method="L-BFGS-B",
        bounds=[(0, None)] * size + list(limits.T),
        options={"ftol": 1e-11, "gtol": 1e-3, "maxcor": 30, "maxiter": _MAX_ITERATIONS},
    )
    if result.status == 1:
        raise InputError(
            f"the mixture fit did not converge in {_MAX_ITERATIONS} iterations; merge components "
            "that are nearly identical"
        )
    gradient = evaluate_objective(result.x)[1]
    steps = _FINITE_DIFFERENCE_STEP * np.eye(len(scale))
    hessian = np.array([evaluate_objective(result.x + step)[1] - gradient for step in steps])
    # At a bound the Hessian need not be positive definite.
    values, vectors = np.linalg.eigh((hessian + hessian.T) / (2 * _FINITE_DIFFERENCE_STEP))
    inverse = vectors / np.maximum(np.abs(values), 1e-6) @ vectors.T * np.outer(scale, scale)
    weights = (result.x * scale)[:size]
    influence = inverse[:size] @ _compute_scores(mixture, result.x * scale)[1]
    inflation = np.sqrt(_compute_design_effect(mixture.windows, influence))
    covariance = inverse[:size, :size] * np.outer(inflation, inflation)
    step = np.clip(-inverse[:size] @ (gradient / scale), -3 * np.sqrt(np.diag(covariance)), 0)
    return MixtureFit(weights, np.where(weights > 0, weights, step), covariance, -result.fun)


def _compute_scores(mixture: Mixture, parameters: Floats) -> tuple[float, Floats]:
    """Return the log-likelihood, and its derivatives by window (parameters × windows)."""
    weights, logit = parameters[:-_NUISANCE_COUNT], parameters[-1]
    factor, background_dispersion, signal_dispersion = np.exp(parameters[-_NUISANCE_COUNT:-1])
    floor = _MIN_BACKGROUND * mixture.background
    remaining = mixture.background - mixture.displacement @ weights
    background, signal = factor * np.maximum(remaining, floor), mixture.signal @ weights
    mean = background + signal
    terms = background_dispersion * background**2, signal_dispersion * signal**2
    variance = terms[0] + terms[1] + _MIN_DISPERSION * mean**2
    regular = _evaluate_negative_binomial(mixture.counts, mean, variance)
    outlier = _evaluate_negative_binomial(
        mixture.counts,
        mean + mixture.outlier_mean,
        variance + _OUTLIER_DISPERSION * mixture.outlier_mean**2,
    )
    total = np.logaddexp(log_expit(-logit) + regular[0], log_expit(logit) + outlier[0])
    posterior = np.exp(log_expit(logit) + outlier[0] - total)
    by_mean, by_variance = regular[1:] + posterior * (outlier[1:] - regular[1:])
    by_mean += by_variance * 2 * _MIN_DISPERSION * mean
    by_background = by_mean + by_variance * 2 * background_dispersion * background
    by_signal = by_mean + by_variance * 2 * signal_dispersion * signal
    by_weights = mixture.signal.T * by_signal
    by_weights -= mixture.displacement.T * (by_background * factor * (remaining > floor))
    by_nuisance = [by_background * background, *(by_variance * term for term in terms)]
    return float(total.sum()), np.vstack([by_weights, *by_nuisance, posterior - expit(logit)])


def _evaluate_negative_binomial(counts: Floats, mean: Floats, variance: Floats) -> Floats:
    """Return the log-probability, less log(counts!), and its derivatives by `mean` and `variance`.

    `variance` is the excess over the Poisson variance.
    """
    size = mean**2 / variance
    total = size + mean
    log_ratio = np.log(size / total)
    value = gammaln(counts + size) - gammaln(size) + size * log_ratio
    value += counts * np.log(mean / total)
    by_size = digamma(counts + size) - digamma(size) + log_ratio + (mean - counts) / total
    by_mean = size / mean * ((counts - mean) / total + 2 * by_size)
    return np.array([value, by_mean, -by_size * size / variance])


def _compute_design_effect(windows: Intervals, influence: Floats) -> Floats:
    """Return the factor by which correlation between nearby markers raises each variance."""
    clusters = windows.encode_positions(windows.start // _CLUSTER_SIZE_BP)
    centered = influence - influence.mean(axis=1, keepdims=True)
    sums = np.add.reduceat(centered, np.flatnonzero(np.diff(clusters, prepend=-1)), axis=1)
    return np.asarray(np.maximum((sums**2).sum(axis=1) / ((centered**2).sum(axis=1) + 1e-300), 1))


def build_fraction_table(
    sample: str,
    components: list[str],
    fractions: Floats,
    half_widths: Floats,
    detection_limits: Floats,
    marker_counts: Ints,
) -> pd.DataFrame:
    """Return one sample's rows of `fractions.tsv`."""
    return pd.DataFrame(
        {
            "sample": sample,
            "component": components,
            "fraction": fractions,
            "lower": np.maximum(fractions - half_widths, 0),
            "upper": np.minimum(fractions + half_widths, 1),
            "detection_limit": np.minimum(detection_limits, 1),
            "markers": marker_counts,
        }
    )


def build_missing_table(sample: str, components: list[str]) -> pd.DataFrame:
    """Return the rows of a sample that failed QC."""
    missing, marker_counts = np.full(len(components), np.nan), np.zeros(len(components), int)
    return build_fraction_table(sample, components, missing, missing, missing, marker_counts)
