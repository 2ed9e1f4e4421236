"""Options for reading and processing methylation arrays."""

from dataclasses import dataclass
from typing import Literal

from methquant.settings.base import Settings, declare_option

ARRAYS_SECTION = "Arrays"

PairBy = Literal["name", "position"]
IdatCorrection = Literal["noob", "none"]
ProbeTypeCorrection = Literal["none", "rcp"]


@dataclass(frozen=True, kw_only=True)
class ArraySettings(Settings):
    pair_by: PairBy = declare_option(
        "name",
        "Pair BS and oxBS arrays by",
        "How arrays are paired when the sample sheet does not say: by their names, or by the "
        "order of the columns.",
        section=ARRAYS_SECTION,
    )
    detection_p: float = declare_option(
        0.01,
        "Highest detection p-value",
        "A probe with a higher detection p-value is missing in that array; 1 keeps all.",
        section=ARRAYS_SECTION,
        low=0,
        high=1,
    )
    idat_correction: IdatCorrection = declare_option(
        "noob",
        "Correction of IDAT intensities",
        "noob removes the background, as the out-of-band probes show it, and the dye bias.",
        section=ARRAYS_SECTION,
    )
    probe_type_correction: ProbeTypeCorrection = declare_option(
        "none",
        "Correction of type II probes",
        "rcp maps type II beta values to the scale of neighbouring type I probes, with one "
        "mapping for both arrays of a pair. It needs the manifest.",
        section=ARRAYS_SECTION,
    )
    keep_masked: bool = declare_option(
        False,
        "Ignore the manifest's mask",
        "Keep the probes that a mask column of the manifest, such as MASK_general, flags.",
        section=ARRAYS_SECTION,
    )
    collapse_replicates: bool = declare_option(
        False,
        "Collapse replicate probes",
        "Average EPICv2 probes whose IDs differ only in their suffix, under the ID without it.",
        section=ARRAYS_SECTION,
    )
