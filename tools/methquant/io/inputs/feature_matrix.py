"""A region-by-sample matrix for the classifier: `counts.parquet`, or a table of any values."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from methquant.core.errors import InputError
from methquant.core.intervals import Intervals
from methquant.io.stage_files.base import is_parquet
from methquant.io.stage_files.counts import read_study
from methquant.io.tables.reader import CHROM, END, START, TextTable, read_table_chunks
from methquant.io.tables.writer import unescape_formula
from methquant.qsea.classification.features import FeatureMatrix

_ANNOTATION_COLUMNS = ("cpg_density", "cg_density", "density", "width", "strand", "column_1")
_REGION_NAME = r"^(?P<chrom>.+)[:._-](?P<start>\d{1,12})[._-](?P<end>\d{1,12})$"


def read_feature_matrix(path: Path | str, samples: Sequence[str] | None = None) -> FeatureMatrix:
    """Read `counts.parquet`, or a table of regions with a numeric column per sample.

    Regions are given by `chrom`, `start` and `end` columns, or as `chr1:100-200` in the first
    column. Without `samples`, every numeric column that is not an annotation is a sample.
    """
    path = Path(path)
    if is_parquet(path):
        return FeatureMatrix.from_study(read_study(path))
    frames, blocks = [], []
    columns: dict[str, str] = {}
    for chunk in read_table_chunks(path, expect=CHROM):
        frames.append(parse_regions(chunk).to_frame().assign(line=chunk.lines))
        if not columns and samples:
            columns = chunk.find_sample_columns(samples, suffixes=("", "_counts"))
        columns = columns or find_value_columns(chunk)
        blocks.append(np.array([chunk.parse_numbers(c) for c in columns.values()], np.float32).T)
    frame = pd.concat(frames, ignore_index=True)
    for line in frame["line"][frame.duplicated(["chrom", "start", "end"])][:1]:
        raise InputError(f"{path}, line {line}: this region is listed twice; keep one row")
    return FeatureMatrix(Intervals.from_frame(frame), tuple(columns), np.concatenate(blocks))


def parse_regions(table: TextTable) -> Intervals:
    """Return the regions from coordinate columns, or else from names in the first column."""
    if table.find_column(*CHROM):
        return table.parse_intervals()
    column = table.columns[0]
    regions = pd.Series(table.get_text(column), dtype=str).str.extract(_REGION_NAME)
    problem = "is not a region such as chr1:100-200, and there is no 'chrom' column"
    table.reject_rows(regions["chrom"].isna(), column, problem)
    return Intervals.from_frame(regions.astype({"start": "int64", "end": "int64"}))


def find_value_columns(table: TextTable) -> dict[str, str]:
    """Map names to the columns that hold neither coordinates, annotations nor text."""
    aliases = [CHROM, START, END, *((name,) for name in _ANNOTATION_COLUMNS)]
    excluded = {table.find_column(*names) for names in aliases}
    columns = [
        column
        for column in table.columns
        if column not in excluded and any(table.get_text(column)) and not table.has_text(column)
    ]
    if not columns:
        raise InputError(f"{table.path} has no numeric column besides its coordinates")
    return {unescape_formula(column): column for column in columns}
