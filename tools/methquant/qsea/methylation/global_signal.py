"""A genome-wide difference between groups, which blind levels cannot show.

A proportional loss of methylation and a weaker pull-down both lower the ratio of signal to
background. The ratio is tested, and both interpretations are reported.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from methquant.core.typing import Floats
from methquant.qsea.study import Study
from methquant.stats.design import Contrast

SIGNIFICANCE_LEVEL = 0.05


def compare_global_signal(
    study: Study, samples: Sequence[str], contrasts: Sequence[Contrast]
) -> pd.DataFrame:
    """Test each contrast on the samples' log ratio of signal to background, by a t-test.

    Parameters
    ----------
    study
        Its `libraries` give each sample's `background_share`.
    samples
        The samples in the rows of each contrast's design matrix.
    contrasts
        The comparisons to test.

    Returns
    -------
    pandas.DataFrame
        A row per contrast: `contrast mark ratio lower upper pvalue interpretation`. `ratio` is
        tested over reference, with its 95% confidence interval; NaN if a background is unknown.
    """
    background = study.libraries["background_share"].reindex(list(samples)).to_numpy(float)
    background = np.where((background > 0) & (background < 1), background, np.nan)
    log_ratios = np.log((1 - background) / background)
    rows = []
    for contrast in contrasts:
        result = _test_contrast(contrast.matrix, log_ratios)
        rows.append((contrast.name, "5mc", *result, _describe_result(*result)))
    columns = ["contrast", "mark", "ratio", "lower", "upper", "pvalue", "interpretation"]
    return pd.DataFrame(rows, columns=columns)


def _test_contrast(design: Floats, values: Floats) -> tuple[float, float, float, float]:
    """exp(last coefficient), its confidence limits and its p-value, by least squares."""
    from scipy.special import stdtr, stdtrit

    inverse, degrees = np.linalg.pinv(design), design.shape[0] - design.shape[1]
    coefficients = inverse @ values
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        variance = np.sum((values - design @ coefficients) ** 2) / degrees
        effect, error = coefficients[-1], np.sqrt(variance * inverse[-1] @ inverse[-1])
        half_width = error * stdtrit(degrees, 1 - SIGNIFICANCE_LEVEL / 2)
        ratio, lower, upper = np.exp([effect, effect - half_width, effect + half_width])
        return ratio, lower, upper, 2 * stdtr(degrees, -abs(effect) / error)


def _describe_result(ratio: float, lower: float, upper: float, pvalue: float) -> str:
    if np.isnan(pvalue):
        return "Signal over background could not be tested; a global difference is not excluded."
    estimate = (
        f"Signal over background changes {ratio:.2f}-fold (95% CI {lower:.2f} to {upper:.2f})."
    )
    if pvalue > SIGNIFICANCE_LEVEL:
        return (
            f"{estimate} A global difference in methylation within this range is not excluded, "
            "nor one that a difference in pull-down efficiency offsets."
        )
    methylation, efficiency = ("less", "weaker") if ratio < 1 else ("more", "stronger")
    return (
        f"{estimate} Either the tested group has {methylation} methylation genome-wide, or its "
        f"pull-down was {efficiency}. Spike-ins or bisulfite data distinguish the two."
    )
