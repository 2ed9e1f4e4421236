"""Brings the two mates of a pair into one batch of records, so that their overlap counts once."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from methquant.core import sam
from methquant.core.jit import compiled_borrowing, kernel
from methquant.core.pairing import pair_rows
from methquant.core.sam import read_int32, read_uint16
from methquant.core.typing import Bools, In, Ints, Out
from methquant.io.reads.bam import Records

# Values of `Batch.mates` that are not indices. A PENDING record is carried to the next batch.
UNPAIRED, PENDING = -1, -2

MAX_PENDING_BYTES = 1 << 26

_MAX_MATE_DISTANCE = 10_000  # Between the starts of two mates that may overlap.
_FNV_PRIME, _GOLDEN_RATIO = 0x100000001B3, 0x9E3779B97F4A7C15


class Batch(NamedTuple):
    """`mates` has the index of each record's mate, or `UNPAIRED` or `PENDING`."""

    records: Records
    mates: Ints


class MateFinder:
    """Iterate for batches. `released_count` counts the reads that stopped waiting for a mate."""

    def __init__(self, chunks: Iterable[Records]) -> None:
        self._chunks = chunks
        self.released_count = 0

    def __iter__(self) -> Iterator[Batch]:
        parts: list[Records] = []
        carried_bytes = new_bytes = 0
        for chunk in self._chunks:
            parts.append(chunk)
            new_bytes += len(chunk.data)
            if new_bytes >= carried_bytes:  # Keeps the cost of copying pending records linear.
                batch = _pair_records(parts)
                if carried_bytes > MAX_PENDING_BYTES:
                    self.released_count += _release_records(
                        *batch.records, batch.mates, carried_bytes
                    )
                parts = [_select_records(batch.records, batch.mates == PENDING)]
                carried_bytes, new_bytes = len(parts[0].data), 0
                yield batch
        if parts:
            batch = _pair_records(parts)
            batch.mates[batch.mates == PENDING] = UNPAIRED
            yield batch


def _pair_records(parts: list[Records]) -> Batch:
    """Pair by name, and the remainder by position: mates may be named `x/1` and `x/2`."""
    records = parts[-1]
    if any(len(part.offsets) for part in parts[:-1]):
        starts = np.cumsum([0, *(len(part.data) for part in parts[:-1])])
        offsets = [part.offsets + start for part, start in zip(parts, starts, strict=True)]
        records = Records(np.concatenate([part.data for part in parts]), np.concatenate(offsets))
    mates = np.empty(len(records.offsets), np.int64)
    slots = np.zeros(2 << len(mates).bit_length(), np.int32)
    _pair_by_name(*records, slots, np.empty(len(mates), np.uint64), mates)
    pending = np.flatnonzero(mates == PENDING)
    keys, is_second = np.empty(len(pending), np.int64), np.empty(len(pending), np.uint8)
    _hash_positions(records.data, records.offsets[pending], keys, is_second)
    first, second = (pending[rows] for rows in pair_rows(keys, is_second.view(bool)))
    mates[first], mates[second] = second, first
    return Batch(records, mates)


def _select_records(records: Records, mask: Bools) -> Records:
    data, offsets = np.empty_like(records.data), records.offsets[mask]
    return Records(data[: _copy_records(records.data, offsets, data)], offsets)


@kernel
def _copy_records(source: In[np.uint8], offsets: Out[np.int64], data: Out[np.uint8]) -> int:
    """Copy the records to `data`, point `offsets` at the copies, and return the bytes used."""
    byte_count = 0
    for row in range(len(offsets)):
        size = read_int32(source, offsets[row] + sam.SIZE) + 4
        for byte in range(size):
            data[np.uint64(byte_count + byte)] = source[np.uint64(offsets[row] + byte)]
        offsets[row] = byte_count
        byte_count += size
    return byte_count


@compiled_borrowing
def _can_overlap_mate(data: In[np.uint8], record: int) -> bool:
    unusable = sam.UNMAPPED | sam.MATE_UNMAPPED | sam.SECONDARY | sam.SUPPLEMENTARY
    position = read_int32(data, record + sam.POSITION)
    return (
        read_uint16(data, record + sam.FLAG) & (sam.PAIRED | unusable) == sam.PAIRED
        and read_int32(data, record + sam.CONTIG) == read_int32(data, record + sam.MATE_CONTIG)
        and abs(position - read_int32(data, record + sam.MATE_POSITION)) <= _MAX_MATE_DISTANCE
    )


@compiled_borrowing
def _update_hash(digest: np.uint64, value: int) -> np.uint64:
    digest = (digest ^ np.uint64(value)) * np.uint64(_GOLDEN_RATIO)
    return digest ^ (digest >> np.uint64(32))


@compiled_borrowing
def _hash_position(data: In[np.uint8], record: int) -> np.uint64:
    """Hash the contig and the starts of both mates, equally for either mate."""
    start = read_int32(data, record + sam.POSITION)
    mate_start = read_int32(data, record + sam.MATE_POSITION)
    digest = _update_hash(np.uint64(0), read_int32(data, record + sam.CONTIG))
    return _update_hash(_update_hash(digest, min(start, mate_start)), max(start, mate_start))


@compiled_borrowing
def _hash_name(data: In[np.uint8], record: int) -> np.uint64:
    """Extend the hash of the position with FNV-1a of the name."""
    digest, name = _hash_position(data, record), record + sam.NAME
    for offset in range(name, name + data[record + sam.NAME_LENGTH] - 1):
        digest = (digest ^ np.uint64(data[np.uint64(offset)])) * np.uint64(_FNV_PRIME)
    return digest


@compiled_borrowing
def has_second_mate_flag(data: In[np.uint8], record: int) -> bool:
    """Test the flag 0x80."""
    return read_uint16(data, record + sam.FLAG) & sam.SECOND_MATE != 0


@kernel
def _pair_by_name(
    data: In[np.uint8],
    offsets: In[np.int64],
    slots: Out[np.int32],
    hashes: Out[np.uint64],
    mates: Out[np.int64],
) -> None:
    """Fill `mates`. `slots` is a hash table of row indices plus 1, with more slots than rows."""
    for row in range(len(offsets)):
        mates[row] = UNPAIRED
        if not _can_overlap_mate(data, offsets[row]):
            continue
        hashes[row] = _hash_name(data, offsets[row])
        slot = np.int64(hashes[row] >> np.uint64(24)) & (len(slots) - 1)
        while slots[slot] and hashes[slots[slot] - 1] != hashes[row]:
            slot = (slot + 1) & (len(slots) - 1)
        other = slots[slot] - 1
        if (
            other >= 0
            and mates[other] == PENDING
            and has_second_mate_flag(data, offsets[row])
            != has_second_mate_flag(data, offsets[other])
        ):
            mates[row], mates[other] = other, row
        else:
            mates[row], slots[slot] = PENDING, row + 1


@kernel
def _hash_positions(
    data: In[np.uint8], offsets: In[np.int64], keys: Out[np.int64], is_second: Out[np.uint8]
) -> None:
    """Hash what mates share apart from the name: starts, |TLEN| and the first mate's strand."""
    for row in range(len(offsets)):
        record = offsets[row]
        is_second[row] = has_second_mate_flag(data, record)
        strand_flag = sam.MATE_REVERSE if is_second[row] else sam.REVERSE
        is_reverse = read_uint16(data, record + sam.FLAG) & strand_flag != 0
        length = abs(read_int32(data, record + sam.TEMPLATE_LENGTH))
        keys[row] = np.int64(_update_hash(_hash_position(data, record), 2 * length + is_reverse))


@kernel
def _release_records(
    data: In[np.uint8], offsets: In[np.int64], mates: Out[np.int64], carried_bytes: int
) -> int:
    """Unpair the carried records, except those whose mates come next in a sorted file."""
    last, count = offsets[len(offsets) - 1], 0
    last_contig = read_int32(data, last + sam.CONTIG)
    for row in range(len(offsets)):
        record = offsets[row]
        distance = read_int32(data, record + sam.MATE_POSITION) - read_int32(
            data, last + sam.POSITION
        )
        is_on_contig = read_int32(data, record + sam.CONTIG) == last_contig
        is_mate_expected = is_on_contig and 0 <= distance <= _MAX_MATE_DISTANCE
        if mates[row] == PENDING and record < carried_bytes and not is_mate_expected:
            mates[row] = UNPAIRED
            count += 1
    return count
