"""`methylation.parquet`: levels and their intervals, for windows or for single CpGs."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from methquant.io.stage_files.base import FileFormat, StageFile, StageWriter

if TYPE_CHECKING:
    from methquant.qsea.methylation.estimate import LevelChunk

METHYLATION = FileFormat("qsea methylation", made_by="qsea methylation")


def write_levels(
    path: Path,
    chunks: Iterable[LevelChunk],
    counts: StageFile,
    parameters: Mapping[str, Any],
    *,
    per_cpg: bool = False,
) -> None:
    """`counts` is the file that the levels come from. Those of CpGs are not on its grid."""
    grid, study = None if per_cpg else counts.metadata["grid"], counts.metadata["study"]
    with StageWriter(path, METHYLATION, parameters=parameters, grid=grid, study=study) as out:
        for levels in chunks:
            out.metadata["samples"] = levels.samples
            out.write_columns(levels.to_columns(), levels.intervals)
