"""The discrete levels, and their prior as a function of CpG density.

The beta components and the slopes are rounded maximum-likelihood fits to WGBS of three normal and
three cancerous colons (Hansen et al. 2011, chromosome 22, 250 bp windows). docs/levels.md says
which constants were then adjusted on enrichment data.
"""

import functools

import numpy as np

from methquant.core.typing import Floats, Ints
from methquant.qsea.study import Study

LEVEL_COUNT = 12
# Even on the arcsine scale: the resolution is finest near 0 and 1, where most windows lie.
LEVEL_EDGES = np.sin(np.linspace(0, np.pi / 2, LEVEL_COUNT + 1)) ** 2
LEVELS = (LEVEL_EDGES[1:] + LEVEL_EDGES[:-1]) / 2

# Mean and concentration of the unmethylated, methylated and partially methylated component.
BETA_COMPONENTS = ((0.06, 3.0), (0.83, 22.0), (0.5, 3.5))
# The concentrations, so that a tilt moves both methylated components alike on the logit scale.
TILT_SLOPES = np.array([0, BETA_COMPONENTS[1][1], BETA_COMPONENTS[2][1]])
ISLAND_CONTEXT_DENSITY = 10.4  # At which half of the windows lie in CpG islands.
ISLAND_SLOPE = 6.0  # Logit of lying in a CpG island, per log context density.
PARTIAL_SLOPE = -0.65  # Logit of partial methylation, per log(1 + context density).
ISLAND_PARTIAL_LOGIT = 2.2  # Added to it in islands, whose methylation is mostly partial.
NEIGHBOR_WEIGHT = 0.3  # Of each adjacent window in the context density.
UNMAPPABLE_FRACTION = 0.03


@functools.cache
def _discretize_components() -> Floats:
    from scipy.special import betainc

    mean, concentration = np.transpose(BETA_COMPONENTS)[:, :, None]
    cumulative: Floats = betainc(mean * concentration, (1 - mean) * concentration, LEVEL_EDGES)
    return np.diff(cumulative)


def compute_partial_offset(context_density: Floats) -> Floats:
    """The part of the logit of partial methylation that depends on density.

    It does not use the sample's fitted island density, which rises when most islands are
    hypermethylated.
    """
    odds = (context_density / ISLAND_CONTEXT_DENSITY) ** ISLAND_SLOPE
    in_islands = ISLAND_PARTIAL_LOGIT * odds / (1 + odds)
    return np.asarray(PARTIAL_SLOPE * np.log1p(context_density) + in_islands)


def compute_components(tilt: float) -> Floats:
    """Components × levels, each multiplied by exp(`tilt` · `TILT_SLOPES` · level)."""
    exponents = tilt * np.outer(TILT_SLOPES, LEVELS)
    components = _discretize_components() * np.exp(exponents - exponents.max(axis=1)[:, None])
    return np.asarray(components / components.sum(axis=1, keepdims=True))


def add_unmappable_state(prior: Floats) -> Floats:
    """Extend `prior` (rows × levels) by a last state, in which reads cannot be aligned."""
    unmappable = np.full(len(prior), UNMAPPABLE_FRACTION)
    return np.column_stack([prior * (1 - UNMAPPABLE_FRACTION), unmappable])


def compute_context_density(study: Study, rows: Ints) -> Floats:
    """The CpG density of `rows`, averaged with that of the adjacent windows; 0 in assembly gaps."""
    windows, density = study.windows, np.nan_to_num(study.density[rows])
    context = density.copy()
    for step in (-1, 1):
        neighbors = np.clip(rows + step, 0, len(windows) - 1)
        is_adjacent = (windows.contig[neighbors] == windows.contig[rows]) & (
            windows.start[neighbors] - windows.start[rows] == step * study.width
        )
        context += NEIGHBOR_WEIGHT * is_adjacent * np.nan_to_num(study.density[neighbors] - density)
    return context
