"""Options of every comparison between samples."""

from dataclasses import dataclass
from typing import Any

from methquant.settings.base import Settings, declare_option

MAX_PAIRWISE_GROUPS = 6  # 15 contrasts.


def declare_fdr() -> Any:
    return declare_option(
        0.05,
        "False discovery rate",
        "The expected fraction of calls that are false.",
        low=0,
        high=1,
    )


@dataclass(frozen=True, kw_only=True)
class DesignSettings(Settings):
    design: str = declare_option(
        "~ group",
        "Design formula",
        "Columns of the sample sheet that explain methylation, such as '~ patient + group'.",
    )
    contrast: tuple[str, ...] = declare_option(
        (),
        "Comparison",
        "COLUMN:TESTED:REFERENCE, such as group:Tumor:Normal, or a numeric column such as age. "
        "Two groups need none. For an interaction, join two with *, such as group*hours. "
        f"Required for more than {MAX_PAIRWISE_GROUPS} groups without a control group.",
    )
    fdr: float = declare_fdr()
