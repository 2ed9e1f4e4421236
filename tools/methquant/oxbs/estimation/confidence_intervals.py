"""95% confidence intervals of 5mC and 5hmC from read counts."""

import numpy as np

from methquant.core.jit import compiled, kernel
from methquant.core.typing import Floats, In, In2, In3, Out3
from methquant.oxbs.chemistry import Z_95, Chemistry
from methquant.oxbs.signal import (
    AssaySignal,
    compute_channel_covariance,
    compute_linear_weights,
    compute_rate_variance,
)

DECIMALS = 4
_SCALE = 10.0**DECIMALS
_TOLERANCE = 1e-6  # Keeps an estimate inside limits that are stored in 32 bits.
# One-sided 95% Poisson limits for 1, 2 and 3 events, where Wilson's lower limit is too high.
_POISSON_LIMITS = np.array([0, 0.0513, 0.3554, 0.8177])


def compute_confidence_intervals(
    signal: AssaySignal, chemistry: Chemistry, levels: Floats, *, bounded: bool = True
) -> Floats:
    """Return marks × (lower, upper) × sites, rounded outwards and containing `levels`."""
    limits = np.empty((2, 2, len(signal)), np.float32)
    weights, background = compute_linear_weights(signal, chemistry), chemistry.matrix[:, 0]
    variance = compute_rate_variance(chemistry, weights, levels)
    if chemistry.is_multinomial:
        variance = variance + compute_channel_covariance(weights, signal.beta, signal.total).clip(0)
    _combine_margins(
        signal.beta, signal.total, weights, background, variance, levels, bounded, limits
    )
    return np.divide(limits, np.float32(_SCALE), out=limits)


@compiled
def _compute_wilson_limits(beta: float, total: float) -> tuple[float, float]:
    """Wilson's interval, with the boundary modification of Brown, Cai and DasGupta (2001)."""
    events, scale = beta * total, 1 / (total + Z_95 * Z_95)
    centre = (events + Z_95 * Z_95 / 2) * scale
    half_width = Z_95 * np.sqrt(events * (1 - beta) + Z_95 * Z_95 / 4) * scale
    lower, upper = centre - half_width, centre + half_width
    max_events = min(3.5 if total > 50 else 2.5, total / 2 - 0.25)
    if events < max_events:
        lower = min(lower, _POISSON_LIMITS[int(events + 0.5)] / total)
    if total - events < max_events:
        upper = max(upper, 1 - _POISSON_LIMITS[int(total - events + 0.5)] / total)
    return lower, upper


@compiled
def _add_library(
    sums: tuple[float, float, float], weight: float, excess: float, below: float, above: float
) -> tuple[float, float, float]:
    """Add one library to a level's (centre, squared lower margin, squared upper margin)."""
    lower, upper = (below, above) if weight > 0 else (above, below)
    centre = sums[0] + weight * excess
    return centre, sums[1] + (weight * lower) ** 2, sums[2] + (weight * upper) ** 2


@compiled
def _compute_limits(sums: tuple[float, float, float], bounded: bool) -> tuple[float, float]:
    """Beyond a bound, the likelihood ratio is taken against the bound, so the width is not 0."""
    centre, below, above = sums
    if not bounded:
        return centre - np.sqrt(below), centre + np.sqrt(above)
    lower = centre - np.sqrt(below + max(centre - 1, 0.0) ** 2)
    upper = centre + np.sqrt(above + min(centre, 0.0) ** 2)
    return max(lower, 0.0), min(upper, 1.0)


@kernel
def _combine_margins(
    beta: In2[np.float64],
    total: In2[np.float64],
    weights: In3[np.float64],
    background: In[np.float64],
    extra_variance: In2[np.float64],
    levels: In2[np.float64],
    bounded: bool,
    limits: Out3[np.float32],
) -> None:
    """Each level is a weighted sum of betas, whose margins add in squares (Newcombe 1998)."""
    for i in range(beta.shape[1]):
        j = min(i, extra_variance.shape[1] - 1)
        mc_margin, hmc_margin = Z_95**2 * extra_variance[0, j], Z_95**2 * extra_variance[1, j]
        mc, hmc = (0.0, mc_margin, mc_margin), (0.0, hmc_margin, hmc_margin)
        j = min(i, weights.shape[2] - 1)
        for k in range(len(beta)):
            p = beta[k, i]
            if total[k, i] > 0 and p == p:
                lower, upper = _compute_wilson_limits(p, total[k, i])
                mc = _add_library(mc, weights[0, k, j], p - background[k], p - lower, upper - p)
                hmc = _add_library(hmc, weights[1, k, j], p - background[k], p - lower, upper - p)
        intervals = _compute_limits(mc, bounded), _compute_limits(hmc, bounded)
        for mark in range(2):
            level, (lower, upper) = levels[mark, i], intervals[mark]
            lower = np.floor(min(lower, level - min(_TOLERANCE, abs(level))) * _SCALE)
            upper = np.ceil(max(upper, level + min(_TOLERANCE, abs(1 - level))) * _SCALE)
            limits[mark, 0, i] = lower if level == level else np.nan
            limits[mark, 1, i] = upper if level == level else np.nan
