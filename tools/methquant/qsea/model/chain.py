"""The Markov chain that lets adjacent windows inform each other, and its forward-backward pass."""

import numpy as np

from methquant.core.jit import kernel
from methquant.core.typing import Floats, In, In2, In3, Out3
from methquant.qsea.model.prior import LEVEL_COUNT

# The affinity of two levels is JUMP_AFFINITY + exp(-steps between them / DRIFT_STEPS), for
# windows of _REFERENCE_WIDTH bases. docs/levels.md says how both were chosen.
JUMP_AFFINITY = 0.02
DRIFT_STEPS = 2.0
_UNMAPPABLE_AFFINITY = 3e-4  # Gives unmappable runs a mean length of about 100 kb.
_REFERENCE_WIDTH = 300
_SINKHORN_ITERATIONS = 30  # Each at least halves the error of the marginal.

F32 = np.float32


def compute_affinity(width: int) -> Floats:
    """The symmetric affinity of the states (levels, then unmappable) in adjacent windows."""
    ratio, states = width / _REFERENCE_WIDTH, np.arange(LEVEL_COUNT + 1)
    distance = np.abs(states[:, None] - states)
    affinity = JUMP_AFFINITY * ratio + np.exp(-distance / (DRIFT_STEPS * np.sqrt(ratio)))
    affinity[-1, :-1] = affinity[:-1, -1] = _UNMAPPABLE_AFFINITY * ratio
    return np.asarray(affinity)


def balance_affinity(affinity: Floats, marginals: Floats) -> Floats:
    """For each row of `marginals`, the s for which s[i]·affinity[i, j]·s[j] has that marginal."""
    scaling = np.sqrt(marginals)
    for _ in range(_SINKHORN_ITERATIONS):
        scaling = np.sqrt(scaling * marginals / (scaling @ affinity))
    return scaling


@kernel
def run_forward_backward(
    likelihood: In3[F32],
    prior: In3[F32],
    scaling: In3[F32],
    affinity: In2[F32],
    links: In2[F32],
    posterior: Out3[F32],
) -> None:
    """Fill the unnormalised `posterior`. Arrays are states × positions × batch.

    `links[p]` is the probability that the chain continues from position p - 1 to p. A message is
    the likelihood of one flank given the state; it is 1 where the flank has no information.
    """
    state_count, position_count, batch_size = likelihood.shape
    message = np.empty((state_count, batch_size), F32)
    weighted = np.empty((state_count, batch_size), F32)
    total, mixed = np.empty(batch_size, F32), np.empty(batch_size, F32)
    for is_backward in range(2):
        message[:] = 1
        for step in range(position_count):
            position = position_count - 1 - step if is_backward else step
            total[:] = 0
            for state in range(state_count):
                for i in range(batch_size):
                    product = likelihood[state, position, i] * message[state, i]
                    weighted[state, i] = product * scaling[state, position, i]
                    total[i] += product * prior[state, position, i]
                if is_backward:
                    for i in range(batch_size):
                        posterior[state, position, i] *= message[state, i]
                else:
                    for i in range(batch_size):
                        product = likelihood[state, position, i] * prior[state, position, i]
                        posterior[state, position, i] = product * message[state, i]
            link = links[position if is_backward else min(position + 1, position_count - 1)]
            for state in range(state_count):
                for i in range(batch_size):
                    value = F32(0)
                    for source in range(LEVEL_COUNT + 1):  # A constant bound, to be unrolled.
                        value += affinity[state, source] * weighted[source, i]
                    mixed[i] = value
                for i in range(batch_size):
                    ratio = scaling[state, position, i] / (prior[state, position, i] * total[i])
                    message[state, i] = link[i] * mixed[i] * ratio + (F32(1) - link[i])


@kernel
def summarize_posterior(
    posterior: In3[F32], prior: In3[F32], edges: In[F32], tail: float, summary: Out3[F32]
) -> None:
    """Fill `summary` with the mean, the `tail` and 1 - `tail` quantiles and P(mappable).

    Each level is uniform between its `edges`. In the unmappable state the level follows the prior.
    """
    _, position_count, batch_size = posterior.shape
    scale, prior_weight = np.empty(batch_size, F32), np.empty(batch_size, F32)
    cumulative, probability = np.empty(batch_size, F32), np.empty(batch_size, F32)
    for position in range(position_count):
        scale[:] = 0
        for state in range(LEVEL_COUNT + 1):
            for i in range(batch_size):
                scale[i] += posterior[state, position, i]
        for i in range(batch_size):
            scale[i] = F32(1) / scale[i]
            unmappable = posterior[LEVEL_COUNT, position, i] * scale[i]
            prior_weight[i] = unmappable / (F32(1) - prior[LEVEL_COUNT, position, i])
            summary[3, position, i] = F32(1) - unmappable
        summary[:3, position] = 0
        cumulative[:] = 0
        for state in range(LEVEL_COUNT):
            width = edges[state + 1] - edges[state]
            for i in range(batch_size):
                probability[i] = posterior[state, position, i] * scale[i]
                probability[i] += prior[state, position, i] * prior_weight[i]
                summary[0, position, i] += probability[i] * (edges[state] + width / F32(2))
            for measure, quantile in ((1, F32(tail)), (2, F32(1 - tail))):
                for i in range(batch_size):
                    fraction = (quantile - cumulative[i]) / (probability[i] + F32(1e-20))
                    summary[measure, position, i] += width * min(max(fraction, F32(0)), F32(1))
            for i in range(batch_size):
                cumulative[i] += probability[i]
