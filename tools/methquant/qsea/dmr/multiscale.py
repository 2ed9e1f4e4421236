"""The default DMR test: segments of several sizes are tested, and regions are called from them."""

from collections.abc import Iterator

import numpy as np

from methquant.core.typing import Floats
from methquant.qsea.dmr.breakpoints import mask_breakpoint_artifacts
from methquant.qsea.dmr.counts import MIN_READS, CountChunk, CountSignal
from methquant.qsea.dmr.effect_sizes import EFFECT_COLUMNS, build_region_table, compute_effects
from methquant.qsea.dmr.hyperparameters import fit_hyperparameters
from methquant.qsea.dmr.scan import SIZES, STRATUM_COUNT, SegmentTester, build_segments
from methquant.stats.design import Contrast
from methquant.stats.differences import Differences
from methquant.stats.least_squares import LinearModel
from methquant.stats.moderation import compute_two_sided_pvalues
from methquant.stats.region_calling import SegmentTests, find_candidates
from methquant.stats.regions import find_breaks
from methquant.stats.segmentation import Track

_MAX_GAP_WINDOWS = 4  # No region bridges more missing windows than this.
_SPILLOVER_BP = 50  # The distance by which fragments typically carry a change beyond its end.


def run_multiscale_test(
    signal: CountSignal, contrast: Contrast, model: LinearModel, fdr: float, resolution: float = 0.5
) -> Differences:
    """A lower `resolution` lets weaker changes form regions."""
    windows, max_gap = signal.windows, _MAX_GAP_WINDOWS * signal.width
    steps = np.maximum(np.diff(windows.start, prepend=0) / signal.width, 1).astype(np.float32)
    steps[find_breaks(windows, max_gap)] = np.inf
    fitted = fit_hyperparameters(
        signal, SegmentTester(model, contrast), contrast, steps, resolution
    )
    columns: dict[str, Floats] = {n: np.empty(len(windows), np.float32) for n in EFFECT_COLUMNS}
    track = Track(np.zeros_like(steps), np.zeros_like(steps), steps)

    def iter_tests(rows: slice, chunk: CountChunk) -> Iterator[SegmentTests]:
        """Fill `rows` of `columns` and `track`, and yield the tests of each size."""
        chunk = fitted.offsets.normalize_chunk(chunk)
        for name, values in compute_effects(chunk, model, contrast).items():
            columns[name][rows] = values[: rows.stop - rows.start]
        breaks = np.isinf(steps[rows.start : rows.start + len(chunk.density)])
        for index, segments in enumerate(build_segments(chunk, rows, breaks)):
            z, sensitivity = fitted.null_models[index].compute_scores(segments)
            first, strata = rows.start + segments.first, index * STRATUM_COUNT + segments.strata
            if SIZES[index] == 1:
                track.z[first], track.sensitivity[first] = z, sensitivity
            mask = segments.is_testable
            first, z, strata = first[mask], z[mask], strata[mask]
            stratum_count = len(SIZES) * STRATUM_COUNT
            yield SegmentTests.from_scores(first, first + SIZES[index], z, strata, stratum_count)

    results = signal.map_chunks(
        lambda rows, chunk: SegmentTests.concatenate(iter_tests(rows, chunk)), SIZES[-1] - 1
    )
    candidates = find_candidates(
        windows,
        track,
        fitted.segmenter,
        SegmentTests.concatenate(tests for _, tests in results),
        max_gap=max_gap,
        spillover=min(1, _SPILLOVER_BP / signal.width),
    )
    is_called = candidates.fdr <= fdr
    calls = candidates.runs[is_called]
    regions = build_region_table(
        windows, columns, calls, candidates.pvalue[is_called], candidates.fdr[is_called]
    )
    is_artifact = mask_breakpoint_artifacts(regions, signal.study.cnv, signal.samples, contrast)
    candidates.fdr[np.flatnonzero(is_called)[is_artifact]] = 1
    calls, regions = calls[~is_artifact], regions[~is_artifact].reset_index(drop=True)

    is_reported = columns["mean_count"] * len(signal.samples) > MIN_READS - 0.5
    # A region can consist of sparse windows alone, and later stages look up each region's windows.
    is_sparse = calls.reduce_values(np.add, is_reported.view(np.uint8)) == 0
    is_reported[calls[is_sparse].rows] = True
    for name in columns:
        columns[name] = columns[name][is_reported]
    columns["pvalue"] = compute_two_sided_pvalues(track.z[is_reported])
    columns["fdr"] = candidates.compute_locus_fdr(is_reported)
    return Differences(contrast, windows[is_reported], columns, regions)
