"""Sites pooled into regions, and samples into groups, before the levels are constrained.

A site has the same weight in every library of a sample. Summed counts would weight it by each
library's own depth, and differences in depth would be read as 5hmC (Simpson's paradox).
"""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from methquant.core.contigs import require_shared_contigs
from methquant.core.errors import InputError
from methquant.core.intervals import Intervals
from methquant.core.jit import kernel
from methquant.core.parallel import split_rows
from methquant.core.typing import Floats, In, In2, Ints, Out3
from methquant.oxbs.chunks import Chunk, Sample, concatenate_intervals
from methquant.oxbs.estimation.mle import solve_closed_form
from methquant.oxbs.sequencing.calls import CHUNK_ROWS
from methquant.oxbs.signal import AssaySignal

log = logging.getLogger(__name__)

# Sites weigh the same from this harmonic mean depth on, and below it in proportion to depth.
FULL_WEIGHT_DEPTH = 5
# The sums of one library over sites of weight w, depth n and beta value p.
_WEIGHT, _BETA, _INVERSE_DEPTH, _VARIANCE, _UNCONVERTED, _DEPTH = range(6)
SUM_COUNT = 6


@dataclass(frozen=True)
class Regions:
    """Regions to pool sites in. They may overlap. `source` names them in messages."""

    intervals: Intervals
    names: Sequence[str] | None = None
    source: object = "the table of regions"

    def select_contigs(self, contigs: tuple[str, ...]) -> Regions:
        """Return the regions on `contigs`, and warn about the others."""
        require_shared_contigs(self.source, self.intervals.contigs, contigs)
        intervals = self.intervals.reindex_contigs(contigs)
        if not (keep_mask := intervals.contig >= 0).all():
            dropped = (~keep_mask).sum()
            log.warning("%s: left out %d regions on contigs without data", self.source, dropped)
        names = None if self.names is None else list(compress(self.names, keep_mask))
        return Regions(intervals[keep_mask], names, self.source)


def sum_sites(signal: AssaySignal, groups: Ints, group_count: int, *, is_array: bool) -> Floats:
    """Return groups × assays × `SUM_COUNT` sums over the sites that all assays cover.

    `groups` holds each site's group index. Probes weigh the same, whatever their intensity.
    """
    sums = np.zeros((group_count, len(signal.beta), SUM_COUNT))
    total = np.sign(signal.total) if is_array else signal.total
    _accumulate_sites(signal.beta, total, groups, sums)
    return sums


@kernel
def _accumulate_sites(
    beta: In2[np.float64], total: In2[np.float64], groups: In[np.int64], sums: Out3[np.float64]
) -> None:
    inverse_depths = np.empty(len(beta))
    for i in range(len(groups)):
        is_shared, inverse_sum = True, 0.0
        for k in range(len(beta)):
            is_shared &= total[k, i] > 0 and beta[k, i] == beta[k, i]
            inverse_depths[k] = 1 / total[k, i]
            inverse_sum += inverse_depths[k]
        if not is_shared:
            continue
        weight, group = min(len(beta) / (FULL_WEIGHT_DEPTH * inverse_sum), 1.0), groups[i]
        for k in range(len(beta)):
            p, inverse_depth = beta[k, i], inverse_depths[k]
            scale = weight * weight * inverse_depth
            sums[group, k, _WEIGHT] += weight
            sums[group, k, _BETA] += weight * p
            sums[group, k, _INVERSE_DEPTH] += scale
            # This estimate of p(1 − p) is unbiased at 0.5, and too high elsewhere.
            sums[group, k, _VARIANCE] += scale * (p * (1 - p) + 0.25 * inverse_depth)
            sums[group, k, _UNCONVERTED] += p * total[k, i]
            sums[group, k, _DEPTH] += total[k, i]


def compute_pooled_signal(sums: Floats, *, is_array: bool) -> AssaySignal:
    """Return each group's weighted mean beta value and its effective depth.

    That is the depth at which one binomial count would be as precise; for arrays, the number of
    probes. It is at least Kish's effective size, which is exact for sites of equal level.
    """
    weight, weighted_beta, inverse_depth, variance, _, depth = sums.T
    with np.errstate(invalid="ignore", divide="ignore"):
        beta = np.clip(weighted_beta / weight, 0, 1)
        effective_depth = weight**2 * np.maximum(1 / inverse_depth, beta * (1 - beta) / variance)
    return AssaySignal(beta, depth if is_array else np.where(depth > 0, effective_depth, 0))


def pool_windows(
    chunks: Iterable[Chunk], samples: Sequence[Sample], width: int, *, is_array: bool
) -> Iterator[Chunk]:
    """Yield a row for each window that holds the first base of a site."""
    pending: list[tuple[Intervals, Floats, Ints]] = []

    def merge_pending() -> tuple[Intervals, Floats, Ints]:
        windows, sums, site_counts = zip(*pending, strict=True)
        merged, first_rows = _find_windows(concatenate_intervals(windows), width)
        return (
            merged,
            np.add.reduceat(np.concatenate(sums), first_rows),
            np.add.reduceat(np.concatenate(site_counts), first_rows),
        )

    for chunk in map(Chunk.drop_controls, chunks):
        assert chunk.loci is not None
        windows, first_rows = _find_windows(chunk.loci, width)
        site_counts = np.diff(first_rows, append=len(chunk))
        groups = np.repeat(np.arange(len(windows)), site_counts)
        sums = _sum_samples(chunk, samples, groups, len(windows), is_array)
        pending.append((windows, sums, site_counts))
        if sum(len(part[0]) for part in pending) > CHUNK_ROWS // max(1, len(samples) // 16):
            windows, sums, site_counts = merge_pending()
            yield _build_chunk(windows[:-1], sums[:-1], site_counts[:-1], is_array)
            pending = [(windows[-1:], sums[-1:], site_counts[-1:])]  # The next chunk may extend it.
    yield _build_chunk(*merge_pending(), is_array)


def pool_regions(
    chunks: Iterable[Chunk], samples: Sequence[Sample], regions: Regions, *, is_array: bool
) -> Iterator[Chunk]:
    """Yield a row for each of `regions` in sorted order. They must use the sites' contigs."""
    order = regions.intervals.get_sort_order()
    intervals = regions.intervals[order]
    starts, ends = map(intervals.encode_positions, (intervals.start, intervals.end))
    sums = np.zeros((len(intervals), samples[-1].libraries.stop, SUM_COUNT))
    site_counts = np.zeros(len(intervals), np.int64)
    for chunk in filter(len, map(Chunk.drop_controls, chunks)):
        assert chunk.loci is not None
        keys = chunk.loci.encode_positions(chunk.loci.start)
        overlapping = np.flatnonzero((starts <= keys[-1]) & (ends > keys[0]))
        bounds = np.searchsorted(keys, (starts[overlapping], ends[overlapping]))
        # Sites between two consecutive bounds form a group, and a region is a run of groups.
        edges, (first, stop) = np.unique(bounds, return_inverse=True)
        groups = np.searchsorted(edges, np.arange(len(chunk)), side="right")
        cumulative = _sum_samples(chunk, samples, groups, len(edges) + 1, is_array).cumsum(axis=0)
        sums[overlapping] += cumulative[stop] - cumulative[first]
        site_counts[overlapping] += bounds[1] - bounds[0]
    if not site_counts.any():
        raise InputError("no site lies in any of `regions`; use a file for the same genome build")
    pooled = _build_chunk(intervals, sums, site_counts, is_array)
    if regions.names is not None:
        pooled.labels["name"] = np.array(regions.names, object)[order]
    yield from (pooled[rows] for rows in split_rows(len(pooled), cells=CHUNK_ROWS))


def constrain_group_levels(levels: Floats) -> Floats:
    """Return marks × sites: a mean of unconstrained `levels`, constrained as oxBS-MLE does."""
    mc, hmc = levels
    constrained, ones = np.empty(levels.shape), np.ones(len(mc))
    solve_closed_form(np.clip(mc + hmc, 0, 1), np.clip(mc, 0, 1), ones, ones, *constrained)
    return np.where(np.isnan(constrained), levels.clip(0, 1), constrained)


def _sum_samples(
    chunk: Chunk, samples: Sequence[Sample], groups: Ints, group_count: int, is_array: bool
) -> Floats:
    signals = map(chunk.get_signal, samples)
    return np.hstack([sum_sites(s, groups, group_count, is_array=is_array) for s in signals])


def _find_windows(sites: Intervals, width: int) -> tuple[Intervals, Ints]:
    """Return the windows that hold `sites`, and the index of the first site in each."""
    start = sites.start // width * width
    first = np.flatnonzero(np.diff(sites.encode_positions(start), prepend=-1))
    return Intervals(sites.contigs, sites.contig[first], start[first], start[first] + width), first


def _build_chunk(regions: Intervals, sums: Floats, site_counts: Ints, is_array: bool) -> Chunk:
    signal = compute_pooled_signal(sums, is_array=is_array)
    raw_counts = None if is_array else np.rint(sums.T[_UNCONVERTED:]).astype(np.int64)
    unconverted = np.nan_to_num(signal.beta) * signal.total
    return Chunk(regions, unconverted, signal.total, {"sites": site_counts}, raw_counts)
