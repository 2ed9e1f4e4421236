from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from methquant.cli.compare import CompareOptions
from methquant.cli.framework.shared_options import (
    declare_qsea_samples,
)
from methquant.cli.framework.stage import Stage
from methquant.cli.qsea.calibrate import CalibrateOptions
from methquant.cli.qsea.liquid_biopsy import LiquidBiopsyOptions
from methquant.cli.qsea.methylation import MethylationOptions
from methquant.core.errors import OptionError, add_error_context
from methquant.settings.base import Settings, declare_option, declare_output_file
from methquant.settings.cnv import CnvSettings
from methquant.settings.dmr import DmrSettings
from methquant.settings.normalize import NormalizeSettings

if TYPE_CHECKING:
    from methquant.io.inputs.sample_sheet import Sheet


@dataclass(frozen=True, kw_only=True)
class QseaCheckOptions(Settings):
    samples: Path = declare_qsea_samples()
    methylation: MethylationOptions
    dmr: DmrSettings
    cnv: CnvSettings
    normalize: NormalizeSettings
    calibrate: CalibrateOptions
    compare: CompareOptions
    liquid_biopsy: LiquidBiopsyOptions

    def read_validated_sheet(self, *, has_counts: bool, has_genome: bool) -> Sheet:
        """Read the sheet, and validate it and the options before any stage runs."""
        from methquant.io.inputs.fastq_columns import validate_read_columns
        from methquant.io.inputs.sample_sheet import read_sheet
        from methquant.qsea.cnv.call import select_normal_samples
        from methquant.stats.design import NoContrastError, build_contrasts

        sheet = read_sheet(self.samples)
        if not has_counts and not has_genome:
            raise OptionError("give --genome to count alignments, or a table with --counts")
        if self.methylation.per_cpg and not has_genome:
            raise OptionError("--per-cpg needs --genome")
        if not has_counts:
            validate_read_columns(sheet)
        if self.normalize.sequence_preference and (
            has_counts or not any(map(sheet.get_file_names, ("input_file", "input_fastq_1")))
        ):
            raise OptionError("--sequence-preference needs alignments, with an input_file column")
        if self.calibrate.sssi_sample and self.calibrate.sssi_sample not in sheet.samples:
            raise OptionError(
                f"--sssi-sample '{self.calibrate.sssi_sample}' is not in {self.samples}"
            )
        has_bisulfite = bool(sheet.get_file_names("bisulfite_file"))
        source = self.calibrate.resolve_calibration_source(
            has_bisulfite, bool(self.calibrate.reference_levels)
        )
        is_independent = source in ("blind", "reference") or self.calibrate.spike_factor is not None
        self.liquid_biopsy.validate_combination(
            self.normalize, None if is_independent else source, has_counts=has_counts
        )
        self.compare.check_comparison(sheet)
        select_normal_samples(sheet.covariates, self.cnv)
        with suppress(NoContrastError), add_error_context(self.samples):
            build_contrasts(sheet.covariates.drop(self.calibrate.sssi_sample or []), self.dmr)
        return sheet


@dataclass(frozen=True, kw_only=True)
class QseaCheck(Stage):
    """Check a sample sheet and the options of a run, without opening the files that they name.

    Example:
      methquant qsea check --samples samples.csv --genome genome.fa --output samples.json
    """

    options: QseaCheckOptions
    genome: str | None = declare_option(
        None, "Genome", "The name of the run's genome, if it has one."
    )
    counts: str | None = declare_option(
        None, "Counts", "The name of the run's counts, if it has any."
    )
    output: Path = declare_output_file(
        ..., "Checked sheet", "The samples and their files, as JSON.", file_name="samples.json"
    )

    def run(self) -> None:
        from methquant.io.inputs.sample_sheet import write_checked_sheet

        sheet = self.options.read_validated_sheet(
            has_counts=bool(self.counts), has_genome=bool(self.genome)
        )
        write_checked_sheet(self.output, sheet)
