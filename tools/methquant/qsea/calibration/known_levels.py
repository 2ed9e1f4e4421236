"""Windows whose methylation is taken as known, which tie reads to absolute levels."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from methquant.core.errors import InputError, OptionError, format_items
from methquant.core.intervals import Intervals
from methquant.core.parallel import map_in_threads
from methquant.core.typing import Floats, Ints
from methquant.qsea.calibration.window_means import WindowSums
from methquant.qsea.study import Study

BLIND_DENSITIES = (1.0, 15.0)
_MAX_WINDOWS = 500_000  # More would not improve a curve of three parameters.
_SSSI_CLASSES = np.r_[1.5:10, 10.5:21:2, 25.5, 30.5]
_TOP_FRACTION, _MIN_TOP_WINDOWS = 0.002, 20  # BayMeth's fraction.


@dataclass(frozen=True)
class KnownLevels:
    """`rows` index the study's windows. A sample in `by_sample` has its own levels there, NaN
    where it has none; any other takes `shared`. `control` names a fully methylated sample."""

    source: str
    rows: Ints
    shared: Floats
    by_sample: Mapping[str, Floats] = field(default_factory=dict)
    control: str | None = None

    def get_sample_levels(self, sample: str) -> Floats:
        return self.by_sample.get(sample, self.shared)


def compute_blind_levels(density: Floats) -> KnownLevels:
    """The paper's rule for mammalian tissue: methylation falls as CpG density rises."""
    min_density, max_density = BLIND_DENSITIES
    rows = np.flatnonzero((density > min_density) & (density < max_density))
    return KnownLevels("blind", rows, 0.25 + 0.55 * (max_density - density[rows]) / max_density)


def bisulfite_levels(levels: Mapping[str, Floats]) -> KnownLevels:
    """From some samples' bisulfite level in each window of the study, NaN where it has none.

    As in the paper, a window must be 70% methylated in half of these samples, and 50% in the one
    that it calibrates. Samples without bisulfite data take the mean.
    """
    votes = sum(values >= 0.7 for values in levels.values())
    rows = subsample_rows(np.flatnonzero(2 * votes >= len(levels)))
    table = np.array([values[rows] for values in levels.values()], float)
    by_sample = dict(zip(levels, np.where(table >= 0.5, table, np.nan), strict=True))
    mean = np.nanmean(table, axis=0)
    return KnownLevels("bisulfite", rows, np.where(mean >= 0.5, mean, np.nan), by_sample)


def reference_levels(windows: Intervals, chunks: Iterable[tuple[Intervals, Floats]]) -> KnownLevels:
    """From another cohort's levels (loci × samples): windows of mean > 0.9 and variance < 0.05."""
    sums = WindowSums(windows, 3)
    for loci, levels in chunks:
        measured = np.flatnonzero(~np.isnan(levels).all(axis=1))
        moments = np.nanmean(levels[measured], axis=1), np.nanvar(levels[measured], axis=1)
        sums.add_values(loci[measured], np.ones(len(measured)), *moments)
    loci_count, means, variances = sums.compute_totals()
    stable = (loci_count > 0) & (means > 0.9 * loci_count) & (variances < 0.05 * loci_count)
    if not stable.any():
        raise InputError("no window of the study has a mean level above 0.9 here; check the build")
    rows = subsample_rows(np.flatnonzero(stable))
    return KnownLevels("reference", rows, np.minimum(means[rows] / loci_count[rows], 1))


def sssi_levels(study: Study, control: str) -> KnownLevels:
    """Each sample's mean level by CpG density, measured against a fully methylated control.

    As in BayMeth, the windows with most reads in both libraries are taken as fully methylated in
    the sample too, which puts the two on one scale.
    """
    if control not in study.samples:
        raise OptionError(f"--sssi-sample '{control}' is not among {format_items(study.samples)}")
    if not study.usable[study.samples.index(control)]:
        raise InputError(
            f"the SssI control '{control}' fails QC, so it cannot calibrate the others"
        )
    rows = subsample_rows(np.flatnonzero(study.density > 0.5))
    classes = np.searchsorted(_SSSI_CLASSES, study.density[rows])

    def compute_signal(sample: int) -> Floats:
        rpkm = study.counts[:, sample][rows] / study.compute_exposure(rows, sample)
        return np.asarray(rpkm - study.offsets[sample])

    full = compute_signal(study.samples.index(control))

    def compute_levels(sample: int) -> Floats:
        signal = compute_signal(sample)
        is_finite = np.isfinite(signal + full)
        signal, reference = np.where(is_finite, signal, 0), np.where(is_finite, full, 0)
        product = np.maximum(signal, 0) * np.maximum(reference, 0)
        top = np.argsort(product, kind="stable")[
            -max(_MIN_TOP_WINDOWS, int(len(rows) * _TOP_FRACTION)) :
        ]
        with np.errstate(divide="ignore", invalid="ignore"):
            scale = signal[top].sum() / reference[top].sum()
            means = np.bincount(classes, signal) / np.bincount(classes, reference) / scale
        return np.where(means > 0, np.minimum(means, 1), np.nan)[classes].astype(np.float32)

    usable = np.flatnonzero(study.usable).tolist()
    by_sample = dict(
        zip((study.samples[i] for i in usable), map_in_threads(compute_levels, usable), strict=True)
    )
    return KnownLevels("sssi", rows, np.full(len(rows), np.nan), by_sample, control)


def subsample_rows(rows: Ints, max_rows: int = _MAX_WINDOWS) -> Ints:
    """At most `max_rows` of `rows`, evenly spaced."""
    return rows[:: 1 + len(rows) // max_rows]
