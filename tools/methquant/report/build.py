"""From results to the document that describes them: QC status first, methods last."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from methquant.core.errors import InputError
from methquant.io.tables.writer import make_unique_file_stems
from methquant.report.analysis import AnalysisContent
from methquant.report.document import (
    Block,
    Cell,
    Document,
    Points,
    Section,
    Table,
    TableColumn,
    format_count,
    format_list,
    format_samples,
)
from methquant.report.figures.palette import Palette
from methquant.report.render import multiqc
from methquant.report.sections import pca
from methquant.report.sections.comparison import ComparisonReport
from methquant.report.sections.liquid_biopsy import build_liquid_biopsy_content
from methquant.report.sections.methods import build_methods_sections
from methquant.report.sections.metrics import (
    build_metric_table,
    select_measured_metrics,
    sort_by_severity,
)
from methquant.report.sections.worksheets import build_worksheets
from methquant.results.result_set import Results
from methquant.version import __version__

MAX_COMPARISONS = 8
_MAX_LISTED_FAILURES = 6
_GENERAL_STATISTICS = (
    "fragments", "enrichment", "relh", "spike_specificity", "mean_5mc", "mean_5hmc", "oxidation",
)  # fmt: skip


def build_document(
    results: Results, *, title: str | None = None, excluded_samples: Sequence[str] = ()
) -> Document:
    """Build the report of a study, for `write_html`, `write_pdf` or `write_workbook`.

    Parameters
    ----------
    results
        The outputs of one run, of either analysis. Sections appear for the data that they hold.
    title
        The heading. By default, the type of analysis.
    excluded_samples
        Samples to list as left out, besides those that `results` record.
    """
    samples = results.samples
    if not len(samples):
        raise InputError("`result` describes no samples; add counts.parquet or levels.parquet")
    palette = Palette(samples)
    analysis = _build_analysis_content(results, palette)
    stems = make_unique_file_stems(comparison.name for comparison in results.comparisons)
    comparisons = list(map(ComparisonReport, results.comparisons, stems, strict=True))
    pca_reports = pca.build_pca_reports(analysis.pca_inputs, results)
    excluded = list(dict.fromkeys([*results.list_excluded_samples(), *excluded_samples]))
    liquid_biopsy = build_liquid_biopsy_content(results)
    findings = [
        *_describe_excluded_samples(excluded),
        *_describe_qc_problems(samples),
        *liquid_biopsy.findings,
        *_describe_comparisons(comparisons, samples),
        *(finding for report in pca_reports for finding in report.describe_findings()),
        *analysis.findings,
    ]
    detailed = comparisons[:MAX_COMPARISONS]
    sections = [
        Section("Summary", [Points(findings)]),
        Section("Quality control", list(_build_qc_tables(samples, analysis))),
        *liquid_biopsy.sections,
        *analysis.sections,
        pca.build_pca_section(pca_reports, palette),
        *(report.build_section(results, palette, len(detailed)) for report in detailed),
        *analysis.closing_sections,
        *build_methods_sections(results),
    ]
    facts = [(f"{len(samples):,}", "sample" if len(samples) == 1 else "samples"), *analysis.facts]
    facts += [
        (
            f"{len(regions):,}",
            f"{'region differs' if len(regions) == 1 else 'regions differ'}: {report.title}",
        )
        for report in comparisons[:2]
        if (regions := report.comparison.regions) is not None
    ]
    subtitle = [_describe_design(samples), f"methquant {__version__}"]
    status, headline = _build_headline(samples)
    if excluded:
        headline += (
            f" {format_count(len(excluded), 'other sample was', 'other samples were')} left out."
        )
    scores = pca.concatenate_scores(pca_reports)
    metrics = [*analysis.metrics, *analysis.detail_metrics]
    return Document(
        title or analysis.title,
        " · ".join([analysis.title, *subtitle] if title else subtitle),
        status,
        headline,
        facts,
        [section for section in sections if section.blocks],
        _build_multiqc_content(results, analysis),
        scores,
        lambda: build_worksheets(
            results, metrics, scores, pca.concatenate_associations(pca_reports)
        ),
    )


def _describe_design(samples: pd.DataFrame) -> str:
    sizes = samples["group"].value_counts(sort=False)
    count = format_count(len(samples), "sample")
    groups = format_list([f"{group} ({size})" for group, size in sizes.items()], 6)
    return f"{count}: {groups}" if len(sizes) > 1 else count


def _build_multiqc_content(
    results: Results, analysis: AnalysisContent
) -> dict[str, Mapping[str, Any]]:
    samples = results.samples
    metrics = select_measured_metrics(samples, analysis.metrics)
    general = [metric for metric in metrics if metric.column in _GENERAL_STATISTICS]
    content = {
        "general": multiqc.build_general_statistics(samples, general),
        "verdicts": multiqc.build_table_section("Quality control", samples, metrics),
        **analysis.multiqc,
    }
    prefix = "qsea" if results.levels is None else "oxbs"
    return {f"{prefix}_{key}": section for key, section in content.items()}


def _describe_excluded_samples(excluded: list[str]) -> Iterator[str]:
    if excluded:
        yield f"Left out of the analysis: {format_list(excluded, len(excluded))}."


def _build_analysis_content(results: Results, palette: Palette) -> AnalysisContent:
    if results.levels is not None:
        from methquant.report.sections.oxbs import OxbsReport

        return OxbsReport(results, results.levels, palette).build_content()
    from methquant.report.sections.qsea import QseaReport

    return QseaReport(results, palette).build_content()


def _build_headline(samples: pd.DataFrame) -> tuple[str | None, str]:
    status_counts, total = samples["qc"].value_counts(), len(samples)
    if "" in status_counts:
        return None, "These results hold no QC status: counts.parquet has it."
    worst = str(sort_by_severity(samples)["qc"].iloc[0])
    if total == 1:
        outcome = {"pass": "passes", "warn": "has a warning from", "fail": "fails"}[worst]
        return worst, f"The sample {outcome} quality control."
    if worst == "pass":
        return worst, f"{'Both' if total == 2 else f'All {total:,}'} samples pass quality control."
    if status_counts.get("warn") == total:
        return worst, f"No sample fails quality control, but all {total:,} have warnings."
    phrases = {
        "fail": ("fails", "fail"),
        "warn": ("has a warning", "have warnings"),
        "pass": ("passes", "pass"),
    }
    parts = [
        format_count(status_counts[status], *words)
        for status, words in phrases.items()
        if status in status_counts
    ]
    return worst, f"Quality control of {total:,} samples: {format_list(parts)}."


def _describe_qc_problems(samples: pd.DataFrame) -> Iterator[str]:
    failed, warned = (samples[samples["qc"] == status] for status in ("fail", "warn"))
    for sample, row in failed.head(_MAX_LISTED_FAILURES).iterrows():
        consequence = (
            "It was kept on request." if row["usable"] else "It is left out of the comparisons."
        )
        yield f"{sample} fails: {row['qc_reason']}. {consequence}"
    if len(failed) > _MAX_LISTED_FAILURES:
        yield f"{len(failed) - _MAX_LISTED_FAILURES} more fail; the next section lists them."
    if len(warned) == 1:
        yield f"{warned.index[0]} has a warning but is kept: {warned['qc_reason'].iloc[0]}."
    elif len(warned):
        yield (
            f"{format_samples(list(warned.index))} have warnings but are kept. In "
            f"{warned.index[0]}, for example, {warned['qc_reason'].iloc[0]}."
        )


def _describe_comparisons(reports: list[ComparisonReport], samples: pd.DataFrame) -> Iterator[str]:
    yield from (report.describe_finding() for report in reports)
    if len(reports) > MAX_COMPARISONS:
        yield f"Only the first {MAX_COMPARISONS} comparisons have figures below."
    if not reports:
        sizes = samples.loc[samples["usable"], "group"].value_counts()
        if len(sizes) < 2:
            yield "Nothing was compared, as the usable samples form only one group."
        elif sizes.max() < 2:
            yield "Nothing was compared, as no group has replicates."
        else:
            yield "This report holds no comparison between groups."


def _build_qc_tables(samples: pd.DataFrame, analysis: AnalysisContent) -> Iterator[Block]:
    flagged = sort_by_severity(samples[samples["qc_reason"] != ""])
    if len(flagged):
        rows = [
            [Cell(str(sample)), Cell(row["qc"], row["qc"]), Cell(row["qc_reason"])]
            for sample, row in flagged.iterrows()
        ]
        columns = [TableColumn(title, False) for title in ("Sample", "QC status", "Reason")]
        yield Table("Samples to look at", columns, rows)
    yield build_metric_table("All samples", samples, analysis.metrics, with_status=True)
