"""Normalisation in which the panel takes the place of the cohort."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from methquant.core.errors import OptionError
from methquant.core.parallel import map_in_threads
from methquant.qsea.normalization.methylated_bins import compute_library_factors
from methquant.qsea.normalization.normalize import normalize_study
from methquant.qsea.normalization.qc import add_finding
from methquant.qsea.panel.panel import Panel, require_same_windows
from methquant.qsea.study import COPY_COLUMNS, Study, describe_samples
from methquant.settings.normalize import NormalizeSettings


class _RangeCheck(NamedTuple):
    """A metric may lie outside the panel's range by these factors without a warning."""

    column: str
    label: str
    factor_below: float
    factor_above: float


_RANGE_CHECKS = (
    _RangeCheck("fragments", "fragment count", 2, np.inf),
    _RangeCheck("enrichment", "CpG enrichment", 1.5, 1.5),
    _RangeCheck("background_share", "background fraction", np.inf, 2),
    _RangeCheck("relh", "relH", 1.2, 1.2),
    _RangeCheck("fragment_length", "fragment length", 1.15, 1.15),
)


def validate_panel_settings(settings: NormalizeSettings) -> None:
    """Raise `OptionError` for the options that a panel cannot be combined with."""
    reasons = {
        "published": "the published statistics depend on the whole cohort",
        "sequence_preference": "the panel's capture efficiency replaces it",
        "chip": "a panel describes methylation",
    }
    for name, reason in reasons.items():
        if getattr(settings, name):
            raise OptionError(f"`panel` cannot be combined with `{name}`: {reason}")


def normalize_against_panel(
    study: Study,
    panel: Panel,
    settings: NormalizeSettings | None = None,
    *,
    library_factors: Mapping[str, float] | None = None,
) -> Study:
    """Normalise each sample of `study` against `panel`, independently of the other samples.

    Parameters
    ----------
    study, panel
        The counts, and a panel on the same windows.
    settings
        The options of `methquant qsea normalize`.
    library_factors
        By sample, factors to use in place of those relative to the panel.

    Returns
    -------
    Study
        With the panel's CpG density, and a QC warning for each metric far outside its range.
    """
    settings = settings or NormalizeSettings()
    validate_panel_settings(settings)
    require_same_windows(study, panel.windows, panel.density, "the panel")
    factors = library_factors or dict.fromkeys(study.samples, 1.0)
    # A study that was normalised before already has inferred copies, which are inferred anew.
    libraries = study.libraries.drop(columns=list(COPY_COLUMNS.values()), errors="ignore")
    study = replace(study, density=panel.density, libraries=libraries)
    study = normalize_study(study, settings, factors)
    libraries = study.libraries
    if library_factors is None:
        relative = _compute_relative_factors(study, panel)
        libraries = libraries.assign(library_factor=relative, offset=libraries["offset"] / relative)
    return replace(study, libraries=_check_ranges(libraries, panel.libraries))


def _compute_relative_factors(study: Study, panel: Panel) -> list[float]:
    def compute_factor(index: int) -> float:
        # The reference takes the sample's dosage, so that the pair needs no copy-number calls.
        millions = panel.libraries["fragments"].sum() / 1e6
        dosage = study.compute_dosage(sample=index)
        reference = np.nan_to_num(panel.expected * millions * dosage).astype(np.int64)
        counts = np.column_stack([study.counts[:, index] * np.isfinite(dosage), reference])
        libraries = describe_samples(pd.DataFrame(index=["sample", "panel"]))
        sizes = [study.libraries["fragments"].iloc[index], millions * 1e6]
        pair = Study(study.windows, study.density, counts, libraries.assign(fragments=sizes))
        factors = compute_library_factors(pair, 1)
        return float(factors[0] / factors[1])

    usable = np.flatnonzero(study.usable).tolist()
    factors = dict(zip(usable, map_in_threads(compute_factor, usable, at_once=4), strict=True))
    return [factors.get(index, 1.0) for index in range(len(study.samples))]


def _check_ranges(libraries: pd.DataFrame, normals: pd.DataFrame) -> pd.DataFrame:
    for column, label, factor_below, factor_above in _RANGE_CHECKS:
        if column not in libraries or column not in normals:
            continue
        low, high = normals[column].astype(float).agg(["min", "max"])
        values = libraries.loc[libraries["usable"], column].astype(float)
        is_outside = (values < low / factor_below) | (values / factor_above > high)
        for sample, value in values[is_outside].items():
            reason = f"{label} {value:.3g} is outside the panel's range of {low:.3g} to {high:.3g}"
            libraries = add_finding(libraries, [str(sample)], "warn", reason)
    return libraries
