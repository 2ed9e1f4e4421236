"""A mammal-like contig: CpG-poor sequence, islands and gaps, and its normal methylation."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from methquant.core.errors import InputError
from methquant.core.jit import kernel
from methquant.core.typing import Floats, In, Ints, Out

_STEP = 50  # Bases that share one composition.
_ISLAND_SPACING = 30_000
_MAX_CPG_DISTANCE = 2000  # Longer distances in a real methylome are missing data, and are cut.
_ISLAND_CPGS, _ISLAND_SPAN = 25, 400  # An island has this many CpGs within this many bases.


@dataclass(frozen=True)
class Contig:
    """`islands` and `gaps` are rows of (start, end). `logits` has one value for each of `cpgs`."""

    name: str
    sequence: NDArray[np.uint8]  # ASCII.
    cpgs: Ints
    logits: Floats
    islands: Ints
    gaps: Ints


def simulate_patch_noise(
    rng: np.random.Generator, positions: Ints, length: int, patch: float
) -> Floats:
    """Standard normal noise that is constant over patches of random size, `patch` on average."""
    edges = np.sort(rng.integers(0, length, int(length / patch)))
    values = rng.standard_normal(len(edges) + 1)
    return np.repeat(values, np.diff(np.r_[0, np.searchsorted(positions, edges), len(positions)]))


def sample_spans(rng: np.random.Generator, length: int, count: int, low: int, high: int) -> Ints:
    """Sorted, disjoint (start, end) rows of `low` to `high` bases: one in each equal segment."""
    segment_length = length // max(1, count)
    sizes = np.minimum(np.exp(rng.uniform(np.log(low), np.log(high), count)), segment_length)
    starts = np.arange(count) * segment_length + rng.random(count) * (segment_length - sizes)
    return np.column_stack([starts, starts + sizes]).astype(np.int64)


def assign_span_values(
    positions: Ints, spans: Ints, values: Floats | float, base: Floats
) -> Floats:
    """`base`, with each span's value at the sorted `positions` that lie inside it."""
    result = base.copy()
    bounds = np.searchsorted(positions, spans).tolist()
    for (first, stop), value in zip(bounds, np.broadcast_to(values, len(spans)), strict=True):
        result[first:stop] = value
    return result


def draw_contig(rng: np.random.Generator, name: str, length: int) -> Contig:
    gap = min(10_000, length // 100)
    gaps = np.array([[0, gap], [length // 2, length // 2 + gap]])
    islands = sample_spans(rng, length, length // _ISLAND_SPACING, 400, 2500)
    islands = islands[~((islands[:, :1] < gaps[:, 1]) & (islands[:, 1:] > gaps[:, 0])).any(axis=1)]
    steps = np.arange(0, length, _STEP)
    gc = (
        0.42
        + 0.035 * simulate_patch_noise(rng, steps, length, 200_000)
        + 0.04 * simulate_patch_noise(rng, steps, length, 600)
    )
    # The fraction of CpGs that have escaped deamination.
    survival = np.minimum(0.9, 0.17 * np.exp(0.8 * simulate_patch_noise(rng, steps, length, 900)))
    gc = assign_span_values(steps, islands, rng.uniform(0.56, 0.72, len(islands)), gc)
    survival = assign_span_values(steps, islands, rng.uniform(0.7, 1, len(islands)), survival)
    sequence = np.empty(length, np.uint8)
    _draw_bases(int(rng.integers(2**32)), gc, survival, sequence)
    for start, end in gaps:
        sequence[start:end] = ord("N")
    cpgs = np.flatnonzero((sequence[:-1] == ord("C")) & (sequence[1:] == ord("G")))
    return Contig(
        name, sequence, cpgs, _draw_normal_logits(rng, cpgs, islands, length), islands, gaps
    )


def _draw_normal_logits(rng: np.random.Generator, cpgs: Ints, islands: Ints, length: int) -> Floats:
    logits = (
        1.6
        + 0.6 * simulate_patch_noise(rng, cpgs, length, 50_000)
        + 0.7 * simulate_patch_noise(rng, cpgs, length, 1500)
    )
    enhancers = sample_spans(rng, length, length // 15_000, 300, 3000)
    logits = assign_span_values(cpgs, enhancers, rng.normal(-1.3, 1, len(enhancers)), logits)
    is_unmethylated = rng.random(len(islands)) < 0.7
    levels = np.where(is_unmethylated, -3.5, 2) + rng.normal(0, 0.6, len(islands))
    return assign_span_values(cpgs, islands, levels, logits) + rng.normal(0, 0.5, len(cpgs))


@dataclass(frozen=True)
class Methylome:
    """The CpGs of a real methylome on one axis, with the logits of their levels."""

    positions: Ints
    logits: Floats

    @classmethod
    def from_frame(cls, table: pd.DataFrame) -> Self:
        """From `chrom start level`. A row that directly follows another is its second strand."""
        table = table.dropna(subset="level").sort_values(["chrom", "start"])
        if len(table) < _ISLAND_CPGS or not table["level"].between(0, 1).all():
            raise InputError(f"`methylome` requires {_ISLAND_CPGS} CpGs with levels from 0 to 1")
        distances = np.abs(np.diff(table["start"], prepend=-_MAX_CPG_DISTANCE))
        is_cpg = distances > 1
        levels = np.clip(table["level"].to_numpy(float)[is_cpg], 0.02, 0.98)
        positions = np.cumsum(np.minimum(distances, _MAX_CPG_DISTANCE))[is_cpg]
        return cls(positions, np.log(levels / (1 - levels)))

    def build_contig(self, rng: np.random.Generator, name: str, offset: int, length: int) -> Contig:
        """Random sequence with the CpGs from `offset` on. The methylome repeats if too short."""
        period = int(self.positions[-1]) + 2
        cycles = np.arange(offset // period, (offset + length) // period + 1)
        positions = (self.positions + cycles[:, None] * period - offset).ravel()
        is_inside = (positions >= 0) & (positions < length - 1)
        cpgs, logits = positions[is_inside], np.tile(self.logits, len(cycles))[is_inside]

        sequence = np.empty(length, np.uint8)
        gc = np.full(length // _STEP + 1, 0.42)
        _draw_bases(int(rng.integers(2**32)), gc, np.zeros(len(gc)), sequence)
        sequence[cpgs], sequence[cpgs + 1] = ord("C"), ord("G")

        starts, ends = cpgs[: 1 - _ISLAND_CPGS], cpgs[_ISLAND_CPGS - 1 :] + 2
        starts, ends = starts[is_dense := ends - starts <= _ISLAND_SPAN], ends[is_dense]
        is_first = starts > np.r_[-1, ends[:-1]]
        islands = np.column_stack([starts[is_first], ends[np.roll(is_first, -1)]])
        return Contig(name, sequence, cpgs, logits, islands, np.empty((0, 2), np.int64))


@kernel
def _draw_bases(
    seed: int, gc: In[np.float64], survival: In[np.float64], bases: Out[np.uint8]
) -> None:
    np.random.seed(seed)  # noqa: NPY002 - numba's own generator, one per thread.
    after_c = False
    for position in range(len(bases)):
        half = gc[position // _STEP] / 2
        g = half * survival[position // _STEP] if after_c else half
        draw = np.random.random()  # noqa: NPY002
        after_c = draw < half
        bases[position] = (
            67 if after_c else 71 if draw < half + g else 65 if draw < 0.5 + half else 84
        )
