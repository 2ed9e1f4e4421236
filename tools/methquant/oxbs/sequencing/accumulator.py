"""Collects calls in any order, compactly, and returns them sorted, with CpG strands merged."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple, NoReturn

import numpy as np

from methquant.core.contigs import match_contigs
from methquant.core.errors import InputError
from methquant.core.intervals import MAX_POSITION, POSITION_BITS, Intervals
from methquant.core.jit import kernel
from methquant.core.typing import Bools, In, Ints, Out
from methquant.oxbs.sequencing.calls import CHUNK_ROWS, Calls, sort_contigs

# Site types. A PLUS_CPG or MINUS_CPG row is added to its partner; a MERGED row already has been.
UNKNOWN, PLUS, MINUS, PLUS_CPG, MINUS_CPG, MERGED = range(6)

# Several rows at one position are summed (reads), rejected, or reduced to one (bedMethyl, which
# has a row per modification, motif and strand).
RepeatPolicy = Literal["sum", "reject", "select"]

_STRAND = np.array([0, 1, -1, 1, -1, 0], np.int8)
_SAMPLING_STEP = 256  # Of the rows that decide the boundaries of chunks.
_MIN_ROWS_TO_COMPACT = 1 << 24


class Rows(NamedTuple):
    """`contig` indexes a list of names. `position` is 0-based: a cytosine, or a merged CpG's C."""

    contig: Ints
    position: Ints
    site_type: Ints
    methylated: Ints
    total: Ints
    hydroxymethylated: Ints | None = None

    @classmethod
    def concatenate(cls, parts: Sequence[Rows]) -> Rows:
        """Join at least one set of rows."""
        return cls(*map(np.concatenate, zip(*(part.columns for part in parts), strict=True)))

    @property
    def columns(self) -> list[Ints]:
        """The fields that are not None."""
        return [column for column in self if column is not None]

    def _map_columns(self, function: Callable[[Ints], Ints]) -> Rows:
        return Rows(*map(function, self.columns))

    def take_rows(self, rows: slice | Ints | Bools) -> Rows:
        """Select rows by slice, indices or mask."""
        return self._map_columns(lambda column: column[rows])

    def encode_keys(self) -> Ints:
        """Combine contig and position into one sortable integer."""
        keys: Ints = self.contig.astype(np.int64) << POSITION_BITS
        keys += self.position
        return keys

    def find_sites(self) -> tuple[Ints, Bools]:
        """Return the key at which each row's site starts, and whether that site is a CpG."""
        is_minus = self.site_type == MINUS_CPG
        is_cpg = (self.site_type >= PLUS_CPG) & ~(is_minus & (self.position == 0))
        return self.encode_keys() - (is_minus & is_cpg), is_cpg

    def shrink_dtypes(self) -> Rows:
        """Store each column in the smallest type that holds it: about eight bytes per row."""

        def shrink_column(column: Ints) -> Ints:
            maximum = int(column.max(initial=0))
            return column.astype(np.min_scalar_type(maximum) if maximum < 1 << 32 else np.int64)

        return self._map_columns(shrink_column)

    def sort_rows(self) -> Rows:
        """Sort stably by contig and position."""
        keys = self.encode_keys()
        is_sorted = (keys[1:] >= keys[:-1]).all()
        return self if is_sorted else self.take_rows(np.argsort(keys, kind="stable"))

    def sum_duplicates(self, keys: Ints) -> Rows:
        """Add the counts of adjacent rows with equal `keys` to the first of them."""
        is_first = np.ones(len(keys), bool)
        is_first[1:] = keys[1:] != keys[:-1]
        if is_first.all():
            return self
        first, groups = np.flatnonzero(is_first), np.cumsum(is_first, dtype=np.int32) - 1
        sums = [np.zeros(len(first), np.int64) for _ in self.columns[3:]]
        for column, column_sums in zip(self.columns[3:], sums, strict=True):
            _sum_groups(groups, column, column_sums)
        return Rows(self.contig[first], self.position[first], self.site_type[first], *sums)


class CallAccumulator:
    """Holds the rows of one file. `dropped` counts those that `repeat_policy` discards."""

    def __init__(self, repeat_policy: RepeatPolicy, dropped: Counter[str]) -> None:
        self._repeat_policy, self._dropped = repeat_policy, dropped
        self._blocks: list[Rows] = []
        self._row_count = self._compacted_row_count = 0

    def __len__(self) -> int:
        return self._row_count

    def add_rows(self, rows: Rows) -> None:
        """Add rows in any order."""
        if self._repeat_policy == "select":
            rows = self._select_among_repeats(rows.sort_rows())
        if len(rows.position):
            self._blocks.append(rows.shrink_dtypes())
            self._row_count += len(rows.position)
        is_large = self._row_count > _MIN_ROWS_TO_COMPACT + 2 * self._compacted_row_count
        if self._repeat_policy == "sum" and is_large:
            self._compact_blocks(lambda run: run.sum_duplicates(run.encode_keys()))

    def _compact_blocks(self, reduce_run: Callable[[Rows], Rows]) -> None:
        self._blocks = [reduce_run(run).shrink_dtypes() for run in self._iter_sorted_runs()]
        self._row_count = sum(len(block.position) for block in self._blocks)
        self._compacted_row_count = self._row_count

    def _select_among_repeats(self, rows: Rows) -> Rows:
        """Keep one row per position. Rows that contradict each other stay, to be rejected."""
        keep_mask = np.ones(len(rows.position), np.uint8)
        repeated_count, opposite_count = _mask_repeats(
            rows.encode_keys(), rows.site_type, rows.methylated, rows.total, keep_mask
        )
        self._dropped.update(repeated=repeated_count, opposite_strand=opposite_count)
        return rows.take_rows(keep_mask.view(bool)) if repeated_count or opposite_count else rows

    def close_contigs(self, names: Sequence[str]) -> tuple[str, ...]:
        """End the input, and return the sorted contigs that have rows. The rows index `names`."""
        is_used = np.zeros(len(names), bool)
        for block in self._blocks:
            is_used[block.contig] = True
        contigs = sort_contigs(names[index] for index in np.flatnonzero(is_used).tolist())
        rank = match_contigs(names, contigs).astype(np.min_scalar_type(len(contigs)))
        for index, block in enumerate(self._blocks):
            self._blocks[index] = block._replace(contig=rank[block.contig])
        if self._repeat_policy == "select":
            self._compact_blocks(self._select_among_repeats)
        return contigs

    def iter_calls(self, contigs: tuple[str, ...], name: str) -> Iterator[Calls]:
        """Empty the closed accumulator into chunks."""
        for run in self._iter_sorted_runs():
            keys = run.encode_keys()
            if self._repeat_policy == "sum":
                run = run.sum_duplicates(keys)
            elif len(repeated := np.flatnonzero(keys[1:] == keys[:-1])):
                _raise_repeated_row(run.take_rows(repeated), contigs, name)
            yield _merge_strands(run, contigs, name)

    def _iter_sorted_runs(self) -> Iterator[Rows]:
        """Yield all rows in order, in runs that are split only between sites."""
        blocks, self._blocks = self._blocks, []
        if not blocks:
            return
        for index, block in enumerate(blocks):
            blocks[index] = block.sort_rows()
        sampled = (block.take_rows(slice(0, None, _SAMPLING_STEP)) for block in blocks)
        sampled_keys = np.sort(np.concatenate([rows.encode_keys() for rows in sampled]))
        # Shuffled input has every block in every run, so runs must grow with the block count.
        step = max(CHUNK_ROWS // _SAMPLING_STEP, len(blocks), 1)
        boundaries = np.concatenate([[0], sampled_keys[step::step], [np.iinfo(np.int64).max]])
        bounds = np.array([np.searchsorted(block.encode_keys(), boundaries) for block in blocks])
        carryover = blocks[0].take_rows(slice(0))
        for starts, stops in zip(bounds.T[:-1], bounds.T[1:], strict=True):
            parts = [
                blocks[index].take_rows(slice(starts[index], stops[index]))
                for index in np.flatnonzero(starts < stops)
            ]
            run = Rows.concatenate([carryover, *parts]).sort_rows()
            start, is_cpg = run.find_sites()
            gaps = np.flatnonzero(start[1:] > (start + is_cpg)[:-1])
            complete_count = gaps[-1] + 1 if len(gaps) else 0
            carryover = run.take_rows(slice(complete_count, None))
            if complete_count:
                yield run.take_rows(slice(complete_count))
        yield carryover


def _raise_repeated_row(rows: Rows, contigs: tuple[str, ...], name: str) -> NoReturn:
    raise InputError(
        f"{name} has two rows for base {int(rows.position[0]) + 1} of {contigs[rows.contig[0]]!r}; "
        "give lanes or runs as separate files, which are added up"
    )


def _merge_strands(rows: Rows, contigs: tuple[str, ...], name: str) -> Calls:
    """Sum the strands of each CpG, unless the CpG that a cytosine implies overlaps another site."""
    if rows.site_type.max() >= PLUS_CPG:
        start, is_cpg = rows.find_sites()
        is_partner = (start[1:] == start[:-1]) & is_cpg[1:] & is_cpg[:-1]
        is_conflict = (start[1:] <= (start + is_cpg)[:-1]) & ~is_partner
        if is_conflict.any():
            is_cpg &= ~np.isin(start, np.append(start[1:][is_conflict], start[:-1][is_conflict]))
            start = np.where(is_cpg, start, rows.encode_keys())
        single_type = np.where(rows.site_type == MERGED, UNKNOWN, rows.site_type)
        site_type = np.where(is_cpg, np.uint8(MERGED), single_type)
        rows = rows._replace(position=start & MAX_POSITION, site_type=site_type).sum_duplicates(
            start
        )
    start = rows.position.astype(np.int64)
    end = start + (rows.site_type == MERGED) + 1
    sites = Intervals(contigs, rows.contig.astype(np.int32), start, end)
    strand = _STRAND[rows.site_type]
    return Calls.from_counts(
        sites, rows.methylated, rows.total, strand, name, rows.hydroxymethylated
    )


@kernel
def _sum_groups(groups: In[np.int32], values: In[np.int64], sums: Out[np.int64]) -> None:
    for row in range(len(groups)):
        sums[groups[row]] += values[row]


@kernel
def _mask_repeats(
    keys: In[np.int64],
    site_types: In[np.int64],
    methylated: In[np.int64],
    total: In[np.int64],
    keep_mask: Out[np.uint8],
) -> tuple[int, int]:
    """Keep the deepest row of each position, and count those dropped on its strand and opposite.

    The 5mC count of an `m` row is at most the N_other_mod of its `h` row, so among rows of equal
    depth the lowest count wins; after that, a row that is labelled as a CpG.
    """
    repeated_count = opposite_count = best = 0
    for row in range(1, len(keys)):
        is_same_strand = _STRAND[site_types[row]] == _STRAND[site_types[best]]
        if keys[row] != keys[best] or (is_same_strand and total[row] != total[best]):
            best = row
            continue
        rank = (total[row], -methylated[row], site_types[row])
        is_better = rank > (total[best], -methylated[best], site_types[best])
        keep_mask[best if is_better else row] = 0
        best = row if is_better else best
        repeated_count += is_same_strand
        opposite_count += not is_same_strand
    return repeated_count, opposite_count
