"""Levels that no reads inform are the prior, not a measurement."""

import numpy as np

from methquant.core.typing import Floats


def mask_uninformed(values: Floats, evidence: Floats, min_evidence: float) -> Floats:
    """`values`, with NaN where `evidence` is below `min_evidence`."""
    return np.where(evidence >= min_evidence, values, np.nan)
