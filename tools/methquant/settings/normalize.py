"""Options of normalisation, and the thresholds behind each sample's QC status."""

from dataclasses import dataclass

from methquant.settings.base import Settings, declare_option
from methquant.settings.qsea import declare_chip, declare_pattern, declare_published

_QC = "Quality control"


SUBSET_HELP = (
    "Leave out libraries that have no row in the sample sheet, and list them in the report."
)


@dataclass(frozen=True, kw_only=True)
class QcSettings(Settings):
    min_enrichment: float = declare_option(
        2.0,
        "Lowest enrichment",
        "Warn when a sample's CpG-rich windows have less than this many times the reads of its "
        "CpG-poor ones, and fail it when even its peaks do.",
        section=_QC,
        low=0,
    )
    min_specificity: float = declare_option(
        0.95,
        "Lowest spike-in specificity",
        "Warn when a smaller fraction of the spike-in fragments is methylated.",
        section=_QC,
        low=0,
        high=1,
    )
    min_relh: float = declare_option(
        2.4, "Lowest relH", "Warn below this CpG enrichment (relH).", section=_QC, low=0
    )
    min_goge: float = declare_option(
        1.7, "Lowest GoGe", "Warn below this CpG enrichment (GoGe).", section=_QC, low=0
    )
    min_saturation: float = declare_option(
        0.6,
        "Lowest saturation",
        "Warn when random halves of a library correlate less.",
        section=_QC,
        low=0,
        high=1,
    )
    min_depth: float = declare_option(
        1000.0,
        "Lowest depth",
        "Warn below this many usable fragments per megabase (3 million in a human genome).",
        section=_QC,
        low=0,
    )
    max_duplicates: float = declare_option(
        0.5,
        "Highest duplicate share",
        "Warn when a larger fraction of the fragments are duplicates.",
        section=_QC,
        low=0,
        high=1,
    )
    max_background: float = declare_option(
        0.3,
        "Highest background share",
        "Warn when a larger fraction of the fragments is background.",
        section=_QC,
        low=0,
        high=1,
    )
    min_hyper_stable: float = declare_option(
        0.4,
        "Lowest hyper-stable fraction",
        "Warn when a smaller fraction of the regions of --hyper-stable reads as methylated.",
        section=_QC,
        low=0,
        high=1,
    )
    keep_failed: bool = declare_option(
        False,
        "Keep failed samples",
        "Give levels to samples that fail QC, and test them too.",
        section=_QC,
    )


@dataclass(frozen=True, kw_only=True)
class NormalizeSettings(QcSettings):
    pattern: str = declare_pattern()
    published: bool = declare_published()
    chip: bool = declare_chip()
    sequence_preference: bool = declare_option(
        False,
        "Correct for sequence preference",
        "Correct each window for how readily it is sequenced, as the input libraries show.",
        section="Normalisation",
    )
    background_density: float = declare_option(
        0.01,
        "CpG density of background windows",
        "Windows up to this CpG density measure the background.",
        section="Normalisation",
        low=0,
    )
