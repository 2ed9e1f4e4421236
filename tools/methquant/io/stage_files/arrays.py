"""The stage file of paired arrays."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from methquant.core.parallel import split_rows
from methquant.io.stage_files.base import FileFormat, StageFile, StageWriter
from methquant.oxbs.arrays.paired_arrays import PairedArrays
from methquant.oxbs.arrays.processing import find_cytosine_probes, find_snp_probes
from methquant.oxbs.arrays.qc import add_qc_metrics

ARRAYS = FileFormat("arrays", made_by="oxbs import", version=2)

_BETAS = ("bs_beta", "oxbs_beta")
_TOTALS = ("bs_total", "oxbs_total")
_ROW_GROUP_CELLS = 1 << 21


def write_arrays(path: Path, arrays: PairedArrays, **metadata: Any) -> None:
    """Write `probe`, its coordinates if known, and `SAMPLE_bs_beta` and so on as 32-bit floats."""
    metadata |= {
        "samples": list(arrays.samples),
        "has_totals": arrays.bs_total is not None,
        "qc_metrics": arrays.qc_metrics,
        "excluded_samples": list(arrays.excluded_samples),
    }
    with StageWriter(path, ARRAYS, **metadata) as writer:
        for rows in split_rows(len(arrays), len(arrays.samples), _ROW_GROUP_CELLS):
            columns = {"probe": pa.array(arrays.probes[rows], pa.string())}
            for index, sample in enumerate(arrays.samples):
                for name, matrix in arrays.matrices.items():
                    columns[f"{sample}_{name}"] = np.asarray(matrix[rows, index], np.float32)
            writer.write_columns(columns, None if arrays.sites is None else arrays.sites[rows])


class ArraysFile(StageFile):
    """What `oxbs import` made of arrays. Read it whole, or by `list_row_groups()`."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, ARRAYS)
        self.samples: list[str] = self.metadata["samples"]
        self.has_totals: bool = self.metadata["has_totals"]

    def read_arrays(self, rows: slice = slice(None)) -> PairedArrays:
        def read_matrix(name: str) -> Any:
            table = self.read_columns([f"{sample}_{name}" for sample in self.samples], rows)
            return np.array([np.asarray(column) for column in table.columns]).T

        return PairedArrays(
            probes=self.read_columns(["probe"], rows).column(0).to_pylist(),
            samples=self.samples,
            sites=self.read_intervals(rows) if "chrom" in self.columns else None,
            **{name: read_matrix(name) for name in _BETAS + _TOTALS * self.has_totals},
        )

    def iter_arrays(self) -> Iterator[PairedArrays]:
        """Yield consecutive probes, each time with the metrics of the whole arrays.

        Format 1 kept SNP and control probes and had no metrics, so it is processed here, whole.
        """
        if self.metadata["format"] == 1:
            arrays = self.read_arrays()
            cytosines, snps = (
                arrays[np.flatnonzero(find_probes(arrays.probes))]
                for find_probes in (find_cytosine_probes, find_snp_probes)
            )
            yield add_qc_metrics(cytosines, snps)
            return
        for rows in self.list_row_groups():
            yield replace(self.read_arrays(rows), qc_metrics=self.metadata["qc_metrics"])
