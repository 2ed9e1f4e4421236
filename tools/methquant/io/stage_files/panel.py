"""`panel.parquet`: a panel of normal samples, with their QC metrics in the metadata."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from methquant.core.parallel import split_rows
from methquant.io.stage_files.base import (
    FileFormat,
    StageFile,
    StageWriter,
    pack_frame,
    unpack_frame,
)
from methquant.qsea.panel.panel import WINDOW_FIELDS, Panel

PANEL = FileFormat("qsea panel", made_by="qsea panel")


def write_panel(
    path: Path | str, panel: Panel, parameters: Mapping[str, Any] | None = None
) -> None:
    """Write a row per window: its coordinates, `cpg_density` and the `WINDOW_FIELDS`.

    Parameters
    ----------
    path
        The Parquet file to write.
    panel
        The result of `build_panel`.
    parameters
        Option values to record in the metadata.
    """
    with StageWriter(
        Path(path),
        PANEL,
        parameters=parameters or {},
        grid=panel.windows.compute_digest(),
        libraries=pack_frame(panel.libraries.rename_axis("sample").reset_index()),
    ) as writer:
        for rows in split_rows(len(panel.windows)):
            columns = {name: getattr(panel, name)[rows] for name in WINDOW_FIELDS}
            writer.write_columns(
                {"cpg_density": panel.density[rows]} | columns, panel.windows[rows]
            )


def read_panel(path: Path | str) -> Panel:
    """Read `panel.parquet`."""
    stored = StageFile(Path(path), PANEL)
    return Panel(
        windows=stored.read_intervals(),
        density=stored.read_column("cpg_density"),
        libraries=unpack_frame(stored.metadata["libraries"]).set_index("sample"),
        **{name: stored.read_column(name) for name in WINDOW_FIELDS},
    )
