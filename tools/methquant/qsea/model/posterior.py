"""The posterior level of each window of one sample, given its fitted model."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from methquant.core.distinct import index_distinct_rows
from methquant.core.typing import Floats, Ints
from methquant.qsea.methylation.published_posterior import TAIL
from methquant.qsea.model import chain, prior
from methquant.qsea.model.parameters import UNMAPPABLE_BACKGROUND, LevelModel
from methquant.qsea.study import Study

NORMAL_QUANTILE = 1.96  # At 1 - TAIL.
# The chain runs on a batch of overlapping segments at once, so that its loops vectorise.
_SEGMENT_LENGTH, _SEGMENT_MARGIN, _BATCH_SIZE = 500, 32, 64
BLOCK_ROWS = _SEGMENT_LENGTH * _BATCH_SIZE
_CORRELATION_LENGTH_BP = 450  # The decay of the autocorrelation in normal colon WGBS.
_GRID_RESOLUTION = 100  # Tabulated densities per unit of log(1 + density).
_DENSITY_GRID = np.expm1(np.arange(6 * _GRID_RESOLUTION) / _GRID_RESOLUTION)
_MIN_LOG_LIKELIHOOD = -25  # Relative to the best state; keeps float32 products normal.
_MIN_PRIOR = 1e-6


def _find_grid_indices(density: Floats) -> Ints:
    indices = np.rint(np.log1p(density) * _GRID_RESOLUTION).astype(np.intp)
    return np.asarray(np.minimum(indices, len(_DENSITY_GRID) - 1))


@dataclass(frozen=True)
class WindowBatch:
    """What all samples share in a run of at most `BLOCK_ROWS` rows. Arrays are positions × batch.

    `span` is the run with its margins, and `indices` locate each position in `span`.
    """

    row_count: int
    span: slice
    indices: Ints
    density_indices: Ints
    context_indices: Ints
    links: Floats

    @classmethod
    def from_rows(cls, study: Study, rows: slice) -> Self:
        windows = study.windows
        offsets = np.arange(-_SEGMENT_MARGIN, _SEGMENT_LENGTH + _SEGMENT_MARGIN)[:, None]
        positions = offsets + np.arange(rows.start, rows.stop, _SEGMENT_LENGTH)
        positions = np.clip(positions, 0, len(windows) - 1)
        span = slice(int(positions[0, 0]), int(positions[-1, -1]) + 1)
        indices = positions - span.start
        links = np.zeros(positions.shape, np.float32)
        gaps = np.diff(windows.start[positions], axis=0) - study.width
        # A position that was clipped repeats its neighbor, and must not be linked to it.
        is_linked = (np.diff(windows.contig[positions], axis=0) == 0) & (gaps > -study.width)
        links[1:] = is_linked * np.exp(-np.maximum(gaps, 0) / _CORRELATION_LENGTH_BP)
        context = prior.compute_context_density(study, np.arange(span.start, span.stop))
        density = np.nan_to_num(study.density[span])
        density_indices = _find_grid_indices(density).astype(np.int32)[indices]
        context_indices = _find_grid_indices(context)[indices]
        return cls(rows.stop - rows.start, span, indices, density_indices, context_indices, links)

    def flatten_segments(self, values: Floats) -> Floats:
        """From measures × positions × batch to measures × rows, without the margins."""
        inner = values[:, _SEGMENT_MARGIN:-_SEGMENT_MARGIN].transpose(0, 2, 1)
        return inner.reshape(len(values), -1)[:, : self.row_count]


class _Observations(NamedTuple):
    """All that the likelihood of a window depends on. Each array has 32-bit values."""

    density_indices: Ints
    counts: Floats
    gain: Floats
    background: Floats


class LevelEstimator:
    """One sample's model, tabulated on a grid of densities (states × grid)."""

    def __init__(self, model: LevelModel, width: int) -> None:
        self._model = model
        self._affinity = chain.compute_affinity(width)
        state_prior = prior.add_unmappable_state(model.compute_prior(_DENSITY_GRID) + _MIN_PRIOR)
        signal = model.compute_signal(_DENSITY_GRID, prior.LEVELS[:, None])
        uniform = np.diff(prior.LEVEL_EDGES)
        self._prior, self._scaling, self._signal, self._signal_moments = (
            np.ascontiguousarray(table, np.float32)
            for table in (
                state_prior.T,
                chain.balance_affinity(self._affinity, state_prior).T,
                np.vstack([signal, np.zeros(len(_DENSITY_GRID))]),
                [uniform @ signal, uniform @ (signal - uniform @ signal) ** 2],
            )
        )

    def estimate_levels(
        self,
        batch: WindowBatch,
        counts: Ints,
        dosage: Floats,
        efficiency: Floats | None = None,
        level_weights: Floats | None = None,
    ) -> Floats:
        """Beta, lower bound, upper bound and evidence (4 × rows).

        The arguments have a value for each row of `batch.span`. A window whose `dosage` is NaN
        gets its level from its neighbors. `efficiency` multiplies the signal, and `level_weights`
        (rows × levels) the prior.
        """
        is_observed = dosage > 0
        observed = np.where(is_observed, counts, 0).astype(np.float32)[batch.indices]
        dosage = np.where(is_observed, dosage, 1e-9).astype(np.float32)[batch.indices]
        gain = dosage if efficiency is None else dosage * efficiency[batch.indices].astype("f4")
        background = dosage * self._model.background

        # Few combinations occur, unless a panel or a sequence preference varies between windows.
        columns = [values.ravel() for values in (batch.density_indices, observed, gain, background)]
        first_rows, indices = index_distinct_rows(columns)
        distinct = _Observations._make(column[first_rows] for column in columns)
        indices = indices.reshape(observed.shape)
        likelihood = self._compute_likelihood(distinct).take(indices, axis=1, mode="clip")
        state_prior = self._prior.take(batch.context_indices, axis=1, mode="clip")
        if level_weights is not None:
            weights = level_weights.T.astype(np.float32)[:, batch.indices] + _MIN_PRIOR
            likelihood[:-1] *= weights / (weights * state_prior[:-1]).sum(axis=0)
        scaling = self._scaling.take(batch.context_indices, axis=1, mode="clip")
        posterior = np.empty_like(likelihood)
        chain.run_forward_backward(
            likelihood, state_prior, scaling, self._affinity, batch.links, posterior
        )
        summary = np.empty((4, *observed.shape), np.float32)
        chain.summarize_posterior(posterior, state_prior, prior.LEVEL_EDGES, TAIL, summary)

        beta, lower, upper, evidence = summary
        scale_term = np.square(NORMAL_QUANTILE * self._model.scale_sd * beta)
        lower[:] = beta - np.sqrt(np.maximum(beta - lower, 0) ** 2 + scale_term)
        upper[:] = beta + np.sqrt(np.maximum(upper - beta, 0) ** 2 + scale_term)
        evidence *= self._compute_evidence(distinct)[indices]
        return batch.flatten_segments(np.clip(summary, 0, 1, out=summary))

    def _compute_likelihood(self, observations: _Observations) -> Floats:
        """The negative binomial likelihood of each state, relative to the largest."""
        density_indices, counts, gain, background = observations
        size = 1 / self._model.dispersion
        mean = self._signal.take(density_indices, axis=1, mode="clip")
        mean *= gain
        mean[:-1] += background
        mean[-1] += background * UNMAPPABLE_BACKGROUND
        total = mean + size
        values = np.log(np.divide(mean, total, out=mean), out=mean)
        values *= counts
        values -= np.multiply(np.log(total, out=total), size, out=total)
        values -= values.max(axis=0)
        return np.asarray(np.exp(np.maximum(values, _MIN_LOG_LIKELIHOOD, out=values), out=values))

    def _compute_evidence(self, observations: _Observations) -> Floats:
        """The fraction of the count's variance that a uniformly distributed level explains."""
        density_indices, _, gain, background = observations
        signal, variance = self._signal_moments.take(density_indices, axis=1)
        mean, explained = background + gain * signal, gain**2 * variance
        noise = mean + self._model.dispersion * (mean**2 + explained)
        return np.asarray(explained / (explained + noise))
