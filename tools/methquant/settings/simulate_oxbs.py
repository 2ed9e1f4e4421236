"""Options of the simulated oxidative bisulfite study."""

from dataclasses import dataclass

from methquant.settings.base import Settings, declare_option


@dataclass(frozen=True, kw_only=True)
class OxbsStudySettings(Settings):
    seed: int = declare_option(1, "Seed", "The same seed gives the same study.", low=0)
    sites: int = declare_option(20_000, "Sites", "CpGs in all contigs together.", low=1, high=10**9)
    contigs: int = declare_option(2, "Contigs", "Number of contigs.", low=1, high=100_000)
    groups: int = declare_option(
        2, "Groups", "1 for controls alone, 2 for treated too.", low=1, high=2
    )
    replicates: int = declare_option(3, "Replicates", "Samples in each group.", low=1)
    depth: float = declare_option(
        30.0, "Depth", "Mean reads per site and library.", low=0.1, high=10**6
    )
    dmr_share: float = declare_option(
        0.04, "DMR fraction", "Fraction of the sites in planted differences.", low=0, high=1
    )
    variation: float = declare_option(0.25, "Variation", "SD of logits between replicates.", low=0)
    conversion: float = declare_option(
        0.995, "Conversion", "Probability that bisulfite converts an unprotected C.", low=0, high=1
    )
    over_conversion: float = declare_option(
        0.02, "Over-conversion", "Probability that it converts a protected one.", low=0, high=1
    )
    oxidation: float = declare_option(
        0.93, "Oxidation", "Probability that a 5hmC is oxidised.", low=0, high=1
    )
    treated_depth: float | None = declare_option(
        None, "Depth of the treated", "In place of --depth for that group.", low=0.1, high=10**6
    )
    treated_oxidation: float | None = declare_option(
        None, "Oxidation of the treated", "In place of --oxidation for that group.", low=0, high=1
    )
    tab: bool = declare_option(False, "TAB-seq", "Add a TAB-seq library to each sample.")
    no_controls: bool = declare_option(False, "No controls", "Leave the spike-in controls out.")
