"""Measures of samples, and the tables that show them."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from methquant.report.document import (
    MISSING_TEXT,
    Cell,
    Table,
    TableColumn,
    format_abbreviated,
    format_number,
)

SEVERITY = ("fail", "warn", "pass", "")
_MISSING_SORT_KEY = -1.0


class Metric(NamedTuple):
    """A column of the table of samples, and how to show it.

    A value below `minimum`, above `maximum`, or different from a value in the column
    `expected_column` is shown with the QC `status`.
    """

    column: str
    title: str
    number_format: str
    description: str
    minimum: float = -math.inf
    maximum: float = math.inf
    expected_column: str = ""
    status: str = "warn"

    @property
    def is_fraction(self) -> bool:
        return self.number_format.endswith("%")

    @property
    def is_numeric(self) -> bool:
        return self.number_format != "s"

    def format_value(self, value: Any) -> str:
        if not self.is_numeric:
            return value if isinstance(value, str) and value else MISSING_TEXT
        if self.number_format == ",.0f":
            return format_abbreviated(value)
        return format_number(value, self.number_format)

    def build_cell(self, row: Mapping[Hashable, Any]) -> Cell:
        value = row[self.column]
        if self.is_numeric:
            is_flagged = value < self.minimum or value > self.maximum
            sort_key = float(value) if math.isfinite(value) else _MISSING_SORT_KEY
        else:
            pair = value, row.get(self.expected_column)
            is_flagged = all(isinstance(text, str) and text for text in pair) and value != pair[1]
            sort_key = None
        status = self.status if is_flagged and row["qc"] in (self.status, "fail") else None
        return Cell(self.format_value(value), status, sort_key)


def select_measured_metrics(samples: pd.DataFrame, metrics: Sequence[Metric]) -> list[Metric]:
    is_measured = (samples.notna() & (samples != "")).any()
    return [metric for metric in metrics if is_measured.get(metric.column)]


def sort_by_severity(samples: pd.DataFrame) -> pd.DataFrame:
    return samples.sort_values("qc", key=lambda qc: qc.map(SEVERITY.index), kind="stable")


def build_metric_table(
    title: str, samples: pd.DataFrame, metrics: Sequence[Metric], *, with_status: bool = False
) -> Table:
    """Build a row for each sample. A value beyond its cut-off has the colour of its QC status."""
    metrics = select_measured_metrics(samples, metrics)
    titles = ["Sample", "Group", "QC status"] if with_status else ["Sample"]
    columns = [TableColumn(title, numeric=False) for title in titles]
    columns += [TableColumn(m.title, m.is_numeric, m.description) for m in metrics]
    rows = []
    for sample, row in sort_by_severity(samples).to_dict("index").items():
        cells = [Cell(str(sample))]
        if with_status:
            cells += [Cell(row["group"]), Cell(row["qc"] or MISSING_TEXT, row["qc"] or None)]
        rows.append(cells + [metric.build_cell(row) for metric in metrics])
    return Table(title, columns, rows)
