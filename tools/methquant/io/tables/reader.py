"""The reader of tables that users type or save: CSV, TSV, gzip or `.xlsx`, detected by content."""

import codecs
import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from methquant.core.errors import InputError, format_items
from methquant.core.intervals import MAX_POSITION, Intervals
from methquant.core.names import make_r_name, normalize_unicode
from methquant.core.typing import Bools, Floats, Ints
from methquant.io.streams import iter_line_blocks, read_first_bytes
from methquant.io.tables.dialect import Dialect, detect_dialect, has_content, make_encoding_error
from methquant.io.tables.dialect import normalize_column_name as normalize_column_name
from methquant.io.tables.numbers import NUMBER_PATTERN, normalize_numbers
from methquant.io.tables.workbook import convert_workbook_to_csv
from methquant.io.tables.writer import escape_formula, unescape_formula

MISSING = ("", "NA", "N/A", "NaN", "nan", "na", "n/a", "NULL", "null", "None", "#N/A", ".")
CHROM = ("chrom", "chr", "chromosome", "seqnames", "contig")
START = ("start", "chromstart", "window_start")
END = ("end", "chromend", "window_end", "stop")

# Of a table that is read whole: more rows than a human genome has CpGs.
MAX_ROWS, MAX_BYTES = 30_000_000, 2 << 30


@dataclass(frozen=True)
class TextTable:
    """Cells as trimmed text, with the line of each row. Errors name the file, line and column."""

    path: Path
    cells: pa.Table
    lines: Ints

    @classmethod
    def concatenate(cls, chunks: Sequence[TextTable]) -> TextTable:
        """Join chunks of one file."""
        cells = pa.concat_tables(chunk.cells for chunk in chunks)
        return cls(chunks[0].path, cells, np.concatenate([chunk.lines for chunk in chunks]))

    @property
    def columns(self) -> list[str]:
        """The column names, as typed."""
        return list(self.cells.column_names)

    def __len__(self) -> int:
        return len(self.lines)

    def filter_rows(self, mask: Bools) -> TextTable:
        """Return the rows where `mask` is true."""
        return TextTable(self.path, self.cells.filter(mask), self.lines[mask])

    def find_column(self, *names: str) -> str | None:
        """Return the column that has the first of these names, in any letter case."""
        columns = {normalize_column_name(column): column for column in reversed(self.columns)}
        keys = map(normalize_column_name, names)
        return next((columns[key] for key in keys if key in columns), None)

    def require_column(self, *names: str) -> str:
        """Return `find_column(*names)`, or raise `InputError`."""
        if (column := self.find_column(*names)) is None:
            raise InputError(
                f"{self.path} has no '{names[0]}' column; its header is "
                f"{format_items(self.columns)}"
            )
        return column

    def find_sample_columns(
        self, samples: Sequence[str], suffixes: Sequence[str] = ("",), *, required: bool = True
    ) -> dict[str, str]:
        """Map samples to columns: by name, or by the name that R or our own files give them."""
        columns = {normalize_unicode(column): column for column in self.columns}
        names = set(map(normalize_unicode, samples))
        key_counts = Counter(map(normalize_column_name, columns))
        by_key = {normalize_column_name(name): name for name in columns if name not in names}
        matches = {}
        for sample in samples:
            name = normalize_unicode(sample)
            spellings = [name, escape_formula(name), *({make_r_name(name)} - names)]
            candidates = [spelling + suffix for spelling in spellings for suffix in suffixes]
            if key_counts[key := normalize_column_name(name)] == 1 and key in by_key:
                candidates.append(by_key[key])
            if match := next((columns[each] for each in candidates if each in columns), None):
                matches[sample] = match
            elif required:
                raise InputError(
                    f"{self.path} has no column for sample '{sample}'; its header is "
                    f"{format_items(self.columns, 8)}"
                )
        return matches

    def raise_row_error(self, row: int, problem: str) -> NoReturn:
        """Raise `InputError` with the line number of `row`."""
        raise InputError(f"{self.path}, line {self.lines[row]}: {problem}")

    def reject_rows(self, invalid_mask: object, column: str, problem: str) -> None:
        """Raise `InputError` for the first row where `invalid_mask` is true, quoting its cell."""
        if len(rows := np.flatnonzero(np.asarray(invalid_mask))):
            cell = self.cells[column][int(rows[0])].as_py()
            self.raise_row_error(int(rows[0]), f"{cell[:60]!r} in column '{column}' {problem}")

    def get_text(self, column: str) -> list[str]:
        """Return the cells of a column."""
        return list(self.cells[column].to_pylist())

    def has_text(self, column: str) -> bool:
        """Test whether a column holds names or comments: some value, but no number."""
        cells = pc.replace_substring(self.cells[column], ",", ".")
        has_number = pc.any(pc.match_substring_regex(cells, NUMBER_PATTERN)).as_py()
        return not has_number and not pc.all(pc.is_in(cells, pa.array(MISSING))).as_py()

    def parse_numbers(self, column: str, low: float = -np.inf, high: float = np.inf) -> Floats:
        """Parse a column, with NaN where missing. Decimal commas and digit grouping are read."""
        try:
            values = np.asarray(self.cells[column].cast(pa.float64()))
        except pa.ArrowInvalid:
            values = self._parse_formatted_numbers(column)
        self.reject_rows(np.isinf(values), column, "is not a finite number")
        self.reject_rows(values < low, column, f"is below {low:g}")
        hint = "; give fractions, not percentages" if high == 1 else ""
        self.reject_rows(values > high, column, f"is above {high:g}{hint}")
        return values

    def _parse_formatted_numbers(self, column: str) -> Floats:
        cells = self.cells[column]
        cells = pc.if_else(pc.is_in(cells, pa.array(MISSING)), None, cells)
        try:
            return np.asarray(cells.cast(pa.float64()))
        except pa.ArrowInvalid:
            cells, invalid_mask, problem = normalize_numbers(cells, self.cells.columns)
        if invalid_mask is not None:
            self.reject_rows(invalid_mask, column, problem)
        is_number = pc.match_substring_regex(cells, NUMBER_PATTERN).fill_null(True)
        self.reject_rows(pc.invert(is_number), column, "is not a number")
        return np.asarray(cells.cast(pa.float64()))

    def parse_integers(self, column: str, low: int = 0, high: int = MAX_POSITION) -> Ints:
        """Parse a column of integers, none of which may be missing."""
        values = self.parse_numbers(column, low, high)
        self.reject_rows(values != np.floor(values), column, "is not a whole number")
        return values.astype(np.int64)

    def parse_intervals(
        self, starts: Sequence[str] = START, ends: Sequence[str] = END
    ) -> Intervals:
        """Parse the `chrom`, `start` and `end` columns, under any of their usual names."""
        chrom, start, end = (self.require_column(*names) for names in (CHROM, starts, ends))
        self.reject_rows(pc.equal(self.cells[chrom], ""), chrom, "is not a contig name")
        names = self.cells[chrom].combine_chunks().dictionary_encode()
        # A spreadsheet may have taken the contig 22 for the number 22.0.
        contigs = tuple(
            re.sub(r"^(\d+)\.0$", r"\1", unescape_formula(name))
            for name in names.dictionary.to_pylist()
        )
        intervals = Intervals(
            contigs, np.asarray(names.indices), self.parse_integers(start), self.parse_integers(end)
        )
        self.reject_rows(intervals.end < intervals.start, end, "lies before its start")
        return intervals


def read_table(
    path: Path,
    expect: Collection[str] = (),
    *,
    headerless: tuple[str, ...] = (),
    max_rows: int = MAX_ROWS,
) -> TextTable:
    """Read a whole table. See `read_table_chunks`."""
    chunks, row_count, byte_count = [], 0, 0
    for chunk in read_table_chunks(path, expect, headerless=headerless):
        chunks.append(chunk)
        row_count, byte_count = row_count + len(chunk), byte_count + chunk.cells.nbytes
        if row_count > max_rows or byte_count > MAX_BYTES:
            limit = f"{max_rows:,} rows" if row_count > max_rows else f"{MAX_BYTES >> 30} GB"
            raise InputError(f"{path} has over {limit}; check that it is the right file")
    return TextTable.concatenate(chunks)


def read_table_chunks(
    path: Path,
    expect: Collection[str] = (),
    *,
    headerless: tuple[str, ...] = (),
    blocks: Iterator[bytes] | None = None,
) -> Iterator[TextTable]:
    """Read a table in chunks of rows, skipping titles, comments and empty rows.

    The header is the first line that has a column named in `expect`, or else the first line
    that is as wide as the table. `headerless` names the columns of a format, such as BED, that
    need not have a header; columns beyond those are called `column_N`. A first column that has
    no name, as R writes row names, is called `column_1`. `blocks` replaces the file's
    `iter_text_blocks`, where only a part of it is the table.
    """
    blocks = blocks or iter_text_blocks(path)
    first = next(blocks)
    expected = {normalize_column_name(name) for name in (*expect, *(CHROM if headerless else ()))}
    dialect = detect_dialect(path, first, expected, headerless)
    skipped = re.match(rb"(?:[^\r\n]*(?:\r\n|\r|\n)){%d}" % dialect.skipped_lines, first)
    line_number, row_count = dialect.skipped_lines + 1, 0
    for block in itertools.chain([first[skipped.end() if skipped else len(first) :]], blocks):
        if block:
            chunk, line_count = _parse_block(path, block, dialect, line_number)
            line_number, row_count = line_number + line_count, row_count + len(chunk)
            yield chunk
    if not row_count:
        raise InputError(f"{path} has a header but no rows")


def iter_text_blocks(path: Path, size: int = 1 << 24) -> Iterator[bytes]:
    """Yield at least one block of whole lines, without a byte-order mark. `.xlsx` becomes CSV."""
    is_workbook = read_first_bytes(path, 2) == b"PK"
    blocks = convert_workbook_to_csv(path) if is_workbook else iter_line_blocks(path, size)
    yield next(blocks, b"").removeprefix(codecs.BOM_UTF8)
    yield from blocks


def split_lines(block: bytes) -> pa.Array:
    """Return the trimmed lines of a block that ends with a line break."""
    if b"\r" in block:
        block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not block.isascii():
        block = block.decode(errors="replace").encode()
    ends = np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n")) + 1
    offsets = pa.py_buffer(np.concatenate([[0], ends]).astype(np.int32))
    lines = pa.StringArray.from_buffers(len(ends), offsets, pa.py_buffer(block))
    return pc.ascii_trim_whitespace(lines)


def _parse_block(
    path: Path, block: bytes, dialect: Dialect, first_line: int
) -> tuple[TextTable, int]:
    """Return the rows of one block, and its number of lines."""
    cells, skipped_rows = _read_csv(path, block, dialect, first_line)
    line_count = len(cells) + len(skipped_rows)
    lines = np.delete(np.arange(first_line, first_line + line_count), skipped_rows)
    cells = pa.table(list(map(pc.utf8_trim_whitespace, cells.columns)), names=dialect.columns)
    is_empty = np.ones(len(cells), bool)
    for column in cells.columns:
        if is_empty.any():
            is_empty &= np.asarray(pc.equal(column, ""))
    table = TextTable(path, cells, lines)
    return table.filter_rows(~is_empty) if is_empty.any() else table, line_count


def _read_csv(
    path: Path, block: bytes, dialect: Dialect, first_line: int
) -> tuple[pa.Table, list[int]]:
    """Return the cells of a block, and the indices of the lines that were skipped."""
    skipped_rows: list[int] = []
    ragged_rows: list[pyarrow.csv.InvalidRow] = []

    def handle_invalid_row(row: pyarrow.csv.InvalidRow) -> str:
        if has_content(row.text):
            ragged_rows.append(row)
            return "error"
        skipped_rows.append(row.number - 1)
        return "skip"

    if dialect.delimiter == " ":
        block = re.sub(rb"(?m)^ +| +(?=[ \r\n])", b"", block)
    try:
        if not block.isascii():
            block.decode()
        cells = pyarrow.csv.read_csv(
            pa.py_buffer(block),
            pyarrow.csv.ReadOptions(
                column_names=dialect.columns, use_threads=False, block_size=len(block) + 1
            ),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.delimiter,
                ignore_empty_lines=False,
                invalid_row_handler=handle_invalid_row,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(dialect.columns, pa.string())),
        )
    except UnicodeDecodeError as error:
        raise make_encoding_error(path) from error
    except pa.ArrowInvalid as error:
        if not ragged_rows:
            raise InputError(f"{path} cannot be read as a table: {error}") from error
        row = ragged_rows[0]
        raise InputError(
            f"{path}, line {first_line + row.number - 1}: {row.actual_columns} cells where the "
            f"table has {len(dialect.columns)} columns; check the separators"
        ) from error
    return cells, skipped_rows
