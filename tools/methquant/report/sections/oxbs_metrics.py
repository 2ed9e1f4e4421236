"""The columns of `summary.tsv`, as the report of a 5hmC study shows them."""

import math

from methquant.oxbs.arrays import qc as array_qc
from methquant.oxbs.chemistry import STATES
from methquant.oxbs.estimation import qc
from methquant.report.sections.metrics import Metric
from methquant.settings.assays import CHANNELS

_POOLED = "From all sites pooled, since the mean of their own levels is biased."
_TREATMENT_TITLES = {name: CHANNELS[name].title for name in ("bs", "oxbs")}

LEVEL_METRICS = (
    Metric("mean_5mc", "Mean 5mC", ".1%", _POOLED),
    Metric("mean_5hmc", "Mean 5hmC", ".2%", _POOLED),
    Metric("mean_5hmc_lower", "5hmC from", ".2%", "The lower 95% confidence limit of mean 5hmC."),
    Metric("mean_5hmc_upper", "5hmC to", ".2%", "The upper 95% confidence limit of mean 5hmC."),
    Metric("sites", "Sites", ",.0f", "Sites or probes with data in all of the sample's libraries."),
)
SEQUENCING_METRICS = (
    Metric(
        "overlap",
        "Shared sites",
        ".0%",
        f"Of those in the smaller library. Warns below {qc.MIN_OVERLAP:.0%}.",
        minimum=qc.MIN_OVERLAP,
    ),
    *(
        Metric(
            f"{assay}_depth",
            f"{channel.title} depth",
            ".1f",
            f"Mean calls per site. Warns below {qc.MIN_DEPTH}.",
            minimum=qc.MIN_DEPTH,
        )
        for assay, channel in CHANNELS.items()
    ),
    Metric("with_5hmc", "With 5hmC", ",.0f", "Sites or regions with 5hmC, at an FDR of 5%."),
)
OXIDATION_METRIC = Metric(
    "oxidation",
    "Oxidation",
    ".1%",
    f"The 5hmC control that oxBS converted. Warns below {qc.MIN_OXIDATION:.0%}.",
    minimum=qc.MIN_OXIDATION,
)


def _build_conversion_metric(assay: str, state: int) -> Metric:
    channel, title = CHANNELS[assay], ("C", "5mC", "5hmC")[state]
    description, minimum, maximum = f"{title} that reads as T.", -math.inf, math.inf
    if state == channel.ideal_rates.index(0):
        minimum = channel.min_conversion
        description += f" Warns below {minimum:.0%}."
    elif state == channel.ideal_rates.index(1) and title != "5hmC":
        maximum = qc.MAX_OVER_CONVERSION
    column, heading = f"{assay}_conversion_{STATES[state]}", f"{channel.title}: {title}"
    return Metric(column, heading, ".2%", description, minimum=minimum, maximum=maximum)


CONVERSION_METRICS = tuple(
    _build_conversion_metric(assay, state) for assay in CHANNELS for state in range(len(STATES))
)

# By the title of their figure.
ARRAY_METRICS = {
    "Failed probes": [
        Metric(
            f"{name}_failed_fraction",
            f"{title}: failed probes",
            ".1%",
            "Probes that are missing or fail detection, but for those on Y or absent everywhere.",
            maximum=array_qc.MAX_FAILED_FRACTIONS[0],
        )
        for name, title in _TREATMENT_TITLES.items()
    ],
    "Correlation within pairs": [
        Metric(
            "correlation",
            "Pair correlation",
            ".3f",
            "Pearson's correlation of a sample's BS and oxBS beta values.",
            minimum=array_qc.MIN_CORRELATIONS[0],
        )
    ],
    "Identity within pairs": [
        Metric(
            "snp_mismatch",
            "SNP mismatch",
            ".0%",
            "SNP probes whose genotype differs between a sample's two arrays.",
            maximum=array_qc.MAX_SNP_MISMATCH,
            status="fail",
        )
    ],
    "Conversion controls": [
        Metric(
            f"{name}_conversion_control",
            f"{title}: conversion",
            ".1%",
            "The converted fraction of the bisulfite conversion controls' signal.",
            minimum=array_qc.MIN_CONVERSIONS[0],
        )
        for name, title in _TREATMENT_TITLES.items()
    ],
    "Outliers": [
        Metric(
            "outlier_score",
            "Outlier score",
            ".1f",
            "The distance to the nearest sample, over the cohort's median of that distance.",
            maximum=array_qc.MAX_OUTLIER_SCORE,
        )
    ],
    "X inactivation": [
        Metric(
            "x_inactivation",
            "X inactivation",
            ".0%",
            "The excess of intermediate beta values on X over the autosomes; high in females.",
        )
    ],
}
SEX_METRICS = (
    Metric("bs_sex", "BS: sex", "s", "From the X and Y probes.", expected_column="sex"),
    Metric("oxbs_sex", "oxBS: sex", "s", "From the X and Y probes.", expected_column="bs_sex"),
)
