from dataclasses import dataclass
from pathlib import Path

from methquant.cli.framework.stage import Stage
from methquant.settings.base import declare_input_file, declare_option, declare_output_directory
from methquant.settings.simulate_qsea import MedipSettings


@dataclass(frozen=True, kw_only=True)
class SimulateQsea(Stage):
    """Simulate a tumour-normal MeDIP-seq study, fragment by fragment.

    Writes samples.csv, genome.fa, the BAM files, genes.gtf, islands.bed, expression.tsv and
    the truth.

    Example:
      methquant simulate qsea --outdir study --genome-size 10000000 --fragments 150000
    """

    settings: MedipSettings
    outdir: Path = declare_output_directory(
        ..., "Study", "Directory for the study.", file_name="study"
    )
    methylome: Path | None = declare_input_file(
        None,
        "Real methylome",
        "Table of chrom, start, end and a level from 0 to 1 for each CpG. It gives the CpG "
        "positions and the normal levels, which are otherwise drawn at random.",
        formats=("tabular", "csv", "bed", "bedgraph"),
    )
    single_end: bool = declare_option(False, "Single-end", "Read one end of each fragment.")
    no_bases: bool = declare_option(
        False, "No bases", "Leave bases and qualities out, for small files."
    )
    counts_only: bool = declare_option(
        False, "Counts only", "Write counts.tsv.gz and cnv.tsv in place of BAM files."
    )
    bisulfite_depth: int = declare_option(
        0, "Bisulfite depth", "Also write bisulfite calls at this depth; 0 for none.", low=0
    )

    def run(self) -> None:
        from methquant.io.tables.writer import write_tsv
        from methquant.simulate import medip_files as files
        from methquant.simulate.medip import MedipStudy

        methylome = files.read_methylome(self.methylome) if self.methylome else None
        study, directory = MedipStudy(self.settings, methylome=methylome), self.outdir
        sheet = study.sheet.rename_axis("sample_name")
        if self.counts_only:
            files.write_table(directory / "counts.tsv.gz", study.counts())
            write_tsv(directory / "cnv.tsv", study.get_cnv_calls())
        else:
            names = files.write_alignments(
                study, directory, paired=not self.single_end, with_bases=not self.no_bases
            )
            sheet = sheet.assign(**names)
        if self.bisulfite_depth:
            sheet["bisulfite_file"] = files.write_bisulfite(study, directory, self.bisulfite_depth)
        sheet.to_csv(directory / "samples.csv")
        files.write_genome(study, directory / "genome.fa")
        files.write_genes(study, directory)
        files.write_truth(study, directory)
