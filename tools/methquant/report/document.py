"""The content of a report, independent of its output format.

Every string is plain text, so users' names need no escaping until they are rendered.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from methquant.report.figures.style import LazyFigure

# Text and background colour of each QC status.
STATUS_COLORS = {
    "pass": ("#17663a", "#e3f4e8"),
    "warn": ("#7a5200", "#fff3d1"),
    "fail": ("#a4231c", "#fde6e4"),
}
MISSING_TEXT = "–"


class Cell(NamedTuple):
    text: str
    status: str | None = None
    sort_key: float | None = None


class TableColumn(NamedTuple):
    title: str
    numeric: bool = True
    description: str = ""


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Points:
    items: Sequence[str]


@dataclass(frozen=True)
class Table:
    """The columns' descriptions are listed below it."""

    title: str
    columns: Sequence[TableColumn]
    rows: Sequence[Sequence[Cell]]
    note: str = ""

    @property
    def glossary(self) -> list[TableColumn]:
        return [column for column in self.columns if column.description]


@dataclass(frozen=True)
class Chart:
    """`name` is the stem of the figure's file."""

    name: str
    title: str
    caption: str
    figure: LazyFigure


@dataclass(frozen=True)
class RegionExplorer:
    """A searchable table of regions, which replaces the static `table` in a browser.

    `build_data` returns the script's input for a fraction of the rows.
    """

    table: Table
    build_data: Callable[[float], Mapping[str, Any]]


class Worksheet(NamedTuple):
    """A table of the workbook. `columns` maps each column's name to its description."""

    name: str
    table: pd.DataFrame
    description: str
    columns: Mapping[str, str]


type Block = Text | Points | Table | Chart | RegionExplorer


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]

    def arrange_rows(self) -> Iterator[list[Block]]:
        """Group the blocks into the rows of a page: two narrow charts share a row."""
        row: list[Block] = []
        for block in self.blocks:
            is_narrow = isinstance(block, Chart) and not block.figure.wide
            if row and not is_narrow:
                yield row
                row = []
            row.append(block)
            if not is_narrow or len(row) == 2:
                yield row
                row = []
        if row:
            yield row


@dataclass(frozen=True)
class Document:
    """`headline` summarises the samples' QC `status`, and `facts` are (value, label) pairs."""

    title: str
    subtitle: str
    status: str | None
    headline: str
    facts: Sequence[tuple[str, str]]
    sections: Sequence[Section]
    multiqc: Mapping[str, Mapping[str, Any]]
    pca_scores: pd.DataFrame
    build_worksheets: Callable[[], Iterator[Worksheet]]

    @property
    def charts(self) -> list[Chart]:
        return [b for section in self.sections for b in section.blocks if isinstance(b, Chart)]


def format_number(value: float | None, number_format: str = ".3g") -> str:
    if value is None or math.isnan(value):
        return MISSING_TEXT
    return format(value, number_format).replace("-", "−")


def format_pvalue(value: float) -> str:
    return format_number(value, ".1e" if value < 0.001 else ".3f")


def format_abbreviated(value: float) -> str:
    """Return 12.3 M for 12,345,678."""
    for size, unit in ((1e9, "G"), (1e6, "M")):
        if value >= size:
            return f"{value / size:.1f} {unit}"
    return format_number(value, ",.0f")


def format_length(length: float) -> str:
    for size, unit in ((1e9, "Gb"), (1e6, "Mb"), (1e3, "kb")):
        if length >= size * 0.9995:
            return f"{length / size:.3g} {unit}"
    return f"{length:.0f} bp"


def format_count(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def format_list(items: Sequence[str], max_items: int = 8) -> str:
    """Return `a, b and c`, truncated after `max_items`."""
    shown = (
        [*items[:max_items], f"{len(items) - max_items} more"]
        if len(items) > max_items
        else list(items)
    )
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def format_samples(samples: Sequence[str]) -> str:
    """Return the names of up to six samples, or the count of more."""
    return format_list(samples) if len(samples) <= 6 else format_count(len(samples), "sample")


def format_region(chrom: str, start: float, end: float) -> str:
    """Return 1-based coordinates, as genome browsers use."""
    return f"{chrom}:{int(start) + 1:,}-{int(end):,}"
