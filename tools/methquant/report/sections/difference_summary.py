"""A summary of a comparison's tests, computed in one pass, for its figures."""

from typing import NamedTuple

import numpy as np

from methquant.core.intervals import Intervals
from methquant.core.parallel import map_in_threads
from methquant.core.typing import Floats, Ints
from methquant.features.overlaps import OverlapIndex
from methquant.report.figures.comparison import downsample_points
from methquant.results.columns import split_read_chunks
from methquant.results.comparison import ComparisonResult

_BIN_COUNT = 20


class TestSummary(NamedTuple):
    """`volcano` and `by_depth` (empty without counts) are as `downsample_points` returns them.

    `volcano` holds the called regions, and the tested loci outside them. Without a table of
    regions, it holds all tested loci.
    """

    tested_count: int
    significant_count: int
    histogram: Ints
    volcano: Floats
    by_depth: Floats


def summarize_tests(comparison: ComparisonResult, fdr: float) -> TestSummary:
    file, regions = comparison.tests, comparison.regions
    called = None
    if regions is not None and len(regions) and "chrom" in regions:
        called = Intervals.from_frame(regions).reindex_contigs(comparison.contigs)

    def summarize_chunk(rows: slice) -> TestSummary:
        pvalue, effect = file.read_column("pvalue", rows), file.read_column(comparison.change, rows)
        is_significant = file.read_column("fdr", rows) <= fdr
        sign = np.where(effect < 0, -1, 1) * is_significant
        volcano = np.array([effect, _compute_log_pvalues(pvalue), sign])
        if regions is not None and "chrom" in regions:
            volcano[2] = 0
        if called is not None:
            volcano = volcano[:, ~OverlapIndex(file.read_intervals(rows)).mask_overlapped(called)]
        by_depth: Floats = np.empty((3, 0))
        if "mean_count" in file.columns:
            depth = np.log2(np.maximum(file.read_column("mean_count", rows), 1 / 16))
            by_depth = np.array([depth, file.read_column("log2fc", rows), sign])
        histogram = np.histogram(pvalue[~np.isnan(pvalue)], _BIN_COUNT, (0, 1))[0]
        points = downsample_points(volcano), downsample_points(by_depth)
        return TestSummary(int(histogram.sum()), int(is_significant.sum()), histogram, *points)

    chunks = list(map_in_threads(summarize_chunk, split_read_chunks(file) or [slice(0, 0)]))
    volcanoes = [chunk.volcano for chunk in chunks]
    if regions is not None and called is not None:
        effect, pvalue = comparison.get_effects(regions), regions["pvalue"].to_numpy(float)
        sign = np.where(effect < 0, -1, 1)
        volcanoes.append(np.array([effect, _compute_log_pvalues(pvalue), sign]))
    return TestSummary(
        sum(chunk.tested_count for chunk in chunks),
        sum(chunk.significant_count for chunk in chunks),
        np.sum([chunk.histogram for chunk in chunks], axis=0),
        downsample_points(np.hstack(volcanoes)),
        downsample_points(np.hstack([chunk.by_depth for chunk in chunks])),
    )


def _compute_log_pvalues(pvalues: Floats) -> Floats:
    return np.asarray(-np.log10(np.maximum(pvalues, 1e-300, dtype=float)))
