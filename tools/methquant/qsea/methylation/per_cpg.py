"""Levels at single CpGs, from those of their window and its neighbours."""

import functools
from collections.abc import Iterator
from itertools import chain, pairwise

import numpy as np

from methquant.core.contigs import match_contigs
from methquant.core.errors import InputError
from methquant.core.genome import Genome
from methquant.core.intervals import Intervals
from methquant.core.parallel import split_row_groups
from methquant.core.typing import Floats, Ints
from methquant.qsea.methylation.estimate import LevelChunk, WindowPrior, iter_level_chunks
from methquant.qsea.model.posterior import NORMAL_QUANTILE
from methquant.qsea.profiles import Profiles
from methquant.qsea.study import Study

SITE_SD = 0.6  # Of a CpG's logit around its window's. A fragment's CpGs are captured together.


def cpg_level_chunks(
    study: Study, profiles: Profiles, genome: Genome, *, prior: WindowPrior | None = None
) -> Iterator[LevelChunk]:
    """The levels of each CpG whose C lies in a window, as intervals of two bases.

    Parameters
    ----------
    study, profiles, prior
        As for `estimate_methylation`.
    genome
        The reference, which gives the CpG positions.
    """
    indices = match_contigs(study.windows.contigs, genome.contigs)
    for contig, run in study.windows.iter_contigs():
        if indices[contig] >= 0 and study.windows.start[run][-1] >= genome.lengths[indices[contig]]:
            name = study.windows.contigs[contig]
            raise InputError(f"windows lie past the end of {name}; give the genome of the study")

    @functools.lru_cache(1)
    def get_sites(contig: int) -> Ints:
        return (
            genome.find_pattern(int(indices[contig])) if indices[contig] >= 0 else np.empty(0, int)
        )

    chunks = iter_level_chunks(study, profiles, prior=prior)
    if not profiles.published:
        chunks = map(_widen_intervals, chunks)
    for levels, inner_rows in _add_adjacent_rows(chunks):
        inner, rows, starts = levels.intervals[inner_rows], [], []
        for contig, run in inner.iter_contigs():
            first, stop = np.searchsorted(
                get_sites(contig), [inner.start[run][0], inner.end[run][-1]]
            )
            positions = get_sites(contig)[first:stop]
            row = run.start + np.searchsorted(inner.start[run], positions, side="right") - 1
            inside = positions < inner.end[row]
            rows.append(inner_rows.start + row[inside])
            starts.append(positions[inside])
        row, start = np.concatenate(rows), np.concatenate(starts)
        for part in split_row_groups(max(1, len(row)), len(levels.samples)):
            yield _interpolate_sites(levels, row[part], start[part])


def _widen_intervals(levels: LevelChunk) -> LevelChunk:
    """Add the variance between sites, `SITE_SD`², to both half-widths on the logit scale."""
    bounded = np.clip(levels.values[:3], 1e-4, 1 - 1e-4)
    logits = np.log(bounded / (1 - bounded))
    half_widths = np.hypot(logits[1:] - logits[0], NORMAL_QUANTILE * SITE_SD)
    half_widths[0] *= -1
    values = levels.values.copy()
    widened = 1 / (1 + np.exp(-logits[0] - half_widths))
    values[1:3] = np.where(
        values[1] == values[2], values[1:3], widened
    )  # An SssI control is exact.
    return LevelChunk(levels.intervals, levels.samples, values)


def _add_adjacent_rows(chunks: Iterator[LevelChunk]) -> Iterator[tuple[LevelChunk, slice]]:
    """Each chunk between its neighbours' nearest windows, and the slice of the chunk itself."""
    before = None
    for chunk, after in pairwise(chain(chunks, [None])):
        assert chunk is not None
        parts = [(before or chunk)[-1:], chunk, (after or chunk)[:1]]
        coordinates = zip(
            *((p.intervals.contig, p.intervals.start, p.intervals.end) for p in parts), strict=True
        )
        intervals = Intervals(chunk.intervals.contigs, *map(np.concatenate, coordinates))
        values = np.concatenate([part.values for part in parts], axis=2)
        yield LevelChunk(intervals, chunk.samples, values), slice(1, len(intervals) - 1)
        before = chunk


def _interpolate_sites(levels: LevelChunk, rows: Ints, starts: Ints) -> LevelChunk:
    """Along a slope through each window's value, which never passes a neighbour's.

    Joining the windows' centres would blur a second time what the model has already smoothed.
    """
    windows, center = levels.intervals, levels.values[:, :, rows]
    width = windows.end[rows] - windows.start[rows]

    def compute_slope(side: int) -> Floats:
        adjacent = (windows.contig[rows + side] == windows.contig[rows]) & (
            windows.start[rows + side] == windows.start[rows] + side * width
        )
        change: Floats = (levels.values[:, :, rows + side] - center) * adjacent * side
        return np.nan_to_num(change)

    before, after = compute_slope(-1), compute_slope(1)
    max_slope = 2 * np.minimum(np.abs(before), np.abs(after)) * (before * after > 0)
    offset = ((starts + 0.5 - windows.start[rows]) / width - 0.5).astype(np.float32)
    values = center + np.clip((before + after) / 2, -max_slope, max_slope) * offset
    np.minimum(values[1], values[0], out=values[1])
    np.maximum(values[2], values[0], out=values[2])
    sites = Intervals(windows.contigs, windows.contig[rows], starts, starts + 2)
    return LevelChunk(sites, levels.samples, values)
