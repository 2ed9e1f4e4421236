import logging
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from methquant.cli.framework.shared_options import (
    declare_allow_subset,
    declare_samples,
)
from methquant.cli.framework.stage import Stage
from methquant.cli.oxbs.findings import findings
from methquant.core.errors import InputError, add_error_context, format_items
from methquant.settings.base import declare_input_file, declare_output_directory
from methquant.settings.oxbs import SUBSET_HELP, DiffSettings

if TYPE_CHECKING:
    import pandas as pd

    from methquant.stats.design import Contrast

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class OxbsDiff(Stage):
    """Find the sites and regions where 5mC or 5hmC differs between samples.

    Each contrast and mark gives NAME.MARK.sites.parquet, .significant.tsv and .regions.tsv, and a
    row of global.tsv. With one group, or no replicates, the command says so and writes nothing.

    Example:
      methquant oxbs diff --levels levels.parquet --samples samples.csv \\
        --design '~ hours + group' --output diff
    """

    settings: DiffSettings
    levels: Path = declare_input_file(
        ..., "5mC and 5hmC levels", "The output of `oxbs estimate`.", formats=("parquet",)
    )
    samples: Path = declare_samples(
        ..., "A row per sample, with the columns sample_name, group and any covariates."
    )
    allow_subset: bool = declare_allow_subset(SUBSET_HELP)
    output: Path = declare_output_directory(
        ..., "Differential 5mC and 5hmC", "Directory for the tests and regions.", file_name="diff"
    )

    def execute(self) -> None:
        from methquant.report.oxbs_summary import summarize_differences

        super().execute()
        for line in summarize_differences(self.output, self.settings.fdr):
            findings.info(line)

    def run(self) -> None:
        from methquant.io.inputs.sample_sheet import read_sheet
        from methquant.io.stage_files.levels import LevelsFile
        from methquant.io.stage_files.oxbs_inputs import find_excluded_samples

        levels, sheet = LevelsFile(self.levels), read_sheet(self.samples)
        excluded = find_excluded_samples(sheet, levels.samples, self.levels, self.allow_subset)
        usable = sheet.covariates
        with add_error_context(self.samples):
            contrasts, skip_reason = prepare_contrasts(usable, self.settings)
        qc_statuses = levels.summary["qc"]
        if contrasts and (failed := [s for s in sheet.samples if qc_statuses[s] == "fail"]):
            log.warning("The tests leave out %s, which failed QC", format_items(failed))
            usable = usable.drop(failed)
            try:
                contrasts, skip_reason = prepare_contrasts(usable, self.settings)
            except InputError as error:  # The design was valid for the whole sheet.
                contrasts, skip_reason = [], str(error)
        if not contrasts:
            log.info("Nothing is tested: %s", skip_reason)
            return
        from methquant.io.stage_files.site_tests import write_site_differences
        from methquant.oxbs.differential.driver import compare_samples

        samples = list(usable.index)
        study = levels.select_samples(samples)
        write_site_differences(
            self.output,
            contrasts,
            compare_samples(study, usable, contrasts, self.settings, self.output),
            contigs=levels.metadata["contigs"],
            unit=levels.unit,
            samples=samples,
            excluded_samples=excluded,
            parameters=self.settings.get_parameters(),
        )


def prepare_contrasts(sheet: pd.DataFrame, settings: DiffSettings) -> tuple[list[Contrast], str]:
    """Return the contrasts, or none and the reason."""
    if len(sheet) < 2 and not settings.contrast:  # Avoids importing the formula library.
        return [], "a comparison needs two groups, and replicates"
    from methquant.stats.design import NoContrastError, build_contrasts

    try:
        return build_contrasts(sheet, settings), ""
    except NoContrastError as reason:
        return [], str(reason)
