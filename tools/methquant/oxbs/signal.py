"""One sample's beta values at some sites, and the estimates that are linear in them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from methquant.core.typing import Bools, Floats, Ints
from methquant.oxbs.chemistry import Chemistry
from methquant.settings.assays import CHANNELS, MARKS


@dataclass(frozen=True)
class AssaySignal:
    """Assays × sites: the fraction that reads as C (NaN if unknown), and the depth or intensity."""

    beta: Floats
    total: Floats

    @classmethod
    def from_counts(cls, unconverted: Ints | Floats, depth: Ints | Floats) -> Self:
        total = np.ascontiguousarray(depth, np.float64)
        with np.errstate(invalid="ignore"):
            return cls(np.divide(unconverted, total, order="C"), total)

    def __len__(self) -> int:
        return int(self.beta.shape[1])

    def __getitem__(self, sites: slice | Bools) -> AssaySignal:
        return AssaySignal(self.beta[:, sites], self.total[:, sites])

    @property
    def is_covered(self) -> Bools:
        return (self.total > 0) & ~np.isnan(self.beta)


def compute_linear_weights(
    signal: AssaySignal, chemistry: Chemistry, expected_beta: Floats | None = None
) -> Floats:
    """Return marks × assays × sites: the weights from beta values to unconstrained levels.

    With one assay per identified mark they are constant, and the last axis has length 1. Further
    assays are weighted by their binomial precision at `expected_beta` (by default, the observed
    one). Weights are NaN for a mark that the covering assays do not identify.
    """
    is_identified = [mark in chemistry.marks for mark in MARKS]
    slopes = chemistry.slopes[:, is_identified]
    if len(slopes) == len(chemistry.marks):
        solution = np.linalg.inv(slopes)[:, :, None]
    else:
        solution = _solve_least_squares(signal, chemistry, slopes, expected_beta)
    weights = np.full((len(MARKS), *solution.shape[1:]), np.nan)
    weights[is_identified] = solution
    return weights


def _solve_least_squares(
    signal: AssaySignal, chemistry: Chemistry, slopes: Floats, expected_beta: Floats | None
) -> Floats:
    is_covered = signal.is_covered
    total = np.where(is_covered, signal.total, 0)
    if expected_beta is None:
        expected_beta = (np.nan_to_num(signal.beta) * total + 2) / (total + 4)
    weighted = slopes.T[:, :, None] * (total / (expected_beta * (1 - expected_beta)))
    information = np.einsum("mas,an->mns", weighted, slopes)
    if len(information) == 1:
        return np.asarray(weighted / np.where(information > 0, information, np.nan))
    measured = [CHANNELS[assay].marks for assay in chemistry.assays]
    type_count = sum(is_covered[[m == marks for m in measured]].any(0) for marks in set(measured))
    (mm, mh), (_, hh) = information
    determinant = np.where(type_count >= 2, mm * hh - mh * mh, np.nan)
    mc, hmc = hh * weighted[0] - mh * weighted[1], mm * weighted[1] - mh * weighted[0]
    return np.asarray(np.stack([mc, hmc]) / np.where(determinant > 0, determinant, np.nan))


def estimate_unconstrained(
    signal: AssaySignal, chemistry: Chemistry, weights: Floats | None = None
) -> Floats:
    """Return marks × sites. The levels may be negative, so their mean is unbiased."""
    if weights is None:
        weights = compute_linear_weights(signal, chemistry)
    fill_value = np.nan if len(chemistry.assays) == len(chemistry.marks) else 0
    excess = np.where(signal.is_covered, signal.beta - chemistry.matrix[:, :1], fill_value)
    return np.asarray((weights * excess).sum(axis=1))


def compute_rate_variance(chemistry: Chemistry, weights: Floats, levels: Floats) -> Floats:
    """Return the variance that the errors of the rates add to each row of `weights`.

    `weights` is rows × assays × sites (or 1), and `levels` is marks × sites. The result is
    rows × sites, or rows × 1 zeros for exact rates.
    """
    errors = chemistry.matrix_errors
    if not len(errors):
        return np.zeros((len(weights), 1))
    levels = np.nan_to_num(levels).clip(0, 1)
    fractions = np.vstack([1 - levels.sum(axis=0), levels])
    if weights.shape[2] == 1:
        shifts = np.einsum("ra,eas->res", weights[:, :, 0], errors) @ fractions
    else:
        shifts = np.einsum("rai,eai->rei", weights, errors @ fractions)
    return np.asarray(np.einsum("rei,rei->ri", shifts, shifts))


def compute_channel_covariance(weights: Floats, beta: Floats, total: Floats) -> Floats:
    """Return marks × sites: the variance added when two channels count the same reads."""
    covariance = -beta[0] * beta[1] / np.maximum(total.min(axis=0), 1)
    return np.asarray(2 * weights[:, 0] * weights[:, 1] * covariance)
