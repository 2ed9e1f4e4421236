"""Methylation calls: how many reads showed each cytosine unconverted, out of how many."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from methquant.core.contigs import make_natural_sort_key, normalize_contig_name
from methquant.core.errors import InputError
from methquant.core.intervals import Intervals
from methquant.core.parallel import split_rows
from methquant.core.typing import Bools, Floats, Ints

if TYPE_CHECKING:
    import pandas as pd

CHUNK_ROWS = 1 << 16
MAX_DEPTH = 10**9  # Twice this fits 32 bits, so that two strands can be added.


def sort_contigs(contigs: Iterable[str]) -> tuple[str, ...]:
    """Sort contigs as all calls have them. Of `chr1` and `1`, the first to appear stays."""
    spellings: dict[str, str] = {}
    for contig in contigs:
        spellings.setdefault(normalize_contig_name(contig), contig)
    return tuple(
        sorted(
            spellings.values(),
            key=lambda name: (make_natural_sort_key(name), normalize_contig_name(name)),
        )
    )


@dataclass(frozen=True, eq=False)
class Calls:
    """One library, or a chunk of one, sorted by position with its contigs in `sort_contigs`.

    A site is one base wide for a cytosine, and two for a CpG whose strands are added up.
    `methylated` counts the reads that showed C, out of `total`, which is never 0. `strand` is
    1 or -1 for a cytosine of known strand, and otherwise 0. In a nanopore library, `methylated`
    counts both marks, and `hydroxymethylated` the 5hmC calls among them; otherwise that is None.
    """

    sites: Intervals
    methylated: Ints
    total: Ints
    strand: Ints | None = None
    name: str = "the calls"
    hydroxymethylated: Ints | None = None

    @classmethod
    def from_counts(
        cls,
        sites: Intervals,
        methylated: Ints,
        total: Ints,
        strand: Ints | None,
        name: str,
        hydroxymethylated: Ints | None = None,
    ) -> Calls:
        """Build from sums of counts, in any integer type."""
        if total.max(initial=0) > MAX_DEPTH:
            raise InputError(f"{name} has a site with over {MAX_DEPTH:,} reads; check its columns")
        if hydroxymethylated is not None:
            hydroxymethylated = hydroxymethylated.astype(np.int32)
        methylated, total = methylated.astype(np.int32), total.astype(np.int32)
        return cls(sites, methylated, total, strand, name, hydroxymethylated)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, name: str = "the calls") -> Calls:
        """Build from a table with rows in any order.

        Parameters
        ----------
        frame
            Columns `chrom start end methylated total`, and for nanopore `hydroxymethylated`.
            Coordinates are 0-based and half-open. Rows with a `total` of 0 are dropped.
        name
            The library's name in messages.
        """
        sites = Intervals.from_frame(frame)
        sites = sites.reindex_contigs(sort_contigs(sites.contigs))
        methylated, total = (frame[column].to_numpy(float) for column in ("methylated", "total"))
        if not _is_count(methylated, total) or not _is_count(total, MAX_DEPTH):
            raise InputError(f"{name}: methylated must be a count of reads between 0 and total")
        hydroxymethylated = None
        if "hydroxymethylated" in frame:
            hydroxymethylated = frame["hydroxymethylated"].to_numpy()
            if not _is_count(hydroxymethylated, methylated):
                raise InputError(f"{name}: hydroxymethylated must be a count up to methylated")
        order = sites.get_sort_order()
        calls = cls.from_counts(
            sites, methylated.astype(int), total.astype(int), None, name, hydroxymethylated
        )
        calls = calls[order[total[order] > 0]]
        sites = calls.sites
        overlap = sites.encode_positions(sites.start)[1:] < sites.encode_positions(sites.end)[:-1]
        if overlap.any() or not np.isin(sites.end - sites.start, (1, 2)).all():
            raise InputError(f"{name}: sites must be one or two bases wide, and must not overlap")
        return calls

    @classmethod
    def concatenate(cls, chunks: Sequence[Calls]) -> Calls:
        """Join consecutive chunks of one library, of which there is at least one."""
        return cls(
            _concatenate_sites([chunk.sites for chunk in chunks]),
            np.concatenate([chunk.methylated for chunk in chunks]),
            np.concatenate([chunk.total for chunk in chunks]),
            _concatenate_optional([chunk.strand for chunk in chunks]),
            chunks[0].name,
            _concatenate_optional([chunk.hydroxymethylated for chunk in chunks]),
        )

    @property
    def contigs(self) -> tuple[str, ...]:
        """The names that `sites` indexes."""
        return self.sites.contigs

    @property
    def counts(self) -> list[Ints]:
        """`methylated`, `total` and, if present, `hydroxymethylated`."""
        fields = (self.methylated, self.total, self.hydroxymethylated)
        return [values for values in fields if values is not None]

    def __len__(self) -> int:
        return len(self.sites)

    def __getitem__(self, rows: slice | Ints | Bools) -> Calls:
        strand = None if self.strand is None else self.strand[rows]
        methylated, total, *hydroxymethylated = (values[rows] for values in self.counts)
        return Calls(self.sites[rows], methylated, total, strand, self.name, *hydroxymethylated)

    def chunks(self) -> Iterator[Calls]:
        """Yield consecutive chunks of rows."""
        return (self[rows] for rows in split_rows(len(self), cells=CHUNK_ROWS))

    def to_frame(self) -> pd.DataFrame:
        """Return `chrom start end methylated total`, and the optional fields that are present."""
        optional = {"strand": self.strand, "hydroxymethylated": self.hydroxymethylated}
        present = {name: values for name, values in optional.items() if values is not None}
        return self.sites.to_frame().assign(methylated=self.methylated, total=self.total, **present)


@dataclass(frozen=True, eq=False)
class JoinedCalls:
    """Joined libraries: int32, sites × libraries, with a `total` of 0 where not covered.

    Each library's column is contiguous, so that `total.T` is a C-ordered array.
    """

    sites: Intervals
    methylated: Ints
    total: Ints

    @classmethod
    def concatenate(cls, chunks: Sequence[JoinedCalls]) -> JoinedCalls:
        """Join consecutive chunks, of which there is at least one."""
        return cls(
            _concatenate_sites([chunk.sites for chunk in chunks]),
            np.hstack([chunk.methylated.T for chunk in chunks]).T,
            np.hstack([chunk.total.T for chunk in chunks]).T,
        )

    def __len__(self) -> int:
        return len(self.sites)


def _concatenate_sites(parts: Sequence[Intervals]) -> Intervals:
    columns = zip(*((part.contig, part.start, part.end) for part in parts), strict=True)
    return Intervals(parts[0].contigs, *map(np.concatenate, columns))


def _concatenate_optional(parts: Sequence[Ints | None]) -> Ints | None:
    present = [part for part in parts if part is not None]
    return np.concatenate(present) if len(present) == len(parts) else None


def _is_count(values: Floats | Ints, maximum: Floats | int) -> bool:
    return bool(((values >= 0) & (values <= maximum) & (values % 1 == 0)).all())
