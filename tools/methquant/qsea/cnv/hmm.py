"""The published segmentation: log2 ratios to the normals, and an HMM with Student-t emissions."""

import math

import numpy as np

from methquant.core.jit import kernel
from methquant.core.typing import Floats, In, In2, Ints, Out
from methquant.qsea.cnv.baseline import MAD_TO_SD

_STATES = np.log2([1 / 2, 2 / 3, 1, 3 / 2, 2, 3])
_NEUTRAL = 2
_DEGREES_OF_FREEDOM = 2.1
_SWITCH = 1e-7
_PRIOR_BINS = 20  # How many bins' worth of evidence holds a state at its starting ratio.


def segment_ratios(ratios: Floats, contig: Ints) -> Floats:
    """Each bin's segment median, 0 in the neutral state, and NaN where `ratios` is not finite."""
    known = np.isfinite(ratios)
    calls = np.full(len(ratios), np.nan)
    if not known.any():
        return calls
    values, contig = ratios[known] - np.median(ratios[known]), contig[known]
    means, states = _STATES.copy(), np.full(len(values), _NEUTRAL)
    scale = max(0.02, MAD_TO_SD * float(np.median(np.abs(values))))
    for _ in range(10):
        distance = ((values[:, None] - means) / scale) ** 2 / _DEGREES_OF_FREEDOM
        _run_viterbi(-(_DEGREES_OF_FREEDOM + 1) / 2 * np.log1p(distance), contig, states)
        if (states == _NEUTRAL).any():
            values = values - np.median(values[states == _NEUTRAL])
        sums, sizes = (np.bincount(states, w, len(_STATES)) for w in (values, None))
        means = (sums + _PRIOR_BINS * _STATES) / (sizes + _PRIOR_BINS)
        scale = max(0.02, MAD_TO_SD * float(np.median(np.abs(values - means[states]))))
    cuts = np.flatnonzero((np.diff(states) != 0) | (np.diff(contig) != 0)) + 1
    medians = [np.full(len(part), np.median(part)) for part in np.split(values, cuts)]
    calls[known] = np.where(states == _NEUTRAL, 0, np.concatenate(medians))
    return calls


@kernel
def _run_viterbi(fit: In2[np.float64], contig: In[np.int32], path: Out[np.int64]) -> None:
    bins, states = fit.shape
    score, source = np.zeros(states), np.empty((bins, states), np.int64)
    leader = 0
    for index in range(bins):
        fresh = index == 0 or contig[index] != contig[index - 1]
        best = score[leader]
        for state in range(states):
            # A contig starts neutral, unless its bins say otherwise.
            free = fresh and state == _NEUTRAL
            entering = best + (0 if free else math.log(_SWITCH) / (2 if fresh else 1))
            stays = not fresh and score[state] >= entering
            source[index, state] = state if stays else leader
            score[state] = (score[state] if stays else entering) + fit[index, state]
        for state in range(states):
            if score[state] > score[leader]:
                leader = state
    for index in range(bins - 1, -1, -1):
        path[index] = leader
        leader = source[index, leader]
