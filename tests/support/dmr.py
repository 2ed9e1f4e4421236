"""Small studies drawn straight from levels, for tests that need an exact design."""

import numpy as np
import pandas as pd

from methquant.core.intervals import Intervals
from methquant.qsea.profiles import BIN_COLUMNS, Profiles
from methquant.qsea.study import Study

WIDTH = 250


def make_sheet(groups, **columns):
    index = pd.Index([f"s{number:03}" for number in range(len(groups))], name="sample")
    return pd.DataFrame({"group": list(groups), **columns}, index=index)


def simulate_baseline(windows, samples, seed=0):
    """Levels (windows × samples) that all samples share."""
    return np.tile(np.random.default_rng(seed).uniform(0.6, 0.9, (windows, 1)), samples)


def simulate_study(levels, sheet, *, depth=30, seed=2, windows=None, cnv=None, dosage=1):
    """A study and its true profiles. A methylated window has about `depth` reads."""
    rng, (rows, samples) = np.random.default_rng(seed), levels.shape
    libraries = sheet[["group"]].assign(
        sex="",
        fragments=rng.uniform(3e6, 5e6, samples),
        library_factor=1.0,
        offset=0.3,
        background_share=0.02,
    )
    bins = pd.DataFrame(columns=BIN_COLUMNS)
    curves = np.tile([0.0, depth, 3.0], (samples, 1))
    profiles = Profiles(tuple(sheet.index), curves, bins, "blind", True)
    density = rng.uniform(3, 9, rows)
    exposure = libraries["fragments"].to_numpy() / 1e6 * WIDTH / 1e3 * dosage
    counts = rng.poisson(exposure * (0.3 + profiles.evaluate_curve(density) * levels))
    if windows is None:
        windows = Intervals.from_contig_bins(["chr1"], [rows * WIDTH], WIDTH, tails=False)
    return Study(windows, density, counts, libraries, cnv), profiles


def get_region_rows(regions):
    """Each region's rows [first, stop), on one contig without gaps."""
    return [tuple(pair) for pair in (regions[["start", "end"]] // WIDTH).to_numpy().tolist()]
