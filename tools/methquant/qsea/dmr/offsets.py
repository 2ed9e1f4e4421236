"""Normalisation within the test: factors that equalise the samples in unchanged DNA."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from methquant.core.typing import Bools, Floats, Ints
from methquant.qsea.dmr.counts import LEVEL_EDGES, CountChunk, classify_levels, divide_safely
from methquant.qsea.normalization.methylated_bins import (
    ISLAND_DENSITY,
    find_bin_starts,
    find_unchanged_bins,
)
from methquant.qsea.profiles import Profiles
from methquant.stats.design import Contrast

_DENSITY_EDGES = np.array([0.5, 1, 2, 3, 5, 8, 12, 20])
_DENSITY_CLASSES = len(_DENSITY_EDGES) + 1
_CLASSES = _DENSITY_CLASSES * (len(LEVEL_EDGES) + 1)
_RICH_DENSITY = 8
_FULL_QUANTILE = 0.97  # Of the levels in a density class: that of its methylated windows.
# In CpG-rich DNA that is not fully methylated, a shift of a whole class is hypermethylation.
_IS_FOCAL = np.outer(np.r_[0, _DENSITY_EDGES] >= _RICH_DENSITY, [True, True, False]).ravel()
_PRIOR_READS = 100  # A density class with this signal in a sample gets half of its correction.
_PRIOR_WINDOWS = 50  # A class of this many windows gets half of its correction.
_TYPICAL_DISPERSION = 0.05  # Limits the weight of deep windows.
_MAX_CALIBRATION_ERROR = np.log(1.25)


@dataclass(frozen=True)
class Offsets:
    """`gain_factors` (samples × density classes) rescale the enrichment profiles.

    `class_factors` (samples × classes of density and level) correct the remaining differences,
    such as saturation and background.
    """

    gain_factors: Floats
    class_factors: Floats

    @classmethod
    def from_counts(
        cls, chunk: CountChunk, null_weights: Floats, contrast: Contrast, profiles: Profiles | None
    ) -> Self:
        """Fit to `chunk`. `null_weights` holds each window's probability of being unchanged."""
        if profiles is None:
            gain_factors: Floats = np.ones((len(chunk.counts), _DENSITY_CLASSES))
            return cls(gain_factors, _fit_class_factors(chunk, null_weights, contrast))
        gain_factors, weights = _fit_gain_factors(chunk, null_weights, contrast)
        rescaled = _rescale_gain(chunk, gain_factors)
        if profiles.calibration != "blind":
            # Calibration data can show a genome-wide difference, which must not be removed.
            sums = [part.gain.sum(axis=1) + 1e-100 for part in (rescaled, chunk)]
            shift = contrast.weights @ np.log(sums[0] / sums[1])
            if abs(shift) * contrast.span > _MAX_CALIBRATION_ERROR:
                gain_factors = gain_factors * np.exp(-shift * contrast.matrix[:, -1:])
        return cls(gain_factors, _fit_class_factors(rescaled, weights, contrast))

    def normalize_chunk(self, chunk: CountChunk) -> CountChunk:
        chunk = _rescale_gain(chunk, self.gain_factors)
        factors = self.class_factors.take(_classify_windows(chunk), axis=1)
        return replace(chunk, gain=chunk.gain * factors, background=chunk.background * factors)


def _classify_densities(chunk: CountChunk) -> Ints:
    return np.searchsorted(_DENSITY_EDGES, chunk.density)


def _classify_windows(chunk: CountChunk) -> Ints:
    """By density and by level. Rows without a density form one class."""
    classes = _classify_densities(chunk) * (len(LEVEL_EDGES) + 1) + classify_levels(chunk.level)
    return np.where(np.isnan(chunk.density), 0, classes)


def _rescale_gain(chunk: CountChunk, factors: Floats) -> CountChunk:
    return replace(chunk, gain=chunk.gain * factors.take(_classify_densities(chunk), axis=1))


def _sum_by_class(values: Floats, classes: Ints, class_count: int) -> Floats:
    return np.array([np.bincount(classes, row, class_count) for row in values])


def _fit_gain_factors(
    chunk: CountChunk, null_weights: Floats, contrast: Contrast
) -> tuple[Floats, Floats]:
    """Each sample's level over the deepest sample's, by density, in their unchanged bins.

    Also returns each window's weight as DNA that is unchanged on both sides of `contrast`.
    """
    signal, is_open_sea = chunk.counts - chunk.background, ~(chunk.density > ISLAND_DENSITY)
    read_counts = signal @ is_open_sea
    starts = find_bin_starts(chunk.gain.sum(axis=0) * is_open_sea, float(np.median(read_counts)))
    bin_sizes, reference = np.diff(starts, append=len(null_weights)), int(read_counts.argmax())
    bin_signal, bin_gain = (
        np.add.reduceat(part * is_open_sea, starts, axis=1) for part in (signal, chunk.gain)
    )
    window_weights = null_weights * ~_find_hypermethylation_targets(chunk)
    window_weights /= 1 + _TYPICAL_DISPERSION * chunk.counts.mean(axis=0)
    classes, bin_weights = _classify_densities(chunk), np.ones(bin_signal.shape)
    factors = np.ones((len(signal), _DENSITY_CLASSES))
    for sample in np.delete(np.arange(len(signal)), reference):
        pair = np.array([sample, reference])
        bin_weights[sample] = find_unchanged_bins(bin_signal[pair], bin_gain[pair])
        weights = np.repeat(bin_weights[sample], bin_sizes) * window_weights
        sums = (
            _sum_by_class(part[pair] * weights, classes, _DENSITY_CLASSES)
            for part in (signal, chunk.gain, chunk.background)
        )
        factors[sample] = _estimate_level_ratios(*sums)
    factors /= np.exp(np.log(factors).mean(axis=0))
    sides = np.maximum([contrast.weights, -contrast.weights], 0)
    side_weights = divide_safely(sides @ bin_weights, sides.sum(axis=1, keepdims=True))
    return factors, null_weights * np.repeat(side_weights.min(axis=0), bin_sizes)


def _find_hypermethylation_targets(chunk: CountChunk) -> Bools:
    """The CpG-rich windows that are not fully methylated, so some samples may gain there.

    A profile is uncertain at high density, so levels are relative to the highest in their class.
    """
    classes, is_rich = _classify_densities(chunk), chunk.density > _RICH_DENSITY
    full_levels = np.ones(_DENSITY_CLASSES)
    for index in np.unique(classes[is_rich]):
        full_levels[index] = min(np.quantile(chunk.level[classes == index], _FULL_QUANTILE), 1)
    return np.asarray(is_rich & (chunk.level < LEVEL_EDGES[-1] * full_levels[classes]))


def _estimate_level_ratios(signal: Floats, gain: Floats, background: Floats) -> Floats:
    """The first row's level over the second's, shrunk towards the ratio over all classes."""
    signal = np.maximum(signal, 0)
    expected = gain * divide_safely(signal.sum(axis=0), gain.sum(axis=0))
    overall = (signal.sum(axis=1, keepdims=True) + 1) / (expected.sum(axis=1, keepdims=True) + 1)
    prior = _PRIOR_READS + background  # Where background dominates, the signal is uncertain.
    relative = (signal + prior * overall) / (expected + prior)
    return np.asarray(relative[0] / relative[1])


def _fit_class_factors(chunk: CountChunk, null_weights: Floats, contrast: Contrast) -> Floats:
    mean = chunk.background + chunk.gain * chunk.level
    window_mean, classes = mean.mean(axis=0), _classify_windows(chunk)
    weights = null_weights / (1 + _TYPICAL_DISPERSION * window_mean)
    observed = _sum_by_class(chunk.counts * weights, classes, _CLASSES)
    expected = _sum_by_class(mean * weights, classes, _CLASSES)
    window_counts = np.bincount(classes, np.minimum(window_mean, 1) * weights, _CLASSES)
    logs = np.log((observed + 1) / (expected + 1))
    logs = (logs - logs.mean(axis=0)) * window_counts / (window_counts + _PRIOR_WINDOWS)
    shifts = contrast.weights @ logs
    overall = divide_safely(shifts @ expected.sum(axis=0), np.asarray(expected.sum()))
    limit = _MAX_CALIBRATION_ERROR / contrast.span
    errors = np.clip(shifts, -limit, limit) * (abs(overall) < limit)
    errors *= ~_IS_FOCAL
    # A shift along the contrast that exceeds `limit` is a true difference, and is kept.
    return np.asarray(np.exp(logs - np.outer(contrast.matrix[:, -1], shifts - errors)))
