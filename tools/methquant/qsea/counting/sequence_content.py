"""The base composition of the reference in each coarse bin and under the fragments."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from methquant.core.bitset import (
    WORD,
    Words,
    compute_rank,
    compute_word_ranks,
    count_between,
    count_set_bits,
    set_between,
)
from methquant.core.genome import GENOME_CHUNK_SIZE
from methquant.core.jit import kernel
from methquant.core.parallel import map_in_threads
from methquant.core.typing import Floats, In, Ints, Out
from methquant.qsea.counting.fragments import (
    POSITION_SHIFT,
    decode_length,
    decode_start,
    find_first_rows,
)
from methquant.qsea.counting.grid import Grid, Spans
from methquant.settings.count import MAX_FRAGMENT_LENGTH

DEPTH_CLASSES = 7  # MEDIPS reports the CpGs under 0, 1, ... 5 and more fragments.
_MARGIN = MAX_FRAGMENT_LENGTH + 1
_PER_BIN = ("usable", "gc", "c", "g", "sites", "free_fragments", "free_positions")


class BaseCounts(NamedTuple):
    """The numbers of all bases, of C, of G, and of matches of the pattern."""

    bases: int
    c: int
    g: int
    sites: int


@dataclass(frozen=True)
class SequenceContent:
    """Per bin: `usable` bases and their `gc` count, and the fragments and the positions of
    fragments that are free of the pattern. `depths` counts sites by the fragments over them."""

    genome: BaseCounts
    fragments: BaseCounts
    depths: Ints
    usable: Ints
    gc: Ints
    free_fragments: Ints
    free_positions: Floats


def measure_sequence_content(grid: Grid, pattern: str, keys: Ints, sizes: Ints) -> SequenceContent:
    """Scan the genome. `keys` are sorted fragments, and `sizes` their count by length."""
    scan = _Scan(grid, pattern, keys, sizes)
    per_bin = np.zeros((len(_PER_BIN), len(grid.bins)))
    fragment_content, depths = (
        np.zeros(len(BaseCounts._fields), np.int64),
        np.zeros(DEPTH_CLASSES, np.int64),
    )
    for rows, values, content, covered in map_in_threads(scan.scan_chunk, scan.list_chunk_starts()):
        per_bin[:, rows] += values
        fragment_content += content
        depths += covered
    usable, gc, c, g, sites, free_fragments = per_bin[:-1].astype(np.int64)
    genome = BaseCounts(*(int(values.sum()) for values in (grid.lengths, c, g, sites)))
    depths[0] = genome.sites - depths[1:].sum()
    fragments = BaseCounts(*fragment_content.tolist())
    return SequenceContent(genome, fragments, depths, usable, gc, free_fragments, per_bin[-1])


class _Scan:
    def __init__(self, grid: Grid, pattern: str, keys: Ints, sizes: Ints) -> None:
        self.grid, self.pattern, self.keys = grid, pattern, keys
        self.bins, self.blacklisted = grid.to_spans(grid.bins), grid.to_spans(grid.blacklist)
        # How many ways a fragment of this library fits into a gap of each length.
        self.placement_counts = np.cumsum(np.cumsum(sizes / max(1, int(sizes.sum()))))

    def list_chunk_starts(self) -> list[int]:
        starts = np.arange(self.grid.genome.chunk_count) * GENOME_CHUNK_SIZE
        first, stop = _find_overlapping(self.bins, starts, starts + GENOME_CHUNK_SIZE)
        return list(starts[stop > first].tolist())

    def scan_chunk(self, start: int) -> tuple[slice, Floats, Ints, Ints]:
        """Measure the bases of one chunk of the genome, and the fragments centred in it."""
        origin, stop = max(0, start - _MARGIN), start + GENOME_CHUNK_SIZE
        planes = self.grid.genome.get_bit_planes(origin, stop + _MARGIN)
        c, g = planes.match_base("C"), planes.match_base("G")
        sites = planes.match_pattern(self.pattern, both_strands=True)
        usable = self._mask_usable(planes.gap, origin)
        rows = slice(*_find_overlapping(self.bins, start, stop))
        low, high = (np.clip(edges[rows], start, stop) - origin for edges in self.bins)
        values = np.zeros((len(_PER_BIN), len(low)))
        for row, plane in enumerate((usable, (c | g) & usable, c, g, sites)):
            values[row] = count_between(plane, low, high)
        _count_free_positions(
            sites, usable, len(self.pattern), self.placement_counts, low, high, values[-1]
        )

        near, first, last, far = find_first_rows(self.keys, [origin, start, stop, stop + _MARGIN])
        sites_before = compute_word_ranks(sites)
        steps = np.zeros(sites_before[-1] + 1, np.int32)
        content = _scan_fragments(
            self.keys[near:far],
            first - near,
            last - near,
            self.grid.offsets - origin,
            self.grid.lengths,
            origin,
            c,
            compute_word_ranks(c),
            g,
            compute_word_ranks(g),
            sites,
            sites_before,
            len(self.pattern),
            high,
            values[-2],
            steps,
        )
        site_ranks = sites_before[(start - origin) // WORD :][: GENOME_CHUNK_SIZE // WORD + 1]
        depth = np.cumsum(steps)[site_ranks[0] : site_ranks[-1]]
        depths = np.bincount(np.minimum(depth, DEPTH_CLASSES - 1), minlength=DEPTH_CLASSES)
        return rows, values, np.array(content), depths

    def _mask_usable(self, gap: Words, origin: int) -> Words:
        unusable, bases = gap.copy(), len(gap) * WORD
        rows = slice(*_find_overlapping(self.blacklisted, origin, origin + bases))
        set_between(
            unusable, *(np.clip(edges[rows] - origin, 0, bases) for edges in self.blacklisted)
        )
        return np.invert(unusable, out=unusable)


def _find_overlapping(spans: Spans, start: int | Ints, stop: int | Ints) -> tuple[Ints, Ints]:
    first = np.searchsorted(spans.end, start, side="right")
    return np.asarray(first), np.asarray(np.searchsorted(spans.start, stop))


@kernel
def _scan_fragments(
    keys: In[np.int64],
    first: int,
    stop: int,
    offsets: In[np.int64],
    lengths: In[np.int64],
    origin: int,
    c: In[np.uint64],
    c_before: In[np.int64],
    g: In[np.uint64],
    g_before: In[np.int64],
    sites: In[np.uint64],
    sites_before: In[np.int64],
    width: int,
    bin_ends: In[np.int64],
    free: Out[np.float64],
    steps: Out[np.int32],
) -> tuple[int, int, int, int]:
    """Return the `BaseCounts` of rows `first` to `stop`. All rows mark their sites in `steps`."""
    bases = c_count = g_count = site_count = contig = current_bin = 0
    limit = len(sites) * WORD - 1
    for row in range(len(keys)):
        center = (keys[row] >> POSITION_SHIFT) - origin
        while center >= offsets[contig] + lengths[contig]:
            contig += 1
        start = decode_start(keys[row]) - origin
        end = min(start + decode_length(keys[row]), offsets[contig] + lengths[contig], limit)
        start = min(max(start, offsets[contig], 0), end)
        first_site = compute_rank(sites, sites_before, start)
        stop_site = compute_rank(sites, sites_before, max(start, end - width + 1))
        steps[first_site] += 1
        steps[stop_site] -= 1
        if first <= row < stop:
            while center >= bin_ends[current_bin]:
                current_bin += 1
            free[current_bin] += first_site == stop_site
            bases += end - start
            c_count += compute_rank(c, c_before, end) - compute_rank(c, c_before, start)
            g_count += compute_rank(g, g_before, end) - compute_rank(g, g_before, start)
            site_count += stop_site - first_site
    return bases, c_count, g_count, site_count


@kernel
def _count_free_positions(
    sites: In[np.uint64],
    usable: In[np.uint64],
    width: int,
    placement_counts: In[np.float64],
    bin_starts: In[np.int64],
    bin_ends: In[np.int64],
    positions: Out[np.float64],
) -> None:
    """Assign each gap between sites or unusable bases to the bin of its midpoint."""
    start = current_bin = 0
    for index in range(len(sites)):
        if not usable[index] and start == index * WORD:
            start += WORD
            continue
        word = sites[index] | ~usable[index]
        while word:
            below = word - np.uint64(1)
            stop = index * WORD + count_set_bits(below & ~word)
            is_usable = usable[index] & word & ~below != 0
            # A fragment may overlap a site, as long as it does not contain all of it.
            gap_length = stop - start + is_usable * (width - 1)
            middle = (start + stop) >> 1
            while middle >= bin_ends[current_bin] and current_bin + 1 < len(bin_ends):
                current_bin += 1
            if bin_starts[current_bin] <= middle < bin_ends[current_bin]:
                beyond = max(0, gap_length - len(placement_counts) + 1)
                positions[current_bin] += placement_counts[gap_length - beyond] + beyond
            start = stop + 1
            word &= below
