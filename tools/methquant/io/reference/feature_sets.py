"""Feature sets from BED files."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from methquant.core.contigs import require_shared_contigs
from methquant.core.errors import InputError
from methquant.core.intervals import Intervals
from methquant.io.tables.bed import read_bed_table

MAX_SETS = 20_000
_MIN_DISTINCT_NAMES = 20


def read_feature_sets(paths: Iterable[Path], contigs: Sequence[str]) -> dict[str, Intervals]:
    """Read named sets of intervals.

    Parameters
    ----------
    paths
        BED files. Column 4 names a row's set. A file without it, or whose names mostly differ,
        as those of peaks do, is one set that takes the file's name.
    contigs
        If not empty, each file must have one of these contigs.

    Returns
    -------
    dict of str to Intervals
    """
    sets: dict[str, Intervals] = {}
    for path in paths:
        for name, intervals in _read_sets(path, contigs).items():
            unique, copy = name, 1
            while unique in sets:
                copy += 1
                unique = f"{name} ({copy})"
            sets[unique] = intervals
    return sets


def _read_sets(path: Path, contigs: Sequence[str]) -> dict[str, Intervals]:
    table = read_bed_table(path)
    intervals, column = table.parse_intervals(), table.find_column("name")
    if contigs:
        require_shared_contigs(path, intervals.contigs, contigs)
    single_set = {Path(path.name.removesuffix(".gz")).stem: intervals}
    if column is None:
        return single_set
    encoded = table.cells[column].combine_chunks().dictionary_encode()
    names, codes = encoded.dictionary.to_pylist(), np.asarray(encoded.indices)
    if len(names) > max(_MIN_DISTINCT_NAMES, len(table) / 2) or set(names) <= {".", ""}:
        return single_set
    if len(names) > MAX_SETS:
        raise InputError(
            f"{path} names {len(names):,} sets in column 4, and the limit is {MAX_SETS:,}; keep "
            "three columns to make it one set"
        )
    rows = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    return {name: intervals[set_rows] for name, set_rows in sorted(zip(names, rows, strict=True))}
