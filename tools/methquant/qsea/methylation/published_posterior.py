"""The published posterior: y ~ Poisson(o + C·β) with a uniform prior (Lienhard et al. 2017).

The rate x = o + C·β then follows a gamma law of shape y + 1, cut to [o, o + C]. Since y is whole,
either tail of that law is its density times a short series, so that nothing underflows.
"""

import math

import numpy as np

from methquant.core.jit import compiled, kernel
from methquant.core.typing import Floats, In, Ints, Out2

TAIL = 0.025
LEAST_ENRICHMENT = 3.0  # R qsea gives no level where full methylation would add fewer reads.
SATURATION = 5.0  # It gives 1 where the reads exceed this many times those of full methylation.
_FEW = 32  # Below this count, the finite sum of the upper tail serves for the lower tail too.
_LOG_FACTORIALS = np.array([math.lgamma(count + 1) for count in range(256)])


def compute_flat_prior_posterior(counts: Ints, background: Floats, enrichment: Floats) -> Floats:
    """Mean, 2.5% and 97.5% quantile of the level, stacked on a new first axis, as float32.

    The arguments have one shape. `background` (o) and `enrichment` (C) are expected reads: with no
    methylation, and what full methylation adds. NaN where C is below 3 or missing.
    """
    levels = np.empty((3, np.size(counts)), np.float32)
    _summarize_posterior(np.ravel(counts), np.ravel(background), np.ravel(enrichment), levels)
    return levels.reshape(3, *np.shape(counts))


@compiled
def _compute_cumulative(
    x: float, count: int, log_scale: float, split: float, whole: float
) -> tuple[float, float]:
    """An integral of the density x^count·e^(-x - log_scale), and that density."""
    if x <= 0:
        return 0.0, 0.0
    density = math.exp(count * math.log(x) - x - log_scale)
    term = 1.0
    if x < split:
        total = 0.0
        while term > 1e-11 * total:
            count += 1
            term *= x / count
            total += term
        return density * total, density
    total, inverse = 1.0, 1 / x
    while count > 0 and term > 1e-13:
        term *= count * inverse
        total += term
        count -= 1
    return whole - density * total, density


@compiled
def _estimate_gamma_quantile(count: int, probability: float) -> float:
    """Wilson and Hilferty's quantile, on the normal one of Abramowitz and Stegun 26.2.22."""
    t = math.sqrt(-2 * math.log(max(min(probability, 1 - probability), 1e-300)))
    z = t - (2.30753 + 0.27061 * t) / (1 + t * (0.99229 + 0.04481 * t))
    ninth = 1 / (9.0 * (count + 1))
    return (count + 1) * (1 - ninth + math.copysign(z, probability - 0.5) * math.sqrt(ninth)) ** 3


@compiled
def _estimate_tail_quantile(count: int, edge: float, inward: float, beyond: float) -> float:
    """Where the share `beyond` is left, if the density falls from `edge` at its first slope."""
    slope = abs(count / edge - 1) + math.sqrt(count) / edge
    return edge - inward * math.log(beyond) / slope


@compiled
def _solve_quantile(
    target: float,
    x: float,
    low: float,
    high: float,
    count: int,
    log_scale: float,
    split: float,
    whole: float,
) -> float:
    """Halley's method from `x`, which falls back on halving the bracket."""
    for _ in range(100):
        if not low < x < high:
            x = (low + high) / 2
        reached, density = _compute_cumulative(x, count, log_scale, split, whole)
        if reached < target:
            low = x
        else:
            high = x
        newton = (target - reached) / density
        bend = newton * (count / x - 1)
        x += newton / max(1 + bend / 2, 0.25)
        # The error left is of the third order in these two.
        if abs(bend) < 0.03 and newton * newton * count < 0.001 * x * x:
            break
    return min(max(x, low), high)


@kernel
def _summarize_posterior(
    counts: In[np.int32],
    background: In[np.float64],
    enrichment: In[np.float64],
    levels: Out2[np.float32],
) -> None:
    for cell in range(len(counts)):
        count, low, span = int(counts[cell]), background[cell], enrichment[cell]
        high, shape = low + span, count + 1.0
        if not (span >= LEAST_ENRICHMENT and low >= 0):
            levels[0, cell] = levels[1, cell] = levels[2, cell] = np.nan
            continue
        if count > SATURATION * span + low:
            levels[0, cell] = levels[1, cell] = levels[2, cell] = 1
            continue
        reach = 3 * math.sqrt(shape)
        central = low < shape + reach and high > shape - reach
        edge = low if low >= shape else high
        if central:
            log_scale = _LOG_FACTORIALS[count] if count < 256 else math.lgamma(shape)
        else:
            log_scale = count * math.log(edge) - edge
        whole = 1.0 if central else 0.0
        split = 1e-3 if central and count < _FEW else shape
        below, density_low = _compute_cumulative(low, count, log_scale, split, whole)
        above, density_high = _compute_cumulative(high, count, log_scale, split, whole)
        mass = above - below
        mean = shape - (high * density_high - low * density_low) / mass
        levels[0, cell] = (mean - low) / span
        for bound in range(2):
            share = 1 - TAIL if bound else TAIL
            target = below + share * mass
            if central:
                x = _estimate_gamma_quantile(count, target)
            elif low >= shape:
                x = _estimate_tail_quantile(count, edge, 1.0, 1 - share)
            else:
                x = _estimate_tail_quantile(count, edge, -1.0, share)
            x = _solve_quantile(target, x, low, high, count, log_scale, split, whole)
            levels[1 + bound, cell] = (x - low) / span
