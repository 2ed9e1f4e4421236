"""Region-by-sample matrices, and the label-free screening and normalisation of their rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd

from methquant.core.errors import InputError, format_items
from methquant.core.intervals import Intervals
from methquant.core.parallel import split_row_groups
from methquant.core.typing import Bools, Floats, Ints
from methquant.qsea.panel.panel import mask_autosomes
from methquant.qsea.study import Study

MAX_FEATURES = 50_000
_LINEAR_RANGE = 10.0


class RowSource(Protocol):
    """Regions × samples: an array, or a file that is read one slice of rows at a time."""

    def __getitem__(self, index: Any, /) -> Floats | Ints: ...


@dataclass(frozen=True)
class FeatureMatrix:
    """A value for each region and sample, NaN where missing. Regions are distinct."""

    regions: Intervals
    samples: tuple[str, ...]
    values: RowSource

    @classmethod
    def from_study(cls, study: Study) -> Self:
        """Use the raw window counts, which depend on no other sample."""
        return cls(study.windows, tuple(study.samples), study.counts)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> Self:
        """Use a table of `chrom`, `start`, `end` and a numeric column per sample."""
        values = frame.drop(columns=["chrom", "start", "end", "cpg_density"], errors="ignore")
        return cls(Intervals.from_frame(frame), tuple(values.columns), values.to_numpy(np.float32))

    def find_columns(self, samples: Sequence[str]) -> Ints:
        indices = {sample: index for index, sample in enumerate(self.samples)}
        if missing := [sample for sample in samples if sample not in indices]:
            raise InputError(
                f"the matrix has no column for {format_items(missing)}; its samples are "
                f"{format_items(self.samples)}"
            )
        return np.array([indices[sample] for sample in samples])

    def list_chunks(self) -> list[slice]:
        return split_row_groups(len(self.regions), len(self.samples))

    def read_rows(self, rows: Ints, columns: Ints) -> Floats:
        """Return samples × `rows`. A row index of -1 gives NaN."""
        result = np.full((len(columns), len(rows)), np.nan, np.float32)
        for chunk in self.list_chunks():
            if len(inside := np.flatnonzero((rows >= chunk.start) & (rows < chunk.stop))):
                result[:, inside] = self.values[chunk][rows[inside] - chunk.start][:, columns].T
        return result

    def find_rows(self, regions: Intervals) -> Ints:
        """Return the row with the coordinates of each of `regions`, or -1."""
        regions = regions.reindex_contigs(self.regions.contigs)
        keys = [each.encode_positions(each.start) for each in (self.regions, regions)]
        candidates = np.flatnonzero(np.isin(keys[0], keys[1]))
        index = pd.MultiIndex.from_arrays([keys[0][candidates], self.regions.end[candidates]])
        matches = index.get_indexer(pd.MultiIndex.from_arrays([keys[1], regions.end]))
        return np.asarray(np.append(candidates, -1)[matches])


def screen_features(
    matrix: FeatureMatrix, columns: Ints, training_masks: Bools
) -> tuple[list[Ints], bool]:
    """Select the autosomal rows that vary most in each training set, without using labels.

    `training_masks` is training sets × `columns`. Also returns whether the matrix is count-like:
    non-negative with values above 1, and so in need of normalisation by library size.
    """
    totals, minimum, maximum = np.zeros(len(columns)), 0.0, 0.0
    for chunk in matrix.list_chunks():
        values = np.nan_to_num(matrix.values[chunk][:, columns])
        totals += values.sum(axis=0, dtype=float)
        minimum, maximum = min(minimum, float(values.min())), max(maximum, float(values.max()))
    is_count_like = bool(minimum >= 0 and maximum > 1)
    is_autosomal = mask_autosomes(matrix.regions)
    if not is_autosomal.any():
        raise InputError("the matrix has no region on an autosome; X and Y are not used")
    if is_autosomal.sum() <= MAX_FEATURES:
        return [np.flatnonzero(is_autosomal)] * len(training_masks), is_count_like
    best = [(np.empty(0, np.int64), np.empty(0))] * len(training_masks)
    for chunk in matrix.list_chunks():
        rows = np.flatnonzero(is_autosomal[chunk])
        values = matrix.values[chunk][rows][:, columns].astype(float)
        if is_count_like:  # The square root gives Poisson noise one variance at any mean.
            values = np.sqrt(values / np.maximum(totals, 1))
        is_finite, values = np.isfinite(values), np.nan_to_num(values)
        sizes, sums, squares = (training_masks @ x.T for x in (1.0 * is_finite, values, values**2))
        for index, spread in enumerate(squares - sums**2 / np.maximum(sizes, 1)):
            kept_rows, spreads = (
                np.r_[best[index][0], chunk.start + rows],
                np.r_[best[index][1], spread],
            )
            top = np.argsort(-spreads, kind="stable")[:MAX_FEATURES]
            best[index] = kept_rows[top], spreads[top]
    return [np.sort(rows) for rows, _ in best], is_count_like


def normalize_features(values: Floats, is_count_like: bool) -> Floats:
    """Normalise each sample (row) of count-like `values` alone; return other values unchanged.

    A logarithm compresses counts above `_LINEAR_RANGE` times the sample's mean, and the result
    is scaled to a mean square of 1. A sample without any positive count becomes NaN.
    """
    if not is_count_like:
        return values
    sizes = np.maximum(np.isfinite(values).sum(axis=1), 1)
    means = np.nansum(values, axis=1, dtype=float) / sizes
    result = np.log1p(values / (_LINEAR_RANGE * np.where(means > 0, means, np.nan)[:, None]))
    norms = np.sqrt(np.nansum(result**2, axis=1) / sizes)
    return np.asarray(result / np.where(norms > 0, norms, np.nan)[:, None], np.float32)
