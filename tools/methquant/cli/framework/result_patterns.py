"""The names that a run's results can have, for the check of `--outdir` before any stage runs.

A pattern must not match files that users typically keep beside their results. Publishing checks
the exact names again, which covers the rest: some figures, and `libraries/` and `calls/`, whose
files may be inputs of the same run.
"""

from typing import NamedTuple


class ResultPattern(NamedTuple):
    """Results matching `glob` are written if the option `requires` is set and `unless` is not."""

    glob: str
    requires: str | None = None
    unless: str | None = None


def _list_patterns(
    globs: str, requires: str | None = None, unless: str | None = None
) -> list[ResultPattern]:
    return [ResultPattern(glob, requires, unless) for glob in globs.split()]


_SHARED_PATTERNS = [
    *_list_patterns("pipeline_info/methquant.log"),
    *_list_patterns("report.html results.xlsx pca.tsv", unless="no_report"),
    *_list_patterns("multiqc/methquant_*_mqc.json", unless="no_report"),
    *_list_patterns("tracks/igv_session.xml", unless="no_tracks"),
    *_list_patterns("figures/pca*.svg figures/*_vs_*.*.svg", unless="no_report"),
    *_list_patterns("tracks/*.delta_beta.bw tracks/*.regions.bed", unless="no_tracks"),
    *_list_patterns("report.pdf", requires="pdf_report", unless="no_report"),
]
# By the name of the command's class.
RESULT_PATTERNS = {
    "QseaRun": [
        *_SHARED_PATTERNS,
        *_list_patterns("counts.parquet profiles.parquet libraries.tsv"),
        *_list_patterns("dmr/*.windows.parquet dmr/*.regions.tsv dmr/*.enrichment.tsv"),
        *_list_patterns("methylation.parquet dmr/*.blocks.tsv dmr/global.tsv", unless="chip"),
        *_list_patterns("cnv.tsv", unless="counts"),
        *_list_patterns("cnv.tsv", requires="cnv"),
        *_list_patterns("cnv.tsv outliers/*.regions.tsv", requires="panel"),
        *_list_patterns("fractions.tsv", requires="reference_counts"),
        *_list_patterns("fractions.tsv", requires="atlas"),
        *_list_patterns("fragment_features.tsv", requires="short_fragments"),
        *_list_patterns("predictions.tsv", requires="model"),
        *_list_patterns("dmr/*.genes.tsv", requires="genes"),
        *_list_patterns("dmr/*.gene_sets.tsv", requires="gene_sets"),
        *_list_patterns("cpg_methylation.parquet", requires="per_cpg"),
        *_list_patterns("tracks/*.beta.bw tracks/*.nrpkm.bw", unless="no_tracks"),
    ],
    "OxbsRun": [
        *_SHARED_PATTERNS,
        *_list_patterns("levels.parquet levels.tsv.gz summary.tsv"),
        *_list_patterns("diff/*.sites.parquet diff/*.regions.tsv diff/*.enrichment.tsv"),
        *_list_patterns("diff/*.genes.tsv", requires="genes"),
        *_list_patterns("diff/*.gene_sets.tsv", requires="gene_sets"),
        *_list_patterns("detection.tsv.gz diff/*.significant.tsv diff/global.tsv"),
        *_list_patterns("conversion.tsv", requires="controls"),
        *_list_patterns("tracks/*.5mc.bw tracks/*.5hmc.bw", unless="no_tracks"),
    ],
}
