"""The parameters of one sample's level model, its capture curve and its prior."""

from typing import NamedTuple

import numpy as np

from methquant.core.typing import Floats
from methquant.qsea.model import prior

# At 0, the CpGs of a molecule are methylated independently; at 1, all together or not at all.
CONCORDANCE = 0.35
UNMAPPABLE_BACKGROUND = 0.05  # The expected count of an unmappable window, over the background.
_EPSILON = 1e-9


def compute_logistic(logits: Floats | float) -> Floats:
    return np.asarray(1 / (1 + np.exp(np.minimum(-logits, 500))))


class LevelModel(NamedTuple):
    """Counts are fragments per window at a dosage of 1 (two copies).

    The first five fields describe the capture, the next five the methylome. All ten are fitted.
    """

    log_background: float
    log_height: float  # The count above background at saturation.
    log_half_density: float  # The density at which full methylation gives half of the height.
    log_hill: float  # The Hill coefficient: about 1.5 for antibodies, 3 to 5 for MBD.
    log_dispersion: float  # Of the negative binomial distribution.
    log_island_density: float  # The context density at which half of the windows are islands.
    unmethylated_logit: float  # The unmethylated fraction outside islands.
    island_logit: float  # The fraction of the other windows that are unmethylated in islands.
    partial_logit: float  # The partially methylated fraction of the rest, at density 0.
    tilt: float  # Moves the methylated components; 0 without calibration data.
    scale_sd: float = 0.0  # The relative standard error of the absolute scale.

    @property
    def background(self) -> float:
        return float(np.exp(self.log_background))

    @property
    def dispersion(self) -> float:
        return float(np.exp(self.log_dispersion))

    def compute_saturation_logit(self, density: Floats, levels: Floats | float) -> Floats:
        methylated_cpgs = density * levels ** (1 - CONCORDANCE) + _EPSILON
        return np.asarray(np.exp(self.log_hill) * (np.log(methylated_cpgs) - self.log_half_density))

    def compute_signal(self, density: Floats, levels: Floats | float) -> Floats:
        """The expected count above background. `density` and `levels` broadcast."""
        saturation = compute_logistic(self.compute_saturation_logit(density, levels))
        return np.asarray(np.exp(self.log_height) * levels**CONCORDANCE * saturation)

    def compute_fractions(self, context_density: Floats) -> tuple[Floats, Floats, Floats]:
        """P(island), P(unmethylated) and P(partially methylated | not unmethylated)."""
        log_density = np.log(context_density + _EPSILON)
        island = compute_logistic(prior.ISLAND_SLOPE * (log_density - self.log_island_density))
        baseline = compute_logistic(self.unmethylated_logit)
        unmethylated = baseline + (1 - baseline) * compute_logistic(self.island_logit) * island
        partial_logit = self.partial_logit + prior.compute_partial_offset(context_density)
        return island, unmethylated, compute_logistic(partial_logit)

    def compute_component_weights(self, context_density: Floats) -> Floats:
        """Windows × components, in the order of `prior.BETA_COMPONENTS`."""
        _, unmethylated, partial = self.compute_fractions(context_density)
        methylated = 1 - unmethylated
        return np.column_stack([unmethylated, methylated * (1 - partial), methylated * partial])

    def compute_prior(self, context_density: Floats) -> Floats:
        """Windows × `prior.LEVELS`: the prior probability of each level."""
        weights = self.compute_component_weights(context_density)
        return np.asarray(weights @ prior.compute_components(self.tilt))
