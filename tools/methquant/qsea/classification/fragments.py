"""The short-fragment fraction in large bins, as features for the classifier."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from methquant.core.errors import InputError, format_items
from methquant.qsea.library import CoarseBins
from methquant.settings.classification import FragmentSettings

_MIN_FRAGMENTS = 20  # In a bin; with fewer, the fraction is missing.


def compute_fragment_features(
    libraries: Mapping[str, CoarseBins], *, fragment_bin: int = FragmentSettings.fragment_bin
) -> pd.DataFrame:
    """Compute each sample's fraction of short fragments along the genome.

    Parameters
    ----------
    libraries
        The `bins` of each sample's counted library, all counted with the same options.
    fragment_bin
        The width of the output bins in bases. Counted bins are pooled by their start.

    Returns
    -------
    pandas.DataFrame
        `chrom`, `start`, `end` and, for each sample, the fragments of 100–150 bp as a fraction
        of those of 100–220 bp; NaN in a bin with fewer than 20 of these.
    """
    FragmentSettings(fragment_bin=fragment_bin)  # Validates the range.
    bins = next(iter(libraries.values())).intervals
    keys = bins.encode_positions(bins.start // fragment_bin)
    first = np.flatnonzero(np.diff(keys, prepend=-1))
    table = bins[first].to_frame().assign(end=np.maximum.reduceat(bins.end, first))
    fractions = {}
    for sample, library in libraries.items():
        short, long = (
            np.add.reduceat(library.values.get(name, np.zeros(len(bins))).astype(float), first)
            for name in ("short_fragments", "long_fragments")
        )
        fractions[sample] = short / np.where(short + long >= _MIN_FRAGMENTS, short + long, np.nan)
    if all(np.isnan(values).all() for values in fractions.values()):
        raise InputError(
            f"{format_items(fractions)} have no measured fragments of 100-220 bp; fragment "
            "features need paired-end reads or fragment tables, counted by this version"
        )
    return table.join(pd.DataFrame(fractions))
