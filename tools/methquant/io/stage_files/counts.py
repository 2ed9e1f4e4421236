"""`counts.parquet`: a normalised study. Its metadata holds the libraries and the CNV calls."""

import functools
import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from methquant.core.errors import InputError, format_items
from methquant.core.parallel import compute_row_group_size, get_thread_count
from methquant.core.typing import Ints
from methquant.io.stage_files.base import (
    FileFormat,
    StageFile,
    StageWriter,
    pack_frame,
    unpack_frame,
)
from methquant.qsea.study import COPY_COLUMNS, Study

STUDY = FileFormat("qsea counts", made_by="qsea normalize")

type _Columns = Sequence[tuple[StageFile, str]]


class StoredCounts:
    """A `CountMatrix` whose samples are columns of stage files."""

    def __init__(self, columns: _Columns) -> None:
        self._columns = columns
        self.shape = (len(columns[0][0]), len(columns))
        self._group_rows = compute_row_group_size(len(columns))
        # Parquet decodes whole row groups, and callers read shorter or overlapping runs of rows.
        decode = functools.partial(_decode_group, columns, self._group_rows)
        self._read_group = functools.lru_cache(2 * get_thread_count())(decode)

    def __getitem__(self, index: slice | tuple[slice, int]) -> Ints:
        if isinstance(index, tuple):
            stored, name = self._columns[index[1]]
            return stored.read_column(name, index[0])
        start, stop, _ = index.indices(self.shape[0])
        step = self._group_rows
        parts = [
            self._read_group(first)[:, max(0, start - first) : stop - first]
            for first in range(start - start % step, stop, step)
        ]
        return np.hstack([np.empty((self.shape[1], 0), np.int32), *parts]).T


def _decode_group(columns: _Columns, row_count: int, first: int) -> Ints:
    """Return samples × rows, for up to `row_count` rows from row `first`."""
    rows = slice(first, min(first + row_count, len(columns[0][0])))
    names: dict[StageFile, dict[str, int]] = {}
    for sample, (stored, name) in enumerate(columns):
        names.setdefault(stored, {})[name] = sample
    counts = np.empty((len(columns), rows.stop - rows.start), np.int32)
    for stored, samples in names.items():
        table = stored.read_columns(list(samples), rows)
        for name, sample in samples.items():
            counts[sample] = table[name]
    return counts


def write_study(
    path: Path, study: Study, parameters: Mapping[str, Any], excluded_samples: Sequence[str] = ()
) -> None:
    """`excluded_samples` names the libraries that were given and are not in `study`."""
    tables = {
        "libraries": pack_frame(study.libraries.rename_axis("sample").reset_index()),
        "cnv": None if study.cnv is None else pack_frame(study.cnv),
    }
    grid = study.windows.compute_digest()
    identity = hashlib.sha256(json.dumps([grid, tables]).encode()).hexdigest()[:16]
    with StageWriter(
        path,
        STUDY,
        parameters=parameters,
        grid=grid,
        study=identity,
        excluded_samples=list(excluded_samples),
        **tables,
    ) as out:
        for rows in study.chunks():
            columns: dict[str, Any] = {"cpg_density": study.density[rows]}
            columns |= zip(study.samples, study.counts[rows].T.astype(np.int32), strict=True)
            if study.preference is not None:
                columns["preference"] = study.preference[rows]
            out.write_columns(columns, study.windows[rows])


def read_study(source: Path | str | StageFile) -> Study:
    """Open `counts.parquet`. The counts stay on disk until they are indexed."""
    stored = source if isinstance(source, StageFile) else StageFile(Path(source), STUDY)
    libraries = unpack_frame(stored.metadata["libraries"]).set_index("sample")
    return Study(
        windows=stored.read_intervals(),
        density=stored.read_column("cpg_density"),
        counts=StoredCounts([(stored, sample) for sample in libraries.index]),
        libraries=libraries,
        cnv=stored.metadata["cnv"] and unpack_frame(stored.metadata["cnv"]),
        preference=stored.read_column("preference") if "preference" in stored.columns else None,
    )


def read_study_counts(path: Path, descriptions: pd.DataFrame) -> Study:
    """Open `counts.parquet` to normalise the samples of `descriptions` again.

    Copy number, sequence preference and read-level QC are kept, and so is each stored `sex` that
    `descriptions` leaves empty.
    """
    stored = StageFile(path, STUDY)
    study, samples = read_study(stored), list(descriptions.index)
    if missing := [sample for sample in samples if sample not in study.samples]:
        raise InputError(
            f"{path} has no sample {format_items(missing)}, only {format_items(study.samples)}"
        )
    derived = ["hyper_stable", *COPY_COLUMNS.values()]
    libraries = study.libraries.loc[samples].drop(columns=derived, errors="ignore")
    sex = descriptions["sex"].mask(descriptions["sex"] == "", libraries["sex"])
    return replace(
        study,
        counts=StoredCounts([(stored, sample) for sample in samples]),
        libraries=libraries.assign(group=descriptions["group"], sex=sex),
        cnv=None if study.cnv is None else study.cnv[["chrom", "start", "end", *samples]],
    )
