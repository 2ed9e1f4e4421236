"""A document as one HTML file that loads nothing from a network.

The file is complete without its script. The script, its libraries and its data are all in
attributes, so that a sanitiser that strips tags leaves no source text in the page.
"""

import base64
import importlib.util
import json
from functools import cache
from importlib.resources import files
from pathlib import Path

import jinja2
from isal import igzip

from methquant.io.streams import BINARY_COMPRESSION_LEVEL
from methquant.report.document import STATUS_COLORS, Document
from methquant.report.figures import interactive
from methquant.report.figures.style import LazyFigure

MAX_SIZE = 14_000_000  # Bytes. Region explorers drop their weakest rows to stay below it.
_ROW_FRACTIONS = (1, 0.7, 0.4, 0.2, 0.05, 0)
# The JavaScript libraries, as files of the Python packages that ship them.
_LIBRARY_FILES = {
    "datatables-css": ("itables", "html/dt_bundle.css"),
    "datatables-js": ("itables", "html/dt_bundle.js"),
    "plotly-js": ("plotly", "package_data/plotly.min.js"),
}


def write_html(path: Path | str, document: Document) -> None:
    """Write `document`, from `build_document`, as one offline HTML file."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("methquant.report.render", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["image_url"] = _encode_image
    environment.filters["figure_payload"] = cache(_encode_figure)
    environment.filters["json_payload"] = _encode_json
    environment.filters["block_type"] = lambda block: type(block).__name__
    template = environment.get_template("page.html")
    resources = files("methquant.report.render")
    style_sheet = environment.get_template("page.css").render(status_colors=STATUS_COLORS)
    payloads = {
        name: _encode_payload(_read_package_file(*file)) for name, file in _LIBRARY_FILES.items()
    }
    payloads["plotly-template"] = _encode_json(interactive.TEMPLATE)

    variables = {
        "document": document,
        "payloads": payloads,
        "style_url": _encode_url("text/css", style_sheet.encode()),
        "script_url": _encode_url("text/javascript", (resources / "report.js").read_bytes()),
    }
    for row_fraction in _ROW_FRACTIONS:
        page = template.render(variables, row_fraction=row_fraction).encode()
        if len(page) <= MAX_SIZE:
            break
    Path(path).write_bytes(page)


def _read_package_file(package: str, name: str) -> bytes:
    """Read a file of `package` without the cost of importing it."""
    specification = importlib.util.find_spec(package)
    if specification is None or specification.origin is None:
        raise ModuleNotFoundError(f"the HTML report needs the package {package!r}", name=package)
    return (Path(specification.origin).parent / name).read_bytes()


def _encode_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _encode_image(figure: LazyFigure) -> str:
    return _encode_url("image/svg+xml", figure.render_image("svg"))


def _encode_payload(content: bytes) -> str:
    """Encode `content` for `decodePayload` in report.js."""
    return base64.b64encode(igzip.compress(content, BINARY_COMPRESSION_LEVEL, mtime=0)).decode()


def _encode_json(value: object) -> str:
    return _encode_payload(json.dumps(value, separators=(",", ":"), allow_nan=False).encode())


def _encode_figure(figure: LazyFigure) -> str:
    assert figure.interactive is not None
    specification = figure.interactive()
    height = round(figure.height * interactive.PIXELS_PER_INCH)
    specification.setdefault("layout", {})["height"] = height
    return _encode_json(specification)
