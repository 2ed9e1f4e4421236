"""The inputs of the commands that present finished results."""

from dataclasses import dataclass
from pathlib import Path

from methquant.cli.framework.shared_options import (
    declare_samples,
)
from methquant.settings.base import Settings, declare_input_file
from methquant.settings.calibration import declare_min_evidence


@dataclass(frozen=True, kw_only=True)
class ResultOptions(Settings):
    result: tuple[Path, ...] = declare_input_file(
        ...,
        "Results",
        "A file that a stage wrote, such as counts, levels, tests or regions, in any order.",
        formats=("parquet", "tabular"),
    )
    samples: Path | None = declare_samples(
        None,
        "Gives the samples their groups and covariates. By default, the groups of the results.",
    )
    min_evidence: float = declare_min_evidence()
