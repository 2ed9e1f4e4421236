"""Figures of a targeted 5hmC study, which has few enough sites to show each one."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from methquant.core.intervals import Intervals
from methquant.io.stage_files.levels import LevelsFile
from methquant.oxbs.chunks import Chunk
from methquant.oxbs.estimation.estimate import estimate_site_levels
from methquant.oxbs.estimation.pooling import Regions, pool_regions
from methquant.report.document import Chart
from methquant.report.figures import interactive
from methquant.report.figures.palette import Palette
from methquant.report.figures.style import (
    LIGHT_GRAY,
    SEQUENTIAL_COLORS,
    WIDE,
    LazyFigure,
    add_axes,
    add_color_bar,
    build_colormap,
    measure_label_width,
    truncate_label,
)
from methquant.results.result_set import Results
from methquant.settings.assays import MARK_TITLES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MAX_ROWS, _MAX_SITES, _MAX_TICKS = 5000, 300, 50  # Most of the rows may be controls.
_AMPLICON_GAP, _MAX_AMPLICONS = 500, 4
_TIME_COLUMN = re.compile(r"(?i)(?<![a-z])(time(point)?|hour|hr|h|day|week|minute|age)s?(?![a-z])")


def build_amplicon_charts(results: Results, file: LevelsFile, palette: Palette) -> Iterator[Chart]:
    """Yield a heat map of each mark and, if the sheet has a time column, its time course."""
    if file.unit != "site" or len(file) > _MAX_ROWS:
        return
    chunk = file.read_chunk().drop_controls()
    if not 0 < len(chunk) <= _MAX_SITES:
        return
    assert chunk.loci is not None
    design = results.covariates[["group"]]
    if times := _find_time_column(results.covariates):
        design = design.assign(time=times[1])
    design = design.sort_values(design.columns.tolist(), kind="stable")
    amplicons = chunk.loci.merge_overlaps(_AMPLICON_GAP)[:_MAX_AMPLICONS]
    pooled = pool_regions([chunk], file.get_layout(), Regions(amplicons), is_array=False)
    site_levels = _estimate_levels(file, chunk, _format_loci(chunk.loci))
    amplicon_levels = _estimate_levels(file, next(pooled), _format_loci(amplicons))
    for mark, title in MARK_TITLES.items():
        if site_levels[mark].isna().all(axis=None):
            continue
        yield Chart(
            f"{mark}_sites",
            f"{title} at each site",
            "A row for each sample, by group, and a column for each site. Grey has no data.",
            _plot_heat_map(site_levels[mark].loc[design.index], title),
        )
        if times and len(usable := design[results.samples["usable"][design.index]].dropna()):
            yield Chart(
                f"{mark}_time_course",
                f"{title} over time",
                f"Each amplicon's sites pooled (up to {_MAX_AMPLICONS} amplicons). Points are "
                "samples, and lines join the means of a group.",
                _plot_time_course(amplicon_levels[mark], usable, palette, times[0], title),
            )


def _find_time_column(covariates: pd.DataFrame) -> tuple[str, pd.Series[float]] | None:
    for name, cells in covariates.items():
        values = pd.to_numeric(cells.str.replace(",", "."), errors="coerce")
        if _TIME_COLUMN.search(str(name)) and values.nunique() > 1:
            return str(name), values
    return None


def _format_loci(loci: Intervals) -> list[str]:
    return [f"{loci.contigs[c]}:{s + 1:,}" for c, s in zip(loci.contig, loci.start, strict=True)]


def _estimate_levels(file: LevelsFile, chunk: Chunk, labels: list[str]) -> dict[str, pd.DataFrame]:
    """Return samples × rows for each mark."""
    levels = [estimate_site_levels(chunk.get_signal(s), s.chemistry) for s in file.get_layout()]
    return {
        mark: pd.DataFrame(values, file.samples, labels)
        for mark, values in zip(MARK_TITLES, np.stack(levels, axis=1), strict=True)
    }


def _list_ticks(labels: pd.Index) -> tuple[list[int], list[str]]:
    positions = list(range(0, len(labels), 1 + (len(labels) - 1) // _MAX_TICKS))
    return positions, [truncate_label(labels[position]) for position in positions]


def _plot_heat_map(levels: pd.DataFrame, title: str) -> LazyFigure:
    x_ticks, y_ticks = _list_ticks(levels.columns), _list_ticks(levels.index)
    bottom = measure_label_width(x_ticks[1]) - 0.2
    limits = 0, max(0.1, float(np.ceil(10 * levels.max().max()) / 10))

    def draw_figure(figure: Figure) -> None:
        axes = add_axes(figure, left=measure_label_width(y_ticks[1]), right=0.85, bottom=bottom)
        axes.set_facecolor(LIGHT_GRAY)
        colormap = build_colormap(SEQUENTIAL_COLORS)
        image = axes.imshow(levels, colormap, aspect="auto", vmin=limits[0], vmax=limits[1])
        axes.set_xticks(*x_ticks, rotation=90, fontsize=7)
        axes.set_yticks(*y_ticks, fontsize=7)
        add_color_bar(figure, image, title)

    def build_specification() -> interactive.Specification:
        return interactive.build_heatmap(levels, SEQUENTIAL_COLORS, limits, x_ticks, y_ticks, title)

    height = bottom + max(1.2, 0.3 + 0.13 * len(y_ticks[0]))
    return LazyFigure(draw_figure, height, wide=True, interactive=build_specification)


def _plot_time_course(
    levels: pd.DataFrame, design: pd.DataFrame, palette: Palette, time_label: str, title: str
) -> LazyFigure:
    def draw_figure(figure: Figure) -> None:
        legend = palette.build_legend(list(design.index), WIDE)
        width = WIDE / levels.shape[1]
        for index, (amplicon, values) in enumerate(levels.loc[design.index].items()):
            left, right = index * width + 0.65, WIDE - (index + 1) * width + 0.15
            x_label = f"{truncate_label(time_label)} ({truncate_label(str(amplicon))})"
            axes = add_axes(figure, x_label, title, left=left, right=right, top=legend.height)
            axes.scatter(design["time"], values, 14, palette.get_colors(list(design.index)), lw=0)
            for group, rows in design.assign(level=values).groupby("group"):
                means = rows.groupby("time")["level"].mean()
                axes.plot(means.index, means, color=palette.get_group_color(str(group)))
            axes.set_ylim(bottom=0)
            if index == 0:
                legend.draw_legend(axes)

    return LazyFigure(draw_figure, 3.0, wide=True)
