from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.special import expit

from methquant import io, qsea
from methquant.core.errors import InputError, OptionError
from methquant.settings.normalize import NormalizeSettings
from tests.support.liquid_biopsy import (
    analyze_samples,
    build_panel,
    count_leave_one_out_outliers,
    find_outliers,
    make_study,
    read_counts,
)


def compute_rmse(estimate, truth):
    return np.sqrt(np.nanmean((estimate - truth) ** 2))


@pytest.fixture(scope="module")
def islands():
    """Six normals and `case`, which alone methylates every eighth island; and the true levels."""
    rng, size = np.random.default_rng(3), 16_000
    is_island, island = np.arange(size) % 60 < 4, np.arange(size) // 60
    density = np.where(is_island, rng.uniform(10, 22, size), rng.gamma(1.5, 1.5, size))
    density[~is_island & (rng.random(size) < 0.04)] = 0
    noise = lfilter([0.6], [1, -0.8], rng.normal(size=size))
    normal = expit(np.where(is_island & (island % 4 > 0), -3.3 + 0.6 * noise, 1.9 + noise))
    is_changed = is_island & (island % 8 == 1)
    truth = pd.DataFrame({"normal": normal, "case": np.where(is_changed, 0.9, normal)})
    start = 250 * np.arange(size)
    counts = pd.DataFrame({"chrom": "chr1", "start": start, "end": start + 250})
    counts["cpg_density"] = density
    efficiency = rng.gamma(20, 0.05, size)
    for sample in ["case", *(f"n{index}" for index in range(6))]:
        methylated = density * truth["case" if sample == "case" else "normal"]
        mean = efficiency * (0.02 + methylated / (methylated + 10))
        counts[sample] = rng.poisson(4 * mean / mean.mean() * rng.gamma(200, 1 / 200, size))
    return counts, truth.assign(is_changed=is_changed)


@pytest.fixture(scope="module")
def panel(islands):
    return build_panel(islands[0], [f"n{index}" for index in range(5)])


@pytest.fixture(scope="module")
def analyzed(islands, panel):
    return analyze_samples(islands[0], ["case", "n5"], panel)


def test_panel_lowers_the_simulated_error(islands, analyzed):
    counts, truth = islands
    alone = analyze_samples(counts, ["case", "n5"], None)[1]
    for column, level in (("n5_beta", truth["normal"]), ("case_beta", truth["case"])):
        assert compute_rmse(analyzed[1][column], level) < compute_rmse(alone[column], level)
    is_covered = truth["normal"].between(analyzed[1]["n5_lower"], analyzed[1]["n5_upper"])
    assert is_covered.mean() >= 0.9


def test_island_of_one_sample_keeps_its_level(islands, analyzed):
    levels = analyzed[1][islands[1]["is_changed"]]
    assert levels["case_beta"].mean() >= 0.75
    assert ((levels["case_lower"] <= 0.9) & (levels["case_upper"] >= 0.9)).mean() >= 0.9


def test_outliers_are_the_changed_islands(islands, panel, analyzed):
    study, levels = analyzed
    regions = find_outliers(study, panel, levels, "case")
    is_true = ((regions["start"] + regions["end"]) / 2 / 250 - 62 + 240) % 480 - 240
    assert (is_true.abs() <= 4).mean() >= 0.95
    assert len(regions) >= 0.8 * islands[1]["is_changed"].sum() / 4
    assert regions["delta_beta"].median() > 0.5
    assert find_outliers(study, panel, levels, "n5").empty


def test_panel_lowers_the_error_against_rrbs(reference_data):
    counts = read_counts(reference_data / "h1_rrbs")
    truth = pd.read_csv(reference_data / "h1_rrbs/rrbs_truth.tsv", sep="\t")
    rows, level = (
        pd.Index(counts["start"]).get_indexer(truth["start"]),
        truth["methylation"].to_numpy(),
    )
    samples = list(counts.columns[4:])
    alone = analyze_samples(counts, samples, None)[1].iloc[rows]
    for sample in samples:
        panel = build_panel(counts, [other for other in samples if other != sample])
        beta = analyze_samples(counts, [sample], panel)[1][f"{sample}_beta"].iloc[rows]
        assert compute_rmse(beta, level) < compute_rmse(alone[f"{sample}_beta"], level)


@pytest.mark.parametrize("data_set", ["nsclc", "tumour_normal"])
def test_held_out_normals_have_few_outliers(reference_data, data_set):
    counts = read_counts(reference_data / data_set)
    counts = counts[counts["chrom"].isin(["22", "chr22"])].reset_index(drop=True)
    normal_mean, tumor_mean = np.mean(count_leave_one_out_outliers(counts), axis=0)
    assert tumor_mean >= 10
    assert normal_mean < 0.1 * tumor_mean


def test_copy_number_against_the_baseline():
    rng, size = np.random.default_rng(0), 40_000
    start = 250 * np.arange(size)
    windows = pd.DataFrame({"chrom": "chr1", "start": start, "end": start + 250})
    windows["cpg_density"] = rng.gamma(1.5, 2, size) * (rng.random(size) > 0.2)
    is_unmappable, is_gained = start // 1_000_000 == 2, start // 1_000_000 == 6
    mean = (2 + 3 * windows["cpg_density"]) * np.where(is_unmappable, 0.5, 1)
    panel = qsea.build_panel(make_study(windows, {f"n{i}": rng.poisson(mean) for i in range(4)}))
    study = make_study(windows, {"case": rng.poisson(mean * np.where(is_gained, 1.5, 1))})
    cnv = qsea.call_panel_cnv(study, panel, cnv_window=100_000)
    truth = np.where(cnv["start"] // 1_000_000 == 6, np.log2(1.5), 0)
    assert np.abs(cnv["case"] - truth).max() < 0.1


def test_male_of_unstated_sex_against_a_female_panel(islands):
    counts = islands[0].copy()
    counts.loc[12_000:, "chrom"] = "chrX"
    counts["male"] = np.random.default_rng(0).binomial(
        counts["n5"], np.where(counts["chrom"] == "chrX", 0.5, 1)
    )
    panel = build_panel(counts, ["n0", "n1", "n2"])
    study, levels = analyze_samples(counts.assign(empty=0), ["male", "empty"], panel)
    assert (qsea.call_panel_cnv(study, panel)[["male", "empty"]] == 0).all(axis=None)
    assert find_outliers(study, panel, levels, "male").empty
    difference = levels["male_beta"] - panel.beta
    assert difference[12_000:].mean() == pytest.approx(difference[:12_000].mean(), abs=0.03)
    assert study.libraries["library_factor"]["male"] == pytest.approx(8 / 7, rel=0.05)


def test_qc_warns_outside_the_range(islands, panel):
    counts = islands[0].assign(shallow=np.random.default_rng(0).binomial(islands[0]["n5"], 0.3))
    reasons = analyze_samples(counts, ["n5", "shallow"], panel)[0].libraries["qc_reason"]
    assert "panel" not in reasons["n5"]
    assert "fragment count" in reasons["shallow"]
    assert "outside the panel's range" in reasons["shallow"]


def test_panel_takes_the_normal_group(islands):
    counts = islands[0]
    columns = {name: counts[name] for name in ("case", "n0", "n1")}
    study = make_study(counts, columns, ["Tumor", "Healthy", "Healthy"])
    assert list(qsea.build_panel(study).libraries.index) == ["n0", "n1"]
    with pytest.raises(InputError, match="at least 2 normal samples"):
        qsea.build_panel(study, normal_group=["Tumor"])
    with pytest.raises(OptionError, match="'Blood' is not among"):
        qsea.build_panel(study, normal_group=["Blood"])


def test_other_grids_genomes_and_methods_are_refused(islands, panel, analyzed):
    with pytest.raises(InputError, match="the panel is on another window grid"):
        analyze_samples(islands[0][:-1], ["case"], panel)
    with pytest.raises(InputError, match="the panel is of another genome"):
        analyze_samples(islands[0], ["case"], replace(panel, density=np.roll(panel.density, 7)))
    with pytest.raises(OptionError, match="cannot be combined with `published`"):
        qsea.normalize_against_panel(analyzed[0], panel, NormalizeSettings(published=True))


def test_panel_file_round_trip(panel, tmp_path):
    io.write_panel(tmp_path / "panel.parquet", panel)
    stored = io.read_panel(tmp_path / "panel.parquet")
    for name in ("density", "count", "expected", "dispersion", "efficiency", "beta", "beta_sd"):
        np.testing.assert_array_equal(getattr(stored, name), getattr(panel, name))
    assert list(stored.libraries["enrichment"]) == list(panel.libraries["enrichment"])
