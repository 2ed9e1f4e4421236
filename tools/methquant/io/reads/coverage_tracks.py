"""Coverage from bigWig files, and the validation that all coverage tracks share."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from methquant.core.errors import InputError
from methquant.core.intervals import Intervals
from methquant.core.typing import Floats
from methquant.io.streams import read_first_bytes
from methquant.qsea.counting.sources import Coverage, CoverageSource

BIGWIG_MAGIC = bytes.fromhex("26fc8f88")

_CHUNK_ROWS = 1 << 18
_RECORD = np.dtype([("start", np.int64), ("end", np.int64), ("value", np.float64)])


def make_coverage(path: Path, intervals: Intervals, values: Floats) -> Coverage:
    """Validate the values of a track, and replace missing ones by 0."""
    if len(rows := np.flatnonzero((values < 0) | np.isinf(values))):
        row = rows[0]
        raise InputError(
            f"{path}, {intervals.contigs[intervals.contig[row]]}:{intervals.start[row] + 1}: "
            f"{values[row]:g} is no depth; give raw coverage, not a ratio"
        )
    return Coverage(intervals, np.nan_to_num(values))


def open_bigwig(path: Path) -> CoverageSource:
    """Read the header of a bigWig file. Its values are read when they are counted."""
    with _open_track(path) as track:
        header = dict(track.chroms())
    chunks = (make_coverage(path, *chunk) for chunk in _iter_chunks(path))
    return CoverageSource(str(path), header, chunks)


@contextmanager
def _open_track(path: Path) -> Iterator[Any]:
    try:
        import pybigtools
    except ModuleNotFoundError as error:
        raise InputError(
            f"{path} is a bigWig file; install methquant's bigwig extra to read it, or give the "
            "coverage as bedGraph"
        ) from error

    corruption_error = InputError(f"{path} is truncated or corrupt; copy it again")
    has_end_magic = read_first_bytes(path, 5)[4:] >= b"\x04"  # From version 4 on.
    if has_end_magic and np.memmap(path, mode="r")[-4:].data != BIGWIG_MAGIC:
        raise corruption_error
    try:
        with path.open("rb") as handle, pybigtools.open(handle) as track:
            yield track
    except BaseException as error:  # A panic in Rust is no `Exception`, and cannot be imported.
        if isinstance(error, Exception) or type(error).__name__ == "PanicException":
            raise corruption_error from error
        raise


def _iter_chunks(path: Path) -> Iterator[tuple[Intervals, Floats]]:
    """Yield about `_CHUNK_ROWS` records at a time, joining those of short contigs."""
    with _open_track(path) as track:
        contigs = tuple(track.chroms())
        parts: list[tuple[Any, Any]] = []
        row_count = 0
        for index, contig in enumerate(contigs):
            records = track.records(contig)
            while len(rows := np.fromiter(itertools.islice(records, _CHUNK_ROWS), _RECORD)):
                parts.append((np.full(len(rows), index, np.int32), rows))
                row_count += len(rows)
                if row_count >= _CHUNK_ROWS:
                    yield _join_records(contigs, parts)
                    parts, row_count = [], 0
        if parts:
            yield _join_records(contigs, parts)


def _join_records(
    contigs: tuple[str, ...], parts: list[tuple[Any, Any]]
) -> tuple[Intervals, Floats]:
    contig, rows = map(np.concatenate, zip(*parts, strict=True))
    return Intervals(contigs, contig, rows["start"], rows["end"]), rows["value"]
