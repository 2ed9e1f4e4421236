"""Options of the tests for differential methylation in enrichment data."""

from dataclasses import dataclass

from methquant.core.errors import OptionError
from methquant.settings.base import declare_option
from methquant.settings.calibration import declare_min_evidence
from methquant.settings.design import DesignSettings
from methquant.settings.qsea import declare_chip, declare_published


@dataclass(frozen=True, kw_only=True)
class ComparisonSettings(DesignSettings):
    chip: bool = declare_chip()


@dataclass(frozen=True, kw_only=True)
class DmrSettings(ComparisonSettings):
    published: bool = declare_published()
    min_delta_beta: float = declare_option(
        0.0,
        "Smallest change of a region",
        "Report only regions whose beta value changes by at least this much.",
        low=0,
        high=1,
    )
    min_evidence: float = declare_min_evidence()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.chip and self.min_delta_beta:
            raise OptionError("`min_delta_beta` needs beta values, which `chip` does not give")


@dataclass(frozen=True, kw_only=True)
class BlockSettings(ComparisonSettings):
    block_length: int = declare_option(
        100_000,
        "Shortest block",
        "The minimum length, in bases, of a hypomethylated block. Boundaries are found to a tenth "
        "of it.",
        section="Blocks",
        low=10_000,
        high=10**9,
    )
