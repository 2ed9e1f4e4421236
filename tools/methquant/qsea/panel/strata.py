"""Strata of windows with similar CpG density and reference count.

Libraries differ in background and enrichment, and a reference count regresses to the mean in a
new sample. A sample's ratio of observed to expected counts in each stratum corrects all three.
"""

import numpy as np

from methquant.core.typing import Floats, Ints

_DENSITY_EDGES = (1, 3, 6, 10, 15)
_COUNT_CLASS_COUNT = 64
STRATUM_COUNT = (len(_DENSITY_EDGES) + 1) * _COUNT_CLASS_COUNT
PSEUDOCOUNT = 0.5  # Jeffreys' prior for a Poisson rate.
_PRIOR_COUNT = 3.0  # Shrinks the ratio of a sparse stratum to 1.


def assign_strata(density: Floats, reference_counts: Floats | Ints) -> Ints:
    """Return each window's stratum. Count classes are a factor of √2 wide."""
    count_class = (2 * np.log2(reference_counts + 1.0)).astype(np.int16)
    density_class = np.searchsorted(_DENSITY_EDGES, density).astype(np.int16)
    return density_class * _COUNT_CLASS_COUNT + np.minimum(count_class, _COUNT_CLASS_COUNT - 1)


def sum_strata(strata: Ints, values: Floats | Ints) -> Floats:
    return np.asarray(np.bincount(strata, values, STRATUM_COUNT), float)


def compute_stratum_ratios(strata: Ints, observed: Floats | Ints, expected: Floats) -> Floats:
    """Return the ratio of observed to expected counts in each stratum."""
    totals = [sum_strata(strata, values) + _PRIOR_COUNT for values in (observed, expected)]
    return totals[0] / totals[1]


def adjust_expected_counts(strata: Ints, observed: Floats | Ints, expected: Floats) -> Floats:
    """Scale `expected` to `observed` in each stratum, with outlying counts winsorised."""
    expected = expected * compute_stratum_ratios(strata, observed, expected)[strata]
    winsorized = np.minimum(observed, 2 * expected + 3 * np.sqrt(expected) + 3)
    return expected * compute_stratum_ratios(strata, winsorized, expected)[strata]
