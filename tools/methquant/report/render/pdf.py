"""A document as PDF, for servers that will not show HTML."""

import io
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from reportlab import platypus, rl_config
from reportlab.lib.enums import TA_LEFT, TA_RIGHT
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics, ttfonts
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, Paragraph

from methquant.report.document import (
    STATUS_COLORS,
    Block,
    Chart,
    Document,
    Points,
    RegionExplorer,
    Section,
    Table,
    Text,
)
from methquant.report.figures.style import LIGHT_GRAY, TEXT_COLOR

# The fonts that come with matplotlib cover far more names than the standard PDF fonts do.
_REGULAR, _BOLD = "DejaVuSans", "DejaVuSans-Bold"
_MARGIN = 40
_WIDTH = A4[0] - 2 * _MARGIN - 12  # A frame has 6 points of padding.
_NAVY, _MUTED = "#173f5c", "#566270"
_CELL_SIZE, _CELL_PADDING, _MAX_CELL_WIDTH = 6.5, 3.5, 250
_MAX_EXTRA_WIDTH = 40
_PAGE_ROWS = 50
_STYLES: dict[str, tuple[str, float, str, dict[str, Any]]] = {
    "title": (_BOLD, 18, _NAVY, {}),
    "section": (_BOLD, 13, _NAVY, {"spaceBefore": 14, "spaceAfter": 4, "keepWithNext": True}),
    "heading": (_BOLD, 9, TEXT_COLOR, {"spaceBefore": 8, "spaceAfter": 3}),
    "figure": (_BOLD, 14, _NAVY, {}),
    "text": (_REGULAR, 8.5, TEXT_COLOR, {"spaceAfter": 5}),
    "point": (
        _REGULAR,
        8.5,
        TEXT_COLOR,
        {"spaceAfter": 2, "leftIndent": 14, "bulletFontSize": 8.5},
    ),
    "note": (_REGULAR, 7, _MUTED, {"spaceBefore": 2}),
}


def write_pdf(path: Path | str, document: Document) -> None:
    """Write `document`, from `build_document`, as A4 pages with its static figures."""
    for font in (_REGULAR, _BOLD):
        source = files("matplotlib") / "mpl-data" / "fonts" / "ttf" / f"{font}.ttf"
        pdfmetrics.registerFont(ttfonts.TTFont(font, str(source)))
    rl_config.useA85 = 0  # Images as binary: far quicker, and smaller.
    story = list(_build_header(document))
    for section in _move_long_tables(document.sections):
        min_height = 280 if any(isinstance(block, Chart) for block in section.blocks[:2]) else 80
        story += [platypus.CondPageBreak(min_height), _build_paragraph(section.title, "section")]
        for row in section.arrange_rows():
            story += _build_row(row)

    def draw_footer(canvas: Canvas, _: object) -> None:
        canvas.setFont(_REGULAR, 7)
        canvas.setFillColor(_MUTED)
        canvas.drawString(_MARGIN + 6, _MARGIN / 2, document.title[:100])
        canvas.drawRightString(A4[0] - _MARGIN - 6, _MARGIN / 2, str(canvas.getPageNumber()))

    margins: dict[str, Any] = {f"{s}Margin": _MARGIN for s in ("left", "right", "top", "bottom")}
    pages = platypus.SimpleDocTemplate(
        str(path), pagesize=A4, title=document.title, author="", invariant=True, **margins
    )
    pages.build(story, onFirstPage=draw_footer, onLaterPages=draw_footer)


def _move_long_tables(sections: Sequence[Section]) -> Iterator[Section]:
    """Move tables that span pages to an appendix."""
    appendix = []
    for section in sections:
        blocks = list(section.blocks)
        for index, block in enumerate(blocks):
            if isinstance(block, Table) and len(block.rows) > _PAGE_ROWS:
                appendix.append(block)
                blocks[index] = Text(f"The table “{block.title}” is in the appendix.")
        yield Section(section.title, blocks)
    if appendix:
        yield Section("Appendix", appendix)


def _build_paragraph(text: str, style: str, **changes: Any) -> Paragraph:
    font, size, color, rest = _STYLES[style]
    bullet = changes.pop("bullet", None)
    defaults = {"fontName": font, "fontSize": size, "leading": size * 1.35, "textColor": color}
    settings: dict[str, Any] = defaults | rest | changes
    return Paragraph(escape(text), ParagraphStyle(style, **settings), bullet)


def _build_header(document: Document) -> Iterator[Flowable]:
    yield _build_paragraph(document.title, "title")
    yield _build_paragraph(document.subtitle, "text", textColor=_MUTED)
    text_color, background = STATUS_COLORS.get(document.status or "", (TEXT_COLOR, LIGHT_GRAY))
    box = {"backColor": background, "borderPadding": 7, "leftIndent": 7, "rightIndent": 7}
    yield _build_paragraph(
        document.headline, "heading", textColor=text_color, spaceBefore=14, spaceAfter=14, **box
    )
    if facts := [
        [_build_paragraph(a, "figure"), _build_paragraph(b, "note")] for a, b in document.facts
    ]:
        yield _build_columns(facts, _WIDTH / len(facts))


def _build_columns(columns: Sequence[Sequence[Flowable]], width: float) -> Flowable:
    style = [("VALIGN", (0, 0), (-1, -1), "TOP"), ("LEFTPADDING", (0, 0), (-1, -1), 0)]
    return platypus.Table([list(columns)], width, style=style, hAlign="LEFT", spaceBefore=6)


def _build_row(row: Sequence[Block]) -> Iterator[Flowable]:
    block = row[0].table if isinstance(row[0], RegionExplorer) else row[0]
    if isinstance(block, Text):
        yield _build_paragraph(block.text, "text")
    elif isinstance(block, Points):
        yield from (_build_paragraph(item, "point", bullet="•") for item in block.items)
    elif isinstance(block, Table):
        yield from (
            platypus.CondPageBreak(70),
            _build_paragraph(block.title, "heading"),
            _build_table(block),
        )
        descriptions = [f"{column.title}: {column.description}" for column in block.glossary]
        yield from (
            _build_paragraph(note, "note") for note in (block.note, " ".join(descriptions)) if note
        )
    else:
        width = _WIDTH if block.figure.wide else _WIDTH / 2
        yield _build_columns(
            [_build_chart(c, width - 6) for c in row if isinstance(c, Chart)], width
        )


def _build_chart(chart: Chart, width: float) -> list[Flowable]:
    height = width * chart.figure.height / chart.figure.width
    image = platypus.Image(io.BytesIO(chart.figure.render_image("png")), width, height)
    return [
        _build_paragraph(chart.title, "heading"),
        image,
        _build_paragraph(chart.caption, "note"),
    ]


def _build_table(table: Table) -> Flowable:
    widths = _compute_column_widths(table)
    style: list[Any] = [
        ("FONT", (0, 0), (-1, -1), _REGULAR, _CELL_SIZE),
        ("BACKGROUND", (0, 0), (-1, 0), "#eef2f5"),
        ("LINEBELOW", (0, 0), (-1, -1), 0.4, LIGHT_GRAY),
        ("VALIGN", (0, 0), (-1, -1), "MIDDLE"),
        *((f"{side}PADDING", (0, 0), (-1, -1), _CELL_PADDING) for side in ("LEFT", "RIGHT")),
    ]

    def wrap_text(text: str, column: int, **changes: Any) -> Paragraph:
        alignment = TA_RIGHT if table.columns[column].numeric else TA_LEFT
        sizes = {"fontSize": _CELL_SIZE, "leading": 8, "alignment": alignment}
        return _build_paragraph(text, "text", **sizes, **changes)

    rows: list[list[Any]] = [[wrap_text(c.title, x) for x, c in enumerate(table.columns)]]
    for y, cells in enumerate(table.rows, 1):
        # A plain string is many times quicker to set than a paragraph.
        fits = [
            _measure_text(cell.text) <= width for cell, width in zip(cells, widths, strict=True)
        ]
        rows.append([c.text if fits[x] else wrap_text(c.text, x) for x, c in enumerate(cells)])
        for x, cell in enumerate(cells):
            if cell.status:
                text_color, background = STATUS_COLORS[cell.status]
                style += [
                    ("TEXTCOLOR", (x, y), (x, y), text_color),
                    ("BACKGROUND", (x, y), (x, y), background),
                ]
    style += [("ALIGN", (x, 0), (x, -1), "RIGHT") for x, c in enumerate(table.columns) if c.numeric]
    return platypus.LongTable(rows, widths, style=style, hAlign="LEFT", repeatRows=1, splitInRow=1)


def _measure_text(text: str) -> float:
    return pdfmetrics.stringWidth(text, _REGULAR, _CELL_SIZE) + 2 * _CELL_PADDING + 1


def _compute_column_widths(table: Table) -> list[float]:
    """Fit the columns to the page width; if they exceed it, the widest are wrapped."""
    widths = [
        min(
            _MAX_CELL_WIDTH,
            max(map(_measure_text, [*column.title.split(), *(r[x].text for r in table.rows)])),
        )
        for x, column in enumerate(table.columns)
    ]
    limit = max(widths)
    while sum(min(width, limit) for width in widths) > _WIDTH:
        limit *= 0.97
    extra_width = min(
        _MAX_EXTRA_WIDTH, (_WIDTH - sum(min(width, limit) for width in widths)) / len(widths)
    )
    return [min(width, limit) + extra_width for width in widths]
