"""What the default DMR test estimates from a sample of the study before it scans the genome."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from methquant.core.parallel import map_in_threads, split_rows
from methquant.core.typing import Floats
from methquant.qsea.dmr.counts import CountChunk, CountSignal
from methquant.qsea.dmr.offsets import Offsets
from methquant.qsea.dmr.scan import (
    Dispersion,
    Segments,
    SegmentTester,
    build_segments,
    compute_z_factors,
)
from methquant.stats.design import Contrast
from methquant.stats.moderation import VariancePrior
from methquant.stats.segmentation import Segmenter, Track

# Training reads evenly spaced chunks of the study, and fewer of them the more samples it has.
_CHUNK_ROWS, _TRAINING_CELLS, _MIN_CHUNKS, _MAX_CHUNKS = 2048, 1 << 20, 12, 48
_EM_STEPS = 3
_MIN_SCORE_Z = 1.8  # Below this, the score test stands in for the slower likelihood-ratio test.

# An effect is the change over the span of the contrast, as a fraction of the mean level.
# Large cohorts could detect less than the minimum, but so small a change is as likely a bias.
_MIN_EFFECT, _MAX_EFFECT, _EFFECT_COUNT = 0.2, 1.5, 4
_MAX_WINDOWS_PER_EFFECT = 20  # Weak states must be short, or they would absorb any drift.


class NullModel(NamedTuple):
    """The variation between replicates in segments of one size."""

    tester: SegmentTester
    dispersion: Dispersion
    prior: VariancePrior

    def compute_scores(self, segments: Segments) -> tuple[Floats, Floats]:
        """Standard normal z-scores, and their means under an effect of 1."""
        statistics, information = self.tester.compute_score_statistics(segments, self.dispersion)
        z, factors = statistics.z, compute_z_factors(segments, statistics, self.prior)
        indices = np.flatnonzero(np.abs(z * factors) >= _MIN_SCORE_Z)
        selected = segments.select_indices(indices)
        statistics = self.tester.compute_statistics(selected, self.dispersion)
        z[indices], factors[indices] = (
            statistics.z,
            compute_z_factors(selected, statistics, self.prior),
        )
        return z * factors, np.sqrt(information) * segments.responses * factors


@dataclass(frozen=True)
class Hyperparameters:
    """`null_models` has one entry for each segment size."""

    offsets: Offsets
    null_models: list[NullModel]
    segmenter: Segmenter


def fit_hyperparameters(
    signal: CountSignal, tester: SegmentTester, contrast: Contrast, steps: Floats, resolution: float
) -> Hyperparameters:
    """Fit on all training windows, then again with offsets from those that appear unchanged.

    No effect is proposed that samples with a standard deviation of `resolution` would often show
    by chance.
    """
    chunk, steps = _read_training_windows(signal, steps)
    rows, breaks = slice(0, len(steps)), np.isinf(steps)

    def fit_null_model(segments: Segments) -> NullModel:
        dispersion = tester.fit_dispersion(segments)
        return NullModel(tester, dispersion, tester.fit_prior(segments, dispersion))

    def fit_segmenter(
        segmenter: Segmenter, windows: Segments, null_model: NullModel
    ) -> tuple[Segmenter, Floats]:
        scores = np.zeros((2, len(steps)))
        scores[:, windows.first] = null_model.compute_scores(windows)
        for _ in range(_EM_STEPS):
            segmenter, null_weights = segmenter.run_em_step(Track(scores[0], scores[1], steps))
        return segmenter, null_weights

    offsets = Offsets.from_counts(chunk, np.ones(len(steps)), contrast, signal.profiles)
    windows = next(build_segments(offsets.normalize_chunk(chunk), rows, breaks))
    segmenter = _make_initial_segmenter(contrast, resolution)
    segmenter, null_weights = fit_segmenter(segmenter, windows, fit_null_model(windows))

    offsets = Offsets.from_counts(chunk, null_weights, contrast, signal.profiles)
    segments = list(build_segments(offsets.normalize_chunk(chunk), rows, breaks))
    null_models = list(map_in_threads(fit_null_model, segments, at_once=2))
    segmenter, _ = fit_segmenter(segmenter, segments[0], null_models[0])
    return Hyperparameters(offsets, null_models, segmenter)


def _read_training_windows(signal: CountSignal, steps: Floats) -> tuple[CountChunk, Floats]:
    """The training windows, and their `steps` with a break at the start of each chunk."""
    chunks = split_rows(len(signal.windows), cells=_CHUNK_ROWS)
    count = np.clip(
        _TRAINING_CELLS // (_CHUNK_ROWS * len(signal.samples)), _MIN_CHUNKS, _MAX_CHUNKS
    )
    selected = [chunks[index] for index in np.unique(np.arange(count) * len(chunks) // count)]
    windows = CountChunk.concatenate(list(map(signal.read_chunk, selected)))
    return windows, np.concatenate([np.r_[np.inf, steps[rows][1:]] for rows in selected])


def _make_initial_segmenter(contrast: Contrast, resolution: float) -> Segmenter:
    standard_error = resolution * contrast.span * float(np.linalg.norm(contrast.weights))
    sizes = np.geomspace(max(standard_error, _MIN_EFFECT), _MAX_EFFECT, _EFFECT_COUNT)
    return Segmenter.from_effect_sizes(sizes / contrast.span, _MAX_WINDOWS_PER_EFFECT * sizes)
