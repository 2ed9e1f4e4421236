"""Options of the simulated enrichment study."""

from dataclasses import dataclass
from typing import Literal

from methquant.settings.base import Settings, declare_option


@dataclass(frozen=True, kw_only=True)
class MedipSettings(Settings):
    seed: int = declare_option(1, "Seed", "The same seed gives the same study.", low=0)
    genome_size: int = declare_option(
        4_000_000, "Genome size", "Bases in all contigs together.", low=50_000, high=2 * 10**10
    )
    contigs: int = declare_option(
        4, "Contigs", "Number of contigs. Of three or more, the last is chrX.", low=1, high=1000
    )
    patients: int = declare_option(3, "Patients", "Each gives a normal and a tumour sample.", low=1)
    fragments: int = declare_option(
        60_000, "Fragments", "Mean number of fragments in an enriched library.", low=100
    )
    input_fragments: int = declare_option(
        20_000, "Input fragments", "Fragments in each input library; 0 for none.", low=0
    )
    capture: Literal["antibody", "mbd"] = declare_option(
        "antibody", "Capture", "An antibody binds one methylated CpG; MBD needs several."
    )
    window: int = declare_option(250, "Window", "Width of the windows of the truth table.", low=10)
    dmr_share: float = declare_option(
        0.04, "DMR fraction", "Fraction of the genome in planted DMRs.", low=0, high=0.5
    )
    blocks: int = declare_option(0, "Blocks", "Large hypomethylated blocks in the tumours.", low=0)
    focal_gains: int = declare_option(
        0,
        "Focal hypermethylation",
        "Unmethylated CpG islands of which a part is hypermethylated in most tumours, to a "
        "different level in each.",
        low=0,
    )
    global_shift: float = declare_option(
        0.0, "Global shift", "Added to every logit of methylation in the tumours."
    )
    variation: float = declare_option(
        0.3, "Variation", "SD of logits between patients, and between samples.", low=0
    )
    no_cnv: bool = declare_option(False, "No CNV", "Leave every tumour's copy number neutral.")
    sssi: bool = declare_option(False, "SssI control", "Add a fully methylated sample.")
