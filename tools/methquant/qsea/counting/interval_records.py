"""Decides whether the rows of a BED file are whole fragments or single-end reads."""

import logging

import numpy as np

from methquant.core.errors import InputError
from methquant.core.typing import Ints
from methquant.qsea.counting.sources import IntervalRows, IntervalSource, Reads, ReadSource, Source
from methquant.settings.count import CountSettings

log = logging.getLogger(__name__)

_MIN_ROWS = 50  # Fewer rows give no length distribution, and are fragments.
_MIN_ROWS_FOR_LONG_READS = 1000
_SHORT_READ_LENGTH, _MAX_READ_LENGTH = 76, 151  # Illumina's usual read lengths.
_MAX_DELETION = 2


def resolve_interval_source(source: IntervalSource, settings: CountSettings) -> Source:
    """Interpret the rows by `bed_records`, else by `fragment_length`, else by their lengths."""
    if source.coverage and settings.coverage_values != "auto" and settings.bed_records == "auto":
        return source.coverage
    are_reads = _has_reads(source, settings)
    log.info("%s is read as %s", source.name, "single-end reads" if are_reads else "fragments")

    def convert_rows(rows: IntervalRows) -> Reads:
        is_reverse = rows.is_reverse
        if is_reverse is None:
            is_reverse = np.zeros(len(rows.intervals), bool)
        return Reads.from_intervals(
            rows.intervals, is_reverse, rows.mapq, are_fragments=not are_reads
        )

    has_mapq = source.first_chunk.mapq is not None
    return ReadSource(source.name, None, map(convert_rows, source.chunks), has_mapq=has_mapq)


def _has_reads(source: IntervalSource, settings: CountSettings) -> bool:
    intervals, is_reverse, _ = source.first_chunk
    has_strands = is_reverse is not None
    if settings.bed_records == "reads" and not has_strands:
        raise InputError(
            f"{source.name} has no strand column, so its rows cannot be extended as "
            "`bed_records` reads requires; give BED6 or the alignments"
        )
    if settings.bed_records != "auto":
        return settings.bed_records == "reads"
    if has_strands and settings.fragment_length:
        return True
    lengths = intervals.end - intervals.start
    if len(lengths) < _MIN_ROWS:
        return False
    max_length = int(np.quantile(lengths, 0.99))
    is_conclusive = len(lengths) >= _MIN_ROWS_FOR_LONG_READS or max_length <= _SHORT_READ_LENGTH
    if has_strands and is_conclusive and _has_read_length_peak(lengths):
        return True
    if is_conclusive and max_length <= _MAX_READ_LENGTH and max_length != settings.fragment_length:
        hint = "`bed_records` reads" if has_strands else "a strand column"
        raise InputError(
            f"{source.name} has rows of up to {max_length} bases, which may be reads or whole "
            f"fragments; give `bed_records` fragments, or for reads {hint}"
        )
    return False


def _has_read_length_peak(lengths: Ints) -> bool:
    """Test for a peak at the top of the distribution: untrimmed reads, all of one length."""
    values, counts = np.unique(lengths, return_counts=True)
    longer_count = counts[values > values[counts.argmax()] + _MAX_DELETION].sum()
    peak_fraction = counts.max() / len(lengths)
    return bool(peak_fraction > 0.5 or (peak_fraction > 0.1 and longer_count < 0.02 * len(lengths)))
