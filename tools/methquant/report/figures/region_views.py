"""The values along regions of the genome, binned to what a figure can show."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from methquant.core.errors import InputError
from methquant.core.intervals import Intervals
from methquant.core.typing import Floats
from methquant.features.overlaps import OverlapIndex
from methquant.io.stage_files.base import StageFile
from methquant.results.colors import CATEGORY_COLORS
from methquant.results.columns import ResultColumn, iter_interval_chunks
from methquant.results.comparison import ComparisonResult
from methquant.results.result_set import Results
from methquant.results.values import (
    build_group_columns,
    build_sample_columns,
    list_available_values,
)
from methquant.stats.region_sums import RegionSums

SHOWN_VALUES = ("beta", "nrpkm", "5mc", "5hmc")
_MAX_POINTS, MAX_SAMPLES = 300, 40


@dataclass(frozen=True)
class Profile:
    """One value at `positions`, for the samples that are drawn and each group of several."""

    value: str
    positions: Floats
    samples: Mapping[str, Floats]
    groups: Mapping[str, Floats]

    def get_curves(self, values: Mapping[str, Floats]) -> dict[str, tuple[Floats, Floats]]:
        return {name: (self.positions, y) for name, y in values.items()}


@dataclass(frozen=True)
class View:
    """`span` is one interval, and `calls` holds the start, end and change of called regions."""

    title: str
    span: Intervals
    profiles: Sequence[Profile]
    calls: Sequence[tuple[int, int, float]]

    def trim_flanks(self) -> View:
        """Return the view without flanks that are mostly empty, such as those of an amplicon."""
        span, positions = self.span, self.profiles[0].positions
        if len(positions) < 2 or 2 * np.ptp(positions) > span.end[0] - span.start[0]:
            return self
        margin = np.ptp(positions) / 10 + 2
        start, end = np.array([[positions[0] - margin], [positions[-1] + margin]], np.int64)
        return replace(self, span=Intervals(span.contigs, span.contig, start, end))


def select_view_file(results: Results) -> StageFile:
    """The file whose loci a view is of."""
    for file in (results.methylation, results.counts, results.levels):
        if file is not None:
            return file
    raise InputError("`result` holds nothing to draw; give counts or levels")


def build_region_views(
    results: Results,
    spans: Intervals,
    titles: Sequence[str],
    comparisons: Sequence[ComparisonResult],
) -> list[View]:
    """A view of each span, with the usable samples and the calls of these comparisons."""
    calls: list[list[tuple[int, int, float]]] = [[] for _ in titles]
    for comparison in comparisons:
        if comparison.regions is not None:
            called = Intervals.from_frame(comparison.regions)
            change = comparison.get_effects(comparison.regions)
            for span, call in zip(*OverlapIndex(called).find_pairs(spans), strict=True):
                calls[span].append((called.start[call], called.end[call], change[call]))
    profiles = _build_profiles(
        results, spans, list(results.samples.index[results.samples["usable"]])
    )
    return [View(title, spans[i : i + 1], profiles[i], calls[i]) for i, title in enumerate(titles)]


def _build_profiles(
    results: Results, spans: Intervals, samples: Sequence[str]
) -> list[list[Profile]]:
    """For each span, a profile of each value that the results hold."""
    profiles: list[list[Profile]] = [[] for _ in range(len(spans))]
    if not samples:
        return profiles
    groups = results.samples.loc[list(samples), "group"]
    with_groups = 1 < groups.nunique() <= len(CATEGORY_COLORS) and groups.duplicated().any()
    # Beside the groups' lines, more of the samples' would only blur into a band.
    by_group = list(groups.sort_values(kind="stable").index)
    drawn = set(by_group[:: -(-len(samples) // MAX_SAMPLES)] if with_groups else samples)
    located: dict[StageFile, list[_Located]] = {}
    for value in (value for value in SHOWN_VALUES if value in list_available_values(results)):
        sample_columns = build_sample_columns(results, value, [s for s in samples if s in drawn])
        means = build_group_columns(results, value, samples) if with_groups else []
        if (file := sample_columns[0].file) not in located:
            located[file] = _locate_spans(file, spans)
        for span_profiles, (bins, read_values) in zip(profiles, located[file], strict=True):
            values = (
                {c.label: read_values(c) for c in columns} for columns in (sample_columns, means)
            )
            span_profiles.append(Profile(value, (bins.start + bins.end) / 2, *values))
    return profiles


_Located = tuple[Intervals, Callable[[ResultColumn], Floats]]
_Chunks = list[tuple[slice, Intervals]]


def _locate_spans(file: StageFile, spans: Intervals) -> list[_Located]:
    chunks_by_span: list[_Chunks] = [[] for _ in range(len(spans))]
    for rows, loci in iter_interval_chunks(file):
        span, locus = OverlapIndex(loci).find_pairs(spans)
        for index in np.unique(span):
            first, stop = int(locus[span == index].min()), int(locus[span == index].max()) + 1
            span_loci = loci[np.arange(first, stop)]  # A copy, so that the chunk is freed.
            chunks_by_span[index].append((slice(rows.start + first, rows.start + stop), span_loci))
    return [
        _select_points(file, spans[i : i + 1], chunks) for i, chunks in enumerate(chunks_by_span)
    ]


def _select_points(file: StageFile, span: Intervals, chunks: _Chunks) -> _Located:
    """Return the file's loci in the span, or equal bins where those are too many."""
    if not chunks:
        return span[:0], lambda _: np.empty(0)
    rows = slice(chunks[0][0].start, chunks[-1][0].stop)
    if rows.stop - rows.start <= _MAX_POINTS:
        return file.read_intervals(rows), lambda column: column.read(rows)
    bins = span.split_into_bins(-(-int(span.end[0] - span.start[0]) // _MAX_POINTS), tails=True)
    sums = RegionSums(bins, chunks)
    return bins, lambda column: column.pool(sums)
