import functools
import logging
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from methquant.cli.framework.shared_options import (
    declare_genome,
)
from methquant.cli.framework.stage import Stage
from methquant.core.errors import OptionError, add_error_context
from methquant.settings.base import declare_input_file, declare_output_file
from methquant.settings.features import GeneSettings

if TYPE_CHECKING:
    import pandas as pd

    from methquant.core.intervals import Intervals
    from methquant.features.annotation import Annotation
    from methquant.features.genes import Genes
    from methquant.results.comparison import ComparisonResult

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class GeneOptions(GeneSettings):
    genes: Path | None = declare_input_file(
        None,
        "Genes",
        "Gene models as GTF, GFF3, BED6 or BED12, for the same genome build.",
        formats=("gtf", "gtf.gz", "gff3", "gff3.gz", "gff", "bed"),
        section="Annotation",
    )

    def read_genes(self, contigs: tuple[str, ...]) -> Genes | None:
        """The genes, if given. They must share one of `contigs`."""
        if self.genes is None:
            return None
        from methquant.core.contigs import require_shared_contigs
        from methquant.io.checksums import get_file_version

        genes = _read_genes_once(self.genes, get_file_version(self.genes.stat()))
        if contigs:
            require_shared_contigs(self.genes, genes.intervals.contigs, contigs)
        return genes


@dataclass(frozen=True, kw_only=True)
class AnnotateOptions(GeneOptions):
    islands: Path | None = declare_input_file(
        None,
        "CpG islands",
        "BED file of CpG islands. Without it, they are found in the genome's sequence.",
        formats=("bed",),
        section="Annotation",
    )
    features: tuple[Path, ...] = declare_input_file(
        (),
        "Other features",
        "BED file of feature sets, such as binding sites; column 4 names each row's set.",
        formats=("bed",),
        section="Annotation",
    )
    gene_sets: Path | None = declare_input_file(
        None,
        "Gene sets",
        "GMT file of gene sets, such as pathways, to test for enrichment. It needs --genes.",
        formats=("tabular", "txt"),
        section="Annotation",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.gene_sets and not self.genes:
            raise OptionError("--gene-sets needs --genes, the gene models that the sets name")


@dataclass(frozen=True, kw_only=True)
class Annotate(Stage):
    """Add genes, CpG islands and other features to regions, and test each for enrichment.

    Example:
      methquant annotate --regions Tumor_vs_Normal.regions.tsv --genes genes.gtf.gz \\
        --tests Tumor_vs_Normal.windows.parquet --genome genome.parquet \\
        --output annotated.tsv --enrichment enrichment.tsv
    """

    options: AnnotateOptions
    regions: Path = declare_input_file(
        ...,
        "Regions",
        "The regions of one comparison, from `qsea dmr` or `oxbs diff`, or any BED file.",
        formats=("tabular", "bed"),
    )
    tests: Path | None = declare_input_file(
        None,
        "Tested windows or sites",
        "The tests of the same comparison: the background for --enrichment.",
        formats=("parquet",),
    )
    genome: Path | None = declare_genome(
        None, "FASTA, 2bit or the output of `genome`, in which to find CpG islands."
    )
    output: Path = declare_output_file(
        ..., "Annotated regions", "The regions with their annotation.", file_name="regions.tsv"
    )
    enrichment: Path | None = declare_output_file(
        None,
        "Feature enrichment",
        "How much more often each feature set gains or loses methylation than the tested "
        "windows do.",
        file_name="enrichment.tsv",
    )
    gene_summary: Path | None = declare_output_file(
        None,
        "Gene summary",
        "With --genes: a row for each gene that overlaps a region.",
        file_name="genes.tsv",
    )
    gene_set_enrichment: Path | None = declare_output_file(
        None,
        "Gene set enrichment",
        "With --gene-sets: the over-representation of each set among those genes.",
        file_name="gene_sets.tsv",
    )

    def run(self) -> None:
        from methquant.features.annotation import annotate
        from methquant.features.enrichment import COVARIATE_COLUMNS, feature_enrichment
        from methquant.io.tables.writer import write_tsv
        from methquant.results.comparison import open_comparison
        from methquant.results.result_tables import read_regions

        for name in ("enrichment", "gene_summary", "gene_set_enrichment"):
            if getattr(self, name) and not self.tests:
                raise OptionError(f"`{name}` needs --tests, the windows or sites that were tested")
        comparison = open_comparison(self.tests) if self.tests else None
        if comparison and "chrom" not in comparison.tests.columns:
            log.info(
                "The probes have no positions, so they stay as they are; a manifest gives them"
            )
            shutil.copyfile(self.regions, self.output)
            return
        regions, columns = read_regions(self.regions)
        annotation = self._read_annotation(comparison.contigs if comparison else regions.contigs)
        if comparison and self.enrichment:
            with add_error_context(self.regions):
                change = comparison.get_effects(columns)
                tests = comparison.tests
                covariates = [tests.read_column(n) for n in COVARIATE_COLUMNS if n in tests.columns]
                table = feature_enrichment(
                    tests.read_intervals(), regions, change, annotation, covariates=covariates
                )
            write_tsv(self.enrichment, table.assign(**comparison.identity))
        if comparison and annotation.genes:
            self._write_gene_tables(comparison, regions, columns, annotation.genes)
        added = annotate(regions, annotation)
        kept = columns.drop(columns=added.columns, errors="ignore")
        write_tsv(self.output, regions.to_frame().join([kept, added]))
        if added.columns.empty:
            log.info(
                "No genes, islands, features or genome were given: the regions stay as they are"
            )

    def _write_gene_tables(
        self, comparison: ComparisonResult, regions: Intervals, columns: pd.DataFrame, genes: Genes
    ) -> None:
        from methquant.io.reference.gene_sets import read_gene_sets
        from methquant.io.tables.writer import write_tsv
        from methquant.results.gene_tables import build_gene_set_table, build_gene_table

        options = self.options
        if self.gene_summary:
            with add_error_context(self.regions):
                table = build_gene_table(comparison, regions, columns, genes, options)
            write_tsv(self.gene_summary, table)
        if self.gene_set_enrichment and options.gene_sets:
            sets = read_gene_sets(options.gene_sets)
            table = build_gene_set_table(comparison, regions, columns, genes, sets, options)
            write_tsv(self.gene_set_enrichment, table)

    def _read_annotation(self, contigs: tuple[str, ...]) -> Annotation:
        from methquant.features.annotation import Annotation
        from methquant.io.reference.feature_sets import read_feature_sets
        from methquant.io.tables.bed import read_bed

        islands = read_bed(self.options.islands, contigs or None) if self.options.islands else None
        if islands is None and self.genome:
            from methquant.core.contigs import require_shared_contigs
            from methquant.io.checksums import get_file_version

            islands = _find_islands_once(self.genome, get_file_version(self.genome.stat()))
            if contigs:
                require_shared_contigs(self.genome, islands.contigs, contigs)
            log.info("Found %d CpG islands in the sequence", len(islands))
        features = read_feature_sets(self.options.features, contigs)
        return Annotation(
            genes=self.options.read_genes(contigs),
            islands=islands,
            islands_from_sequence=not self.options.islands,
            features=features,
            settings=self.options,
        )


# A run annotates each contrast in a stage of its own. `_version` is only part of the cache key.
@functools.lru_cache(maxsize=1)
def _read_genes_once(path: Path, _version: object) -> Genes:
    from methquant.io.reference.genes import read_genes

    return read_genes(path)


@functools.lru_cache(maxsize=1)
def _find_islands_once(genome: Path, _version: object) -> Intervals:
    from methquant.features.islands import find_islands
    from methquant.io.reference.genome import read_genome

    return find_islands(read_genome(genome))
