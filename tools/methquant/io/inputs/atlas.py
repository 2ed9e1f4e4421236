"""An atlas: beta values of cell types in marker regions."""

from pathlib import Path

import pandas as pd

from methquant.io.inputs.feature_matrix import find_value_columns, parse_regions
from methquant.io.tables.reader import CHROM, read_table

# Numeric annotations of wgbs_tools atlases.
_CPG_INDEX_COLUMNS = ("startCpG", "endCpG")


def read_atlas(path: Path | str) -> pd.DataFrame:
    """Return `chrom`, `start`, `end` and a column of beta values per cell type.

    Text columns, such as a marker's name, are ignored. A missing value is NaN.
    """
    table = read_table(Path(path), CHROM)
    regions = parse_regions(table).to_frame()
    excluded = {table.find_column(name) for name in _CPG_INDEX_COLUMNS}
    levels = {
        name: table.parse_numbers(column, 0, 1)
        for name, column in find_value_columns(table).items()
        if column not in excluded
    }
    return regions.join(pd.DataFrame(levels))
