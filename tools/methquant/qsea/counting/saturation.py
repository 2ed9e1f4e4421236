"""Saturation as MEDIPS defines it: the correlation of window counts between random subsets.

MEDIPS draws the subsets. Their covariance and variance over all possible draws follow from the
mean m and the variance v of the full counts, which needs no seed and has no sampling noise: two
disjoint subsets that each hold a fraction p have covariance p²(v - m) and variance p²v + p(1 - p)m.
"""

from typing import Any

import numpy as np

from methquant.core.jit import kernel
from methquant.core.typing import In, Ints, Out
from methquant.qsea.counting.fragments import POSITION_SHIFT, decode_length, decode_start
from methquant.qsea.counting.grid import Grid

WINDOW = 300  # The width for which the usual cut-offs hold.
_STEPS = 10


def compute_saturation_curves(keys: Ints, grid: Grid) -> dict[str, dict[str, list[Any]]]:
    """Compute the true curve, and the estimated one, which takes every fragment twice."""
    windows = -(-grid.lengths // WINDOW)
    steps = np.zeros(windows.sum() + 1, np.int32)
    total, squares = _compute_overlap_moments(keys, grid.offsets, grid.lengths, steps)
    mean = total / windows.sum()
    variance = squares / windows.sum() - mean**2
    curves = {}
    for name, copies in (("saturation", 1), ("estimated_saturation", 2)):
        fraction = np.arange(1, copies * _STEPS + 1) / (2 * copies * _STEPS)
        m, v = copies * mean, copies**2 * variance
        curves[name] = {
            "fragments": (fraction * copies * len(keys)).round().astype(int).tolist(),
            "correlation": (fraction * (v - m) / (fraction * v + (1 - fraction) * m)).tolist(),
        }
    return curves


@kernel
def _compute_overlap_moments(
    keys: In[np.int64], offsets: In[np.int64], lengths: In[np.int64], steps: Out[np.int32]
) -> tuple[float, float]:
    """Sum the window counts and their squares. A fragment counts in each window it overlaps."""
    contig = first_window = 0
    for key in keys:
        while key >> POSITION_SHIFT >= offsets[contig] + lengths[contig]:
            first_window += (lengths[contig] + WINDOW - 1) // WINDOW
            contig += 1
        start = decode_start(key) - offsets[contig]
        last = min(start + decode_length(key), lengths[contig]) - 1
        steps[first_window + max(0, start) // WINDOW] += 1
        steps[first_window + last // WINDOW + 1] -= 1
    count, total, squares = 0, 0.0, 0.0
    for step in steps:
        count += step
        total += count
        squares += float(count) * count
    return total, squares
