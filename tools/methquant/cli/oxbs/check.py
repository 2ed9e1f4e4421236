from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from methquant.cli.framework.shared_options import (
    declare_oxbs_samples,
)
from methquant.cli.framework.stage import Stage
from methquant.cli.oxbs.diff import prepare_contrasts
from methquant.core.errors import OptionError, add_error_context
from methquant.settings.assays import ASSAYS, describe_invalid_combination
from methquant.settings.base import Settings, declare_option, declare_output_file
from methquant.settings.oxbs import (
    DiffSettings,
    EstimateSettings,
)

if TYPE_CHECKING:
    from methquant.io.inputs.sample_sheet import Sheet

ASSAY_COLUMNS: tuple[str, ...] = ASSAYS


@dataclass(frozen=True, kw_only=True)
class OxbsCheckOptions(Settings):
    samples: Path | None = declare_oxbs_samples()
    estimate: EstimateSettings
    diff: DiffSettings

    def read_validated_sheet(self, *, has_arrays: bool) -> Sheet | None:
        """Read the sheet, and validate it against the options, before any data are opened."""
        from methquant.io.inputs.sample_sheet import read_sheet

        if self.samples is None:
            if not has_arrays:
                raise OptionError("give --samples, or arrays such as --bs-beta and --oxbs-beta")
            if self.diff.contrast:
                raise OptionError("--contrast needs --samples, to give the arrays their groups")
            return None
        sheet = read_sheet(self.samples)
        files = {assay: sheet.get_file_names(assay) for assay in ASSAY_COLUMNS}
        for sample in [] if has_arrays else sheet.samples:
            assays = tuple(assay for assay in files if sample in files[assay])
            if problem := describe_invalid_combination(assays):
                raise sheet.make_error(sample, f"in '{sample}', {problem}")
            if self.estimate.method == "oxybs" and assays != ("bs", "oxbs"):
                raise OptionError("--method oxybs takes BS and oxBS alone; use mle")
        with add_error_context(self.samples):
            prepare_contrasts(sheet.covariates, self.diff)
        return sheet


@dataclass(frozen=True, kw_only=True)
class OxbsCheck(Stage):
    """Check a sample sheet and the options of a run, without opening the files that they name.

    Example:
      methquant oxbs check --samples samples.csv --output samples.json
    """

    options: OxbsCheckOptions
    arrays: bool = declare_option(
        False, "Arrays", "The run is on arrays, so the sheet names no files."
    )
    output: Path = declare_output_file(
        ..., "Checked sheet", "The samples and their files, as JSON.", file_name="samples.json"
    )

    def run(self) -> None:
        from methquant.io.inputs.sample_sheet import write_checked_sheet

        if (sheet := self.options.read_validated_sheet(has_arrays=self.arrays)) is None:
            raise OptionError("give --samples; arrays without a sheet need no check")
        write_checked_sheet(self.output, sheet)
