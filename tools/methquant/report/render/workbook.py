"""Tables as an .xlsx workbook. Every string is stored as text, never as a formula or a date."""

import datetime
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import xlsxwriter

from methquant.report.document import Document

_MAX_NAME_LENGTH, _MAX_COLUMN_WIDTH, _WIDTH_SAMPLE_ROWS = 31, 45, 200
_MAX_DESCRIPTION_WIDTH = 110
_SCIENTIFIC_COLUMNS = ("pvalue", "fdr")
# A fixed creation time, so that the same results give the same bytes.
_CREATION_TIME = datetime.datetime(2000, 1, 1)
_INDEX_NAME = "Columns"


def write_workbook(path: Path | str, document: Document) -> None:
    """Write the tables of `document`, and a worksheet that describes each one and its columns."""
    worksheets = list(document.build_worksheets())
    names = _make_unique_names([worksheet.name for worksheet in worksheets])
    descriptions = pd.DataFrame(
        [
            (name, column, text)
            for name, worksheet in zip(names, worksheets, strict=True)
            for column, text in {"": worksheet.description, **worksheet.columns}.items()
        ],
        columns=["sheet", "column", "description"],
    )
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as workbook:
        workbook.set_properties({"created": _CREATION_TIME})
        for name, worksheet in zip(names, worksheets, strict=True):
            _write_table(workbook, name, worksheet.table, _MAX_COLUMN_WIDTH)
        _write_table(workbook, _INDEX_NAME, descriptions, _MAX_DESCRIPTION_WIDTH)


def _make_unique_names(names: Sequence[str]) -> list[str]:
    """Return names that Excel accepts: short, distinct in any case, without reserved characters."""
    unique = dict.fromkeys([_INDEX_NAME.casefold(), "history"], "")
    for name in names:
        valid = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", "_", name)
        if len(valid) > _MAX_NAME_LENGTH:
            valid = f"{valid[:15]}…{valid[-15:]}"
        candidate, number = valid, 1
        while candidate.casefold() in unique:
            number += 1
            candidate = f"{valid[: _MAX_NAME_LENGTH - 5]} {number}"
        unique[candidate.casefold()] = candidate
    return list(filter(None, unique.values()))


def _write_table(workbook: Any, name: str, table: pd.DataFrame, max_width: int) -> None:
    worksheet = workbook.add_worksheet(name)
    header = workbook.add_format({"bold": True, "bg_color": "#eef2f5", "num_format": "@"})
    for index, (column, values) in enumerate(table.items()):
        number_format, width = _choose_format(str(column), values)
        width = min(max(width, len(str(column)) + 4), max_width)
        cell_format = workbook.add_format({"num_format": number_format})
        worksheet.set_column(index, index, width, cell_format)
        worksheet.write_string(0, index, str(column), header)
    for row_index, row in enumerate(table.itertuples(index=False, name=None), 1):
        for index, value in enumerate(row):
            if isinstance(value, bool):
                worksheet.write_boolean(row_index, index, value)
            elif isinstance(value, int | float) and math.isfinite(value):
                worksheet.write_number(row_index, index, value)
            elif value and not pd.isna(value):
                worksheet.write_string(row_index, index, str(value))
    worksheet.freeze_panes(1, 1)
    worksheet.autofilter(0, 0, len(table), table.shape[1] - 1)


def _choose_format(column: str, values: pd.Series[Any]) -> tuple[str, int]:
    """Return the number format of a column, and its width in characters."""
    if values.dtype.kind not in "biuf":
        return "@", 2 + max(map(len, map(str, values.head(_WIDTH_SAMPLE_ROWS))), default=0)
    if column in _SCIENTIFIC_COLUMNS:
        return "0.00E+00", 10
    is_integer = values.dtype.kind != "f" or bool((values.dropna() % 1 == 0).all())
    return ("General", 11) if is_integer else ("0.0000", 9)
