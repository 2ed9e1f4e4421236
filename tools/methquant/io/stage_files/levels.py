"""`levels.parquet` and `levels.tsv.gz`. The former keeps the counts and rates behind its levels."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from methquant.core.parallel import map_in_threads
from methquant.core.typing import Bools
from methquant.io.stage_files.base import (
    COORDINATES,
    FileFormat,
    StageFile,
    StageWriter,
    build_arrow_table,
    pack_frame,
    unpack_frame,
)
from methquant.io.tables import large_writer
from methquant.io.tables.writer import escape_formula
from methquant.oxbs.chemistry import Chemistry, Rates
from methquant.oxbs.chunks import Chunk, Sample, assign_library_rows
from methquant.oxbs.differential.batches import StudyLevels
from methquant.oxbs.estimation.confidence_intervals import DECIMALS
from methquant.settings.oxbs import EstimateSettings

if TYPE_CHECKING:
    import pandas as pd

    from methquant.oxbs.estimation.cohort import CohortLevels

LEVELS = FileFormat("oxbs levels", made_by="oxbs estimate", version=2)
SITE_TESTS = FileFormat("oxbs tests", made_by="oxbs diff")

_LABELS = ("probe", "name", "sites", "control")
_LEVEL_DECIMALS = 7


def write_levels(
    path: Path, text_path: Path | None, cohort: CohortLevels, excluded_samples: Sequence[str] = ()
) -> None:
    """Write `levels.parquet` to `path`, and on request `levels.tsv.gz` to `text_path`."""

    def encode_chunk(chunk: Chunk, levels: dict[str, NDArray[Any]]) -> tuple[pa.Table, bytes, int]:
        columns, text = chunk.labels | levels, b""
        if text_path:
            cells = [] if chunk.loci is None else large_writer.make_coordinate_columns(chunk.loci)
            text = large_writer.encode_rows(
                [*cells, *map(format_column, columns.items())], gzip=True
            )
        is_estimated = _find_estimated_rows(levels.__getitem__, chemistries) & ~chunk.is_control
        return build_arrow_table(columns, chunk.loci), text, int(is_estimated.sum())

    chemistries = {sample.name: sample.chemistry for sample in cohort.samples}
    metadata: dict[str, Any] = {
        "unit": cohort.unit,
        "estimated_count": 0,
        "contigs": cohort.study.contigs,
        "parameters": EstimateSettings.from_settings(cohort.settings).get_parameters(),
        "platform": "array" if cohort.study.is_array else "sequencing",
        "rates": {name: chemistry.rates for name, chemistry in chemistries.items()},
        "rate_errors": {name: chemistry.errors for name, chemistry in chemistries.items()},
        "has_5hmc_rate": {name: chemistry.has_5hmc_rate for name, chemistry in chemistries.items()},
        "summary": pack_frame(cohort.summary),
        "excluded_samples": list(excluded_samples),
    }
    with ExitStack() as stack:
        writer = stack.enter_context(StageWriter(path, LEVELS, **metadata))
        handle = text_path and stack.enter_context(text_path.open("wb"))
        for table, text, estimated_count in cohort.map_chunks(encode_chunk):
            writer.metadata["estimated_count"] += estimated_count
            writer.write_table(table)
            if handle and not handle.tell():
                handle.write(large_writer.encode_header(table.column_names, gzip=True))
            if handle:
                handle.write(text)


def _find_estimated_rows(
    get_column: Callable[[str], NDArray[Any]], chemistries: Mapping[str, Chemistry]
) -> Bools:
    """Find the rows at which any sample has a level."""
    columns = (get_column(f"{name}_{c.marks[0]}") for name, c in chemistries.items())
    return ~reduce(np.logical_and, map(np.isnan, columns))


def format_column(column: tuple[str, NDArray[Any]]) -> large_writer.TextColumn:
    """Choose the text format of a (name, values) pair of a 5hmC result table."""
    name, values = column
    if values.dtype == object:
        return large_writer.make_label_column(list(map(escape_formula, values)))
    if name.endswith(("pvalue", "fdr")):
        return large_writer.make_scientific_column(values)
    if name.endswith(("_lower", "_upper")):
        return large_writer.make_decimal_column(values, DECIMALS)
    return large_writer.make_decimal_column(
        values, _LEVEL_DECIMALS if values.dtype.kind == "f" else 0
    )


class LevelsFile(StageFile):
    """What `oxbs estimate` wrote. `unit` is what a row is: a site, probe, window or region."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, LEVELS)
        self.is_array: bool = self.metadata["platform"] == "array"
        self.unit: str = self.metadata["unit"]
        self.chemistry = {name: self._build_chemistry(name) for name in self.metadata["rates"]}
        self.samples = list(self.chemistry)

    def _build_chemistry(self, sample: str) -> Chemistry:
        rates = {assay: Rates(*values) for assay, values in self.metadata["rates"][sample].items()}
        if self.metadata["format"] == 1:  # It stored exact rates, without their origin.
            return Chemistry(rates, has_5hmc_rate=not Chemistry(rates).is_perfect)
        errors = {assay: np.array(v) for assay, v in self.metadata["rate_errors"][sample].items()}
        return Chemistry(rates, errors, self.metadata["has_5hmc_rate"][sample])

    @property
    def estimated_count(self) -> int:
        """The number of rows, other than controls, at which any sample has a level."""
        if self.metadata["format"] > 1:
            return int(self.metadata["estimated_count"])
        is_control = self.read_column("control") if "control" in self.columns else np.False_
        return int((_find_estimated_rows(self.read_column, self.chemistry) & ~is_control).sum())

    @property
    def summary(self) -> pd.DataFrame:
        return unpack_frame(self.metadata["summary"]).set_index("sample")

    def get_layout(self, samples: Sequence[str] | None = None) -> list[Sample]:
        """Return the rows of `samples`, by default all, in a `read_chunk` of the same."""
        return assign_library_rows({name: self.chemistry[name] for name in samples or self.samples})

    def read_chunk(self, rows: slice = slice(None), samples: Sequence[str] | None = None) -> Chunk:
        """Read the counts or intensities that the levels came from; pooled counts are effective."""
        libraries = [f"{s.name}_{a}" for s in self.get_layout(samples) for a in s.chemistry.assays]

        def read_matrix(suffix: str) -> NDArray[Any]:
            table = self.read_columns([f"{library}_{suffix}" for library in libraries], rows)
            return np.array([np.asarray(column) for column in table])

        if self.is_array or (self.unit != "site" and self.metadata["format"] > 1):
            total = read_matrix("total" if self.is_array else "effective_depth")
            unconverted = read_matrix("beta") * total
        else:
            unconverted, total = read_matrix("unconverted"), read_matrix("depth")
        labels = {name: self.read_column(name, rows) for name in _LABELS if name in self.columns}
        loci = self.read_intervals(rows) if COORDINATES[0] in self.columns else None
        return Chunk(loci, unconverted, total, labels)

    def select_samples(self, samples: Sequence[str]) -> StudyLevels:
        """Return the data of `samples`, which are read each time that they are iterated."""
        chunks = _StoredChunks(self, samples)
        return StudyLevels(chunks, len(self), self.get_layout(samples), self.is_array, self.unit)


@dataclass(frozen=True)
class _StoredChunks:
    file: LevelsFile
    samples: Sequence[str]

    def __iter__(self) -> Iterator[Chunk]:
        groups = self.file.list_row_groups()
        return map_in_threads(lambda rows: self.file.read_chunk(rows, self.samples), groups)
