"""Options of `qsea calibrate`."""

from dataclasses import dataclass
from typing import Any, Literal

from methquant.core.errors import OptionError
from methquant.settings.base import Settings, declare_option
from methquant.settings.qsea import declare_chip, declare_published

CalibrationSource = Literal["auto", "blind", "bisulfite", "reference", "sssi", "spikes"]

DEFAULT_MIN_EVIDENCE = 0.1
_REQUIRED_INPUTS = {
    "sssi": "--sssi-sample",
    "reference": "--reference-levels",
    "bisulfite": "bisulfite calls: the sheet's bisulfite_file column, or --bisulfite",
}


def declare_min_evidence() -> Any:
    return declare_option(
        DEFAULT_MIN_EVIDENCE,
        "Lowest evidence of a level",
        "Leave out levels whose evidence is lower: they come from the prior, not from the "
        "sample's reads. 0 keeps all levels.",
        section="Outputs",
        low=0,
        high=1,
    )


@dataclass(frozen=True, kw_only=True)
class EvidenceSettings(Settings):
    min_evidence: float = declare_min_evidence()


@dataclass(frozen=True, kw_only=True)
class CalibrationSettings(Settings):
    published: bool = declare_published()
    chip: bool = declare_chip()
    calibration: CalibrationSource = declare_option(
        "auto",
        "Calibration",
        "What ties reads to absolute levels: the prior alone (blind), bisulfite calls of the same "
        "samples, a table of reference levels, a fully methylated control (sssi), or methylated "
        "and unmethylated spike-ins. auto takes the first that is given of sssi, reference and "
        "bisulfite.",
        section="Calibration",
    )
    sssi_sample: str | None = declare_option(
        None,
        "Fully methylated control",
        "The sample that was treated with SssI. It calibrates the others and joins no test.",
        section="Calibration",
    )
    spike_factor: float | None = declare_option(
        None,
        "Spike-in factor",
        "With --calibration spikes: the genome's enrichment at full methylation over that of the "
        "spike-ins, as logged by an earlier run. By default the most methylated group keeps its "
        "blind scale.",
        section="Calibration",
        low=0,
    )

    def resolve_calibration_source(self, has_bisulfite: bool, has_reference: bool) -> str:
        """`calibration`, with auto resolved. Raises if its data are not given."""
        given = {"sssi": self.sssi_sample, "reference": has_reference, "bisulfite": has_bisulfite}
        if self.calibration == "auto":
            return next((source for source, present in given.items() if present), "blind")
        if not given.get(self.calibration, True):
            raise OptionError(
                f"--calibration {self.calibration} needs {_REQUIRED_INPUTS[self.calibration]}"
            )
        return self.calibration
