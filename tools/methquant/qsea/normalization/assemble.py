"""Counted libraries and their genome as one study, still to be normalised."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from methquant.core.genome import Genome
from methquant.core.intervals import Intervals
from methquant.qsea.normalization.cpg_density import (
    compute_genome_density,
    get_median_fragment_size,
)
from methquant.qsea.study import CountMatrix, Study, describe_samples
from methquant.settings.normalize import NormalizeSettings


def assemble_study(
    windows: Intervals,
    counts: CountMatrix,
    stats: Mapping[str, Mapping[str, Any]],
    sheet: pd.DataFrame,
    genome: Genome,
    settings: NormalizeSettings,
) -> Study:
    """`stats` holds each sample's `Library.stats`; they become columns of `libraries`."""
    rows = [{k: np.nan if v is None else v for k, v in stats[s].items()} for s in sheet.index]
    libraries = describe_samples(sheet)
    libraries = libraries.assign(**pd.DataFrame(rows, libraries.index))
    libraries["inferred_sex"] = _infer_sex(libraries)
    sizes = libraries[["fragment_length", "fragment_sd"]].astype(float).dropna()
    length, sd = (200.0, 0.0)  # Every library is empty, which QC reports.
    if len(sizes):
        length, sd = get_median_fragment_size(
            *sizes.to_numpy().T, by_sheet_order=settings.published
        )
    density = compute_genome_density(windows, genome, settings.pattern, length, sd)
    return Study(windows, density, counts, libraries)


def _infer_sex(libraries: pd.DataFrame) -> list[str]:
    """From the depth of X and Y relative to the autosomes; "" where they leave doubt."""
    x, y = (libraries[name].to_numpy(float) for name in ("x_depth", "y_depth"))
    male = (x < 0.8) & (y > 0.15) | (x < 0.6) & np.isnan(y)
    female = (x > 0.6) & (y < 0.08) | (x > 0.85) & np.isnan(y)
    return list(np.select([male, female], ["male", "female"], "").tolist())
