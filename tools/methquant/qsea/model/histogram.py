"""A sample's windows, binned so that the cost of the fit does not grow with the genome."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from methquant.core.typing import Floats, Ints

# Classes per unit of the logarithm. Each class is represented by its mean, so the error of the
# binning is of second order.
_DENSITY_RESOLUTION, _CONTEXT_RESOLUTION, _DOSAGE_RESOLUTION, _COUNT_RESOLUTION = 7, 3, 2, 4
_LEVEL_RESOLUTION = 16  # Classes from 0 to 1.
_EXACT_COUNTS = 4  # Counts up to about this have a class each.


def _enumerate_classes(*scales: Floats | Ints) -> Ints:
    """Number the distinct combinations of the rounded `scales` from 0, in lexical order."""
    classes = np.zeros(len(scales[0]), np.int64)
    for scale in scales:
        rounded = np.rint(scale - np.floor(scale.min())).astype(np.int64)
        keys = classes * (rounded.max() + 1) + rounded
        classes = (np.cumsum(np.bincount(keys) > 0) - 1)[keys]
    return classes


def _average_classes(classes: Ints, *columns: Floats) -> list[Floats]:
    sizes = np.bincount(classes)
    return [np.bincount(classes, column) / sizes for column in columns]


@dataclass(frozen=True)
class WindowHistogram:
    """A group holds windows of similar covariates; a cell, those of a group with similar counts.

    `density`, `dosage` and `predictor` have one value per group. The predictor determines the
    prior: it is the context density, or the known level. The other arrays have one value per
    cell, and are sorted by `cell_groups`.
    """

    density: Floats
    dosage: Floats
    predictor: Floats
    cell_groups: Ints
    cell_counts: Floats
    cell_sizes: Ints

    @classmethod
    def from_windows(
        cls, counts: Ints, density: Floats, dosage: Floats, predictor: Floats, *, is_known: bool
    ) -> Self:
        """One finite value per window in each array; `is_known` says that `predictor` is levels."""
        groups = _enumerate_classes(
            _DENSITY_RESOLUTION * np.log1p(density),
            _DOSAGE_RESOLUTION * np.log(dosage),
            _LEVEL_RESOLUTION * predictor
            if is_known
            else _CONTEXT_RESOLUTION * np.log1p(predictor),
        )
        cells = _enumerate_classes(groups, _COUNT_RESOLUTION * np.log1p(counts / _EXACT_COUNTS))
        density, dosage, predictor = _average_classes(groups, density, dosage, predictor)
        cell_groups, cell_counts = _average_classes(cells, groups * 1.0, counts * 1.0)
        cell_sizes = np.bincount(cells)
        return cls(
            density, dosage, predictor, cell_groups.astype(np.int64), cell_counts, cell_sizes
        )

    @cached_property
    def distinct_counts(self) -> tuple[Floats, Ints]:
        """The distinct values of `cell_counts`, and each cell's index into them."""
        counts, indices = np.unique(self.cell_counts, return_inverse=True)
        return counts, indices

    @cached_property
    def window_count(self) -> int:
        return int(self.cell_sizes.sum())

    @cached_property
    def mean_count(self) -> float:
        return float(np.average(self.cell_counts, weights=self.cell_sizes))

    def sum_groups(self, cell_values: Floats | Ints) -> Floats:
        """Sum `cell_values` (cells first) within each group."""
        first_cells = np.searchsorted(self.cell_groups, np.arange(len(self.density)))
        return np.asarray(np.add.reduceat(cell_values, first_cells), float)
