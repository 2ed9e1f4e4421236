"""Gene sets from GMT files."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

from methquant.core.errors import InputError
from methquant.io.tables.reader import iter_text_blocks


def read_gene_sets(path: Path | str) -> dict[str, list[str]]:
    """Read a GMT file, plain or gzipped.

    Each line holds a set's name, a description that may be empty, and the set's genes, separated
    by tabs. Lines without genes and lines that start with `#` are skipped.

    Returns
    -------
    dict
        The gene names of each set, by the set's name.
    """
    path = Path(path)
    gene_sets: dict[str, list[str]] = {}
    for line_number, cells in _iter_rows(path):
        genes = [cell for cell in cells[2:] if cell]
        if not genes or cells[0].startswith("#"):
            continue
        location = f"{path}, line {line_number}"
        if not cells[0]:
            raise InputError(f"{location}: the gene set has no name; fill in the first column")
        if gene_sets.setdefault(cells[0], genes) != genes:
            raise InputError(
                f"{location}: an earlier gene set is also named {cells[0]!r}; rename one, or list "
                "all genes of a set on one line"
            )
    if not gene_sets:
        raise InputError(
            f"{path} holds no gene sets; each line of a GMT file needs a name, a description and "
            "the genes, separated by tabs"
        )
    return gene_sets


def _iter_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    try:
        text = b"".join(iter_text_blocks(path)).decode()
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as tab-separated UTF-8") from error
    # Each line is parsed alone, so that an unmatched quote cannot join two sets.
    for line_number, line in enumerate(io.StringIO(text, newline=None), 1):
        cells = next(csv.reader([line], delimiter="\t"))
        if any("\t" in cell for cell in cells):
            raise InputError(f"{path}, line {line_number}: a quote is not closed; remove it")
        yield line_number, [cell.strip() for cell in cells]
