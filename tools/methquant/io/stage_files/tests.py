"""A directory of differences: for each contrast, a table of tests and one of regions."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from methquant.core.parallel import split_rows
from methquant.io.stage_files.base import FileFormat, StageWriter
from methquant.io.tables.writer import make_unique_file_stems, write_tsv
from methquant.stats.design import Contrast
from methquant.stats.differences import Differences

WINDOW_TESTS = FileFormat("qsea tests", made_by="qsea dmr")


def make_contrast_paths(directory: Path, contrasts: Iterable[Contrast], suffix: str) -> list[Path]:
    """`NAME.suffix` for each contrast, safe and distinct whatever the groups are called."""
    return [
        directory / f"{stem}.{suffix}" for stem in make_unique_file_stems(c.name for c in contrasts)
    ]


def get_contrast_metadata(contrast: Contrast) -> dict[str, str | None]:
    return {
        "contrast": contrast.name,
        "column": contrast.column,
        "tested": contrast.tested,
        "reference": contrast.reference,
        "interaction": contrast.interaction.name if contrast.interaction else None,
    }


def write_regions(path: Path, regions: pd.DataFrame, contrast: Contrast) -> None:
    """Engines lose file names, so the last column names the contrast."""
    write_tsv(path, regions.assign(contrast=contrast.name))


def write_differences(
    directory: Path,
    contrasts: Sequence[Contrast],
    results: Iterable[Differences],
    file_format: FileFormat,
    loci: str,
    **metadata: Any,
) -> None:
    """Write `NAME.{loci}.parquet` and `NAME.regions.tsv`. `results` may be made one at a time."""
    pending = iter(results)
    for tests, regions in zip(
        make_contrast_paths(directory, contrasts, f"{loci}.parquet"),
        make_contrast_paths(directory, contrasts, "regions.tsv"),
        strict=True,
    ):
        result = next(pending)
        write_regions(regions, result.regions, result.contrast)
        with StageWriter(
            tests, file_format, **get_contrast_metadata(result.contrast), **metadata
        ) as out:
            for rows in split_rows(len(result.loci)) or [slice(0, 0)]:
                out.write_columns(
                    {name: v[rows] for name, v in result.columns.items()}, result.loci[rows]
                )
        del result  # Or two contrasts would be in memory at once.
