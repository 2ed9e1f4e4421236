"""Weighted least squares of one design at many loci. Arrays are samples × loci."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from methquant.core.jit import kernel
from methquant.core.typing import Floats, In, In2, Ints, Out, Out2


class Fit(NamedTuple):
    """`information` is 1 / the variance of `effect`, if the weights are 1 / variances.

    `direction` is the last column less what the others explain of it, so the fit without that
    column is `fitted - effect * direction`.
    """

    fitted: Floats
    effect: Floats
    information: Floats
    direction: Floats


@dataclass(frozen=True)
class LinearModel:
    """A mean for each stratum of samples, and a slope for each of `columns` (terms × samples).

    Strata cost nothing to fit, which keeps a design with hundreds of pairs linear in samples.
    `stratum` is -1 throughout if the design has no intercept.
    """

    stratum: Ints
    columns: Floats

    @classmethod
    def from_design(cls, matrix: Floats, sheet: pd.DataFrame | None = None) -> Self:
        """From a `Contrast.matrix`. Strata are the finest column of `sheet` that it adjusts for."""
        basis = np.linalg.qr(matrix[:, :-1])[0]
        factors = [np.zeros(len(matrix), int)]
        factors += [] if sheet is None else [values.factorize()[0] for _, values in sheet.items()]
        for stratum in sorted(factors, key=np.max, reverse=True):
            members = stratum[:, None] == np.arange(stratum.max() + 1)
            if stratum.min() == 0 and np.allclose(basis @ (basis.T @ members), members):
                rest = basis - members @ (members.T @ basis / members.sum(axis=0)[:, None])
                others = np.linalg.svd(rest, full_matrices=False)[0].T
                column_count = basis.shape[1] - members.shape[1]
                return cls(stratum, np.vstack([others[:column_count], matrix[:, -1]]))
        return cls(np.full(len(matrix), -1), np.vstack([basis.T, matrix[:, -1]]))

    @property
    def residual_df(self) -> int:
        return len(self.stratum) - len(self.columns) - int(self.stratum.max()) - 1

    @property
    def reduced(self) -> LinearModel:
        """Without the last column."""
        return LinearModel(self.stratum, self.columns[:-1])

    def fit_values(self, weighted: Floats, weights: Floats) -> Fit:
        """Fit the values `weighted / weights`. A value of weight 0 is left out."""
        loci = weights.shape[1]
        fit = Fit(np.zeros(weights.shape), np.zeros(loci), np.zeros(loci), np.empty(weights.shape))
        _project_columns(
            self.stratum, int(self.stratum.max()) + 1, self.columns, weighted, weights, *fit
        )
        return fit

    def compute_leverage(self, weights: Floats) -> Floats:
        """The weight of each value in its own fitted value."""
        leverage = np.zeros(weights.shape)
        if self.stratum[0] >= 0:
            sizes = np.bincount(self.stratum)[self.stratum, None]
            leverage += (
                LinearModel(self.stratum, self.columns[:0])
                .fit_values(1 / sizes + leverage, weights)
                .fitted
            )
        for terms in range(1, len(self.columns) + 1):
            fit = LinearModel(self.stratum, self.columns[:terms]).fit_values(weights, weights)
            leverage += fit.direction**2 / (fit.information + _TINY)
        return leverage * weights


_TINY = 1e-200


@kernel
def _project_columns(  # noqa: C901  Plain loops, one per array operation.
    stratum: In[np.int64],
    strata: int,
    columns: In2[np.float64],
    weighted: In2[np.float64],
    weights: In2[np.float64],
    fitted: Out2[np.float64],
    effect: Out[np.float64],
    information: Out[np.float64],
    direction: Out2[np.float64],
) -> None:
    """Gram-Schmidt, with loci in the inner loops so that they vectorise."""
    samples, loci = weights.shape
    totals, means = np.zeros((strata, loci)), np.zeros((strata, loci))
    members = samples if strata else 0
    for i in range(members):
        s = stratum[i]
        for j in range(loci):
            totals[s, j] += weights[i, j]
            means[s, j] += weighted[i, j]
    for i in range(members):
        s = stratum[i]
        for j in range(loci):
            fitted[i, j] = means[s, j] / (totals[s, j] + _TINY)

    terms = len(columns)
    earlier = np.empty((max(terms - 1, 0), samples, loci))
    norms = np.zeros((terms, loci))
    for term in range(terms):
        residual = direction if term == terms - 1 else earlier[term]
        means = np.zeros((strata, loci))
        for i in range(samples):
            value, s = columns[term, i], stratum[i]
            for j in range(loci):
                residual[i, j] = value
            for j in range(loci if strata else 0):
                means[s, j] += weights[i, j] * value
        for i in range(members):
            s = stratum[i]
            for j in range(loci):
                residual[i, j] -= means[s, j] / (totals[s, j] + _TINY)
        for other in range(term):
            overlap = np.zeros(loci)
            for i in range(samples):
                for j in range(loci):
                    overlap[j] += weights[i, j] * residual[i, j] * earlier[other, i, j]
            for i in range(samples):
                for j in range(loci):
                    residual[i, j] -= earlier[other, i, j] * overlap[j] / (norms[other, j] + _TINY)
        score = np.zeros(loci)
        for i in range(samples):
            for j in range(loci):
                norms[term, j] += weights[i, j] * residual[i, j] * residual[i, j]
                score[j] += weighted[i, j] * residual[i, j]
        for j in range(loci):
            information[j] = norms[term, j]
            effect[j] = score[j] / (norms[term, j] + _TINY)
        for i in range(samples):
            for j in range(loci):
                fitted[i, j] += effect[j] * residual[i, j]
