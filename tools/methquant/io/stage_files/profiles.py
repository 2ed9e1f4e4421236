"""`profiles.parquet`: its rows are the bins behind the curves, and its metadata the fit."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from methquant.io.stage_files.base import FileFormat, StageFile, StageWriter
from methquant.qsea.model.parameters import LevelModel
from methquant.qsea.profiles import BIN_COLUMNS, Profiles

PROFILES = FileFormat("qsea profiles", made_by="qsea calibrate", version=2)
_BIN_TYPES = (pa.string(), pa.float64(), pa.int64(), pa.float64())


def write_profiles(
    path: Path, profiles: Profiles, counts: StageFile, parameters: Mapping[str, Any]
) -> None:
    """`counts` is the file that the profiles were fitted to."""
    with StageWriter(
        path,
        PROFILES,
        parameters=parameters,
        grid=counts.metadata["grid"],
        study=counts.metadata["study"],
        samples=profiles.samples,
        curves=[[None if np.isnan(x) else x for x in row] for row in profiles.parameters.tolist()],
        calibration=profiles.calibration,
        published=profiles.published,
        control=profiles.control,
        models={sample: model._asdict() for sample, model in profiles.models.items()},
    ) as out:
        types = zip(BIN_COLUMNS, _BIN_TYPES, strict=True)
        out.write_columns(
            {name: pa.array(profiles.bins[name].tolist(), dtype) for name, dtype in types}
        )


def read_profiles(path: Path | str, counts: StageFile | None = None) -> Profiles:
    """Open `profiles.parquet`; given `counts`, require that it was fitted to that file.

    A format 1 file has no level models; estimating levels refits them from the counts.
    """
    stored = StageFile(Path(path), PROFILES)
    if counts is not None:
        stored.require_same(counts, "study", "run `methquant qsea calibrate` on these counts")
    fit = stored.metadata
    return Profiles(
        samples=tuple(fit["samples"]),
        parameters=np.array(fit["curves"], float),
        bins=pd.DataFrame(stored.read_columns().to_pydict()),
        calibration=fit["calibration"],
        published=fit["published"],
        control=fit["control"],
        models={sample: LevelModel(**values) for sample, values in fit.get("models", {}).items()},
    )
