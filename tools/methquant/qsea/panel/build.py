"""Building a panel from the normal samples of a study."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd

from methquant.core.errors import InputError, OptionError, format_items
from methquant.core.typing import Floats, Ints
from methquant.qsea.calibration.calibrate import calibrate
from methquant.qsea.methylation.estimate import iter_level_chunks
from methquant.qsea.normalization.normalize import normalize_study
from methquant.qsea.panel.panel import Panel, compute_copy_ratio
from methquant.qsea.panel.strata import (
    PSEUDOCOUNT,
    adjust_expected_counts,
    assign_strata,
    sum_strata,
)
from methquant.qsea.study import Study, describe_samples
from methquant.settings.normalize import NormalizeSettings
from methquant.stats.controls import is_control

log = logging.getLogger(__name__)

_MIN_SAMPLES = 2
# The prior of a stratum's dispersion, and its weight in fragments.
_PRIOR_DISPERSION, _PRIOR_WEIGHT = 0.1, 50.0
_MIN_DISPERSION = 0.01
_STRATUM_DF = 4.0  # The weight of the stratum's dispersion against the window's own.
_METHYLATED_RAMP = (0.5, 0.8)
_EFFICIENCY_RANGE = (0.2, 5.0)


def build_panel(study: Study, *, normal_group: Sequence[str] = ()) -> Panel:
    """Summarise normal samples as a panel.

    Parameters
    ----------
    study
        Normalised counts. Samples that failed QC are left out.
    normal_group
        The groups that make up the panel. By default, those named like a control; with none,
        all samples.
    """
    samples = _select_samples(study, normal_group)
    indices = [study.samples.index(sample) for sample in samples]
    counts, depth = np.zeros(len(study.windows), np.int64), np.zeros(len(study.windows))
    for index in indices:
        sample_counts, sample_depth = _read_sample(study, index)
        counts += sample_counts
        depth += sample_depth
    depth[depth == 0] = np.nan
    dispersion = _estimate_dispersion(study, indices, counts, depth)
    beta, beta_sd, efficiency = _estimate_pooled_levels(study, counts, depth)
    return Panel(
        windows=study.windows,
        density=study.density,
        count=counts,
        expected=((counts + PSEUDOCOUNT) / depth).astype(np.float32),
        dispersion=dispersion.astype(np.float32),
        efficiency=efficiency.astype(np.float32),
        beta=beta,
        beta_sd=beta_sd,
        libraries=study.libraries.loc[samples],
    )


def _select_samples(study: Study, normal_group: Sequence[str]) -> list[str]:
    groups = study.libraries["group"]
    if unknown := sorted(set(normal_group) - set(groups)):
        raise OptionError(
            f"`normal_group` {format_items(unknown)} is not among {format_items(groups.unique())}"
        )
    is_normal = groups.isin(normal_group) if normal_group else groups.map(is_control)
    if not is_normal.any():
        is_normal[:] = True
        if groups.nunique() > 1:
            log.warning(
                "no group is named like a control, so the panel takes all of %s; choose with "
                "`normal_group`",
                format_items(groups.unique()),
            )
    samples = sorted(groups.index[is_normal & study.usable])
    if len(samples) < _MIN_SAMPLES:
        raise InputError(
            f"a panel needs at least {_MIN_SAMPLES} normal samples that pass QC, to measure their "
            f"spread; found {len(samples)}"
        )
    log.info("The panel has %d samples: %s", len(samples), format_items(samples))
    return samples


def _read_sample(study: Study, index: int) -> tuple[Ints, Floats]:
    """Return counts, and dosage times millions of fragments; both are 0 where undefined."""
    depth = compute_copy_ratio(study, index) * study.libraries["fragments"].iloc[index] / 1e6
    is_defined = np.isfinite(depth + study.density)
    return study.counts[:, index] * is_defined, np.where(is_defined, depth, 0)


def _estimate_dispersion(study: Study, indices: list[int], counts: Ints, depth: Floats) -> Floats:
    """Moment estimate from Pearson's statistic, moderated by the stratum's and never below it."""
    strata = assign_strata(study.density, counts)
    rates = np.nan_to_num(counts / depth)
    pearson, sum_of_squares, df = (np.zeros(len(counts)) for _ in range(3))
    for index in indices:
        observed, sample_depth = _read_sample(study, index)
        expected = adjust_expected_counts(strata, observed, rates * sample_depth)
        pearson += (observed - expected) ** 2 / np.maximum(expected, 1e-9)
        sum_of_squares += np.nan_to_num(sample_depth / depth) ** 2
        df += expected > 0
    df = np.maximum(df - 1, 0)
    # The statistic's expectation is df + dispersion * slope.
    excess, slope = (pearson - df) * (df > 0), counts * (1 - sum_of_squares)
    trend = (sum_strata(strata, excess) + _PRIOR_DISPERSION * _PRIOR_WEIGHT) / (
        sum_strata(strata, slope) + _PRIOR_WEIGHT
    )
    trend = np.maximum(trend, _MIN_DISPERSION)[strata]
    moderated = (_STRATUM_DF * trend + df * excess / np.maximum(slope, 1e-9)) / (_STRATUM_DF + df)
    return np.asarray(np.maximum(trend, moderated))


def _estimate_pooled_levels(
    study: Study, counts: Ints, depth: Floats
) -> tuple[Floats, Floats, Floats]:
    """Treat the pooled counts as one library; return its levels, their SDs and the efficiency."""
    # `depth` already holds the copies of X and Y; a stated sex keeps them from being inferred.
    pooled = Study(
        study.windows,
        study.density,
        counts[:, None],
        describe_samples(pd.DataFrame({"sex": "pooled"}, index=["panel"])),
        preference=np.log2(depth / np.nanmedian(depth)),
    )
    pooled = normalize_study(pooled, NormalizeSettings(keep_failed=True))
    profiles = calibrate(pooled)
    chunks = [chunk.values[:3, 0] for chunk in iter_level_chunks(pooled, profiles)]
    beta, lower, upper = np.concatenate(chunks, axis=1)
    fitted, background = (
        profiles.predict_counts(pooled, slice(None), 0, level)
        for level in (np.nan_to_num(beta), 0.0)
    )
    # The best linear predictor of a factor of the signal, whose variance is the fitted dispersion.
    dispersion, signal = profiles.models["panel"].dispersion, fitted - background
    slope = dispersion * signal / (fitted + dispersion * fitted**2)
    # Only a methylated window shows its efficiency; elsewhere a low count means a low level.
    slope *= np.interp(beta, _METHYLATED_RAMP, (0, 1))
    efficiency = np.clip(1 + slope * (counts - fitted), *_EFFICIENCY_RANGE)
    return beta, (upper - lower) / 4, efficiency
