"""The table of each library's rates: `conversion.tsv`, or one like it from any source."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from methquant.io.tables.reader import read_table
from methquant.io.tables.writer import unescape_formula, write_tsv
from methquant.oxbs.chemistry import (
    STATES,
    RateEstimate,
    Rates,
    SampleRates,
    compute_oxidation_rate,
    compute_rate_errors,
)
from methquant.oxbs.estimation.qc import build_conversion_columns
from methquant.oxbs.estimation.sample_chemistry import RateTable
from methquant.oxbs.sequencing.study import ControlCounts
from methquant.settings.assays import CHANNELS


def write_rates(path: Path, rates: Mapping[str, SampleRates], counts: ControlCounts) -> None:
    import pandas as pd

    rows = [
        {"sample": sample, "assay": assay, **build_conversion_columns(estimate.rates)}
        | {"oxidation": compute_oxidation_rate(estimates) if assay == "oxbs" else np.nan}
        | {f"calls_{state}": n for state, n in zip(STATES, counts[sample][assay][1], strict=True)}
        for sample, estimates in rates.items()
        for assay, estimate in estimates.items()
    ]
    write_tsv(path, pd.DataFrame(rows))


def read_rates(paths: Sequence[Path]) -> RateTable:
    """Read at least one table. A missing rate is NaN, and one without its `calls_` column exact."""
    rates: dict[str, dict[str, RateEstimate]] = {}
    for path in paths:
        table = read_table(path, expect=["sample", "assay"])
        samples = table.get_text(table.require_column("sample", "sample_name"))
        column = table.require_column("assay")
        assays = [assay.lower() for assay in table.get_text(column)]
        table.reject_rows(
            ~np.isin(assays, [*CHANNELS]), column, f"is none of {', '.join(CHANNELS)}"
        )
        values, calls = np.full((2, len(table), len(STATES)), np.nan)
        for index, state in enumerate(STATES):
            column = table.require_column(f"conversion_{state}")
            values[:, index] = 1 - table.parse_numbers(column, 0, 1)
            if calls_column := table.find_column(f"calls_{state}"):
                calls[:, index] = table.parse_numbers(calls_column, 0)
        errors = compute_rate_errors(values, np.where(calls > 0, calls, np.nan))
        for row, (sample, assay) in enumerate(
            zip(map(unescape_formula, samples), assays, strict=True)
        ):
            if assay in rates.setdefault(sample, {}):
                problem = f"the {assay} rates of '{sample}' are given twice; keep one row"
                table.raise_row_error(row, problem)
            rates[sample][assay] = RateEstimate(
                *(Rates(*v[row].tolist()) for v in (values, errors))
            )
    return RateTable(rates, paths[0])
