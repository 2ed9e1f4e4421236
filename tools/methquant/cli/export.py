from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from methquant.cli.framework.result_options import ResultOptions
from methquant.cli.framework.shared_options import (
    declare_genome,
)
from methquant.cli.framework.stage import Stage
from methquant.core.errors import OptionError
from methquant.settings.base import (
    declare_input_file,
    declare_option,
    declare_output_directory,
    declare_output_file,
)

Value = Literal[
    "beta", "lower", "upper", "evidence", "counts", "rpm", "rpkm", "nrpm", "nrpkm", "rms",
    "cpg_density", "5mc", "5hmc", "5mc_lower", "5mc_upper", "5hmc_lower", "5hmc_upper", "depth",
    "change",
]  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Export(Stage):
    """Write results as a table, AnnData or browser tracks, for every window or for any regions.

    Example:
      methquant export --result counts.parquet --result methylation.parquet --tracks tracks
      methquant export --result methylation.parquet --regions promoters.bed --output levels.tsv
    """

    inputs: ResultOptions
    regions: Path | None = declare_input_file(
        None,
        "Regions",
        "BED file or array manifest: one row of values for each of its regions or probes, in "
        "place of every window or site.",
        formats=("bed", "tabular", "csv"),
    )
    genome: Path | None = declare_genome(
        None,
        "FASTA, 2bit or the output of `genome`, for the contig lengths in bigWig files. Without "
        "it, a contig ends at its last window.",
        section="Tracks",
    )
    value: tuple[Value, ...] = declare_option(
        (),
        "Values",
        "What to write. beta is the beta value, lower and upper its credible interval, and "
        "evidence how much it depends on the reads; nrpm and nrpkm are corrected for library "
        "factor and copy number; rms is the relative score of MEDIPS; depth is the mean of a "
        "sample's bisulfite libraries; change is each comparison's effect. By default, the main "
        "values of the results.",
    )
    only: tuple[str, ...] = declare_option(
        (), "Only these samples", "A sample to write. By default, all.", section="Samples"
    )
    group_means: bool = declare_option(
        False,
        "Group means",
        "Write each group in place of its samples.",
        section="Samples",
    )
    format: Literal["tsv", "bed", "bedgraph", "bigwig", "h5ad"] = declare_option(
        "tsv",
        "Format",
        "Format of --output. bedgraph and bigwig hold one value of one sample; h5ad is AnnData, "
        "with a layer per value. --tracks writes bigWig unless this is bedgraph.",
    )
    output: Path | None = declare_output_file(
        None, "Exported values", "One file with all the values.", file_name="export.tsv"
    )
    tracks: Path | None = declare_output_directory(
        None,
        "Browser tracks",
        "Directory for one track per sample and value, named SAMPLE.VALUE.bw, and an IGV session.",
        file_name="tracks",
    )

    def run(self) -> None:
        from methquant.results.export import Selection, export_file, export_tracks
        from methquant.results.export_regions import read_export_regions
        from methquant.results.result_set import Results

        if bool(self.output) == bool(self.tracks):
            raise OptionError("give either --output for one file, or --tracks for a directory")
        if self.tracks and self.format == "h5ad":
            raise OptionError("--format h5ad writes one file; give --output in place of --tracks")
        results = Results(
            self.inputs.result, self.inputs.samples, min_evidence=self.inputs.min_evidence
        )
        selection = Selection(
            values=self.value,
            samples=self.only,
            group_means=self.group_means,
            regions=read_export_regions(self.regions) if self.regions else None,
        )
        if self.tracks:
            export_tracks(
                results,
                self.tracks,
                selection=selection,
                file_format="bedgraph" if self.format == "bedgraph" else "bigwig",
                contig_lengths=self._read_contig_lengths(),
            )
        elif self.output:
            export_file(
                results,
                self.output,
                selection=selection,
                file_format=self.format,
                contig_lengths=self._read_contig_lengths(),
            )

    def _read_contig_lengths(self) -> dict[str, int] | None:
        if self.genome is None or (self.output and self.format != "bigwig"):
            return None
        from methquant.io.reference.genome import read_genome

        genome = read_genome(self.genome)
        return dict(zip(genome.contigs, genome.lengths.tolist(), strict=True))
