"""Levels, coverage, calls and genes along a region of the genome."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from methquant.core.intervals import Intervals
from methquant.features.overlaps import OverlapIndex
from methquant.report.figures.palette import Palette
from methquant.report.figures.region_views import Profile, View
from methquant.report.figures.samples import add_lines
from methquant.report.figures.style import (
    TEXT_COLOR,
    WIDE,
    LazyFigure,
    add_axes,
    truncate_label,
)
from methquant.results.colors import DECREASE_COLOR, INCREASE_COLOR

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from methquant.features.genes import Genes

VALUE_LABELS = {
    "beta": "Beta value",
    "nrpkm": "Coverage (nrpkm)",
    "5mc": "5mC",
    "5hmc": "5hmC",
    "depth": "Depth per library",
}
_MAX_MARKED_LOCI, _GENE_ROWS, _MAX_LABELED_GENES = 30, 4, 40


def plot_regions(
    views: Sequence[View], palette: Palette, genes: Genes | None = None, panel_height: float = 1.3
) -> LazyFigure:
    """Plot a column for each view, with a row of `panel_height` inches for each value."""
    samples = list(dict.fromkeys(s for profile in views[0].profiles for s in profile.samples))
    legend = palette.build_legend(samples, WIDE)
    top, gap = legend.height + 0.35, 0.14
    heights = [panel_height] * len(views[0].profiles) + ([] if genes is None else [1.0])
    total = top + sum(heights) + gap * len(heights) + 0.35

    def draw_figure(figure: Figure) -> None:
        step = (WIDE - 0.55) / len(views)
        for column, view in enumerate(views):
            left, right = 0.75 + column * step, (len(views) - 1 - column) * step + 0.4
            for row, height in enumerate(heights):
                above = top + sum(heights[:row]) + gap * row
                below = total - above - height
                axes = add_axes(figure, left=left, right=right, top=above, bottom=below)
                if row < len(view.profiles):
                    _draw_profile(axes, view.profiles[row], palette, has_label=not column)
                elif genes is not None:
                    _draw_genes(axes, view.span, genes)
                _draw_span(axes, view, 7 // len(views) if row == len(heights) - 1 else 0)
                if not row:
                    axes.set_title(view.title, loc="left", fontsize=8, linespacing=1.3)
        legend.draw_legend(figure.axes[0], offset=0.36 / panel_height)

    return LazyFigure(draw_figure, total, wide=True)


def _draw_profile(axes: Axes, profile: Profile, palette: Palette, *, has_label: bool) -> None:
    if profile.samples:
        add_lines(axes, profile.get_curves(profile.samples), palette, faint=bool(profile.groups))
    marker = "o" if len(profile.positions) <= _MAX_MARKED_LOCI else ""
    if profile.groups:
        for group, (x, y) in profile.get_curves(profile.groups).items():
            axes.plot(x, y, c=palette.get_group_color(group), lw=2, marker=marker, ms=3)
    elif marker:
        for sample, (x, y) in profile.get_curves(profile.samples).items():
            axes.plot(x, y, "o", c=palette.get_colors([sample])[0], ms=3)
    if profile.value in ("beta", "5mc"):
        axes.set_ylim(-0.03, 1.03)
        axes.set_yticks([0, 0.5, 1])
    else:
        axes.set_ylim(min(0, axes.dataLim.y0), max(axes.dataLim.y1 * 1.08, 0.05))
        axes.locator_params("y", nbins=3)
    axes.set_ylabel(VALUE_LABELS[profile.value] if has_label else "")


def _draw_span(axes: Axes, view: View, ticks: int) -> None:
    for color, sign in ((INCREASE_COLOR, 1), (DECREASE_COLOR, -1)):
        if spans := [(a, b - a) for a, b, change in view.calls if change * sign > 0]:
            transform = axes.get_xaxis_transform()
            # With an edge, a call of a single base shows too.
            style: dict[str, Any] = {"color": color, "alpha": 0.11, "lw": 2, "zorder": 0}
            axes.broken_barh(spans, (0, 1), transform=transform, **style)
    axes.set_xlim(view.span.start[0], view.span.end[0])
    if ticks:
        axes.locator_params("x", nbins=ticks, integer=True)
        axes.xaxis.set_major_formatter("{x:,.0f}")
    else:
        axes.set_xticks([])


def _draw_genes(axes: Axes, span: Intervals, genes: Genes) -> None:
    """Draw each gene as a line with its exons. Arrows show the direction of transcription."""
    low, high = int(span.start[0]), int(span.end[0])
    gene_indices = OverlapIndex(genes.intervals).find_pairs(span)[1]
    exon_indices = OverlapIndex(genes.exons).find_pairs(span)[1]
    exons, exon_reverse = genes.exons[exon_indices], genes.exon_reverse[exon_indices]
    row_ends = np.full(_GENE_ROWS, -np.inf)
    for gene in gene_indices:
        start, end = max(low, genes.intervals.start[gene]), genes.intervals.end[gene]
        name = truncate_label(genes.name[gene])
        row = int(np.argmax(row_ends < start) if (row_ends < start).any() else row_ends.argmin())
        row_ends[row] = max(end, start + (high - low) * 0.008 * (len(name) + 3))
        axes.hlines(row, start, end, color=TEXT_COLOR, lw=0.8)
        if len(gene_indices) <= _MAX_LABELED_GENES:
            inside = (exons.start >= genes.intervals.start[gene]) & (exons.end <= end)
            gene_exons = exons[inside & (exon_reverse == genes.reverse[gene])].merge_overlaps()
            boxes = list(zip(gene_exons.start, gene_exons.end - gene_exons.start, strict=True))
            axes.broken_barh(boxes, (row - 0.15, 0.3), fc=TEXT_COLOR)
            label = f"← {name}" if genes.reverse[gene] else f"{name} →"
            axes.text(start, row - 0.22, label, size=7, c=TEXT_COLOR, clip_on=True)
    axes.set(ylim=(_GENE_ROWS - 0.6, -0.8), yticks=[], ylabel="Genes")
