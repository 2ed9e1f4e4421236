from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from methquant.core.errors import InputError
from methquant.core.intervals import Intervals
from methquant.core.parallel import set_threads, split_rows
from methquant.qsea.dmr import counts as signal
from methquant.qsea.dmr.blocks import find_blocks
from methquant.qsea.dmr.find import find_dmrs
from methquant.qsea.study import Study
from methquant.stats import region_calling
from tests.support.dmr import WIDTH, get_region_rows, make_sheet, simulate_baseline, simulate_study

SHEET = make_sheet(["Normal", "Tumor"] * 4, patient=list("aabbccdd"))
TUMOURS = slice(1, None, 2)
both_methods = pytest.mark.parametrize("published", [False, True])


def simulate_levels(windows=3000):
    levels = simulate_baseline(windows, 8)
    levels[500:510], levels[900:904] = 0.8, 0.1
    levels[500:510, TUMOURS], levels[900:904, TUMOURS] = 0.2, 0.8
    return levels


def get_only_result(results):
    (result,) = results.values()
    return result


def test_boundaries_and_effects_are_those_planted():
    regions = get_only_result(find_dmrs(*simulate_study(simulate_levels(), SHEET))).regions
    assert get_region_rows(regions) == [(500, 510), (900, 904)]
    assert regions["windows"].tolist() == [10, 4]
    assert regions["delta_beta"].tolist() == pytest.approx([-0.6, 0.7], abs=0.1)
    assert regions["log2fc"].tolist() == pytest.approx([-1.9, 2.7], abs=0.4)


def test_published_regions_are_runs_of_called_windows():
    result = get_only_result(
        find_dmrs(*simulate_study(simulate_levels(), SHEET, depth=100), published=True, fdr=1e-4)
    )
    calls = result.to_frame().query("fdr <= 1e-4")
    assert result.regions["windows"].sum() == len(calls) >= 12
    assert get_region_rows(result.regions) == [(500, 510), (900, 904)]
    assert result.regions["pvalue"].min() == calls["pvalue"].min()
    assert result.regions["delta_beta"].tolist() == pytest.approx([-0.6, 0.7], abs=0.1)


def test_pvalues_are_not_too_small_without_a_change():
    pvalues = get_only_result(
        find_dmrs(*simulate_study(simulate_baseline(20_000, 8), SHEET))
    ).columns["pvalue"]
    assert 0.035 < np.mean(pvalues < 0.05) < 0.055
    assert np.mean(pvalues < 0.001) < 0.0015


def test_pairing_finds_what_differences_between_patients_hide():
    levels = np.repeat(np.random.default_rng(5).uniform(0.1, 0.9, (300, 4)), 10, axis=0)
    levels = np.repeat(levels, 2, axis=1)
    levels[500:510] = np.repeat([0.9, 0.15, 0.5, 0.25], 2)
    levels[500:510, TUMOURS] *= 0.5
    inputs = simulate_study(levels, SHEET, depth=100)
    assert get_only_result(find_dmrs(*inputs, SHEET)).regions.empty
    paired = get_only_result(find_dmrs(*inputs, SHEET, design="~ patient + group"))
    assert get_region_rows(paired.regions) == [(500, 510)]


def test_a_batch_in_the_design_is_not_taken_for_the_group():
    sheet = make_sheet("AAAAAABBBBBB", batch=list("xxxxxyxyyyyy"))
    levels = simulate_baseline(3000, 12)
    levels[500:510, sheet["batch"] == "y"] *= 0.2
    levels[900:910, 6:] *= 0.2
    inputs = simulate_study(levels, sheet, depth=60)
    regions = get_only_result(find_dmrs(*inputs, sheet, design="~ batch + group")).regions
    assert get_region_rows(regions) == [(900, 910)]


def test_the_effect_of_age_is_linear_in_methylation():
    age = np.linspace(20, 80, 16)
    sheet, levels = make_sheet("AB" * 8, age=age), simulate_baseline(3000, 16)
    levels[500:510] = 0.02 + 0.005 * (age - 20)
    levels[900:910] = 0.55 + 0.005 * (age - 20)
    result = find_dmrs(
        *simulate_study(levels, sheet, depth=200), sheet, design="~ group + age", contrast="age"
    )
    regions = result["age"].regions
    assert get_region_rows(regions) == [(500, 510), (900, 910)]
    assert regions["delta_beta"].tolist() == pytest.approx([0.005, 0.005], rel=0.1)
    assert regions["log2fc"][0] > 3 * regions["log2fc"][1]


def test_one_tumours_own_changes_are_not_called_against_many_normals():
    sheet, rng = make_sheet(["Tumor"] * 3 + ["Normal"] * 20), np.random.default_rng(7)
    levels = simulate_baseline(12_000, 23)
    for first in range(0, 12_000, 60):
        levels[first : first + 12, rng.integers(3)] = 0.05
    assert get_only_result(find_dmrs(*simulate_study(levels, sheet))).regions.empty


def test_a_focal_gain_inside_a_broad_loss_is_its_own_region():
    levels = simulate_baseline(6000, 8)
    levels[1000:1300, TUMOURS] *= 0.5
    levels[1150:1152] = 0.02
    levels[1150:1152, TUMOURS] = 0.9, 0.3, 0.6, 0.4
    regions = get_only_result(find_dmrs(*simulate_study(levels, SHEET))).regions
    assert get_region_rows(regions[regions["delta_beta"] > 0]) == [(1150, 1152)]
    assert regions.loc[regions["delta_beta"] < 0, "windows"].sum() > 280


@pytest.mark.parametrize("design", ["~ group", "~ patient + group"])
def test_regions_report_levels_and_concordant_samples(design):
    levels = simulate_levels()
    levels[2000:2010] = 0.05
    levels[2000:2010, [1, 3]] = 0.9
    study, profiles = simulate_study(levels, SHEET, depth=100)
    regions = get_only_result(find_dmrs(study, profiles, SHEET, design=design, fdr=1)).regions
    regions = regions.set_index(regions["start"] // WIDTH).loc[[500, 900, 2000]]
    assert regions["concordant_samples"].tolist() == [4, 4, 2]
    assert regions["s001_beta"].tolist() == pytest.approx([0.2, 0.8, 0.9], abs=0.1)
    np.testing.assert_allclose(
        regions["delta_beta"], regions["Tumor_beta"] - regions["Normal_beta"]
    )


def test_min_delta_beta_filters_regions():
    levels = simulate_levels()
    levels[500:510, TUMOURS] = 0.5
    inputs = simulate_study(levels, SHEET, depth=100)
    assert len(get_only_result(find_dmrs(*inputs)).regions) == 2
    assert get_region_rows(get_only_result(find_dmrs(*inputs, min_delta_beta=0.4)).regions) == [
        (900, 904)
    ]
    with pytest.raises(InputError, match="`min_delta_beta` needs beta values"):
        find_dmrs(inputs[0], chip=True, min_delta_beta=0.4)


def test_level_columns_have_distinct_names():
    sheet = SHEET.assign(group=["delta", "s000"] * 4)
    regions = get_only_result(find_dmrs(*simulate_study(simulate_levels(), sheet))).regions
    assert regions.columns.is_unique
    difference = regions["s000_group_beta"] - regions["delta_group_beta"]
    np.testing.assert_allclose(regions["delta_beta"], difference)


def test_an_interaction_is_called_and_main_effects_are_not():
    hours = np.tile([0, 0, 12, 12, 24, 24], 2)
    sheet, is_treated = make_sheet("C" * 6 + "T" * 6, hours=hours), np.arange(12) >= 6
    levels = simulate_baseline(3000, 12)
    levels[500:510] = 0.8 - 0.025 * hours * is_treated
    levels[900:910] = 0.8 - 0.5 * is_treated
    levels[1500:1510] = 0.8 - 0.025 * hours
    inputs = simulate_study(levels, sheet, depth=100)
    regions = find_dmrs(*inputs, sheet, design="~ group * hours")["T_vs_C_x_hours"].regions
    assert get_region_rows(regions) == [(500, 510)]
    assert regions["delta_beta"][0] == pytest.approx(-0.025, rel=0.15)


def test_a_region_does_not_run_on_into_a_missed_deletion():
    levels = simulate_levels()
    levels[510:700, 1] *= 0.5
    first, stop = get_region_rows(
        get_only_result(find_dmrs(*simulate_study(levels, SHEET))).regions
    )[0]
    assert first == 500
    assert stop < 545


@pytest.mark.parametrize(
    ("calibration", "factor", "expected_fraction"),
    [("bisulfite", 0.85, 0), ("bisulfite", 0.5, 1), ("blind", 0.5, 0)],
)
def test_a_uniform_loss_is_called_only_if_large_and_calibrated(
    calibration, factor, expected_fraction
):
    levels = simulate_baseline(3000, 8)
    levels[:, TUMOURS] *= factor
    study, profiles = simulate_study(levels, SHEET, depth=100)
    regions = get_only_result(find_dmrs(study, replace(profiles, calibration=calibration))).regions
    assert regions["windows"].sum() / 3000 == pytest.approx(expected_fraction, rel=0.05)


def test_regions_bridge_a_missing_window_but_no_long_gap_or_contig():
    start = np.arange(3000) * WIDTH
    start[503:] += WIDTH
    start[506:] += 100 * WIDTH
    contig = (np.arange(3000) >= 902).astype(np.int32)
    windows = Intervals(("a", "b"), contig, start, start + WIDTH)
    regions = get_only_result(
        find_dmrs(*simulate_study(simulate_levels(), SHEET, windows=windows))
    ).regions
    assert regions["windows"].tolist() == [6, 4, 2, 2]


@both_methods
def test_results_ignore_sheet_order_threads_and_chunks(published, monkeypatch):
    inputs = simulate_study(simulate_levels(), SHEET)
    options = {"design": "~ patient + group", "published": published}
    set_threads(1)
    expected = get_only_result(find_dmrs(*inputs, SHEET, **options))
    set_threads(3)
    shuffled = get_only_result(find_dmrs(*inputs, SHEET.sample(frac=1, random_state=0), **options))
    pd.testing.assert_frame_equal(shuffled.to_frame(), expected.to_frame(), check_exact=True)
    monkeypatch.setattr(Study, "chunks", lambda study: split_rows(len(study.windows), cells=503))
    monkeypatch.setattr(signal, "_CACHED_CELLS", 8 * 301)
    monkeypatch.setattr(region_calling, "_HMM_ROWS", 505)
    chunked = get_only_result(find_dmrs(*inputs, SHEET, **options))
    pd.testing.assert_frame_equal(chunked.to_frame(), expected.to_frame())
    pd.testing.assert_frame_equal(chunked.regions, expected.regions)


@both_methods
def test_reversing_a_contrast_only_turns_the_sign(published):
    contrasts = ["group:Tumor:Normal", "group:Normal:Tumor"]
    results = find_dmrs(
        *simulate_study(simulate_levels(), SHEET), contrast=contrasts, published=published
    )
    forward, back = (result.to_frame() for result in results.values())
    back[["log2fc", "delta_beta"]] *= -1
    pd.testing.assert_frame_equal(forward, back, rtol=1e-4, atol=1e-6)


def test_a_fold_change_does_not_depend_on_which_group_is_deeper():
    depths = np.array([1, 4] * 4)
    study, profiles = simulate_study(simulate_levels(), SHEET, depth=300, dosage=depths)
    study.libraries["fragments"] *= depths
    regions = get_only_result(find_dmrs(study, profiles, fdr=1e-4)).regions
    assert regions["log2fc"].tolist() == pytest.approx([-2, 3], abs=0.2)
    assert regions["delta_beta"].tolist() == pytest.approx([-0.6, 0.7], abs=0.05)


@both_methods
def test_chip_mode_needs_no_profiles_and_corrects_for_copy_number(published):
    dosage = np.ones((3000, 8))
    dosage[2000:2400, TUMOURS] = 3
    cnv = pd.DataFrame({"chrom": ["chr1"], "start": [2000 * WIDTH], "end": [2400 * WIDTH]})
    cnv[SHEET.index] = np.log2(dosage[[2000]])
    study, _ = simulate_study(simulate_levels(), SHEET, depth=100, cnv=cnv, dosage=dosage)
    options = {"chip": True, "published": published, "fdr": 1e-4}
    result = get_only_result(find_dmrs(study, **options))
    assert get_region_rows(result.regions) == [(500, 510), (900, 904)]
    assert result.regions["log2fc"].tolist() == pytest.approx([-2, 3], abs=0.3)
    assert result.regions["delta_beta"].isna().all()
    assert result.to_frame()["delta_beta"].isna().all()
    assert (
        get_only_result(find_dmrs(replace(study, cnv=None), **options)).regions["windows"].sum()
        > 300
    )


@both_methods
@pytest.mark.parametrize("windows", [1, 2, 5, 33])
@pytest.mark.parametrize("groups", ["AAB", "AABB"])
def test_tiny_studies_give_finite_tests(published, windows, groups):
    sheet = make_sheet(groups)
    inputs = simulate_study(simulate_baseline(windows, len(sheet)), sheet)
    tests = get_only_result(find_dmrs(*inputs, published=published)).to_frame()
    assert len(tests) == windows
    assert tests.notna().all(axis=None)
    assert get_only_result(find_blocks(*inputs)).empty


@both_methods
def test_windows_without_reads_or_factors_are_not_tested(published):
    study, profiles = simulate_study(simulate_levels(), SHEET)
    study.counts[:100], study.density[100:200], study.density[200:300] = 0, np.nan, 0
    study.counts[300] = 10**8
    tests = get_only_result(find_dmrs(study, profiles, published=published)).to_frame()
    assert tests["start"].min() >= 200 * WIDTH
    assert np.isfinite(tests.iloc[:, 3:]).all(axis=None)
    study.counts[:] = 0
    result = get_only_result(find_dmrs(study, profiles, published=published))
    assert len(result.loci) == len(result.regions) == 0
