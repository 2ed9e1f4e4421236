"""The small text tables that stages write, read back. Names stay text."""

from pathlib import Path

import pandas as pd

from methquant.core.errors import InputError
from methquant.core.intervals import Intervals
from methquant.io.tables.bed import read_bed_table
from methquant.io.tables.reader import CHROM, END, START, TextTable, iter_text_blocks, read_table
from methquant.io.tables.writer import unescape_formula

_NAME_COLUMNS = {
    "chrom", "probe", "sample", "group", "contrast", "feature", "features", "gene", "gene_id",
    "genes", "nearest_gene", "name", "definition", "mark", "pair", "tested_sample",
    "reference_sample", "gene_set", "component", "template", "class", "predicted_class", "column",
    "level",
}  # fmt: skip


def read_header(path: Path) -> tuple[list[str], bool]:
    """Return the first line's cells, and whether they are the header of an empty table."""
    lines = next(iter_text_blocks(path, 1 << 16)).decode(errors="replace").splitlines()
    cells = lines[0].split("\t") if lines else []
    return cells, len(lines) == 1 and cells[0].isidentifier() and "".join(cells[1:2]).isidentifier()


def read_result_table(path: Path) -> pd.DataFrame:
    columns, is_empty = read_header(path)
    if is_empty:
        return pd.DataFrame(columns=columns)
    table = read_table(path)
    return pd.DataFrame(
        {unescape_formula(column): _parse_column(table, column) for column in table.columns}
    )


def _parse_column(table: TextTable, column: str) -> object:
    if column not in _NAME_COLUMNS:
        try:
            return table.parse_numbers(column)
        except InputError:
            pass
    # A sample or a contig may be called NA, and always has a name.
    missing = () if column in ("sample", "group", "chrom", "contrast") else ("NA",)
    return ["" if cell in missing else unescape_formula(cell) for cell in table.get_text(column)]


def read_regions(path: Path) -> tuple[Intervals, pd.DataFrame]:
    """Read a BED file or a table of regions: their coordinates, and the other columns as typed."""
    columns, is_empty = read_header(path)
    if is_empty:
        empty = pd.DataFrame(columns=list(dict.fromkeys(["chrom", "start", "end", *columns])))
        return Intervals.from_frame(empty), empty.iloc[:, 3:]
    table = read_bed_table(path)
    coordinate_columns = {table.find_column(*names) for names in (CHROM, START, END)}
    others = {
        c: list(map(unescape_formula, table.get_text(c)))
        for c in table.columns
        if c not in coordinate_columns
    }
    return table.parse_intervals(), pd.DataFrame(
        others, index=pd.RangeIndex(len(table)), dtype=object
    )
