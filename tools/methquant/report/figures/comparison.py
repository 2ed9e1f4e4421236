"""Figures of millions of tests. The data are binned before they are drawn."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from methquant.core.typing import Floats, Ints
from methquant.report.figures.style import (
    ACCENT_COLOR,
    TEXT_COLOR,
    WIDE,
    LazyFigure,
    Legend,
    add_axes,
    measure_label_width,
    truncate_label,
)
from methquant.results.colors import DECREASE_COLOR, GRAY, INCREASE_COLOR

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_GRID_SIZE = 220
_MAX_VECTOR_POINTS = 300
_MAX_FOLD = 64


def plot_pvalue_histogram(counts: Ints, unit: str) -> LazyFigure:
    """Plot p-values in equal bins, with the height that the null hypothesis predicts."""

    def draw_figure(figure: Figure) -> None:
        axes = add_axes(figure, "p-value", f"Share of the {unit} (%)")
        percentages = 100 * counts / counts.sum()
        axes.stairs(percentages, np.linspace(0, 1, len(counts) + 1), fill=True, color="#8fb4d0")
        axes.axhline(100 / len(counts), color=TEXT_COLOR, lw=0.8, ls="dashed")
        axes.set_xlim(0, 1)

    return LazyFigure(draw_figure)


def downsample_points(points: Floats) -> Floats:
    """Keep one point of each sign per grid cell. The rows of `points` are x, y and sign."""
    points = points[:, np.isfinite(points).all(axis=0)]
    if not points.size:
        return points
    x, y = (
        ((v - v.min()) * ((_GRID_SIZE - 1) / (np.ptp(v) or 1))).astype(np.int32) for v in points[:2]
    )
    point_index = np.full(3 * _GRID_SIZE**2, -1)
    point_index[((points[2].astype(np.int32) % 3) * _GRID_SIZE + x) * _GRID_SIZE + y] = np.arange(
        len(x)
    )
    return points[:, point_index[point_index >= 0]]


def plot_point_cloud(
    points: Floats,
    x: str,
    y: str,
    labels: tuple[str, str, str],
    *,
    centered: bool = False,
    call_size: float = 2.2,
) -> LazyFigure:
    """Plot the output of `downsample_points`. `labels` name the signs 1, -1 and 0."""

    def draw_figure(figure: Figure) -> None:
        colors = INCREASE_COLOR, DECREASE_COLOR, "#c3cad2"
        legend = Legend(dict(zip(labels, colors, strict=True)))
        axes = add_axes(figure, x, y, top=legend.height)
        is_sparse = points.shape[1] <= _MAX_VECTOR_POINTS
        for sign, color in zip((0, -1, 1), reversed(colors), strict=True):
            xs, ys = points[:2, points[2] == sign]
            size = call_size if sign else 2.2
            axes.plot(
                xs, ys, "o", ms=4.5 if is_sparse else size, mew=0, c=color, rasterized=not is_sparse
            )
        if centered:
            half_width = 1.05 * np.abs(points[0]).max(initial=0.01)
            axes.set_xlim(-half_width, half_width)
        legend.draw_legend(axes)

    return LazyFigure(draw_figure)


def plot_density(x: Floats, y: Floats, x_label: str, y_label: str) -> LazyFigure:
    """Plot two fractions against each other, with the line on which they are equal."""

    def draw_figure(figure: Figure) -> None:
        axes = add_axes(figure, x_label, y_label)
        if len(x) <= 5 * _MAX_VECTOR_POINTS:
            axes.plot(x, y, "o", ms=3, mew=0, c=ACCENT_COLOR, alpha=0.5)
        else:
            counts = np.histogram2d(y, x, 50, [(0, 1), (0, 1)])[0]
            shade = np.where(counts > 0, np.log1p(counts), np.nan)
            axes.imshow(shade, "Blues", aspect="auto", origin="lower", extent=(0, 1, 0, 1), vmin=0)
        axes.plot([0, 1], [0, 1], c=TEXT_COLOR, lw=0.8, ls="dashed")
        axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))

    return LazyFigure(draw_figure)


def plot_enrichment(rows: pd.DataFrame, names: tuple[str, str], fdr: float) -> LazyFigure:
    """Plot the rows of a feature enrichment table as bars, solid where significant."""
    features = list(dict.fromkeys(zip(rows["category"], rows["feature"], strict=True)))
    labels = [truncate_label(feature) for _, feature in features]

    def draw_figure(figure: Figure) -> None:
        from matplotlib.colors import to_rgba

        legend = Legend({names[0]: INCREASE_COLOR, names[1]: DECREASE_COLOR}, WIDE / 2)
        x = "Fold enrichment"
        axes = add_axes(figure, x, left=measure_label_width(labels), top=legend.height)
        gained = (rows["direction"] == "gained").to_numpy()
        positions = [
            features.index(key) for key in zip(rows["category"], rows["feature"], strict=True)
        ]
        columns = rows[["matched_fold_enrichment", "fold_enrichment"]]
        folds, unmatched = np.nan_to_num(np.log2(columns.to_numpy(float).T.clip(1 / _MAX_FOLD)))
        has_calls = rows["called_in_feature"].to_numpy() > 0
        half_width = max(1, int(np.ceil(np.abs([folds, unmatched])[:, has_calls].max(initial=0))))
        colors = [
            to_rgba(INCREASE_COLOR if is_gained else DECREASE_COLOR, 1 if is_significant else 0.3)
            for is_gained, is_significant in zip(gained, rows["fdr"] <= fdr, strict=True)
        ]
        heights = positions + np.where(gained, -0.19, 0.19)
        axes.barh(heights[has_calls], folds[has_calls], 0.36, color=np.array(colors)[has_calls])
        if not np.allclose(folds, unmatched):
            edges = np.where(gained, INCREASE_COLOR, DECREASE_COLOR)[has_calls].tolist()
            axes.scatter(unmatched[has_calls], heights[has_calls], 12, "white", edgecolors=edges)
        for height, is_gained in zip(heights[~has_calls], gained[~has_calls], strict=True):
            axes.text(
                -0.03 * half_width,
                height,
                "none",
                c=INCREASE_COLOR if is_gained else DECREASE_COLOR,
                size=6,
                ha="right",
                va="center",
            )
        axes.axvline(0, color=GRAY, lw=0.8)
        step = -(-half_width // 3)
        powers = range(-(half_width // step) * step, half_width + 1, step)
        axes.set_xticks(powers, [f"{2**p}" if p >= 0 else f"1/{2**-p}" for p in powers])
        axes.set_yticks(range(len(labels)), labels)
        axes.set(xlim=(-half_width * 1.05, half_width * 1.05), ylim=(len(labels) - 0.5, -0.5))
        legend.draw_legend(axes)

    return LazyFigure(draw_figure, height=max(3.3, 0.9 + 0.22 * len(features)))
