"""The likelihood of OxyBS (Houseman et al. 2016): a beta follows Beta(N·level, N·(1 − level))."""

import numpy as np

from methquant.core.jit import compiled, kernel
from methquant.core.typing import In, Out

_EPSILON = 1e-12


@compiled
def _compute_polygammas(x: float) -> tuple[float, float]:
    first = second = 0.0
    while x < 8:
        first, second, x = first - 1 / x, second + 1 / (x * x), x + 1
    r = 1 / (x * x)
    first += np.log(x) - 0.5 / x - r * (1 / 12 - r * (1 / 120 - r / 252))
    second += 1 / x + r * (0.5 + (1 / 6 - r / 30) / x)
    return first, second


@compiled
def _compute_derivatives(level: float, beta: float, total: float) -> tuple[float, float]:
    """Return the score and the observed information with respect to `level`."""
    if total == 0:
        return 0.0, 0.0
    beta = min(max(beta, _EPSILON), 1 - _EPSILON)
    with_mark, with_mark_slope = _compute_polygammas(total * level)
    without, without_slope = _compute_polygammas(total * (1 - level))
    slope = np.log(beta / (1 - beta)) - with_mark + without
    return total * slope, total * total * (with_mark_slope + without_slope)


@compiled
def _maximize_level(p: float, n: float, q: float, m: float) -> float:
    """Return the one level that best explains two betas, by Newton's method on its logit."""
    odds = (p * n + q * m + 0.5) / ((1 - p) * n + (1 - q) * m + 0.5)
    for _ in range(100):
        level = odds / (1 + odds)
        first, second = _compute_derivatives(level, p, n), _compute_derivatives(level, q, m)
        step = (first[0] + second[0]) / ((first[1] + second[1]) * level * (1 - level))
        odds *= np.exp(min(max(step, -1.0), 1.0))
        if abs(step) < 1e-5:
            break
    return odds / (1 + odds)


@kernel
def maximize_beta_likelihood(
    bs: In[np.float64],
    oxbs: In[np.float64],
    bs_total: In[np.float64],
    oxbs_total: In[np.float64],
    mc: Out[np.float64],
    hmc: Out[np.float64],
) -> None:
    """Replace the levels that are not missing in `mc` and `hmc`."""
    for i in range(len(bs)):
        if mc[i] == mc[i]:
            total_level = _maximize_level(bs[i], bs_total[i], 0.0, 0.0)
            mc_level = _maximize_level(oxbs[i], oxbs_total[i], 0.0, 0.0)
            if mc_level > total_level:
                mc_level = total_level = _maximize_level(bs[i], bs_total[i], oxbs[i], oxbs_total[i])
            mc[i], hmc[i] = mc_level, total_level - mc_level
