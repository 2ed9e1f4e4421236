"""The pull-down, fragment by fragment. Nothing here uses the model that QSEA fits."""

from typing import NamedTuple

import numpy as np

from methquant.core.jit import kernel
from methquant.core.typing import Floats, In, Ints, Out
from methquant.simulate.landscape import Contig

MIN_LENGTH = 80
_LENGTH_SD = 35.0
_MAX_CPGS = 64  # More methylated CpGs than this bind no better.


class Fragments(NamedTuple):
    start: Ints
    length: Ints


def compute_binding_probability(capture: str, strength: float, background: float) -> Floats:
    """The probability of being pulled down, by the number of methylated CpGs in a fragment."""
    methylated = np.arange(_MAX_CPGS + 1)
    if capture == "mbd":
        bound = methylated**4 / (methylated**4 + (5 / strength) ** 4)
        background /= 5
    elif capture == "antibody":
        bound = 1 - (1 - 0.16 * strength) ** methylated
    else:  # An input library.
        bound = np.ones(len(methylated))
    return background + (1 - background) * bound


def simulate_pull_down(
    rng: np.random.Generator,
    contig: Contig,
    levels: Floats,
    segments: list[tuple[int, int, float]],
    mean_length: float,
    probabilities: Floats,
) -> Fragments:
    """Shear each (start, end, molecules per base) segment, and keep the fragments that bind."""
    parts = []
    for start, end, rate in segments:
        molecules = int(rng.poisson((end - start) * rate))
        for first in range(0, molecules, 1 << 22):
            size = min(1 << 22, molecules - first)
            low, high = (start + (end - start) * n / molecules for n in (first, first + size))
            starts, lengths = np.empty(size, np.int64), np.empty(size, np.int32)
            seed = int(rng.integers(2**32))
            bound_count = _simulate_molecules(
                seed, low, high, contig.cpgs, levels, mean_length, probabilities, starts, lengths
            )
            parts.append((starts[:bound_count].copy(), lengths[:bound_count].copy()))
    starts = np.concatenate([np.empty(0, np.int64), *(part[0] for part in parts)])
    lengths = np.concatenate([np.empty(0, np.int32), *(part[1] for part in parts)])
    alignable = starts + lengths <= len(contig.sequence)
    for gap_start, gap_end in contig.gaps:
        alignable &= (starts >= gap_end) | (starts + lengths <= gap_start)
    return Fragments(starts[alignable], lengths[alignable])


@kernel
def _simulate_molecules(
    seed: int,
    low: float,
    high: float,
    cpgs: In[np.int64],
    levels: In[np.float64],
    mean_length: float,
    probabilities: In[np.float64],
    starts: Out[np.int64],
    lengths: Out[np.int32],
) -> int:
    """Walk from `low` to `high` in exponential steps, with a molecule starting at each."""
    np.random.seed(seed)  # noqa: NPY002 - numba's own generator, one per thread.
    step = (high - low) / len(starts)
    position, first, bound_count = low, 0, 0
    while bound_count < len(starts):
        position += np.random.exponential(step)  # noqa: NPY002
        if position >= high:
            break
        start = int(position)
        while first < len(cpgs) and cpgs[first] < start:
            first += 1
        length = max(MIN_LENGTH, int(np.random.normal(mean_length, _LENGTH_SD)))  # noqa: NPY002
        methylated, cpg = 0, first
        while cpg < len(cpgs) and cpgs[cpg] < start + length - 1:
            methylated += np.random.random() < levels[cpg]  # noqa: NPY002
            cpg += 1
        if np.random.random() < probabilities[min(methylated, _MAX_CPGS)]:  # noqa: NPY002
            starts[bound_count], lengths[bound_count] = start, length
            bound_count += 1
    return bound_count
