"""Regions and global differences, against simulated truth."""

import numpy as np
import pandas as pd
import pytest

from methquant import oxbs
from methquant.oxbs.differential import batches
from tests.support.oxbs import (
    CONTRAST,
    GAIN,
    SHEET,
    draw_levels,
    find_covered_sites,
    make_calls,
    simulate_study,
)


@pytest.mark.parametrize("hmc_fraction", [0.12, 0], ids=["with 5hmC", "without other 5hmC"])
def test_regions_cover_gains_that_single_sites_miss(hmc_fraction):
    rng = np.random.default_rng(11)
    assays, start, is_changed = simulate_study(rng, 15_000, 15, hmc_fraction=hmc_fraction)
    result = oxbs.compare_groups(SHEET, assays)[CONTRAST]
    assert (result.sites["5hmc_fdr"] <= 0.05).sum() < 0.1 * is_changed.sum()
    for mark, sign in (("5hmc", 1), ("5mc", -1)):
        regions = result.regions[result.regions["mark"] == mark]
        is_covered = find_covered_sites(regions, start).any(axis=0)
        assert is_covered[is_changed].mean() >= 0.8
        assert (~is_changed[is_covered]).mean() <= 0.15
        assert regions["delta_beta"].median() == pytest.approx(sign * GAIN, abs=0.02)
        group_difference = regions["treated_beta"] - regions["control_beta"]
        assert group_difference.median() == pytest.approx(sign * GAIN, abs=0.02)


def test_at_most_one_null_study_in_ten_has_a_region():
    studies = (simulate_study(np.random.default_rng(seed), 4000)[0] for seed in range(20))
    assert sum(len(oxbs.compare_groups(SHEET, s)[CONTRAST].regions) > 0 for s in studies) <= 2


def test_regions_continue_across_batches_and_end_at_gaps(monkeypatch):
    assays, start, is_changed = simulate_study(np.random.default_rng(3), 3000, 1, depth=100)
    first, last = np.flatnonzero(is_changed)[[0, -1]]
    monkeypatch.setattr(batches, "_BATCH_CELLS", 0)
    monkeypatch.setattr(batches, "_MIN_BATCH_ROWS", first + 30)

    def call_regions(**options):
        regions = oxbs.compare_groups(SHEET, assays, **options)[CONTRAST].regions
        return regions.query("mark == '5hmc' and sites > 1")

    (region,) = call_regions().itertuples()
    assert abs(start.searchsorted([region.start, region.end - 1]) - [first, last]).max() <= 2
    for is_inside in find_covered_sites(call_regions(merge_gap=150), start):
        assert np.diff(start[is_inside]).max() <= 151


def test_unequal_oxidation_is_one_global_difference():
    options = {"oxidation": (0.93, 0.75), "depth": 100, "hmc_fraction": 0.25, "variation": 0.05}
    assays, start, is_changed = simulate_study(np.random.default_rng(1), 10_000, 2, **options)
    false_counts = {}
    for mode in ("auto", "absolute"):
        result = oxbs.compare_groups(SHEET, assays, global_5hmc=mode)[CONTRAST]
        is_covered = find_covered_sites(result.regions, start)
        false_counts[mode] = (~(is_covered & is_changed).any(axis=1)).sum()
        assert is_covered.any(axis=0)[is_changed].mean() >= 0.8
    assert false_counts["auto"] <= 1
    assert false_counts["absolute"] > 50
    hmc = result.global_levels.loc["5hmc"]
    assert hmc["ratio"] == pytest.approx(0.75 / 0.93, abs=0.02)
    assert hmc["lower"] < hmc["delta_beta"] < hmc["upper"] < 0
    assert hmc["pvalue"] < 0.001


def test_global_hypomethylation_is_still_found_at_the_sites():
    rng = np.random.default_rng(2)
    modified, fraction = draw_levels(rng, 3000)
    start, reads, assays = 100 * np.arange(3000), np.full(3000, 200), {"bs": {}, "oxbs": {}}
    for sample, is_treated in SHEET["group"].eq("treated").items():
        mc = modified * (1 - fraction) * (0.7 if is_treated else 1)
        for assay, beta in (("bs", mc + modified * fraction), ("oxbs", mc)):
            assays[assay][sample] = make_calls(start, rng.binomial(reads, beta), reads)
    result = oxbs.compare_groups(SHEET, assays)[CONTRAST]
    assert result.global_levels["local_tests"].eq("relative").all()
    assert (result.sites["5mc_fdr"][modified > 0.5] <= 0.05).mean() > 0.95
    assert (result.sites["5hmc_fdr"] <= 0.05).sum() <= 3


@pytest.mark.parametrize("varies", ["oxidation", "5hmC"])
def test_arrays_whose_global_5hmc_varies_keep_the_false_discovery_rate(varies):
    is_changed, proportions, powers = np.arange(5000) % 20 == 0, [], []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        modified, fraction = draw_levels(rng, len(is_changed), 0.25)
        modified[is_changed], fraction[is_changed] = 0.85, 0.2
        bs, ox = pd.DataFrame(), pd.DataFrame()
        for sample, is_treated in SHEET["group"].eq("treated").items():
            gain = 0.15 * is_changed * is_treated
            hmc = (modified * fraction + gain) * rng.lognormal(0, 0.15)
            mc = modified - hmc if varies == "oxidation" else modified * (1 - fraction) - gain
            bs[sample], ox[sample] = rng.normal([mc + hmc, mc], 0.015).clip(0, 1)
        sites = oxbs.find_differences(SHEET, bs=bs, oxbs=ox)[CONTRAST]
        is_called = sites[["5mc_fdr", "5hmc_fdr"]].to_numpy() <= 0.05
        proportions.append(is_called[~is_changed].sum(axis=0) / is_called.sum(axis=0))
        powers.append(is_called[is_changed].mean())
    assert (np.mean(proportions, axis=0) <= 0.05).all()
    assert np.mean(powers) > 0.8


@pytest.mark.parametrize(
    ("site_count", "chemistry", "expected"),
    [
        (1000, None, "relative"),
        (1000, oxbs.Chemistry.from_rates(conversion=0.99), "relative"),
        (1000, oxbs.Chemistry.from_rates(oxidation=0.9), "absolute"),
        (100, None, "absolute"),
    ],
)
def test_a_known_oxidation_or_few_sites_keep_absolute_tests(site_count, chemistry, expected):
    assays = simulate_study(np.random.default_rng(1), site_count)[0]
    chemistries = chemistry and dict.fromkeys(SHEET.index, chemistry)
    result = oxbs.compare_groups(SHEET, assays, chemistry=chemistries)[CONTRAST]
    assert result.global_levels["local_tests"].tolist() == [expected] * 2


def test_5hmc_is_detected_across_replicate_arrays():
    rng = np.random.default_rng(4)
    mc, has_5hmc = rng.uniform(0.05, 0.8, 5000), np.arange(5000) % 4 == 0
    noise = 0.1 * np.sqrt(mc * (1 - mc))[:, None] * rng.normal(0, 0.5, (2, 5000, 4))
    bs, ox = (np.array([mc + 0.1 * has_5hmc, mc])[:, :, None] + noise).clip(0, 1)
    result = oxbs.detect_5hmc(oxbs.PairedArrays(list(map(str, range(5000))), [*"abcd"], bs, ox))
    is_called = result["5hmc_fdr"].to_numpy() <= 0.05
    assert is_called[has_5hmc].mean() > 0.95
    assert (~has_5hmc[is_called]).mean() <= 0.05
    assert result["5hmc"][has_5hmc].mean() == pytest.approx(0.1, abs=0.003)
