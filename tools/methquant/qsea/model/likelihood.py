"""The log-likelihood of a sample's counts with its gradient, taking windows as independent."""

import numpy as np
from scipy.special import digamma, expit, gammaln

from methquant.core.jit import kernel
from methquant.core.typing import Floats, In, In2, Out, Out2
from methquant.qsea.model import prior
from methquant.qsea.model.histogram import WindowHistogram
from methquant.qsea.model.parameters import UNMAPPABLE_BACKGROUND, LevelModel

# Windows are correlated and the model is approximate, so the likelihood counts as at most this
# many windows. The hyperprior then has the same weight for a region as for a whole genome.
EFFECTIVE_WINDOWS = 1000
_OUTLIER_FRACTION = 0.003  # Pile-ups on repeats, with a tail that falls as count⁻².
_OUTLIER_SCALE = 4  # Their median, in mean counts.


def compute_signal_derivatives(model: LevelModel, density: Floats, levels: Floats) -> Floats:
    """d log(signal) by `log_height`, `log_half_density` and `log_hill`, on the first axis."""
    logits = model.compute_saturation_logit(density, levels)
    unsaturated = expit(-logits)
    by_half_density = -np.exp(model.log_hill) * unsaturated
    return np.array([np.ones_like(logits), by_half_density, logits * unsaturated])


def _evaluate_mixture(
    model: LevelModel, histogram: WindowHistogram, level_prior: Floats
) -> tuple[float, Floats, Floats]:
    """The log-likelihood and its gradients by the five capture parameters and by `level_prior`."""
    counts, count_indices = histogram.distinct_counts
    density, dosage = histogram.density[:, None], histogram.dosage[:, None]
    size = 1 / model.dispersion
    signal = dosage * model.compute_signal(density, prior.LEVELS)
    background = (
        dosage * model.background * np.r_[np.ones(prior.LEVEL_COUNT), UNMAPPABLE_BACKGROUND]
    )
    mean = background + np.column_stack([signal, np.zeros(len(signal))])
    state_prior = prior.add_unmappable_state(level_prior)

    log_failure = -np.log1p(mean / size)
    scale = _OUTLIER_SCALE * histogram.mean_count + 1
    windows, fragments = np.zeros((2, *mean.shape))
    count_weights = np.zeros(len(counts))
    value = _sum_cell_posteriors(
        histogram.cell_groups,
        count_indices,
        histogram.cell_sizes * min(1, EFFECTIVE_WINDOWS / histogram.window_count),
        counts,
        gammaln(counts + size) - gammaln(size) - gammaln(counts + 1),
        _OUTLIER_FRACTION * scale / ((scale + counts) * (scale + counts + 1)),
        np.log(mean / size) + log_failure,
        size * log_failure,
        state_prior,
        windows,
        fragments,
        count_weights,
    )
    residual = (fragments - windows * mean) / (mean + size)
    by_mean = residual * size / mean
    derivatives = compute_signal_derivatives(model, density, prior.LEVELS)
    by_size = (windows * log_failure - residual).sum()
    by_size += count_weights @ (digamma(counts + size) - digamma(size))
    gradient = np.r_[
        (by_mean * background).sum(),
        (derivatives * (by_mean[:, :-1] * signal)).sum(axis=(1, 2)),
        -size * by_size,
    ]
    return value, gradient, windows[:, :-1] / (level_prior + 1e-300)


@kernel
def _sum_cell_posteriors(
    groups: In[np.int64],
    count_indices: In[np.int64],
    weights: In[np.float64],
    counts: In[np.float64],
    log_coefficients: In[np.float64],
    outliers: In[np.float64],
    log_success: In2[np.float64],
    log_zero: In2[np.float64],
    state_prior: In2[np.float64],
    windows: Out2[np.float64],
    fragments: Out2[np.float64],
    count_weights: Out[np.float64],
) -> float:
    """Return the log-likelihood, and add up the weighted posterior of the states.

    The first three arrays have a value per cell, and the next three and `count_weights` one per
    distinct count. The others are groups × states; `log_zero` is the log probability of no reads.
    """
    value, joint = 0.0, np.empty(state_prior.shape[1])
    for cell in range(len(groups)):
        group, index, total = groups[cell], count_indices[cell], 0.0
        for state in range(len(joint)):
            exponent = counts[index] * log_success[group, state] + log_zero[group, state]
            joint[state] = state_prior[group, state] * np.exp(log_coefficients[index] + exponent)
            total += joint[state]
        value += weights[cell] * np.log(total + outliers[index])
        factor = weights[cell] / (total + outliers[index])
        count_weights[index] += total * factor
        for state in range(len(joint)):
            windows[group, state] += joint[state] * factor
            fragments[group, state] += joint[state] * factor * counts[index]
    return value


def evaluate_unknown_windows(model: LevelModel, histogram: WindowHistogram) -> tuple[float, Floats]:
    """The log-likelihood with levels drawn from the prior, and its gradient (ten parameters)."""
    components = prior.compute_components(model.tilt)
    weights = model.compute_component_weights(histogram.predictor)
    value, capture_gradient, by_prior = _evaluate_mixture(model, histogram, weights @ components)

    island, unmethylated, partial = model.compute_fractions(histogram.predictor)
    baseline, in_islands = expit(model.unmethylated_logit), expit(model.island_logit)
    by_weight = components @ by_prior.T
    by_unmethylated = by_weight[0] - (1 - partial) * by_weight[1] - partial * by_weight[2]
    by_island_term = by_unmethylated * (1 - baseline) * in_islands * island
    by_tilt = components * (prior.LEVELS - components @ prior.LEVELS[:, None])
    prior_gradient = [
        -prior.ISLAND_SLOPE * by_island_term @ (1 - island),
        baseline * by_unmethylated @ (1 - unmethylated),
        (1 - in_islands) * by_island_term.sum(),
        (by_weight[2] - by_weight[1]) @ (weights[:, 2] * (1 - partial)),
        (by_prior * ((weights * prior.TILT_SLOPES) @ by_tilt)).sum(),
    ]
    return value, np.r_[capture_gradient, prior_gradient]


def compute_level_posterior(model: LevelModel, histogram: WindowHistogram) -> Floats:
    """Groups × levels: the posterior of each level, averaged over the group's mappable windows."""
    level_prior = model.compute_prior(histogram.predictor)
    posterior = level_prior * (_evaluate_mixture(model, histogram, level_prior)[2] + 1e-12)
    return np.asarray(posterior / posterior.sum(axis=1, keepdims=True))


def evaluate_known_windows(model: LevelModel, histogram: WindowHistogram) -> tuple[float, Floats]:
    """The same at known levels, each interpolated between the two nearest of `prior.LEVELS`."""
    level_prior = np.column_stack(
        [np.interp(histogram.predictor, prior.LEVELS, unit) for unit in np.eye(prior.LEVEL_COUNT)]
    )
    value, capture_gradient, _ = _evaluate_mixture(model, histogram, level_prior)
    return value, np.r_[capture_gradient, np.zeros(5)]
