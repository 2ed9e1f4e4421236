"""Large hypomethylated blocks: the default DMR test, on wide bins without their CpG islands."""

import logging
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from methquant.core.intervals import Intervals
from methquant.core.parallel import split_rows
from methquant.core.typing import Floats
from methquant.qsea.dmr.counts import CountChunk, CountSignal
from methquant.qsea.dmr.find import GroupComparison
from methquant.qsea.dmr.multiscale import run_multiscale_test
from methquant.qsea.profiles import Profiles
from methquant.qsea.study import Study
from methquant.settings.dmr import BlockSettings
from methquant.stats.design import Contrast
from methquant.stats.regions import Runs

log = logging.getLogger(__name__)

_BINS_PER_BLOCK = 10  # In the shortest one.
_MAX_GAP_BINS = 3
_MAX_DENSITY = 10
_MIN_LOSS = 0.1  # A long, shallow one is as likely a missed change of copy number.
_RESOLUTION = 0.25  # Finer than for DMRs: blocks are shallow, and bins are precise.


class _Bins(CountSignal):
    """Sums over bins. Islands are left out: they hold many reads, and often gain within a block."""

    def __init__(self, signal: CountSignal, block_length: int) -> None:
        super().__init__(signal.study, signal.profiles, signal.samples)
        self.width = max(block_length // _BINS_PER_BLOCK, signal.width)
        windows = signal.windows
        bin_starts = np.flatnonzero(
            np.diff(windows.encode_positions(windows.start // self.width), prepend=-1)
        )
        self.windows = Runs(bin_starts, np.append(bin_starts[1:], len(windows))).to_intervals(
            windows
        )

        def sum_bins(rows: slice, chunk: CountChunk) -> tuple[int, Floats]:
            first, stop = np.searchsorted(bin_starts, [rows.start + 1, rows.stop])
            offsets = np.r_[0, bin_starts[first:stop] - rows.start]
            is_outside_island = ~(signal.study.density[rows] > _MAX_DENSITY)
            parts = np.array([chunk.counts, chunk.gain, chunk.background])
            return first - 1, np.add.reduceat(parts * is_outside_island, offsets, axis=2)

        self._sums = np.zeros((3, len(self.samples), len(bin_starts)))
        for _, (first, sums) in signal.map_chunks(sum_bins):
            self._sums[:, :, first : first + sums.shape[2]] += sums

    def read_chunk(self, rows: slice) -> CountChunk:
        counts, gain, background = self._sums[:, :, rows]
        return CountChunk(counts, gain, background, np.full(counts.shape[1], np.nan))

    def chunks(self) -> list[slice]:
        return split_rows(len(self.windows), len(self.samples))


def call_blocks(
    comparison: GroupComparison, settings: BlockSettings
) -> Iterator[tuple[Contrast, pd.DataFrame]]:
    for contrast in comparison.contrasts:
        bins = _Bins(comparison.correct_dosage(contrast), settings.block_length)
        model = comparison.build_model(contrast)
        regions = run_multiscale_test(bins, contrast, model, settings.fdr, _RESOLUTION).regions
        blocks = _merge_long_losses(regions, _MAX_GAP_BINS * bins.width, settings.block_length)
        if settings.chip:
            blocks["delta_beta"] = np.nan
        log.info("%s: %d hypomethylated blocks", contrast.name, len(blocks))
        yield contrast, blocks


def _merge_long_losses(regions: pd.DataFrame, gap: int, length: int) -> pd.DataFrame:
    """Join losses across short gaps. The gaps do not count towards `length`."""
    losses = regions[regions["log2fc"] < 0]
    spans = Intervals.from_frame(losses)
    runs = Runs.from_labels(spans, np.ones(len(spans), np.int8), gap)
    runs = runs[runs.reduce_values(np.add, (spans.end - spans.start).astype(float)) >= length]
    blocks = runs.to_intervals(spans).to_frame()
    blocks["block_size"] = blocks["end"] - blocks["start"]
    for name in ("log2fc", "delta_beta"):
        blocks[name] = runs.compute_mean(losses[name].to_numpy(), losses["windows"].to_numpy())
    for name in ("pvalue", "fdr"):
        blocks[name] = runs.reduce_values(np.minimum, losses[name].to_numpy())
    return blocks[blocks["delta_beta"] <= -_MIN_LOSS].reset_index(drop=True)


def find_blocks(
    study: Study,
    profiles: Profiles | None = None,
    samples: pd.DataFrame | None = None,
    *,
    design: str = BlockSettings.design,
    contrast: str | Sequence[str] = (),
    fdr: float = BlockSettings.fdr,
    block_length: int = BlockSettings.block_length,
    chip: bool = False,
) -> dict[str, pd.DataFrame]:
    """For each contrast, the long segments that have lost methylation in the tested group.

    Parameters
    ----------
    study, profiles, samples, design, contrast, fdr, chip
        As for `find_dmrs`.
    block_length
        The minimum length of a block, in bases.

    Returns
    -------
    dict of pandas.DataFrame
        By contrast name: `chrom start end block_size log2fc delta_beta pvalue fdr`.
    """
    settings = BlockSettings.from_values(
        design=design, contrast=contrast, fdr=fdr, block_length=block_length, chip=chip
    )
    comparison = GroupComparison.from_study(study, profiles, samples, settings)
    return {contrast.name: blocks for contrast, blocks in call_blocks(comparison, settings)}
