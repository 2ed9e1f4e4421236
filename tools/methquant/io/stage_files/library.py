"""library.parquet: `chrom start end count`, with the coarse bins and QC in its metadata."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from methquant.core.intervals import Intervals
from methquant.core.parallel import split_rows
from methquant.core.typing import Ints
from methquant.io.stage_files.base import FileFormat, StageFile, StageWriter
from methquant.qsea.library import CoarseBins, Library

LIBRARY = FileFormat("a library's counts", made_by="qsea count")


def write_library(
    path: Path, library: Library, *, sample: str, genome: str, parameters: Mapping[str, Any]
) -> None:
    """Write a library.parquet. `genome` is the digest of the genome that it was counted on."""
    bins = library.bins.intervals
    coordinates = {"contig": bins.contig, "start": bins.start, "end": bins.end}
    values = {
        name: [None if math.isnan(value) else value for value in column.tolist()]
        for name, column in library.bins.values.items()
    }
    with StageWriter(
        path,
        LIBRARY,
        sample=sample,
        grid=library.windows.compute_digest(),
        genome=genome,
        parameters=dict(parameters),
        stats=library.stats,
        ledger=library.ledger,
        curves=library.curves,
        bins=coordinates | values,
    ) as writer:
        for rows in split_rows(len(library.windows)):
            writer.write_columns({"count": library.counts[rows]}, library.windows[rows])


class LibraryFile(StageFile):
    """An open library.parquet. The attributes are those of `Library`; counts stay on disk."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, LIBRARY)
        self.sample: str = self.metadata["sample"]
        self.stats: dict[str, Any] = self.metadata["stats"]
        self.ledger: dict[str, int] = self.metadata["ledger"]
        self.curves: dict[str, dict[str, list[Any]]] = self.metadata["curves"]

    def read_counts(self, rows: slice = slice(None)) -> Ints:
        """Read the counts of a range of windows."""
        return self.read_column("count", rows)

    def read_bins(self) -> CoarseBins:
        """Decode the coarse bins from the metadata."""
        columns = dict(self.metadata["bins"])
        contig = np.array(columns.pop("contig"), np.int32)
        start, end = (np.array(columns.pop(name), np.int64) for name in ("start", "end"))
        values = {k: np.array(v, float if None in v else None) for k, v in columns.items()}
        return CoarseBins(Intervals(tuple(self.metadata["contigs"]), contig, start, end), values)


def read_library(path: Path | str) -> Library:
    """Read a library.parquet into memory.

    Parameters
    ----------
    path
        The output of `methquant qsea count`.

    Returns
    -------
    Library
    """
    file = LibraryFile(Path(path))
    counts = file.read_counts()
    return Library(
        file.read_intervals(), counts, file.read_bins(), file.stats, file.ledger, file.curves
    )
