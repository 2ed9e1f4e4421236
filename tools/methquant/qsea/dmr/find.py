"""Differential methylation: from a study and a sample sheet to windows and regions."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from methquant.core.errors import InputError, OptionError, format_items
from methquant.qsea.dmr.counts import CountSignal
from methquant.qsea.dmr.dosage import find_dosage_segments
from methquant.qsea.dmr.glm import run_published_test
from methquant.qsea.dmr.multiscale import run_multiscale_test
from methquant.qsea.dmr.region_levels import add_region_levels
from methquant.qsea.profiles import Profiles
from methquant.qsea.study import Study
from methquant.settings.dmr import ComparisonSettings, DmrSettings
from methquant.stats.design import Contrast, NoContrastError, build_contrasts
from methquant.stats.differences import Differences
from methquant.stats.least_squares import LinearModel

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class GroupComparison:
    """The samples that can be tested, in order of name so that the sheet's order has no effect."""

    signal: CountSignal
    sheet: pd.DataFrame
    contrasts: list[Contrast]

    @classmethod
    def from_study(
        cls,
        study: Study,
        profiles: Profiles | None,
        sheet: pd.DataFrame | None,
        settings: ComparisonSettings,
    ) -> Self:
        sheet = study.libraries[["group", "sex"]] if sheet is None else sheet
        if missing := sheet.index.difference(study.samples).tolist():
            raise InputError(
                f"the study has no sample {format_items(missing)}; correct the sample sheet"
            )
        usable = study.usable
        if settings.chip:
            profiles = None
        elif profiles is None or profiles.calibration == "none":
            raise OptionError("give the profiles from `qsea calibrate`, or `chip` for ChIP-seq")
        else:
            usable = usable & profiles.usable
            sheet = sheet[sheet.index != profiles.control]
        failed = sheet.index.intersection(study.libraries.index[~usable]).tolist()
        contrasts = _build_testable_contrasts(sheet.sort_index(), failed, settings)
        sheet = sheet.drop(failed).sort_index()
        return cls(CountSignal(study, profiles, list(sheet.index)), sheet, contrasts)

    def build_model(self, contrast: Contrast) -> LinearModel:
        return LinearModel.from_design(contrast.matrix, self.sheet)

    def correct_dosage(self, contrast: Contrast) -> CountSignal:
        """`signal`, corrected for the copy-number differences along `contrast` that it shows."""
        signal = self.signal
        segments = find_dosage_segments(signal, contrast, self.build_model(contrast))
        return CountSignal(signal.study, signal.profiles, signal.samples, segments)

    def test_contrast(self, contrast: Contrast, settings: DmrSettings) -> Differences:
        model = self.build_model(contrast)
        if settings.published:
            result = run_published_test(self.signal, contrast, model, settings.fdr)
        else:
            signal = self.correct_dosage(contrast)
            result = run_multiscale_test(signal, contrast, model, settings.fdr)
        study, profiles = self.signal.study, self.signal.profiles
        if profiles is None:
            result.columns["delta_beta"][:] = result.regions["delta_beta"] = np.nan
        else:
            result = add_region_levels(
                result, study, profiles, self.sheet, model, settings.min_evidence
            )
            is_large = result.regions["delta_beta"].abs() >= settings.min_delta_beta
            result = replace(result, regions=result.regions[is_large].reset_index(drop=True))
        log.info(
            "%s: %d regions, and %d of %d windows, at an FDR of %g",
            contrast.name,
            len(result.regions),
            np.count_nonzero(result.columns["fdr"] <= settings.fdr),
            len(result.loci),
            settings.fdr,
        )
        return result


def _build_testable_contrasts(
    sheet: pd.DataFrame, failed: list[str], settings: ComparisonSettings
) -> list[Contrast]:
    """An invalid design is an error. A contrast that needs `failed` samples is dropped."""
    planned = build_contrasts(sheet, settings)
    if not failed:
        return planned
    log.warning("left out of the tests, as their enrichment failed: %s", format_items(failed, 20))
    remaining = []
    for contrast in planned:
        single = ComparisonSettings.from_settings(settings, contrast=contrast.expression)
        try:
            remaining += build_contrasts(sheet.drop(failed), single)
        except InputError:
            log.warning("%s: too few samples are left to test it", contrast.name)
    if not remaining:
        raise NoContrastError(f"too few samples are left without {format_items(failed)}")
    return remaining


def find_dmrs(
    study: Study,
    profiles: Profiles | None = None,
    samples: pd.DataFrame | None = None,
    *,
    design: str = DmrSettings.design,
    contrast: str | Sequence[str] = (),
    fdr: float = DmrSettings.fdr,
    min_delta_beta: float = DmrSettings.min_delta_beta,
    min_evidence: float = DmrSettings.min_evidence,
    published: bool = False,
    chip: bool = False,
) -> dict[str, Differences]:
    """Test each contrast for differentially methylated windows and regions.

    Parameters
    ----------
    study, profiles
        The normalised counts, and the result of `calibrate` on them. `chip` needs no `profiles`.
    samples
        Indexed by sample, with the design's columns. It may name any subset of the study, and
        defaults to the study's groups.
    design, contrast, fdr, min_delta_beta, min_evidence, published, chip
        The options of `methquant qsea dmr`.

    Returns
    -------
    dict
        The results by name, such as `Tumor_vs_Normal`. A result's `regions` are the calls, and
        its `to_frame()` has the tested windows. `delta_beta` is a change of beta value (per unit,
        for a numeric column), and NaN for ChIP-seq.

    Raises
    ------
    NoContrastError
        If there is one group, or no replicates.
    """
    settings = DmrSettings(
        design=design,
        contrast=(contrast,) if isinstance(contrast, str) else tuple(contrast),
        fdr=fdr,
        min_delta_beta=min_delta_beta,
        min_evidence=min_evidence,
        published=published,
        chip=chip,
    )
    comparison = GroupComparison.from_study(study, profiles, samples, settings)
    return {item.name: comparison.test_contrast(item, settings) for item in comparison.contrasts}
