"""Pooled levels under uneven depths, and intervals under measured rates."""

import numpy as np
import pandas as pd
import pytest

from methquant import oxbs
from tests.support.oxbs import make_calls

SITE_COUNT, WINDOW_SITES = 50_000, 50
START = 100 * np.arange(SITE_COUNT)


@pytest.mark.parametrize("hmc_fraction", [0, 0.15])
@pytest.mark.parametrize("depth", [8, 30])
@pytest.mark.parametrize("pattern", ["independent", "deeper where unmethylated"])
def test_uneven_depths_neither_create_5hmc_nor_break_intervals(pattern, depth, hmc_fraction):
    rng = np.random.default_rng(1)
    is_unmethylated = np.repeat(rng.random(SITE_COUNT // 10) < 0.3, 10)
    modified = np.where(is_unmethylated, rng.beta(1, 30, SITE_COUNT), rng.beta(12, 2, SITE_COUNT))
    truth = {"5mc": modified * (1 - hmc_fraction), "5hmc": modified * hmc_fraction}
    relative_depths = [np.ones(SITE_COUNT), np.where(is_unmethylated, 1.3, 1)]
    if pattern == "independent":
        relative_depths = rng.gamma(4, 1 / 4, (2, SITE_COUNT))
    totals = 1 + rng.poisson((depth - 1) * np.array(relative_depths))
    counts = zip(rng.binomial(totals, [modified, truth["5mc"]]), totals, strict=True)
    windows = oxbs.estimate_calls(*(make_calls(START, *c) for c in counts), window=5000)
    for mark, levels in truth.items():
        means = pd.Series(levels.reshape(-1, WINDOW_SITES).mean(axis=1))
        coverage = means.between(windows[f"{mark}_lower"], windows[f"{mark}_upper"]).mean()
        assert coverage >= 0.93
        assert coverage < 0.995 or not hmc_fraction
    called_fraction = (windows["5hmc_fdr"] <= 0.05).mean()
    assert called_fraction > 0.7 if hmc_fraction else called_fraction <= 0.005


def test_a_window_of_one_site_equals_that_site():
    rng = np.random.default_rng(2)
    totals = rng.integers(1, 60, (2, 300))
    counts = zip(rng.binomial(totals, [[0.7], [0.5]]), totals, strict=True)
    calls = [make_calls(START[:300], *c) for c in counts]
    sites, windows = oxbs.estimate_calls(*calls), oxbs.estimate_calls(*calls, window=100)
    columns = sites.columns[3:]
    pd.testing.assert_frame_equal(windows[columns], sites[columns], check_dtype=False, atol=1.1e-4)


def test_the_error_of_measured_rates_enters_intervals_and_tests():
    """Controls have 300 calls, and sites 20,000, so that the rates' error dominates."""
    rng = np.random.default_rng(3)
    rates = {"bs": np.array([0.02, 0.96, 0.94]), "oxbs": np.array([0.01, 0.96, 0.15])}
    controls = make_calls(np.arange(3), 0, 0).assign(state=["C", "5mC", "5hmC"])
    fractions, depth = np.array([[0.2, 0.5, 0.3], [0.3, 0.7, 0]]), np.full(2, 20_000)
    results = {"measured": [], "exact": []}
    for _ in range(150):
        libraries = (make_calls(np.arange(3), rng.binomial(300, r), 300) for r in rates.values())
        measured = oxbs.measure_chemistry(*libraries, controls=controls)
        counts = {assay: (rng.binomial(depth, fractions @ r), depth) for assay, r in rates.items()}
        for name, chemistry in (("measured", measured), ("exact", oxbs.Chemistry(measured.rates))):
            marked, unmarked = oxbs.estimate_counts(**counts, chemistry=chemistry).to_dict(
                "records"
            )
            is_covered = marked["5hmc_lower"] <= 0.3 <= marked["5hmc_upper"]
            results[name].append([is_covered, unmarked["5hmc_pvalue"] <= 0.05])
    (coverage, false_rate), (naive_coverage, naive_false_rate) = np.mean(
        [*results.values()], axis=1
    )
    assert 0.93 <= coverage < 1
    assert false_rate <= 0.06
    assert naive_coverage < 0.7
    assert naive_false_rate > 0.15
