"""Options of the 5hmC analysis."""

from dataclasses import dataclass
from typing import Any, Literal

from methquant.settings.base import Settings, declare_option
from methquant.settings.design import DesignSettings

Method = Literal["mle", "subtract", "oxybs"]
GlobalMode = Literal["auto", "relative", "absolute"]


SUBSET_HELP = (
    "Leave out data that have no row in the sample sheet. Without this, they stop the stage."
)


def declare_control_purity() -> Any:
    return declare_option(
        1.0,
        "Purity of the 5hmC control",
        "The fraction of the 5hmC control that is 5hmC; the rest is taken as unmodified C.",
        section="Chemistry",
        low=0.5,
        high=1,
    )


def declare_allow_swapped() -> Any:
    return declare_option(
        False,
        "Trust the BS and oxBS labels",
        "Go on even if a sample's BS and oxBS data look swapped or identical.",
        section="Chemistry",
    )


@dataclass(frozen=True, kw_only=True)
class RateSettings(Settings):
    conversion: float = declare_option(
        1.0,
        "Conversion rate",
        "The fraction of unmodified C (in TAPS, of the converted marks) that reads as T, where no "
        "control measures it.",
        section="Chemistry",
        low=0.5,
        high=1,
    )
    over_conversion: float = declare_option(
        0.0,
        "Over-conversion rate",
        "The fraction of 5mC (in TAPS, of unmodified C) that reads as T, where no control "
        "measures it.",
        section="Chemistry",
        low=0,
        high=0.3,
    )
    oxidation: float = declare_option(
        1.0,
        "Oxidation rate",
        "The fraction of 5hmC that is oxidised in oxBS, where no control measures it.",
        section="Chemistry",
        low=0.3,
        high=1,
    )


@dataclass(frozen=True, kw_only=True)
class EstimateSettings(RateSettings):
    control_purity: float = declare_control_purity()
    allow_swapped: bool = declare_allow_swapped()
    method: Method = declare_option(
        "mle",
        "Method",
        "mle is oxBS-MLE; subtract is the plain difference, which may be negative; oxybs is the "
        "likelihood of the OxyBS package.",
    )
    window: int | None = declare_option(
        None,
        "Window",
        "Pool the sites in windows of this many bases, in place of a result for each site.",
        section="Regions",
        low=2,
        high=10**9,
    )


@dataclass(frozen=True, kw_only=True)
class DiffSettings(DesignSettings):
    merge_gap: int = declare_option(
        1000,
        "Gap within a region",
        "The largest distance, in bases, between neighbouring sites or windows of one region.",
        section="Regions",
        low=0,
        high=10**9,
    )
    global_5hmc: GlobalMode = declare_option(
        "auto",
        "Test sites against global 5hmC",
        "relative tests departures from each sample's global 5hmC, which unequal oxidation also "
        "changes; absolute tests plain differences. auto is relative where oxidation is neither "
        "measured nor stated, and there are at least 200 sites.",
    )
