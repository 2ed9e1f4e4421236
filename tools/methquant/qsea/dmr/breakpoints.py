"""Regions that a copy-number breakpoint inside a bin explains.

Copy number is called per bin, so part of a bin at a breakpoint has the copy number of the adjacent
bin. The correction then creates a difference in coverage there.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from methquant.core.intervals import Intervals
from methquant.core.typing import Bools
from methquant.stats.design import Contrast

_MIN_EXPLAINED_FRACTION = 0.5


def mask_breakpoint_artifacts(
    regions: pd.DataFrame, cnv: pd.DataFrame | None, samples: Sequence[str], contrast: Contrast
) -> Bools:
    """Whether an adjacent bin's copy number accounts for half of each region's `log2fc`.

    A `cnv` table of segments, which differ in width, has exact breakpoints and explains nothing.
    """
    is_artifact = np.zeros(len(regions), bool)
    if cnv is None or regions.empty or cnv.empty:
        return is_artifact
    bins = Intervals.from_frame(cnv)
    order = bins.get_sort_order()
    bins, widths = bins[order], bins.end - bins.start
    if np.count_nonzero(widths == widths.max()) <= len(widths) / 2:
        return is_artifact
    ratios = np.nan_to_num(cnv.reindex(columns=list(samples)).to_numpy(float)[order])
    effects, log2fc = ratios @ contrast.weights, regions["log2fc"].to_numpy()
    centers = (regions["start"] + regions["end"]) // 2
    first, stop = bins.find_overlaps(
        Intervals.from_frame(regions.assign(start=centers, end=centers + 1))
    )
    index = np.minimum(first, len(bins) - 1)
    for step in (-1, 1):
        neighbor = np.clip(index + step, 0, len(bins) - 1)
        explained = (effects[neighbor] - effects[index]) * np.sign(log2fc)
        is_adjacent = (first < stop) & (bins.contig[neighbor] == bins.contig[index])
        is_artifact |= is_adjacent & (explained > _MIN_EXPLAINED_FRACTION * np.abs(log2fc))
    return is_artifact
