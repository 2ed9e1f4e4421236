"""Each value of a result, as a column that is read, or pooled over regions, on demand."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from methquant.core.errors import InputError
from methquant.core.intervals import Intervals
from methquant.core.typing import Floats
from methquant.io.stage_files.base import StageFile
from methquant.stats.region_sums import RegionSums

_CHUNK_ROWS, _CHUNK_CELLS = 1 << 19, 1 << 23


@dataclass(frozen=True)
class ResultColumn:
    """One `value` of a sample, group or comparison that `label` names; "" for a value of the loci.

    `read` gives it for some rows of `file`, and `pool` for regions of that file.
    """

    label: str
    value: str
    file: StageFile
    read: Callable[[slice], Floats]
    pool: Callable[[RegionSums], Floats]

    @classmethod
    def from_rate(
        cls, label: str, value: str, file: StageFile, read: Callable[[slice], Floats]
    ) -> ResultColumn:
        """A value of which a region takes the mean."""
        return cls(label, value, file, read, lambda regions: regions.compute_mean(read))

    @classmethod
    def from_file(cls, label: str, value: str, file: StageFile, column: str) -> ResultColumn:
        return cls.from_rate(label, value, file, partial(file.read_column, column))

    @classmethod
    def from_member_mean(cls, label: str, members: Sequence[ResultColumn]) -> ResultColumn:
        """The mean of those members that have a value."""
        return cls(
            label,
            members[0].value,
            members[0].file,
            lambda rows: compute_finite_mean(member.read(rows) for member in members),
            lambda regions: compute_finite_mean(member.pool(regions) for member in members),
        )

    def format_name(self, separator: str = "_") -> str:
        return separator.join(filter(None, [self.label, self.value]))


def compute_finite_mean(columns: Iterable[Floats]) -> Floats:
    total, count = np.zeros(1), np.zeros(1)
    for column in columns:
        is_finite = np.isfinite(column)
        total, count = total + np.where(is_finite, column, 0), count + is_finite
    return total / np.where(count > 0, count, np.nan)


def split_read_chunks(file: StageFile, columns: int = 1) -> list[slice]:
    """Split a file into runs of row groups, of bounded size for `columns` columns."""
    size = max(1, min(_CHUNK_ROWS, _CHUNK_CELLS // columns))
    starts = file.group_starts[:-1]
    edges = [*starts[np.diff(starts // size, prepend=-1) > 0].tolist(), len(file)]
    return [slice(start, stop) for start, stop in itertools.pairwise(edges) if stop > start]


def has_coordinates(file: StageFile) -> bool:
    """Return False for array probes without a manifest."""
    return "chrom" in file.columns


def count_rows(file: StageFile) -> int:
    """Count the rows that are not spike-in controls."""
    return len(file) - (int(file.read_column("control").sum()) if "control" in file.columns else 0)


def iter_interval_chunks(file: StageFile) -> Iterator[tuple[slice, Intervals]]:
    if not has_coordinates(file):
        raise InputError(f"{file.path} has probes without positions; import them with a manifest")
    return ((rows, file.read_intervals(rows)) for rows in split_read_chunks(file))


def find_contig_ends(chunks: Iterable[Intervals]) -> dict[str, int]:
    """Return the largest end position on each contig."""
    ends: dict[str, int] = {}
    for contigs, group in itertools.groupby(chunks, lambda loci: loci.contigs):
        contig_ends = np.ones(len(contigs), np.int64)
        for loci in group:
            np.maximum.at(contig_ends, loci.contig, loci.end)
        for name, end in zip(contigs, contig_ends.tolist(), strict=True):
            ends[name] = max(end, ends.get(name, 0))
    return ends
