import logging
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from methquant.cli.framework.shared_options import (
    TABLE_FORMATS,
    declare_allow_subset,
    declare_controls,
    declare_oxbs_samples,
)
from methquant.cli.framework.stage import Stage
from methquant.cli.oxbs.array_options import ArrayOptions
from methquant.cli.oxbs.findings import findings
from methquant.cli.oxbs.import_calls import OxbsImport
from methquant.core.errors import OptionError, add_error_context
from methquant.settings.assays import ASSAYS, describe_invalid_combination
from methquant.settings.base import (
    declare_input_file,
    declare_option,
    declare_output_file,
)
from methquant.settings.oxbs import SUBSET_HELP, EstimateSettings

if TYPE_CHECKING:
    from methquant.oxbs.estimation.cohort import CohortLevels

log = logging.getLogger(__name__)

_ONE_SAMPLE = "One sample, not yet imported"


@dataclass(frozen=True, kw_only=True)
class EstimateOptions(EstimateSettings):
    samples: Path | None = declare_oxbs_samples()
    allow_subset: bool = declare_allow_subset(SUBSET_HELP)
    controls: Path | None = declare_controls()
    regions: Path | None = declare_input_file(
        None,
        "Regions",
        "BED file: pool the sites in each of its regions, in place of a result for each site.",
        formats=("bed", "interval"),
        section="Regions",
    )
    rates: tuple[Path, ...] = declare_input_file(
        (),
        "Rates of each library",
        "A table like that of `oxbs conversion`. Its rates override those of --controls.",
        formats=TABLE_FORMATS,
        section="Chemistry",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.window and self.regions:
            raise OptionError("give --window or --regions, not both")


def _declare_caller_file(assay: str) -> Any:
    text = f"The {assay} calls of one sample, as their caller wrote them."
    formats = ("tabular", "tabular.gz", "txt", "bed")
    return declare_input_file(None, f"{assay} calls", text, formats=formats, section=_ONE_SAMPLE)


@dataclass(frozen=True, kw_only=True)
class OxbsEstimate(Stage):
    """Estimate 5mC and 5hmC at each site or region, corrected for any known chemistry.

    Give what `oxbs import` wrote, or one sample's calls, or arrays such as ENmix's four matrices.
    Sequencing also gets 95% intervals and a test of 5hmC > 0.

    Example:
      methquant oxbs estimate --calls liver.bs.parquet --calls liver.oxbs.parquet \\
        --output levels.parquet --table levels.tsv.gz
      methquant oxbs estimate --bs liver.bs.cov --oxbs liver.oxbs.cov --output levels.parquet
    """

    array_options: ArrayOptions
    options: EstimateOptions
    calls: tuple[Path, ...] = declare_input_file(
        (), "Imported calls", "A library, or the arrays, from `oxbs import`.", formats=("parquet",)
    )
    bs: Path | None = _declare_caller_file("BS")
    oxbs: Path | None = _declare_caller_file("oxBS")
    tab: Path | None = _declare_caller_file("TAB-seq")
    emseq: Path | None = _declare_caller_file("EM-seq")
    ace: Path | None = _declare_caller_file("ACE-seq")
    taps: Path | None = _declare_caller_file("TAPS")
    tapsb: Path | None = _declare_caller_file("TAPS-beta")
    caps: Path | None = _declare_caller_file("CAPS")
    nanopore: Path | None = _declare_caller_file("Nanopore")
    sample: str = declare_option(
        "sample", "Sample name", "The name of that sample.", section=_ONE_SAMPLE
    )
    output: Path = declare_output_file(
        ..., "5mC and 5hmC levels", "The levels, as Parquet.", file_name="levels.parquet"
    )
    table: Path | None = declare_output_file(
        None, "Levels as text", "The same as gzipped TSV.", file_name="levels.tsv.gz"
    )
    summary: Path | None = declare_output_file(
        None,
        "Sample summary",
        "Each sample's mean levels, depth, chemistry and QC status.",
        file_name="summary.tsv",
    )
    detection: Path | None = declare_output_file(
        None,
        "5hmC across replicate arrays",
        "For arrays: the test of 5hmC > 0 in each group of replicates, as gzipped TSV.",
        file_name="detection.tsv.gz",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        libraries = self._get_libraries()
        if bool(self.calls) + bool(libraries) + self.array_options.has_arrays != 1:
            raise OptionError("give one of: --calls; --bs and --oxbs; arrays such as --bs-beta")
        if libraries and (problem := describe_invalid_combination(libraries)):
            raise OptionError(problem)
        if len(set(libraries.values())) < len(libraries):
            flags = " and ".join(f"--{assay}" for assay in libraries)
            raise OptionError(f"{flags} name the same file; give each its own")

    def _get_libraries(self) -> dict[str, Path]:
        return {assay: path for assay in ASSAYS if (path := getattr(self, assay))}

    def execute(self) -> None:
        from methquant.report.oxbs_summary import summarize_levels

        super().execute()
        findings.info("\n".join(summarize_levels(self.output)))

    def run(self) -> None:
        if self.calls:
            self._estimate_levels(self.calls)
            return
        with tempfile.TemporaryDirectory() as directory:
            jobs: list[dict[str, Any]] = [
                {"calls": path, "assay": assay} for assay, path in self._get_libraries().items()
            ]
            imports = [
                OxbsImport.from_settings(self, output=Path(directory, str(index)), **job)
                for index, job in enumerate(jobs or [{}])
            ]
            with add_error_context("in `methquant oxbs import`"):
                for stage in imports:
                    stage.run()
            self._estimate_levels([stage.output for stage in imports])

    def _estimate_levels(self, calls: Sequence[Path]) -> None:
        from methquant.io.inputs.conversion_rates import read_rates
        from methquant.io.inputs.sample_sheet import read_sheet
        from methquant.io.stage_files.levels import write_levels
        from methquant.io.stage_files.oxbs_inputs import open_study, read_regions
        from methquant.io.tables.writer import write_tsv
        from methquant.oxbs.estimation.cohort import CohortLevels

        options = self.options
        sheet = read_sheet(options.samples) if options.samples else None
        study, excluded = open_study(
            calls, sheet, options.controls, allow_subset=options.allow_subset
        )
        cohort = CohortLevels(
            study,
            options,
            rates=read_rates(options.rates) if options.rates else None,
            regions=read_regions(options.regions) if options.regions else None,
            sheet=sheet.covariates if sheet else None,
        )
        write_levels(self.output, self.table, cohort, excluded)
        for row in cohort.summary.query("qc == 'fail'").itertuples():
            log.warning("'%s' fails QC, and joins no test: %s", row.sample, row.qc_reason)
        if self.summary:
            write_tsv(self.summary, cohort.summary)
        if self.detection and study.is_array:
            self._test_replicates(self.detection, cohort)

    def _test_replicates(self, path: Path, cohort: CohortLevels) -> None:
        from methquant.io.stage_files.levels import LevelsFile
        from methquant.io.stage_files.site_tests import write_detection_table
        from methquant.oxbs.differential.replicate_detection import detect_5hmc_in_groups

        levels = LevelsFile(self.output)
        groups = {name: levels.select_samples(s) for name, s in cohort.list_replicates().items()}
        if groups:
            write_detection_table(path, levels, detect_5hmc_in_groups(groups))
