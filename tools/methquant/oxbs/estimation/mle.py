"""Maximum likelihood of 5mC and 5hmC, with neither below 0 nor their sum above 1.

`calls` holds one site's (counted, other) calls × categories, and `rates` the probabilities of
being counted, as categories × states. A library is one binomial category. Nanopore's multinomial
is three categories (5mC, 5hmC and unmodified) without other calls.
"""

import numpy as np

from methquant.core.jit import compiled, kernel
from methquant.core.typing import In, In2, Out, Out2

Point = tuple[float, float]  # 5mC and 5hmC.

_EPSILON = 1e-12
_TOLERANCE = 1e-10
_MAX_ITERATIONS = 60
_CORNERS = ((0.0, 0.0), (1.0, 0.0), (0.0, 1.0))


@kernel
def solve_closed_form(
    bs: In[np.float64],
    oxbs: In[np.float64],
    bs_total: In[np.float64],
    oxbs_total: In[np.float64],
    mc: Out[np.float64],
    hmc: Out[np.float64],
) -> int:
    """Fill in oxBS-MLE (Xu et al. 2016); return the number of sites with out-of-range input."""
    invalid_count = 0
    for i in range(len(bs)):
        p, q, n, m = bs[i], oxbs[i], bs_total[i], oxbs_total[i]
        invalid_count += (p < 0) | (p > 1) | (q < 0) | (q > 1) | (n < 0) | (m < 0)
        is_covered = (n > 0) & (m > 0) & (p == p) & (q == q)
        pooled = q - max(q - p, 0.0) * (n / (n + m))
        mc[i] = max(pooled, 0.0) if is_covered else np.nan
        hmc[i] = max(p - q, 0.0) if is_covered else np.nan
    return invalid_count


@compiled
def load_site_calls(
    beta: In2[np.float64], total: In2[np.float64], site: int, calls: Out2[np.float64]
) -> None:
    """Fill `calls` with each library's unconverted and converted calls; 0 if not covered."""
    for k in range(len(beta)):
        n, p = total[k, site], beta[k, site]
        is_covered = n > 0 and p == p
        calls[0, k] = n * p if is_covered else 0.0
        calls[1, k] = n * (1 - p) if is_covered else 0.0


@compiled
def compute_probability(rates: In2[np.float64], category: int, point: Point) -> float:
    """Return the probability of being counted in `category` at the levels `point`."""
    unmodified = 1 - point[0] - point[1]
    return float(
        unmodified * rates[category, 0]
        + point[0] * rates[category, 1]
        + point[1] * rates[category, 2]
    )


@compiled
def _compute_derivatives(counted: float, other: float, probability: float) -> Point:
    """Return one category's score and observed information with respect to `probability`."""
    inverse_p, inverse_q = 1 / max(probability, _EPSILON), 1 / max(1 - probability, _EPSILON)
    up, down = counted * inverse_p, other * inverse_q
    return up - down, up * inverse_p + down * inverse_q


@compiled
def _compute_line_derivatives(
    calls: In2[np.float64], rates: In2[np.float64], start: Point, end: Point, step: float
) -> Point:
    score = information = 0.0
    for k in range(len(rates)):
        origin = compute_probability(rates, k, start)
        slope = compute_probability(rates, k, end) - origin
        first, second = _compute_derivatives(calls[0, k], calls[1, k], origin + step * slope)
        score, information = score + first * slope, information + second * slope * slope
    return score, information


@compiled
def _find_best_step(
    calls: In2[np.float64], rates: In2[np.float64], start: Point, end: Point
) -> float:
    if _compute_line_derivatives(calls, rates, start, end, 0.0)[0] <= 0:
        return 0.0
    if _compute_line_derivatives(calls, rates, start, end, 1.0)[0] >= 0:
        return 1.0
    numerator = denominator = 0.0
    for k in range(len(rates)):
        origin, total = compute_probability(rates, k, start), calls[0, k] + calls[1, k]
        slope = compute_probability(rates, k, end) - origin
        numerator += slope * (calls[0, k] - total * origin)
        denominator += total * slope * slope
    low, high, step = 0.0, 1.0, min(max(numerator / denominator, 0.01), 0.99)
    for _ in range(_MAX_ITERATIONS):  # Newton's method, kept inside a bracket.
        score, information = _compute_line_derivatives(calls, rates, start, end, step)
        low, high = (step, high) if score > 0 else (low, step)
        update = score / information
        if abs(update) < 1e-5 * min(step, 1 - step):
            return step + update
        step = step + update if low < step + update < high else (low + high) / 2
    return step


@compiled
def maximize_on_segment(
    calls: In2[np.float64], rates: In2[np.float64], start: Point, end: Point
) -> Point:
    """Return the levels of highest likelihood between `start` and `end`."""
    step = _find_best_step(calls, rates, start, end)
    return start[0] + step * (end[0] - start[0]), start[1] + step * (end[1] - start[1])


@compiled
def _compute_newton_step(calls: In2[np.float64], rates: In2[np.float64], point: Point) -> Point:
    gm = gh = mm = mh = hh = 0.0
    for k in range(len(rates)):
        probability = compute_probability(rates, k, point)
        first, second = _compute_derivatives(calls[0, k], calls[1, k], probability)
        m, h = rates[k, 1] - rates[k, 0], rates[k, 2] - rates[k, 0]
        gm, gh = gm + first * m, gh + first * h
        mm, mh, hh = mm + second * m * m, mh + second * m * h, hh + second * h * h
    determinant = mm * hh - mh * mh
    return (hh * gm - mh * gh) / determinant, (mm * gh - mh * gm) / determinant


@compiled
def _compute_log_likelihood(calls: In2[np.float64], rates: In2[np.float64], point: Point) -> float:
    total = 0.0
    for k in range(len(rates)):
        probability = compute_probability(rates, k, point)
        total += calls[0, k] * np.log(max(probability, _EPSILON))
        total += calls[1, k] * np.log(max(1 - probability, _EPSILON))
    return total


@compiled
def _maximize_on_simplex(calls: In2[np.float64], rates: In2[np.float64]) -> Point:
    """The likelihood is concave, so an edge's maximum is global unless it increases inwards.

    If it does on all three edges, the maximum is interior. Newton's method then starts above the
    edges' maxima, so that it cannot converge to an edge.
    """
    point, best = (1 / 3, 1 / 3), -np.inf
    for edge in range(3):
        peak = maximize_on_segment(calls, rates, _CORNERS[edge], _CORNERS[(edge + 1) % 3])
        opposite = _CORNERS[(edge + 2) % 3]
        if _compute_line_derivatives(calls, rates, peak, opposite, 0.0)[0] <= 0:
            return peak
        interior = maximize_on_segment(calls, rates, peak, opposite)
        log_likelihood = _compute_log_likelihood(calls, rates, interior)
        if log_likelihood > best:
            point, best = interior, log_likelihood
    for _ in range(_MAX_ITERATIONS):
        dm, dh = _compute_newton_step(calls, rates, point)
        if not abs(dm) + abs(dh) > _TOLERANCE:
            break
        m, h = previous = point
        scale = 1 / max(max(-dm / m, -dh / h), max((dm + dh) / (1 - m - h), 1.0))
        point = maximize_on_segment(calls, rates, point, (m + scale * dm, h + scale * dh))
        if point == previous:
            break
    return point


@kernel
def constrain_levels(
    beta: In2[np.float64],
    total: In2[np.float64],
    rates: In2[np.float64],
    is_multinomial: bool,
    mc: Out[np.float64],
    hmc: Out[np.float64],
) -> None:
    """Replace the unconstrained estimates in `mc` and `hmc` by the maximum; NaN stays.

    With `is_multinomial`, `rates` has a third row, for the calls of neither channel.
    """
    calls = np.zeros((2, len(rates)))
    for i in range(len(mc)):
        m, h = mc[i], hmc[i]
        is_exact_fit = len(beta) == 2 and m >= 0 and h >= 0 and m + h <= 1
        if is_exact_fit or (m != m and h != h):
            continue
        if is_multinomial:  # The maximum does not depend on the depth.
            calls[0, 0], calls[0, 1] = beta[0, i], beta[1, i]
            calls[0, 2] = max(1 - beta[0, i] - beta[1, i], 0.0)
        else:
            load_site_calls(beta, total, i, calls)
        if h != h:
            mc[i] = maximize_on_segment(calls, rates, _CORNERS[0], _CORNERS[1])[0]
        elif m != m:
            hmc[i] = maximize_on_segment(calls, rates, _CORNERS[0], _CORNERS[2])[1]
        else:
            m, h = _maximize_on_simplex(calls, rates)
            hmc[i] = min(max(h, 0.0), 1.0)
            mc[i] = min(max(m, 0.0), 1 - hmc[i])
