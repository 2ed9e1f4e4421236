"""`model.parquet`: a classifier's coefficients by region, with its validation in the metadata."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from methquant.core.intervals import Intervals
from methquant.io.stage_files.base import (
    FileFormat,
    StageFile,
    StageWriter,
    pack_frame,
    unpack_frame,
)
from methquant.qsea.classification.model import Classifier, FeatureBlock

CLASSIFIER = FileFormat("qsea classifier", made_by="qsea train")


def write_classifier(
    path: Path | str, classifier: Classifier, parameters: Mapping[str, Any] | None = None
) -> None:
    """Write a row per feature: its region, `block`, `center` and `CLASS_weight` columns.

    Parameters
    ----------
    path
        The Parquet file to write.
    classifier
        The result of `train_classifier`.
    parameters
        Option values to record in the metadata.
    """
    blocks = classifier.blocks
    regions = Intervals.from_frame(pd.concat([block.regions.to_frame() for block in blocks]))
    weights = np.concatenate([block.weights for block in blocks])
    columns = {
        "block": np.repeat(np.arange(len(blocks)), [len(block.regions) for block in blocks]),
        "center": np.concatenate([block.center for block in blocks]),
    }
    columns |= {f"{name}_weight": weights[:, i] for i, name in enumerate(classifier.classes)}
    with StageWriter(
        Path(path),
        CLASSIFIER,
        parameters=parameters or {},
        classes=classifier.classes,
        count_like=[block.is_count_like for block in blocks],
        intercepts=classifier.intercepts,
        penalty=classifier.penalty,
        performance=pack_frame(classifier.performance),
        cross_validation=pack_frame(classifier.cross_validation),
    ) as writer:
        writer.write_columns(columns, regions)


def read_classifier(path: Path | str) -> Classifier:
    """Read `model.parquet`. The file holds numbers and text, and no code."""
    stored = StageFile(Path(path), CLASSIFIER)
    metadata, regions, center = (
        stored.metadata,
        stored.read_intervals(),
        stored.read_column("center"),
    )
    weights = np.column_stack([stored.read_column(f"{c}_weight") for c in metadata["classes"]])
    blocks = []
    for index, is_count_like in enumerate(metadata["count_like"]):
        mask = stored.read_column("block") == index
        blocks.append(FeatureBlock(regions[mask], is_count_like, center[mask], weights[mask]))
    return Classifier(
        tuple(metadata["classes"]),
        tuple(blocks),
        np.array(metadata["intercepts"]),
        metadata["penalty"],
        unpack_frame(metadata["performance"]),
        unpack_frame(metadata["cross_validation"]),
    )
