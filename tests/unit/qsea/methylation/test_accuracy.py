"""The accuracy of the default levels. `make accuracy` measures it on more studies."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from methquant.core.errors import InputError, OptionError
from methquant.core.genome import Genome
from methquant.qsea.calibration.calibrate import calibrate
from methquant.qsea.calibration.known_levels import bisulfite_levels, sssi_levels
from methquant.qsea.methylation.estimate import estimate_methylation
from methquant.qsea.methylation.global_signal import compare_global_signal
from methquant.qsea.methylation.per_cpg import cpg_level_chunks
from methquant.qsea.normalization.normalize import normalize
from methquant.settings.dmr import ComparisonSettings
from methquant.simulate.medip import MedipStudy
from methquant.stats.design import build_contrasts
from tests.benchmarks import accuracy_levels as benchmark
from tests.support.levels import draw_counts, estimate_levels

SMALL = {"genome_size": 3_000_000, "fragments": 45_000}


@pytest.mark.parametrize("name", benchmark.REAL_DATA)
def test_real_levels_against_bisulfite_data(reference_data, name):
    scores = benchmark.score_real_data(reference_data / name)
    default, published = scores.loc["default"], scores.loc["published"]
    assert default["rmse"] <= 0.92 * published["rmse"]
    assert default["rmse"] < scores.loc["density", "rmse"]
    assert default["spearman"] >= published["spearman"]
    assert default["coverage"] >= 0.9
    assert default["width"] <= 0.55


def test_geometric_mean_of_the_error_on_real_data(reference_data):
    errors = [benchmark.score_real_data(reference_data / n)["rmse"] for n in benchmark.REAL_DATA]
    assert np.exp(np.mean([np.log(e["default"] / e["published"]) for e in errors])) <= 0.77


def assert_simulation_limits(scores):
    default, published = scores.loc["default"], scores.loc["published"]
    assert default["rmse"] <= 0.7 * published["rmse"]
    assert default["differences"] >= 1.15 * published["differences"]
    assert 0.92 <= default["coverage"] <= 0.99


def test_reference_simulation(reference_data):
    directory = reference_data / "simulated_study"
    assert_simulation_limits(benchmark.score_reference_simulation(directory))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"capture": "mbd"},
        {"fragments": 200_000},
        pytest.param(
            {"window": 500}, marks=pytest.mark.xfail(reason="smaller gain in wide windows")
        ),
        pytest.param({"global_shift": -2.5}, marks=pytest.mark.xfail(reason="blind scale")),
    ],
    ids=str,
)
def test_simulated_levels(options):
    assert_simulation_limits(benchmark.score_simulations([1], patients=2, **SMALL | options))


@pytest.mark.parametrize(("capture", "min_coverage"), [("antibody", 0.8), ("mbd", 0.9)])
def test_intervals_cover_partly_methylated_islands(capture, min_coverage):
    simulation = MedipStudy(patients=2, dmr_share=0.1, capture=capture, seed=7, **SMALL)
    study, truth = simulation.build_study(), simulation.truth()
    levels = estimate_methylation(study, calibrate(study))
    true = truth[study.samples].to_numpy()
    lower, upper = (levels.filter(like=name).to_numpy() for name in ("_lower", "_upper"))
    is_scored = (study.density > 10)[:, None] & (true > 0.2) & (true < 0.7)
    assert is_scored.sum() > 300
    assert ((lower <= true) & (true <= upper))[is_scored].mean() > min_coverage


@pytest.mark.parametrize("seed", [1, 2])
def test_sparsely_methylated_genome(seed):
    rng = np.random.default_rng(seed)
    truth = np.repeat(np.where(rng.random(2000) < 0.08, 0.8, 0.02), 10)
    levels = estimate_levels(draw_counts(rng, rng.gamma(2, 1.5, len(truth)), {"insect": truth}))
    assert levels["insect_beta"].mean() == pytest.approx(truth.mean(), abs=0.02)
    assert levels["insect_beta"][truth > 0.5].mean() > 0.65


@pytest.fixture(scope="module")
def global_loss():
    """Three controls; three cases at 0.4 times their levels; three with a weaker pull-down."""
    rng = np.random.default_rng(1)
    density = rng.gamma(1.5, 2, 20_000) * (rng.random(20_000) > 0.05)
    baseline = np.repeat(rng.beta(6, 1.5, 4000), 5)
    truth, tables, sheet = {}, [], {}
    for group, scale, efficiency in (("Control", 1, 1), ("Loss", 0.4, 1), ("Weak", 1, 0.45)):
        levels = {f"{group}{index}": scale * baseline for index in range(3)}
        tables.append(draw_counts(rng, density, levels, efficiency=efficiency))
        truth |= levels
        sheet |= dict.fromkeys(levels, (group, round(100_000 * efficiency), 2000))
    counts = pd.concat([tables[0], *(table.iloc[:, 4:] for table in tables[1:])], axis=1)
    sheet = pd.DataFrame(sheet, ["group", "spike_methylated", "spike_unmethylated"]).T
    study = normalize(counts, sheet[["group"]])
    return replace(study, libraries=study.libraries.join(sheet.iloc[:, 1:])), truth


def test_spike_ins_distinguish_a_global_loss_from_a_weak_pull_down(global_loss):
    study, truth = global_loss
    profiles = calibrate(study, spikes=True)
    blind, spiked = (estimate_methylation(study, p) for p in (calibrate(study), profiles))
    assert profiles.calibration == "spikes"
    assert blind["Loss0_beta"].mean() > truth["Loss0"].mean() + 0.25
    for sample, levels in truth.items():
        assert spiked[f"{sample}_beta"].mean() == pytest.approx(levels.mean(), abs=0.1)


def test_a_spike_factor_makes_a_sample_independent_of_its_run(global_loss):
    study, _ = global_loss
    alone = replace(study, counts=study.counts[:, [3]], libraries=study.libraries.iloc[[3]])
    first, second = (calibrate(s, spikes=True, spike_factor=0.4) for s in (study, alone))
    assert first.models["Loss0"] == second.models["Loss0"]


def test_invalid_spike_in_calibration(global_loss):
    study, _ = global_loss
    without = replace(study, libraries=study.libraries.drop(columns="spike_methylated"))
    with pytest.raises(InputError, match=r"Control0.*more methylated than unmethylated"):
        calibrate(without, spikes=True)
    with pytest.raises(OptionError, match="excludes `published`"):
        calibrate(study, spikes=True, published=True)
    with pytest.raises(OptionError, match="requires calibration on spike-ins"):
        calibrate(study, spike_factor=1)


def test_global_signal_gives_both_interpretations(global_loss):
    study, _ = global_loss
    sheet = study.libraries[["group"]].assign(batch=list("aba" * 3))
    settings = ComparisonSettings(
        design="~ batch + group", contrast=("group:Loss:Control", "group:Weak:Control", "batch:b:a")
    )
    table = compare_global_signal(study, study.samples, build_contrasts(sheet, settings))
    assert table["ratio"].tolist() == pytest.approx([0.47, 0.45, 1], abs=0.1)
    assert (table["pvalue"] < 0.01).tolist() == [True, True, False]
    assert table["interpretation"][:2].str.contains("less methylation.*was weaker").all()
    assert "is not excluded" in table["interpretation"][2]


def test_bisulfite_calls_fix_the_scale_of_a_hypomethylated_sample():
    simulation = MedipStudy(patients=1, global_shift=-2.5, **SMALL)
    counts, truth = simulation.counts(), simulation.truth()
    study = normalize(counts, simulation.sheet.loc[["P1T"]], cnv=simulation.get_cnv_calls())
    calibrated = calibrate(study, bisulfite_levels({"P1T": truth["P1T"].to_numpy()}))
    blind_bias, calibrated_bias, format_1_bias = (
        (estimate_methylation(study, profiles)["P1T_beta"] - truth["P1T"]).mean()
        for profiles in (calibrate(study), calibrated, replace(calibrated, models={}))
    )
    assert abs(calibrated_bias) < 0.04 < abs(blind_bias)
    assert format_1_bias == pytest.approx(calibrated_bias, abs=0.03)


def test_an_sssi_control_is_fully_methylated_and_calibrates_the_others():
    simulation = MedipStudy(sssi=True, patients=1, **SMALL)
    study, truth = simulation.build_study(), simulation.truth()
    known = sssi_levels(study, "SssI")
    errors = []
    for published in (True, False):
        levels = benchmark.build_level_table(study, calibrate(study, known, published=published))
        errors.append(benchmark.score_levels(levels.drop(columns="SssI_beta"), truth)["rmse"])
    assert (levels["SssI_beta"].dropna() == 1).all()
    assert errors[1] < 0.8 * errors[0]


@pytest.fixture(scope="module")
def fitted():
    simulation = MedipStudy(patients=1, **SMALL)
    study = simulation.build_study()
    return simulation, study, calibrate(study)


def test_island_edges_are_sharper_than_in_the_published_levels(fitted):
    simulation, study, profiles = fitted
    truth = simulation.truth()["P1N"]
    edges = truth.diff().abs() > 0.6
    assert edges.sum() > 50

    def compute_slope(profiles):
        beta = estimate_methylation(study, profiles)["P1N_beta"]
        # Fragments straddle an edge, so the counts change over two windows.
        observed, true = ((levels.shift(-1) - levels.shift(2))[edges] for levels in (beta, truth))
        return (observed * true).sum() / (true[observed.notna()] ** 2).sum()

    assert compute_slope(profiles) > 1.1 * compute_slope(calibrate(study, published=True))


def test_single_cpgs_against_the_truth(fitted):
    simulation, study, profiles = fitted
    contigs = simulation.contigs
    genome = Genome.from_text((contig.name, [contig.sequence.tobytes()]) for contig in contigs)
    sites = pd.concat(chunk.to_frame() for chunk in cpg_level_chunks(study, profiles, genome))
    masks = [contig.cpgs < len(contig.sequence) // 250 * 250 for contig in contigs]
    starts = np.concatenate([c.cpgs[mask] for c, mask in zip(contigs, masks, strict=True)])
    truth = np.concatenate([simulation.simulate_levels("P1T", i)[m] for i, m in enumerate(masks)])
    np.testing.assert_array_equal(sites["start"], starts)
    windows = estimate_methylation(study, profiles).set_index(["chrom", "start"])["P1T_beta"]
    stepped = windows.reindex(pd.MultiIndex.from_arrays([sites["chrom"], starts // 250 * 250]))
    errors = [np.nanmean((beta.to_numpy() - truth) ** 2) for beta in (sites["P1T_beta"], stepped)]
    assert errors[0] < errors[1] < truth.var() / 2
    assert 0.92 <= ((sites["P1T_lower"] <= truth) & (truth <= sites["P1T_upper"])).mean() <= 0.98
