"""BED files, and tables with `chrom`, `start` and `end` columns."""

from pathlib import Path

from methquant.core.contigs import require_shared_contigs
from methquant.core.intervals import Intervals
from methquant.io.tables.reader import TextTable, read_table

BED_COLUMNS = ("chrom", "start", "end", "name", "score", "strand")


def read_bed_table(path: Path) -> TextTable:
    """Read a table whose columns are those of BED, unless it has a header."""
    return read_table(path, headerless=BED_COLUMNS)


def read_bed(path: Path | str, contigs: tuple[str, ...] | None = None) -> Intervals:
    """Read intervals.

    Parameters
    ----------
    path
        BED, or a table with `chrom`, `start` and `end` columns.
    contigs
        If given, only intervals on these contigs are kept, and they index this tuple.

    Returns
    -------
    Intervals
        In file order; 0-based and half-open.
    """
    intervals = read_bed_table(Path(path)).parse_intervals()
    if contigs is None:
        return intervals
    require_shared_contigs(path, intervals.contigs, contigs)
    reindexed = intervals.reindex_contigs(contigs)
    return reindexed[reindexed.contig >= 0]
