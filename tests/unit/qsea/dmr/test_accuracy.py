"""Error rates and power of the default DMR test. `make accuracy` uses larger studies."""

import numpy as np
import pytest

from methquant import Intervals
from methquant.io.inputs.sample_sheet import read_sheet
from methquant.qsea.calibration.calibrate import calibrate
from methquant.qsea.dmr.blocks import find_blocks
from methquant.qsea.dmr.find import find_dmrs
from methquant.simulate.medip import MedipStudy
from tests.benchmarks import accuracy_dmr as bench

SMALL = {"genome_size": 3_000_000, "fragments": 45_000}


def assert_few_errors(scores):
    assert scores["false_windows"] <= 0.05
    assert scores["false_regions"] <= 0.05
    assert scores["unchanged_inside"] <= 0.15


def test_three_times_the_discoveries_with_few_errors():
    scores = bench.score_simulations([1, 2, 3], **SMALL)
    assert scores.loc[False, "found"] >= 3 * scores.loc[True, "found"] > 0
    assert_few_errors(scores.loc[False])


def test_more_discoveries_with_few_errors_under_mbd_capture():
    """Threefold is out of reach: half of the changed windows have almost no reads."""
    scores = bench.score_simulations([1, 2, 3], capture="mbd", **SMALL)
    assert scores.loc[False, "found"] > scores.loc[True, "found"] > 0
    assert_few_errors(scores.loc[False])


@pytest.mark.parametrize("patients", [3, 5])
def test_studies_without_a_difference_rarely_get_a_region(patients):
    size = {"genome_size": 1_000_000, "fragments": 15_000}
    assert (
        bench.count_null_studies_with_calls(range(10), [False], patients=patients, **size)[False]
        <= 1
    )


def test_the_reference_simulation_even_with_the_cnv_that_r_misses(reference_data):
    directory = reference_data / "simulated_study"
    counts, cnv, by_r, truth = (
        bench.read_table(directory / name)
        for name in (
            "expected/counts.tsv.gz",
            "expected/cnv.tsv",
            "expected/dmr.tsv.gz",
            "truth_methylation.tsv.gz",
        )
    )
    sheet = read_sheet(directory / "samples.csv").covariates
    result = find_dmrs(*bench.prepare_study(counts, sheet, cnv, False))["Tumor_vs_Normal"]
    scores = bench.score_calls(result.to_frame(), result.regions, truth)
    assert scores["found"] >= 3 * bench.score_calls(by_r, by_r[:0], truth)["found"] > 0
    assert_few_errors(scores)


def test_planted_blocks_are_found_and_dmrs_are_not_taken_for_them():
    simulation = MedipStudy(blocks=3, **bench.SIZE)
    study = simulation.build_study()
    blocks = find_blocks(study, calibrate(study))["Tumor_vs_Normal"]
    is_called, planted = (
        bench.mask_covered(study.windows, s) for s in (blocks, simulation.get_spans("blocks"))
    )
    assert is_called[planted].mean() >= 0.85
    assert planted[is_called].mean() >= 0.95


@pytest.mark.parametrize("capture", ["antibody", "mbd"])
def test_the_changes_of_regions_follow_the_true_changes(capture):
    simulation = MedipStudy(seed=8, capture=capture, **SMALL | {"fragments": 200_000})
    ((_, result),) = bench.iter_simulated_results(simulation, [False])
    truth = simulation.truth()
    change = truth.filter(regex="T$").mean(axis=1) - truth.filter(regex="N$").mean(axis=1)
    first, stop = simulation.windows.find_overlaps(Intervals.from_frame(result.regions))
    expected = [change[slice(*rows)].mean() for rows in zip(first, stop, strict=True)]
    errors = result.regions["delta_beta"] - expected
    assert np.isfinite(result.columns["delta_beta"]).all()
    assert 0.8 <= np.polyfit(expected, result.regions["delta_beta"], 1)[0] <= 1.2
    assert (errors.groupby(result.regions["delta_beta"] > 0).mean().abs() < 0.12).all()


@pytest.mark.parametrize("published_profiles", [False, True])
def test_methylated_islands_of_a_larger_cohort_are_not_called(published_profiles):
    simulation = MedipStudy(seed=5, patients=10, **SMALL)
    cnv = simulation.get_cnv_calls()
    inputs = bench.prepare_study(simulation.counts(), simulation.sheet, cnv, published_profiles)
    result = find_dmrs(*inputs)["Tumor_vs_Normal"]
    assert_few_errors(bench.score_calls(result.to_frame(), result.regions, simulation.truth()))


def test_every_region_of_a_shallow_study_has_a_reported_window():
    simulation = MedipStudy(seed=3, genome_size=6_000_000, fragments=4000, patients=10)
    ((_, result),) = bench.iter_simulated_results(simulation, [False])
    windows = result.to_frame()
    first, stop = Intervals.from_frame(windows).find_overlaps(Intervals.from_frame(result.regions))
    assert (stop > first).all()
    assert (windows["mean_count"] * 20 < 9.5).any()
