"""Bit planes: one bit per base, 64 bases to a word, the first base in the lowest bit."""

import numpy as np
from numpy.typing import NDArray

from methquant.core.jit import compiled, kernel
from methquant.core.typing import In, Ints, Out

type Words = NDArray[np.uint64]

WORD = 64


@compiled
def count_set_bits(word: np.uint64) -> int:
    """The compiler knows this sum, and makes one instruction of it."""
    word -= (word >> np.uint64(1)) & np.uint64(0x5555555555555555)
    pairs = np.uint64(0x3333333333333333)
    word = (word & pairs) + ((word >> np.uint64(2)) & pairs)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56))  # type: ignore[return-value]


def pack_bits(values: NDArray[np.uint8]) -> Words:
    """A bit for each value that is not zero. Their number must be a multiple of 64."""
    return np.packbits(values, bitorder="little").view(np.uint64)


def unpack_bits(plane: Words) -> NDArray[np.uint8]:
    return np.unpackbits(plane.view(np.uint8), bitorder="little")


def count_bits(plane: Words) -> int:
    return int(np.bitwise_count(plane).sum(dtype=np.int64))


def shift_bits(plane: Words, bases: int) -> Words:
    """At each base, the bit that is `bases` (under 64) further on; beyond the end, 0."""
    if not bases:
        return plane
    shifted = plane >> np.uint64(bases)
    shifted[:-1] |= plane[1:] << np.uint64(WORD - bases)
    return shifted


def find_set_bits(plane: Words) -> Ints:
    """The positions of the bits that are set, in order."""
    positions = np.empty(count_bits(plane), np.int64)
    _list_bits(plane, positions)
    return positions


@kernel
def _list_bits(plane: In[np.uint64], positions: Out[np.int64]) -> None:
    count = 0
    for index in range(len(plane)):
        word = plane[index]
        while word:
            below = word - np.uint64(1)
            positions[count] = index * WORD + count_set_bits(below & ~word)
            count += 1
            word &= below


def compute_word_ranks(plane: Words) -> Ints:
    """The set bits before each word, and last their total."""
    before = np.empty(len(plane) + 1, np.int64)
    _accumulate_ranks(plane, before)
    return before


@kernel
def _accumulate_ranks(plane: In[np.uint64], before: Out[np.int64]) -> None:
    before[0] = total = 0
    for index in range(len(plane)):
        total += count_set_bits(plane[index])
        before[index + 1] = total


@compiled
def _mask_bits_below(position: int) -> np.uint64:
    return (np.uint64(1) << np.uint64(position & (WORD - 1))) - np.uint64(1)


@compiled
def compute_rank(plane: In[np.uint64], before: In[np.int64], position: int) -> int:
    """The set bits before a position within the plane. `before` is from `compute_word_ranks`."""
    index = np.uint64(position >> 6)
    return before[index] + count_set_bits(plane[index] & _mask_bits_below(position))  # type: ignore[no-any-return]


def count_between(plane: Words, start: Ints, stop: Ints) -> Ints:
    """The set bits in each interval."""
    before, counts = compute_word_ranks(plane), np.empty(len(start), np.int64)
    _count_between(plane, before, start, stop, counts)
    return counts


@kernel
def _count_between(
    plane: In[np.uint64],
    before: In[np.int64],
    start: In[np.int64],
    stop: In[np.int64],
    counts: Out[np.int64],
) -> None:
    bases = len(plane) * WORD
    for row in range(len(start)):
        low, high = max(0, start[row]), max(0, stop[row])
        counts[row] = compute_rank(plane, before, high) if high < bases else before[-1]
        counts[row] -= compute_rank(plane, before, low) if low < bases else before[-1]


@kernel
def set_between(plane: Out[np.uint64], start: In[np.int64], stop: In[np.int64]) -> None:
    """Set the bits of each interval, which must lie within the plane."""
    for row in range(len(start)):
        for index in range(start[row] // WORD, (stop[row] + WORD - 1) // WORD):
            word = ~_mask_bits_below(max(start[row], index * WORD))
            if stop[row] < (index + 1) * WORD:
                word &= _mask_bits_below(stop[row])
            plane[index] |= word
