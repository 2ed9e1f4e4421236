"""Simulated BS and oxBS studies in memory, under another model than `simulate oxbs`."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

SHEET = pd.DataFrame({"group": ["control"] * 3 + ["treated"] * 3}, list("abcdef"))
CONTRAST = "treated_vs_control"
GAIN, GAIN_SITES = 0.19, 60


def make_calls(start, methylated, total, chrom="chr1"):
    columns = {"start": start, "end": start + 1, "methylated": methylated, "total": total}
    return pd.DataFrame({"chrom": chrom, **columns})


def draw_levels(rng, site_count, hmc_fraction=0.12):
    """Return the total modification and its 5hmC fraction, in blocks of 25 similar sites."""
    blocks = np.arange(site_count) // 25
    is_island = rng.random(blocks[-1] + 1) < 0.2
    modified = np.where(is_island, -3.2, rng.normal(1.5, 0.6, len(is_island)))[blocks]
    fraction = hmc_fraction * rng.gamma(2, 1 / 2, len(is_island))[blocks]
    return expit(modified + rng.normal(0, 0.4, site_count)), fraction.clip(1e-9, 0.55)


def simulate_study(
    rng, site_count, gain_count=0, *, depth=20, oxidation=(1, 1), variation=0.15, hmc_fraction=0.12
):
    """Return each assay's calls by sample, the site positions, and the mask of changed sites.

    In each gain, the treated samples have `GAIN` more 5hmC and as much less 5mC. Replicates vary
    by `variation` logits at each site, and again in blocks of 40 sites.
    """
    start = np.cumsum(2 + rng.geometric(1 / 100, site_count))
    modified, fraction = draw_levels(rng, site_count, hmc_fraction)
    is_changed = np.zeros(site_count, bool)
    for index in range(gain_count):
        first = index * site_count // gain_count + rng.integers(50, 150)
        is_changed[first : first + GAIN_SITES] = True
    modified[is_changed] = rng.beta(16, 4, is_changed.sum())
    blocks, assays = np.arange(site_count) // 40, {"bs": {}, "oxbs": {}}

    def add_variation(level):
        shift = rng.normal(0, variation, blocks[-1] + 1)[blocks]
        return expit(logit(level) + shift + rng.normal(0, variation, site_count))

    for sample, is_treated in SHEET["group"].eq("treated").items():
        total = add_variation(modified)
        hmc = np.minimum(total * add_variation(fraction) + GAIN * is_changed * is_treated, total)
        for assay, beta in (("bs", total), ("oxbs", total - oxidation[is_treated] * hmc)):
            reads = rng.poisson(depth * rng.gamma(8, 1 / 8, site_count))
            assays[assay][sample] = make_calls(start, rng.binomial(reads, beta), reads)
    return assays, start, is_changed


def find_covered_sites(regions, start):
    """Return regions × sites: whether the site lies in the region."""
    return (regions[["start"]].to_numpy() <= start) & (start < regions[["end"]].to_numpy())
