"""The levels that figures may summarise. The others would only show the model's prior."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from methquant.core.typing import Bools, Floats
from methquant.io.stage_files.base import StageFile
from methquant.report.sections.similarity import Subset
from methquant.results.columns import compute_finite_mean


class InformedLevels(NamedTuple):
    """`values` is samples × windows. Published levels have no evidence, and so no `fraction`."""

    samples: list[str]
    values: Floats
    autosomal: Bools
    fraction: float | None


def select_informed_levels(
    file: StageFile, samples: Sequence[str], min_evidence: float
) -> InformedLevels:
    """Of evenly spaced windows, those whose mean evidence is at least `min_evidence`.

    The mean is over the samples that have levels, so that all are compared on the same windows.
    """
    subset = Subset(file, len(samples))
    values = subset.read_columns([f"{sample}_beta" for sample in samples])
    with_levels = np.flatnonzero(np.isfinite(values).any(axis=1))
    selected = [samples[row] for row in with_levels.tolist()]
    is_informed, fraction = np.ones(values.shape[1], bool), None
    if selected and f"{selected[0]}_evidence" in file.columns:
        evidence = subset.read_columns([f"{sample}_evidence" for sample in selected])
        is_informed = compute_finite_mean(evidence) >= min_evidence
        fraction = float(is_informed.mean())
    values = values[np.ix_(with_levels, is_informed)]
    return InformedLevels(selected, values, subset.mask_autosomal()[is_informed], fraction)
