"""Figures in one style, with fixed margins: a layout pass would cost more than the drawing."""

import io
import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from methquant.results.colors import GRAY

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.colors import Colormap
    from matplotlib.figure import Figure
    from matplotlib.image import AxesImage

WIDE, NARROW = 9.6, 4.8  # Inches.
TEXT_COLOR, LIGHT_GRAY, ACCENT_COLOR = "#1d2733", "#e6eaee", "#1f5f8b"
# Colour scales as evenly spaced stops, for both matplotlib and Plotly.
DIVERGING_COLORS = ("#053061", "#4393c3", "#f7f7f7", "#d6604d", "#67001f")
SEQUENTIAL_COLORS = ("#440154", "#3b528b", "#21918c", "#5ec962", "#fde725")
MAX_LABEL_LENGTH = 26

_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.color": TEXT_COLOR,
    "text.parse_math": False,  # A name may hold dollar signs.
    "axes.edgecolor": GRAY,
    "axes.labelcolor": TEXT_COLOR,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9,
    "axes.titley": 1.0,
    "axes.formatter.useoffset": False,
    "xtick.color": GRAY,
    "ytick.color": GRAY,
    "xtick.labelcolor": TEXT_COLOR,
    "ytick.labelcolor": TEXT_COLOR,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "legend.handlelength": 1.4,
    "legend.columnspacing": 1.2,
    "lines.linewidth": 1.3,
    "image.interpolation": "none",
    "svg.fonttype": "none",
    "svg.hashsalt": "methquant",
    "pdf.fonttype": 42,
}
_METADATA_WITHOUT_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


@contextmanager
def _apply_style() -> Iterator[None]:
    # Without a home directory, matplotlib logs that it keeps its cache in a temporary one.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    import matplotlib

    with matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        matplotlib.rcParams.update(_STYLE)
        yield


@dataclass(frozen=True)
class LazyFigure:
    """A figure that is drawn when it is first needed. `height` is in inches.

    `interactive` returns the Plotly specification that replaces it in a browser.
    """

    draw: Callable[[Figure], object]
    height: float = 3.3
    wide: bool = False
    interactive: Callable[[], dict[str, Any]] | None = None

    @property
    def width(self) -> float:
        return WIDE if self.wide else NARROW

    @cached_property
    def _figure(self) -> Figure:
        with _apply_style():
            from matplotlib.figure import Figure

            figure = Figure((self.width, self.height))
            self.draw(figure)
        return figure

    @cached_property
    def _rendered(self) -> dict[str, bytes]:
        return {}

    def render_image(self, file_format: str) -> bytes:
        """Return the figure as an svg, png or pdf file."""
        if file_format not in self._rendered:
            content = io.BytesIO()
            with _apply_style():
                self._figure.savefig(
                    content,
                    format=file_format,
                    dpi=170,
                    metadata=_METADATA_WITHOUT_DATE[file_format],
                )
            self._rendered[file_format] = content.getvalue()
        return self._rendered[file_format]


def add_axes(
    figure: Figure,
    x: str = "",
    y: str = "",
    *,
    left: float = 0.7,
    right: float = 0.15,
    bottom: float = 0.5,
    top: float = 0.15,
) -> Axes:
    """Add axes with these labels, and these distances in inches from the figure's edges."""
    width, height = figure.get_size_inches()
    size = (width - left - right) / width, (height - bottom - top) / height
    axes = figure.add_axes((left / width, bottom / height, *size))
    axes.locator_params(nbins=5)
    # Fixed label coordinates avoid measuring the tick labels.
    axes.set_xlabel(x)
    axes.xaxis.set_label_coords(0.5, -0.27 / (size[1] * height))
    axes.set_ylabel(y)
    axes.yaxis.set_label_coords(-0.5 / (size[0] * width), 0.5)
    return axes


def build_colormap(colors: Sequence[str]) -> Colormap:
    from matplotlib.colors import LinearSegmentedColormap

    return LinearSegmentedColormap.from_list("", list(colors))


def add_color_bar(
    figure: Figure, image: AxesImage, label: str, *, right: float = 0.72, top: float = 0.15
) -> None:
    """Add the colour scale of `image`, with its top left corner these inches from the edges."""
    width, height = figure.get_size_inches()
    length = min(1.5, height - top - 0.45)
    box = 1 - right / width, 1 - (length + top) / height, 0.1 / width, length / height
    low, high = image.get_clim()
    color_bar = figure.colorbar(image, figure.add_axes(box), ticks=[low, (low + high) / 2, high])
    color_bar.set_label(label, fontsize=8)
    color_bar.outline.set_visible(False)


def truncate_label(name: str, max_length: int = MAX_LABEL_LENGTH) -> str:
    """Truncate in the middle, since names tend to differ at their ends."""
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    return (
        name
        if len(name) <= max_length
        else name[: max_length // 2] + "…" + name[-((max_length - 1) // 2) :]
    )


def measure_label_width(labels: Sequence[str]) -> float:
    """Return the inches that the longest of these tick labels may need."""
    return 0.25 + 0.068 * max(map(len, labels), default=0)


class Legend:
    """A legend above the axes, in as many rows as its names need. `colors` is by name."""

    def __init__(self, colors: dict[str, str], width: float = NARROW) -> None:
        self._colors = colors
        self._labels = [truncate_label(name) for name in colors]
        self._columns = max(
            1, int((width - 0.6) / (measure_label_width(self._labels) * 0.9 + 0.12))
        )
        self.height = 0.15 + 0.18 * -(-len(colors) // self._columns)

    def draw_legend(self, axes: Axes, offset: float = 0) -> None:
        from matplotlib.lines import Line2D

        if self._colors:
            handles = [Line2D([], [], color=color, lw=4) for color in self._colors.values()]
            axes.legend(
                handles,
                self._labels,
                loc="lower left",
                bbox_to_anchor=(0, 1 + offset),
                ncols=self._columns,
                borderaxespad=0.1,
            )
