"""Ridge regression on class indicators, tuned and calibrated by inner cross-validation.

Samples are far fewer than features, so each fit solves the dual problem on a Gram matrix.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold

from methquant.core.typing import Floats, Ints

_FEATURE_COUNTS = (2000, 200, 20)  # Tried after all features.
_PENALTIES = (0.01, 0.1, 1.0, 10.0)  # Relative to the mean squared norm of a centred sample.
_INNER_FOLD_COUNT = 5
_CALIBRATION_ALPHA = 0.1  # Keeps the slope finite when the classes are separable.


@dataclass(frozen=True)
class TrainingSet:
    """Samples × features, centred, with missing values at 0 and each block at unit variance."""

    values: Floats
    center: Floats
    scale: Floats

    @classmethod
    def from_blocks(cls, blocks: Sequence[Floats]) -> Self:
        values, centers, scales = [], [], []
        for block in blocks:
            center = np.nansum(block, axis=0) / np.maximum(np.isfinite(block).sum(axis=0), 1)
            centered = np.nan_to_num(block - center).astype(np.float32)
            norm = float(np.sqrt((centered**2).sum(dtype=float) / len(block))) or 1.0
            values.append(centered / norm)
            centers.append(center)
            scales.append(np.full(len(center), 1 / norm))
        return cls(np.hstack(values), np.concatenate(centers), np.concatenate(scales))

    @cached_property
    def gram(self) -> Floats:
        return np.asarray(self.values @ self.values.T, float)

    @cached_property
    def squares(self) -> Floats:
        return self.values**2


class RidgeFit(NamedTuple):
    """Class logits are `(features - center) @ weights + intercepts`."""

    center: Floats
    weights: Floats
    intercepts: Floats
    feature_count: int
    penalty: float


def assign_folds(labels: Ints, groups: Ints, fold_count: int, seed: int) -> Ints:
    """Return each sample's fold: stratified by label, with every group inside one fold."""
    fold_count = min(fold_count, len(np.unique(groups)), max(2, int(np.bincount(labels).min())))
    splitter = StratifiedGroupKFold(fold_count, shuffle=True, random_state=seed)
    folds = np.empty(len(labels), np.int64)
    for fold, (_, validation) in enumerate(splitter.split(labels, labels, groups)):
        folds[validation] = fold
    return np.unique(folds, return_inverse=True)[1]


def assign_inner_folds(labels: Ints, groups: Ints, seed: int) -> Ints:
    return assign_folds(labels, groups, _INNER_FOLD_COUNT, seed)


def fit_ridge(data: TrainingSet, labels: Ints, folds: Ints) -> RidgeFit:
    """Select the feature count and penalty on `folds`, then fit all samples.

    A multinomial logistic regression on the out-of-fold scores calibrates the probabilities.
    """
    targets = np.eye(labels.max() + 1)[labels]
    scores: dict[tuple[int, float], Floats] = {}
    for fold in np.unique(folds):
        validation, training = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        for features, gram in _iter_feature_subsets(data, targets, training):
            gram = _center_gram(gram, training)
            for penalty in _PENALTIES:
                dual = _solve_dual(gram, targets, training, penalty)
                result = scores.setdefault((len(features), penalty), np.empty_like(targets))
                result[validation] = gram[np.ix_(validation, training)] @ dual
    centered = targets - targets.mean(axis=0)

    def score_candidate(key: tuple[int, float]) -> float:
        """Fisher's z of the correlation. A subset must beat all features by one standard error."""
        norm = np.linalg.norm(scores[key]) * np.linalg.norm(centered) + 1e-12
        margin = len(labels) ** -0.5 * (key[0] < data.values.shape[1])
        return float(np.arctanh(np.vdot(scores[key], centered) / norm * (1 - 1e-9)) - margin)

    feature_count, penalty = max(scores, key=score_candidate)
    samples = np.arange(len(labels))
    subsets = _iter_feature_subsets(data, targets, samples)
    features, gram = next(subset for subset in subsets if len(subset[0]) == feature_count)
    weights = np.zeros((data.values.shape[1], targets.shape[1]))
    weights[features] = data.values[:, features].T @ _solve_dual(gram, targets, samples, penalty)
    slopes, intercepts = _fit_calibration(scores[feature_count, penalty], labels)
    weights = data.scale[:, None] * weights @ slopes
    return RidgeFit(data.center, weights, intercepts, feature_count, penalty)


def _iter_feature_subsets(
    data: TrainingSet, targets: Floats, training: Ints
) -> Iterator[tuple[Ints, Floats]]:
    """Yield all features, then those with the largest F statistics in the `training` samples.

    Each subset comes with the Gram matrix of all samples.
    """
    yield np.arange(data.values.shape[1]), data.gram
    membership = np.zeros(targets.shape, np.float32)
    membership[training] = targets[training]
    class_sums = membership.T @ data.values
    correction = class_sums.sum(axis=0) ** 2 / len(training)
    between = 1 / np.maximum(membership.sum(axis=0), 1) @ class_sums**2 - correction
    total = membership.sum(axis=1) @ data.squares - correction
    # The offset keeps nearly constant features from ranking high by chance.
    statistic = between / (total + 0.1 * total.mean() + 1e-30)
    features = np.arange(len(statistic))
    for count in _FEATURE_COUNTS:
        if count < len(features):
            features = np.sort(features[np.argpartition(-statistic[features], count)[:count]])
            selected = data.values.take(features, axis=1)
            yield features, np.asarray(selected @ selected.T, float)


def _center_gram(gram: Floats, training: Ints) -> Floats:
    """Return the Gram matrix of features centred on the `training` samples."""
    means = gram[training].mean(axis=0)
    return np.asarray(gram - means - means[:, None] + means[training].mean())


def _solve_dual(gram: Floats, targets: Floats, training: Ints, penalty: float) -> Floats:
    system = gram[np.ix_(training, training)]
    system[np.diag_indices_from(system)] += penalty * system.diagonal().mean() + 1e-12
    return np.linalg.solve(system, targets[training] - targets[training].mean(axis=0))


def _fit_calibration(scores: Floats, labels: Ints) -> tuple[Floats, Floats]:
    """Return the slopes (scores × classes) and intercepts that map `scores` to class logits."""
    spread = scores.std() + 1e-12
    regression = LogisticRegression(alpha=_CALIBRATION_ALPHA, solver="newton-cholesky")
    regression.fit(scores / spread, labels)
    slopes, intercepts = regression.coef_.T / spread, regression.intercept_
    if scores.shape[1] == 2:  # scikit-learn returns only the log odds of the second class.
        return slopes * [-0.5, 0.5], intercepts * [-0.5, 0.5]
    return slopes, intercepts
