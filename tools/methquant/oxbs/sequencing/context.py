"""The sequence context of called positions in the reference, and the selection of calls."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from methquant.core.bitset import WORD
from methquant.core.contigs import normalize_contig_name
from methquant.core.errors import InputError
from methquant.core.genome import GENOME_CHUNK_SIZE, Genome
from methquant.core.intervals import Intervals
from methquant.core.jit import compiled_borrowing, kernel
from methquant.core.typing import Bools, In, Ints, Out
from methquant.oxbs.sequencing.accumulator import (
    MERGED,
    MINUS,
    MINUS_CPG,
    PLUS,
    PLUS_CPG,
    UNKNOWN,
    Rows,
)
from methquant.settings.calls import CallSettings

ABSENT = MERGED + 1  # In place of a site type: the genome lacks the contig.

# Whether a row of one site type (first index) can lie on a reference base of another.
IS_COMPATIBLE = np.zeros((MERGED + 1, ABSENT + 1), bool)
IS_COMPATIBLE[UNKNOWN, [PLUS, MINUS, PLUS_CPG, MINUS_CPG]] = True
IS_COMPATIBLE[np.ix_([PLUS, PLUS_CPG], [PLUS, PLUS_CPG])] = True
IS_COMPATIBLE[np.ix_([MINUS, MINUS_CPG], [MINUS, MINUS_CPG])] = True
IS_COMPATIBLE[MERGED, PLUS_CPG] = IS_COMPATIBLE[:, ABSENT] = True

_WITHOUT_CPG = np.array([UNKNOWN, PLUS, MINUS, PLUS, MINUS, MERGED], np.uint8)


class Bases(NamedTuple):
    """Bit planes of the genome's C and G on its axis, with one word of padding."""

    c: Ints
    g: Ints


class Reference:
    """An optional genome and controls. It indexes the contigs of calls in order of appearance.

    Calls at the `ignored` controls are dropped.
    """

    def __init__(
        self, genome: Genome | None, controls: Intervals | None, ignored: Intervals | None = None
    ) -> None:
        self.genome = genome
        self.names: list[str] = []
        self._indices: dict[str, int] = {}
        contigs = genome.contigs if genome else ()
        self._genome_lookup = {normalize_contig_name(name): i for i, name in enumerate(contigs)}
        self._genome_indices: list[int] = []
        chunk_count = genome.chunk_count if genome else 0
        self._is_loaded = np.zeros(chunk_count, bool)
        self._bases = Bases(*np.zeros((2, chunk_count * GENOME_CHUNK_SIZE // WORD + 1), np.uint64))
        self.control_contigs = controls.contigs if controls is not None else ()
        self.control_keys = self._encode_controls(controls)
        self.ignored_keys = self._encode_controls(ignored)

    def _encode_controls(self, controls: Intervals | None) -> Ints:
        """Encode the controls of one or two bases. Longer ones may be modified at CpGs alone."""
        if controls is None:
            return np.empty(0, np.int64)
        contig = self.get_contig_indices(controls.contigs)[controls.contig]
        sites = Intervals((), contig, controls.start, controls.end)
        sites = sites[np.isin(sites.end - sites.start, (1, 2))]
        return np.union1d(
            sites.encode_positions(sites.start), sites.encode_positions(sites.end - 1)
        )

    def get_contig_index(self, contig: str) -> int:
        """Return an index into `names`, one for `chr1` and `1`, with the genome's spelling."""
        name = normalize_contig_name(contig)
        index = self._indices.setdefault(name, len(self.names))
        if index == len(self.names):
            genome_index = self._genome_lookup.get(name, -1)
            self._genome_indices.append(genome_index)
            if self.genome and genome_index >= 0:
                contig = self.genome.contigs[genome_index]
            self.names.append(contig)
        return index

    def get_contig_indices(self, contigs: Sequence[str]) -> Ints:
        """Apply `get_contig_index` to each name."""
        return np.array([self.get_contig_index(contig) for contig in contigs], np.int32)

    def get_contig_spans(self) -> tuple[Ints, Ints]:
        """Return the offset on the genome's axis and the length of each of `names`, or -1."""
        index = np.array(self._genome_indices, np.int64)
        if self.genome is None:
            return index, index
        return np.append(self.genome.offsets, -1)[index], np.append(self.genome.lengths, -1)[index]

    def load_bases(self, axis: Ints | None = None) -> Bases:
        """Return the bit planes, loaded around these positions on the axis, or everywhere."""
        is_needed = np.full(len(self._is_loaded), axis is None)
        if axis is not None:
            for step in (-1, 1):
                is_needed[np.clip((axis + step) // GENOME_CHUNK_SIZE, 0, len(is_needed) - 1)] = True
        for index in np.flatnonzero(is_needed & ~self._is_loaded).tolist():
            assert self.genome is not None
            planes = self.genome.get_chunk(index)
            for plane, letter in zip(self._bases, "CG", strict=True):
                plane[index * GENOME_CHUNK_SIZE // WORD :][: len(planes.low)] = planes.match_base(
                    letter
                )
        self._is_loaded |= is_needed
        return self._bases

    def classify_cytosines(self, contig: Ints, position: Ints) -> Ints:
        """Return the site type of each position: UNKNOWN for no cytosine, or ABSENT."""
        site_types = np.full(len(position), ABSENT, np.uint8)
        if self.genome is not None:
            offset, length = (values[contig] for values in self.get_contig_spans())
            site_types[offset >= 0] = UNKNOWN
            is_inside = (position >= 0) & (position < length)
            axis = (offset + position)[is_inside]
            result = np.empty(len(axis), np.uint8)
            _classify_positions(*self.load_bases(axis), axis, result)
            site_types[is_inside] = result
        return site_types

    def require_inside(self, rows: Rows) -> None:
        """Raise `InputError` for a row beyond the end of its contig."""
        length = self.get_contig_spans()[1][rows.contig]
        if len(beyond := np.flatnonzero((length >= 0) & (rows.position >= length))):
            row = beyond[0]
            raise InputError(
                f"base {rows.position[row] + 1:,} of {self.names[rows.contig[row]]!r} lies beyond "
                f"its {length[row]:,} bases in the genome; give the build of the calls"
            )

    def is_control(self, keys: Ints) -> Bools:
        """Mark the keys that are control cytosines."""
        indices = np.searchsorted(self.control_keys, keys)
        return np.asarray(np.append(self.control_keys, -2)[indices] == keys)


def select_calls(
    rows: Rows, reference: Reference, settings: CallSettings, dropped: Counter[str]
) -> Rows:
    """Filter the rows, and set their site types from the genome, the controls and `settings`.

    Rows arrive with the types that their caller gave: PLUS and MINUS are known not to be CpGs.
    """
    if len(reference.ignored_keys):
        is_ignored = np.isin(rows.encode_keys(), reference.ignored_keys)
        dropped["ignored_control"] += int(np.count_nonzero(is_ignored))
        rows = rows.take_rows(~is_ignored)
    site_type = rows.site_type
    is_mismatch = np.zeros(len(site_type), bool)
    if reference.genome is not None:
        reference.require_inside(rows)
        reference_type = reference.classify_cytosines(rows.contig, rows.position)
        is_mismatch = ~IS_COMPATIBLE[site_type, reference_type]
        is_replaced = (reference_type != ABSENT) & (site_type != MERGED)
        site_type = np.where(is_replaced, reference_type, site_type)
    is_outside_cpg = ((site_type == PLUS) | (site_type == MINUS)) & ~is_mismatch
    is_outside_cpg &= not settings.all_contexts
    is_separate = np.full(len(site_type), settings.keep_strands)
    if len(reference.control_keys):
        keys = rows.encode_keys()
        is_control = reference.is_control(keys)
        partner_keys = keys + (site_type == PLUS_CPG) - (site_type == MINUS_CPG)
        is_separate |= is_control | reference.is_control(partner_keys)
        is_mismatch, is_outside_cpg = is_mismatch & ~is_control, is_outside_cpg & ~is_control
    if is_separate.any():
        site_type = np.where(is_separate, _WITHOUT_CPG[site_type], site_type)
    dropped["outside_cpg"] += int(np.count_nonzero(is_outside_cpg))
    dropped["not_in_genome"] += int(np.count_nonzero(is_mismatch))
    rows, drop_mask = rows._replace(site_type=site_type), is_mismatch | is_outside_cpg
    return rows.take_rows(~drop_mask) if drop_mask.any() else rows


@compiled_borrowing
def _test_bit(plane: In[np.uint64], position: int) -> bool:
    word = plane[position // WORD]
    return position >= 0 and bool((word >> np.uint64(position % WORD)) & np.uint64(1))


@compiled_borrowing
def classify_cytosine(c: In[np.uint64], g: In[np.uint64], position: int) -> int:
    """Return the site type of a `position`, which must lie on the axis."""
    if _test_bit(c, position):
        return PLUS_CPG if _test_bit(g, position + 1) else PLUS
    if _test_bit(g, position):
        return MINUS_CPG if _test_bit(c, position - 1) else MINUS
    return UNKNOWN


@kernel
def _classify_positions(
    c: In[np.uint64], g: In[np.uint64], axis: In[np.int64], site_types: Out[np.uint8]
) -> None:
    for row in range(len(axis)):
        site_types[row] = classify_cytosine(c, g, axis[row])
