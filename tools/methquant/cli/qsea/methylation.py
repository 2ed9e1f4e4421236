from dataclasses import dataclass
from pathlib import Path

from methquant.cli.framework.shared_options import (
    declare_genome,
)
from methquant.cli.framework.stage import Stage
from methquant.cli.qsea.panel import read_panel_prior
from methquant.core.errors import InputError, OptionError, add_error_context
from methquant.settings.base import (
    Settings,
    declare_input_file,
    declare_option,
    declare_output_file,
)
from methquant.settings.panel import declare_panel
from methquant.settings.qsea import declare_published


@dataclass(frozen=True, kw_only=True)
class MethylationOptions(Settings):
    published: bool = declare_published()
    per_cpg: bool = declare_option(
        False,
        "Levels at single CpGs",
        "Also give a level and an interval for each CpG in the windows. Needs the genome.",
        section="Outputs",
    )


@dataclass(frozen=True, kw_only=True)
class QseaMethylation(Stage):
    """Estimate the methylation level of each window in each sample, with a 95% interval.

    Example:
      methquant qsea methylation --counts counts.parquet --profiles profiles.parquet \\
        --output methylation.parquet
    """

    options: MethylationOptions
    counts: Path = declare_input_file(
        ..., "Normalised counts", "Output of `qsea normalize`.", formats=("parquet",)
    )
    profiles: Path = declare_input_file(
        ..., "Enrichment profiles", "Output of `qsea calibrate`.", formats=("parquet",)
    )
    genome: Path | None = declare_genome(
        None, "FASTA, 2bit or the output of `genome`. Only --per-cpg needs it."
    )
    panel: Path | None = declare_panel()
    output: Path = declare_output_file(
        ..., "Methylation levels", "Levels of the windows.", file_name="methylation.parquet"
    )
    cpg_output: Path | None = declare_output_file(
        None,
        "Methylation levels of CpGs",
        "Where --per-cpg writes its levels.",
        file_name="cpg_methylation.parquet",
    )

    def run(self) -> None:
        from methquant.core.contigs import require_shared_contigs
        from methquant.io.reference.genome import read_genome
        from methquant.io.stage_files.base import StageFile
        from methquant.io.stage_files.counts import STUDY, read_study
        from methquant.io.stage_files.methylation import write_levels
        from methquant.io.stage_files.profiles import read_profiles
        from methquant.qsea.methylation.estimate import iter_level_chunks
        from methquant.qsea.methylation.per_cpg import cpg_level_chunks

        if self.options.per_cpg and not (self.genome and self.cpg_output):
            raise OptionError("--per-cpg needs --genome and --cpg-output")
        if self.cpg_output and not self.options.per_cpg:
            raise OptionError("--cpg-output needs --per-cpg")
        stored = StageFile(self.counts, STUDY)
        study, profiles = read_study(stored), read_profiles(self.profiles, stored)
        if profiles.calibration == "none":
            raise InputError(f"{self.profiles} is of a ChIP-seq study, which has no levels")
        if self.options.published and not profiles.published:
            raise InputError(f"{self.profiles} holds the default model; calibrate with --published")
        prior = read_panel_prior(self.panel, study, profiles) if self.panel else None
        if self.cpg_output and self.genome:
            genome = read_genome(self.genome)
            require_shared_contigs(self.counts, study.windows.contigs, genome.contigs)
            sites = cpg_level_chunks(study, profiles, genome, prior=prior)
            with add_error_context(self.genome):
                write_levels(self.cpg_output, sites, stored, self.get_parameters(), per_cpg=True)
        levels = iter_level_chunks(study, profiles, prior=prior)
        write_levels(self.output, levels, stored, self.get_parameters())
