"""The inputs of counting: chunks of reads, of intervals or of coverage values."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from methquant.core import sam
from methquant.core.intervals import Intervals
from methquant.core.typing import Bools, Floats, Ints

# The columns of `Reads.table`. START and END bound the aligned bases; CLIPPED is the number of
# soft-clipped bases at the read's 3' end.
CONTIG, START, END, FLAG, MAPQ, MATE_CONTIG, MATE_START, TEMPLATE_LENGTH, CLIPPED = range(9)
FIELD_COUNT = 9


class Reads(NamedTuple):
    """`table` is int64, reads × `FIELD_COUNT`. Its contigs index `contigs`, or are -1."""

    contigs: tuple[str, ...]
    table: Ints

    @classmethod
    def from_intervals(
        cls,
        spans: Intervals,
        is_reverse: Bools,
        mapq: Ints | None = None,
        *,
        are_fragments: bool = True,
    ) -> Reads:
        """Make first mates of proper pairs from fragments, or else single-end reads."""
        table = np.empty((len(spans), FIELD_COUNT), np.int64)
        table[:, CONTIG] = table[:, MATE_CONTIG] = spans.contig
        table[:, START] = table[:, MATE_START] = spans.start
        table[:, END], table[:, CLIPPED] = spans.end, 0
        table[:, MAPQ] = sam.MAPQ_UNAVAILABLE if mapq is None else mapq
        pair_flags = sam.PAIRED | sam.PROPER_PAIR | sam.FIRST_MATE if are_fragments else 0
        table[:, FLAG] = np.where(is_reverse, sam.REVERSE, sam.MATE_REVERSE) | pair_flags
        table[:, TEMPLATE_LENGTH] = np.where(is_reverse, -1, 1) * (spans.end - spans.start)
        return cls(spans.contigs, table)


class Coverage(NamedTuple):
    """A value for each interval."""

    intervals: Intervals
    values: Floats


class IntervalRows(NamedTuple):
    """Rows of a BED-like table. A column that the table lacks is None."""

    intervals: Intervals
    is_reverse: Bools | None
    mapq: Ints | None


@dataclass(frozen=True)
class Source:
    """One file of a library. `name` is for messages; `header` maps its contigs to lengths."""

    name: str
    header: dict[str, int] | None


@dataclass(frozen=True)
class ReadSource(Source):
    """`is_deduplicated`: the file states that its duplicates were marked or removed."""

    chunks: Iterable[Reads]
    is_deduplicated: bool = False
    has_mapq: bool = True


@dataclass(frozen=True)
class CoverageSource(Source):
    """A track whose values are fragment counts or depths."""

    chunks: Iterable[Coverage]


@dataclass(frozen=True)
class IntervalSource(Source):
    """Rows that are fragments or single-end reads; `resolve_interval_source` decides which.

    `first_chunk` is also the first item of `chunks`. If the rows could also be bedGraph,
    `coverage` reads them as that; only one of the two can be read.
    """

    chunks: Iterable[IntervalRows]
    first_chunk: IntervalRows
    coverage: CoverageSource | None = None
