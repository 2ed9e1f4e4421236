"""Copy-number differences along a contrast that the study's per-sample calls lack.

Copy number scales background and signal alike, and methylation scales only the signal. All
windows locate the long segments in which the groups differ; their CpG-poor windows then decide
which of the two is the cause.
"""

import logging
from typing import NamedTuple

import numpy as np

from methquant.core.jit import kernel
from methquant.core.typing import Bools, Floats, In, In2, Ints, Out2
from methquant.qsea.cnv.baseline import MAD_TO_SD, MIN_PAIRS, compute_weighted_median
from methquant.qsea.cnv.partitioning import MIN_LOG2_RATIO, segment_counts
from methquant.qsea.dmr.counts import (
    MIN_READS,
    CountChunk,
    CountSignal,
    DosageSegment,
    divide_safely,
)
from methquant.qsea.normalization.methylated_bins import ISLAND_DENSITY
from methquant.stats.design import Contrast
from methquant.stats.least_squares import LinearModel

log = logging.getLogger(__name__)

_UNIT_WINDOWS = 8  # The resolution of breakpoints.
_BIN_BP_RANGE, _MIN_BINS = (20_000, 100_000), 300  # Small studies are segmented in finer bins.
_MAX_POOR_GAIN = 1.5  # A CpG-poor window's signal at full methylation, over its background.
_MAX_READ_RATIO = 3  # A CpG-poor window with more than this times its maximum is a repeat.
_MIN_DOSAGE_Z, _MIN_POWER_Z = 3.0, 2.0
_MIN_EFFECT = MIN_LOG2_RATIO * np.log(2)
_MIN_FACTOR = 0.05


class _Sums(NamedTuple):
    """Additive statistics, each 2 × units: CpG-poor windows first, then CpG-rich ones.

    `score / information` estimates the relative change of the counts over the contrast's span.
    """

    score: Floats
    information: Floats
    reads: Floats
    background: Floats
    gain: Floats

    def sum_from(self, starts: Ints) -> _Sums:
        return _Sums._make(np.add.reduceat(values, starts, axis=1, dtype=float) for values in self)

    def has_excess_signal(self) -> Bools:
        """Whether each unit's pooled signal implies more methylation than that of all units."""
        signal, gain = (self.reads - self.background).sum(axis=0), self.gain.sum(axis=0)
        return np.asarray(signal * gain.sum() > signal.sum() * gain)

    def estimate_dosage(self) -> tuple[Floats, Floats]:
        """The relative change extrapolated to windows without signal, and its standard error."""
        poor, rich = np.clip(1 - divide_safely(self.background, self.reads), 0, 1)
        coefficients = np.array([rich, -poor]) / np.maximum(rich - poor, 1e-6)
        information = self.information + 1e-9
        variance = np.where(rich > poor, (coefficients**2 / information).sum(axis=0), np.inf)
        return (coefficients * self.score / information).sum(axis=0), np.sqrt(variance)


def find_dosage_segments(
    signal: CountSignal, contrast: Contrast, model: LinearModel
) -> list[DosageSegment]:
    """The segments whose background differs along `contrast`, with the factors that remove it."""
    if signal.profiles is None:
        return []
    units, loci = _sum_units(signal, contrast, model), signal.windows[::_UNIT_WINDOWS]
    bin_bp = np.clip(len(signal.windows) * signal.width // _MIN_BINS, *_BIN_BP_RANGE)
    bin_starts = np.flatnonzero(np.diff(loci.encode_positions(loci.start // bin_bp), prepend=-1))
    bins, contig = units.sum_from(bin_starts), loci.contig[bin_starts]
    bin_dosage, bin_error = bins.estimate_dosage()
    is_informative = bin_error < 10
    if not is_informative.any():
        return []
    precision = np.where(is_informative, bin_error**-2, 0)
    dosage_ratios = _segment_effects(bin_dosage * precision, precision, contig)
    bin_dosage, bin_error = bin_dosage[is_informative], bin_error[is_informative]
    baseline = compute_weighted_median(bin_dosage, bin_error**-2)
    inflation = 1.0
    if len(bin_dosage) >= MIN_PAIRS:
        differences = np.diff(bin_dosage) / np.hypot(bin_error[1:], bin_error[:-1])
        inflation = max(1, MAD_TO_SD * np.median(np.abs(differences)))

    starts, effects = _partition_units(units, bin_starts, contig, dosage_ratios)
    sums = units.sum_from(starts)
    dosage, error = sums.estimate_dosage()
    dosage, error = dosage - baseline, error * inflation
    # The effect in all windows is the more precise estimate, unless methylation adds to it.
    margin, signs = _MIN_DOSAGE_Z * error, np.sign(effects)
    fits_dosage = (effects - dosage) * signs < margin
    slopes = np.where(fits_dosage, effects, dosage)
    # Long differences in methylation are losses. For an excess of signal, copy number is the null
    # hypothesis, provided that the background has the precision to reject it.
    is_copy_gain = sums.has_excess_signal() & fits_dosage & (np.abs(effects) > _MIN_POWER_Z * error)
    is_dosage = (is_copy_gain | (dosage * signs > margin)) & (np.abs(slopes) > _MIN_EFFECT)
    edges = np.minimum(np.append(starts, len(loci)) * _UNIT_WINDOWS, len(signal.windows)).tolist()
    values = contrast.matrix[:, -1] / contrast.span
    depths = signal.study.libraries.loc[list(signal.samples), "fragments"]
    values = values - np.average(values, weights=depths)
    segments = [
        DosageSegment(edges[i], edges[i + 1], np.maximum(1 + slopes[i] * values, _MIN_FACTOR))
        for i in np.flatnonzero(is_dosage)
    ]
    if segments:
        log.info(
            "%s: corrected for a copy-number difference in %d segments (%.3g Mb)",
            contrast.name,
            len(segments),
            sum(stop - first for first, stop, _ in segments) * signal.width / 1e6,
        )
    return segments


def _sum_units(signal: CountSignal, contrast: Contrast, model: LinearModel) -> _Sums:
    """The statistics of each run of `_UNIT_WINDOWS` rows."""

    def process_chunk(rows: slice, chunk: CountChunk) -> Floats:
        skipped = -rows.start % _UNIT_WINDOWS
        unit_count = len(range(skipped, rows.stop - rows.start, _UNIT_WINDOWS))
        units = (np.arange(len(chunk.density)) - skipped) // _UNIT_WINDOWS
        background, gain = chunk.background.sum(axis=0), chunk.gain.sum(axis=0)
        is_rich = gain > _MAX_POOR_GAIN * background
        max_reads = _MAX_READ_RATIO * (background + gain) + MIN_READS
        is_included = (units >= 0) & (units < unit_count) & (chunk.density <= ISLAND_DENSITY)
        is_included &= is_rich | (chunk.counts.sum(axis=0) <= max_reads)
        # The last cell collects the windows that are not included.
        cells = np.where(is_included, is_rich * unit_count + units, 2 * unit_count)
        counts, offsets = np.zeros((2, len(chunk.counts), 2 * unit_count + 1))
        _sum_cells(chunk.counts, chunk.gain, chunk.background, chunk.level, cells, counts, offsets)
        reads = counts.sum(axis=0)
        fit = model.fit_values(counts, offsets * divide_safely(reads, offsets.sum(axis=0)))
        information = fit.information / contrast.span**2
        score = fit.effect * contrast.span * information
        sums = [score, information, reads]
        sums += [np.bincount(cells, values, len(reads)) for values in (background, gain)]
        return np.array(sums, np.float32)[:, :-1].reshape(len(sums), 2, unit_count)

    results = signal.map_chunks(process_chunk, _UNIT_WINDOWS - 1)
    return _Sums._make(np.concatenate([sums for _, sums in results], axis=2))


@kernel
def _sum_cells(
    counts: In2[np.float64],
    gain: In2[np.float64],
    background: In2[np.float64],
    level: In[np.float64],
    cells: In[np.int64],
    count_sums: Out2[np.float64],
    mean_sums: Out2[np.float64],
) -> None:
    for sample in range(counts.shape[0]):
        for row in range(counts.shape[1]):
            mean = background[sample, row] + gain[sample, row] * level[row]
            count_sums[sample, cells[row]] += counts[sample, row]
            mean_sums[sample, cells[row]] += mean


def _segment_effects(score: Floats, information: Floats, contig: Ints) -> Floats:
    """A log2 ratio per bin. A Poisson count with mean `information` has the effect's error."""
    pseudo_counts = np.maximum(information + score, 0)
    return segment_counts(pseudo_counts, information, np.zeros(len(contig)), contig)


def _partition_units(
    units: _Sums, bin_starts: Ints, contig: Ints, dosage_ratios: Floats
) -> tuple[Ints, Floats]:
    """The first unit of each segment of constant effect, and that effect relative to neutral.

    Breakpoints come from all reads and from `dosage_ratios`, the segmented background.
    """
    score, information = units.score.sum(axis=0), units.information.sum(axis=0)
    bin_score, bin_information = (
        np.add.reduceat(values, bin_starts, dtype=float) for values in (score, information)
    )
    ratios = _segment_effects(bin_score, bin_information, contig)
    is_neutral = (ratios == 0) & (dosage_ratios == 0)
    is_breakpoint = np.diff([ratios, dosage_ratios], prepend=0).any(axis=0)
    baseline = divide_safely(bin_score @ is_neutral, bin_information @ is_neutral)
    is_contig_start = np.diff(contig, prepend=-1) != 0
    first_bins = np.flatnonzero(is_contig_start | is_breakpoint)

    def estimate_effects(starts: Ints) -> Floats:
        sums = (np.add.reduceat(values, starts, dtype=float) for values in (score, information))
        return divide_safely(*sums) - baseline

    starts = bin_starts[first_bins]
    effects, bin_edges = estimate_effects(starts) + baseline, np.append(bin_starts, len(score))
    for index in np.flatnonzero(~is_contig_start[first_bins]):
        # Move the breakpoint to its maximum-likelihood unit within the two adjacent bins.
        low = max(bin_edges[first_bins[index] - 1], starts[index - 1] + 1)
        rows = slice(low, bin_edges[first_bins[index] + 1])
        left, right = effects[index - 1 : index + 1]
        gains = (left - right) * (score[rows] - (left + right) / 2 * information[rows])
        starts[index] = low + np.argmax(np.cumsum(gains) - gains)
    return starts, estimate_effects(starts)
