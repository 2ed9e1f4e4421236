"""Validation of the libraries that are given as unenriched input."""

from collections.abc import Mapping

import numpy as np

from methquant.core.errors import InputError
from methquant.qsea.library import CoarseBins

# CpG-free fragments over their number under random placement: about 1 in an input, where GC bias
# can lower it, and under 0.3 in an acceptable pull-down.
_MIN_CPG_FREE_RATIO = 0.4
_MIN_EXPECTED_FRAGMENTS = 100


def validate_input_libraries(
    libraries: Mapping[str, CoarseBins], inputs: Mapping[str, CoarseBins]
) -> None:
    """Raise `InputError` for an input that equals one of `libraries`, or is itself enriched."""
    enriched = {_get_fingerprint(bins): sample for sample, bins in libraries.items()}
    for sample, bins in inputs.items():
        values = bins.values
        random_fraction = np.nansum(values["cpg_free_positions"]) / max(values["usable"].sum(), 1)
        expected = random_fraction * values["fragments"].sum()
        ratio = values["cpg_free"].sum() / max(expected, 1)
        if values["fragments"].any() and (duplicate := enriched.get(_get_fingerprint(bins))):
            reason = f"it has the same counts as the enriched library of '{duplicate}'"
        elif expected >= _MIN_EXPECTED_FRAGMENTS and ratio < _MIN_CPG_FREE_RATIO:
            reason = f"it has {ratio:.0%} of the CpG-free fragments of an input"
        else:
            continue
        raise InputError(
            f"the input library of '{sample}' is enriched; give the library sequenced without "
            f"pull-down, or no input ({reason})"
        )


def _get_fingerprint(bins: CoarseBins) -> bytes:
    return bins.values["fragments"].astype(float).tobytes()
