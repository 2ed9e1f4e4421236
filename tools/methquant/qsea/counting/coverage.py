"""Window counts from coverage tracks, for libraries whose reads are not available."""

import itertools
import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from methquant.core.errors import InputError
from methquant.core.intervals import Intervals
from methquant.core.jit import kernel
from methquant.core.typing import Floats, In, Ints, Out
from methquant.qsea.counting.fragments import FILTER_REASONS
from methquant.qsea.counting.grid import Grid, raise_if_mostly_excluded
from methquant.qsea.counting.metrics import SINGLE_END_SD
from methquant.qsea.counting.sources import Coverage, CoverageSource
from methquant.qsea.library import CountResult
from methquant.settings.count import CountSettings

log = logging.getLogger(__name__)

MIN_BIN_WIDTH = 10  # A track with narrower steps holds depths.
_MIN_REGULAR_FRACTION = 0.9  # The last bin of a contig or region may be partial.


class _Sums(NamedTuple):
    """Sums of value × bases, or of fragments. `by_contig_class` is indexed as below."""

    windows: Floats
    bins: Floats
    blacklist: Floats
    by_contig_class: Floats


_SELECTED, _OTHER, _EXCLUDED_BY_DEFAULT = range(3)


class _TrackLayout(NamedTuple):
    """`bin_width` is 1 for a track without regular bins. `is_point_sampled`: 1 base per bin."""

    bin_width: int
    is_point_sampled: bool
    has_counts: bool


def count_coverage(
    sources: Sequence[CoverageSource], grid: Grid, settings: CountSettings
) -> CountResult:
    """Convert tracks of counts or of depths to fragments per window."""
    name, length = sources[0].name, settings.fragment_length
    if length is None:
        raise InputError(
            f"{name} is a coverage track, which does not state the length of its fragments; give "
            "`fragment_length`, or a fragment_length column in the sample sheet"
        )
    per_source = (_count_track(source, grid, settings, length) for source in sources)
    sums = _Sums(*(np.sum(parts, axis=0) for parts in zip(*per_source, strict=True)))
    selected, other, excluded = sums.by_contig_class
    if selected + other + excluded > np.iinfo(np.int32).max:
        raise InputError(f"{name} has values too large for a depth; give raw coverage")
    raise_if_mostly_excluded(name, excluded, selected)
    counts = _round_keeping_total(sums.windows)
    blacklisted_count = round(sums.blacklist.sum())
    filter_counts = dict.fromkeys(FILTER_REASONS, 0) | {
        "other_contig": round(other + excluded),
        "blacklisted": blacklisted_count,
        "outside_windows": max(0, round(selected - sums.windows.sum() - blacklisted_count)),
        "counted": int(counts.sum()),
    }
    stats = {
        "fragment_length": float(length),
        "fragment_sd": SINGLE_END_SD * length,
        "length_source": "given",
    }
    bin_counts = {"fragments": np.rint(sums.bins).astype(np.int64)}
    return CountResult(counts, bin_counts, filter_counts, stats, {})


def _round_keeping_total(values: Floats) -> Ints:
    """Round the running sum, so that sparse tracks do not lose their values below 0.5."""
    return np.diff(np.floor(np.cumsum(values) + 0.5), prepend=0).astype(np.int32)


def _count_track(
    source: CoverageSource, grid: Grid, settings: CountSettings, fragment_length: int
) -> _Sums:
    sums = _Sums(*(np.zeros(size) for size in (grid.size, len(grid.bins), len(grid.blacklist), 3)))
    chunks = (_drop_zeros(source.name, chunk, grid) for chunk in source.chunks)
    chunks = (chunk for chunk in chunks if len(chunk.values))
    if (first := next(chunks, None)) is None:
        return sums
    layout = _detect_layout(source.name, first.intervals, grid, settings)
    log.info(
        "%s is read as %s",
        source.name,
        f"counts per {layout.bin_width} bases" if layout.has_counts else "depth",
    )
    windows, bins, blacklist = map(grid.to_spans, (grid.build_windows(), grid.bins, grid.blacklist))
    for intervals, values in itertools.chain([first], chunks):
        if settings.coverage_values == "auto":
            _require_integers(source.name, values)
        contig = grid.locate_contigs(intervals.contigs)[intervals.contig]
        start = intervals.start
        end = start + layout.bin_width if layout.is_point_sampled else intervals.end
        # The last step of a wig file may overhang its contig.
        end = np.where(contig < 0, end, np.minimum(end, grid.lengths[contig]))
        per_base = values / _compute_divisors(layout, end - start, fragment_length)
        is_excluded = grid.mask_excluded_by_default(intervals.contigs)[intervals.contig]
        contig_class = np.select(
            [contig >= 0, is_excluded], [_SELECTED, _EXCLUDED_BY_DEFAULT], _OTHER
        )
        sums.by_contig_class[:] += np.bincount(contig_class, per_base * (end - start), 3)
        rows = contig >= 0
        offsets = grid.offsets[contig[rows]]
        for targets, totals in zip((windows, bins, blacklist), sums, strict=False):
            _add_overlaps(
                start[rows] + offsets, end[rows] + offsets, per_base[rows], *targets, totals
            )
    _add_overlaps(*blacklist, -sums.blacklist / (blacklist.end - blacklist.start), *bins, sums.bins)
    np.maximum(sums.bins, 0, out=sums.bins)
    return sums


def _compute_divisors(layout: _TrackLayout, widths: Ints, fragment_length: int) -> Ints | int:
    """Return what converts each row's value to fragments per base."""
    if not layout.has_counts:
        return fragment_length
    if layout.bin_width < MIN_BIN_WIDTH:
        return np.maximum(1, widths)
    # A row may be a partial bin, or several adjacent bins of equal count.
    return np.clip(widths, 1, layout.bin_width)


def _drop_zeros(name: str, chunk: Coverage, grid: Grid) -> Coverage:
    intervals, values = chunk
    contig = grid.locate_contigs(intervals.contigs)[intervals.contig]
    grid.raise_if_overhanging(name, contig, intervals.start)
    return Coverage(intervals[values > 0], values[values > 0])


def _require_integers(name: str, values: Floats) -> None:
    if len(rows := np.flatnonzero(values != np.rint(values))):
        raise InputError(
            f"{name} has fractional values such as {values[rows[0]]:g}, so it may be scaled (CPM, "
            "RPKM); give an unscaled track, or `coverage_values` depth if these are mean depths"
        )


def _detect_layout(
    name: str, intervals: Intervals, grid: Grid, settings: CountSettings
) -> _TrackLayout:
    contig = grid.locate_contigs(intervals.contigs)[intervals.contig]
    is_complete = (contig < 0) | (intervals.end < grid.lengths[contig])
    complete = intervals[is_complete] if is_complete.any() else intervals
    bin_width, is_point_sampled = _detect_bin_width(complete)
    if settings.coverage_values != "auto":
        return _TrackLayout(bin_width, is_point_sampled, settings.coverage_values == "counts")
    if bin_width >= MIN_BIN_WIDTH and bin_width != grid.width:
        raise InputError(
            f"{name} has a value per {bin_width} bases, which may be a fragment count or a depth; "
            f"give `coverage_values` counts or depth, or `window` {bin_width} to use these bins"
        )
    return _TrackLayout(bin_width, is_point_sampled, bin_width == grid.width)


def _detect_bin_width(intervals: Intervals) -> tuple[int, bool]:
    """Return the width of the track's bins, and whether each is given as its first base only."""
    widths = intervals.end - intervals.start
    steps = np.diff(intervals.start)[intervals.contig[1:] == intervals.contig[:-1]]
    if (widths == 1).all() and (step := int(np.gcd.reduce(steps))) >= MIN_BIN_WIDTH:
        return step, True
    if (edge_divisor := int(np.gcd.reduce(np.r_[intervals.start, intervals.end]))) > 1:
        return edge_divisor, False
    values, counts = np.unique(widths, return_counts=True)
    modal_width = max(1, int(values[counts.argmax()]))
    is_regular = np.mean(widths % modal_width == 0) >= _MIN_REGULAR_FRACTION
    is_tiled = np.mean(np.r_[steps % modal_width == 0, False]) > 0.5
    return modal_width if is_regular and is_tiled else 1, False


@kernel
def _add_overlaps(
    start: In[np.int64],
    end: In[np.int64],
    values: In[np.float64],
    target_starts: In[np.int64],
    target_ends: In[np.int64],
    totals: Out[np.float64],
) -> None:
    """Add each value, times the length of the overlap, to the sorted targets that it overlaps."""
    target = 0
    for row in range(len(start)):
        is_behind = target > 0 and target_ends[target - 1] > start[row]
        if is_behind or (target < len(totals) and target_ends[target] <= start[row]):
            target, upper = 0, len(totals)
            while target < upper:
                middle = (target + upper) >> 1
                if target_ends[middle] <= start[row]:
                    target = middle + 1
                else:
                    upper = middle
        for index in range(target, len(totals)):
            if target_starts[index] >= end[row]:
                break
            overlap = min(end[row], target_ends[index]) - max(start[row], target_starts[index])
            totals[index] += values[row] * overlap
