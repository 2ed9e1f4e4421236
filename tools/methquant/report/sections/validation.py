"""The report's sections on the output of `methquant compare`."""

from collections.abc import Iterator

import pandas as pd

from methquant.report.document import (
    Block,
    Cell,
    Section,
    Table,
    TableColumn,
    Text,
    format_count,
    format_number,
)
from methquant.results.result_set import Results

_LISTED_GENES = 15
_MIN_VARIABLE_RANGE = 0.2  # The range of levels from which a promoter counts as variable.


def build_validation_sections(results: Results) -> list[Section]:
    profiles = results.profiles
    calibrated = profiles is not None and profiles.metadata["calibration"] == "bisulfite"
    agreement = [
        _build_agreement_table(table, calibrated) for table in results.tables.get("agreement", [])
    ]
    expression = [
        block
        for table in results.tables.get("expression", [])
        for block in _build_expression_blocks(table)
    ]
    return [Section("Bisulfite data", agreement), Section("Gene expression", expression)]


def _build_agreement_table(table: pd.DataFrame, calibrated: bool) -> Table:
    columns = [
        TableColumn("Sample", False),
        TableColumn("Windows", description="Windows with a level and with enough bisulfite calls."),
        TableColumn("Spearman", description="Rank correlation between the two measurements."),
        TableColumn("RMSE", description="Their typical difference, on the scale from 0 to 1."),
    ]
    rows = [
        [
            Cell(
                row["sample"]
                if row["measure"] == "level"
                else f"{row['sample']} minus {row['reference_sample']}"
            ),
            Cell(format_number(row["windows"], ",.0f")),
            *(Cell(format_number(row[score], ".2f")) for score in ("spearman", "rmse")),
        ]
        for row in table.to_dict("records")
    ]
    note = "Bisulfite data calibrated these levels, so the RMSE is no independent check."
    return Table("Agreement with bisulfite data", columns, rows, note if calibrated else "")


def _build_expression_blocks(table: pd.DataFrame) -> Iterator[Block]:
    tested = table[table["spearman"].notna()]
    variable = tested[tested["beta_range"] >= _MIN_VARIABLE_RANGE]
    yield Text(
        f"Of {format_count(len(tested), 'gene')} tested, {len(variable):,} have a promoter whose "
        "level "
        f"ranges over {_MIN_VARIABLE_RANGE:g} or more. Expression falls with methylation in "
        f"{(variable['spearman'] < 0).sum():,} of these."
    )
    titles = {"beta_range": "Range of levels", "spearman": "Spearman", "pvalue": "p", "fdr": "FDR"}
    rows = [
        [Cell(row["gene"]), *(Cell(format_number(row[column], ".2g")) for column in titles)]
        for row in tested.head(_LISTED_GENES).to_dict("records")
    ]
    if rows:
        columns = [TableColumn("Gene", False), *map(TableColumn, titles.values())]
        yield Table("Genes whose expression follows their promoter most closely", columns, rows)
