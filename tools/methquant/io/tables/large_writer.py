"""Tables of millions of rows as tab-separated text, plain or gzipped.

The formatter exists for speed: it writes 6 million values to four decimals in 0.16 CPU seconds,
and pyarrow's CSV writer takes 0.74.
"""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from isal import isal_zlib
from numpy.typing import NDArray

from methquant.core.intervals import Intervals
from methquant.core.jit import compiled_borrowing, kernel
from methquant.core.parallel import map_in_threads, split_rows
from methquant.core.typing import In, In2, Out
from methquant.io.streams import TEXT_COMPRESSION_LEVEL
from methquant.io.tables.writer import escape_formula

_DECIMALS, _SIGNIFICANT, _LABEL = range(3)
_MAX_DIGITS = 12
_MAX_NUMBER_WIDTH = 40
_CELLS_IN_CACHE = 1 << 16
_GZIP_HEADER = 16 + isal_zlib.MAX_WBITS
_LARGE = 1e15
_TAB, _NEWLINE, _MINUS, _POINT, _ZERO, _E = b"\t\n-.0e"
_NOT_FINITE = ("NA", "Inf", "-Inf")
_POWERS = 10.0 ** np.arange(309)
_INTEGER_POWERS = 10 ** np.arange(_MAX_DIGITS + 1)

# The numbers below 10,000 as text, with and without leading zeros, and their lengths.
_GROUP_DIGITS, _GROUP_BASE = np.uint64(4), np.uint64(10_000)
_GROUPS = np.arange(10_000)[:, None]
_PADDED = (_GROUPS // [1000, 100, 10, 1] % 10 + _ZERO).astype(np.uint8)
_LENGTH = (1 + (_GROUPS >= [10, 100, 1000]).sum(axis=1)).astype(np.uint8)
_UNPADDED = _PADDED[_GROUPS, (np.arange(4) - _LENGTH[:, None]) % 4]
_TRIMMED_LENGTH = (_GROUPS % [10, 100, 1000, 10_000] > 0).sum(axis=1).astype(np.uint8)


class TextColumn(NamedTuple):
    """A column and its format, from a `make_*_column` function. NaN is written as `NA`."""

    values: NDArray[Any]
    style: int
    digits: int = 0
    names: Any = None


def make_decimal_column(values: NDArray[Any], decimals: int = 0) -> TextColumn:
    """Format rounded to `decimals` decimals, without trailing zeros. With none, as integers."""
    return TextColumn(values, _DECIMALS, min(decimals, _MAX_DIGITS))


def make_scientific_column(values: NDArray[Any], digits: int = 3) -> TextColumn:
    """Format to significant `digits`, for any magnitude: `0.0123`, `1.23e-40`."""
    return TextColumn(values, _SIGNIFICANT, min(digits, _MAX_DIGITS - 2))


def make_label_column(
    names: Sequence[str] | pa.Array, codes: NDArray[Any] | None = None
) -> TextColumn:
    """Format `names[codes]`, or with no codes a name for each row."""
    strings = pa.array(names, pa.large_string())
    return TextColumn(np.arange(len(strings)) if codes is None else codes, _LABEL, names=strings)


def make_coordinate_columns(intervals: Intervals) -> list[TextColumn]:
    """Return the columns `chrom start end`."""
    chrom = make_label_column(intervals.contigs, intervals.contig)
    return [chrom, make_decimal_column(intervals.start), make_decimal_column(intervals.end)]


def write_large_table(
    path: Path, header: Sequence[str], chunks: Iterable[Sequence[TextColumn]], *, gzip: bool = False
) -> None:
    """Write chunks of rows, formatted on all threads. An empty `header` is omitted."""
    with path.open("wb") as handle:
        handle.write(encode_header(header, gzip=gzip))
        handle.writelines(map_in_threads(lambda columns: encode_rows(columns, gzip=gzip), chunks))


def encode_header(header: Sequence[str], *, gzip: bool = False) -> bytes:
    """Encode the header line, or nothing for an empty `header`."""
    line = io.StringIO()
    if header:
        csv.writer(line, delimiter="\t", lineterminator="\n").writerow(map(escape_formula, header))
    return _compress_text(line.getvalue().encode(), gzip)


def encode_rows(columns: Sequence[TextColumn], *, gzip: bool = False) -> bytes:
    """Encode rows to append to a file; gzip members can be concatenated. Thread-safe."""
    styles = np.array([(column.style, column.digits) for column in columns])
    first_name, names, offsets, widths = _gather_names(columns)
    parts = []
    for rows in split_rows(len(columns[0].values), len(columns), _CELLS_IN_CACHE):
        cells = np.stack([column.values[rows] for column in columns], dtype=np.float64)
        text = np.empty(cells.shape[1] * widths, np.uint8)
        size = _format_rows(cells, styles, first_name, names, offsets, text)
        parts.append(_compress_text(text[:size].data, gzip))
    return b"".join(parts)


def _compress_text(text: bytes | memoryview, gzip: bool) -> bytes:
    if not gzip:
        return bytes(text)
    return bytes(isal_zlib.compress(text, level=TEXT_COMPRESSION_LEVEL, wbits=_GZIP_HEADER))


def _gather_names(
    columns: Sequence[TextColumn],
) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any], int]:
    """Return each column's first name, all names as bytes and offsets, and the maximum width."""
    column_names = [
        pa.array([], pa.large_string()) if c.names is None else c.names for c in columns
    ]
    for column, names in zip(columns, column_names, strict=True):
        codes = column.values
        if (
            column.style == _LABEL
            and len(codes)
            and not 0 <= codes.min() <= codes.max() < len(names)
        ):
            raise IndexError("a label's code is out of range")
    joined = pa.concat_arrays([pa.array(_NOT_FINITE, pa.large_string()), *column_names])
    _, offset_buffer, text_buffer = joined.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64, len(joined) + 1)
    first_name = np.cumsum([len(_NOT_FINITE), *map(len, column_names)])
    longest = int(np.diff(offsets).max())
    width = sum(longest + 3 if c.style == _LABEL else _MAX_NUMBER_WIDTH for c in columns)
    return first_name, np.frombuffer(text_buffer, np.uint8), offsets, width


@compiled_borrowing
def _split_number(size: float, style: int, digits: int) -> tuple[int, int, int]:
    """Split into the integer part, the first 12 decimals and the power of ten, all rounded."""
    exponent = 0
    if size >= _LARGE or (style == _SIGNIFICANT and 0 < size < 1e-3):
        exponent = max(int(np.floor(np.log10(size))), -308)
        size = size * _POWERS[-exponent] if exponent < 0 else size / _POWERS[exponent]
        digits = (digits if style == _SIGNIFICANT else _MAX_DIGITS) - 1
    elif style == _SIGNIFICANT and size < 10:
        digits = min(digits + (size < 0.1) + (size < 0.01) - (size >= 1), _MAX_DIGITS)
    elif style == _SIGNIFICANT:
        digits = max(digits - 1 - int(np.log10(size)), 0)
    integer = int(size)
    fraction = int((size - integer) * _POWERS[digits] + 0.5) * _INTEGER_POWERS[_MAX_DIGITS - digits]
    carry = fraction >= _INTEGER_POWERS[_MAX_DIGITS]
    return integer + carry, 0 if carry else fraction, exponent


@compiled_borrowing
def _write_group(
    text: Out[np.uint8], offset: np.uint64, table: In2[np.uint8], group: np.uint64
) -> None:
    """Write four digits, which may overrun: a branch on their number would cost more."""
    for digit in range(4):
        text[offset + np.uint64(digit)] = table[group, digit]


@compiled_borrowing
def _write_integer(text: Out[np.uint8], offset: np.uint64, number: np.uint64) -> np.uint64:
    leading, group_count = number, 0
    while leading >= _GROUP_BASE:
        leading, group_count = leading // _GROUP_BASE, group_count + 1
    _write_group(text, offset, _UNPADDED, leading)
    stop: np.uint64 = offset + _LENGTH[leading] + _GROUP_DIGITS * np.uint64(group_count)
    for group in range(group_count):
        start = stop - _GROUP_DIGITS * np.uint64(group + 1)
        _write_group(text, start, _PADDED, number % _GROUP_BASE)
        number //= _GROUP_BASE
    return stop


@compiled_borrowing
def _write_byte(
    text: Out[np.uint8], offset: np.uint64, byte: int, should_advance: bool
) -> np.uint64:
    text[offset] = byte
    return offset + np.uint64(should_advance)


@kernel
def _format_rows(
    cells: In2[np.float64],
    styles: In2[np.int64],
    first_name: In[np.int64],
    names: In[np.uint8],
    offsets: In[np.int64],
    text: Out[np.uint8],
) -> int:
    """Write `cells`, which is columns × rows, to `text`, and return the number of bytes."""
    offset = np.uint64(0)
    for row in range(cells.shape[1]):
        for column in range(cells.shape[0]):
            value, style, digits = cells[column, row], styles[column, 0], styles[column, 1]
            if style == _DECIMALS and digits == 0 and 0 <= value < _LARGE:
                offset = _write_integer(text, offset, np.uint64(int(value + 0.5)))
            elif style == _LABEL or not np.isfinite(value):
                name = 0 if value != value else 1 if value > 0 else 2
                if style == _LABEL:
                    name = first_name[column] + int(value)
                for letter in range(offsets[name], offsets[name + 1]):
                    offset = _write_byte(text, offset, names[np.uint64(letter)], True)
            else:
                integer, fraction, exponent = _split_number(abs(value), style, digits)
                offset = _write_byte(text, offset, _MINUS, (value < 0) & (integer + fraction > 0))
                offset = _write_integer(text, offset, np.uint64(integer))
                start = offset = _write_byte(text, offset, _POINT, fraction > 0)
                remainder, divisor = np.uint64(fraction), _GROUP_BASE * _GROUP_BASE
                for _ in range(
                    3 if exponent else min((digits + 3 + 2 * (style == _SIGNIFICANT)) >> 2, 3)
                ):
                    group, remainder = remainder // divisor, remainder % divisor * _GROUP_BASE
                    _write_group(text, start, _PADDED, group)
                    offset = start + _TRIMMED_LENGTH[group] if group else offset
                    start += _GROUP_DIGITS
                if exponent:
                    offset = _write_byte(
                        text, _write_byte(text, offset, _E, True), _MINUS, exponent < 0
                    )
                    offset = _write_integer(text, offset, np.uint64(abs(exponent)))
            offset = _write_byte(text, offset, _TAB, True)
        text[int(offset) - 1] = _NEWLINE
    return int(offset)
