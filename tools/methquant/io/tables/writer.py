"""Tab-separated results, and names that are safe for files and spreadsheets."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = re.compile(r"'*([=@]|[-+].*[^-+.\deE])", re.DOTALL)


def escape_formula(cell: str) -> str:
    """Prefix `'` to a name that a spreadsheet would run; `unescape_formula` reverses it."""
    return "'" + cell if _FORMULA.match(cell) else cell


def unescape_formula(cell: str) -> str:
    """Undo `escape_formula`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write_tsv(path: Path, frame: pd.DataFrame) -> None:
    """Write a table that fits in memory, without its index. Missing values are `NA`."""
    safe = frame.copy()
    for name, values in frame.items():
        if values.dtype.kind == "O":
            safe[name] = values.map(
                lambda cell: escape_formula(cell) if isinstance(cell, str) else cell
            )
    safe.columns = [escape_formula(str(name)) for name in frame.columns]
    safe.to_csv(path, sep="\t", index=False, na_rep="NA", float_format="%.10g", compression=None)


def make_unique_file_stems(names: Iterable[str]) -> list[str]:
    """Return each name as typed where that is safe for a file, and distinct in any case."""
    stems: dict[str, str] = {}
    for name in names:
        stem = re.sub(r"^[.-]|[^\w.+-]", "_", name).encode()[:160].decode(errors="ignore")
        unique, copy = stem, 1
        while unique.casefold() in stems:
            copy += 1
            unique = f"{stem}_{copy}"
        stems[unique.casefold()] = unique
    return list(stems.values())
