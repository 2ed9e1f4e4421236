"""From significant segments to regions, with a false discovery rate among regions."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from methquant.core.intervals import Intervals
from methquant.core.jit import compiled, kernel
from methquant.core.typing import Floats, In, Ints, Out
from methquant.oxbs.differential.scan import SegmentTests
from methquant.stats.fdr import adjust_pvalues
from methquant.stats.regions import Runs, find_breaks

_REFINEMENTS = 3
_MAX_LOG_LIKELIHOOD_DROP = 10  # An extension stops this far below its maximum.


class CandidateLoci(NamedTuple):
    """The loci inside candidate segments, with their sorted row indices in the study."""

    rows: Ints
    loci: Intervals
    effect: Floats
    information: Floats
    site_counts: Ints
    group_levels: dict[str, Floats]


def call_regions(
    segments: SegmentTests, test_counts: Ints, candidates: CandidateLoci, fdr: float, gap: int
) -> pd.DataFrame:
    """Return the regions at a false discovery rate of `fdr`.

    In order of significance, each segment that overlaps no region seeds one, whose boundaries
    move to the maximum of the likelihood. Every false region needs its own false seed, so the
    expected number of null segments beyond a threshold bounds the number of false regions.
    `test_counts` holds the number of tests in each size class.
    """
    # Each size class gets a fraction of the error rate that grows with the root of its tests.
    roots = np.sqrt(test_counts)
    expected_false = segments.pvalue * (roots * roots.sum())[segments.size_class]
    order = np.argsort(expected_false, kind="stable")
    first = np.searchsorted(candidates.rows, segments.first[order])
    stop = first + (segments.stop - segments.first)[order]
    is_break = find_breaks(candidates.loci, gap) | (np.diff(candidates.rows, prepend=-2) > 1)
    seeds = np.full(len(candidates.rows), -1)
    _grow_regions(first, stop, candidates.effect, candidates.information, is_break, seeds)

    used = np.unique(seeds[seeds >= 0])
    is_called = np.isin(seeds, used[_adjust_expected(expected_false[order[used]]) <= fdr])
    rows = np.flatnonzero(is_called & (candidates.information > 0))
    information, seeds = candidates.information[rows], seeds[rows]
    signs = np.sign(np.bincount(seeds, candidates.effect[rows] * information))[seeds]
    runs = Runs.from_labels(candidates.loci[rows], signs.astype(np.int64), gap)

    regions = runs.to_intervals(candidates.loci[rows]).to_frame()
    site_counts = candidates.site_counts[rows].astype(float)
    regions["sites"] = runs.reduce_values(np.add, site_counts).astype(np.int64)
    regions["delta_beta"] = runs.compute_mean(candidates.effect[rows], information)
    best = order[runs.reduce_values(np.minimum, seeds).astype(np.int64)]
    regions["pvalue"] = segments.pvalue[best]
    # Merging lowers the number of true regions, so the rate is adjusted again.
    regions["fdr"] = np.maximum(_adjust_expected(expected_false[best]), segments.pvalue[best])
    for name, levels in candidates.group_levels.items():
        has_data = ~np.isnan(levels[rows])
        with np.errstate(invalid="ignore"):
            means = runs.compute_mean(np.nan_to_num(levels[rows]), information * has_data)
        regions[name] = means.clip(0, 1)
    return regions[regions["fdr"] <= fdr].reset_index(drop=True)


def _adjust_expected(expected_false: Floats) -> Floats:
    """Return Benjamini-Hochberg rates from each call's expected number of false calls."""
    return adjust_pvalues(expected_false / max(len(expected_false), 1))


@compiled
def _find_best_run(scores: In[np.float64]) -> tuple[int, int]:
    """Return the rows [first, stop) with the highest sum, by Kadane's algorithm."""
    best, best_first, best_stop, total, first = -np.inf, 0, 1, 0.0, 0
    for i in range(len(scores)):
        if total <= 0:
            total, first = 0.0, i
        total += scores[i]
        if total > best:
            best, best_first, best_stop = total, first, i + 1
    return best_first, best_stop


@compiled
def _extend_boundary(
    boundary: int,
    step: int,
    delta: float,
    effect: In[np.float64],
    information: In[np.float64],
    is_break: In[np.bool_],
    seeds: In[np.int64],
) -> int:
    """Return the row, from `boundary` on in direction `step`, that maximises the likelihood."""
    total = best = 0.0
    row = boundary + step
    while 0 <= row < len(seeds) and seeds[row] < 0 and not is_break[max(row, row - step)]:
        total += delta * (effect[row] - delta / 2) * information[row]
        if total > best:
            best, boundary = total, row
        if total < best - _MAX_LOG_LIKELIHOOD_DROP:
            break
        row += step
    return boundary


@kernel
def _grow_regions(
    seed_first: In[np.int64],
    seed_stop: In[np.int64],
    effect: In[np.float64],
    information: In[np.float64],
    is_break: In[np.bool_],
    seeds: Out[np.int64],
) -> None:
    """Set `seeds` to the index of the seed of each locus's region; it stays -1 outside regions."""
    for seed in range(len(seed_first)):
        inside = slice(seed_first[seed], seed_stop[seed])
        if seeds[inside].max() >= 0:
            continue
        first, stop = inside.start, inside.stop
        for _ in range(_REFINEMENTS):
            weights = information[first:stop]
            delta = (effect[first:stop] * weights).sum() / weights.sum()
            low, high = _find_best_run(delta * (effect[inside] - delta / 2) * information[inside])
            first, last = inside.start + low, inside.start + high - 1
            first = _extend_boundary(first, -1, delta, effect, information, is_break, seeds)
            stop = _extend_boundary(last, 1, delta, effect, information, is_break, seeds) + 1
        seeds[first:stop] = seed
