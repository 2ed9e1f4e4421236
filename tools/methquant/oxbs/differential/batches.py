"""A study's rows in batches that do not depend on how its chunks were cut."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from methquant.oxbs.chunks import Chunk, Sample

_BATCH_CELLS, _MIN_BATCH_ROWS = 1 << 17, 2048
_TRAINING_ROWS, _TRAINING_CELLS, _TRAINING_BLOCK_ROWS = 100_000, 4_000_000, 512
_MAX_SPOOL_BYTES = 1 << 26


class StudyLevels(NamedTuple):
    """The data behind a study's levels. `chunks` must be iterable any number of times.

    `row_count` may include controls. `unit` is what a row is: a site, probe, window or region.
    """

    chunks: Iterable[Chunk]
    row_count: int
    samples: Sequence[Sample]
    is_array: bool
    unit: str


class Batch(NamedTuple):
    """`row_count` rows from row `offset` of the study; `chunk` has some following rows too."""

    chunk: Chunk
    offset: int
    row_count: int


def iter_batches(study: StudyLevels, overlap: int) -> Iterator[Batch]:
    """Yield at least one batch of the rows that are not controls, each with `overlap` more."""
    size = max(_MIN_BATCH_ROWS, _BATCH_CELLS // len(study.samples))
    pending: list[Chunk] = []
    offset = 0
    for chunk in study.chunks:
        pending.append(chunk.drop_controls())
        if sum(map(len, pending)) >= size + overlap:
            rows = Chunk.from_chunks(pending)
            while len(rows) >= size + overlap:
                yield Batch(rows[: size + overlap], offset, size)
                rows, offset = rows[size:], offset + size
            pending = [rows]
    rows = Chunk.from_chunks(pending)
    yield Batch(rows, offset, len(rows))


def select_training_rows(study: StudyLevels) -> Chunk:
    """Return evenly spaced blocks of consecutive rows, enough to estimate the variances from."""
    step = 1 + study.row_count // min(_TRAINING_ROWS, 1 + _TRAINING_CELLS // len(study.samples))
    parts, offset = [], 0
    for chunk in map(Chunk.drop_controls, study.chunks):
        blocks = (offset + np.arange(len(chunk))) // _TRAINING_BLOCK_ROWS
        parts.append(chunk[np.flatnonzero(blocks % step == 0)])
        offset += len(chunk)
    return Chunk.from_chunks(parts)


def open_spool_file(directory: Path | None) -> tempfile.SpooledTemporaryFile[bytes]:
    """Open a file for a `Spool`: in memory while it is small, and then unnamed in `directory`."""
    return tempfile.SpooledTemporaryFile(
        _MAX_SPOOL_BYTES, dir=str(directory) if directory else None
    )


class Spool[Item]:
    """A list that is stored in `file`. Append every item before iterating."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._item_count = file, 0

    def append_item(self, item: Item) -> None:
        pickle.dump(item, self._file)
        self._item_count += 1

    def __iter__(self) -> Iterator[Item]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._item_count))
