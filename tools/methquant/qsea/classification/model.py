"""A trained classifier, and its predictions."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import softmax

from methquant.core.errors import InputError, OptionError, format_items
from methquant.core.intervals import Intervals
from methquant.core.typing import Floats
from methquant.qsea.classification.features import FeatureMatrix, normalize_features

log = logging.getLogger(__name__)

_MAX_MISSING_FRACTION = 0.1


@dataclass(frozen=True)
class FeatureBlock:
    """The part of a model that reads one matrix. `weights` is regions × classes."""

    regions: Intervals
    is_count_like: bool
    center: Floats
    weights: Floats


@dataclass(frozen=True)
class Classifier:
    """A linear model of class logits. A second block, if any, reads the fragment features.

    `performance` and `cross_validation` are the tables of its nested cross-validation.
    """

    classes: tuple[str, ...]
    blocks: tuple[FeatureBlock, ...]
    intercepts: Floats
    penalty: float
    performance: pd.DataFrame
    cross_validation: pd.DataFrame


def compute_logits(values: Floats, center: Floats, weights: Floats) -> Floats:
    """Return samples × classes. A missing value counts as the training mean.

    Samples are multiplied one at a time, so that rounding does not depend on the batch.
    """
    return np.array([np.nan_to_num(row - center.astype(float)) @ weights for row in values])


def build_probability_table(classes: tuple[str, ...], logits: Floats) -> pd.DataFrame:
    return pd.DataFrame(softmax(logits, axis=1), columns=[f"{c}_probability" for c in classes])


def predict_classes(
    classifier: Classifier,
    matrix: FeatureMatrix,
    *,
    fragment_features: FeatureMatrix | None = None,
) -> pd.DataFrame:
    """Give each sample's class probabilities. A sample's result depends on no other sample.

    Parameters
    ----------
    classifier
        The result of `train_classifier`.
    matrix
        Values of the type that the classifier was trained on. Regions are matched by coordinates.
    fragment_features
        Required if the classifier was trained with fragment features, and otherwise ignored.

    Returns
    -------
    pandas.DataFrame
        `sample`, `CLASS_probability` for each class, and the most probable class as
        `predicted_class`; NaN for a sample without data.
    """
    matrices = [matrix]
    if len(classifier.blocks) > 1:
        if fragment_features is None:
            raise OptionError(
                "the model was trained with fragment features; give `fragment_features`"
            )
        matrices.append(fragment_features)
    logits = np.tile(classifier.intercepts, (len(matrix.samples), 1))
    for block, source in zip(classifier.blocks, matrices, strict=True):
        values = _read_block(block, source, matrix.samples)
        logits += compute_logits(values, block.center, block.weights)
        logits[np.isnan(values).all(axis=1)] = np.nan
    if empty := np.array(matrix.samples)[np.isnan(logits[:, 0])].tolist():
        log.warning("no prediction for %s: no data in the model's regions", format_items(empty))
    table = build_probability_table(classifier.classes, logits)
    table.insert(0, "sample", list(matrix.samples))
    predicted = pd.Series(np.array(classifier.classes)[logits.argmax(axis=1)])
    return table.assign(predicted_class=predicted.where(np.isfinite(logits[:, 0])))


def _read_block(block: FeatureBlock, matrix: FeatureMatrix, samples: tuple[str, ...]) -> Floats:
    rows = matrix.find_rows(block.regions)
    if missing_count := np.count_nonzero(rows < 0):
        problem = f"{missing_count:,} of the model's {len(rows):,} regions are not in the matrix"
        if missing_count > _MAX_MISSING_FRACTION * len(rows):
            raise InputError(f"{problem}; use the genome and regions of the training data")
        log.warning("%s; they take their training means", problem)
    values = matrix.read_rows(rows, matrix.find_columns(samples))
    if block.is_count_like and (values < 0).any():
        raise InputError("the matrix has negative values, but the model was trained on counts")
    return normalize_features(values, block.is_count_like)
