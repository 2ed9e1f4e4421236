"""MultiQC custom content. MultiQC puts names into its page as they are, so they are escaped."""

import html
import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from methquant.report.figures.samples import Curves
from methquant.report.sections.metrics import Metric

type Content = dict[str, Any]


def build_table_section(title: str, samples: pd.DataFrame, metrics: Sequence[Metric]) -> Content:
    """Each sample's metrics, and its QC status and group if `samples` has them."""
    headers: dict[str, Any] = {"qc": {"title": "QC status"}, "group": {"title": "Group"}}
    headers |= {metric.column: _build_header(metric) for metric in metrics}
    headers["qc_reason"] = {"title": "Reason"}
    data = _build_sample_rows(samples, metrics, "qc", "group", "qc_reason")
    return {"section_name": title, "plot_type": "table", "headers": headers, "data": data}


def build_general_statistics(samples: pd.DataFrame, metrics: Sequence[Metric]) -> Content:
    headers = {metric.column: _build_header(metric) for metric in metrics}
    return {
        "plot_type": "generalstats",
        "headers": headers,
        "data": _build_sample_rows(samples, metrics),
    }


def build_line_section(title: str, x: str, y: str, curves: Curves) -> Content:
    data = {
        _escape_text(sample): [
            [float(a), float(b)] for a, b in zip(*c, strict=True) if math.isfinite(b)
        ]
        for sample, c in curves.items()
    }
    config = {"xlab": x, "ylab": y}
    return {"section_name": title, "plot_type": "linegraph", "pconfig": config, "data": data}


def build_bar_section(title: str, unit: str, counts: pd.DataFrame) -> Content:
    """`counts` has a column for each sample."""
    data = {_escape_text(str(sample)): parts.to_dict() for sample, parts in counts.items()}
    return {"section_name": title, "plot_type": "bargraph", "pconfig": {"ylab": unit}, "data": data}


def write_multiqc(directory: Path, sections: Mapping[str, Mapping[str, Any]]) -> None:
    """One `methquant_NAME_mqc.json` for each section that has data."""
    for name, section in sections.items():
        if section["data"]:
            identity = f"methquant_{name}"
            content = {"id": identity, "parent_id": "methquant", "parent_name": "methquant"}
            content |= section
            if title := section.get("section_name"):
                config = {"id": f"{identity}_plot", "title": f"methquant: {title}"}
                content["pconfig"] = config | section.get("pconfig", {})
            (directory / f"{identity}_mqc.json").write_text(json.dumps(content, allow_nan=False))


def _escape_text(text: str) -> str:
    return html.escape(text, quote=False)


def _build_header(metric: Metric) -> dict[str, Any]:
    header = {"title": metric.title, "description": metric.description}
    number_format = metric.number_format.replace("%", "f")
    return header | {"format": f"{{:{number_format}}}", "suffix": "%" if metric.is_fraction else ""}


def _build_sample_rows(
    samples: pd.DataFrame, metrics: Sequence[Metric], *texts: str
) -> dict[str, Any]:
    return {
        _escape_text(str(sample)): {
            name: _escape_text(row[name]) for name in texts if row.get(name)
        }
        | {
            metric.column: float(row[metric.column]) * (100 if metric.is_fraction else 1)
            for metric in metrics
            if pd.notna(row[metric.column]) and math.isfinite(row[metric.column])
        }
        for sample, row in samples.iterrows()
    }
