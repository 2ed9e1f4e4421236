"""Regions in which one sample's counts depart from a panel."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betainc

from methquant.core.errors import InputError, format_items
from methquant.core.parallel import map_in_threads, split_rows
from methquant.core.typing import Bools, Floats, Ints
from methquant.qsea.panel.panel import Panel, compute_copy_ratio, require_same_windows
from methquant.qsea.panel.strata import PSEUDOCOUNT
from methquant.qsea.study import Study
from methquant.settings.panel import OutlierSettings
from methquant.stats.fdr import adjust_pvalues
from methquant.stats.regions import Runs, find_breaks

_SEGMENT_SIZES = (1, 2, 4, 8, 16)  # In windows. Segments of one size overlap by half.
# Correlation between the windows of a segment in their departure from the panel.
_WINDOW_CORRELATION = 0.3
_MIN_TESTED_COUNT = 3  # Observed plus expected. A segment with less cannot be significant.
_MIN_PEARSON_Z = 1.5  # A faster test that excludes most segments.
_MAX_PVALUE = 1e-3
_CHUNK_ROWS = 1 << 15  # Their sums fit the processor's cache.


class _Segments(NamedTuple):
    first: Ints
    stop: Ints
    sign: Ints
    pvalue: Floats


def find_outliers(
    study: Study,
    panel: Panel,
    sample: str,
    beta: Floats,
    *,
    fdr: float = OutlierSettings.fdr,
    min_outlier_delta: float = OutlierSettings.min_outlier_delta,
) -> pd.DataFrame:
    """Find the regions that are hypermethylated or hypomethylated in `sample`.

    Parameters
    ----------
    study, panel
        The normalised counts, and the panel to compare with.
    sample
        A sample of `study`. No other sample affects the result.
    beta
        The sample's level in each window, from `estimate_methylation`.
    fdr
        The false discovery rate up to which regions are listed.
    min_outlier_delta
        The smallest difference in level of a listed region.

    Returns
    -------
    pandas.DataFrame
        `chrom`, `start`, `end`, `delta_beta` (sample minus panel), `pvalue`, `fdr`, `beta`,
        `panel_beta`, `fragments`, `expected_fragments` and `sample`.
    """
    OutlierSettings(fdr=fdr, min_outlier_delta=min_outlier_delta)  # Validates the ranges.
    require_same_windows(study, panel.windows, panel.density, "the panel")
    if sample not in study.samples:
        raise InputError(f"sample '{sample}' is not among {format_items(study.samples)}")
    index = study.samples.index(sample)
    counts = study.counts[:, index]
    expected = panel.predict_counts(counts, compute_copy_ratio(study, index))
    is_tested = np.isfinite(expected + beta + panel.beta)
    counts, expected = counts * is_tested, np.where(is_tested, expected, 0)
    breaks = find_breaks(study.windows, 0)

    def scan_chunk(rows: slice) -> tuple[_Segments, int]:
        return _scan_segments(panel, counts, expected, breaks, rows)

    parts, test_counts = zip(
        *map_in_threads(scan_chunk, split_rows(len(counts), cells=_CHUNK_ROWS)), strict=True
    )
    segments = _Segments(*map(np.concatenate, zip(*parts, strict=True)))
    runs, pvalues = _select_regions(segments, sum(test_counts), fdr, study)
    table = runs.to_intervals(study.windows).to_frame()
    levels = [runs.compute_mean(np.nan_to_num(each), is_tested) for each in (beta, panel.beta)]
    table = table.assign(
        delta_beta=levels[0] - levels[1],
        pvalue=pvalues,
        fdr=np.nan,
        beta=levels[0],
        panel_beta=levels[1],
        fragments=runs.reduce_values(np.add, counts.astype(np.float32)).astype(np.int64),
        expected_fragments=runs.reduce_values(np.add, expected),
        sample=sample,
    )
    direction = np.sign(table["fragments"] - table["expected_fragments"])
    table = table.iloc[np.flatnonzero(table["delta_beta"] * direction >= min_outlier_delta)]
    table = table.assign(fdr=_adjust_selected(table["pvalue"].to_numpy(), sum(test_counts)))
    return table[table["fdr"] <= fdr].reset_index(drop=True)


def _scan_segments(
    panel: Panel, counts: Ints, expected: Floats, breaks: Bools, rows: slice
) -> tuple[_Segments, int]:
    """Test the segments that start in `rows`; return the small p-values and the test count."""
    padded = slice(rows.start, rows.stop + max(_SEGMENT_SIZES))
    mean = expected[padded]
    # A new sample differs from the panel's mean by its own variation, and by that mean's error.
    spread = mean * np.sqrt(panel.dispersion[padded] * (1 + 1 / len(panel.libraries)))
    spread = np.nan_to_num(spread)
    variance = mean**2 / (panel.count[padded] + PSEUDOCOUNT) + (1 - _WINDOW_CORRELATION) * spread**2
    terms = np.array([counts[padded], mean, variance, spread])
    cumulative = np.pad(terms.cumsum(axis=1), ((0, 0), (1, 0)))
    run_index = np.cumsum(breaks[padded])
    parts, test_count = [], 0
    for size in _SEGMENT_SIZES:
        first = np.arange(0, min(rows.stop - rows.start, len(mean) - size + 1), max(1, size // 2))
        first = first[run_index[first] == run_index[first + size - 1]]
        sums = cumulative.take(first + size, axis=1) - cumulative.take(first, axis=1)
        observed, total, excess, shared = sums
        excess += _WINDOW_CORRELATION * shared**2
        is_tested = observed + total >= _MIN_TESTED_COUNT
        test_count += int(is_tested.sum())
        is_candidate = is_tested & ((observed - total) ** 2 > _MIN_PEARSON_Z**2 * (total + excess))
        pvalue = _compute_pvalues(*(each[is_candidate] for each in (observed, total, excess)))
        kept = np.flatnonzero(is_candidate)[pvalue < _MAX_PVALUE]
        start, sign = rows.start + first[kept], np.sign(observed - total)[kept].astype(np.int8)
        parts.append((start, start + size, sign, pvalue[pvalue < _MAX_PVALUE]))
    return _Segments(*map(np.concatenate, zip(*parts, strict=True))), test_count


def _compute_pvalues(counts: Floats, mean: Floats, excess_variance: Floats) -> Floats:
    """Return two-sided negative binomial p-values: twice the tail on the side of `counts`."""
    size, probability = mean**2 / excess_variance, mean / (mean + excess_variance)
    is_high = counts > mean
    tail = betainc(
        np.where(is_high, counts, size),
        np.where(is_high, size, counts + 1),
        np.where(is_high, 1 - probability, probability),
    )
    return np.asarray(np.minimum(2 * tail, 1))


def _adjust_selected(pvalues: Floats, test_count: int) -> Floats:
    """Benjamini–Hochberg over `test_count` tests, of which only `pvalues` can be discoveries."""
    return adjust_pvalues(pvalues * (test_count / max(1, len(pvalues))))


def _select_regions(
    segments: _Segments, test_count: int, fdr: float, study: Study
) -> tuple[Runs, Floats]:
    """Keep the best non-overlapping segments, and join the significant ones that touch."""
    signs, pvalues = np.zeros(len(study.windows), np.int8), np.ones(len(study.windows))
    selected = []
    for index in np.argsort(segments.pvalue, kind="stable"):
        rows = slice(segments.first[index], segments.stop[index])
        if not signs[rows].any():
            signs[rows], pvalues[rows] = segments.sign[index], segments.pvalue[index]
            selected.append(index)
    best = segments.pvalue[selected]
    signs[pvalues > best[_adjust_selected(best, test_count) <= fdr].max(initial=-1)] = 0
    runs = Runs.from_labels(study.windows, signs)
    return runs, runs.reduce_values(np.minimum, pvalues)
