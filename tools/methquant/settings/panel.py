"""Options of the analysis against a panel of normals."""

from dataclasses import dataclass
from typing import Any

from methquant.settings.base import Settings, declare_input_file, declare_option
from methquant.settings.design import declare_fdr

LIQUID_BIOPSY_SECTION = "Liquid biopsy"


def declare_panel() -> Any:
    return declare_input_file(
        None,
        "Panel of normals",
        "Output of `qsea panel`. Each sample is then analysed alone against it, so that its "
        "results are the same in any batch.",
        formats=("parquet",),
        section=LIQUID_BIOPSY_SECTION,
    )


@dataclass(frozen=True, kw_only=True)
class OutlierSettings(Settings):
    fdr: float = declare_fdr()
    min_outlier_delta: float = declare_option(
        0.1,
        "Smallest difference of an outlier region",
        "The least difference in beta value between a sample and the panel.",
        section=LIQUID_BIOPSY_SECTION,
        low=0,
        high=1,
    )
