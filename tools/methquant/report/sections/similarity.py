"""The similarity of samples, from evenly spaced loci."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from methquant.core.contigs import normalize_contig_name
from methquant.core.parallel import map_in_threads
from methquant.core.typing import Bools, Floats, Ints
from methquant.io.stage_files.base import StageFile
from methquant.results.columns import has_coordinates

_MAX_LOCI, _MAX_CELLS, _MAX_CELLS_READ = 100_000, 4_000_000, 40_000_000


class Subset:
    """Evenly spaced rows of a file, few enough to hold for all of its samples."""

    def __init__(self, file: StageFile, samples: int) -> None:
        self._file = file
        self.chunks = file.list_row_groups()[:: -(-len(file) * samples // _MAX_CELLS_READ) or 1]
        rows = sum(chunk.stop - chunk.start for chunk in self.chunks)
        self._step = -(-rows // min(_MAX_LOCI, _MAX_CELLS // samples)) or 1

    def get_chunk_rows(self, chunk: slice) -> Ints:
        """Return the selected rows of one of `chunks`, from its start."""
        return np.arange(0, chunk.stop - chunk.start, self._step)

    def read_columns(self, names: Sequence[str]) -> Floats:
        """Return an array of shape (names, loci)."""

        def read_chunk(rows: slice) -> Floats:
            table = self._file.read_columns(names, rows)
            return np.array([np.asarray(c)[:: self._step] for c in table.columns], np.float32)

        return np.hstack(list(map_in_threads(read_chunk, self.chunks)))

    def get_rows(self) -> Ints:
        return np.concatenate([c.start + self.get_chunk_rows(c) for c in self.chunks])

    def mask_autosomal(self) -> Bools:
        """Mask the rows outside X, Y and the controls, or all rows if there are no others."""
        if not has_coordinates(self._file):
            return np.ones(len(self.get_rows()), bool)
        is_sex_contig = np.array(
            [normalize_contig_name(c).upper() in ("X", "Y") for c in self._file.metadata["contigs"]]
        )
        masks = [
            ~is_sex_contig[self._file.read_intervals(c).contig[:: self._step]] for c in self.chunks
        ]
        autosomal = np.concatenate(masks)
        if "control" in self._file.columns:
            controls = [self._file.read_column("control", c)[:: self._step] for c in self.chunks]
            autosomal &= ~np.concatenate(controls)
        return autosomal if autosomal.any() else ~autosomal


def compute_correlations(values: Floats, samples: Sequence[str]) -> pd.DataFrame:
    """Compute Pearson's r of each pair of rows, over the loci that both have."""
    is_finite = np.isfinite(values).astype(float)
    filled = np.where(is_finite, values, 0).astype(float)
    count, sums, squares = (
        is_finite @ is_finite.T,
        filled @ is_finite.T,
        np.square(filled) @ is_finite.T,
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        variance = squares - sums**2 / count
        variance[variance <= 1e-9 * squares] = np.nan
        r = (filled @ filled.T - sums * sums.T / count) / np.sqrt(variance * variance.T)
    return pd.DataFrame(r.clip(-1, 1), list(samples), list(samples))


def compute_distribution(
    values: Floats, low: float, high: float, bins: int
) -> tuple[Floats, Floats]:
    """Return the centre of each bin, and its percentage of the finite values."""
    finite = values[np.isfinite(values)]
    counts, edges = np.histogram(finite, bins, (low, high))
    return (edges[1:] + edges[:-1]) / 2, 100 * counts / max(1, len(finite))
