"""The first sheet of an `.xlsx` workbook, as CSV."""

import csv
import io
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from methquant.core.errors import InputError

MAX_CELLS, MAX_BYTES = 20_000_000, 1 << 30


def convert_workbook_to_csv(path: Path) -> Iterator[bytes]:
    """Yield the first sheet as one block of CSV."""
    try:
        with path.open("rb") as handle:
            rows = _read_rows(path, handle)
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError) as error:  # XML's is a SyntaxError.
        raise InputError(f"{path} is not a complete .xlsx workbook; save it again") from error
    text, width = io.StringIO(), max(map(len, rows), default=0)
    csv.writer(text).writerows([*row, *[None] * (width - len(row))] for row in rows)
    yield text.getvalue().encode()


def _read_rows(path: Path, handle: BinaryIO) -> list[tuple[Any, ...]]:
    import openpyxl

    size_error = InputError(f"{path} is too large a workbook; save the table as CSV")
    if sum(member.file_size for member in zipfile.ZipFile(handle).infolist()) > MAX_BYTES:
        raise size_error
    sheet: Any = openpyxl.load_workbook(handle, read_only=True, data_only=True).worksheets[0]
    sheet.reset_dimensions()  # Some programs state a size that would truncate the table.
    rows, width = [], 0
    for row in sheet.iter_rows(values_only=True):
        rows.append(row)
        width = max(width, len(row))
        if len(rows) * width > MAX_CELLS:
            raise size_error
    return rows
