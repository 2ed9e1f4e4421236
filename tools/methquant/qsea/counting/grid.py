"""The contigs, windows and coarse bins of a study, which do not depend on its reads."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from methquant.core.contigs import match_contigs, require_shared_contigs
from methquant.core.errors import InputError, OptionError, format_items
from methquant.core.genome import Genome
from methquant.core.intervals import Intervals
from methquant.core.typing import Bools, Ints
from methquant.qsea.counting.contig_selection import classify_spike_contigs, select_contigs
from methquant.qsea.counting.sources import Source
from methquant.settings.count import CountSettings

log = logging.getLogger(__name__)

MAX_WINDOWS = 400_000_000
MAX_BINS = 2_000_000

_BUILD_HINT = "give the genome build that the reads were aligned to"


class Spans(NamedTuple):
    """Sorted intervals that do not overlap, on the genome's axis."""

    start: Ints
    end: Ints


class Grid:
    """`contigs` are the selected ones, in the genome's order; all intervals index them.

    `runs` are the maximal runs of adjacent windows, which are far fewer than the windows.
    """

    def __init__(
        self,
        genome: Genome,
        settings: CountSettings,
        regions: Intervals | None = None,
        blacklist: Intervals | None = None,
    ) -> None:
        self.genome = genome
        self.width = settings.window
        self._settings = settings
        self._selected = np.flatnonzero(select_contigs(genome.contigs, genome.lengths, settings))
        self._is_selection_explicit = settings.contigs is not None or regions is not None
        self.contigs = tuple(genome.contigs[index] for index in self._selected)
        self.lengths = genome.lengths[self._selected]
        self.offsets = genome.offsets[self._selected]
        indices = np.arange(len(self.contigs), dtype=np.int32)
        contig_spans = Intervals(self.contigs, indices, np.zeros_like(self.lengths), self.lengths)
        self.blacklist = contig_spans[:0]
        if blacklist is not None:
            self.blacklist = self._clip_intervals(blacklist, "`blacklist`")
        targets = contig_spans if regions is None else self._clip_intervals(regions, "`regions`")
        self.runs = self._build_runs(targets)
        self.size = int((self.runs.end - self.runs.start).sum()) // self.width
        if not self.size:
            raise OptionError(
                f"no window of {self.width} bases fits the selected contigs and regions, outside "
                "the blacklist; choose a smaller `window`"
            )
        if self.size > MAX_WINDOWS:
            raise OptionError(f"`window` gives over {MAX_WINDOWS:,} windows; choose a wider one")
        if self.lengths.sum() // settings.cnv_window > MAX_BINS:
            raise OptionError(f"`cnv_window` gives over {MAX_BINS:,} bins; choose a wider one")
        self.bins = contig_spans.split_into_bins(settings.cnv_window, tails=True)

    def build_windows(self) -> Intervals:
        """Return all windows, sorted."""
        return self.runs.split_into_bins(self.width, tails=False)

    def to_spans(self, intervals: Intervals) -> Spans:
        """Convert intervals on the selected contigs to positions on the genome's axis."""
        offsets = self.offsets[intervals.contig]
        return Spans(offsets + intervals.start, offsets + intervals.end)

    def locate_contigs(self, contigs: Sequence[str]) -> Ints:
        """Return each name's index among the selected contigs, or -1."""
        rank = np.full(len(self.genome.contigs) + 1, -1)
        rank[self._selected] = np.arange(len(self._selected))
        return rank[match_contigs(contigs, self.genome.contigs)]

    def mask_excluded_by_default(self, contigs: Sequence[str]) -> Bools:
        """Mark the genome's contigs, apart from spike-ins, that the default selection omits."""
        if self._is_selection_explicit:
            return np.zeros(len(contigs), bool)
        is_spike = np.logical_or(*classify_spike_contigs(contigs, self._settings))
        is_in_genome = match_contigs(contigs, self.genome.contigs) >= 0
        mask: Bools = is_in_genome & ~is_spike & (self.locate_contigs(contigs) < 0)
        return mask

    def validate_header(self, source: Source) -> None:
        """Raise `InputError` if the header of `source` describes another genome."""
        if source.header is None:
            return
        names, lengths = list(source.header), np.array(list(source.header.values()), np.int64)
        if not names:
            raise InputError(f"{source.name} lists no contigs; align its reads first")
        require_shared_contigs(source.name, names, self.contigs)
        indices = self.locate_contigs(names)
        if len(rows := np.flatnonzero((indices >= 0) & (lengths != self.lengths[indices]))):
            row = rows[0]
            raise InputError(
                f"{source.name}: contig {names[row]!r} has {lengths[row]:,} bases, but "
                f"{self.lengths[indices[row]]:,} in the genome; {_BUILD_HINT}"
            )

    def warn_of_absent_contigs(self, source: Source) -> None:
        """Log the selected contigs that the header of `source` lacks."""
        present = self.locate_contigs(list(source.header or ()))
        absent = np.setdiff1d(np.arange(len(self.contigs)), present)
        if source.header and len(absent):
            log.warning(
                "%s does not list %s, whose windows therefore count 0; exclude them with --contigs",
                source.name,
                format_items(self.contigs[index] for index in absent),
            )

    def raise_if_overhanging(self, name: str, contig: Ints, end: Ints) -> None:
        """Raise `InputError` for an `end` beyond its contig, the sign of another genome build."""
        if len(rows := np.flatnonzero((contig >= 0) & (end > self.lengths[contig]))):
            row = rows[0]
            raise InputError(
                f"{name} reaches base {end[row]:,} of {self.contigs[contig[row]]!r}, which has "
                f"{self.lengths[contig[row]]:,}; {_BUILD_HINT}"
            )

    def _clip_intervals(self, intervals: Intervals, name: str) -> Intervals:
        """Merge, and clip to the selected contigs: padding may push an end beyond its contig."""
        contig = self.locate_contigs(intervals.contigs)[intervals.contig].astype(np.int32)
        self.raise_if_overhanging(name, contig, intervals.start)
        end = np.minimum(intervals.end, self.lengths[contig])
        clipped = Intervals(self.contigs, contig, intervals.start, end)
        return clipped[(contig >= 0) & (end > clipped.start)].merge_overlaps()

    def _build_runs(self, targets: Intervals) -> Intervals:
        """Return each target's complete windows, without those that overlap the blacklist."""
        width = self.width
        end = targets.end - (targets.end - targets.start) % width
        targets = Intervals(self.contigs, targets.contig, targets.start, end)[end > targets.start]
        first, stop = targets.find_overlaps(self.blacklist)
        counts = stop - first
        blacklisted = self.blacklist[np.repeat(np.arange(len(counts)), counts)]
        overlapped = targets[np.repeat(stop - np.cumsum(counts), counts) + np.arange(counts.sum())]
        gap_start = blacklisted.start - (blacklisted.start - overlapped.start) % width
        gap_end = blacklisted.end + (overlapped.start - blacklisted.end) % width
        gaps = Intervals(
            self.contigs,
            overlapped.contig,
            np.maximum(overlapped.start, gap_start),
            np.minimum(overlapped.end, gap_end),
        ).merge_overlaps()
        contig = np.concatenate([targets.contig, gaps.contig])
        starts = np.concatenate([targets.start, gaps.end])
        ends = np.concatenate([targets.end, gaps.start])
        by_start, by_end = np.lexsort((starts, contig)), np.lexsort((ends, contig))
        runs = Intervals(self.contigs, contig[by_start], starts[by_start], ends[by_end])
        return runs[runs.end > runs.start]


def raise_if_mostly_excluded(name: str, excluded_count: float, selected_count: float) -> None:
    """Raise `InputError` if the default contig selection discards most of a library."""
    if excluded_count > selected_count:
        raise InputError(
            f"{name}: {excluded_count / (excluded_count + selected_count):.0%} of the fragments "
            "are on contigs that are excluded by default (unplaced, alternate or organelle); give "
            "`contigs` all to analyse them, or `contigs` primary to exclude them"
        )
