"""The fragment length of single-end reads, from the cross-correlation of the two strands.

Around each enriched site, forward reads start before it and reverse reads end after it. The
distances from the former to the latter are therefore symmetric about the fragment length.
"""

import numpy as np

from methquant.core.jit import kernel
from methquant.core.typing import In, Ints, Out
from methquant.qsea.counting.fragments import LENGTH_SHIFT, POSITION_SHIFT, REVERSE_BIT
from methquant.settings.count import MAX_FRAGMENT_LENGTH

MIN_ESTIMATE, MAX_ESTIMATE = 40, 1000

_SMOOTHING_SD = 80  # Of the Gaussian, in bases.
_MARGIN = 4 * _SMOOTHING_SD
_SAMPLED_READS = 1_000_000
_PHANTOM_PEAK_RADIUS = 10
_MIN_Z_SCORE, _MIN_PEAK_RATIO = 8, 1.05


def compute_median_length(keys: Ints) -> int:
    """Return the median aligned length of single-end reads."""
    return int(np.median(_sample_lengths(keys)))


def _sample_lengths(keys: Ints) -> Ints:
    return keys[:: len(keys) // 10_000 + 1] >> LENGTH_SHIFT & MAX_FRAGMENT_LENGTH


def estimate_fragment_length(keys: Ints) -> int | None:
    """Estimate from sorted single-end keys. Return None without a peak, as in an input library."""
    histogram = np.zeros(MAX_ESTIMATE + 2 * _MARGIN + 1, np.int64)
    _count_distances(keys, len(keys) // _SAMPLED_READS + 1, histogram)
    # Mappability causes a narrow phantom peak at the read length.
    distances = np.arange(len(histogram)) - _MARGIN
    is_valid = abs(distances - np.bincount(_sample_lengths(keys)).argmax()) > _PHANTOM_PEAK_RADIUS
    heights = np.interp(distances, distances[is_valid], histogram[is_valid])
    weights = np.exp(-0.5 * (np.arange(-_MARGIN, _MARGIN + 1) / _SMOOTHING_SD) ** 2)
    weights /= weights.sum()
    smoothed = np.convolve(heights, weights, "valid")
    peak = int(smoothed.argmax())
    noise = np.sqrt(smoothed[peak] * (weights**2).sum())
    threshold = max(smoothed.min() * _MIN_PEAK_RATIO, smoothed.min() + _MIN_Z_SCORE * noise)
    return peak if MIN_ESTIMATE <= peak < MAX_ESTIMATE and smoothed[peak] > threshold else None


@kernel
def _count_distances(keys: In[np.int64], stride: int, histogram: Out[np.int64]) -> None:
    """Count the spans, from `-_MARGIN` on, between distinct forward and reverse read positions."""
    first, last_forward = 0, -1
    for row in range(0, len(keys), stride):
        start = keys[row] >> POSITION_SHIFT
        if keys[row] & REVERSE_BIT or start == last_forward:
            continue
        last_forward, last_reverse = start, -1
        origin = start - 1 - _MARGIN
        while keys[first] >> POSITION_SHIFT < origin:
            first += 1
        for other in range(first, len(keys)):
            index = (keys[other] >> POSITION_SHIFT) - origin
            if index >= len(histogram):
                break
            is_new = (keys[other] & REVERSE_BIT != 0) & (index != last_reverse)
            histogram[index] += is_new
            last_reverse = index if is_new else last_reverse
