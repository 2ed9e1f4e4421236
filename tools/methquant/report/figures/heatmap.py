"""A clustered heat map of regions, with a dendrogram and annotation strips for the samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from methquant.core.typing import Floats, Ints
from methquant.report.figures import interactive
from methquant.report.figures.palette import MAX_LEGEND_ENTRIES, Coloring
from methquant.report.figures.style import (
    DIVERGING_COLORS,
    TEXT_COLOR,
    LazyFigure,
    add_axes,
    add_color_bar,
    build_colormap,
    measure_label_width,
    truncate_label,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MAX_LABELED_SAMPLES, _MAX_LEGEND_LINES = 60, 60
_MISSING_COLOR = "#aab2bb"
# Inches.
_ROW_HEIGHT, _STRIP_HEIGHT, _LEGEND_LINE_HEIGHT = 0.125, 0.15, 0.14
_DENDROGRAM_HEIGHT, _LEGEND_WIDTH, _GAP = 0.55, 2.3, 0.06


def cluster_rows(values: Floats) -> tuple[Ints, Floats]:
    """Cluster rows by Ward's method, and return their order and the dendrogram.

    The dendrogram is one polyline of shape (2, points), with NaN between its links. Its x is the
    position in the order. `values` must be finite.
    """
    from scipy.cluster import hierarchy

    if len(values) < 2:
        return np.arange(len(values)), np.empty((2, 0))
    linkage = hierarchy.linkage(values, "ward")
    order = hierarchy.leaves_list(linkage)
    x, y = np.argsort(order).tolist(), [0.0] * len(values)
    points = []
    for first, second, height, _ in linkage.tolist():
        left, right = int(first), int(second)
        points += [(x[left], y[left]), (x[left], height), (x[right], height), (x[right], y[right])]
        points.append((np.nan, np.nan))
        x.append((x[left] + x[right]) / 2)
        y.append(height)
    return order, np.transpose(points)


@dataclass(frozen=True)
class _Heatmap:
    values: pd.DataFrame
    row_labels: Sequence[str]
    colorings: Sequence[Coloring]
    dendrogram: Floats
    scale_label: str
    limits: tuple[float, float]

    @cached_property
    def sample_labels(self) -> list[str]:
        if self.values.shape[1] > _MAX_LABELED_SAMPLES:
            return []
        return [truncate_label(sample, 20) for sample in self.values.columns]

    @cached_property
    def strip_labels(self) -> list[str]:
        return [truncate_label(coloring.name) for coloring in self.colorings]

    @cached_property
    def legends(self) -> dict[str, dict[str, str]]:
        """The colours by label of the colourings whose legends fit on a page."""
        legends, line_count = {}, 0
        for name, _, colors in self.colorings:
            if len(colors) <= min(MAX_LEGEND_ENTRIES, _MAX_LEGEND_LINES - line_count):
                legends[name] = colors
                line_count += len(colors) + 2
        return legends

    @property
    def top(self) -> float:
        return _DENDROGRAM_HEIGHT + _STRIP_HEIGHT * len(self.colorings) + 2 * _GAP

    @property
    def bottom(self) -> float:
        return measure_label_width(self.sample_labels)

    @property
    def height(self) -> float:
        legend_lines = sum(len(colors) + 1.5 for colors in self.legends.values())
        rows_height = max(1.0, _ROW_HEIGHT * len(self.values))
        return max(self.top + rows_height + self.bottom, _LEGEND_LINE_HEIGHT * legend_lines + 0.2)

    def draw_figure(self, figure: Figure) -> None:
        from matplotlib.colors import to_rgb

        names = self.strip_labels
        left = measure_label_width([*self.row_labels, *names])
        rows = np.arange(len(self.values))
        axes = add_axes(figure, left=left, right=_LEGEND_WIDTH, top=self.top, bottom=self.bottom)
        axes.set_facecolor(_MISSING_COLOR)
        low, high = self.limits
        colormap = build_colormap(DIVERGING_COLORS)
        image = axes.imshow(self.values, colormap, aspect="auto", vmin=low, vmax=high)
        axes.set_yticks(rows, self.row_labels, fontsize=7)
        axes.set_xticks(range(len(self.sample_labels)), self.sample_labels, rotation=90, fontsize=7)
        strips, tree = (
            add_axes(figure, left=left, right=_LEGEND_WIDTH, top=top, bottom=self.height - bottom)
            for top, bottom in (
                (_DENDROGRAM_HEIGHT + _GAP, self.top - _GAP),
                (_GAP, _DENDROGRAM_HEIGHT),
            )
        )
        strips.imshow([list(map(to_rgb, c.get_colors())) for c in self.colorings], aspect="auto")
        strips.set_xticks([])
        strips.set_yticks(range(len(names)), names, fontsize=7, weight="bold")
        tree.plot(*self.dendrogram, c=TEXT_COLOR, lw=0.6, clip_on=False)
        tree.set(xlim=axes.get_xlim(), ylim=(0, None))
        tree.set_axis_off()
        for panel in (axes, strips):
            panel.tick_params(length=0)
            panel.spines[:].set_visible(False)
        add_color_bar(figure, image, self.scale_label, right=_LEGEND_WIDTH - 0.1, top=self.top)
        self._draw_legends(figure)

    def _draw_legends(self, figure: Figure) -> None:
        x, y = figure.get_figwidth() - 1.45, self.height - 0.2
        inches = figure.dpi_scale_trans
        for name, colors in self.legends.items():
            figure.text(x, y, truncate_label(name, 20), size=7, weight="bold", transform=inches)
            for label, color in colors.items():
                y -= _LEGEND_LINE_HEIGHT
                figure.text(x, y, "■", size=9, color=color, transform=inches)
                figure.text(x + 0.16, y, truncate_label(label, 20), size=7, transform=inches)
            y -= 1.5 * _LEGEND_LINE_HEIGHT

    def build_specification(self) -> interactive.Specification:
        specification = interactive.build_heatmap(
            self.values,
            DIVERGING_COLORS,
            self.limits,
            (range(len(self.sample_labels)), self.sample_labels),
            (range(len(self.values)), self.row_labels),
            self.scale_label,
        )
        traces, layout = specification["data"], specification["layout"]
        plot_height = self.height - self.bottom
        rows_top = 1 - self.top / plot_height
        strips_top = 1 - (_DENDROGRAM_HEIGHT + _GAP) / plot_height
        traces[0]["colorbar"]["y"] = rows_top
        traces += [self._build_strip(*item) for item in enumerate(self.colorings)]
        traces += [
            {
                "type": "scatter",
                "mode": "markers",
                "x": [None],
                "y": [None],
                "xaxis": "x2",
                "yaxis": "y3",
                "name": interactive.escape_text(truncate_label(label, 20)),
                "marker": {"color": color, "symbol": "square", "size": 10},
                "legendgroup": name,
                "legendgrouptitle": {"text": interactive.escape_text(truncate_label(name, 20))},
            }
            for name, colors in self.legends.items()
            for label, color in colors.items()
        ]
        x, y = interactive.round_values(self.dendrogram)
        tree = {"type": "scatter", "mode": "lines", "x": x, "y": y, "xaxis": "x2", "yaxis": "y3"}
        line = {"color": TEXT_COLOR, "width": 1}
        traces.append(tree | {"line": line, "hoverinfo": "skip", "showlegend": False})
        layout["yaxis"]["domain"] = [0, rows_top]
        extent = {"xref": "paper", "yref": "paper", "x0": 0, "x1": 1, "y0": 0, "y1": rows_top}
        background = extent | {"layer": "below", "fillcolor": _MISSING_COLOR, "line": {"width": 0}}
        layout |= {
            "yaxis2": {
                "domain": [rows_top + _GAP / plot_height, strips_top],
                "autorange": "reversed",
                "tickvals": list(range(len(self.colorings))),
                "ticktext": interactive.escape_texts(self.strip_labels),
                "tickfont": {"size": 10, "weight": "bold"},
                "ticks": "",
                "showline": False,
            },
            "yaxis3": {"domain": [strips_top, 1], "visible": False, "fixedrange": True},
            "xaxis2": {
                "range": [-0.5, self.values.shape[1] - 0.5],
                "anchor": "y3",
                "visible": False,
                "fixedrange": True,
            },
            "plot_bgcolor": "white",
            "shapes": [background],
            "dragmode": False,
            "showlegend": True,
            "legend": {
                "orientation": "v",
                "x": 1.11,
                "y": 1,
                "yanchor": "top",
                "font": {"size": 10},
                "itemclick": False,
                "itemdoubleclick": False,
            },
        }
        # The dendrogram is on an axis of its own, which would not follow a zoom.
        layout["xaxis"]["fixedrange"] = True
        return specification

    def _build_strip(self, row: int, coloring: Coloring) -> interactive.Specification:
        colors = list(coloring.colors.values())
        codes = {label: code for code, label in enumerate(coloring.colors)}
        return {
            "type": "heatmap",
            "yaxis": "y2",
            "x": interactive.escape_texts(self.values.columns),
            "y0": row,
            "dy": 1,
            "z": [[codes[label] for label in coloring.labels]],
            "text": [interactive.escape_texts(coloring.name + ": " + coloring.labels)],
            "zmin": 0,
            "zmax": len(colors),
            "colorscale": [
                (code / len(colors), color) for code, color in enumerate([*colors, colors[-1]])
            ],
            "showscale": False,
            "hovertemplate": "%{x}<br>%{text}<extra></extra>",
        }


def plot_clustered_heatmap(
    values: pd.DataFrame,
    row_labels: Sequence[str],
    colorings: Sequence[Coloring],
    scale_label: str,
    limits: tuple[float, float],
) -> LazyFigure:
    """Cluster and plot `values`, which is regions × samples with a unique index.

    `row_labels` are short names for the regions, and each of `colorings` is an annotation strip.
    For clustering, a missing value is imputed with the mean of its region.
    """
    imputed = values.T.fillna(values.mean(axis=1)).fillna(0).to_numpy()
    sample_order, dendrogram = cluster_rows(imputed)
    row_order, _ = cluster_rows(imputed.T)
    heatmap = _Heatmap(
        values.iloc[row_order, sample_order],
        [truncate_label(row_labels[row], 30) for row in row_order],
        [c._replace(labels=c.labels[values.columns[sample_order]]) for c in colorings],
        dendrogram,
        scale_label,
        limits,
    )
    return LazyFigure(
        heatmap.draw_figure, heatmap.height, wide=True, interactive=heatmap.build_specification
    )
