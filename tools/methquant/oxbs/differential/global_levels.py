"""Differences that span the genome: their own test, and their removal from the local tests.

Without a measured oxidation rate, a sample that oxidised less well has proportionally less 5hmC
at every site, and more 5mC. Local tests then look for departures from that global ratio.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import stdtr, stdtrit

from methquant.core.typing import Bools, Floats
from methquant.oxbs.differential.site_test import (
    LocusFit,
    MarkLevels,
    fit_loci,
    fit_replicate_variances,
)
from methquant.stats.design import Contrast
from methquant.stats.least_squares import LinearModel

_ITERATIONS = 4
# The first iteration allows this much; beyond it, local changes could pass for a global one.
_MAX_INITIAL_RATIO = 1.5
# A ratio is not estimated from a global 5hmC below this level, or this many standard errors.
_MIN_5HMC, _MIN_5HMC_Z = 0.005, 5
_MIN_UNMODIFIED, _MIN_OFFSET_LOCI = 0.9, 200
_OUTLIER_Z, _OUTLIER_WIDTHS, _MIN_OUTLIER_WINDOWS = 3, (1, 15, 61), 20
_MEDIAN_ABSOLUTE_Z = 0.6745
_WEIGHT_VARIANCE = 1e-3  # Keeps one deep sample from setting the baseline.


@dataclass(frozen=True)
class GlobalShifts:
    """Each sample's deviation from the cohort at every locus.

    `slopes` (marks × samples) is the deviation per unit of the locus's 5hmC. `offsets` is that of
    5hmC per unit of unmodified C, from unequal conversion in a sample's libraries.
    """

    slopes: Floats
    offsets: Floats

    @classmethod
    def from_loci(cls, model: LinearModel, marks: Sequence[MarkLevels]) -> Self:
        """Estimate from the loci in genomic order, without those that differ locally."""
        sample_count = len(marks[0].level)
        zero = cls(np.zeros((2, sample_count)), np.zeros(sample_count))
        shifts = zero._update_shifts(marks, np.ones(len(marks[0].mean), bool), _MAX_INITIAL_RATIO)
        variances = [
            fit_replicate_variances(model, levels)[levels.level_class]
            for levels in shifts.adjust_levels(marks)
        ]
        for _ in range(_ITERATIONS):
            fits = map(fit_loci, [model] * 2, shifts.adjust_levels(marks), variances, strict=True)
            shifts = shifts._update_shifts(
                marks, ~np.any([_find_outliers(fit) for fit in fits], axis=0)
            )
        return shifts

    def adjust_levels(self, marks: Sequence[MarkLevels]) -> list[MarkLevels]:
        """Return 5mC and 5hmC without the global deviations."""
        mc, hmc = marks
        hmc_level = hmc.level - np.outer(self.offsets, _compute_unmodified(marks))
        baseline = self._compute_baseline(hmc_level, hmc.variance)
        return [
            mc._replace(level=mc.level - np.outer(self.slopes[0], baseline)),
            hmc._replace(level=hmc_level - np.outer(self.slopes[1], baseline)),
        ]

    def compute_inflation(self, contrast: Contrast) -> Floats:
        """Return, for each mark, the factor by which the baseline's noise raises a variance.

        5hmC is a difference of two libraries, so it has about twice the variance of 5mC.
        """
        weights = contrast.weights
        return np.asarray(
            1 + (self.slopes @ weights) ** 2 / (weights @ weights) / len(weights) * [2, 1]
        )

    def _compute_baseline(self, hmc_level: Floats, variance: Floats) -> Floats:
        """Return each locus's 5hmC in a sample with the cohort's mean ratio."""
        weights = 1 / (variance + _WEIGHT_VARIANCE)
        scale = np.maximum((1 + self.slopes[1]) @ weights, 0.2 * weights.sum(axis=0) + 1e-9)
        return np.asarray(np.einsum("si,si->i", weights, hmc_level) / scale)

    def _update_shifts(
        self, marks: Sequence[MarkLevels], mask: Bools, max_ratio: float = np.inf
    ) -> Self:
        """Take ratios of sums over the loci in `mask`: a regression slope would be attenuated."""
        mc, hmc = marks
        has_data = np.isfinite(hmc.variance) & mask
        unmodified = _compute_unmodified(marks)
        hmc_level = hmc.level - np.outer(self.offsets, unmodified)
        baseline = self._compute_baseline(hmc_level, hmc.variance)
        locus_counts, baseline_sums = has_data.sum(axis=1), has_data @ baseline
        errors = np.sqrt(has_data @ baseline**2)
        is_estimable = baseline_sums > np.maximum(_MIN_5HMC * locus_counts, _MIN_5HMC_Z * errors)
        baseline_sums = np.where(is_estimable, baseline_sums, np.inf)

        hmc_slopes = ((hmc_level - baseline) * has_data).sum(axis=1) / baseline_sums
        hmc_slopes = np.clip(hmc_slopes, 1 / max_ratio - 1, max_ratio - 1)
        # 5mC shifts by no more than unoxidised 5hmC explains, so global hypomethylation stays.
        mc_sums = ((mc.level - mc.mean) * (has_data & np.isfinite(mc.variance))).sum(axis=1)
        mc_slopes = np.clip(
            mc_sums / baseline_sums, *np.sort([0 * hmc_slopes, -hmc_slopes], axis=0)
        )

        is_unmodified = has_data & (unmodified > _MIN_UNMODIFIED) & np.isfinite(mc.variance)
        residuals = hmc.level - np.outer(1 + hmc_slopes, baseline)
        counts = is_unmodified.sum(axis=1)
        offsets = (residuals * is_unmodified).sum(axis=1) / np.maximum(counts, 1)
        offsets *= counts.min() >= _MIN_OFFSET_LOCI
        return type(self)(np.array([mc_slopes, hmc_slopes]), offsets - offsets.mean())


def _compute_unmodified(marks: Sequence[MarkLevels]) -> Floats:
    return np.clip(1 - marks[0].mean - marks[1].mean, 0, 1)


def _find_outliers(fit: LocusFit) -> Bools:
    """Find the loci with an extreme effect, alone or summed with their neighbours."""
    is_outlier = np.zeros(len(fit.effect), bool)
    for width in _OUTLIER_WIDTHS:
        if fit.df.any() and len(is_outlier) >= _MIN_OUTLIER_WINDOWS * width:
            score, information = (
                np.convolve(values, np.ones(width), "same")
                for values in (fit.effect * fit.information, fit.information)
            )
            z = np.abs(score) / np.sqrt(information + 1e-9)
            scale = max(1.0, float(np.median(z[information > 0])) / _MEDIAN_ABSOLUTE_Z)
            is_outlier |= np.convolve(z > _OUTLIER_Z * scale, np.ones(width), "same") > 0
    return is_outlier


def sum_deviations(levels: MarkLevels) -> Floats:
    """Return 5 × samples sums over loci, which `compare_global_levels` takes added up.

    They are each sample's loci, deviations from the mean, variances and rate variances, and its
    locus means.
    """
    has_data = np.isfinite(levels.variance)
    terms = levels.level - levels.mean, levels.variance, levels.rate_variance
    sums = (values.sum(axis=1, where=has_data) for values in terms)
    return np.array([has_data.sum(axis=1), *sums, has_data @ levels.mean])


def compare_global_levels(
    model: LinearModel, sums: Floats, reference_mask: Bools
) -> dict[str, float]:
    """Test the contrast on each sample's mean level, by Student's t.

    Samples are compared at the loci that they cover, so coverage does not bias the result. The
    `ratio` is to the mean of the samples in `reference_mask`, and NaN if there are none.
    """
    counts, has_data = np.maximum(sums[0], 1), sums[0] > 0
    level = (sums[1] / counts + sums[4].sum() / max(sums[0].sum(), 1))[:, None]
    variance = np.where(has_data, sums[2] / counts**2 + sums[3] / counts, np.inf)[:, None]
    levels = MarkLevels(level, variance, 0 * level, level.mean(axis=0))
    fit = fit_loci(model, levels._replace(variance=np.where(np.isinf(variance), np.inf, 0)), 1)
    effect = error = np.nan
    if df := int(fit.df[0]):
        counting_variance = 1 / fit_loci(model, levels, 1e-12).information[0]
        effect = fit.effect[0]
        error = np.sqrt(max(fit.variance_ratio[0] / fit.information[0], counting_variance))
    margin = stdtrit(df, 0.975) * error
    reference = (
        level[reference_mask & has_data].mean() if any(reference_mask & has_data) else np.nan
    )
    result = {
        "reference_level": reference,
        "delta_beta": effect,
        "lower": effect - margin,
        "upper": effect + margin,
        "ratio": 1 + effect / reference if reference > 0 else np.nan,
        "pvalue": 2 * stdtr(df, -abs(effect) / error),
    }
    return {name: float(value) for name, value in result.items()}
