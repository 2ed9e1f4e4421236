"""Detects the delimiter and the header row of a delimited text table."""

import csv
import itertools
import re
from dataclasses import dataclass
from pathlib import Path

from methquant.core.errors import InputError, format_items
from methquant.core.names import normalize_unicode
from methquant.io.tables.numbers import NUMBER_PATTERN

_DELIMITERS = "\t,; "
_HEADER_SEARCH_LINES = 200

type _Rows = list[list[str]]


@dataclass(frozen=True)
class Dialect:
    """The delimiter and column names of a table, and the number of lines above its data."""

    delimiter: str
    columns: list[str]
    skipped_lines: int


def normalize_column_name(name: str) -> str:
    """Return one spelling for `Sample Name`, `sample.name` and `sample_name`."""
    return re.sub(r"[\s._-]+", "_", normalize_unicode(name).strip().lstrip("#").strip().lower())


def has_content(line: str) -> bool:
    """Test whether a line is neither empty nor a comment, track line or `sep=` directive."""
    is_comment = re.match(r'"?(#|!|(track|browser)\s|sep=.\s*$)', line)
    return bool(line.strip(" \t,;")) and not is_comment


def make_encoding_error(path: Path) -> InputError:
    """Return the error for a table that is not UTF-8."""
    return InputError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8' or as .xlsx")


def detect_dialect(
    path: Path, block: bytes, expected: set[str], default_columns: tuple[str, ...]
) -> Dialect:
    """Inspect the first `block` of a table.

    The header is the first line with one of the `expected` normalized names. Without one, the
    table has `default_columns` or, if there are none, its first full-width line is the header.
    """
    lines, rows_by_delimiter = _split_first_lines(path, block)
    content = [index for index, line in enumerate(lines) if has_content(line)]
    if not content:
        raise InputError(f"{path} holds no table; check the step that wrote it")
    delimiter = _detect_delimiter(rows_by_delimiter, content[len(content) // 2 :][:3])
    for row, candidate in itertools.product(range(len(lines)), delimiter + "\t;,"):
        cells = rows_by_delimiter[candidate][row]
        if sum(map(bool, cells)) > 1 and expected & set(map(normalize_column_name, cells)):
            if default_columns and any(cell.isdigit() for cell in cells[1:3]):
                break  # A contig that is called `chr`.
            return _parse_header(path, candidate, rows_by_delimiter[candidate], row, content)
    rows = rows_by_delimiter[delimiter]
    row = _find_first_full_row(rows, content)
    if default_columns:
        width = len(rows[row])
        extra = [f"column_{index + 1}" for index in range(len(default_columns), width)]
        return Dialect(delimiter, [*default_columns[:width], *extra], row)
    row -= _has_short_header_above(rows, row, content)
    return _parse_header(path, delimiter, rows, row, content)


def _split_first_lines(path: Path, block: bytes) -> tuple[list[str], dict[str, _Rows]]:
    try:
        encoded = re.split(rb"\r\n|\r|\n", block, maxsplit=_HEADER_SEARCH_LINES)[:-1]
        lines = [line.decode() for line in encoded]
        rows = {d: [_split_cells(line, d) for line in lines] for d in _DELIMITERS}
    except (UnicodeDecodeError, csv.Error) as error:
        raise make_encoding_error(path) from error
    if any("\0" in line for line in lines):
        raise make_encoding_error(path)
    return lines, rows


def _split_cells(line: str, delimiter: str) -> list[str]:
    line = line.strip() if delimiter == " " else line
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _detect_delimiter(rows_by_delimiter: dict[str, _Rows], sampled_rows: list[int]) -> str:
    # Commas come last: between tabs or semicolons, they are decimal commas.
    for delimiter in "\t;,":
        if all(len(rows_by_delimiter[delimiter][row]) > 1 for row in sampled_rows):
            return delimiter
    return " " if len(rows_by_delimiter[" "][sampled_rows[0]]) > 1 else "\t"


def _measure_width(rows: _Rows, content: list[int]) -> int:
    return len(rows[content[len(content) // 2]])


def _find_first_full_row(rows: _Rows, content: list[int]) -> int:
    """Skip title lines. R's header lacks the cell above the row names."""
    width = _measure_width(rows, content)
    wide_rows = (row for row in content if len(rows[row]) >= width - 1)
    return next(
        (row for row in wide_rows if sum(map(bool, rows[row])) >= min(2, width)), content[0]
    )


def _has_short_header_above(rows: _Rows, row: int, content: list[int]) -> bool:
    """Test for a single column with R's row names, whose one-cell header looks like a title."""
    if _measure_width(rows, content) != 2 or row == content[0]:
        return False
    return sum(map(bool, rows[row - 1])) == 1 and bool(re.match(NUMBER_PATTERN, rows[row][1]))


def _parse_header(
    path: Path, delimiter: str, rows: _Rows, header_row: int, content: list[int]
) -> Dialect:
    names = list(rows[header_row])
    data_rows = [rows[row] for row in content if row > header_row]
    if data_rows and all(len(row) == len(names) + 1 for row in data_rows):
        names.insert(0 if any(row[-1] for row in data_rows) else len(names), "")
    names = [name or f"column_{index + 1}" for index, name in enumerate(names)]
    keys = list(map(normalize_unicode, names))
    if len(set(keys)) < len(keys):
        repeated = sorted({key for key in keys if keys.count(key) > 1})
        raise InputError(
            f"{path}, line {header_row + 1}: column {format_items(repeated)} appears twice"
        )
    return Dialect(delimiter, names, header_row + 1)
