"""Cell-type fractions from an atlas of beta values, taken through each sample's capture curve."""

import numpy as np
import pandas as pd

from methquant.core.contigs import require_shared_contigs
from methquant.core.errors import InputError
from methquant.core.intervals import Intervals
from methquant.core.parallel import map_in_threads
from methquant.core.typing import Floats, Ints
from methquant.qsea.calibration.calibrate import refit_stored_profiles
from methquant.qsea.deconvolution.likelihood import (
    DETECTION_FACTOR,
    MAX_MARKERS,
    Z_95,
    Mixture,
    build_fraction_table,
    build_missing_table,
    fit_mixture,
)
from methquant.qsea.panel.panel import mask_autosomes
from methquant.qsea.profiles import Profiles
from methquant.qsea.study import Study
from methquant.stats.regions import Runs

_MIN_DENSITY = 0.5  # Capture is close to background below this, at any level.
_MIN_WINDOWS_PER_TYPE = 5
_MARKER_DIFFERENCE = 0.3  # From the median of the other cell types; only for the marker count.
_MIN_BACKGROUND = 1e-3  # Relative to the mean signal.
_MAX_CONCURRENT_FITS = 4


def deconvolve_atlas(study: Study, profiles: Profiles, atlas: pd.DataFrame) -> pd.DataFrame:
    """Estimate the fraction of each sample's DNA that comes from each cell type.

    Parameters
    ----------
    study, profiles
        The samples and their enrichment profiles. Each is fitted independently of the others.
    atlas
        `chrom`, `start`, `end` and a column of beta values for each of two or more cell types.
        Rows may be single CpGs or regions. Rows with a missing value are not used.

    Returns
    -------
    pandas.DataFrame
        `sample`, `component`, `fraction`, its 95% bounds `lower` and `upper`, `detection_limit`
        and the number of `markers`. Values are NaN for a sample that failed QC.
    """
    cell_types = [str(name) for name in atlas.columns.drop(["chrom", "start", "end"])]
    if len(cell_types) < 2:
        raise InputError(f"the atlas has {len(cell_types)} cell type; at least 2 are needed")
    if profiles.calibration == "none":
        raise InputError("an atlas needs enrichment profiles, which a ChIP-seq study lacks")
    profiles = refit_stored_profiles(study, profiles)
    rows, levels = _map_to_windows(study, atlas)
    others = [np.median(np.delete(levels, i, axis=1), axis=1) for i in range(len(cell_types))]
    marker_counts = (np.abs(levels.T - others) >= _MARKER_DIFFERENCE).sum(axis=1)

    def deconvolve_sample(index: int) -> pd.DataFrame:
        sample = study.samples[index]
        if not (study.usable[index] and profiles.usable[index]):
            return build_missing_table(sample, cell_types)
        mixture = _build_mixture(study, profiles, index, rows, levels)
        if not mixture.counts.any() or not (fit := fit_mixture(mixture)).weights.any():
            return build_missing_table(sample, cell_types)
        # The weights share the error of the curve's height, which normalising removes.
        fractions = fit.weights / fit.weights.sum()
        jacobian = (np.eye(len(fractions)) - fractions[:, None]) / fit.weights.sum()
        half_widths = Z_95 * np.sqrt(np.diag(jacobian @ fit.covariance @ jacobian.T))
        information = mixture.compute_information(fit.weights)
        null_information = [
            mixture.compute_information(fit.weights * keep)[i]
            for i, keep in enumerate(1 - np.eye(len(fractions)))
        ]
        limits = DETECTION_FACTOR * half_widths * np.sqrt(information / null_information)
        return build_fraction_table(
            sample, cell_types, fractions, half_widths, limits, marker_counts
        )

    samples = range(len(study.samples))
    tables = map_in_threads(deconvolve_sample, samples, at_once=_MAX_CONCURRENT_FITS)
    return pd.concat(tables, ignore_index=True)


def _map_to_windows(study: Study, atlas: pd.DataFrame) -> tuple[Ints, Floats]:
    """Return the informative windows, and the mean level (windows × cell types) in each.

    A region belongs to the windows that it covers by more than half; a shorter one belongs to
    the window that holds its centre.
    """
    require_shared_contigs("the atlas", list(atlas["chrom"].unique()), study.windows.contigs)
    atlas = atlas.dropna()
    regions = Intervals.from_frame(atlas)
    center = (regions.start + regions.end) // 2
    start = np.minimum(regions.start + study.width // 2, center)
    end = np.maximum(regions.end - study.width // 2, center + 1)
    runs = Runs(
        *study.windows.find_overlaps(Intervals(regions.contigs, regions.contig, start, end))
    )
    values = atlas.drop(columns=["chrom", "start", "end"]).to_numpy(np.float32)
    means = pd.DataFrame(np.repeat(values, runs.sizes, axis=0)).groupby(runs.rows).mean()
    rows, levels = means.index.to_numpy(np.int64), means.to_numpy(float)
    is_usable = mask_autosomes(study.windows[rows]) & (study.density[rows] >= _MIN_DENSITY)
    rows, levels = rows[is_usable], levels[is_usable]
    if len(rows) < (required := _MIN_WINDOWS_PER_TYPE * levels.shape[1]):
        raise InputError(
            f"the atlas has complete rows in {len(rows)} autosomal windows with CpGs, and "
            f"{levels.shape[1]} cell types need {required}; check its genome build"
        )
    priority = np.ptp(levels, axis=1) * np.minimum(study.density[rows], 10)
    best = np.sort(np.argsort(-priority, kind="stable")[:MAX_MARKERS])
    return rows[best], levels[best]


def _build_mixture(
    study: Study, profiles: Profiles, index: int, rows: Ints, levels: Floats
) -> Mixture:
    is_defined = study.compute_dosage(rows, index) > 0
    rows, levels = rows[is_defined], levels[is_defined]
    background = profiles.predict_counts(study, rows, index, 0.0)
    # A fragment comes from one cell, so the curve applies to each cell type before they are mixed.
    signal = (profiles.predict_counts(study, rows, index, levels.T) - background).T
    background = np.maximum(background, _MIN_BACKGROUND * signal.mean())
    counts = study.counts[:, index][rows].astype(float)
    return Mixture(study.windows[rows], counts, background, signal + 1e-9, np.zeros_like(signal))
