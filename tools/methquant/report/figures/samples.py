"""Figures with a line, a point or a row for each sample. Each stays readable at hundreds."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from methquant.core.intervals import Intervals
from methquant.core.typing import Floats
from methquant.report.figures import interactive
from methquant.report.figures.palette import MAX_LEGEND_ENTRIES, Coloring, Palette
from methquant.report.figures.style import (
    DIVERGING_COLORS,
    LIGHT_GRAY,
    SEQUENTIAL_COLORS,
    TEXT_COLOR,
    LazyFigure,
    Legend,
    add_axes,
    add_color_bar,
    build_colormap,
    measure_label_width,
    truncate_label,
)
from methquant.results.colors import GRAY
from methquant.stats.pca import PrincipalComponents

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

type Curves = Mapping[str, tuple[Floats, Floats]]

NAMED_ROWS = 30
_MAX_INTERACTIVE_CELLS = 400_000
_CNV_COLUMNS, _CNV_RANGE = 1200, 1.0


def add_lines(axes: Axes, curves: Curves, palette: Palette, *, faint: bool = False) -> None:
    from matplotlib.collections import LineCollection

    samples = list(curves)
    is_dense = faint or len(samples) > NAMED_ROWS
    lines = LineCollection(
        [np.column_stack(curve) for curve in curves.values()],
        colors=palette.get_colors(samples),
        linestyles=palette.get_line_styles(samples),
        linewidths=0.6 if is_dense else 1.3,
        alpha=float(np.clip((10 if faint else 80) / len(samples), 0.06, 0.5)) if is_dense else 0.85,
    )
    axes.add_collection(lines)
    axes.autoscale_view()


def plot_lines(
    curves: Curves, palette: Palette, x: str, y: str, points: Curves | None = None
) -> LazyFigure:
    """Plot a curve for each sample, from a y of 0, and any `points` that it was fitted to."""
    points = points if points and len(points) <= interactive.MAX_LABELED_POINTS else {}
    # The curves set the range, since a few points from sparse bins can lie far outside it.
    highest = max(np.max(ys, initial=0, where=np.isfinite(ys)) for _, ys in curves.values())
    y_limit = float(highest or 1) * (1.6 if points else 1.05)

    def draw_figure(figure: Figure) -> None:
        legend = palette.build_legend(list(curves))
        axes = add_axes(figure, x, y, top=legend.height)
        add_lines(axes, curves, palette)
        if points:
            sizes = [len(xs) for xs, _ in points.values()]
            xs, ys = np.hstack([np.array(sample_points) for sample_points in points.values()])
            colors = np.repeat(palette.get_colors(list(points)), sizes)
            axes.scatter(xs, ys, 4, colors, lw=0, alpha=0.6)
        axes.set_ylim(0, y_limit)
        legend.draw_legend(axes)

    build_specification = partial(
        interactive.build_line_plot, curves, points, palette, x, y, y_limit
    )
    return LazyFigure(draw_figure, interactive=build_specification)


def plot_pca(
    components: PrincipalComponents, colorings: Sequence[Coloring], y_component: str
) -> LazyFigure:
    """Plot `y_component` against PC1. The static figure has the first of `colorings`."""
    scores, coloring = components.scores, colorings[0]
    labels = {
        str(name): f"{name} ({fraction:.0%} of the variance)"
        for name, fraction in components.variance_fraction.items()
    }

    def draw_figure(figure: Figure) -> None:
        x, y = scores[["PC1", y_component]].to_numpy().T
        legend = Legend(coloring.colors if len(coloring.colors) <= MAX_LEGEND_ENTRIES else {})
        axes = add_axes(figure, labels["PC1"], labels[y_component], top=legend.height)
        size = 34 if len(scores) <= NAMED_ROWS else 12
        axes.scatter(x, y, size, coloring.get_colors(), lw=0, alpha=0.85)
        axes.margins(0.1)
        if len(scores) <= interactive.MAX_LABELED_POINTS:
            _label_points(axes, list(scores.index), x, y)
        legend.draw_legend(axes)

    build_specification = partial(
        interactive.build_pca_plot, scores, list(labels.values()), y_component, colorings
    )
    return LazyFigure(draw_figure, height=3.9, interactive=build_specification)


def _label_points(axes: Axes, names: Sequence[str], x: Floats, y: Floats) -> None:
    """Put each name beside its point, towards the centre, and below any name that it overlaps."""
    boxes: list[tuple[float, float, float]] = []
    x_fraction, y_fraction = ((v - v.min()) / (np.ptp(v) or 1) for v in (x, y))
    for i in np.argsort(-y_fraction, kind="stable"):
        name, side = truncate_label(names[i], 16), 1 if x_fraction[i] < 0.5 else -1
        left, right = sorted([x_fraction[i], x_fraction[i] + side * (0.02 + 0.018 * len(name))])
        label_y = y_fraction[i]
        for low, high, other_y in sorted(boxes, key=lambda box: -box[2]):
            if low < right and left < high and abs(other_y - label_y) < 0.0449:
                label_y = other_y - 0.045
        boxes.append((left, right, label_y))
        axes.annotate(
            name,
            (x[i], y[i]),
            (5 * side, (label_y - y_fraction[i]) * 180),
            textcoords="offset points",
            ha="left" if side > 0 else "right",
            va="center",
            fontsize=7,
        )


def _compute_row_ticks(groups: pd.Series[str]) -> tuple[Sequence[float], list[str]]:
    """Return a tick at each sample, or with many samples at the centre of each large group."""
    if len(groups) <= NAMED_ROWS:
        return list(range(len(groups))), [truncate_label(name, 20) for name in groups.index]
    rows = pd.Series(range(len(groups))).groupby(groups.to_numpy(), sort=False)
    centers = rows.mean()[rows.size() >= len(groups) / NAMED_ROWS]
    return centers.tolist(), [truncate_label(name, 20) for name in centers.index]


def _label_rows(axes: Axes, groups: pd.Series[str]) -> None:
    axes.set_yticks(*_compute_row_ticks(groups), fontsize=8 if len(groups) <= 20 else 6.5)
    edges = np.flatnonzero(groups.to_numpy()[1:] != groups.to_numpy()[:-1]) + 0.5
    if 0 < len(edges) < NAMED_ROWS:
        axes.hlines(edges, 0, 1, colors=TEXT_COLOR, lw=0.6, transform=axes.get_yaxis_transform())
    axes.tick_params(length=0)
    axes.spines[:].set_visible(True)


def plot_correlations(correlations: pd.DataFrame, groups: pd.Series[str]) -> LazyFigure:
    """Plot the samples in the order of `groups`. Some pair must have a correlation."""
    values = correlations.loc[groups.index, groups.index].mask(np.eye(len(groups), dtype=bool))
    low, high = np.ceil(values.min().min() * 50 - 1) / 50, np.ceil(values.max().max() * 50) / 50
    ticks = positions, labels = _compute_row_ticks(groups)

    def draw_figure(figure: Figure) -> None:
        margin = measure_label_width(labels)
        axes = add_axes(figure, left=margin, right=0.85, bottom=margin - 0.1)
        axes.set_facecolor(LIGHT_GRAY)
        colormap = build_colormap(SEQUENTIAL_COLORS)
        image = axes.imshow(values, colormap, aspect="auto", vmin=low, vmax=high)
        axes.set_xticks(positions, labels, rotation=90, fontsize=8 if len(groups) <= 20 else 6.5)
        _label_rows(axes, groups)
        add_color_bar(figure, image, "")

    def build_specification() -> interactive.Specification:
        return interactive.build_heatmap(values, SEQUENTIAL_COLORS, (low, high), ticks, ticks)

    is_small = values.size <= _MAX_INTERACTIVE_CELLS
    return LazyFigure(draw_figure, 3.9, interactive=build_specification if is_small else None)


def plot_cnv(cnv: pd.DataFrame, groups: pd.Series[str]) -> LazyFigure:
    """Plot the genome from left to right, sampled evenly, with a row for each sample."""
    bins = Intervals.from_frame(cnv)
    ends = np.cumsum(bins.end - bins.start)
    positions = ((np.arange(_CNV_COLUMNS) + 0.5) * ends[-1] / _CNV_COLUMNS).astype(np.int64)
    bin_index = np.searchsorted(ends, positions, side="right")
    ratios = cnv[groups.index].to_numpy(float)[bin_index].T
    runs = [(bins.contigs[contig], rows) for contig, rows in bins[bin_index].iter_contigs()]
    if len(runs) > 8:
        runs = [(name.removeprefix("chr"), rows) for name, rows in runs]
    runs = [(truncate_label(name, 12), rows) for name, rows in runs]
    runs = [(name, rows) for name, rows in runs if rows.stop - rows.start > 9 * len(name)]
    x_ticks = [(rows.start + rows.stop) / 2 for _, rows in runs], [name for name, _ in runs]
    y_ticks, edges = _compute_row_ticks(groups), [rows.stop - 0.5 for _, rows in runs]

    def draw_figure(figure: Figure) -> None:
        axes = add_axes(figure, left=measure_label_width(y_ticks[1]), right=0.85, bottom=0.3)
        axes.set_facecolor(GRAY)
        colormap = build_colormap(DIVERGING_COLORS)
        image = axes.imshow(ratios, colormap, aspect="auto", vmin=-_CNV_RANGE, vmax=_CNV_RANGE)
        axes.set_xticks(*x_ticks, fontsize=7)
        axes.vlines(edges, 0, 1, colors=GRAY, lw=0.5, transform=axes.get_xaxis_transform())
        _label_rows(axes, groups)
        add_color_bar(figure, image, "log2 ratio")

    def build_specification() -> interactive.Specification:
        coordinates = bins.end[bin_index] - ends[bin_index] + positions + 1
        contigs = np.array(bins.contigs)[bins.contig[bin_index]]
        labels = [f"{c}:{x:,}" for c, x in zip(contigs, coordinates.tolist(), strict=True)]
        values, limits = pd.DataFrame(ratios, groups.index, labels), (-_CNV_RANGE, _CNV_RANGE)
        specification = interactive.build_heatmap(
            values, DIVERGING_COLORS, limits, x_ticks, y_ticks, "log2 ratio"
        )
        line = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "line": {"width": 0.5}}
        shapes = [line | {"x0": edge, "x1": edge} for edge in edges]
        specification["layout"] |= {"plot_bgcolor": GRAY, "shapes": shapes}
        return specification

    return LazyFigure(
        draw_figure,
        height=float(np.clip(0.5 + 0.17 * len(groups), 1.6, 5)),
        wide=True,
        interactive=build_specification if ratios.size <= _MAX_INTERACTIVE_CELLS else None,
    )


def plot_dots(values: pd.DataFrame, palette: Palette, y: str, limit: float | None) -> LazyFigure:
    """Plot a point for each sample (row) over each column's name, and a line at `limit`."""
    labels = [truncate_label(name, 16) for name in values.columns[:NAMED_ROWS]]
    columns = [column.dropna() for _, column in values.items()]
    x = [i + np.linspace(-0.3, 0.3, len(column) + 2)[1:-1] for i, column in enumerate(columns)]
    points = pd.concat(columns).to_frame("y").assign(x=np.concatenate(x))

    def draw_figure(figure: Figure) -> None:
        legend = palette.build_legend(list(values.index))
        is_rotated = measure_label_width(labels) * len(labels) > 4.5
        bottom = measure_label_width(labels) if is_rotated else 0.5
        axes = add_axes(figure, "", y, top=legend.height, bottom=bottom)
        size = 30 if len(values) <= NAMED_ROWS else 10
        colors = palette.get_colors(list(points.index))
        axes.scatter(points["x"], points["y"], size, colors, lw=0, clip_on=False)
        if limit is None:
            axes.set_ylim(min(0, points["y"].min()), max(points["y"].max() * 1.1, 0.1))
        else:
            axes.axhline(limit, color=TEXT_COLOR, lw=0.8, ls="dashed")
        axes.set_xticks(range(len(labels)), labels, rotation=90 if is_rotated else 0)
        axes.set_xlim(-0.5, len(columns) - 0.5)
        legend.draw_legend(axes)

    build_specification = partial(interactive.build_dot_plot, points, labels, palette, y, limit)
    return LazyFigure(draw_figure, interactive=build_specification)
