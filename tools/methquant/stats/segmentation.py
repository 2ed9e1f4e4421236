"""Where an effect begins and ends: a hidden Markov model over z-scores along the genome.

A locus in a state of effect θ has z ~ Normal(θ × sensitivity, 1). State 0 has no effect, and at
each locus may enter any other; the others end at a rate per base.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from methquant.core.jit import kernel
from methquant.core.typing import Floats, In, Out, Out2

_MIN_LENGTH, _INITIAL_LENGTH = 2.0, 6.0  # Mean lengths of a state, in loci.
# Entries that count as seen before any data: into no effect, and into each of the other states.
_PRIOR_NULL, _PRIOR_EFFECT = 1000.0, 0.2


class Track(NamedTuple):
    """`steps` is each locus's distance from the one before, in loci; inf begins a contig."""

    z: Floats
    sensitivity: Floats
    steps: Floats


@dataclass(frozen=True)
class Segmenter:
    """For each state: its effect, its probability of being entered, and its mean length in loci."""

    effects: Floats
    entries: Floats
    lengths: Floats
    max_lengths: Floats

    @classmethod
    def from_effect_sizes(cls, sizes: Floats, max_lengths: Floats) -> Self:
        """A rare state for each effect size and sign, with mean lengths up to `max_lengths`."""
        effects = np.r_[0, sizes, -sizes]
        entries = np.where(effects == 0, _PRIOR_NULL, _PRIOR_EFFECT)
        max_lengths = np.maximum(np.r_[0, max_lengths, max_lengths], _MIN_LENGTH)
        return cls(
            effects, entries / entries.sum(), np.minimum(max_lengths, _INITIAL_LENGTH), max_lengths
        )

    def compute_posterior(self, track: Track) -> tuple[Floats, Floats]:
        """Each locus's probability of a positive effect, and of a negative one."""
        return self._compute_posteriors(track)[:2]

    def run_em_step(self, track: Track) -> tuple[Self, Floats]:
        """After a step of expectation maximisation, with each locus's probability of no effect."""
        up, down, (entered, occupied) = self._compute_posteriors(track)
        entered += np.where(self.effects == 0, _PRIOR_NULL, _PRIOR_EFFECT)
        lengths = (occupied + _PRIOR_EFFECT * _INITIAL_LENGTH) / entered
        lengths = np.clip(lengths, _MIN_LENGTH, self.max_lengths)
        updated = replace(self, entries=entered / entered.sum(), lengths=lengths)
        return updated, np.maximum(1 - up - down, 0)

    def _compute_posteriors(self, track: Track) -> tuple[Floats, Floats, Floats]:
        up, down = np.empty((2, len(track.z)), np.float32)
        visits = np.zeros((2, len(self.effects)))
        _run_forward_backward(*track, self.effects, self.entries, self.lengths, up, down, visits)
        return up, down, visits


@kernel
def _run_forward_backward(
    z: In[np.float32],
    sensitivity: In[np.float32],
    steps: In[np.float32],
    effects: In[np.float64],
    entries: In[np.float64],
    lengths: In[np.float64],
    up: Out[np.float32],
    down: Out[np.float32],
    visits: Out2[np.float64],
) -> None:
    """`visits` gets each state's expected entries, then its expected loci."""
    loci, states = len(z), len(effects)
    emitted = np.empty((loci, states), np.float32)
    forward = np.zeros((loci + 1, states), np.float32)
    stay, work = np.zeros(states), np.empty(states)
    forward[0, 0], step = 1, -1.0
    for i in range(loci):
        if steps[i] != step:
            step = steps[i]
            for k in range(1, states):
                stay[k] = (1 - 1 / lengths[k]) ** step
        leaving, best, total = 0.0, np.inf, 0.0
        for k in range(states):
            leaving += forward[i, k] * (1 - stay[k])
            work[k] = (z[i] - effects[k] * sensitivity[i]) ** 2 / 2
            best = min(best, work[k])
        for k in range(states):
            emitted[i, k] = np.exp(max(best - work[k], -50.0))
            work[k] = (forward[i, k] * stay[k] + leaving * entries[k]) * emitted[i, k]
            total += work[k]
        for k in range(states):
            forward[i + 1, k] = max(work[k] / total, 1e-35)

    backward = np.ones(states)
    for i in range(loci - 1, -1, -1):
        if steps[i] != step:
            step = steps[i]
            for k in range(1, states):
                stay[k] = (1 - 1 / lengths[k]) ** step
        leaving, entering, total = 0.0, 0.0, 0.0
        for k in range(states):
            work[k] = backward[k] * emitted[i, k]
            leaving += forward[i, k] * (1 - stay[k])
            entering += entries[k] * work[k]
            total += forward[i, k] * stay[k] * work[k]
        total += leaving * entering
        gain, loss = 0.0, 0.0
        for k in range(states):
            entered = leaving * entries[k] * work[k] / total
            probability = entered + forward[i, k] * stay[k] * work[k] / total
            visits[0, k] += entered
            visits[1, k] += probability
            gain += probability * (effects[k] > 0)
            loss += probability * (effects[k] < 0)
            backward[k] = (stay[k] * work[k] + (1 - stay[k]) * entering) / entering
        up[i], down[i] = gain, loss
