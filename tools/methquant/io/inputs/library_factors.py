"""Library factors that were computed elsewhere."""

from pathlib import Path

from methquant.core.names import match_spelling
from methquant.io.inputs.sample_sheet import Sheet
from methquant.io.tables.reader import read_table
from methquant.io.tables.writer import unescape_formula

_SAMPLE = ("sample", "sample_name", "column_1")
_FACTOR = ("library_factor", "factor", "norm_factors")


def read_library_factors(path: Path, sheet: Sheet) -> dict[str, float]:
    """Read a positive factor for each sample of `sheet`."""
    table = read_table(path, expect=[*_SAMPLE, *_FACTOR])
    names, column = table.require_column(*_SAMPLE), table.require_column(*_FACTOR)
    samples = [
        match_spelling(unescape_formula(name), sheet.samples) for name in table.get_text(names)
    ]
    factors = table.parse_numbers(column)
    table.reject_rows(~(factors > 0), column, "is not a positive number")
    table.reject_rows(
        [samples.index(s) != row for row, s in enumerate(samples)], names, "is repeated"
    )
    sheet.require_samples(samples, path)
    return dict(zip(samples, factors.tolist(), strict=True))
