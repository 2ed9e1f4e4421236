"""QC checks of a sample's chemistry, coverage and global levels."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from methquant.core.errors import InputError
from methquant.oxbs.chemistry import STATES, Rates, SampleRates, compute_oxidation_rate
from methquant.oxbs.estimation.sample_statistics import SampleStatistics
from methquant.oxbs.findings import Finding, check_threshold
from methquant.settings.assays import CHANNELS, NANOPORE_CHANNELS, TAPS_ASSAYS

MAX_OVER_CONVERSION, MIN_OXIDATION = 0.05, 0.9
MIN_DEPTH, MIN_OVERLAP = 10, 0.5
# Fewer sites may be a targeted assay, whose mean level says little about the chemistry.
MIN_GLOBAL_SITES = 200
_MAX_MEAN_BETA_READS, _MAX_MEAN_BETA_ARRAYS = 0.97, 0.85
_MIN_COPY_SITES = 10
_MAX_GLOBAL_5HMC = 0.6
# Real replicate arrays reach 0.3 of the others' median 5hmC.
_MIN_RELATIVE_5HMC, _MIN_PEER_5HMC = 0.2, 0.01
_FAILED_RELATIVE_5HMC = 0.05
# Libraries differ by up to 0.01 in conversion alone, and arrays in their background too, so a
# smaller reversal only warns.
_MAX_REVERSAL_READS, _MAX_REVERSAL_ARRAYS = 0.01, 0.02
_MIN_UNSWAPPED_OXIDATION = -0.5

type SummaryRow = Mapping[str, Any]


def build_conversion_columns(rates: Rates) -> dict[str, float]:
    """Return the fraction of each state that reads as T, which is how laboratories state rates."""
    return {f"conversion_{state}": 1 - rate for state, rate in zip(STATES, rates, strict=True)}


def raise_if_controls_swapped(sample: str, measured: SampleRates) -> None:
    if compute_oxidation_rate(measured) < _MIN_UNSWAPPED_OXIDATION:
        evidence = "the 5hmC control reads as C more often in oxbs"
        raise _make_swap_error(sample, "bs", "oxbs", evidence)


def raise_if_copied(sample: str, statistics: SampleStatistics) -> None:
    """Arrays, and libraries of few sites, get the QC status `fail` instead."""
    if not statistics.is_array and statistics.has_copy(MIN_GLOBAL_SITES):
        raise InputError(
            f"two libraries of '{sample}' are the same: their calls are equal at every site; give "
            "each assay its own library"
        )


def raise_if_sites_swapped(
    sample: str, statistics: SampleStatistics, measured: SampleRates
) -> None:
    """An oxidised 5hmC control confirms the labels, whatever the sites show."""
    assay, excess = statistics.find_reversal()
    threshold = _MAX_REVERSAL_ARRAYS if statistics.is_array else _MAX_REVERSAL_READS
    if excess > threshold and not compute_oxidation_rate(measured) > 0.5:
        first = statistics.chemistry.assays[0]
        hint = "if they are TAPS data, use the assays taps and tapsb; otherwise "
        if first in TAPS_ASSAYS or assay in TAPS_ASSAYS:
            hint = "if T is counted as methylated, give --taps-calls modified; otherwise "
        evidence = _describe_reversal(first, assay, excess)
        raise _make_swap_error(sample, first, assay, evidence, "" if statistics.is_array else hint)


def _make_swap_error(
    sample: str, first: str, second: str, evidence: str, hint: str = ""
) -> InputError:
    return InputError(
        f"the {first} and {second} data of '{sample}' look swapped; {hint}swap them back, or "
        f"give --allow-swapped ({evidence})"
    )


def _describe_reversal(first: str, assay: str, excess: float) -> str:
    signal = "modification" if first in TAPS_ASSAYS or assay in TAPS_ASSAYS else "C"
    return f"{assay} reads {100 * excess:.1f} points more {signal} than {first}"


def check_rates(measured: SampleRates) -> Iterator[Finding]:
    """Check the measured rates: of the first state that each assay converts, and protects."""
    for assay, estimate in measured.items():
        channel, conversion = CHANNELS[assay], 1 - np.array(estimate.rates)
        converted, protected = channel.ideal_rates.index(0), channel.ideal_rates.index(1)
        yield from check_threshold(
            f"{assay} conversion",
            conversion[converted],
            minimum=channel.min_conversion,
        )
        if STATES[protected] != "5hmc":  # Synthetic 5hmC is seldom pure.
            yield from check_threshold(
                f"{assay} over-conversion",
                conversion[protected],
                maximum=MAX_OVER_CONVERSION,
            )
    oxidation = float(np.maximum(compute_oxidation_rate(measured), 0))
    yield from check_threshold("oxidation", oxidation, minimum=MIN_OXIDATION)


def check_libraries(row: SummaryRow, statistics: SampleStatistics) -> Iterator[Finding]:
    """Check that the libraries differ as their assays should, and their coverage."""
    assays = statistics.chemistry.assays
    if statistics.has_copy(_MIN_COPY_SITES):
        yield Finding("fail", "two of its libraries are equal at every site: is one a copy?")
    assay, excess = statistics.find_reversal()
    if excess:
        yield Finding("warn", _describe_reversal(assays[0], assay, excess))
    if statistics.is_array:
        return
    if row["overlap"] < MIN_OVERLAP:
        reason = f"the libraries share only {row['overlap']:.0%} of their sites"
        yield Finding("warn", reason)
    for assay in assays:
        if (depth := row[f"{assay}_depth"]) < MIN_DEPTH:
            text = f"{min(depth, MIN_DEPTH - 0.1):.1f} is below {MIN_DEPTH}"
            yield Finding("warn", f"{assay} depth {text}: pool sites")


def check_global_levels(
    row: SummaryRow, statistics: SampleStatistics, measured: SampleRates
) -> Iterator[Finding]:
    """Check for levels that a genome does not have, unless controls confirm the chemistry.

    With few sites, which may all be methylated, these findings only warn.
    """
    is_genome_wide = row["sites"] >= MIN_GLOBAL_SITES
    threshold = _MAX_MEAN_BETA_ARRAYS if statistics.is_array else _MAX_MEAN_BETA_READS
    for assay in statistics.chemistry.assays:
        if assay in ("caps", *NANOPORE_CHANNELS):
            continue
        converted = CHANNELS[assay].ideal_rates.index(0)
        is_confirmed = assay in measured and measured[assay].rates[converted] < 0.5
        if row[f"{assay}_beta"] > threshold and not is_confirmed:
            yield Finding(
                "fail" if is_genome_wide and assay not in TAPS_ASSAYS else "warn",
                f"{assay} reads {row[f'{assay}_beta']:.1%} C: the DNA looks unconverted",
            )
    if row["mean_5hmc"] > _MAX_GLOBAL_5HMC and is_genome_wide:
        reason = f"global 5hmC of {row['mean_5hmc']:.0%} is implausible: check the assay labels"
        if set(statistics.chemistry.assays) & set(TAPS_ASSAYS):
            reason += " and --taps-calls"
        yield Finding("warn", reason)


def check_relative_5hmc(row: SummaryRow, others: Sequence[SummaryRow]) -> Iterator[Finding]:
    """Check global 5hmC against the rest of the sample's group, or else of the cohort."""
    others = [other for other in others if not np.isnan(other["mean_5hmc"])]
    if len(others) < 2 or row["sites"] < MIN_GLOBAL_SITES or not np.isnan(row["oxidation"]):
        return
    replicates = [other for other in others if other.get("group") == row.get("group")]
    median = float(np.median([peer["mean_5hmc"] for peer in replicates or others]))
    is_low = row["mean_5hmc"] < _MIN_RELATIVE_5HMC * median
    if is_low and row["mean_5hmc_upper"] < median / 2 and median >= _MIN_PEER_5HMC:
        is_absent = len(replicates) > 1 and row["mean_5hmc"] < _FAILED_RELATIVE_5HMC * median
        yield Finding(
            "fail" if is_absent else "warn",
            f"global 5hmC is {row['mean_5hmc']:.1%} against {median:.1%} in comparable samples: "
            "oxidation may have failed",
        )
