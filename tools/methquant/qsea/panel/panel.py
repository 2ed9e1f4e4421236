"""The panel, and the check that a study belongs with it."""

from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np
import pandas as pd

from methquant.core.errors import InputError
from methquant.core.intervals import Intervals
from methquant.core.typing import Bools, Floats, Ints
from methquant.qsea.model.prior import LEVELS
from methquant.qsea.panel.strata import adjust_expected_counts, assign_strata
from methquant.qsea.study import Study, normalize_sex_contig_names

WINDOW_FIELDS = ("count", "expected", "dispersion", "efficiency", "beta", "beta_sd")
_PERSON_SD = 0.05  # Of a window's level between normal samples.
_WEIGHT_FLOOR = 0.6
# Fragment length changes the density kernel, but leaves the correlation above this.
_MIN_DENSITY_CORRELATION = 0.8
_MIN_COMPARED_WINDOWS, _MAX_COMPARED_WINDOWS = 100, 20_000


@dataclass(frozen=True)
class Panel:
    """What normal samples show in each window. The arrays have one value per window.

    Attributes
    ----------
    density
        CpG density, from the fragment sizes of the panel's libraries.
    count
        Fragments in all libraries of the panel.
    expected
        Fragments per million at two copies; NaN in gaps and where no sample has a copy.
    dispersion
        Squared coefficient of variation between normal samples, beyond Poisson noise.
    efficiency
        Capture relative to other windows of the same CpG density and level.
    beta, beta_sd
        Methylation level of the pooled samples, and its posterior standard deviation.
    libraries
        The QC metrics of the panel's samples, indexed by sample.
    """

    windows: Intervals
    density: Floats
    count: Ints
    expected: Floats
    dispersion: Floats
    efficiency: Floats
    beta: Floats
    beta_sd: Floats
    libraries: pd.DataFrame

    def compute_prior(self, rows: slice, sample: int) -> tuple[Floats, Floats]:
        """Return the `prior` of `estimate_methylation`: efficiency, and weights of the levels.

        The weights peak at the panel's level. Their floor bounds the panel's influence, so that
        a sample's own reads prevail where they disagree. They are the same for every `sample`.
        """
        variance = self.beta_sd[rows] ** 2 + _PERSON_SD**2
        distances = np.subtract(LEVELS[:, None], self.beta[rows], dtype=np.float32)
        weights = np.exp(np.divide(distances**2, -2 * variance, dtype=np.float32)).T
        efficiency = np.nan_to_num(self.efficiency[rows], nan=1)
        return efficiency, _WEIGHT_FLOOR + np.nan_to_num(weights)

    def predict_counts(self, counts: Ints, dosage: Floats) -> Floats:
        """Return the counts expected of a normal sample with the depth and enrichment of `counts`.

        `dosage` is from `compute_copy_ratio`. The result is NaN where it or `expected` is.
        """
        expected = self.expected * dosage
        rows = np.flatnonzero(expected > 0)
        strata = assign_strata(self.density[rows], self.count[rows])
        scaled = expected[rows] * max(1, int(counts[rows].sum())) / expected[rows].sum()
        expected[rows] = adjust_expected_counts(strata, counts[rows], scaled)
        return expected


def compute_copy_ratio(study: Study, index: int) -> Floats:
    """Return a sample's dosage without sequence preference, which the panel's counts include."""
    plain = study if study.preference is None else replace(study, preference=None)
    return plain.compute_dosage(sample=index)


def mask_autosomes(intervals: Intervals) -> Bools:
    """Return False for the intervals on X and Y."""
    names = normalize_sex_contig_names(intervals.contigs)
    return np.asarray(~np.isin(names, ["X", "Y"])[intervals.contig])


def require_same_windows(study: Study, windows: Intervals, density: Floats, source: str) -> None:
    """Raise `InputError` unless `source` has the study's grid, and its genome by CpG density."""
    aligned = windows.reindex_contigs(study.windows.contigs)
    fields = attrgetter("contig", "start", "end")
    if not all(map(np.array_equal, fields(aligned), fields(study.windows), strict=True)):
        raise InputError(
            f"{source} is on another window grid ({len(windows):,} windows of "
            f"{windows.end[0] - windows.start[0]} bp) than the samples ({len(study.windows):,} of "
            f"{study.width} bp); count both with the same genome, window size and regions"
        )
    for contig, rows in windows.iter_contigs():
        step = 1 + (rows.stop - rows.start) // _MAX_COMPARED_WINDOWS
        pair = np.array([study.density[rows][::step], density[rows][::step]])
        pair = pair[:, np.isfinite(pair).all(axis=0)]
        if pair.shape[1] < _MIN_COMPARED_WINDOWS or not np.ptp(pair, axis=1).all():
            continue
        if (correlation := np.corrcoef(pair)[0, 1]) < _MIN_DENSITY_CORRELATION:
            raise InputError(
                f"{source} is of another genome than the samples: their CpG densities on "
                f"{windows.contigs[contig]} have a correlation of {correlation:.2f}; count both "
                "with the same genome and pattern"
            )
