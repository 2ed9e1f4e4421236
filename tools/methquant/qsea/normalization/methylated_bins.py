"""The DNA on which two libraries are normalised: the bins that are most methylated in both.

Methylated DNA can lose methylation but cannot gain much. So the bins that are most methylated in
both samples are unchanged, even when half of the genome is not.
"""

import numpy as np

from methquant.core.parallel import map_in_threads
from methquant.core.typing import Floats, Ints
from methquant.qsea.cnv.baseline import MAD_TO_SD
from methquant.qsea.study import Study

ISLAND_DENSITY = 12.0  # Denser windows are mostly unmethylated, and callers leave them out.
_MAX_WINDOWS, _BLOCK_ROWS = 500_000, 2048  # Larger studies are sampled in blocks of rows.
_READS_PER_BIN, _MIN_BINS = 100, 80
_SELECTED_QUANTILE, _UPPER_QUANTILE = 0.5, 0.75
_BIWEIGHT_CUTOFF, _BIWEIGHT_STEPS = 3.0, 8  # In robust standard deviations; iterations.


def classify_open_sea(density: Floats) -> Ints:
    """A class for each half unit of CpG density, and -1 for islands and gaps."""
    return np.where(density <= ISLAND_DENSITY, 2 * density, -1).astype(np.int8)


def compute_library_factors(study: Study, reference: int) -> Floats:
    """Each sample's factor against `reference`, with a geometric mean of 1.

    A sample that shares no covered bins with the reference, or is not usable, gets 1.
    """
    classes = classify_open_sea(study.density)
    rows = np.flatnonzero(classes >= 0)
    rows = rows[rows // _BLOCK_ROWS % (1 + len(rows) // _MAX_WINDOWS) == 0]
    if not len(rows):
        return np.ones(len(study.samples))
    classes, sizes = classes[rows], study.libraries["fragments"].to_numpy(float)
    reference_counts = study.counts[:, reference][rows]
    class_means = np.bincount(classes, reference_counts) / np.maximum(np.bincount(classes), 1)
    expected = class_means[classes]
    depth = np.median(sizes[study.usable]) / sizes[reference]
    starts = find_bin_starts(expected, depth * reference_counts.sum())

    def sum_bins(sample: int) -> Floats:
        dosage = np.nan_to_num(study.compute_dosage(rows, sample))
        counts = study.counts[:, sample][rows] * (dosage > 0)
        return np.add.reduceat(np.array([counts, expected * dosage]), starts, axis=1)

    reference_sums = sum_bins(reference)

    def compute_log_ratio(sample: int) -> float:
        if sample == reference or not study.usable[sample]:
            return 0 if sample == reference else np.nan
        counts, exposure = np.stack([sum_bins(sample), reference_sums], axis=1)
        weights = find_unchanged_bins(counts, exposure)
        if not (counts @ weights).all():
            return np.nan
        rates = (counts @ weights) / (exposure @ weights) / sizes[[sample, reference]]
        return float(np.log(rates[0] / rates[1]))

    ratios = np.array(list(map_in_threads(compute_log_ratio, range(len(sizes)))))
    return np.asarray(np.exp(np.nan_to_num(ratios - np.nanmean(ratios))))


def find_bin_starts(expected: Floats, read_count: float) -> Ints:
    """The first rows of bins that hold equal sums of `expected`.

    A library with `read_count` reads above background has about 100 in each bin.
    """
    bin_count = max(read_count / _READS_PER_BIN, _MIN_BINS)
    preceding = np.cumsum(expected) - expected
    indices = np.floor(preceding * (bin_count / max(float(expected.sum()), 1e-100)))
    return np.flatnonzero(np.diff(indices, prepend=-1))


def find_unchanged_bins(signal: Floats, expected: Floats) -> Floats:
    """A weight from 0 to 1 for each bin: positive if it is unchanged between two samples.

    Both arrays are 2 × bins. `signal` holds reads above background, and `expected` is
    proportional to the signal of fully methylated DNA. The half of the bins that is most
    methylated in both samples gets Tukey's biweights of its differences. A bin is selected by its
    two neighbours, so that its own noise does not bias the ratio of the samples.
    """
    weights, rows = np.zeros(signal.shape[1]), np.flatnonzero((expected > 0).all(axis=0))
    if len(rows) < 2:
        return weights
    neighbor_levels = _sum_neighbors(signal[:, rows]) / _sum_neighbors(expected[:, rows])
    upper_levels = np.quantile(neighbor_levels, _UPPER_QUANTILE, axis=1, keepdims=True)
    scores = (neighbor_levels / np.maximum(upper_levels, 1e-100)).min(axis=0)
    rows = rows[scores >= np.quantile(scores, _SELECTED_QUANTILE)]
    levels, precision = signal[:, rows] / expected[:, rows], expected[:, rows].sum(axis=0)
    weights[rows] = 1
    for _ in range(_BIWEIGHT_STEPS):
        sums = np.maximum(levels @ (weights[rows] * precision), 1e-100)
        residuals = (levels[0] / sums[0] - levels[1] / sums[1]) * np.sqrt(precision)
        cutoff = _BIWEIGHT_CUTOFF * MAD_TO_SD * np.median(np.abs(residuals)) + 1e-100
        weights[rows] = (1 - np.minimum(np.abs(residuals) / cutoff, 1) ** 2) ** 2
    return weights


def _sum_neighbors(values: Floats) -> Floats:
    padded = np.pad(values, ((0, 0), (1, 1)))
    return np.asarray(padded[:, :-2] + padded[:, 2:])
