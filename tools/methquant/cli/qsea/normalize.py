from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from methquant.cli.framework.shared_options import (
    TABLE_FORMATS,
    declare_allow_subset,
    declare_cnv,
    declare_genome,
    get_cnv_file,
)
from methquant.cli.framework.stage import Stage
from methquant.cli.qsea.cnv import CohortOptions
from methquant.cli.qsea.panel import PanelOptions
from methquant.core.errors import InputError, OptionError, add_error_context
from methquant.settings.base import declare_input_file, declare_output_file
from methquant.settings.normalize import SUBSET_HELP, NormalizeSettings

if TYPE_CHECKING:
    from methquant.core.intervals import Intervals
    from methquant.core.typing import Floats
    from methquant.io.inputs.sample_sheet import Sheet
    from methquant.qsea.normalization.normalize import InputCounts
    from methquant.qsea.study import Study


@dataclass(frozen=True, kw_only=True)
class NormalizeOptions(NormalizeSettings):
    cnv: Path | None = declare_cnv()
    allow_subset: bool = declare_allow_subset(SUBSET_HELP)
    genome: Path | None = declare_genome(None, "FASTA, 2bit, or the output of `methquant genome`.")
    counts: Path | None = declare_input_file(
        None,
        "Table of counts",
        "In place of alignments: chrom, start, end, cpg_density and a column per sample, or a "
        "table from R qsea's makeTable.",
        formats=(*TABLE_FORMATS, "parquet"),
    )
    library_factors: Path | None = declare_input_file(
        None,
        "Library factors",
        "Factors to use in place of the estimated ones: a table with the columns sample and "
        "library_factor.",
        formats=TABLE_FORMATS,
        section="Normalisation",
    )
    hyper_stable: Path | None = declare_input_file(
        None,
        "Always-methylated regions",
        "BED file of regions that are methylated in every tissue. The fraction of them that each "
        "sample shows as methylated joins its QC.",
        formats=("bed",),
        section="Quality control",
    )


@dataclass(frozen=True, kw_only=True)
class QseaNormalize(Stage):
    """Join the libraries; find CpG density, library factors, background and QC status.

    Give the counted libraries and their genome, or a table of counts.

    Example:
      methquant qsea normalize --samples samples.csv --library N.parquet --library T.parquet \\
        --genome genome.parquet --cnv cnv.tsv --output counts.parquet
    """

    cohort: CohortOptions
    options: NormalizeOptions
    panel_options: PanelOptions
    output: Path = declare_output_file(
        ..., "Normalised counts", "The study, for all later stages.", file_name="counts.parquet"
    )
    cnv_output: Path | None = declare_output_file(
        None, "Copy number", "The calls that --panel made.", file_name="cnv.tsv"
    )

    def run(self) -> None:
        from methquant.io.inputs.library_factors import read_library_factors
        from methquant.io.inputs.sample_sheet import read_sheet
        from methquant.io.stage_files.cohort import find_excluded_samples
        from methquant.io.stage_files.counts import write_study
        from methquant.io.tables.bed import read_bed
        from methquant.io.tables.writer import write_tsv
        from methquant.qsea.normalization.normalize import add_hyper_stable_qc, normalize_study

        options, cohort = self.options, self.cohort
        if bool(options.counts) == bool(cohort.library and options.genome):
            raise OptionError("give either --library and --genome, or --counts")
        if options.sequence_preference and not cohort.input_library:
            raise OptionError("--sequence-preference needs input libraries")
        sheet = read_sheet(cohort.samples)
        factors = read_library_factors(path, sheet) if (path := options.library_factors) else None
        hyper_stable = read_bed(options.hyper_stable) if options.hyper_stable else None
        study = self._read_study(sheet)
        paths = [*cohort.library, *cohort.input_library]
        excluded = find_excluded_samples(sheet, paths, allow_subset=options.allow_subset)
        inputs = self._open_inputs(study, sheet) if cohort.input_library else None
        with add_error_context(options.counts or cohort.samples):
            if self.panel_options.panel:
                libraries = cohort.library, cohort.input_library
                study = self.panel_options.normalize_study(
                    study, sheet, options, libraries, factors, call_cnv=not options.cnv
                )
            else:
                study = normalize_study(study, options, factors, inputs)
        with add_error_context(options.hyper_stable) if options.hyper_stable else nullcontext():
            study = add_hyper_stable_qc(study, hyper_stable, options)
        write_study(self.output, study, self.get_parameters(), excluded)
        if self.cnv_output and study.cnv is not None:
            write_tsv(self.cnv_output, study.cnv)

    def _read_study(self, sheet: Sheet) -> Study:
        from methquant.io.inputs.cnv import read_cnv
        from methquant.io.inputs.counts import read_count_table
        from methquant.io.stage_files.base import is_parquet
        from methquant.io.stage_files.counts import read_study_counts
        from methquant.qsea.study import Study, describe_samples

        path, descriptions = self.options.counts, describe_samples(sheet.covariates)
        if path is None:
            study = self._read_libraries(sheet)
        elif is_parquet(path):
            study = read_study_counts(path, descriptions)
        else:
            table = read_count_table(
                path,
                sheet.samples,
                needs_density=not self.options.chip,
                compute_density=partial(self._compute_density, sheet)
                if self.options.genome
                else None,
            )
            study = Study(*table, descriptions)
        if cnv_file := get_cnv_file(self.options.cnv):
            return replace(study, cnv=read_cnv(cnv_file, sheet.samples, study.windows.contigs))
        return replace(study, cnv=None) if self.options.cnv else study

    def _compute_density(self, sheet: Sheet, windows: Intervals) -> Floats:
        from methquant.io.reference.genome import read_genome
        from methquant.qsea.counting.table_density import compute_table_density

        assert self.options.genome
        lengths = [sheet.get_fragment_length(sample) for sample in sheet.samples]
        genome = read_genome(self.options.genome)
        return compute_table_density(windows, genome, self.options.pattern, lengths)

    def _read_libraries(self, sheet: Sheet) -> Study:
        from methquant.io.reference.genome import read_genome
        from methquant.io.stage_files.cohort import open_counts, open_libraries
        from methquant.qsea.normalization.assemble import assemble_study

        assert self.options.genome
        files, _ = open_libraries(sheet, self.cohort.library)
        genome, first = read_genome(self.options.genome), files[sheet.samples[0]]
        if genome.digest != first.metadata["genome"]:
            raise InputError(
                f"{first.path} was not counted on {self.options.genome}; give that genome"
            )
        stats = {sample: file.stats for sample, file in files.items()}
        counts = open_counts(files)
        return assemble_study(
            first.read_intervals(), counts, stats, sheet.covariates, genome, self.options
        )

    def _open_inputs(self, study: Study, sheet: Sheet) -> InputCounts | None:
        """Validate the input libraries, and return their counts if they are needed."""
        from methquant.io.stage_files.cohort import open_counts, open_libraries
        from methquant.qsea.cnv.input_libraries import validate_input_libraries
        from methquant.qsea.normalization.normalize import InputCounts

        enriched, inputs = open_libraries(sheet, self.cohort.library, self.cohort.input_library)
        validate_input_libraries(
            *({s: file.read_bins() for s, file in files.items()} for files in (enriched, inputs))
        )
        if not self.options.sequence_preference:
            return None
        first = next(iter(inputs.values()))
        if first.metadata["grid"] != study.windows.compute_digest():
            raise InputError(
                f"{first.path} is not on the windows of {self.options.counts}; count it again"
            )
        return InputCounts(list(inputs), open_counts(inputs))
