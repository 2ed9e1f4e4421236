"""The distinct rows of a table, so that a function of a row is evaluated once for each."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from methquant.core.jit import kernel
from methquant.core.typing import In2, Ints, Out

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing.


def index_distinct_rows(columns: Sequence[NDArray[Any]]) -> tuple[Ints, Ints]:
    """Return the first occurrence of each distinct row, and each row's index into those.

    `columns` hold 32-bit values, which are compared by their bits. Hashing is several times as
    fast as the sort in `numpy.unique`.
    """
    table = np.array([column.view(np.uint32) for column in columns])
    first_rows, indices = np.empty((2, table.shape[1]), np.int64)
    count = _index_rows(table, table.shape[1].bit_length() + 1, first_rows, indices)
    return first_rows[:count], indices


@kernel
def _index_rows(
    columns: In2[np.uint32], slot_bits: int, first_rows: Out[np.int64], indices: Out[np.int64]
) -> int:
    """Number the distinct rows in an open-addressing hash table, and return their count."""
    slots, count = np.full(1 << slot_bits, -1, np.int32), 0
    for i in range(len(indices)):
        code = np.uint64(0)
        for k in range(len(columns)):
            code = (code ^ (code >> np.uint64(29)) ^ np.uint64(columns[k, i])) * _MULTIPLIER
        slot = np.int64(code >> np.uint64(64 - slot_bits))
        while slots[slot] >= 0:
            row, is_equal = slots[slot], True
            for k in range(len(columns)):
                is_equal &= columns[k, row] == columns[k, i]
            if is_equal:
                break
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] < 0:
            slots[slot], first_rows[count], indices[i] = i, i, count
            count += 1
        else:
            indices[i] = indices[slots[slot]]
    return count
