"""Levels compared with other measurements of the same samples, as in the QSEA paper."""

import itertools
from collections.abc import Callable, Iterable, Mapping

import numpy as np
import pandas as pd

from methquant.core.errors import InputError, format_items
from methquant.core.intervals import Intervals
from methquant.core.typing import Floats
from methquant.stats.correlation import compute_spearman, compute_spearman_pvalues
from methquant.stats.fdr import adjust_pvalues
from methquant.stats.region_sums import RegionSums

MIN_SAMPLES = 3
_AGREEMENT = ("measure", "sample", "reference_sample", "windows", "spearman", "rmse")


def agreement(
    levels: Mapping[str, Floats],
    bisulfite: Mapping[str, Floats],
    pairs: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """Spearman's correlation and the RMSE between two measurements of the same windows.

    Parameters
    ----------
    levels, bisulfite
        By sample, a beta value per window; NaN where it is missing.
    pairs
        By sample, a value that the two samples of a pair share, such as their patient.

    Returns
    -------
    pandas.DataFrame
        A `level` row per sample of `bisulfite`, and a `difference` row per pair: the later
        sample minus the earlier.
    """
    rows: list[tuple[object, ...]] = [
        ("level", s, None, *_compute_scores(levels[s], bisulfite[s])) for s in bisulfite
    ]
    for earlier, later in itertools.combinations(bisulfite, 2):
        if pairs and pairs.get(earlier) and pairs.get(earlier) == pairs.get(later):
            changes = (side[later] - side[earlier] for side in (levels, bisulfite))
            rows.append(("difference", later, earlier, *_compute_scores(*changes)))
    return pd.DataFrame(rows, columns=_AGREEMENT)


def _compute_scores(estimate: Floats, truth: Floats) -> tuple[int, float, float]:
    errors = np.asarray(estimate - truth, float)
    if not (is_finite := np.isfinite(errors)).any():
        return 0, np.nan, np.nan
    (correlation,), (windows,) = compute_spearman(estimate[None, is_finite], truth[None, is_finite])
    return int(windows), float(correlation), float(np.sqrt(np.mean(errors[is_finite] ** 2)))


def compute_promoter_levels(
    promoters: Intervals,
    chunks: Iterable[tuple[slice, Intervals]],
    readers: Mapping[str, Callable[[slice], Floats]],
) -> pd.DataFrame:
    """Promoters × samples: the mean level. `readers` give a sample's levels for a chunk's rows."""
    sums = RegionSums(promoters, chunks)
    return pd.DataFrame({sample: sums.compute_mean(read) for sample, read in readers.items()})


def expression_links(promoters: pd.DataFrame, expression: pd.DataFrame) -> pd.DataFrame:
    """How each gene's expression follows the level of its promoter, across the samples.

    Both are genes × samples, with the same index. Gives `samples`, `mean_beta`, `beta_range`,
    `spearman`, `pvalue` and `fdr`; the last three are NaN where either side is constant.
    """
    samples = promoters.columns.intersection(expression.columns)
    if len(samples) < MIN_SAMPLES:
        raise InputError(
            f"expression is given for {len(samples)} of the samples "
            f"{format_items(promoters.columns)}, "
            f"and a correlation needs {MIN_SAMPLES}; name its columns after the samples"
        )
    levels, amounts = promoters[samples], expression[samples].to_numpy(float)
    correlations, sizes = compute_spearman(levels.to_numpy(float), amounts)
    correlations[sizes < MIN_SAMPLES] = np.nan
    pvalues = compute_spearman_pvalues(correlations, sizes)
    columns = {
        "samples": sizes,
        "mean_beta": levels.mean(axis=1).to_numpy(),
        "beta_range": (levels.max(axis=1) - levels.min(axis=1)).to_numpy(),
        "spearman": correlations,
        "pvalue": pvalues,
        "fdr": adjust_pvalues(pvalues),
    }
    return pd.DataFrame(columns, index=promoters.index)
