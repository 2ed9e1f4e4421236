"""Sequence preference: windows that input libraries show to be sequenced more or less readily."""

import numpy as np
from scipy.special import pdtrik

from methquant.core.errors import InputError
from methquant.core.typing import Bools, Floats
from methquant.qsea.study import Study

_PSEUDOCOUNT = 5
_MAX_LOG2_PREFERENCE = 3  # log2; a window beyond this is an artefact, and is left out.


def estimate_sequence_preference(inputs: Study) -> Floats:
    """A log2 factor per window, from a study whose counts are those of the input libraries."""
    sums = np.empty(len(inputs.windows))
    depths = np.zeros(len(inputs.samples))
    for rows in inputs.chunks():
        depths += inputs.counts[rows].sum(axis=0)
    if not depths.any():
        raise InputError("the input libraries have no fragments, so they show no preference")
    for rows in inputs.chunks():
        corrected = inputs.counts[rows] / inputs.compute_dosage(rows)
        # Y has no copies in females; scale up the sum of the samples that have it.
        present = np.maximum(~np.isnan(corrected) @ depths / depths.sum(), 1e-12)
        sums[rows] = np.nansum(corrected, axis=1) / present
    valid_sums = sums[~np.isnan(inputs.density)]
    ordinary = _is_within_poisson_range(valid_sums, float(valid_sums.mean()), 0.01)
    depth = float(valid_sums[ordinary].mean() if ordinary.any() else np.median(valid_sums))
    preference = np.log2((sums + _PSEUDOCOUNT) / (depth + _PSEUDOCOUNT))
    preference[_is_within_poisson_range(sums, depth, 0.025)] = 0
    preference[np.abs(preference) > _MAX_LOG2_PREFERENCE] = np.nan
    return preference


def _is_within_poisson_range(values: Floats, mean: float, tail: float) -> Bools:
    low, high = np.ceil(pdtrik([tail, 1 - tail], max(mean, 1e-9)))
    return np.asarray((values >= low) & (values <= high))
