"""Joins libraries by coordinate, a chunk at a time, and checks that pairs belong together.

Where one library has a CpG with its strands merged, the cytosines that other libraries have
inside it are added up.
"""

import functools
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from methquant.core.contigs import match_contigs
from methquant.core.errors import InputError, format_items
from methquant.core.intervals import MAX_POSITION, POSITION_BITS, Intervals
from methquant.core.jit import kernel
from methquant.core.typing import In, In2, Ints, Out, Out2
from methquant.oxbs.sequencing.calls import CHUNK_ROWS, Calls, JoinedCalls, sort_contigs

log = logging.getLogger(__name__)

_MAX_CHUNK_CELLS = 1 << 22
_MIN_SITES_FOR_EARLY_ERROR = 10_000  # Sites that match when shifted.
_LOW_OVERLAP, _HIGH_OVERLAP = 0.25, 0.99
_RANDOM_OVERLAP = 0.1  # Between genome builds, a few per cent of the cytosines coincide.


class CallSource(Protocol):
    """`Calls` in memory, or an `io.CallsFile`."""

    @property
    def name(self) -> str: ...

    @property
    def contigs(self) -> tuple[str, ...]: ...

    def chunks(self) -> Iterator[Calls]: ...


@dataclass
class Overlap:
    """The joined sites that each of two libraries covers, and that both do."""

    first: int = 0
    second: int = 0
    shared: int = 0
    shared_if_left: int = 0  # Were the second library moved by one base.
    shared_if_right: int = 0

    @property
    def fraction(self) -> float:
        """The shared fraction of the sites of the smaller library."""
        return self.shared / max(1, min(self.first, self.second))

    @property
    def best_shifted(self) -> int:
        """The shared sites after the better of the two shifts."""
        return max(self.shared_if_left, self.shared_if_right)


class CallJoin:
    """Iterate for `JoinedCalls` over all the sites that any library covers, in order.

    `pairs` names, by index, the libraries that come from one sample; two libraries are a pair
    unless told otherwise. A pair that shares no sites, or more when moved by a base, raises
    `InputError`. After a whole pass, `overlaps` holds each pair's figures.
    """

    def __init__(
        self, libraries: Sequence[CallSource], pairs: Sequence[tuple[int, int]] | None = None
    ) -> None:
        self.libraries = libraries
        self.contigs = sort_contigs(name for library in libraries for name in library.contigs)
        self.pairs = [(0, 1)] * (len(libraries) == 2) if pairs is None else list(pairs)
        self.overlaps: dict[tuple[int, int], Overlap] = {}

    def __iter__(self) -> Iterator[JoinedCalls]:
        overlaps = {pair: Overlap() for pair in self.pairs}
        for sites, counts in _join_chunks(self.libraries, self.contigs):
            joined = JoinedCalls(sites, counts[0].T, counts[1].T)
            for pair, overlap in overlaps.items():
                _measure_overlap(joined, pair, overlap)
                random_overlap = _RANDOM_OVERLAP * min(overlap.first, overlap.second)
                if overlap.best_shifted >= max(_MIN_SITES_FOR_EARLY_ERROR, random_overlap):
                    self._raise_if_shifted(pair, overlap)
            yield joined
        if not self.overlaps:
            for pair, overlap in overlaps.items():
                self._validate_overlap(pair, overlap)
        self.overlaps = overlaps

    def _format_names(self, pair: tuple[int, int]) -> str:
        return " and ".join(self.libraries[index].name for index in pair)

    def _raise_if_shifted(self, pair: tuple[int, int], overlap: Overlap) -> None:
        if overlap.best_shifted > overlap.shared:
            raise InputError(
                f"{self._format_names(pair)} share {overlap.shared:,} sites, but "
                f"{overlap.best_shifted:,} when one is moved by a base, so they count positions "
                "differently; give `genome` to decide, or import each with its own `call_format`"
            )

    def _validate_overlap(self, pair: tuple[int, int], overlap: Overlap) -> None:
        first, second = (self.libraries[index].contigs for index in pair)
        if (match_contigs(first, second) < 0).all():
            raise InputError(
                f"{self._format_names(pair)} have no contig in common ({format_items(first, 3)} "
                f"against {format_items(second, 3)}); call both against the same genome"
            )
        # At low depth a true pair shares little too, but far more than when it is moved.
        fewer, more = sorted((overlap.shared, overlap.best_shifted))
        if overlap.fraction < _RANDOM_OVERLAP and more <= 1.5 * fewer:
            raise InputError(
                f"{self._format_names(pair)} share only {overlap.shared:,} of their "
                f"{overlap.first:,} and {overlap.second:,} sites; call both against the same "
                "genome build"
            )
        self._raise_if_shifted(pair, overlap)
        if overlap.fraction >= _HIGH_OVERLAP:
            return
        log.log(
            logging.WARNING if overlap.fraction < _LOW_OVERLAP else logging.INFO,
            "%s share %s of their %s and %s sites",
            self._format_names(pair),
            *(f"{count:,}" for count in (overlap.shared, overlap.first, overlap.second)),
        )


def join_calls(
    libraries: Sequence[CallSource], *, pairs: Sequence[tuple[int, int]] | None = None
) -> JoinedCalls:
    """Join libraries by coordinate, in memory. `CallJoin` does so a chunk at a time.

    Parameters
    ----------
    libraries
        `Calls`, or open calls files.
    pairs
        Indices of the libraries that come from one sample, and must share sites. By default,
        exactly two libraries are a pair.

    Returns
    -------
    JoinedCalls
        All sites that any library covers, with counts of shape sites × libraries.
    """
    return JoinedCalls.concatenate(list(CallJoin(libraries, pairs)))


def sum_libraries(libraries: Sequence[CallSource], name: str) -> Iterator[Calls]:
    """Add up libraries of one assay, such as lanes, and yield chunks called `name`."""
    contigs = sort_contigs(contig for library in libraries for contig in library.contigs)
    for sites, counts in _join_chunks(libraries, contigs):
        methylated, total, *hydroxymethylated = counts.sum(axis=1)
        yield Calls.from_counts(sites, methylated, total, None, name, *hydroxymethylated)


def _join_chunks(
    libraries: Sequence[CallSource], contigs: tuple[str, ...]
) -> Iterator[tuple[Intervals, Ints]]:
    """Yield sites, and their counts of shape `Calls.counts` × libraries × sites."""
    cursors = [_Cursor(library, contigs) for library in libraries]
    target_rows = min(CHUNK_ROWS, _MAX_CHUNK_CELLS // len(cursors))
    step = max(2, target_rows // len(cursors))
    while (boundary := _find_boundary(cursors, step)) is not None:
        parts = [cursor.take_rows(boundary) for cursor in cursors]
        codes = functools.reduce(_unite_codes, (part_codes for part_codes, _ in parts))
        field_count = max(len(part_counts) for _, part_counts in parts)
        counts = np.zeros((field_count, len(parts), len(codes)), np.int32)
        for library, (part_codes, part_counts) in enumerate(parts):
            _add_counts(codes, part_codes, part_counts, library, counts.reshape(field_count, -1))
        start = (codes >> 1) & MAX_POSITION
        contig = (codes >> (POSITION_BITS + 1)).astype(np.int32)
        yield Intervals(contigs, contig, start, start + 2 - (codes & 1)), counts
        # The less the libraries overlap, the fewer rows of each fill a chunk.
        step = max(2, min(target_rows, step * target_rows // len(codes)))


class _Cursor:
    """The rows of one library that have been read, but not yet joined.

    A site's code is twice its key, plus 1 for a single cytosine, so that a CpG sorts just before
    the cytosines that lie inside it.
    """

    def __init__(self, library: CallSource, contigs: tuple[str, ...]) -> None:
        self._chunks = library.chunks()
        self._keys = match_contigs(library.contigs, contigs).astype(np.int64) << POSITION_BITS
        self.codes: Ints = np.empty(0, np.int64)
        self._counts: Ints = np.empty((2, 0), np.int32)

    def fill_buffer(self, row_count: int) -> None:
        while len(self.codes) < row_count and (chunk := next(self._chunks, None)) is not None:
            sites, counts = chunk.sites, np.array(chunk.counts)
            codes = 2 * (self._keys[sites.contig] + sites.start) + (sites.end - sites.start == 1)
            self._counts = np.hstack([self._counts, counts]) if len(self.codes) else counts
            self.codes = np.concatenate([self.codes, codes])

    def take_rows(self, boundary: int) -> tuple[Ints, Ints]:
        stop = np.searchsorted(self.codes, boundary)
        rows = self.codes[:stop], self._counts[:, :stop]
        self.codes, self._counts = self.codes[stop:], self._counts[:, stop:]
        return rows

    def has_code(self, code: int) -> bool:
        row = np.searchsorted(self.codes, code)
        return bool(row < len(self.codes) and self.codes[row] == code)


def _find_boundary(cursors: list[_Cursor], step: int) -> int | None:
    """Return the code below which rows are joined next: about `step` of each, in whole CpGs."""
    for cursor in cursors:
        cursor.fill_buffer(step + 1)
    if not any(len(cursor.codes) for cursor in cursors):
        return None
    ends = [int(cursor.codes[step]) & ~1 for cursor in cursors if len(cursor.codes) > step]
    if not ends:
        return np.iinfo(np.int64).max
    boundary = min(ends)
    return boundary - 2 if any(cursor.has_code(boundary - 2) for cursor in cursors) else boundary


def _unite_codes(first: Ints, second: Ints) -> Ints:
    codes = np.empty(len(first) + len(second), np.int64)
    return codes[: _merge_codes(first, second, codes)]


@kernel
def _merge_codes(first: In[np.int64], second: In[np.int64], codes: Out[np.int64]) -> int:
    i = j = count = 0
    previous = covered = -1
    while i < len(first) or j < len(second):
        if j == len(second) or (i < len(first) and first[i] <= second[j]):
            code = first[i]
            i += 1
        else:
            code = second[j]
            j += 1
        if code != previous and not (code & 1 and code <= covered):
            codes[count] = previous = code
            count += 1
            covered = code if code & 1 else code + 3
    return count


@kernel
def _add_counts(
    sites: In[np.int64],
    codes: In[np.int64],
    counts: In2[np.int32],
    library: int,
    site_counts: Out2[np.int32],
) -> None:
    """Add each row to the last site that does not sort after it, in the library's columns."""
    site = 0
    for row in range(len(codes)):
        while site + 1 < len(sites) and sites[site + 1] <= codes[row]:
            site += 1
        for field in range(len(counts)):
            site_counts[field, library * len(sites) + site] += counts[field, row]


def _measure_overlap(joined: JoinedCalls, pair: tuple[int, int], overlap: Overlap) -> None:
    sites, counts = joined.sites, np.zeros(5, np.int64)
    _count_overlap(
        sites.contig, sites.start, sites.end, *(joined.total[:, i] for i in pair), counts
    )
    for name, count in zip(list(vars(overlap)), counts.tolist(), strict=True):
        setattr(overlap, name, getattr(overlap, name) + count)


@kernel
def _count_overlap(
    contig: In[np.int32],
    start: In[np.int64],
    end: In[np.int64],
    first: In[np.int32],
    second: In[np.int32],
    counts: Out[np.int64],
) -> None:
    """Count into `counts`, in the order of the fields of `Overlap`."""
    for site in range(len(start)):
        counts[0] += first[site] > 0
        counts[1] += second[site] > 0
        counts[2] += first[site] > 0 and second[site] > 0
        left = site - 1
        if left >= 0 and contig[left] == contig[site] and start[left] + 1 == start[site]:
            counts[3] += first[left] > 0 and second[site] > 0
            counts[4] += second[left] > 0 and first[site] > 0
