"""Plotly specifications, which replace static figures in a browser that runs the report's script.

Plotly interprets markup in text, so every name passes through `escape_text`.
"""

import html
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from methquant.core.typing import Floats
from methquant.report.figures.palette import MAX_LEGEND_ENTRIES, Coloring, Palette
from methquant.report.figures.style import LIGHT_GRAY, TEXT_COLOR, truncate_label
from methquant.results.colors import GRAY

type Specification = dict[str, Any]

PIXELS_PER_INCH = 105
MAX_LABELED_POINTS = 16
_AXIS = {
    "automargin": True,
    "showgrid": False,
    "zeroline": False,
    "showline": True,
    "linecolor": GRAY,
    "ticks": "outside",
    "tickcolor": GRAY,
}
TEMPLATE = {
    "layout": {
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": TEXT_COLOR},
        "margin": {"l": 55, "r": 10, "t": 30, "b": 55},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "hovermode": "closest",
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}


def escape_text(text: object) -> str:
    return html.escape(str(text), quote=False)


def escape_texts(texts: Iterable[object]) -> list[str]:
    return list(map(escape_text, texts))


def round_values(values: ArrayLike, decimals: int = 4) -> list[Any]:
    """Return nested lists for JSON, with None for values that are not finite."""
    rounded = np.round(np.asarray(values, float), decimals)
    return list(np.where(np.isfinite(rounded), rounded.astype(object), np.array(None)).tolist())


def build_line_plot(
    curves: Mapping[str, tuple[Floats, Floats]],
    points: Mapping[str, tuple[Floats, Floats]],
    palette: Palette,
    x_label: str,
    y_label: str,
    y_limit: float,
) -> Specification:
    samples = list(curves)
    labels, colors = palette.get_labels(samples), palette.get_colors(samples)
    dashes = ["solid" if style == "solid" else "dash" for style in palette.get_line_styles(samples)]
    is_dense = len(samples) > 30
    traces: list[Specification] = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": round_values(x),
            "y": round_values(y),
            "name": escape_text(truncate_label(labels[index])),
            "legendgroup": labels[index],
            "showlegend": labels.index(labels[index]) == index,
            "line": {"color": colors[index], "dash": dashes[index], "width": 1 if is_dense else 2},
            "opacity": 0.5 if is_dense else 0.85,
            "text": escape_text(sample),
            "hoverinfo": "text",
        }
        for index, (sample, (x, y)) in enumerate(curves.items())
    ]
    for sample, (x, y) in points.items():
        index = samples.index(sample)
        marker = {"color": colors[index], "size": 4}
        style = {"mode": "markers", "marker": marker, "opacity": 0.6, "showlegend": False}
        traces.append(traces[index] | style | {"x": round_values(x), "y": round_values(y)})
    layout = {
        "xaxis": {"title": {"text": x_label}},
        "yaxis": {"title": {"text": y_label}, "range": [0, y_limit]},
        "showlegend": True,
    }
    return {"data": traces, "layout": layout}


def build_dot_plot(
    points: pd.DataFrame,
    categories: Sequence[str],
    palette: Palette,
    y_label: str,
    limit: float | None,
) -> Specification:
    """`points` is indexed by sample, and its `x` is a position among `categories`."""
    labels = np.array(palette.get_labels(list(points.index)))
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "x": round_values(rows["x"]),
            "y": round_values(rows["y"]),
            "name": escape_text(truncate_label(str(label))),
            "text": escape_texts(rows.index),
            "hovertemplate": "%{text}: %{y}<extra></extra>",
            "marker": {
                "color": palette.get_colors([rows.index[0]])[0],
                "size": 9 if len(points) <= 60 else 5,
            },
        }
        for label, rows in points.groupby(labels, sort=False)
    ]
    layout: Specification = {
        "xaxis": {
            "tickvals": list(range(len(categories))),
            "ticktext": escape_texts(categories),
            "range": [-0.5, max(len(categories) - 0.5, points["x"].max() + 0.2)],
        },
        "yaxis": {"title": {"text": y_label}, "rangemode": "tozero" if limit is None else "normal"},
        "showlegend": True,
    }
    if limit is not None:
        line = {"color": TEXT_COLOR, "width": 1, "dash": "dash"}
        extent = {"xref": "paper", "x0": 0, "x1": 1, "y0": limit, "y1": limit}
        layout["shapes"] = [{"type": "line", "line": line, **extent}]
    return {"data": traces, "layout": layout}


def build_pca_plot(
    scores: pd.DataFrame,
    axis_labels: Sequence[str],
    y_component: str,
    colorings: Sequence[Coloring],
) -> Specification:
    """Return the input of `drawPca` in report.js."""
    size = 11 if len(scores) <= 30 else 7
    return {
        "components": [
            {"name": name, "label": label} for name, label in zip(scores, axis_labels, strict=True)
        ],
        "yIndex": list(scores.columns).index(y_component),
        "scores": round_values(scores.T),
        "samples": escape_texts(scores.index),
        "colorings": [
            {
                "name": coloring.name,
                "traces": [
                    {
                        "type": "scatter",
                        "mode": "markers+text" if len(scores) <= MAX_LABELED_POINTS else "markers",
                        "textposition": "top center",
                        "textfont": {"size": 10},
                        "cliponaxis": False,
                        "indices": np.flatnonzero(coloring.labels == label).tolist(),
                        "name": escape_text(truncate_label(label)),
                        "showlegend": len(coloring.colors) <= MAX_LEGEND_ENTRIES,
                        "hoverinfo": "text+name",
                        "marker": {"color": color, "size": size},
                    }
                    for label, color in coloring.colors.items()
                ],
            }
            for coloring in colorings
        ],
    }


def build_heatmap(
    values: pd.DataFrame,
    color_scale: Sequence[str],
    limits: tuple[float, float],
    x_ticks: tuple[Sequence[float], Sequence[str]],
    y_ticks: tuple[Sequence[float], Sequence[str]],
    scale_label: str = "",
) -> Specification:
    """Return a heat map whose tooltips give the index and column labels of `values`.

    Labels must be unique. Each of the ticks is a pair of positions and texts.
    """
    positions = np.linspace(0, 1, len(color_scale)).tolist()
    trace = {
        "type": "heatmap",
        "z": round_values(values, 2),
        "x": escape_texts(values.columns),
        "y": escape_texts(values.index),
        "zmin": limits[0],
        "zmax": limits[1],
        "colorscale": list(zip(positions, color_scale, strict=True)),
        "colorbar": {
            "thickness": 10,
            "lenmode": "pixels",
            "len": 130,
            "y": 1,
            "yanchor": "top",
            "outlinewidth": 0,
            "title": {"text": scale_label, "side": "right"},
        },
        "hovertemplate": "%{y}<br>%{x}<br>%{z}<extra></extra>",
    }
    x_axis, y_axis = (
        {
            "type": "category",
            "tickvals": list(tick_positions),
            "ticktext": escape_texts(texts),
            "tickfont": {"size": 10},
            "ticks": "",
            "showline": False,
        }
        for tick_positions, texts in (x_ticks, y_ticks)
    )
    layout = {
        "xaxis": x_axis,
        "yaxis": y_axis | {"autorange": "reversed"},
        "plot_bgcolor": LIGHT_GRAY,
        "margin": {"t": 15},
    }
    return {"data": [trace], "layout": layout}
