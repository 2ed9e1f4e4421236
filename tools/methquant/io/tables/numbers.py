"""Numbers as spreadsheets format them: with a decimal comma or with thousands separators."""

from collections.abc import Iterable
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

NUMBER_PATTERN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"

_LEADING = r"^[-+]?[1-9]\d{0,2}"
_SPACES = "[ '’\u00a0\u202f]"
_SPACE_GROUPED = rf"{_LEADING}({_SPACES}\d{{3}})+([.,]\d*)?$"
_COMMA_GROUPED = rf"{_LEADING}(,\d{{3}})+(\.\d*)?$"
_COMMA_GROUPED_DECIMAL = rf"{_LEADING}(,\d{{3}})+\.\d*$"
_COMMA_GROUPED_MILLIONS = rf"{_LEADING}(,\d{{3}}){{2,}}$"
_POINT_GROUPED = rf"{_LEADING}(\.\d{{3}})+(,\d*)?$"
_POINT_GROUPED_DECIMAL = rf"{_LEADING}(\.\d{{3}})+,\d*$"


class NormalizedNumbers(NamedTuple):
    """Cells with a decimal point and no grouping, or else the mask of those with a `problem`."""

    cells: pa.ChunkedArray
    invalid_mask: pa.ChunkedArray | None = None
    problem: str = ""


def normalize_numbers(
    cells: pa.ChunkedArray, all_columns: Iterable[pa.ChunkedArray]
) -> NormalizedNumbers:
    """Rewrite `cells`, which are null where missing. `1,500` alone is ambiguous.

    It has a thousands separator if its column has a decimal point or a number in the millions,
    or if one of `all_columns` has a number such as `3,356.5`.
    """
    cells = _remove_grouping(cells, _SPACE_GROUPED, _SPACES)
    has_comma = pc.match_substring(cells, ",").fill_null(False)
    if not pc.any(has_comma).as_py():
        return NormalizedNumbers(cells)
    is_grouped = pc.match_substring_regex(cells, _COMMA_GROUPED).fill_null(False)
    if pc.all(pc.equal(is_grouped, has_comma)).as_py():
        if _has_match(cells, rf"\.|{_COMMA_GROUPED_MILLIONS}") or any(
            _has_match(column, _COMMA_GROUPED_DECIMAL) for column in all_columns
        ):
            return NormalizedNumbers(_remove_grouping(cells, _COMMA_GROUPED, ","))
        problem = "may have a decimal comma or a thousands separator; write it without"
        return NormalizedNumbers(cells, is_grouped, problem)
    if _has_match(cells, _POINT_GROUPED_DECIMAL):
        cells = _remove_grouping(cells, _POINT_GROUPED, r"\.")
    if _has_match(cells, r"\."):
        has_point = pc.match_substring(cells, ".").fill_null(False)
        problem = "has a point where other cells have a comma; use one"
        return NormalizedNumbers(cells, has_point, problem)
    return NormalizedNumbers(pc.replace_substring(cells, ",", "."))


def _has_match(cells: pa.ChunkedArray, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(cells, pattern)).as_py())


def _remove_grouping(cells: pa.ChunkedArray, pattern: str, separator: str) -> pa.ChunkedArray:
    is_grouped = pc.match_substring_regex(cells, pattern)
    if not pc.any(is_grouped).as_py():
        return cells
    return pc.if_else(is_grouped, pc.replace_substring_regex(cells, separator, ""), cells)
