"""Count tables with given levels, and the default levels of a count table."""

import numpy as np
import pandas as pd

from methquant.qsea import calibrate, estimate_methylation, normalize


def draw_counts(rng, density, levels, *, efficiency=1):
    """Four fragments a window, from a saturating capture. `levels` maps samples to arrays."""
    starts = np.arange(len(density)) * 250
    counts = pd.DataFrame({"chrom": "chr1", "start": starts, "end": starts + 250})
    counts["cpg_density"] = density
    for sample, level in levels.items():
        mean = 0.02 + efficiency * density * level / (density * level + 10)
        counts[sample] = rng.poisson(4 * mean / mean.mean() * rng.gamma(200, 1 / 200, len(mean)))
    return counts


def estimate_levels(counts, samples=None):
    study = normalize(counts, None if samples is None else pd.DataFrame(index=samples))
    return estimate_methylation(study, calibrate(study))
