"""The distinct combinations of a sample's counts, so that each is estimated and tested once."""

import numpy as np

from methquant.core.distinct import index_distinct_rows
from methquant.core.typing import Ints
from methquant.oxbs.chunks import Chunk, Sample
from methquant.oxbs.signal import AssaySignal

_MAX_MEAN_DEPTH = 20  # A quarter of the rows are distinct at depth 10, but three quarters at 30.


def find_distinct_signal(chunk: Chunk, sample: Sample) -> tuple[AssaySignal, Ints | slice]:
    """Return the signal of each distinct combination, and each row's index into it.

    Intensities, pooled counts and deep counts seldom repeat, so they are returned as they are.
    """
    unconverted, total = chunk.unconverted[sample.libraries], chunk.total[sample.libraries]
    if total.dtype != np.int32 or total.sum() > _MAX_MEAN_DEPTH * total.size:
        return chunk.get_signal(sample), slice(None)
    first_rows, indices = index_distinct_rows([*unconverted, *total])
    counts = (values.take(first_rows, axis=1) for values in (unconverted, total))
    return AssaySignal.from_counts(*counts), indices
