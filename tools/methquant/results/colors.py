"""The colours of groups and effects, shared by figures and browser tracks."""

from collections.abc import Iterable

INCREASE_COLOR, DECREASE_COLOR, GRAY = "#c2402f", "#2468a8", "#8b96a3"
# The colours of Okabe and Ito come first: they stay distinct under colour blindness.
CATEGORY_COLORS = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#6a3d9a", "#8c6d31", "#999933",
    "#444444", "#d55e00",
)  # fmt: skip


def assign_colors(categories: Iterable[str]) -> dict[str, str]:
    """Assign `CATEGORY_COLORS` in order of first appearance; further categories are omitted."""
    return dict(zip(dict.fromkeys(categories), CATEGORY_COLORS, strict=False))


def format_rgb(color: str) -> str:
    """Convert `#rrggbb` to the `r,g,b` of BED files and IGV."""
    return ",".join(map(str, bytes.fromhex(color.removeprefix("#"))))
