"""Effect sizes from counts, which both DMR tests report for windows and regions."""

import numpy as np
import pandas as pd

from methquant.core.intervals import Intervals
from methquant.core.typing import Floats
from methquant.qsea.dmr.counts import CountChunk, divide_safely
from methquant.stats.design import Contrast
from methquant.stats.least_squares import LinearModel
from methquant.stats.regions import Runs

EFFECT_COLUMNS = ("cpg_density", "mean_count", "log2fc", "delta_beta")


def compute_effects(chunk: CountChunk, model: LinearModel, contrast: Contrast) -> dict[str, Floats]:
    """`EFFECT_COLUMNS` for each window, from a fit that is linear in the level."""
    values = contrast.matrix[:, -1]
    signal = (chunk.counts - chunk.background) * (chunk.gain > 0)
    slope = model.fit_values(signal, chunk.gain).effect
    center = divide_safely(values @ chunk.gain, chunk.gain.sum(axis=0))  # Weighted by depth.
    low, high = (
        np.maximum(chunk.level + slope * (end - center), 0) for end in (min(values), max(values))
    )
    # A level above 1 means that the window is captured better than its density suggests. That
    # holds for all samples alike, so the levels are scaled down, not clipped.
    ceiling = np.maximum(np.maximum(low, high), 1)
    gain, floor = chunk.gain.mean(axis=0), chunk.background.mean(axis=0) + 0.5
    return {
        "cpg_density": chunk.density,
        "mean_count": chunk.counts.mean(axis=0),
        "log2fc": np.log2((floor + gain * high) / (floor + gain * low)) / contrast.span,
        "delta_beta": (high - low) / ceiling / contrast.span,
    }


def build_region_table(
    windows: Intervals, columns: dict[str, Floats], runs: Runs, pvalue: Floats, fdr: Floats
) -> pd.DataFrame:
    """A row for each of `runs`. Effects are means over its windows, weighted by their reads."""
    means = {
        name: runs.compute_mean(columns[name], columns["mean_count"])
        for name in ("log2fc", "delta_beta")
    }
    table = runs.to_intervals(windows).to_frame()
    return table.assign(windows=runs.sizes, **means, pvalue=pvalue, fdr=fdr)
