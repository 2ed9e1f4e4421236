"""A library's QC metrics, from its counts. docs/reads.md defines each."""

from typing import Any

import numpy as np

from methquant.core.contigs import normalize_contig_name
from methquant.core.typing import Bools, Ints
from methquant.qsea.counting.sequence_content import BaseCounts, SequenceContent
from methquant.qsea.library import CoarseBins

# Every library has all of these, in this order.
STATS = (
    "records", "fragments", "paired", "fragment_length", "fragment_sd", "length_source",
    "duplicates", "duplicate_share", "relh", "goge", "saturation", "estimated_saturation",
    "cpg_coverage", "cpg_free_share", "background_share", "spike_methylated",
    "spike_unmethylated", "spike_specificity", "spike_share", "x_depth", "y_depth",
    "short_fragment_share",
)  # fmt: skip

SINGLE_END_SD = 0.1  # As a fraction of the length, as in the QSEA paper.
# Short fragments have 100 to 150 bases and long ones 151 to 220 (Cristiano et al., Nature 2019).
SIZE_CLASS_EDGES = (100, 150, 220)

_MIN_FREE_POSITIONS = 0.001  # As a fraction of the genome; below it, their rate is too noisy.


def format_filter_counts(filter_counts: dict[str, int]) -> str:
    """List the nonzero counts of dropped records, for a message."""
    return ", ".join(
        f"{count:,} {reason.replace('_', ' ')}"
        for reason, count in filter_counts.items()
        if count and reason != "counted"
    )


def compute_ratio(numerator: float | None, denominator: float | None) -> float | None:
    """Divide, or return None if either is missing or the denominator is 0."""
    return float(numerator / denominator) if denominator and numerator is not None else None


def compute_size_stats(sizes: Ints, extended_count: int, extended_length: int) -> dict[str, Any]:
    """Compute the mean and SD of the length from `sizes`, the fragment count of each length."""
    total, lengths = int(sizes.sum()), np.arange(len(sizes))
    mean = float(sizes @ lengths / total)
    measured_variance = float(sizes @ (lengths - mean) ** 2 / max(1, total - 1))
    assumed_variance = extended_count / total * (SINGLE_END_SD * extended_length) ** 2
    return {"fragment_length": mean, "fragment_sd": (measured_variance + assumed_variance) ** 0.5}


def compute_enrichment_stats(
    content: SequenceContent, fragment_count: int, pattern: str
) -> dict[str, Any]:
    """Compare the sequence under the fragments with that of the genome."""
    covered, genome = content.fragments, content.genome
    free_fraction = int(content.free_fragments.sum()) / fragment_count
    free_positions = float(content.free_positions.sum())
    expected_fraction = compute_ratio(free_positions, int(content.usable.sum())) or 0
    densities = (compute_ratio(counts.sites, counts.bases) for counts in (covered, genome))
    goge = compute_ratio(_compute_observed_expected(covered), _compute_observed_expected(genome))
    return {
        "relh": compute_ratio(*densities),
        "goge": goge if pattern.upper() == "CG" else None,
        "cpg_coverage": compute_ratio(int(content.depths[1:].sum()), genome.sites),
        "cpg_free_share": free_fraction,
        "background_share": min(1.0, free_fraction / expected_fraction)
        if expected_fraction >= _MIN_FREE_POSITIONS
        else None,
    }


def _compute_observed_expected(counts: BaseCounts) -> float | None:
    return compute_ratio(counts.sites * counts.bases, counts.c * counts.g)


def compute_spike_stats(counts: tuple[int, int] | None, fragment_count: int) -> dict[str, Any]:
    """Summarize the spike-in `counts`. `fragment_count` passed the read filters, on any contig."""
    if counts is None:
        return {}
    return {
        "spike_methylated": counts[0],
        "spike_unmethylated": counts[1],
        "spike_specificity": compute_ratio(counts[0], sum(counts)),
        "spike_share": compute_ratio(sum(counts), fragment_count),
    }


def compute_sex_stats(bins: CoarseBins) -> dict[str, Any]:
    """Compute the median depth of the bins of X and of Y, over that of the other bins."""
    names = np.array([normalize_contig_name(contig).upper() for contig in bins.intervals.contigs])
    names, usable = names[bins.intervals.contig], bins.values["usable"]

    def compute_depth(mask: Bools) -> float | None:
        mask &= (usable > 0) & (usable >= usable[mask].max(initial=0) / 2)
        depths = bins.values["fragments"][mask] / usable[mask]
        return float(np.median(depths)) if mask.any() else None

    autosomal = compute_depth((names != "X") & (names != "Y"))
    return {
        f"{name.lower()}_depth": compute_ratio(compute_depth(names == name), autosomal)
        for name in "XY"
    }
