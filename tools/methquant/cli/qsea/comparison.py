"""What `qsea dmr` and `qsea blocks` both read."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from methquant.cli.framework.shared_options import (
    declare_samples,
)
from methquant.cli.framework.stage import Stage
from methquant.core.errors import add_error_context
from methquant.settings.base import declare_input_file
from methquant.settings.dmr import ComparisonSettings

if TYPE_CHECKING:
    from methquant.io.stage_files.base import StageFile
    from methquant.qsea.dmr.find import GroupComparison

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class ComparingStage(Stage):
    settings: ComparisonSettings
    counts: Path = declare_input_file(
        ..., "Normalised counts", "Output of `qsea normalize`.", formats=("parquet",)
    )
    profiles: Path | None = declare_input_file(
        None,
        "Enrichment profiles",
        "Output of `qsea calibrate`. Only --chip needs none.",
        formats=("parquet",),
    )
    samples: Path = declare_samples(
        ..., "The samples to compare, which may be a subset, with the columns of the design."
    )

    def explain(self, reason: Exception) -> None:
        log.warning("nothing is tested: %s", reason)

    def compare(self, comparison: GroupComparison, counts: StageFile) -> None:
        raise NotImplementedError

    def run(self) -> None:
        from methquant.io.inputs.sample_sheet import read_sheet
        from methquant.io.stage_files.base import StageFile
        from methquant.io.stage_files.counts import STUDY, read_study
        from methquant.io.stage_files.profiles import read_profiles
        from methquant.qsea.dmr.find import GroupComparison
        from methquant.stats.design import NoContrastError

        sheet, stored = read_sheet(self.samples), StageFile(self.counts, STUDY)
        profiles = read_profiles(self.profiles, stored) if self.profiles else None
        study = read_study(stored)
        sheet.require_samples(study.samples, self.counts)
        with add_error_context(self.samples):
            try:
                comparison = GroupComparison.from_study(
                    study, profiles, sheet.covariates, self.settings
                )
            except NoContrastError as reason:
                self.explain(reason)
                return
        self.compare(comparison, stored)
