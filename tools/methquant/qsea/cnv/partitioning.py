"""The default segmentation: the altered segments that best explain one sample's counts."""

import math

import numpy as np

from methquant.core.jit import kernel
from methquant.core.typing import Floats, In, Ints, Out
from methquant.qsea.cnv.baseline import (
    MAD_TO_SD,
    MIN_PAIRS,
    find_neighbor_pairs,
    scale_expected_counts,
)

MIN_LOG2_RATIO = 0.12  # log2. Waves of depth along real genomes reach about this.
# In typical bins. A smaller bin averages over less sequence than the bins that the noise is
# estimated from, so its weight is scaled by its size.
_PARTIAL_BIN_SIZE = 0.4
_DEFAULT_NOISE = 0.05
_MAX_SEGMENT_BINS = 4000  # Bins in one segment; a longer one is found in parts.


def segment_counts(counts: Floats, expected: Floats, uncertainty: Floats, contig: Ints) -> Floats:
    """A log2 ratio per bin: its segment's, or 0 where no change is evident."""
    expected = scale_expected_counts(counts, expected)
    is_informative = expected > 0
    ratios = np.zeros(len(counts))
    if not is_informative.any():
        return ratios
    noise = _estimate_extra_variance(counts, expected, uncertainty, contig)
    weights = is_informative / (1 + expected * (uncertainty + noise))
    # A scan over all segments: about one sample in a hundred gets a false segment.
    penalty = 2 * math.log(is_informative.sum()) + 9
    sizes = expected / np.median(expected[is_informative])
    weights *= np.where(sizes < _PARTIAL_BIN_SIZE, sizes, 1)
    for _ in range(4):
        _find_segments(counts * weights, expected * weights, contig, penalty, ratios)
        ratios[np.abs(ratios) < MIN_LOG2_RATIO] = 0
        neutral = weights * (ratios == 0)
        if not neutral @ counts:
            break
        expected = expected * (neutral @ counts) / (neutral @ expected)
    return ratios


def _estimate_extra_variance(
    counts: Floats, expected: Floats, uncertainty: Floats, contig: Ints
) -> float:
    """The squared relative noise of a bin beyond counting, from differences of neighbours."""
    left, right = find_neighbor_pairs(contig, expected > np.median(expected[expected > 0]) / 2)
    if len(left) < MIN_PAIRS:
        return _DEFAULT_NOISE**2
    ratio = np.log((counts + 0.5) / (expected + 0.5))
    counting = 1 / (counts + 0.5) + uncertainty
    spread = MAD_TO_SD * np.median(np.abs(ratio[right] - ratio[left]))
    return max(0.0, float(spread**2 - np.median(counting[right] + counting[left])) / 2)


@kernel
def _find_segments(
    counts: In[np.float64],
    expected: In[np.float64],
    contig: In[np.int32],
    penalty: float,
    ratios: Out[np.float64],
) -> None:
    """Optimal partitioning: a segment scores its Poisson deviance from neutral, less `penalty`."""
    bins = len(counts)
    best, segment_starts = np.zeros(bins + 1), np.full(bins + 1, -1)
    levels = np.zeros(bins + 1)
    for stop in range(1, bins + 1):
        best[stop] = best[stop - 1]
        observed_sum, expected_sum = 0.0, 0.0
        for start in range(stop - 1, max(-1, stop - 1 - _MAX_SEGMENT_BINS), -1):
            if contig[start] != contig[stop - 1]:
                break
            observed_sum += counts[start]
            expected_sum += expected[start]
            # Twice Pearson's statistic bounds the deviance, and needs no logarithm.
            if (
                expected_sum > 0
                and best[start] + 2 * (observed_sum - expected_sum) ** 2 / expected_sum - penalty
                > best[stop]
            ):
                deviance = 2 * (
                    observed_sum * math.log(max(observed_sum, 1e-300) / expected_sum)
                    - observed_sum
                    + expected_sum
                )
                if best[start] + deviance - penalty > best[stop]:
                    best[stop], segment_starts[stop] = best[start] + deviance - penalty, start
                    levels[stop] = math.log2(max(observed_sum, 0.5) / expected_sum)
    stop = bins
    while stop > 0:
        start = segment_starts[stop] if segment_starts[stop] >= 0 else stop - 1
        for index in range(start, stop):
            ratios[index] = levels[stop]
        stop = start
