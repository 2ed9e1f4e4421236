"""Which rates apply to each sample of a cohort."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from methquant.core.errors import InputError, format_items
from methquant.oxbs.chemistry import (
    Chemistry,
    RateEstimate,
    SampleRates,
    compute_median_rates,
    compute_oxidation_rate,
)
from methquant.oxbs.findings import Finding
from methquant.settings.oxbs import RateSettings


class RateTable(NamedTuple):
    """Rates that a user supplies, by sample and assay. `source` names them in messages."""

    rates: Mapping[str, SampleRates]
    source: object = "the table of rates"


def merge_rates(
    measured: Mapping[str, SampleRates], table: RateTable, assays: Mapping[str, Sequence[str]]
) -> dict[str, SampleRates]:
    """Return each sample's rates from `table` or, where it has none, from `measured`."""
    if table.rates.keys() - assays.keys():  # A misspelt name must not leave its library without.
        absent = [s for s in assays if set(assays[s]) - table.rates.get(s, {}).keys()]
    else:
        absent = [s for s in assays if s not in table.rates and s not in measured]
    if table.rates and absent:
        raise InputError(
            f"{table.source} lacks rates for {format_items(absent)}; give each library a row, "
            "under the name of its sample"
        )
    merged: dict[str, SampleRates] = {}
    for sample in assays:
        controls = dict(measured.get(sample, {}))
        merged[sample] = controls | {
            assay: estimate.fill_missing(controls.get(assay, RateEstimate()))
            for assay, estimate in table.rates.get(sample, {}).items()
        }
    return merged


def choose_chemistries(
    measured: Mapping[str, SampleRates], assays: Mapping[str, Sequence[str]], stated: RateSettings
) -> tuple[dict[str, Chemistry], dict[str, list[Finding]]]:
    """Return each sample's chemistry, and its QC findings.

    A rate that a sample lacks is the cohort's median, unless any rate is stated: an uncorrected
    sample among corrected ones would differ from them at every site.
    """
    usable = {
        sample: rates
        for sample, rates in measured.items()
        if not compute_oxidation_rate(rates) < 0
        and Chemistry.from_estimates(rates, assays[sample], stated).is_identifiable
    }
    medians = compute_median_rates(list(usable.values()) if stated == RateSettings() else [])
    chemistries, findings = {}, {}
    for sample, names in assays.items():
        if sample not in usable:
            chemistries[sample] = Chemistry.from_rates(assays=names)
            reason = "its controls do not tell 5hmC from 5mC, so it is not corrected"
            findings[sample] = [Finding("fail", reason)]
            continue
        rates = {name: usable[sample].get(name, RateEstimate()) for name in names}
        filled = {n: rates[n].fill_missing(medians.get(n, RateEstimate())) for n in names}
        chemistries[sample] = Chemistry.from_estimates(filled, names, stated)
        findings[sample] = []
        if any(np.any(np.isnan(rates[n].rates) > np.isnan(filled[n].rates)) for n in names):
            reason = "it has too few control calls, and takes the others' median rates"
            findings[sample].append(Finding("warn", reason))
    return chemistries, findings
