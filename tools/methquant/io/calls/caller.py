"""The compiled methylation caller: bisulfite alignments in, one row per called base out.

A read with Bismark's XM tag is called from it. Any other is compared with the reference, on the
strand that its aligner recorded.
"""

import numpy as np

from methquant.core import sam
from methquant.core.jit import compiled_borrowing, kernel
from methquant.core.sam import (
    compute_reference_span,
    locate_cigar,
    read_base,
    read_cigar_operation,
    read_int32,
    read_uint16,
)
from methquant.core.typing import In, In2, Out, Out2
from methquant.io.calls.aligner_tags import (
    BSMAP,
    BWA_METH,
    CORRUPT,
    PRODUCERS,
    XG_TAGGED,
    XM_TAGGED,
    parse_tags,
)
from methquant.io.calls.mate_pairing import PENDING, has_second_mate_flag
from methquant.oxbs.sequencing.accumulator import MINUS, MINUS_CPG, PLUS, PLUS_CPG, UNKNOWN
from methquant.oxbs.sequencing.context import classify_cytosine

# The counters: reads by producer and by filter reason, and calls by filter reason.
OUTCOMES = (
    *PRODUCERS, "unmapped", "secondary", "failed", "duplicate", "discordant", "no_bases",
    "low_mapq", "unknown_strand", "no_reference", "non_directional", "low_base_quality",
    "mate_overlap", "dovetail",
)  # fmt: skip
(
    _UNMAPPED, _SECONDARY, _FAILED, _DUPLICATE, _DISCORDANT, _NO_BASES, _LOW_MAPQ, _UNKNOWN_STRAND,
    _NO_REFERENCE, _NON_DIRECTIONAL, _LOW_BASE_QUALITY, _MATE_OVERLAP, _DOVETAIL,
) = range(len(PRODUCERS), len(OUTCOMES))  # fmt: skip
_PASSED = -1

# How read 1 is told from read 2. Bismark swaps the mate flags of CTOT and CTOB pairs.
BY_FLAG, BY_SWAPPED_FLAG, BY_FILE_ORDER = range(3)

# The columns of `contigs`, of `limits` (a row for each callable producer) and of `calls`.
AXIS, LENGTH, ALL_CONTEXTS, IS_CALLABLE = range(4)
MIN_MAPQ, MIN_QUALITY, IGNORE_START, IGNORE_START_R2, IGNORE_END, DROP_DOVETAILS = range(6)
CONTIG, POSITION, SITE_TYPE, STATE, QUALITY = range(5)
CALL_FIELD_COUNT = 5
CONVERTED, UNCONVERTED, _OTHER_BASE, _OVERLAPPED, _DOVETAILED = range(5)

_NO_CALL, _CPG_MARK, _UNKNOWN_MARK, _LOWER_CASE = b".zu "


@compiled_borrowing
def _classify_flags(data: In[np.uint8], record: int) -> int:
    """Return the filter reason that a record's fixed fields give, or `_PASSED`."""
    flag = read_uint16(data, record + sam.FLAG)
    if flag & sam.UNMAPPED or read_int32(data, record + sam.CONTIG) < 0:
        return _UNMAPPED
    if flag & (sam.SECONDARY | sam.SUPPLEMENTARY):
        return _SECONDARY
    if flag & sam.QC_FAILED:
        return _FAILED
    if flag & sam.DUPLICATE:
        return _DUPLICATE
    if flag & (sam.PAIRED | sam.PROPER_PAIR) == sam.PAIRED:
        return _DISCORDANT
    if read_int32(data, record + sam.POSITION) < 0:
        return CORRUPT
    return _PASSED if read_int32(data, record + sam.READ_LENGTH) else _NO_BASES


@compiled_borrowing
def _classify_tagged_read(
    data: In[np.uint8],
    record: int,
    producer: int,
    strand: int,
    contigs: In2[np.int64],
    limits: In2[np.int64],
) -> int:
    """Return the filter reason of a read whose tags have been parsed, or `_PASSED`."""
    if producer > BSMAP:
        return producer
    if data[record + sam.MAPQ] < limits[producer, MIN_MAPQ]:
        return _LOW_MAPQ
    if strand == UNKNOWN:
        return _UNKNOWN_STRAND
    is_callable = contigs[read_int32(data, record + sam.CONTIG), IS_CALLABLE]
    return _PASSED if producer == XM_TAGGED or is_callable else _NO_REFERENCE


@compiled_borrowing
def _append_marked_calls(
    data: In[np.uint8],
    marks: int,
    qualities: int,
    bases: tuple[int, int],
    shift: int,
    strand: int,
    all_contexts: bool,
    calls: Out2[np.int32],
    count: int,
) -> int:
    """Append the XM calls of a range of `bases`, which lie at their index plus `shift`."""
    cpg = PLUS_CPG if strand == PLUS else MINUS_CPG
    for base in range(bases[0], bases[1]):
        mark = data[np.uint64(marks + base)]
        is_cpg = mark | _LOWER_CASE == _CPG_MARK
        if is_cpg or (all_contexts and mark != _NO_CALL and mark | _LOWER_CASE != _UNKNOWN_MARK):
            calls[count, POSITION] = base + shift
            calls[count, SITE_TYPE] = cpg if is_cpg else strand
            calls[count, STATE] = CONVERTED if mark & _LOWER_CASE else UNCONVERTED
            calls[count, QUALITY] = data[qualities + base]
            count += 1
    return count


@compiled_borrowing
def _append_reference_calls(
    data: In[np.uint8],
    sequence: int,
    qualities: int,
    bases: tuple[int, int],
    shift: int,
    strand: int,
    all_contexts: bool,
    axis: int,
    c: In[np.uint64],
    g: In[np.uint64],
    calls: Out2[np.int32],
    count: int,
) -> int:
    """Append the calls of a range of `bases` against the reference.

    Without a reference sequence (`axis` < 0), every base is called, so that controls can be found.
    """
    is_plus = strand == PLUS
    cpg = PLUS_CPG if is_plus else MINUS_CPG
    unconverted, converted = (sam.BASE_C, sam.BASE_T) if is_plus else (sam.BASE_G, sam.BASE_A)
    for base in range(bases[0], bases[1]):
        site_type = classify_cytosine(c, g, axis + base + shift) if axis >= 0 else strand
        if site_type == cpg or (all_contexts and site_type == strand):
            letter = read_base(data, sequence, base)
            state = CONVERTED if letter == converted else _OTHER_BASE
            calls[count, POSITION] = base + shift
            calls[count, SITE_TYPE] = site_type
            calls[count, STATE] = UNCONVERTED if letter == unconverted else state
            calls[count, QUALITY] = data[qualities + base]
            count += 1
    return count


@compiled_borrowing
def _call_read(
    data: In[np.uint8],
    record: int,
    is_read2: bool,
    contigs: In2[np.int64],
    c: In[np.uint64],
    g: In[np.uint64],
    limits: In2[np.int64],
    calls: Out2[np.int32],
    first_call: int,
    outcomes: Out[np.int64],
) -> tuple[int, int, bool]:
    """Append a read's calls in order. Return its outcome, the new count and its direction."""
    reason = _classify_flags(data, record)
    if reason != _PASSED:
        return reason, first_call, False
    read_length = read_int32(data, record + sam.READ_LENGTH)
    cigar, sequence = locate_cigar(data, record)
    qualities = sequence + (read_length + 1) // 2
    end = record + 4 + read_int32(data, record + sam.SIZE)
    producer, strand, conversion, marks = parse_tags(
        data, qualities + read_length, end, read_length
    )
    reason = _classify_tagged_read(data, record, producer, strand, contigs, limits)
    if reason != _PASSED:
        return reason, first_call, False

    # Bismark's reverse flag may give the converted strand, but XR and XG give the direction.
    is_flagged_reverse = read_uint16(data, record + sam.FLAG) & sam.REVERSE != 0
    is_reverse = is_flagged_reverse if conversion == UNKNOWN else conversion != strand
    if producer == BWA_METH:  # As in MethylDackel, the flags of a directional library decide.
        directional_strand = MINUS if is_reverse != has_second_mate_flag(data, record) else PLUS
        outcomes[_NON_DIRECTIONAL] += directional_strand != strand
        strand = directional_strand
    left = limits[producer, IGNORE_START_R2 if is_read2 else IGNORE_START]
    right = limits[producer, IGNORE_END]
    left, right = (right, left) if is_reverse else (left, right)
    contig, position = (
        read_int32(data, record + sam.CONTIG),
        read_int32(data, record + sam.POSITION),
    )
    axis, all_contexts = contigs[contig, AXIS], contigs[contig, ALL_CONTEXTS] != 0
    index, count = 0, first_call
    for offset in range(cigar, sequence, 4):
        read_bases, reference_bases, _ = read_cigar_operation(data, offset)
        if index + read_bases > read_length:
            return CORRUPT, first_call, False
        aligned = min(read_bases, reference_bases, contigs[contig, LENGTH] - position)
        bases = max(index, left), min(index + aligned, read_length - right)
        shift = position - index
        if producer == XM_TAGGED:
            count = _append_marked_calls(
                data, marks, qualities, bases, shift, strand, all_contexts, calls, count
            )
        else:
            count = _append_reference_calls(
                data,
                sequence,
                qualities,
                bases,
                shift,
                strand,
                all_contexts,
                axis,
                c,
                g,
                calls,
                count,
            )
        index, position = index + read_bases, position + reference_bases
    for call in range(first_call, count):
        calls[call, CONTIG] = contig
    return producer, count, is_reverse


@compiled_borrowing
def _resolve_overlap_by_mate(
    data: In[np.uint8],
    read1: int,
    is_reverse: bool,
    limits: In[np.int64],
    calls: Out2[np.int32],
    rows: tuple[int, int, int],
) -> None:
    """Apply the rule of Bismark and DRAGEN: read 2 counts only outside the span of read 1.

    Bismark's extractor also drops the part of read 2 that extends past the 5' end of read 1.
    """
    ignore_end = limits[IGNORE_END]
    first, middle, stop = rows
    start = read_int32(data, read1 + sam.POSITION)
    end = start + compute_reference_span(data, read1)
    start, end = (start + ignore_end, end) if is_reverse else (start, end - ignore_end)
    if first < middle:  # Ignored bases that were clipped or inserted cover no reference base.
        start, end = min(start, calls[first, POSITION]), max(end, calls[middle - 1, POSITION] + 1)
    for call in range(middle, stop):
        if start <= calls[call, POSITION] < end:
            calls[call, STATE] = _OVERLAPPED
        elif limits[DROP_DOVETAILS] and (calls[call, POSITION] >= end) == is_reverse:
            calls[call, STATE] = _DOVETAILED


@compiled_borrowing
def _resolve_overlap_by_quality(calls: Out2[np.int32], rows: tuple[int, int, int]) -> None:
    """Apply MethylDackel's rule: the better base counts, less the other's quality if it differs."""
    first, middle, stop = rows
    second = middle
    while first < middle and second < stop:
        distance = calls[first, POSITION] - calls[second, POSITION]
        if distance == 0:
            better = first if calls[first, QUALITY] > calls[second, QUALITY] else second
            worse = first + second - better
            if calls[first, STATE] != calls[second, STATE]:
                calls[better, QUALITY] -= calls[worse, QUALITY]
                if not calls[better, QUALITY]:
                    calls[better, STATE] = _OVERLAPPED
            calls[worse, STATE] = _OVERLAPPED
        first += distance <= 0
        second += distance >= 0


@compiled_borrowing
def _filter_calls(
    calls: Out2[np.int32], count: int, stop: int, min_quality: int, outcomes: Out[np.int64]
) -> int:
    """Move the valid calls among rows `count` to `stop` up, and return the new count."""
    for call in range(count, stop):
        if calls[call, STATE] > UNCONVERTED:
            outcomes[_MATE_OVERLAP] += calls[call, STATE] == _OVERLAPPED
            outcomes[_DOVETAIL] += calls[call, STATE] == _DOVETAILED
        elif calls[call, QUALITY] < min_quality:
            outcomes[_LOW_BASE_QUALITY] += 1
        else:
            for column in range(QUALITY):
                calls[count, column] = calls[call, column]
            count += 1
    return count


@compiled_borrowing
def _is_read2(data: In[np.uint8], record: int, has_mate: bool, mate_order: int) -> bool:
    """Test whether a single record, or the earlier record of a pair, is read 2."""
    if mate_order == BY_FILE_ORDER and has_mate:
        return False
    is_paired = read_uint16(data, record + sam.FLAG) & sam.PAIRED != 0
    return is_paired and has_second_mate_flag(data, record) != (mate_order == BY_SWAPPED_FLAG)


@kernel
def call_methylation(
    data: In[np.uint8],
    offsets: In[np.int64],
    mates: In[np.int64],
    mate_order: int,
    contigs: In2[np.int64],
    c: In[np.uint64],
    g: In[np.uint64],
    limits: In2[np.int64],
    calls: Out2[np.int32],
    outcomes: Out[np.int64],
) -> int:
    """Fill `calls`, which has a row for each byte of `data`, and return their number.

    A contig's LENGTH must not exceed what the bit planes `c` and `g` hold from its AXIS on.
    """
    count = 0
    for row in range(len(offsets)):
        if mates[row] == PENDING or 0 <= mates[row] < row:
            continue
        has_mate, record = mates[row] >= 0, offsets[row]
        mate = offsets[mates[row]] if has_mate else record
        is_read2 = _is_read2(data, record, has_mate, mate_order)
        if has_mate and is_read2:
            record, mate, is_read2 = mate, record, False
        outcome, stop, is_reverse = _call_read(
            data, record, is_read2, contigs, c, g, limits, calls, count, outcomes
        )
        outcomes[outcome] += 1
        if has_mate:
            middle = stop
            # A variable, since numba would compile `_call_read` again for the literal True.
            is_read2 = not is_read2
            mate_outcome, stop, _ = _call_read(
                data, mate, is_read2, contigs, c, g, limits, calls, stop, outcomes
            )
            outcomes[mate_outcome] += 1
            if outcome <= XG_TAGGED:
                _resolve_overlap_by_mate(
                    data, record, is_reverse, limits[outcome], calls, (count, middle, stop)
                )
            else:
                _resolve_overlap_by_quality(calls, (count, middle, stop))
            outcome = min(outcome, mate_outcome)
        if outcome <= BSMAP:
            count = _filter_calls(calls, count, stop, limits[outcome, MIN_QUALITY], outcomes)
    return count
