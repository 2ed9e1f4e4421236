"""A simulated enrichment study as the files that a facility would have."""

from pathlib import Path

import numpy as np
import pandas as pd

from methquant.core.errors import InputError
from methquant.core.parallel import map_in_threads
from methquant.io.tables.reader import read_table
from methquant.io.tables.writer import write_tsv
from methquant.simulate.bam import write_bam
from methquant.simulate.medip import MedipStudy

_READS, _GENES, _BISULFITE = 101, 102, 103
_FASTA_WIDTH = 60


def read_methylome(path: Path) -> pd.DataFrame:
    """`chrom start level` of a bedGraph, or of a table with a `level` or `beta` column."""
    table = read_table(path, headerless=("chrom", "start", "end", "level"))
    if not (column := table.find_column("level", "beta", "methylation")):
        raise InputError(f"{path} has no column `level`; give chrom, start, end and level")
    return table.parse_intervals().to_frame().assign(level=table.parse_numbers(column, 0, 1))


def write_genome(study: MedipStudy, path: Path) -> None:
    with path.open("wb") as handle:
        for contig in study.contigs:
            handle.write(f">{contig.name}\n".encode())
            breaks = np.arange(_FASTA_WIDTH, len(contig.sequence), _FASTA_WIDTH)
            handle.write(np.insert(contig.sequence, breaks, ord("\n")).tobytes() + b"\n")


def write_alignments(
    study: MedipStudy, directory: Path, *, paired: bool, with_bases: bool
) -> dict[str, list[str]]:
    """Write each library's BAM, and return the sheet's columns that name them."""
    endings = {"file_name": ".bam"}
    if study.settings.input_fragments:
        endings["input_file"] = ".input.bam"

    def write_library(job: tuple[str, str]) -> None:
        sample, column = job
        enriched = column == "file_name"
        write_bam(
            directory / (sample + endings[column]),
            study.make_rng(_READS, study.samples.index(sample), enriched),
            study.contigs,
            study.simulate_library(sample, enriched=enriched),
            paired=paired,
            with_bases=with_bases,
        )

    list(
        map_in_threads(
            write_library, [(sample, column) for column in endings for sample in study.samples]
        )
    )
    return {column: [sample + end for sample in study.samples] for column, end in endings.items()}


def write_bisulfite(study: MedipStudy, directory: Path, depth: float) -> list[str]:
    """Write each sample's Bismark coverage, with both strands pooled on the C."""
    for number, sample in enumerate(study.samples):
        rng = study.make_rng(_BISULFITE, number)
        with (directory / f"{sample}.cov").open("w") as handle:
            for index, contig in enumerate(study.contigs):
                total = 1 + rng.poisson(depth - 1, len(contig.cpgs))
                methylated = rng.binomial(total, study.simulate_levels(sample, index))
                position, percent = contig.cpgs + 1, np.round(100 * methylated / total, 4)
                columns = [contig.name, position, position, percent, methylated, total - methylated]
                table = pd.DataFrame(dict(enumerate(columns)))
                table.to_csv(handle, sep="\t", header=False, index=False)
    return [f"{sample}.cov" for sample in study.samples]


def write_genes(study: MedipStudy, directory: Path) -> None:
    """A two-exon gene at each island, expressed less as the island is methylated more."""
    rng, lines = study.make_rng(_GENES), []
    expression: list[list[object]] = []
    for index, contig in enumerate(study.contigs):
        levels = np.array([study.simulate_levels(sample, index) for sample in study.samples])
        for start, end in contig.islands:
            gene, site = f"GENE{len(expression) + 1}", (start + end) // 2
            sign, size = rng.choice([1, -1]), rng.integers(3000, 15_000)
            for feature, first_offset, last_offset in (
                ("gene", 0, size),
                ("exon", 0, 300),
                ("exon", size - 900, size),
            ):
                bounds = np.clip(
                    site + sign * np.array([first_offset, last_offset]), 1, len(contig.sequence)
                )
                names = f'gene_id "{gene}"; gene_name "{gene}";'
                names += f' transcript_id "{gene}.1";' * (feature == "exon")
                fields = [contig.name, "methquant", feature, *sorted(bounds), "."]
                lines.append("\t".join(map(str, [*fields, "+" if sign > 0 else "-", ".", names])))
            promoter = levels[:, slice(*np.searchsorted(contig.cpgs, [start, end]))].mean(axis=1)
            log2 = rng.normal(8, 1.5) - 5 * promoter + rng.normal(0, 0.3, len(promoter))
            expression.append([gene, *np.round(2**log2, 2)])
    (directory / "genes.gtf").write_text("".join(line + "\n" for line in lines))
    write_tsv(
        directory / "expression.tsv", pd.DataFrame(expression, columns=["gene", *study.samples])
    )


def write_truth(study: MedipStudy, directory: Path) -> None:
    write_table(directory / "truth_methylation.tsv.gz", study.truth())
    write_tsv(directory / "truth_cnv.tsv", study.true_cnv)
    for span_type in ("islands", "dmrs", "blocks", "focal_gains"):
        name = span_type if span_type == "islands" else f"truth_{span_type}"
        study.get_spans(span_type).to_csv(
            directory / f"{name}.bed", sep="\t", header=False, index=False
        )


def write_table(path: Path, table: pd.DataFrame) -> None:
    compression = {"method": "gzip", "compresslevel": 1, "mtime": 0}
    table.round(4).to_csv(path, sep="\t", index=False, na_rep="NA", compression=compression)
