"""The test of 5hmC > 0 at each site of one sample, from read counts."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from methquant.core.jit import compiled, kernel
from methquant.core.typing import Floats, In2, Out
from methquant.oxbs.chemistry import Chemistry
from methquant.oxbs.estimation.mle import (
    compute_probability,
    load_site_calls,
    maximize_on_segment,
)
from methquant.oxbs.signal import AssaySignal, compute_linear_weights
from methquant.settings.assays import CHANNELS, MARKS

MIN_PVALUE = 1e-37  # Still a normal float32.
_RELATIVE_TOLERANCE = 1e-8
_EPSILON = 1e-9


def can_detect_5hmc(chemistry: Chemistry) -> bool:
    """Return whether any library, or pair of libraries, has a known null distribution."""
    return bool(_list_pairs(chemistry) or _get_backgrounds(chemistry))


def _find_assays(chemistry: Chemistry, *marks: str) -> list[int]:
    return [k for k, assay in enumerate(chemistry.assays) if CHANNELS[assay].marks == marks]


def _list_pairs(chemistry: Chemistry) -> list[tuple[int, int]]:
    """List each library that measures both marks with each that measures 5mC alone."""
    return list(product(_find_assays(chemistry, *MARKS), _find_assays(chemistry, "5mc")))


def _get_backgrounds(chemistry: Chemistry) -> dict[int, tuple[float, float]]:
    """Get the false-positive rate, and its variance, of each library that measures 5hmC alone.

    It is the higher of the rates of C and 5mC, whatever the other libraries show. A rate of
    exactly 0 is the assumption of perfect chemistry, and allows no test.
    """
    backgrounds = {}
    for index in _find_assays(chemistry, "5hmc"):
        assay = chemistry.assays[index]
        rates = np.abs(np.subtract(chemistry.rates[assay][:2], CHANNELS[assay].is_inverted))
        variances = (chemistry.errors.get(assay, np.zeros((1, 3)))[:, :2] ** 2).sum(axis=0)
        rates = np.maximum(rates, np.sqrt(variances))
        if rates.any():
            backgrounds[index] = rates.max(), variances[rates.argmax()]
    return backgrounds


def compute_detection_pvalues(signal: AssaySignal, chemistry: Chemistry) -> NDArray[np.float32]:
    """Return one-sided p-values; NaN where there is no test.

    A pair such as BS and oxBS gets Fisher's exact test, at the odds ratio that the rates give
    without 5hmC. A library such as TAB-seq gets a binomial test against its background. Several
    tests are combined by Bonferroni's correction. The error of measured rates reduces the
    effective counts, so that their variance includes it.
    """
    beta, rates, errors = signal.beta, chemistry.matrix, chemistry.matrix_errors
    is_inverted = np.array([[CHANNELS[assay].is_inverted] for assay in chemistry.assays])
    if is_inverted.any():
        beta, rates = (np.where(is_inverted, 1 - values, values) for values in (beta, rates))
        errors = np.where(is_inverted, -errors, errors)
    tests: list[Floats] = []
    for first, second in _list_pairs(chemistry):
        rows = slice(first, second + 1, second - first)
        differences = errors[:, first, :2] - errors[:, second, :2]
        covariance = differences.T @ differences
        tests.append(np.empty(len(signal)))
        _test_pair(beta[rows], signal.total[rows], rates[rows], covariance, tests[-1])
    for index, background in _get_backgrounds(chemistry).items():
        pvalues = _test_background(beta[index], signal.total[index], *background)
        is_estimated = np.isfinite(compute_linear_weights(signal, chemistry)[1, 0])
        if len(chemistry.assays) == len(chemistry.marks):
            is_estimated = signal.is_covered.all(axis=0)
        tests.append(np.where(signal.is_covered[index] & is_estimated, pvalues, np.nan))
    pvalues = tests[0] if tests else np.full(len(signal), np.nan)
    if len(tests) > 1:
        pvalues = np.fmin.reduce(tests) * (~np.isnan(tests)).sum(axis=0)
    return np.clip(pvalues, MIN_PVALUE, 1).astype(np.float32)


def _test_background(beta: Floats, total: Floats, rate: float, rate_variance: float) -> Floats:
    from scipy.special import betainc

    total = total / (1 + total * rate_variance / max(rate * (1 - rate), _EPSILON))
    events = beta * total
    return np.where(events > 0, betainc(events, total - events + 1, rate), 1)


@compiled
def _compute_upper_tail(a: float, b: float, c: float, d: float, odds_ratio: float) -> float:
    """Return the probability of `a` or more in the table (a b / c d), given its margins.

    Terms are summed outwards from the observed one until they are negligible. The cells need not
    be integers.
    """
    above, term, step = 1.0, 1.0, 0.0
    while term > _RELATIVE_TOLERANCE * above and step < min(b, c):
        term *= odds_ratio * (b - step) * (c - step) / ((a + step + 1) * (d + step + 1))
        above, step = above + term, step + 1
        if above > 1 / _RELATIVE_TOLERANCE:
            return 1.0
    below, term, step = 0.0, 1.0, 0.0
    while term > _RELATIVE_TOLERANCE * (above + below) and step < min(a, d):
        term *= (a - step) * (d - step) / (odds_ratio * (b + step + 1) * (c + step + 1))
        below, step = below + term, step + 1
        if below * MIN_PVALUE > above:
            break
    return above / (above + below)


@kernel
def _test_pair(
    beta: In2[np.float64],
    total: In2[np.float64],
    rates: In2[np.float64],
    covariance: In2[np.float64],
    pvalues: Out[np.float64],
) -> None:
    """`covariance` is that of the two libraries' differences in the rates of C and of 5mC."""
    is_exact = covariance[0, 0] == 0 and covariance[1, 1] == 0
    is_central = is_exact and rates[0, 0] == rates[1, 0] and rates[0, 1] == rates[1, 1]
    calls = np.zeros((2, 2))
    for i in range(len(pvalues)):
        load_site_calls(beta, total, i, calls)
        a, b, c, d = calls[0, 0], calls[1, 0], calls[0, 1], calls[1, 1]
        if a + b == 0 or c + d == 0:
            pvalues[i] = np.nan
        elif a == 0 or d == 0:
            pvalues[i] = 1.0
        elif is_central:
            pvalues[i] = _compute_upper_tail(a, b, c, d, 1.0)
        else:
            null = maximize_on_segment(calls, rates, (0.0, 0.0), (1.0, 0.0))
            p = min(max(compute_probability(rates, 0, null), _EPSILON), 1 - _EPSILON)
            q = min(max(compute_probability(rates, 1, null), _EPSILON), 1 - _EPSILON)
            mc, rest = null[0], 1 - null[0]
            rate_variance = rest * rest * covariance[0, 0] + mc * mc * covariance[1, 1]
            rate_variance += 2 * mc * rest * covariance[0, 1]
            count_variance = p * (1 - p) / (a + b) + q * (1 - q) / (c + d)
            scale = count_variance / (count_variance + rate_variance)
            odds_ratio = p * (1 - q) / (q * (1 - p))
            pvalues[i] = _compute_upper_tail(a * scale, b * scale, c * scale, d * scale, odds_ratio)
