"""The public entry points of counting: from a library's files to window counts and QC metrics."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from methquant.core.errors import InputError
from methquant.core.genome import Genome, check_pattern
from methquant.core.intervals import Intervals
from methquant.qsea.counting import metrics
from methquant.qsea.counting.coverage import count_coverage
from methquant.qsea.counting.grid import Grid
from methquant.qsea.counting.interval_records import resolve_interval_source
from methquant.qsea.counting.read_counting import count_reads, require_fragments
from methquant.qsea.counting.sequence_content import measure_sequence_content
from methquant.qsea.counting.sources import (
    CoverageSource,
    IntervalSource,
    Reads,
    ReadSource,
    Source,
)
from methquant.qsea.library import CoarseBins, Library
from methquant.settings.count import (
    BedRecords,
    CountSettings,
    CoverageValues,
    DuplicatePolicy,
    PairFilter,
)

if TYPE_CHECKING:
    import pandas as pd


def count_library(
    sources: Sequence[Source],
    genome: Genome,
    *,
    regions: Intervals | None = None,
    blacklist: Intervals | None = None,
    window: int = CountSettings.window,
    fragment_length: int | None = None,
    duplicates: DuplicatePolicy = "auto",
    min_mapq: int = CountSettings.min_mapq,
    pairs: PairFilter = "proper",
    min_fragment: int = CountSettings.min_fragment,
    max_fragment: int | None = None,
    bed_records: BedRecords = "auto",
    coverage_values: CoverageValues = "auto",
    contigs: str | None = None,
    cnv_window: int = CountSettings.cnv_window,
    methylated_spikes: str | None = None,
    unmethylated_spikes: str | None = None,
    pattern: str = CountSettings.pattern,
    published: bool = False,
) -> Library:
    """Count the fragments of one library in windows, and measure its QC metrics.

    Parameters
    ----------
    sources
        The library's files, each opened by `methquant.io.open_reads`. They are pooled.
    genome
        The reference that the reads were aligned to.
    regions, blacklist
        Intervals that the windows tile in place of whole contigs, and intervals to exclude.
    window, cnv_window
        Widths of the windows and of the copy-number bins, in bases.
    fragment_length
        Mean fragment length in bases, for single-end reads and coverage tracks.
    duplicates
        Drop duplicates by "position" or by "flag", "keep" them, or decide from the files.
    min_mapq
        Minimum mapping quality.
    pairs
        Count the pairs flagged as "proper", or all that are "oriented" towards each other.
    min_fragment, max_fragment
        Limits on the length of a pair, in bases.
    bed_records
        Whether the rows of a BED file are "fragments" or single-end "reads".
    coverage_values
        Whether the values of a coverage track are fragment "counts" or a "depth".
    contigs
        Contig names or glob patterns separated by commas, "primary" or "all".
    methylated_spikes, unmethylated_spikes
        Names or glob patterns of spike-in contigs, separated by commas.
    pattern
        The enriched sequence pattern, in IUPAC letters.
    published
        Follow the QSEA paper's handling of duplicates and unpaired reads.

    Returns
    -------
    Library
        Its windows depend only on `genome` and the parameters, so libraries share them.
    """
    settings = CountSettings(
        window=window,
        fragment_length=fragment_length,
        duplicates=duplicates,
        min_mapq=min_mapq,
        pairs=pairs,
        min_fragment=min_fragment,
        max_fragment=max_fragment,
        bed_records=bed_records,
        coverage_values=coverage_values,
        contigs=contigs,
        cnv_window=cnv_window,
        methylated_spikes=methylated_spikes,
        unmethylated_spikes=unmethylated_spikes,
        pattern=pattern,
        published=published,
    )
    check_pattern(pattern)
    return _count_sources(sources, Grid(genome, settings, regions, blacklist), settings)


def count_fragments(
    fragments: pd.DataFrame,
    genome: Genome,
    *,
    regions: Intervals | None = None,
    blacklist: Intervals | None = None,
    window: int = CountSettings.window,
    duplicates: DuplicatePolicy = "auto",
    min_fragment: int = CountSettings.min_fragment,
    max_fragment: int | None = None,
    contigs: str | None = None,
    cnv_window: int = CountSettings.cnv_window,
    methylated_spikes: str | None = None,
    unmethylated_spikes: str | None = None,
    pattern: str = CountSettings.pattern,
    published: bool = False,
) -> Library:
    """Count a table of whole fragments.

    Parameters
    ----------
    fragments
        Columns `chrom`, `start`, `end` (0-based, half-open) and optionally `strand`.
    genome, regions, blacklist, window, duplicates, min_fragment, max_fragment, contigs
        As in `count_library`.
    cnv_window, methylated_spikes, unmethylated_spikes, pattern, published
        As in `count_library`.

    Returns
    -------
    Library
    """
    is_reverse = np.asarray(fragments.get("strand", np.full(len(fragments), "+")) == "-")
    reads = Reads.from_intervals(Intervals.from_frame(fragments), is_reverse)
    return count_library(
        [ReadSource("`fragments`", None, [reads])],
        genome,
        regions=regions,
        blacklist=blacklist,
        window=window,
        duplicates=duplicates,
        min_fragment=min_fragment,
        max_fragment=max_fragment,
        contigs=contigs,
        cnv_window=cnv_window,
        methylated_spikes=methylated_spikes,
        unmethylated_spikes=unmethylated_spikes,
        pattern=pattern,
        published=published,
    )


def _count_sources(sources: Sequence[Source], grid: Grid, settings: CountSettings) -> Library:
    for source in sources:
        grid.validate_header(source)
        grid.warn_of_absent_contigs(source)
    name = ", ".join(source.name for source in sources)
    sources = [
        resolve_interval_source(source, settings) if isinstance(source, IntervalSource) else source
        for source in sources
    ]
    reads = [source for source in sources if isinstance(source, ReadSource)]
    tracks = [source for source in sources if isinstance(source, CoverageSource)]
    if reads and tracks:
        raise InputError(f"{name}: reads and coverage tracks cannot be pooled; give one kind")
    if tracks:
        result = count_coverage(tracks, grid, settings)
        require_fragments(name, result.filter_counts)
        content = measure_sequence_content(grid, settings.pattern, *np.zeros((2, 1), np.int64))
    else:
        result, content = count_reads(name, reads, grid, settings)
    missing = np.full(len(grid.bins), np.nan)
    values = {
        "fragments": result.bin_counts["fragments"],
        "cpg_free": missing if tracks else content.free_fragments,
        "usable": content.usable,
        "gc": np.divide(content.gc, content.usable, out=missing.copy(), where=content.usable > 0),
        "cpg_free_positions": missing if tracks else content.free_positions.round(1),
        "short_fragments": result.bin_counts.get("short", missing),
        "long_fragments": result.bin_counts.get("long", missing),
    }
    bins = CoarseBins(grid.bins, values)
    filter_counts = result.filter_counts
    totals = {"records": sum(filter_counts.values()), "fragments": filter_counts["counted"]}
    stats = dict.fromkeys(metrics.STATS) | totals | result.stats | metrics.compute_sex_stats(bins)
    return Library(grid.build_windows(), result.counts, bins, stats, filter_counts, result.curves)
