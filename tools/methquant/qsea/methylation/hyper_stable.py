"""mesa's check of an enrichment: do the regions that are always methylated read as such?"""

from dataclasses import replace

import numpy as np

from methquant.core.errors import InputError
from methquant.core.intervals import Intervals
from methquant.qsea.calibration.calibrate import calibrate
from methquant.qsea.methylation.published_posterior import compute_flat_prior_posterior
from methquant.qsea.normalization.qc import HYPER_STABLE, apply_check
from methquant.qsea.study import Study

MIN_DENSITY, MIN_LEVEL = 5.0, 0.8


def evaluate_hyper_stable(study: Study, regions: Intervals, limit: float) -> Study:
    """Add the fraction of CpG-rich windows on `regions` that read as methylated, and its status.

    Levels are the published ones under blind calibration: the usual cut-off was set on those.
    A window without a level counts as unmethylated.
    """
    regions = regions.reindex_contigs(study.windows.contigs)
    first, stop = regions[regions.contig >= 0].merge_overlaps().find_overlaps(study.windows)
    rows = np.flatnonzero((stop > first) & (study.density >= MIN_DENSITY))
    if not len(rows):
        raise InputError(
            f"no region touches a window with a CpG density of {MIN_DENSITY:g}; check the build"
        )
    profiles, fractions = calibrate(study, published=True), np.full(len(study.samples), np.nan)
    for sample in np.flatnonzero(profiles.usable).tolist():
        exposure = study.compute_exposure(rows, sample)
        gain = exposure * profiles.evaluate_curve(study.density[rows], sample)
        levels = compute_flat_prior_posterior(
            study.counts[:, sample][rows], exposure * study.offsets[sample], gain
        )
        fractions[sample] = np.mean(levels[0] >= MIN_LEVEL)
    libraries = study.libraries.assign(hyper_stable=fractions)
    return replace(study, libraries=apply_check(libraries, HYPER_STABLE, limit))
