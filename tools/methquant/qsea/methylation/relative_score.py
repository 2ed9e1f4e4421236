"""MEDIPS's relative methylation score: a count over what its CpG density leads one to expect.

Defined by MEDIPS (Lienhard et al., Bioinformatics 2014). It ranks the windows of one sample, and
is no absolute level.
"""

from typing import NamedTuple

import numpy as np

from methquant.core.typing import Floats, Ints

_TRIM = 0.1
_FITTED_CLASSES = 0.8  # Of the densest; the last few classes hold too few windows.
_FALLS = 3  # In a row: the curve has passed its peak, into the unmethylated islands.
_FULL_SCALE = 0.8  # Of the range of log ratios.
_MAX_CLASSES = 10_000


class ScoreScale(NamedTuple):
    """`expected` counts by CpG class, and the log2 ratios to them that score 0 and 1."""

    expected: Floats
    low: float
    high: float

    def compute_scores(self, counts: Ints, density: Floats) -> Floats:
        """0 without reads or CpGs. NaN in gaps, and for reads where none are expected."""
        classes = _round_density(density)
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio = np.log2(counts / self.expected[classes])
            scores = ((ratio - self.low) / (self.high - self.low)).clip(0, 1)
        return np.where(np.isnan(density), np.nan, np.where(counts * classes > 0, scores, 0))


class CpgClasses:
    """A study's windows, sorted once by their rounded number of CpGs."""

    def __init__(self, density: Floats) -> None:
        valid_rows = np.flatnonzero(~np.isnan(density)).astype(np.int32)
        classes = _round_density(density[valid_rows]).astype(np.int16)
        self._order = valid_rows[np.argsort(classes, kind="stable")]
        self._sizes = np.bincount(classes, minlength=1)

    def fit_scale(self, counts: Ints) -> ScoreScale:
        """From one sample's counts in all the windows."""
        members = np.split(counts[self._order], np.cumsum(self._sizes)[:-1])
        means, minima, maxima = np.array(
            [_summarize_counts(np.sort(values)) for values in members]
        ).T
        expected = _compute_expected_counts(means)
        low, high = (np.log2(extreme / expected)[1:] for extreme in (minima, maxima))
        if np.isnan(low).all():
            return ScoreScale(expected, np.nan, np.nan)
        floor = np.nanmin(low)
        return ScoreScale(expected, floor, floor + _FULL_SCALE * (np.nanmax(high) - floor))


def _round_density(density: Floats) -> Ints:
    return np.rint(np.nan_to_num(density)).clip(0, _MAX_CLASSES).astype(np.int64)


def _summarize_counts(ordered: Ints) -> tuple[float, float, float]:
    """The trimmed mean, and the least and the greatest count above 0."""
    cut, positive = int(_TRIM * len(ordered)), ordered[np.searchsorted(ordered, 1) :]
    mean = ordered[cut : len(ordered) - cut].mean() if len(ordered) else np.nan
    return (mean, positive[0], positive[-1]) if len(positive) else (mean, np.nan, np.nan)


def _compute_expected_counts(means: Floats) -> Floats:
    """The observed means up to their peak, and beyond it the straight line through those."""
    classes = np.arange(len(means))
    filled = classes[~np.isnan(means) & (classes <= _FITTED_CLASSES * classes[-1])]
    if len(filled) < 2:
        return np.full(len(means), np.nan)
    falls = np.diff(means[filled]) < 0
    peaks = (i for i in range(1, len(falls) - _FALLS + 1) if falls[i : i + _FALLS].all())
    rising = filled[: next(peaks, max(1, int(means[filled].argmax()))) + 1]
    line = np.polyval(np.polyfit(rising, means[rising], 1), classes)
    expected = np.where(classes <= rising[-1], means, line)
    return np.where(expected > 0, expected, np.nan)
