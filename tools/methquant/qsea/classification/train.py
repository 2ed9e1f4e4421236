"""Training, with every data-dependent step inside nested cross-validation."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import softmax

from methquant.core.errors import InputError, OptionError, format_items
from methquant.core.typing import Bools, Floats, Ints
from methquant.qsea.classification.features import (
    FeatureMatrix,
    normalize_features,
    screen_features,
)
from methquant.qsea.classification.model import (
    Classifier,
    FeatureBlock,
    build_probability_table,
    compute_logits,
)
from methquant.qsea.classification.performance import build_performance_table
from methquant.qsea.classification.ridge import (
    TrainingSet,
    assign_folds,
    assign_inner_folds,
    fit_ridge,
)
from methquant.settings.classification import TrainSettings

_MIN_PATIENTS_PER_CLASS = 3  # One each for the outer fold, the inner fold and the fit.
_PATIENT_COLUMNS = ("patient", "patient_id", "donor", "donor_id", "subject", "subject_id")


def train_classifier(
    matrix: FeatureMatrix,
    samples: pd.DataFrame,
    *,
    fragment_features: FeatureMatrix | None = None,
    label_column: str = TrainSettings.label_column,
    patient_column: str | None = None,
    batch_column: str | None = None,
    folds: int = TrainSettings.folds,
    permutations: int = TrainSettings.permutations,
    seed: int = TrainSettings.seed,
) -> Classifier:
    """Train a classifier, and measure it by nested cross-validation.

    Parameters
    ----------
    matrix
        Counts or other values, regions × samples.
    samples
        The training samples, indexed by name. Row order does not affect the result.
    fragment_features
        A second matrix, which gets the same total weight as `matrix`.
    label_column
        The column of `samples` that holds the classes.
    patient_column
        Samples that share a value stay in one fold. By default, a column named `patient`,
        `donor` or `subject`, with or without `_id`.
    batch_column
        Samples that share a value stay in one outer fold.
    folds
        The number of outer folds; fewer are used if the classes or batches are too few.
    permutations
        How often the whole validation is repeated on permuted labels.
    seed
        Seeds the folds and the permutations.

    Returns
    -------
    Classifier
        The model fitted to all samples, with `performance` and `cross_validation` tables.
    """
    TrainSettings(folds=folds, permutations=permutations, seed=seed)  # Validates the ranges.
    samples = samples.sort_index()
    label_column = _require_column(samples, label_column, "`label_column`")
    classes, labels = _encode_labels(samples[label_column])
    patients = _encode_groups(samples, patient_column or _find_patient_column(samples), "patient")
    _require_class_sizes(classes, labels, patients)
    groups = _merge_groups(patients, _encode_groups(samples, batch_column, "batch"))
    outer_folds = _assign_outer_folds(classes, labels, groups, patients, folds, seed)
    rng = np.random.default_rng(seed)
    label_sets = [labels]
    label_sets += [_permute_labels(labels, patients, outer_folds, rng) for _ in range(permutations)]

    # The last training set has all samples, and gives the final model.
    training_masks = outer_folds != np.arange(outer_folds.max() + 2)[:, None]
    matrices = [matrix, fragment_features] if fragment_features else [matrix]
    sources = [_ScreenedMatrix(each, list(samples.index), training_masks) for each in matrices]
    logits = np.empty((len(label_sets), len(labels), len(classes)))
    for index, training in enumerate(training_masks):
        blocks = [source.read_features(index) for source in sources]
        data = TrainingSet.from_blocks([block[training] for block in blocks])
        test_features = np.hstack([block[~training] for block in blocks])
        for run, run_labels in enumerate(label_sets if len(test_features) else [labels]):
            inner_folds = assign_inner_folds(run_labels[training], patients[training], seed)
            fit = fit_ridge(data, run_labels[training], inner_folds)
            if len(test_features):
                scores = compute_logits(test_features, fit.center, fit.weights)
                logits[run, ~training] = scores + fit.intercepts

    probabilities = softmax(logits, axis=2)
    performance = build_performance_table(
        classes,
        labels,
        patients,
        samples.drop(columns=label_column),
        probabilities[0],
        list(zip(label_sets[1:], probabilities[1:], strict=True)),
    )
    cross_validation = pd.DataFrame(
        {"sample": samples.index, "class": np.array(classes)[labels], "fold": outer_folds + 1}
    ).join(build_probability_table(classes, logits[0]))
    edges = np.cumsum([block.shape[1] for block in blocks])[:-1]
    parts = zip(sources, np.split(fit.center, edges), np.split(fit.weights, edges), strict=True)
    model = tuple(source.build_block(center, weights) for source, center, weights in parts)
    return Classifier(classes, model, fit.intercepts, fit.penalty, performance, cross_validation)


class _ScreenedMatrix:
    """The rows of a matrix that each training set selects for itself."""

    def __init__(self, matrix: FeatureMatrix, samples: list[str], masks: Bools) -> None:
        self._matrix, self._samples, self._columns = matrix, samples, matrix.find_columns(samples)
        self._rows, self._is_count_like = screen_features(matrix, self._columns, masks)

    def read_features(self, index: int) -> Floats:
        """Return the normalised features (all samples × rows) of training set `index`."""
        values = self._matrix.read_rows(self._rows[index], self._columns)
        values = normalize_features(values, self._is_count_like)
        if empty := np.array(self._samples)[np.isnan(values).all(axis=1)].tolist():
            raise InputError(f"no data for {format_items(empty)}; remove them from the sheet")
        return values

    def build_block(self, center: Floats, weights: Floats) -> FeatureBlock:
        regions = self._matrix.regions[self._rows[-1]]
        return FeatureBlock(regions, self._is_count_like, center, weights)


def _normalize_name(column: object) -> str:
    return "_".join(str(column).casefold().replace(".", " ").replace("-", " ").split())


def _require_column(samples: pd.DataFrame, name: str, flag: str) -> str:
    for column in samples.columns:
        if _normalize_name(column) == _normalize_name(name):
            return column
    raise OptionError(f"{flag} '{name}' is not among the columns {format_items(samples.columns)}")


def _find_patient_column(samples: pd.DataFrame) -> str | None:
    return next((c for c in samples.columns if _normalize_name(c) in _PATIENT_COLUMNS), None)


def _mask_missing(cells: pd.Series[str]) -> Bools:
    return np.asarray(cells.isna() | cells.isin(["", "NA"]))


def _encode_labels(cells: pd.Series[str]) -> tuple[tuple[str, ...], Ints]:
    if (is_missing := _mask_missing(cells)).any():
        raise InputError(
            f"column '{cells.name}' is empty for {format_items(cells.index[is_missing])}"
        )
    classes, labels = np.unique(cells.to_numpy(str), return_inverse=True)
    if len(classes) < 2:
        raise InputError(f"column '{cells.name}' has only the class '{classes[0]}'; two are needed")
    return tuple(classes.tolist()), labels


def _encode_groups(samples: pd.DataFrame, column: str | None, role: str) -> Ints:
    """Return a code for each value of `column`. A sample without a value is its own group."""
    singletons = np.arange(len(samples))
    if column is None:
        return singletons
    cells = samples[_require_column(samples, column, f"`{role}_column`")]
    _, first, codes = np.unique(cells.to_numpy(str), return_index=True, return_inverse=True)
    return np.where(_mask_missing(cells), singletons, first[codes])


def _merge_groups(patients: Ints, batches: Ints) -> Ints:
    """Join batches that share a patient. Both codes are the index of a group's first sample."""
    size = len(patients)
    edges = np.tile(np.arange(size), 2), np.r_[patients, batches]
    graph = coo_array((np.ones(2 * size), edges), shape=(size, size))
    return np.asarray(connected_components(graph, directed=False)[1])


def _require_class_sizes(classes: Sequence[str], labels: Ints, patients: Ints) -> None:
    for index, name in enumerate(classes):
        if (count := len(np.unique(patients[labels == index]))) < _MIN_PATIENTS_PER_CLASS:
            raise InputError(
                f"class '{name}' has samples of {count} patient(s); nested cross-validation needs "
                f"at least {_MIN_PATIENTS_PER_CLASS}"
            )


def _assign_outer_folds(
    classes: Sequence[str], labels: Ints, groups: Ints, patients: Ints, fold_count: int, seed: int
) -> Ints:
    folds = assign_folds(labels, groups, fold_count, seed) if groups.any() else groups
    for fold in np.unique(folds):
        for index, name in enumerate(classes):
            if len(np.unique(patients[(folds != fold) & (labels == index)])) < 2:
                raise InputError(
                    f"one fold holds nearly all of class '{name}', which leaves fewer than 2 "
                    "patients to train on; add batches that contain it, or omit `batch_column`"
                )
    return folds


def _permute_labels(labels: Ints, patients: Ints, folds: Ints, rng: np.random.Generator) -> Ints:
    """Exchange labels between patients of one fold and sample count, and within each patient.

    This keeps the class sizes of each fold, and the dependence between a patient's samples.
    """
    blocks: dict[tuple[int, int], list[Ints]] = {}
    for patient in np.unique(patients):
        members = np.flatnonzero(patients == patient)
        blocks.setdefault((folds[members[0]], len(members)), []).append(members)
    permuted = labels.copy()
    for block in map(np.array, blocks.values()):
        permuted[block] = rng.permuted(rng.permutation(labels[block]), axis=1)
    return permuted
