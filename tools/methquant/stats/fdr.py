"""False discovery rates."""

import numpy as np

from methquant.core.typing import Floats


def adjust_pvalues(pvalues: Floats) -> Floats:
    """Adjusted p-values. NaN marks a test that was not made, and does not count."""
    tested = np.flatnonzero(~np.isnan(pvalues))
    descending = tested[np.argsort(pvalues[tested])[::-1]]
    scaled = pvalues[descending] * (len(tested) / np.arange(len(tested), 0, -1))
    adjusted = np.full(len(pvalues), np.nan)
    adjusted[descending] = np.minimum(np.minimum.accumulate(scaled), 1)
    return adjusted
