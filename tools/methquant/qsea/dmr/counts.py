"""Observed and expected counts of the samples that a test compares."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from methquant.core.intervals import Intervals
from methquant.core.parallel import map_in_threads, split_rows
from methquant.core.typing import Bools, Floats, Ints
from methquant.qsea.profiles import Profiles
from methquant.qsea.study import Study

MIN_READS = 10  # In all samples together, as in the paper.
LEVEL_EDGES = np.array([0.25, 0.6])  # Between unmethylated, intermediate and methylated.
_CACHED_CELLS, _MIN_CHUNK_ROWS = 1 << 16, 256


@dataclass(frozen=True)
class CountChunk:
    """Samples × windows, with `counts` expected to be `background + gain * level`.

    All three are 0 in a window that lacks a factor in any sample. `density` holds each window's
    CpG density, and NaN in rows that sum many windows.
    """

    counts: Floats
    gain: Floats
    background: Floats
    density: Floats

    def __getitem__(self, windows: Bools) -> CountChunk:
        parts = (self.counts, self.gain, self.background)
        counts, gain, background = (np.compress(windows, part, axis=1) for part in parts)
        return CountChunk(counts, gain, background, self.density[windows])

    @classmethod
    def concatenate(cls, chunks: Sequence[CountChunk]) -> CountChunk:
        fields = zip(*((c.counts, c.gain, c.background, c.density) for c in chunks), strict=True)
        return cls(*map(np.hstack, fields))

    @cached_property
    def level(self) -> Floats:
        """The level of all samples pooled. Noise can take it beyond 1."""
        excess = self.counts.sum(axis=0) - self.background.sum(axis=0)
        return divide_safely(np.maximum(excess, 0), self.gain.sum(axis=0))


def divide_safely(numerator: Floats, denominator: Floats) -> Floats:
    """`numerator / denominator`, and 0 where both are 0."""
    return np.asarray(numerator / (denominator + 1e-100))


class DosageSegment(NamedTuple):
    """Rows [first, stop) in which each sample's expected counts are multiplied by `factors`."""

    first: int
    stop: int
    factors: Floats


class CountSignal:
    """Some samples of a study. Without `profiles` (ChIP-seq), levels are relative to the mean.

    `dosage_segments` holds the copy-number differences that `study.cnv` lacks.
    """

    def __init__(
        self,
        study: Study,
        profiles: Profiles | None,
        samples: Sequence[str],
        dosage_segments: Sequence[DosageSegment] = (),
    ) -> None:
        self.study, self.profiles, self.samples = study, profiles, samples
        self.dosage_segments = dosage_segments
        self.windows: Intervals = study.windows
        self.width = study.width
        self._columns = list(map(study.samples.index, samples))

    def read_chunk(self, rows: slice) -> CountChunk:
        study, columns, density = self.study, self._columns, self.study.density[rows]
        counts = study.counts[rows].T[columns].astype(float)
        gain = study.compute_exposure(rows).T[columns]
        for first, stop, factors in self.dosage_segments:
            if first < rows.stop and stop > rows.start:
                gain[:, max(first - rows.start, 0) : stop - rows.start] *= factors[:, None]
        background = np.zeros(gain.shape)
        if self.profiles is not None:
            background = gain * study.offsets[columns, None]
            gain *= self.profiles.evaluate_curve(density).T[columns]
        missing = np.flatnonzero(~np.isfinite(gain.sum(axis=0) + background.sum(axis=0)))
        counts[:, missing] = gain[:, missing] = background[:, missing] = 0
        chunk = CountChunk(counts, gain, background, np.nan_to_num(density))
        return replace(chunk, gain=gain * chunk.level) if self.profiles is None else chunk

    def chunks(self) -> list[slice]:
        return self.study.chunks()

    def map_chunks[Result](
        self, function: Callable[[slice, CountChunk], Result], overlap: int = 0
    ) -> Iterator[tuple[slice, Result]]:
        """Call `function(rows, chunk)` along the genome, on chunks that fit the CPU's cache.

        Each chunk extends `overlap` windows beyond its `rows`, if there are that many.
        """
        step = max(_MIN_CHUNK_ROWS, _CACHED_CELLS // len(self.samples))

        def process_row_group(group: slice) -> list[tuple[slice, Result]]:
            results = []
            for part in split_rows(group.stop - group.start, cells=step):
                rows = slice(group.start + part.start, group.start + part.stop)
                chunk = self.read_chunk(slice(rows.start, rows.stop + overlap))
                results.append((rows, function(rows, chunk)))
            return results

        for results in map_in_threads(process_row_group, self.chunks()):
            yield from results


def classify_levels(levels: Floats) -> Ints:
    """The index of each level's class among `LEVEL_EDGES`."""
    return np.asarray((levels > LEVEL_EDGES[0]).astype(np.int64) + (levels > LEVEL_EDGES[1]))
