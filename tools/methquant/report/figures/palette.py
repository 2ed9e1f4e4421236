"""The colours of samples: one for each sample in all figures, and one scheme per covariate."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from methquant.report.figures.style import NARROW, Legend
from methquant.results.colors import CATEGORY_COLORS, GRAY, INCREASE_COLOR, assign_colors

MAX_LEGEND_ENTRIES = 12
_FAILED_LABEL = "failed QC"
# Paul Tol's muted and light schemes, which differ from the colours of groups.
_COVARIATE_COLORS = (
    "#332288", "#ddcc77", "#44aa99", "#882255", "#88ccee", "#ee8866", "#117733", "#ffaabb",
    "#aa4499", "#bbcc33", "#cc6677", "#77aadd", "#666633",
)  # fmt: skip
_QUANTILE_COLORS = ("#fde725", "#5ec962", "#21918c", "#3b528b", "#440154")
_MISSING_LABEL, _MISSING_COLOR = "no value", "#d5dae0"


class Coloring(NamedTuple):
    """`labels` is indexed by sample, and `colors` by label, in the order of the legend."""

    name: str
    labels: pd.Series[str]
    colors: dict[str, str]

    def get_colors(self) -> list[str]:
        return [self.colors[label] for label in self.labels]


class Palette:
    """Colours by group, or by sample in a small study of one group. Failed samples are red.

    `samples` is indexed by sample, and has the columns `group` and `qc`.
    """

    def __init__(self, samples: pd.DataFrame) -> None:
        by_sample = samples["group"].nunique() == 1 and len(samples) <= len(CATEGORY_COLORS)
        keys = samples.index.to_series() if by_sample else samples["group"]
        self._failed = set(samples.index[samples["qc"] == "fail"])
        self._colors = assign_colors(keys)
        self._entries = {}
        for sample, key in keys.items():
            if sample in self._failed:
                label = f"{key}: {_FAILED_LABEL}" if by_sample else _FAILED_LABEL
                self._entries[sample] = label, INCREASE_COLOR
            else:
                label = key if key in self._colors else "other groups"
                self._entries[sample] = label, self.get_group_color(key)

    def get_group_color(self, group: str) -> str:
        return self._colors.get(group, GRAY)

    def get_colors(self, samples: Sequence[str]) -> list[str]:
        return [self._entries[sample][1] for sample in samples]

    def get_labels(self, samples: Sequence[str]) -> list[str]:
        return [self._entries[sample][0] for sample in samples]

    def get_line_styles(self, samples: Sequence[str]) -> list[str]:
        return ["dashed" if sample in self._failed else "solid" for sample in samples]

    def build_legend(self, samples: Sequence[str], width: float = NARROW) -> Legend:
        return Legend(dict(self._entries[sample] for sample in samples), width)

    def build_colorings(self, covariates: pd.DataFrame) -> list[Coloring]:
        """Return the colouring by group, then one for each other column of `covariates`."""
        samples = list(covariates.index)
        labels = pd.Series(self.get_labels(samples), covariates.index)
        colorings = [Coloring("group", labels, dict(self._entries[sample] for sample in samples))]
        colors = cycle(_COVARIATE_COLORS)
        others = covariates.drop(columns="group", errors="ignore")
        return colorings + [_color_covariate(column, colors) for _, column in others.items()]


def _color_covariate(column: pd.Series[Any], category_colors: Iterator[str]) -> Coloring:
    """Colour the categories of `column`, or up to five quantiles of its numbers."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        labels = column.astype(object)
        categories = column.cat.remove_unused_categories().cat.categories
        colors = dict(zip(categories, category_colors, strict=False))
    else:
        bins = np.ceil(column.rank(pct=True).to_numpy() * len(_QUANTILE_COLORS))
        labels, colors = pd.Series(None, column.index, object), {}
        for number in np.unique(bins[np.isfinite(bins)]).tolist():
            values = column[bins == number]
            low, high = f"{values.min():.4g}", f"{values.max():.4g}"
            labels[values.index] = label = low if low == high else f"{low} to {high}"
            colors[label] = _QUANTILE_COLORS[int(number) - 1]
    if labels.isna().any():
        colors[_MISSING_LABEL] = _MISSING_COLOR
    return Coloring(str(column.name), labels.fillna(_MISSING_LABEL), colors)
