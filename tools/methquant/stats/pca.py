"""Principal components of samples, and their association with covariates."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betainc

from methquant.core.typing import Floats
from methquant.stats.fdr import adjust_pvalues

MAX_LOCI = 2000
MAX_COMPONENTS = 10
_MIN_OBSERVED_FRACTION = 0.8
_MAX_NUMERIC_CATEGORIES = 10
_MISSING_VALUES = ("", "NA", "NaN", "N/A")
_ASSOCIATION_COLUMNS = ("component", "column", "r_squared", "pvalue")


class PrincipalComponents(NamedTuple):
    """`scores` is samples × components; `variance_fraction` is indexed by component."""

    scores: pd.DataFrame
    variance_fraction: pd.Series[float]


def compute_pca(values: Floats, samples: Sequence[str]) -> PrincipalComponents | None:
    """Compute up to `MAX_COMPONENTS` components of the `MAX_LOCI` most variable loci.

    Parameters
    ----------
    values
        Shape (samples, loci). A locus that is NaN in under a fifth of the samples is imputed
        with its mean, and any other locus with NaN is dropped. Loci are centred, not scaled.
    samples
        The name of each row of `values`.

    Returns
    -------
    PrincipalComponents or None
        Components are named PC1, PC2, ..., and each one's largest score is positive. None for
        fewer than three samples or two loci, and for constant values.
    """
    if len(samples) < 3:
        return None
    values = values[:, np.isfinite(values).mean(axis=0) > _MIN_OBSERVED_FRACTION]
    if values.shape[1] < 2:
        return None
    centered = np.nan_to_num(values - np.nanmean(values, axis=0))
    selected = centered[:, np.argsort(-np.square(centered).sum(axis=0), kind="stable")[:MAX_LOCI]]
    eigenvalues, eigenvectors = np.linalg.eigh(selected.astype(float) @ selected.T)
    if eigenvalues[-1] <= 0:
        return None
    count = min(MAX_COMPONENTS, len(samples) - 1, selected.shape[1])
    variances, scores = eigenvalues[::-1][:count].clip(0), eigenvectors[:, ::-1][:, :count]
    signs = np.sign(scores[np.abs(scores).argmax(axis=0), np.arange(count)])
    names = [f"PC{index + 1}" for index in range(count)]
    return PrincipalComponents(
        pd.DataFrame(scores * np.sqrt(variances) * signs, pd.Index(samples, name="sample"), names),
        pd.Series(variances / eigenvalues.sum(), names),
    )


def parse_covariates(sheet: pd.DataFrame) -> pd.DataFrame:
    """Convert the text columns of a sample sheet to floats or categories.

    A numeric column with few distinct values, such as a batch number, becomes categorical.
    Columns that cannot group samples are dropped: constant ones, and text that is unique to
    each sample. Empty cells and `NA` are missing, except that a group may be named `NA`.
    """
    columns: dict[str, pd.Series[Any]] = {}
    max_categories = np.clip(len(sheet) // 2, 2, _MAX_NUMERIC_CATEGORIES)
    for name, cells in sheet.astype(str).items():
        text = cells if name == "group" else cells.mask(cells.isin(_MISSING_VALUES))
        numbers = pd.to_numeric(text.str.replace(",", "."), errors="coerce").astype(float)
        is_numeric = name != "group" and np.isfinite(numbers).sum() == text.count()
        if is_numeric and numbers.nunique() > max_categories:
            columns[str(name)] = numbers
        elif 1 < text.nunique() < text.count():
            ordered = text[numbers.sort_values(kind="stable").index] if is_numeric else text
            columns[str(name)] = text.astype(pd.CategoricalDtype(list(ordered.dropna().unique())))
    return pd.DataFrame(columns, index=sheet.index)


def compute_associations(scores: pd.DataFrame, covariates: pd.DataFrame) -> pd.DataFrame:
    """Test each component against each covariate, one covariate at a time.

    Parameters
    ----------
    scores
        Samples × components.
    covariates
        Indexed by sample, as `parse_covariates` returns them. A categorical column is tested by
        one-way ANOVA and a float column by linear regression, over the samples with a value.

    Returns
    -------
    pandas.DataFrame
        `component`, `column`, `r_squared`, the `pvalue` of the F test, and the
        Benjamini-Hochberg `fdr` over all rows. A covariate that leaves no residual degrees of
        freedom has no rows.
    """
    rows = []
    for name, column in covariates.reindex(scores.index).items():
        observed = column.dropna()
        if isinstance(observed.dtype, pd.CategoricalDtype):
            design = pd.get_dummies(observed).to_numpy(float)
        else:
            design = np.column_stack([np.ones(len(observed)), observed - observed.mean()])
        response = scores.loc[observed.index].to_numpy()
        coefficients, _, rank, _ = np.linalg.lstsq(design, response)
        if not 1 < rank < len(observed):
            continue
        total = np.square(response - response.mean(axis=0)).sum(axis=0)
        residual = np.square(response - design @ coefficients).sum(axis=0)
        unexplained = np.minimum(residual / np.where(total > 0, total, np.nan), 1)
        pvalues = betainc((len(observed) - rank) / 2, (rank - 1) / 2, unexplained)
        rows += [
            (component, name, 1 - fraction, pvalue)
            for component, fraction, pvalue in zip(scores, unexplained, pvalues, strict=True)
        ]
    table = pd.DataFrame(rows, columns=_ASSOCIATION_COLUMNS)
    return table.assign(fdr=adjust_pvalues(table["pvalue"].to_numpy(float)))


def is_nested(column: pd.Series[Any], factor: pd.Series[Any]) -> bool:
    """Return whether `column` is constant within each level of the categorical `factor`."""
    if not isinstance(factor.dtype, pd.CategoricalDtype):
        return False
    return bool(column.groupby(factor, observed=True).nunique().max() <= 1)
