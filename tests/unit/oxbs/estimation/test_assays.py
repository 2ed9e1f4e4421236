"""EM-seq, ACE-seq, the TAPS assays and nanopore, against simulated truth."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize

from methquant import InputError
from methquant.oxbs import Chemistry, Rates, estimate_counts

# The probability that C, 5mC and 5hmC are counted.
RATES = {
    "bs": Rates(0.01, 0.97, 0.96),
    "emseq": Rates(0.003, 0.97, 0.99),
    "taps": Rates(0.997, 0.03, 0.1),
    "oxbs": Rates(0.005, 0.97, 0.1),
    "tapsb": Rates(0.997, 0.03, 0.97),
    "ace": Rates(0.003, 0.015, 0.98),
    "caps": Rates(0.993, 0.99, 0.17),
    "nanopore_m": Rates(0.01, 0.93, 0.12),
    "nanopore_h": Rates(0.005, 0.04, 0.85),
}
CHEMISTRY = Chemistry.from_rates(RATES)
BOTH = ["5mc", "5hmc"]
COMBINATIONS = {
    "emseq+ace": BOTH,
    "emseq+oxbs": BOTH,
    "taps+tapsb": BOTH,
    "taps+caps": BOTH,
    "tapsb+caps": BOTH,
    "bs+tapsb": BOTH,
    "bs+emseq+taps+tapsb+ace": BOTH,
    "nanopore": BOTH,
    "tapsb": ["5mc"],
    "ace": ["5hmc"],
    "caps": ["5hmc"],
    "ace+caps": ["5hmc"],
}


def simulate_counts(assays, depth, site_count=10_000):
    rng = np.random.default_rng(depth)
    modified = rng.beta(0.6, 0.5, site_count)
    hmc = modified * rng.beta(2, 6, site_count) * (rng.random(site_count) < 0.6)
    fractions, counts = np.array([1 - modified, modified - hmc, hmc]), {}
    for assay in assays:
        reads = 1 + rng.poisson(depth, site_count)
        if assay == "nanopore":
            mc_rate, hmc_rate = np.array([RATES["nanopore_m"], RATES["nanopore_h"]]) @ fractions
            calls = rng.multinomial(reads, np.transpose([mc_rate, hmc_rate, 0 * mc_rate]))
            counts[assay] = calls[:, 0], calls[:, 1], reads
        else:
            counts[assay] = rng.binomial(reads, RATES[assay] @ fractions), reads
    return pd.DataFrame(fractions[1:].T, columns=BOTH), counts


@pytest.mark.parametrize("depth", [10, 200])
@pytest.mark.parametrize("combination", COMBINATIONS)
def test_levels_are_recovered_with_nominal_coverage(combination, depth):
    truth, counts = simulate_counts(combination.split("+"), depth)
    result = estimate_counts(assays=counts, chemistry=CHEMISTRY)
    for mark in BOTH:
        if mark not in COMBINATIONS[combination]:
            assert result.filter(like=mark).isna().all(axis=None)
            continue
        is_covered = truth[mark].between(result[f"{mark}_lower"], result[f"{mark}_upper"])
        assert min(is_covered.mean(), is_covered[truth[mark] > 0].mean()) >= 0.93
        assert (result[mark] - truth[mark]).abs().mean() < 0.5 / np.sqrt(depth)
    if "5hmc" in COMBINATIONS[combination]:
        assert (result["5hmc_pvalue"][truth["5hmc"] == 0] <= 0.05).mean() <= 0.05
        assert depth < 200 or (result["5hmc_fdr"][truth["5hmc"] > 0.2] <= 0.05).mean() > 0.9


def test_taps_and_nanopore_by_hand():
    taps = estimate_counts(assays={"tapsb": ([50], [100]), "taps": ([30], [100])})
    nanopore = estimate_counts(assays={"nanopore": ([50], [20], [100])})
    for result in (taps, nanopore):
        assert result.loc[0, [*BOTH, "unmodified"]].tolist() == pytest.approx([0.5, 0.2, 0.3])


def test_nanopore_levels_maximise_the_multinomial_likelihood():
    _, counts = simulate_counts(["nanopore"], 10, 25)
    result = estimate_counts(assays=counts, chemistry=CHEMISTRY)[BOTH].to_numpy()
    rates = np.array([RATES["nanopore_m"], RATES["nanopore_h"]])
    rates = np.vstack([rates, 1 - rates.sum(axis=0)])
    for levels, mc, hmc, total in zip(result, *counts["nanopore"], strict=True):

        def compute_loss(x, calls=(mc, hmc, total - mc - hmc)):
            return -np.log(rates @ [1 - x.sum(), *x]) @ calls

        simplex = optimize.LinearConstraint([1, 1], ub=1)
        best = optimize.minimize(
            compute_loss, [0.3, 0.3], bounds=[(0, 1)] * 2, constraints=simplex, tol=1e-12
        )
        assert levels == pytest.approx(best.x, abs=1e-4)


def test_two_libraries_that_measure_the_same_do_not_identify_a_site():
    counts = {"bs": ([8], [10]), "emseq": ([7], [10]), "ace": ([0], [0])}
    assert estimate_counts(assays=counts, chemistry=CHEMISTRY).isna().all(axis=None)


@pytest.mark.parametrize(
    ("assays", "message"),
    [
        ({"emseq": ([1], [2]), "taps": ([1], [2])}, "emseq and taps alone cannot tell"),
        ({"nanopore": ([1], [0], [2]), "bs": ([1], [2])}, "cannot be combined"),
        ({"nanopore": ([1], [2])}, "nanopore needs 3 counts"),
        ({"nanopore": ([2], [1], [2])}, "whole numbers"),
        ({"wgbs": ([1], [2])}, "unknown or repeated keys 'wgbs'"),
        ({}, "no assay is given"),
    ],
)
def test_invalid_combinations_are_rejected(assays, message):
    with pytest.raises(InputError, match=message):
        estimate_counts(assays=assays)
