"""Methylation levels of a study's windows, in chunks of rows."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from methquant.core.intervals import Intervals
from methquant.core.parallel import map_in_threads, split_row_groups, split_rows
from methquant.core.typing import Floats
from methquant.qsea.calibration.calibrate import refit_stored_profiles
from methquant.qsea.methylation.evidence import mask_uninformed
from methquant.qsea.methylation.published_posterior import compute_flat_prior_posterior
from methquant.qsea.model.posterior import BLOCK_ROWS, LevelEstimator, WindowBatch
from methquant.qsea.profiles import Profiles
from methquant.qsea.study import Study

MEASURES = ("beta", "lower", "upper", "evidence")
_MAX_CELLS = 1 << 22  # Windows × samples in progress.

# For some rows and a sample's index: a factor of the signal (rows), and a factor of the prior
# (rows × `prior.LEVELS`).
type WindowPrior = Callable[[slice, int], tuple[Floats, Floats]]


@dataclass(frozen=True)
class LevelChunk:
    """`values` (float32) is measures × samples × intervals, NaN where there is no level.

    The measures are the posterior mean, its 95% bounds and, in the default model, the evidence.
    """

    intervals: Intervals
    samples: tuple[str, ...]
    values: Floats

    def __getitem__(self, rows: slice) -> LevelChunk:
        return LevelChunk(self.intervals[rows], self.samples, self.values[:, :, rows])

    @property
    def beta(self) -> Floats:
        """The posterior means, intervals × samples."""
        return self.values[0, :].T

    def get_informed_beta(self, min_evidence: float) -> Floats:
        """`beta`, with NaN below `min_evidence`. Published levels have no evidence to mask by."""
        if len(self.values) < len(MEASURES):
            return self.beta
        return mask_uninformed(self.beta, self.values[-1].T, min_evidence)

    def to_columns(self) -> dict[str, Floats]:
        return {
            f"{sample}_{measure}": values[index]
            for index, sample in enumerate(self.samples)
            for measure, values in zip(MEASURES, self.values, strict=False)
        }

    def to_frame(self) -> pd.DataFrame:
        return self.intervals.to_frame().join(pd.DataFrame(self.to_columns()))


def iter_level_chunks(
    study: Study, profiles: Profiles, *, prior: WindowPrior | None = None
) -> Iterator[LevelChunk]:
    """The levels of all windows in order, by the method that made `profiles`.

    `prior` adds a panel's knowledge of each window to the default model.
    """
    if profiles.published:
        yield from map_in_threads(
            partial(_estimate_published_levels, study, profiles), study.chunks()
        )
        return
    models = refit_stored_profiles(study, profiles).models
    estimators = {
        column: LevelEstimator(models[sample], study.width)
        for column, sample in enumerate(profiles.samples)
        if sample in models and profiles.usable[column]
    }
    blocks = map_in_threads(
        partial(_estimate_block, study, profiles, estimators, prior),
        split_rows(len(study.windows), cells=BLOCK_ROWS),
        at_once=max(1, _MAX_CELLS // (BLOCK_ROWS * len(study.samples))),
    )
    for block in blocks:
        for rows in split_row_groups(len(block.intervals), len(block.samples)):
            yield block[rows]


def _estimate_published_levels(study: Study, profiles: Profiles, rows: slice) -> LevelChunk:
    exposure = study.compute_exposure(rows)
    enrichment = exposure * profiles.evaluate_curve(study.density[rows])
    values = compute_flat_prior_posterior(
        study.counts[rows].T, (exposure * study.offsets).T, enrichment.T
    )
    return LevelChunk(study.windows[rows], profiles.samples, values)


def _estimate_block(
    study: Study,
    profiles: Profiles,
    estimators: Mapping[int, LevelEstimator],
    prior: WindowPrior | None,
    rows: slice,
) -> LevelChunk:
    windows, samples = study.windows[rows], profiles.samples
    batch = WindowBatch.from_rows(study, rows)
    counts, is_gap = study.counts[batch.span], np.isnan(study.density[batch.span])

    def estimate_sample(column: int) -> Floats:
        dosage = np.where(is_gap, np.nan, study.compute_dosage(batch.span, column))
        panel_terms = prior(batch.span, column) if prior else (None, None)
        return estimators[column].estimate_levels(batch, counts[:, column], dosage, *panel_terms)

    values = np.full((len(MEASURES), len(samples), len(windows)), np.nan, np.float32)
    for column, levels in zip(estimators, map_in_threads(estimate_sample, estimators), strict=True):
        values[:, column] = levels
    if profiles.control and profiles.usable[column := samples.index(profiles.control)]:
        values[:, column] = 1
    values[:, :, np.isnan(study.density[rows])] = np.nan
    if (is_absent := np.isnan(study.copies)).any():
        values[:, is_absent[windows.contig].T] = np.nan
    return LevelChunk(windows, samples, values)


def estimate_methylation(
    study: Study, profiles: Profiles, *, prior: WindowPrior | None = None
) -> pd.DataFrame:
    """Estimate the level of each window in each sample.

    Parameters
    ----------
    study, profiles
        The normalised counts, and the result of `calibrate` on them.
    prior
        A panel's capture efficiency and prior weights for each window.

    Returns
    -------
    pandas.DataFrame
        `chrom start end`, then `SAMPLE_beta`, `_lower`, `_upper` (95%) and `_evidence`. Levels are
        fractions, NaN where there is none. Published profiles give no evidence column.
    """
    frames = [levels.to_frame() for levels in iter_level_chunks(study, profiles, prior=prior)]
    return pd.concat(frames, ignore_index=True)
