"""The report's account of `qsea outliers`, `qsea deconvolve`, `qsea predict` and `qsea train`."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from methquant.report.document import (
    Block,
    Cell,
    Section,
    Table,
    TableColumn,
    Text,
    Worksheet,
    format_count,
    format_list,
    format_number,
    format_region,
    format_samples,
)
from methquant.results.result_set import Results

_MAX_LISTED_REGIONS = 20
_MAX_DESCRIBED_SAMPLES = 3
_MAX_WORKSHEET_ROWS = 1_000_000
_RESEARCH_USE = "These results are for research use, not for diagnosis."
_WORKSHEETS = {
    "outliers": ("Outlier regions", "Regions in which a sample departs from the panel of normals."),
    "fractions": ("Fractions", "The fraction of each component in each sample."),
    "predictions": ("Predictions", "The class probabilities of each sample."),
}
_DESCRIPTIONS = {
    "sample": "The sample's name in the sample sheet.",
    "chrom": "The chromosome or contig.",
    "start": "The first base, counted from 0 as in BED files.",
    "end": "The last base, counted from 1.",
    "delta_beta": "The sample's beta value minus the panel's.",
    "pvalue": "The p-value of the region's most significant segment.",
    "fdr": "The false discovery rate within the sample.",
    "beta": "The sample's mean beta value.",
    "panel_beta": "The panel's mean beta value.",
    "fragments": "The sample's fragments in the region.",
    "expected_fragments": "The fragments that the panel predicts at the sample's depth.",
    "component": "A group of the reference samples, or a cell type of the atlas.",
    "fraction": "The estimated fraction, from 0 to 1.",
    "lower": "The lower bound of the 95% interval.",
    "upper": "The upper bound of the 95% interval.",
    "detection_limit": "The fraction whose interval excludes 0 in 95% of samples like this one.",
    "markers": "The number of marker windows of the component.",
    "template": "The reference sample that represents the component, or the pooled group.",
    "predicted_class": "The most probable class.",
}


class LiquidBiopsyContent(NamedTuple):
    findings: list[str]
    sections: list[Section]


def build_liquid_biopsy_content(results: Results) -> LiquidBiopsyContent:
    """Return summary sentences and a section for each type of table that `results` holds."""
    findings: list[str] = []
    sections = []
    if (outliers := _concatenate_tables(results, "outliers")) is not None:
        samples = list(results.samples.index[results.samples["usable"]])
        findings += _describe_outliers(outliers, samples)
        sections.append(Section("Outlier regions", list(_build_outlier_blocks(outliers, samples))))
    if (fractions := _concatenate_tables(results, "fractions")) is not None:
        findings += _describe_fractions(fractions)
        sections.append(Section("Fractions", [_build_fraction_table(fractions)]))
    blocks: list[Block] = []
    if (predictions := _concatenate_tables(results, "predictions")) is not None:
        findings += _describe_predictions(predictions)
        blocks.append(_build_prediction_table(predictions))
    blocks += map(_build_performance_table, results.tables.get("performance", []))
    if blocks:
        sections.append(Section("Classification", blocks))
    return LiquidBiopsyContent([*findings, _RESEARCH_USE] if sections else [], sections)


def build_liquid_biopsy_worksheets(results: Results) -> Iterator[Worksheet]:
    for key, (name, description) in _WORKSHEETS.items():
        if (table := _concatenate_tables(results, key)) is not None:
            columns = {c: _DESCRIPTIONS.get(c, "The class's probability.") for c in table.columns}
            if len(table) > _MAX_WORKSHEET_ROWS:
                description += f" Only the first {_MAX_WORKSHEET_ROWS:,} rows are shown."
            yield Worksheet(name, table.head(_MAX_WORKSHEET_ROWS), description, columns)


def _concatenate_tables(results: Results, key: str) -> pd.DataFrame | None:
    if not (tables := results.tables.get(key)):
        return None
    return pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)


def _make_number_cell(value: Any, number_format: str) -> Cell:
    return Cell(format_number(value, number_format), sort_key=None if pd.isna(value) else value)


def _make_interval_cell(lower: Any, upper: Any, number_format: str) -> Cell:
    bounds = [format_number(bound, number_format) for bound in (lower, upper)]
    return Cell(bounds[0] if pd.isna(lower) else " to ".join(bounds))


def _describe_outliers(outliers: pd.DataFrame, samples: list[str]) -> list[str]:
    counts = outliers["sample"].value_counts().reindex(samples, fill_value=0)
    if len(samples) > _MAX_DESCRIBED_SAMPLES:
        return [
            f"Samples depart from the panel of normals in {counts.min():,} to {counts.max():,} "
            f"regions; {counts.idxmax()} has the most."
        ]
    return [
        f"{sample} departs from the panel of normals in {format_count(count, 'region')}."
        for sample, count in counts.items()
    ]


def _build_outlier_blocks(outliers: pd.DataFrame, samples: list[str]) -> Iterator[Block]:
    yield Text(
        "Each sample's counts were tested alone against the panel's mean and spread, with a "
        "negative binomial test of segments of 1 to 16 windows. Healthy people have a few "
        "outlier regions too."
    )
    counts = [
        outliers.loc[outliers["delta_beta"] * sign > 0, "sample"].value_counts() for sign in (1, -1)
    ]
    yield Table(
        "Outlier regions per sample",
        [TableColumn("Sample", False), *map(TableColumn, ("Hypermethylated", "Hypomethylated"))],
        [[Cell(s), *(_make_number_cell(int(c.get(s, 0)), ",") for c in counts)] for s in samples],
    )
    formats = {"beta": ".2f", "panel_beta": ".2f", "fragments": ",.0f"}
    formats |= {"expected_fragments": ",.1f", "fdr": ".1e"}
    rows = [
        [
            Cell(row["sample"]),
            Cell(format_region(row["chrom"], row["start"], row["end"])),
            *(_make_number_cell(row[name], each) for name, each in formats.items()),
        ]
        for row in outliers.sort_values("fdr").head(_MAX_LISTED_REGIONS).to_dict("records")
    ]
    if rows:
        columns = [TableColumn("Sample", False), TableColumn("Region", False)]
        columns += map(TableColumn, ("Beta value", "Panel", "Fragments", "Expected", "FDR"))
        yield Table("The most significant outlier regions", columns, rows)


def _describe_fractions(fractions: pd.DataFrame) -> Iterator[str]:
    """The background group, which has no detection limit, is not described."""
    estimates = fractions[fractions["detection_limit"].notna()]
    if estimates["sample"].nunique() > _MAX_DESCRIBED_SAMPLES:
        detected = estimates[estimates["lower"] > 0].groupby("component")["sample"].agg(list)
        parts = [f"{name} in {format_samples(samples)}" for name, samples in detected.items()]
        yield f"Detected: {format_list(parts) or 'no component in any sample'}."
        return
    for sample, rows in estimates.groupby("sample", sort=False):
        parts = [
            f"{row['fraction']:.1%} {row['component']} ({row['lower']:.1%} to {row['upper']:.1%})"
            for row in rows.sort_values("fraction", ascending=False).to_dict("records")
            if row["lower"] > 0
        ]
        if parts:
            yield f"{sample} is estimated to hold {format_list(parts)}."
        else:
            yield (
                f"{format_list(list(rows['component']))}: not detected in {sample}, at a "
                f"detection limit of {rows['detection_limit'].max():.1%}."
            )


def _build_fraction_table(fractions: pd.DataFrame) -> Table:
    columns = [
        TableColumn("Sample", False),
        TableColumn("Component", False),
        TableColumn("Fraction"),
        TableColumn("95% interval"),
        TableColumn("Detection limit", description=_DESCRIPTIONS["detection_limit"]),
    ]
    rows = [
        [
            Cell(row["sample"]),
            Cell(row["component"]),
            _make_number_cell(row["fraction"], ".2%"),
            _make_interval_cell(row["lower"], row["upper"], ".2%"),
            _make_number_cell(row["detection_limit"], ".2%"),
        ]
        for row in fractions.to_dict("records")
    ]
    note = "From a negative binomial mixture of the counts in marker windows."
    return Table("Estimated fractions", columns, rows, note)


def _describe_predictions(predictions: pd.DataFrame) -> Iterator[str]:
    predicted = predictions[predictions["predicted_class"] != ""]
    if len(predicted) > _MAX_DESCRIBED_SAMPLES:
        counts = predicted["predicted_class"].value_counts()
        parts = [f"{count:,} as {name}" for name, count in counts.items()]
        yield f"Of the samples, the classifier predicts {format_list(parts)}."
        return
    for row in predicted.to_dict("records"):
        probability = row[f"{row['predicted_class']}_probability"]
        yield (
            f"The classifier predicts {row['predicted_class']} for {row['sample']}, with a "
            f"probability of {probability:.2f}."
        )


def _build_prediction_table(predictions: pd.DataFrame) -> Table:
    names = [name for name in predictions.columns if name.endswith("_probability")]
    columns = [TableColumn("Sample", False)]
    columns += [TableColumn(name.removesuffix("_probability")) for name in names]
    rows = [
        [Cell(row["sample"]), *(_make_number_cell(row[name], ".3f") for name in names)]
        for row in predictions.to_dict("records")
    ]
    note = "Probabilities assume the class proportions of the training samples."
    return Table("Class probabilities", columns, rows, note)


def _build_performance_table(performance: pd.DataFrame) -> Table:
    columns = [
        TableColumn("Class", False),
        TableColumn("Samples", False, "All, or one level of a column confounded with the class."),
        TableColumn("In class"),
        TableColumn("Others"),
        TableColumn("AUC"),
        TableColumn("95% interval"),
        TableColumn("Sensitivity", description="At the threshold for 95% specificity overall."),
        TableColumn("Specificity"),
        TableColumn("Permuted AUC", description="The mean AUC with permuted labels."),
    ]
    rows = [
        [
            Cell(row["class"]),
            Cell(": ".join(dict.fromkeys([row["column"], row["level"]]))),
            *(_make_number_cell(row[name], ",.0f") for name in ("positives", "negatives")),
            _make_number_cell(row["auc"], ".3f"),
            _make_interval_cell(row["auc_lower"], row["auc_upper"], ".3f"),
            *(_make_number_cell(row[name], ".0%") for name in ("sensitivity", "specificity")),
            _make_number_cell(row["permuted_auc"], ".2f"),
        ]
        for row in performance.to_dict("records")
    ]
    return Table("Nested cross-validation of the classifier", columns, rows)
