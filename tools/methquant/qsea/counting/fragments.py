"""Converts reads to fragments, each encoded as one integer key, so that a library fits in memory.

From its high bits down, a key holds the fragment's centre on the genome's axis, its length, its
strand and its duplicate flag. Until its length is known, a single-end read has its 5' base there.
"""

from dataclasses import dataclass, field

import numpy as np

from methquant.core import sam
from methquant.core.jit import compiled_borrowing, kernel
from methquant.core.typing import In, In2, Ints, Out
from methquant.qsea.counting import sources as columns
from methquant.qsea.counting.contig_selection import classify_spike_contigs
from methquant.qsea.counting.grid import Grid
from methquant.qsea.counting.sources import ReadSource
from methquant.settings.count import MAX_FRAGMENT_LENGTH, CountSettings

POSITION_SHIFT, LENGTH_SHIFT, REVERSE_BIT, DUPLICATE_BIT = 18, 2, 2, 1

# In the order in which they are tested.
FILTER_REASONS = (
    "secondary", "supplementary", "qc_failed", "unmapped", "second_mate", "improper_pair",
    "low_mapq", "fragment_size", "spike_in", "other_contig", "unpaired", "duplicate",
    "blacklisted", "outside_windows", "counted",
)  # fmt: skip
(
    _SECONDARY, _SUPPLEMENTARY, _QC_FAILED, _UNMAPPED, _SECOND_MATE, _IMPROPER, _LOW_MAPQ, _SIZE,
    _SPIKE_IN, _OTHER_CONTIG, _, _, _, _OUTSIDE, _PASSED, _SAME_STRAND,
) = range(len(FILTER_REASONS) + 1)  # fmt: skip

# The classes of contigs, and the columns of the table that describes a file's contigs.
_ORDINARY, _METHYLATED, _UNMETHYLATED, _EXCLUDED_BY_DEFAULT = range(4)
_OFFSET, _LENGTH, _CLASS = range(3)

# Adapter bases that match the reference by chance shift the starts of mates by up to this many.
_MAX_START_SHIFT = 10


@compiled_borrowing
def compute_center_offset(length: int) -> int:
    """Return round(length / 2) with halves rounded to even, as R does."""
    return (length + (length >> 1 & 1)) >> 1


@compiled_borrowing
def decode_length(key: int) -> int:
    """Return the length of a fragment."""
    return key >> LENGTH_SHIFT & MAX_FRAGMENT_LENGTH


@compiled_borrowing
def decode_start(key: int) -> int:
    """Return the start on the axis. An extended read may start before its contig does."""
    return (key >> POSITION_SHIFT) - compute_center_offset(decode_length(key))


def find_first_rows(keys: Ints, positions: Ints | list[int]) -> Ints:
    """For each position on the axis, return the first of the sorted keys that is not before it."""
    return np.asarray(np.searchsorted(keys, np.asarray(positions) << POSITION_SHIFT))


@dataclass
class FragmentPool:
    """Collects the keys of a library's files, and counts the other records by filter reason.

    The keys are stored in byte arrays, which the allocator extends without a copy.
    """

    grid: Grid
    settings: CountSettings
    paired: bytearray = field(default_factory=bytearray)
    single: bytearray = field(default_factory=bytearray)
    has_spike_contigs: bool = False
    is_deduplicated: bool = True
    _reason_counts: Ints = field(default_factory=lambda: np.zeros(_SAME_STRAND + 1, np.int64))
    _class_counts: Ints = field(default_factory=lambda: np.zeros(4, np.int64))

    def add_reads(self, source: ReadSource) -> None:
        """Read all chunks of `source`."""
        settings, contigs, flagged_count = self.settings, None, 0
        passed_before = self._reason_counts[_PASSED]
        for chunk in source.chunks:
            if chunk.contigs is not contigs:
                contigs = chunk.contigs
                indices = self.grid.locate_contigs(contigs)
                contig_table = self._build_contig_table(contigs, indices)
            if source.header is None:
                contig = np.append(indices, -1)[chunk.table[:, columns.CONTIG]]
                self.grid.raise_if_overhanging(source.name, contig, chunk.table[:, columns.END])
            keys = np.empty(len(chunk.table), np.int64)
            pair_count, single_count, duplicate_count = _filter_reads(
                chunk.table,
                contig_table,
                settings.min_mapq,
                settings.pairs == "oriented",
                settings.min_fragment,
                settings.max_pair_length,
                keys,
                self._reason_counts,
                self._class_counts,
            )
            self.paired += keys[:pair_count].data
            self.single += keys[len(keys) - single_count :].data
            flagged_count += duplicate_count
        if self._reason_counts[_PASSED] > passed_before:
            self.is_deduplicated &= source.is_deduplicated or flagged_count > 0

    def _build_contig_table(self, contigs: tuple[str, ...], indices: Ints) -> Ints:
        """Return each contig's offset on the axis (-1 if not selected), length and class."""
        methylated, unmethylated = classify_spike_contigs(contigs, self.settings)
        self.has_spike_contigs |= bool(methylated.any() and unmethylated.any())
        classes = np.select(
            [methylated, unmethylated, self.grid.mask_excluded_by_default(contigs)],
            [_METHYLATED, _UNMETHYLATED, _EXCLUDED_BY_DEFAULT],
            _ORDINARY,
        )
        offsets = np.where(indices < 0, -1, self.grid.offsets[indices])
        return np.column_stack([offsets, self.grid.lengths[indices], classes])

    def count_spikes(self) -> tuple[int, int] | None:
        """Count methylated and unmethylated fragments, with duplicates: spike-ins share ends."""
        counts = int(self._class_counts[_METHYLATED]), int(self._class_counts[_UNMETHYLATED])
        return counts if self.has_spike_contigs else None

    @property
    def excluded_by_default_count(self) -> int:
        """The fragments on contigs that only the default contig selection excludes."""
        return int(self._class_counts[_EXCLUDED_BY_DEFAULT])

    @property
    def same_strand_count(self) -> int:
        """The improper pairs whose mates are flagged as being on one strand."""
        return int(self._reason_counts[_SAME_STRAND])

    def get_filter_counts(self) -> dict[str, int]:
        """Return the counts so far: `counted` includes the fragments that later steps drop."""
        counts = dict(zip(FILTER_REASONS, self._reason_counts[:-1].tolist(), strict=True))
        counts["improper_pair"] += self.same_strand_count
        return counts


@compiled_borrowing
def _classify_flags(table: In2[np.int64], row: int, oriented: bool) -> int:
    """Return the filter reason that a record's flags give, or `_PASSED`."""
    flag = table[row, columns.FLAG]
    if flag & sam.SECONDARY:
        return _SECONDARY
    if flag & sam.SUPPLEMENTARY:
        return _SUPPLEMENTARY
    if flag & sam.QC_FAILED:
        return _QC_FAILED
    if flag & sam.UNMAPPED or table[row, columns.CONTIG] < 0:
        return _UNMAPPED
    return _classify_pair(table, row, oriented) if flag & sam.PAIRED else _PASSED


@compiled_borrowing
def _classify_pair(table: In2[np.int64], row: int, oriented: bool) -> int:
    flag = table[row, columns.FLAG]
    if not flag & sam.FIRST_MATE:
        return _SECOND_MATE
    if flag & sam.MATE_UNMAPPED:
        return _IMPROPER
    if flag & sam.PROPER_PAIR and not oriented:
        return _PASSED
    if table[row, columns.MATE_CONTIG] != table[row, columns.CONTIG]:
        return _IMPROPER
    if bool(flag & sam.REVERSE) == bool(flag & sam.MATE_REVERSE):
        return _SAME_STRAND
    is_facing = _has_inward_length(table, row) or _has_overlapping_mate(table, row)
    return _PASSED if oriented and is_facing else _IMPROPER


@compiled_borrowing
def _has_inward_length(table: In2[np.int64], row: int) -> bool:
    """Test whether the sign of TLEN puts the forward mate to the left of the reverse mate."""
    length = table[row, columns.TEMPLATE_LENGTH]
    return bool(length < 0 if table[row, columns.FLAG] & sam.REVERSE else length > 0)


@compiled_borrowing
def _has_overlapping_mate(table: In2[np.int64], row: int) -> bool:
    """Test for an overlap, taking the mate to be as long as the read: its end is not recorded."""
    start = table[row, columns.START]
    return bool(abs(table[row, columns.MATE_START] - start) < table[row, columns.END] - start)


@compiled_borrowing
def _compute_pair_span(table: In2[np.int64], row: int) -> tuple[int, int]:
    """Return the start and the length of a pair's fragment, from the record of its first mate."""
    start, end = table[row, columns.START], table[row, columns.END]
    mate_start, clipped = table[row, columns.MATE_START], table[row, columns.CLIPPED]
    length = abs(table[row, columns.TEMPLATE_LENGTH])
    shift = abs(mate_start - start)
    if clipped and shift <= _MAX_START_SHIFT and length > end - start + clipped + shift:
        # Both mates run into the adapter, and Bowtie 2 includes their soft clips in TLEN.
        return start, end - start
    if not _has_inward_length(table, row) and _has_overlapping_mate(table, row):
        # Dovetailed mates: TLEN spans their outer ends, and is positive for the leftmost one.
        left = min(start, mate_start)
        return left, max(length, end - left)
    return (end - length if table[row, columns.FLAG] & sam.REVERSE else start), length


@compiled_borrowing
def _locate_record(table: In2[np.int64], row: int) -> tuple[int, int]:
    """Return a pair's centre and length, or a single-end read's 5' base and aligned length."""
    flag = table[row, columns.FLAG]
    if flag & sam.PAIRED:
        start, length = _compute_pair_span(table, row)
        return start + compute_center_offset(length), length
    start, end = table[row, columns.START], table[row, columns.END]
    return end - 1 if flag & sam.REVERSE else start, min(end - start, MAX_FRAGMENT_LENGTH)


@compiled_borrowing
def _classify_position(contigs: In2[np.int64], contig: int, position: int) -> int:
    if contigs[contig, _OFFSET] < 0:
        is_spike = contigs[contig, _CLASS] in (_METHYLATED, _UNMETHYLATED)
        return _SPIKE_IN if is_spike else _OTHER_CONTIG
    return _PASSED if 0 <= position < contigs[contig, _LENGTH] else _OUTSIDE


@kernel
def _filter_reads(
    table: In2[np.int64],
    contigs: In2[np.int64],
    min_mapq: int,
    oriented: bool,
    min_length: int,
    max_length: int,
    keys: Out[np.int64],
    reason_counts: Out[np.int64],
    class_counts: Out[np.int64],
) -> tuple[int, int, int]:
    """Fill `keys` with pairs from the front and single-end reads from the back.

    Returns the number of each, and of the records that are flagged as duplicates.
    """
    pair_count = single_count = duplicate_count = 0
    for row in range(len(table)):
        flag, contig = table[row, columns.FLAG], table[row, columns.CONTIG]
        is_duplicate, is_reverse = flag & sam.DUPLICATE != 0, flag & sam.REVERSE != 0
        duplicate_count += is_duplicate
        reason = _classify_flags(table, row, oriented)
        if reason != _PASSED:
            reason_counts[reason] += 1
            continue
        position, length = _locate_record(table, row)
        if table[row, columns.MAPQ] < min_mapq:
            reason = _LOW_MAPQ
        elif flag & sam.PAIRED and not min_length <= length <= max_length:
            reason = _SIZE
        else:
            class_counts[contigs[contig, _CLASS]] += 1
            reason = _classify_position(contigs, contig, position)
        reason_counts[reason] += 1
        if reason != _PASSED:
            continue
        key = (contigs[contig, _OFFSET] + position) << POSITION_SHIFT | length << LENGTH_SHIFT
        key |= is_reverse * REVERSE_BIT | is_duplicate * DUPLICATE_BIT
        if flag & sam.PAIRED:
            keys[pair_count] = key
            pair_count += 1
        else:
            single_count += 1
            keys[len(keys) - single_count] = key
    return pair_count, single_count, duplicate_count


@kernel
def extend_reads(
    keys: Out[np.int64], length: int, offsets: In[np.int64], lengths: In[np.int64]
) -> int:
    """Extend sorted single-end reads, and return how many stay centred on their contig."""
    count = contig = 0
    for key in keys:
        position = key >> POSITION_SHIFT
        while position >= offsets[contig] + lengths[contig]:
            contig += 1
        center = position + compute_center_offset(length) + (1 - length if key & REVERSE_BIT else 0)
        if 0 <= center - offsets[contig] < lengths[contig]:
            flag_bits = key & (REVERSE_BIT | DUPLICATE_BIT)
            keys[count] = center << POSITION_SHIFT | length << LENGTH_SHIFT | flag_bits
            count += 1
    return count


@kernel
def drop_duplicates(keys: Out[np.int64], by_flag: bool) -> int:
    """Move the sorted keys that are not duplicates to the front, and return their number."""
    count, previous = 0, -1
    for key in keys:
        keys[count] = key
        count += (key & DUPLICATE_BIT == 0) if by_flag else (key | DUPLICATE_BIT != previous)
        previous = key | DUPLICATE_BIT
    return count


@kernel
def drop_rows(keys: Out[np.int64], first: In[np.int64], stop: In[np.int64]) -> int:
    """Move the keys outside these sorted row ranges to the front, and return their number."""
    count = row = 0
    for run in range(len(first) + 1):
        for source in range(row, first[run] if run < len(first) else len(keys)):
            keys[count] = keys[source]
            count += 1
        if run < len(first):
            row = stop[run]
    return count
