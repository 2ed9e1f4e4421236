"""Spearman's correlation, row by row."""

import functools
import itertools

import numpy as np
import pandas as pd

from methquant.core.typing import Floats, Ints

_ENUMERATED_UP_TO = 9


def compute_spearman(first: Floats, second: Floats) -> tuple[Floats, Ints]:
    """The correlation of each row over the pairs that are complete, and their number.

    NaN where either side is constant.
    """
    is_complete = np.isfinite(first) & np.isfinite(second)
    sizes = is_complete.sum(axis=1)
    ranks = (
        pd.DataFrame(np.where(is_complete, side, np.nan)).rank(axis=1) for side in (first, second)
    )
    x, y = (np.nan_to_num(side.to_numpy() - (sizes[:, None] + 1) / 2) for side in ranks)
    spread = np.sqrt((x * x).sum(axis=1) * (y * y).sum(axis=1))
    return (x * y).sum(axis=1) / np.where(spread > 0, spread, np.nan), sizes


def compute_spearman_pvalues(correlations: Floats, sizes: Ints) -> Floats:
    """Two-sided. Few samples are tested on all their orders, as Student's t overstates there."""
    from scipy.special import betainc

    pvalues = betainc(np.maximum(sizes - 2, 1) / 2, 0.5, np.maximum(1 - correlations**2, 0))
    for size in range(2, _ENUMERATED_UP_TO + 1):
        if len(rows := np.flatnonzero((sizes == size) & ~np.isnan(correlations))):
            null = _enumerate_null_correlations(size)
            weaker = np.searchsorted(null, np.abs(correlations[rows]) - 1e-9)
            pvalues[rows] = 1 - weaker / len(null)
    return np.asarray(pvalues)


@functools.cache
def _enumerate_null_correlations(size: int) -> Floats:
    ranks = np.arange(size) - (size - 1) / 2
    orders = np.array(list(itertools.permutations(ranks.tolist())))
    return np.asarray(np.sort(np.abs(orders @ ranks)) / float(ranks @ ranks))
