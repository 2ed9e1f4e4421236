"""The worksheets of results.xlsx, with a description of each column."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from methquant.report.document import Worksheet
from methquant.report.sections.liquid_biopsy import build_liquid_biopsy_worksheets
from methquant.report.sections.metrics import Metric
from methquant.results.comparison import ComparisonResult
from methquant.results.result_set import Results
from methquant.settings.assays import MARK_TITLES

_MAX_ROWS = 1_048_575  # Excel's limit, below a header.
_MAX_SAMPLE_CELLS = 1_000_000
_DESCRIPTIONS = {
    "sample": "The sample's name in the sample sheet.",
    "group": "The sample's group in the sample sheet.",
    "contrast": "The comparison, as TESTED_vs_REFERENCE, or the numeric column that was tested.",
    "mark": "The modification that was compared: 5mc or 5hmc.",
    "chrom": "The chromosome or contig.",
    "start": "The first base, counted from 0 as in BED files. Add 1 for a genome browser.",
    "end": "The last base, counted from 1.",
    "probe": "The array probe.",
    "name": "The name of the pooled region.",
    "windows": "The number of tested windows in the region.",
    "sites": "The number of sites or probes.",
    "log2fc": "The log2 fold change of normalised coverage, tested group over reference.",
    "delta_beta": "The difference in beta value (0 to 1), tested group minus reference.",
    "pvalue": "The p-value, before correction for multiple testing.",
    "fdr": "The false discovery rate: the p-value corrected for multiple testing.",
    "concordant_samples": "The tested samples whose change has the sign of delta_beta and at least "
    "half its size.",
    "block_size": "The length of the block in bases.",
    "gene_context": "The first that the region overlaps of: promoter, exon, intron, gene body.",
    "genes": "The genes whose promoter or body overlaps the region.",
    "nearest_gene": "The gene with the nearest transcription start site (TSS).",
    "tss_distance": "The distance to that TSS in bases; negative upstream.",
    "cpg_context": "CpG island, CpG shore (within 2 kb of an island) or open sea.",
    "features": "The feature sets that the region overlaps.",
    "direction": "gained: hypermethylated, or higher in the tested group. lost: the opposite.",
    "measure": "The values that the PCA is of.",
}
_QC_DESCRIPTIONS = {
    "qc": "The QC status: pass, warn or fail.",
    "qc_reason": "The reasons for a warning or a failure.",
    "usable": "Whether the sample takes part in the comparisons.",
    "sex": "The sex in the sample sheet.",
}
_GENE_DESCRIPTIONS = {
    "gene": "A gene whose promoter or body overlaps a called region.",
    "gained_regions": "Its hypermethylated regions, or those with a higher signal.",
    "lost_regions": "Its hypomethylated regions, or those with a lower signal.",
    "promoter_regions": "Its regions that overlap one of its promoters.",
    "promoter_delta_beta": "The delta_beta of the promoter region with the lowest FDR.",
    "promoter_log2fc": "The log2fc of the promoter region with the lowest FDR.",
}
_FEATURE_DESCRIPTIONS = {
    "category": "The class of feature: gene context, CpG context or a feature set.",
    "feature": "The feature.",
    "tested": "The number of tested windows or sites.",
    "tested_in_feature": "Those of them that overlap the feature.",
    "regions": "The number of called regions of this direction.",
    "called": "The tested windows or sites in those regions.",
    "called_in_feature": "Those of them that overlap the feature.",
    "fold_enrichment": "called_in_feature / called, divided by tested_in_feature / tested.",
    "matched_fold_enrichment": "The same over windows of similar CpG density and depth; tested.",
    "definition": "The definition of a feature that depends on an option.",
}
_GENE_SET_DESCRIPTIONS = {
    "gene_set": "The set's name in the GMT file.",
    "tested_genes": "Its genes whose promoter or body overlaps a tested window or site.",
    "called_genes": "Those of them that overlap a called region of this direction.",
    "expected_genes": "The number expected from the genes' tested loci, length and CpG content.",
    "regions": "called_genes, with genes that share a region counted once. This is tested.",
    "fold_enrichment": "called_genes / expected_genes.",
    "genes": "The called genes.",
}
_ASSOCIATION_DESCRIPTIONS = {
    "component": "The principal component.",
    "variance_fraction": "The component's fraction of the total variance.",
    "column": "A column of the sample sheet.",
    "r_squared": "The fraction of the component's variance that the column explains.",
    "role": "The column's relation to the design formula.",
}


def build_worksheets(
    results: Results, metrics: Sequence[Metric], scores: pd.DataFrame, associations: pd.DataFrame
) -> Iterator[Worksheet]:
    """Yield a worksheet for each table that the results hold."""
    samples, comparisons = results.samples, results.comparisons
    column_descriptions = {
        m.column: f"{m.title}. {m.description}" for m in metrics if m.column in samples
    }
    qc = samples[["group", "qc", "qc_reason", "usable", *column_descriptions]].rename_axis("sample")
    description = "The QC status and measures of each sample. Shares are fractions of 1."
    yield _build_worksheet(
        "QC", qc.reset_index(), description, _QC_DESCRIPTIONS | column_descriptions
    )
    yield from build_liquid_biopsy_worksheets(results)
    for comparison in comparisons:
        if comparison.regions is not None:
            yield _build_region_worksheet(comparison, samples)
    for name, tables, description, columns in (
        (
            "Genes",
            [comparison.genes for comparison in comparisons],
            "A row per gene and comparison. Position, effect and FDR are those of the gene's "
            "region with the lowest FDR.",
            _GENE_DESCRIPTIONS,
        ),
        (
            "Feature enrichment",
            [comparison.enrichment for comparison in comparisons],
            "The enrichment of called regions in genomic features.",
            _FEATURE_DESCRIPTIONS,
        ),
        (
            "Gene set enrichment",
            [comparison.gene_sets for comparison in comparisons],
            "The over-representation of gene sets among the genes with a called region.",
            _GENE_SET_DESCRIPTIONS,
        ),
        ("Blocks", [c.blocks for c in comparisons], "Large hypomethylated blocks.", {}),
        (
            "PCA",
            [scores],
            "The coordinates of each sample.",
            {str(c): f"The score on component {c[2:]}." for c in scores.columns[2:]},
        ),
        (
            "PCA associations",
            [associations],
            "The association of each principal component with each column of the sample sheet.",
            _ASSOCIATION_DESCRIPTIONS,
        ),
    ):
        if filled := [table for table in tables if table is not None and len(table)]:
            yield _build_worksheet(name, pd.concat(filled), description, columns)


def _build_region_worksheet(comparison: ComparisonResult, samples: pd.DataFrame) -> Worksheet:
    regions = comparison.sort_regions()
    description = f"The called regions of {comparison.name}, by increasing FDR."
    value = MARK_TITLES.get(comparison.identity.get("mark", ""), "beta value")
    groups = samples["group"].unique()
    column_descriptions = {f"{g}_beta": f"The mean {value} of group {g}." for g in groups}
    column_descriptions |= {f"{s}_beta": f"The {value} of sample {s}." for s in samples.index}
    column_descriptions.pop("delta_beta", None)
    for column in regions.columns.difference([*column_descriptions, *_DESCRIPTIONS]):
        if column.endswith("_beta"):
            column_descriptions[column] = "The mean level of the samples that the name denotes."
    sample_columns = regions.columns.intersection([f"{s}_beta" for s in samples.index])
    sample_columns = sample_columns.drop("delta_beta", errors="ignore")
    if len(regions) * len(sample_columns) > _MAX_SAMPLE_CELLS:
        regions = regions.drop(columns=sample_columns)
        description += " The columns of single samples are too large; the regions file has them."
    return _build_worksheet(comparison.name, regions, description, column_descriptions)


def _build_worksheet(
    name: str, table: pd.DataFrame, description: str, column_descriptions: Mapping[str, str]
) -> Worksheet:
    if len(table) > _MAX_ROWS:
        description += f" Only the first {_MAX_ROWS:,} of {len(table):,} rows fit in a worksheet."
    descriptions = {**_DESCRIPTIONS, **column_descriptions}
    columns = {column: descriptions.get(column, "") for column in table.columns}
    return Worksheet(name, table.head(_MAX_ROWS), description, columns)
