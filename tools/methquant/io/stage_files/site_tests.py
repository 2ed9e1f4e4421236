"""The output directory of `oxbs diff`, and the table of 5hmC > 0 across replicate arrays."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from methquant.io.stage_files.base import COORDINATES, StageWriter, build_arrow_table
from methquant.io.stage_files.levels import SITE_TESTS, LevelsFile, format_column
from methquant.io.stage_files.tests import get_contrast_metadata, make_contrast_paths, write_regions
from methquant.io.tables import large_writer
from methquant.io.tables.writer import write_tsv
from methquant.oxbs.differential.driver import MarkResult
from methquant.stats.design import Contrast


def write_site_differences(
    directory: Path, contrasts: Sequence[Contrast], results: Iterable[MarkResult], **metadata: Any
) -> None:
    """Write three files for each contrast and mark, and `global.tsv` for all of them."""
    names = (contrast.name for contrast in contrasts)
    stems = dict(zip(names, make_contrast_paths(directory, contrasts, ""), strict=True))
    global_rows = []
    for result in results:
        contrast, mark = result.contrast, result.mark
        stem = f"{stems[contrast.name]}{mark}"
        details = get_contrast_metadata(contrast) | {
            "mark": mark,
            "calls": len(result.significant),
            "regions": len(result.regions),
            "global": result.global_difference,
        }
        with StageWriter(
            Path(f"{stem}.sites.parquet"), SITE_TESTS, **details, **metadata
        ) as writer:
            for loci, columns, _ in result.sites:
                is_tested = ~np.isnan(columns["pvalue"])
                writer.write_table(build_arrow_table(columns, loci).filter(is_tested))
        write_regions(Path(f"{stem}.regions.tsv"), result.regions.assign(mark=mark), contrast)
        significant = result.significant.assign(comparison=f"{contrast.name}.{mark}")
        _write_large_frame(Path(f"{stem}.significant.tsv"), significant)
        global_rows.append(result.global_difference)
    write_tsv(directory / "global.tsv", pd.DataFrame(global_rows))


def write_detection_table(path: Path, levels: LevelsFile, tests: pd.DataFrame) -> None:
    """Write `tests` as gzipped text, after the coordinates and labels of the rows of `levels`."""
    names = [name for name in ("probe", "name", "sites") if name in levels.columns]
    labels = pd.DataFrame({name: levels.read_column(name) for name in names})
    if COORDINATES[0] in levels.columns:
        labels = levels.read_intervals().to_frame().join(labels)
    _write_large_frame(path, labels.join(tests), gzip=True)


def _write_large_frame(path: Path, frame: pd.DataFrame, *, gzip: bool = False) -> None:
    columns = [format_column((str(name), values.to_numpy())) for name, values in frame.items()]
    large_writer.write_large_table(path, list(frame.columns), [columns], gzip=gzip)
