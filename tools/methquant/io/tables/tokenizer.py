"""Splits millions of short lines into numbers and words, with no Python object for each.

It accepts any mix of tabs and spaces, as modkit and methylKit write, which pyarrow's CSV reader
does not, and it reads 3 million rows of Bismark coverage in 0.26 CPU seconds against 0.71.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from methquant.core.jit import compiled_borrowing, kernel
from methquant.core.typing import Floats, In, Ints, Out, Out2

# The roles of columns. A LEVEL may have a decimal comma, which in a NUMBER could mean thousands.
SKIP, NUMBER, LEVEL, WORD = range(4)

_CELL, _SEPARATOR, _LINE_END = range(3)
_LF, _CR, _HASH, _PLUS, _COMMA, _MINUS, _POINT, _ZERO, _E = b"\n\r#+,-.0e"
_LOWER_CASE = 0x20
_MAX_DIGITS = 18  # That are sure to fit 64 bits.
_POWERS_OF_TEN = 10.0 ** np.arange(_MAX_DIGITS)


@dataclass(frozen=True)
class Tokens:
    """`values` is columns × rows: a number (NaN for none), or a word's index in `words`.

    `lines` counts from 0. If `ragged_cell_count` is not 0, reading stopped at line `line_count`,
    which has that many cells.
    """

    values: Floats
    words: list[str]
    lines: Ints
    line_count: int
    ragged_cell_count: int


def tokenize_lines(
    block: bytes, roles: Sequence[int], separator: str = " ", optional_count: int = 0
) -> Tokens:
    """Read lines of one cell for each of `roles`; the `SKIP` columns are omitted from the result.

    White space, quotes and `separator` all separate cells. Empty lines and `#` lines are skipped.
    A line may lack the last `optional_count` cells, whose role must be `SKIP`.
    """
    text = np.frombuffer(block if block.endswith((b"\n", b"\r")) else block + b"\n", np.uint8)
    classes = np.full(256, _CELL, np.uint8)
    classes[list(b' \t"' + separator.encode())] = _SEPARATOR
    classes[[_LF, _CR]] = _LINE_END
    # A cell takes at least two bytes. Only the pages that are written take up memory.
    max_rows = len(text) // (2 * (len(roles) - optional_count)) + 1
    values = np.empty((len(roles) - roles.count(SKIP), max_rows))
    lines = np.empty(max_rows, np.int64)
    spans = np.empty((max_rows * roles.count(WORD), 2), np.int64)
    slots = np.zeros(1 << len(spans).bit_length(), np.int32)
    row_count, word_count, line_count, ragged_cell_count = _scan_lines(
        text, classes, np.array(roles), optional_count, values, lines, spans, slots
    )
    words = [
        block[start:end].decode(errors="replace") for start, end in spans[:word_count].tolist()
    ]
    return Tokens(values[:, :row_count], words, lines[:row_count], line_count, ragged_cell_count)


@compiled_borrowing
def _get_byte(text: In[np.uint8], offset: int) -> int:
    """Index as unsigned, so that numba adds no test for a negative index."""
    return int(text[np.uint64(offset)])


@compiled_borrowing
def _skip_class(text: In[np.uint8], classes: In[np.uint8], offset: int, byte_class: int) -> int:
    while classes[_get_byte(text, offset)] == byte_class:
        offset += 1
    return offset


@compiled_borrowing
def _skip_comment(text: In[np.uint8], classes: In[np.uint8], offset: int) -> int:
    is_comment = _get_byte(text, offset) == _HASH
    while is_comment and classes[_get_byte(text, offset)] != _LINE_END:
        offset += 1
    return offset


@compiled_borrowing
def _is_same_word(text: In[np.uint8], start: int, end: int, other: int, other_end: int) -> bool:
    if end - start != other_end - other:
        return False
    while start < end and _get_byte(text, start) == _get_byte(text, other):
        start, other = start + 1, other + 1
    return start == end


@compiled_borrowing
def _hash_word(text: In[np.uint8], classes: In[np.uint8], offset: int) -> tuple[int, int]:
    """Return the hash of the cell at `offset`, and its end."""
    digest = 0
    while classes[_get_byte(text, offset)] == _CELL:
        digest = digest * 1_000_003 + _get_byte(text, offset)
        offset += 1
    return digest, offset


@compiled_borrowing
def _read_digits(text: In[np.uint8], offset: int) -> tuple[int, int, int]:
    """Read digits with at most one point. Return them as an integer, the point and the end."""
    digits, point = 0, -1
    while True:
        byte = _get_byte(text, offset)
        if 0 <= byte - _ZERO <= 9:
            digits = digits * 10 + byte - _ZERO
        elif byte == _POINT and point < 0:
            point = offset
        else:
            return digits, point, offset
        offset += 1


@kernel
def _scan_lines(
    text: In[np.uint8],
    classes: In[np.uint8],
    roles: In[np.int64],
    optional_count: int,
    values: Out2[np.float64],
    lines: Out[np.int64],
    spans: Out2[np.int64],
    slots: Out[np.int32],
) -> tuple[int, int, int, int]:
    """Return the numbers of rows, words and lines, and the cell count of a ragged line or 0.

    Every inner loop stops at a line end, and the text ends with one. `slots` is a hash table of
    word indices plus 1, with more slots than words.
    """
    offset = row = word_count = line = 0
    while offset < len(text):
        cell = column = 0
        offset = _skip_class(text, classes, _skip_comment(text, classes, offset), _SEPARATOR)
        while classes[_get_byte(text, offset)] != _LINE_END:
            start, role = offset, roles[cell] if cell < len(roles) else SKIP
            if role == WORD:
                digest, offset = _hash_word(text, classes, start)
                slot = digest & (len(slots) - 1)
                while slots[slot] and not _is_same_word(
                    text, start, offset, spans[slots[slot] - 1, 0], spans[slots[slot] - 1, 1]
                ):
                    slot = (slot + 1) & (len(slots) - 1)
                if not slots[slot]:
                    spans[word_count, 0], spans[word_count, 1] = start, offset
                    slots[slot] = word_count = word_count + 1
                values[column, row] = slots[slot] - 1
            elif role == SKIP:
                offset = _skip_class(text, classes, start, _CELL)
            else:
                digits, point, digits_end = _read_digits(text, start)
                offset = _skip_class(text, classes, digits_end, _CELL)
                if digits_end < offset or point == start or offset - start > _MAX_DIGITS:
                    values[column, row] = _parse_number(text, start, offset, role == LEVEL)
                else:
                    values[column, row] = (
                        digits if point < 0 else digits / _POWERS_OF_TEN[offset - point - 1]
                    )
            cell, column = cell + 1, column + (role != SKIP)
            offset = _skip_class(text, classes, offset, _SEPARATOR)
        if len(roles) - optional_count <= cell <= len(roles):
            lines[row] = line
            row += 1
        elif cell:
            return row, word_count, line, cell
        is_crlf = (
            _get_byte(text, offset) == _CR
            and _get_byte(text, min(offset + 1, len(text) - 1)) == _LF
        )
        offset, line = offset + 1 + is_crlf, line + 1
    return row, word_count, line, 0


@compiled_borrowing
def _parse_number(text: In[np.uint8], offset: int, stop: int, allows_comma: bool) -> float:
    """Parse a number with a sign, a fraction or an exponent, as in R's `1e+05`; else give NaN."""
    sign = -1.0 if _get_byte(text, offset) == _MINUS else 1.0
    offset += _get_byte(text, offset) in (_MINUS, _PLUS)
    value, scale, digit_count, is_fraction = 0.0, 1.0, 0, False
    while offset < stop and _get_byte(text, offset) | _LOWER_CASE != _E:
        byte = _get_byte(text, offset)
        if 0 <= byte - _ZERO <= 9:
            value = value * 10 + (byte - _ZERO)
            scale *= 10 if is_fraction else 1
            digit_count += 1
        elif not is_fraction and (byte == _POINT or (allows_comma and byte == _COMMA)):
            is_fraction = True
        else:
            return np.nan
        offset += 1
    exponent = _parse_exponent(text, offset + 1, stop) if offset < stop else 0.0
    if not digit_count or np.isnan(exponent):
        return np.nan
    return float(sign * value * 10.0 ** max(exponent, 0.0) / (scale * 10.0 ** -min(exponent, 0.0)))


@compiled_borrowing
def _parse_exponent(text: In[np.uint8], offset: int, stop: int) -> float:
    sign = -1.0 if _get_byte(text, offset) == _MINUS else 1.0
    offset += offset < stop and _get_byte(text, offset) in (_MINUS, _PLUS)
    digits, point, end = _read_digits(text, offset)
    return sign * digits if end == stop and point < 0 and 0 < stop - offset <= 3 else np.nan
