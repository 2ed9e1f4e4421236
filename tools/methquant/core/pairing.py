"""Pairs the rows of two classes, such as first and second mates, that have equal keys."""

import numpy as np

from methquant.core.typing import Bools, Ints


def pair_rows(keys: Ints, is_second: Bools) -> tuple[Ints, Ints]:
    """Return the row indices of the first and of the second member of each pair.

    Among rows with one key, the n-th row of the first class pairs with the n-th of the second.
    """
    order = np.lexsort((is_second, keys))
    sorted_keys = keys[order]
    is_group_start = np.ones(len(keys), bool)
    is_group_start[1:] = sorted_keys[1:] != sorted_keys[:-1]
    group = np.cumsum(is_group_start) - 1
    is_first = ~is_second[order]
    first_counts = np.bincount(group[is_first], minlength=len(keys))
    group_ends = np.cumsum(np.bincount(group))
    first = np.flatnonzero(is_first)
    second = first + first_counts[group[first]]
    has_partner = second < group_ends[group[first]]
    return order[first[has_partner]], order[second[has_partner]]
