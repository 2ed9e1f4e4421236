"""A table of gene expression: genes by samples, in any unit."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from methquant.core.errors import InputError, format_items
from methquant.features.genes import Genes
from methquant.io.tables.reader import read_table
from methquant.io.tables.writer import unescape_formula

log = logging.getLogger(__name__)


def read_expression(path: Path, samples: Sequence[str], genes: Genes) -> pd.DataFrame:
    """Read the columns of those `samples` that it has, indexed by row in `genes`.

    One column names the genes: by identifier, with or without a version, or by name.
    """
    table = read_table(path, expect=samples)
    columns = table.find_sample_columns(samples, required=False)
    gene_rows: dict[str, int] = {}
    for row, name in [*enumerate(genes.id), *enumerate(genes.name)]:
        gene_rows.setdefault(_normalize_gene_name(name), row)
    others = [column for column in table.columns if column not in columns.values()]
    labels = (
        list(map(unescape_formula, table.get_text(column))) for column in others or table.columns
    )
    names = max(
        labels, key=lambda texts: sum(_normalize_gene_name(text) in gene_rows for text in texts)
    )
    rows = np.array([gene_rows.get(_normalize_gene_name(name), -1) for name in names])
    if (rows < 0).all():
        raise InputError(
            f"{path} names {format_items(names, 3)}, but the genes are like "
            f"{format_items(genes.id, 2)} or {format_items(genes.name, 2)}; use the same names"
        )
    if (rows < 0).any():
        unknown = [name for name, row in zip(names, rows, strict=True) if row < 0]
        log.info(
            "%s: %d genes are not in --genes: %s", path, len(unknown), format_items(unknown, 3)
        )
    if len(repeated := np.flatnonzero(pd.Index(rows).duplicated() & (rows >= 0))):
        row = int(repeated[0])
        table.raise_row_error(
            row, f"gene '{names[row]}' has an earlier row too; keep one row per gene"
        )
    values = {sample: table.parse_numbers(column) for sample, column in columns.items()}
    return pd.DataFrame(values, index=rows).drop(-1, errors="ignore")


def _normalize_gene_name(name: str) -> str:
    return (name.split(".")[0] if name.startswith("ENS") else name).casefold()
