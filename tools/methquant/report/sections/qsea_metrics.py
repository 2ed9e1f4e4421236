"""The measures of an enrichment library, in a customer's words."""

from collections.abc import Mapping
from typing import Any

from methquant.qsea.normalization.qc import CHECKS
from methquant.report.sections.metrics import Metric

_QC_METRICS = (
    Metric("fragments", "Fragments", ",.0f", "Fragments that were counted, after all filters."),
    Metric("depth", "Fragments per Mb", ",.0f", "Counted fragments per megabase of windows."),
    Metric("duplicate_share", "Duplicates", ".1%", "Fragments that copy another one."),
    Metric(
        "enrichment",
        "CpG enrichment",
        ".1f",
        "Reads in CpG-rich windows, islands aside, over those in CpG-poor ones.",
    ),
    Metric(
        "peak_enrichment",
        "Peak enrichment",
        ".1f",
        "The same ratio between the windows of each class with the most reads.",
        status="fail",
    ),
    Metric("relh", "relH", ".2f", "CpG frequency in the fragments over that in the genome."),
    Metric("goge", "GoGe", ".2f", "The same as relH, allowing for the content of C and G."),
    Metric(
        "background_share",
        "Background",
        ".1%",
        "Fragments that were captured whether or not they were methylated.",
    ),
    Metric("saturation", "Saturation", ".2f", "Correlation between random halves of the library."),
    Metric(
        "spike_specificity",
        "Spike-in specificity",
        ".1%",
        "Spike-in fragments that come from the methylated controls.",
    ),
    Metric(
        "hyper_stable",
        "Hyper-stable fraction",
        ".1%",
        "Always-methylated regions that read as methylated.",
    ),
)
DETAILS = (
    Metric("records", "Records", ",.0f", "Alignments or fragments in the input files."),
    Metric("fragment_length", "Length (bp)", ".0f", "Mean fragment length."),
    Metric("fragment_sd", "Length SD", ".0f", "Standard deviation of the fragment length."),
    Metric("cpg_free_share", "CpG-free", ".1%", "Fragments that hold no CpG."),
    Metric("cpg_coverage", "CpGs covered", ".1%", "CpGs under at least one fragment."),
    Metric(
        "estimated_saturation",
        "Estimated saturation",
        ".2f",
        "Saturation with every fragment doubled, as MEDIPS estimates it; optimistic.",
    ),
    Metric("spike_share", "Spike-ins", ".2%", "Fragments that come from the spike-ins."),
    Metric("library_factor", "Library factor", ".3f", "Scales the library for its composition."),
    Metric("offset", "Offset", ".3g", "Background coverage, in rpkm."),
    Metric("x_depth", "X depth", ".2f", "Relative to the autosomes: 1 in females, 0.5 in males."),
    Metric("y_depth", "Y depth", ".2f", "Relative to the autosomes: 0 in females, 0.5 in males."),
    Metric("x_copies", "X copies", ".0f", "The copies of X that normalisation assumed."),
    Metric("y_copies", "Y copies", ".0f", "The copies of Y that normalisation assumed."),
    Metric("inferred_sex", "Sex", "s", "As the reads show it.", expected_column="sex"),
)


def get_qc_metrics(parameters: Mapping[str, Any]) -> list[Metric]:
    """Return the metrics that set the QC status, each with the cut-off that the run applied."""
    checks = {check.column: check for check in CHECKS if check.option in parameters}
    if "enrichment" in checks:
        checks["peak_enrichment"] = checks["enrichment"]
    metrics = []
    for metric in _QC_METRICS:
        check = checks.get(metric.column)
        if check and parameters.get("chip") and check.needs_methylation:
            continue
        metrics.append(_add_limit(metric, check.option, parameters) if check else metric)
    return metrics


def _add_limit(metric: Metric, option: str, parameters: Mapping[str, Any]) -> Metric:
    limit, is_minimum = parameters[option], option.startswith("min_")
    action = "Fails if both enrichments are" if metric.status == "fail" else "Warns"
    rule = f"{action} {'below' if is_minimum else 'above'} {metric.format_value(limit)}."
    metric = metric._replace(description=f"{metric.description} {rule}")
    return metric._replace(minimum=limit) if is_minimum else metric._replace(maximum=limit)
