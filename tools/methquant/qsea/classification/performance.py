"""Performance of out-of-fold predictions, overall and within the levels of confounders."""

import logging
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import ndtri
from scipy.stats import chi2_contingency
from sklearn.metrics import roc_auc_score

from methquant.core.errors import format_items
from methquant.core.typing import Bools, Floats, Ints
from methquant.stats.controls import is_control

log = logging.getLogger(__name__)

OVERALL = "all"
_SPECIFICITY = 0.95
_CONFOUNDING_PVALUE = 0.05
_MAX_NUMERIC_LEVELS = 12  # A numeric column with more distinct values is cut into tertiles.


def build_performance_table(
    classes: tuple[str, ...],
    labels: Ints,
    patients: Ints,
    covariates: pd.DataFrame,
    probabilities: Floats,
    permutations: list[tuple[Ints, Floats]],
) -> pd.DataFrame:
    """Return a row per class (against the rest) and subset of samples.

    Of two classes, only the one that is not the control is listed. `permutations` holds the
    labels and out-of-fold probabilities of each run on permuted labels.
    """
    indices = list(range(len(classes)))
    if len(classes) == 2:
        indices = [0 if is_control(classes[1]) and not is_control(classes[0]) else 1]
    confounders = _find_confounders(covariates, labels)
    if confounders:
        log.warning(
            "the label is confounded with %s; check the performance within their levels",
            format_items(confounders),
        )
    rows = []
    for index in indices:
        is_positive, scores = labels == index, probabilities[:, index]
        threshold = np.quantile(scores[~is_positive], _SPECIFICITY, method="inverted_cdf")
        overall = _measure_subset(is_positive, scores, patients, threshold)
        overall["threshold"] = threshold
        null = np.array([roc_auc_score(y == index, p[:, index]) for y, p in permutations])
        if len(null):
            overall["permuted_auc"] = null.mean()
            overall["permutation_pvalue"] = (1 + np.sum(null >= overall["auc"])) / (1 + len(null))
        rows.append({"class": classes[index], "column": OVERALL, "level": OVERALL} | overall)
        for column, levels in confounders.items():
            for level in sorted(levels.dropna().unique()):
                mask = (levels == level).to_numpy()
                row = _measure_subset(is_positive[mask], scores[mask], patients[mask], threshold)
                rows.append({"class": classes[index], "column": column, "level": str(level)} | row)
    columns = ["class", "column", "level", "positives", "negatives", "auc", "auc_lower"]
    columns += ["auc_upper", "sensitivity", "specificity", "threshold", "brier"]
    return pd.DataFrame(rows, columns=[*columns, "permuted_auc", "permutation_pvalue"])


def _measure_subset(
    is_positive: Bools, scores: Floats, patients: Ints, threshold: float
) -> dict[str, Any]:
    positives, negatives = scores[is_positive], scores[~is_positive]
    row: dict[str, Any] = {"positives": len(positives), "negatives": len(negatives)}
    row["brier"] = np.mean((scores - is_positive) ** 2)
    if len(positives):
        row["sensitivity"] = np.mean(positives > threshold)
    if len(negatives):
        row["specificity"] = np.mean(negatives <= threshold)
    if len(positives) and len(negatives):
        row["auc"] = roc_auc_score(is_positive, scores)
        sizes = [len(np.unique(patients[mask])) for mask in (is_positive, ~is_positive)]
        row["auc_lower"], row["auc_upper"] = compute_auc_interval(row["auc"], *sizes)
    return row


def compute_auc_interval(
    auc: float, positive_count: int, negative_count: int
) -> tuple[float, float]:
    """Return a 95% score interval. Unlike a bootstrap, it has a width at an AUC of 1."""
    mean_count = (positive_count + negative_count) / 2

    def compute_excess(value: float) -> float:
        shape = 1 + (mean_count - 1) * ((1 - value) / (2 - value) + value / (1 + value))
        variance = value * (1 - value) * shape / (positive_count * negative_count)
        return float((auc - value) ** 2 - ndtri(0.975) ** 2 * variance)

    inside = min(max(auc, 1e-9), 1 - 1e-9)
    return brentq(compute_excess, 0, inside), brentq(compute_excess, inside, 1)


def _find_confounders(covariates: pd.DataFrame, labels: Ints) -> dict[str, pd.Series[Any]]:
    """Return the levels of each column that a chi-squared test associates with `labels`."""
    confounders = {}
    for column, cells in covariates.items():
        levels = cells.astype(str).where(cells.notna() & ~cells.isin(["", "NA"]))
        numbers = pd.to_numeric(levels, errors="coerce")
        if numbers.count() == levels.count() and numbers.nunique() > _MAX_NUMERIC_LEVELS:
            tertiles = pd.qcut(numbers, 3, duplicates="drop")
            levels = numbers.groupby(tertiles, observed=True).transform(
                lambda values: pd.Series(
                    f"{values.min():.10g} to {values.max():.10g}", values.index
                )
            )
        table = pd.crosstab(levels.to_numpy(object), labels)
        is_testable = min(table.shape) > 1 and len(table) <= levels.count() / 2
        if is_testable and chi2_contingency(table, correction=False).pvalue < _CONFOUNDING_PVALUE:
            confounders[str(column)] = levels
    return confounders
