"""Tables of intervals as a library: fragments, reads or mates in BED, BEDPE, or bedGraph."""

import itertools
import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from methquant.core import sam
from methquant.core.errors import InputError
from methquant.core.intervals import MAX_POSITION, Intervals
from methquant.core.pairing import pair_rows
from methquant.core.typing import Bools, Ints
from methquant.io.tables.bed import BED_COLUMNS
from methquant.io.tables.reader import TextTable, read_table_chunks
from methquant.qsea.counting import sources as columns
from methquant.qsea.counting.coverage import MIN_BIN_WIDTH
from methquant.qsea.counting.sources import (
    Coverage,
    CoverageSource,
    IntervalRows,
    IntervalSource,
    Reads,
    ReadSource,
    Source,
)

log = logging.getLogger(__name__)

_SAMPLED_ROWS = 1000
_MIN_BINS = 20
_MIN_TYPICAL_MAPQ = 10  # Edit distances and constant scores of 0 or 1 stay below it.
_NUMBER = r"[-+]?\.?\d[-+.\deE]*|\.|NA|nan|NaN"


def open_interval_table(path: Path, *, is_declared_bedgraph: bool) -> Source:
    """Detect the format from the first chunk of rows, unless a track line declares bedGraph."""
    remaining = read_table_chunks(path, ("chrom1",), headerless=BED_COLUMNS)
    first = next(chunk for chunk in remaining if len(chunk))
    chunks, name = itertools.chain([first], remaining), str(path)
    if _is_bedpe(first):
        score = _find_mapq_column(first, first.columns[7:8])
        pairs = (_parse_bedpe(chunk, score) for chunk in chunks)
        return ReadSource(name, None, pairs, has_mapq=score is not None)
    coverage = None
    if len(first.columns) == 4 and (is_declared_bedgraph or _has_disjoint_values(first)):
        coverage = CoverageSource(name, None, map(_parse_bedgraph, chunks))
        if is_declared_bedgraph or _is_tiled(first.parse_intervals()):
            return coverage
    strand = next(
        (column for column in first.columns[3:] if _match_all(first, column, "[-+]")), None
    )
    if strand is None:
        _raise_if_binned(first)
    is_bed6 = strand is not None and first.columns.index(strand) == BED_COLUMNS.index("strand")
    score = _find_mapq_column(first, first.columns[4:5]) if is_bed6 else None
    if strand is not None and is_bed6 and _has_mates(first, strand):
        log.info("%s is read as pairs, with a row for each mate", path)
        return ReadSource(name, None, _join_mates(chunks, strand, score), has_mapq=bool(score))
    first_rows = _parse_bed(first, strand, score)
    rows = (_parse_bed(chunk, strand, score) for chunk in remaining)
    return IntervalSource(name, None, itertools.chain([first_rows], rows), first_rows, coverage)


def _match_all(table: TextTable, column: str, pattern: str) -> bool:
    cells = table.cells[column].slice(0, _SAMPLED_ROWS)
    return bool(pc.all(pc.match_substring_regex(cells, f"^({pattern})$")).as_py())


def _is_bedpe(table: TextTable) -> bool:
    """Test whether the fourth column repeats the first, and two positions follow."""
    positions = table.columns[4:6]
    if len(positions) < 2 or not all(_match_all(table, name, r"-?\d+") for name in positions):
        return False
    return bool(pc.any(pc.equal(table.cells.column(0), table.cells.column(3))).as_py())


def _has_disjoint_values(table: TextTable) -> bool:
    """Test for a number in column 4, on intervals that do not overlap."""
    has_numbers = _match_all(table, table.columns[3], _NUMBER)
    return has_numbers and bool((_compute_gaps(table.parse_intervals()) >= 0).all())


def _is_tiled(intervals: Intervals) -> bool:
    """Test whether intervals often abut or lie on a regular grid, as fragments would not."""
    gaps = _compute_gaps(intervals)
    return bool(np.count_nonzero(gaps == 0) * 10 > len(gaps)) or _is_on_grid(intervals)


def _compute_gaps(intervals: Intervals) -> Ints:
    intervals = intervals[intervals.get_sort_order()]
    gaps: Ints = intervals.start[1:] - intervals.end[:-1]
    return np.asarray(gaps[intervals.contig[1:] == intervals.contig[:-1]])


def _is_on_grid(intervals: Intervals) -> bool:
    """Test whether all starts, and most widths, are multiples of one bin width."""
    widths = intervals.end - intervals.start
    step = int(np.gcd.reduce(intervals.start, initial=int(np.median(widths))))
    if len(intervals) < _MIN_BINS or step < MIN_BIN_WIDTH:
        return False
    return bool(np.mean(widths % step == 0) > 0.9)


def _raise_if_binned(table: TextTable) -> None:
    """Reject counts per bin with extra columns or overlapping bins, which resemble fragments."""
    if len(table.columns) < 4 or not _match_all(table, table.columns[-1], _NUMBER):
        return
    intervals = table.parse_intervals()
    has_repeats = len(np.unique(intervals.encode_positions(intervals.start))) < len(intervals)
    has_varying_values = pc.count_distinct(table.cells[table.columns[-1]]).as_py() > 1
    if _is_on_grid(intervals) and has_varying_values and not has_repeats:
        raise InputError(
            f"{table.path} has a number for each of a grid of bins, not a row per fragment; give "
            "four-column bedGraph with bins that do not overlap"
        )


def _find_mapq_column(table: TextTable, candidates: list[str]) -> str | None:
    """Return the score column if it holds mapping qualities, as `bedtools bamtobed` writes."""
    for column in candidates:
        if _match_all(table, column, r"\d{1,3}"):
            scores = np.asarray(table.cells[column].slice(0, _SAMPLED_ROWS).cast(pa.int64()))
            if _MIN_TYPICAL_MAPQ <= scores.max() <= sam.MAPQ_UNAVAILABLE:
                return column
    return None


def _parse_strands(table: TextTable, column: str) -> Bools:
    return np.asarray(pc.equal(table.cells[column], "-"))


def _parse_bed(table: TextTable, strand: str | None, score: str | None) -> IntervalRows:
    return IntervalRows(
        table.parse_intervals(),
        None if strand is None else _parse_strands(table, strand),
        None if score is None else table.parse_integers(score),
    )


def _parse_bedgraph(table: TextTable) -> Coverage:
    values = table.parse_numbers(table.columns[3], low=0)
    return Coverage(table.parse_intervals(), np.nan_to_num(values))


def _parse_bedpe(table: TextTable, score: str | None) -> Reads:
    """Convert BEDPE rows, in which -1 marks an end that is not mapped."""
    names = table.columns
    start, end, mate_start, mate_end = (
        table.parse_integers(names[index], -1, MAX_POSITION) for index in (1, 2, 4, 5)
    )
    table.reject_rows(end < start, names[2], "lies before its start")
    table.reject_rows(mate_end < mate_start, names[5], "lies before its start")
    chrom = table.cells.column(0).combine_chunks().dictionary_encode()
    contigs, contig = tuple(chrom.dictionary.to_pylist()), np.asarray(chrom.indices)
    is_same_contig = np.asarray(pc.equal(table.cells.column(0), table.cells.column(3)))
    mate_contig = np.where(is_same_contig & (start >= 0) & (mate_start >= 0), contig, -1)
    is_reverse, is_mate_reverse = start > mate_start, start <= mate_start
    if len(names) >= 10:
        has_strand = np.asarray(pc.not_equal(table.cells[names[8]], "."))
        is_reverse = np.where(has_strand, _parse_strands(table, names[8]), is_reverse)
        is_mate_reverse = np.where(has_strand, _parse_strands(table, names[9]), is_mate_reverse)
    mapq = None if score is None else table.parse_integers(score)
    reads = _make_pairs(
        IntervalRows(Intervals(contigs, contig, start, end), is_reverse, mapq),
        Intervals(contigs, mate_contig, mate_start, mate_end),
        is_mate_reverse,
    )
    reads.table[start < 0, columns.FLAG] |= sam.UNMAPPED
    return reads


def _make_pairs(first_mates: IntervalRows, mates: Intervals, is_mate_reverse: Bools) -> Reads:
    """Make one record per pair, from its first base to its last. Its mates must face each other."""
    reads, is_reverse, mapq = first_mates
    assert is_reverse is not None
    is_same_contig = reads.contig == mates.contig
    is_facing = np.where(is_reverse, mates.start < reads.end, reads.start < mates.end)
    spans = Intervals(
        reads.contigs,
        reads.contig,
        np.where(is_same_contig, np.minimum(reads.start, mates.start), reads.start),
        np.where(is_same_contig, np.maximum(reads.end, mates.end), reads.end),
    )
    pairs = Reads.from_intervals(spans, is_reverse, mapq)
    is_proper = is_same_contig & is_facing & (is_reverse != is_mate_reverse)
    pairs.table[~is_proper, columns.FLAG] |= sam.MATE_UNMAPPED
    return pairs


def _match_mates(table: TextTable, strand: str) -> tuple[Ints, Ints]:
    """Pair rows by name. The suffix /1 or /2, or else the strand, tells the mates apart."""
    names = table.cells.column(3).combine_chunks()
    is_first, is_second = (pc.ends_with(names, suffix) for suffix in ("/1", "/2"))
    has_suffix = pc.or_(is_first, is_second)
    stems = pc.if_else(has_suffix, pc.utf8_slice_codeunits(names, 0, -2), names)
    is_second = np.where(
        np.asarray(has_suffix), np.asarray(is_second), _parse_strands(table, strand)
    )
    return pair_rows(np.asarray(stems.dictionary_encode().indices), is_second)


def _has_mates(table: TextTable, strand: str) -> bool:
    """Test for both name suffixes, or for names that mostly occur twice, on opposite strands."""
    names = table.cells.column(3)
    if all(pc.any(pc.ends_with(names, suffix)).as_py() for suffix in ("/1", "/2")):
        return len(_match_mates(table, strand)[0]) > 0
    name_counts = np.asarray(pc.value_counts(names).field("counts"))
    if 4 * np.count_nonzero(name_counts == 2) <= len(table):
        return False
    return 4 * len(_match_mates(table, strand)[0]) > len(table)


def _join_mates(chunks: Iterable[TextTable], strand: str, score: str | None) -> Iterator[Reads]:
    """Yield a record for each row. A row whose mate has not come yet joins the next chunk."""
    pending: list[TextTable] = []
    for chunk in chunks:
        table = TextTable.concatenate([*pending, chunk])
        intervals, is_reverse, mapq = _parse_bed(table, strand, score)
        assert is_reverse is not None
        first, second = _match_mates(table, strand)
        first_mapq = None if mapq is None else mapq[first]
        first_mates = IntervalRows(intervals[first], is_reverse[first], first_mapq)
        yield _make_pairs(first_mates, intervals[second], is_reverse[second])
        yield _make_flagged_reads(intervals[second], sam.PAIRED | sam.SECOND_MATE)
        is_unmatched = np.ones(len(table), bool)
        is_unmatched[first] = is_unmatched[second] = False
        pending = [table.filter_rows(is_unmatched)]
    orphan_flag = sam.PAIRED | sam.FIRST_MATE | sam.MATE_UNMAPPED
    yield _make_flagged_reads(pending[0].parse_intervals(), orphan_flag)


def _make_flagged_reads(intervals: Intervals, flag: int) -> Reads:
    reads = Reads.from_intervals(intervals, np.zeros(len(intervals), bool))
    reads.table[:, columns.FLAG] = flag
    return reads
