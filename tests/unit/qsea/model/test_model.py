"""The parts of the level model against direct computations, and its invariants."""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.optimize import approx_fprime

from methquant.core.errors import InputError
from methquant.core.intervals import Intervals
from methquant.core.parallel import set_threads
from methquant.qsea.calibration.calibrate import calibrate
from methquant.qsea.calibration.known_levels import KnownLevels
from methquant.qsea.methylation import estimate
from methquant.qsea.methylation.estimate import estimate_methylation, iter_level_chunks
from methquant.qsea.model import chain, fit, likelihood, prior
from methquant.qsea.model.histogram import WindowHistogram
from methquant.qsea.model.parameters import UNMAPPABLE_BACKGROUND, LevelModel
from methquant.qsea.normalization.normalize import normalize
from methquant.qsea.study import Study
from methquant.simulate.medip import MedipStudy

MODEL = LevelModel(-1.0, 3.0, 1.7, 0.5, -1.5, 2.3, -3.5, 2.2, 0.4, 0.0)


@pytest.fixture(scope="module")
def simulation():
    return MedipStudy(genome_size=1_500_000, fragments=25_000, patients=2)


@pytest.fixture(scope="module")
def study(simulation):
    return simulation.build_study()


@pytest.fixture(scope="module")
def profiles(study):
    return calibrate(study)


def compute_values(study, profiles=None, **options):
    """Measures × samples × windows."""
    chunks = iter_level_chunks(study, profiles or calibrate(study), **options)
    return np.concatenate([chunk.values for chunk in chunks], axis=2)


def select_rows(study, rows):
    windows, density, counts = study.windows[rows], study.density[rows], study.counts[rows]
    return replace(study, windows=windows, density=density, counts=counts)


def assert_ordered(values):
    beta, lower, upper, _ = values
    assert ((values >= 0) & (values <= 1)).all()
    assert ((lower <= beta) & (beta <= upper)).all()


def draw_histogram(window_count, *, is_known=False):
    """Windows that follow `MODEL`."""
    rng = np.random.default_rng(1)
    density, dosage = rng.gamma(1.2, 4, window_count), rng.choice([0.5, 1, 1.5], window_count)
    states = rng.multinomial(1, MODEL.compute_prior(density)).argmax(axis=1)
    levels = prior.LEVELS[states]
    mean = dosage * (MODEL.background + MODEL.compute_signal(density, levels))
    is_unmappable = rng.random(window_count) < prior.UNMAPPABLE_FRACTION
    mean[is_unmappable] = UNMAPPABLE_BACKGROUND * MODEL.background * dosage[is_unmappable]
    counts = stats.nbinom.rvs(size := 1 / MODEL.dispersion, size / (size + mean), random_state=rng)
    predictor = levels if is_known else density
    return WindowHistogram.from_windows(counts, density, dosage, predictor, is_known=is_known)


@pytest.mark.parametrize("is_known", [False, True])
def test_gradient_against_finite_differences(is_known):
    histogram = draw_histogram(2000, is_known=is_known)
    evaluate = (
        likelihood.evaluate_known_windows if is_known else likelihood.evaluate_unknown_windows
    )
    point = np.array(MODEL[:10]) + np.linspace(-0.3, 0.5, 10)
    expected = approx_fprime(point, lambda x: evaluate(LevelModel(*x), histogram)[0], 1e-6)
    np.testing.assert_allclose(evaluate(LevelModel(*point), histogram)[1], expected, atol=5e-3)


def test_the_fit_recovers_the_capture_curve():
    model, density = fit.fit_level_model(draw_histogram(50_000)), np.array([2.0, 5, 12])
    expected = MODEL.compute_signal(density, 1)
    np.testing.assert_allclose(model.compute_signal(density, 1), expected, rtol=0.05)
    assert model.background == pytest.approx(MODEL.background, rel=0.1)
    assert model.dispersion == pytest.approx(MODEL.dispersion, rel=0.2)


def test_failure_to_converge_is_an_error(study, monkeypatch):
    monkeypatch.setattr(fit, "_MAX_ITERATIONS", 3)
    with pytest.raises(InputError, match=r"sample 'P1N': .* did not converge .* 3 iterations"):
        calibrate(study)


def test_forward_backward_against_enumeration():
    rng, affinity = np.random.default_rng(1), chain.compute_affinity(250)
    marginal = prior.add_unmappable_state(MODEL.compute_prior(np.array([9.0])))
    (scaling,), (marginal,) = chain.balance_affinity(affinity, marginal), marginal
    transition = np.outer(scaling / marginal, scaling) * affinity
    np.testing.assert_allclose(transition.sum(axis=1), 1, atol=1e-6)
    emission, links = rng.random((len(marginal), 3)), np.array([0, 1, 0.4])
    expected = np.zeros(emission.shape)
    for path in itertools.product(range(len(marginal)), repeat=3):
        probability = marginal[path[0]] * emission[path, range(3)].prod()
        for link, (source, target) in zip(links[1:], itertools.pairwise(path), strict=True):
            probability *= link * transition[source, target] + (1 - link) * marginal[target]
        expected[path, range(3)] += probability
    tables = [np.tile(table[:, None, None], (1, 3, 1)) for table in (marginal, scaling)]
    posterior = np.empty((*emission.shape, 1), np.float32)
    chain.run_forward_backward(emission[..., None], *tables, affinity, links[:, None], posterior)
    observed = posterior[..., 0] / posterior[..., 0].sum(axis=0)
    np.testing.assert_allclose(observed, expected / expected.sum(axis=0), rtol=1e-4)


def test_summary_of_a_uniform_posterior():
    uniform = prior.add_unmappable_state(np.diff(prior.LEVEL_EDGES)[None]).reshape(-1, 1, 1)
    summary = np.empty((4, 1, 1), np.float32)
    chain.summarize_posterior(7 * uniform, uniform, prior.LEVEL_EDGES, 0.025, summary)
    expected = [0.5, 0.025, 0.975, 1 - prior.UNMAPPABLE_FRACTION]
    np.testing.assert_allclose(summary.ravel(), expected, atol=1e-5)


def test_each_window_with_a_density_has_a_level_and_evidence(study, profiles):
    values, has_density = compute_values(study, profiles), ~np.isnan(study.density)
    assert_ordered(values[:, :, has_density])
    assert np.isnan(values[:, :, ~has_density]).all()
    assert values[3][:, study.density < 0.01].max() < 0.01
    assert values[3][:, study.density > 10].mean() > 0.4


def test_intervals_include_the_error_of_the_scale(study, profiles):
    models = {sample: model._replace(scale_sd=0) for sample, model in profiles.models.items()}
    beta, lower, _, _ = compute_values(study, profiles)
    exact_lower = compute_values(study, replace(profiles, models=models))[1]
    rows = lower > 0.3
    added_variance = ((beta - lower) ** 2 - (beta - exact_lower) ** 2)[rows] / 1.96**2
    np.testing.assert_allclose(np.sqrt(added_variance) / beta[rows], fit.BLIND_SCALE_SD, rtol=0.01)


@settings(max_examples=12)
@given(
    seed=st.integers(0, 1000),
    windows=st.integers(40, 700),
    depth=st.sampled_from([0.02, 1, 30, 50_000]),
    spacing=st.sampled_from([1, 2, 1000]),
)
def test_any_counts_give_ordered_levels(seed, windows, depth, spacing):
    rng = np.random.default_rng(seed)
    starts = np.cumsum(rng.integers(1, spacing + 1, windows)) * 250
    density = rng.gamma(1, 8, windows)
    counts = rng.poisson(depth * density * rng.gamma(1, 1, windows)) + (rng.random(windows) < 0.2)
    library = {"sex": "", "fragments": counts.sum(), "library_factor": 1.0, "offset": seed % 3}
    intervals = Intervals(("chr1",), np.zeros(windows, np.int32), starts, starts + 250)
    study = Study(intervals, density, counts[:, None], pd.DataFrame(library, ["sample"]))
    assert_ordered(compute_values(study))


def test_threads_blocks_and_the_order_of_samples_change_nothing(study, profiles, monkeypatch):
    expected = estimate_methylation(study, profiles)
    set_threads(1)
    reordered = replace(study, counts=study.counts[:, ::-1], libraries=study.libraries[::-1])
    observed = estimate_methylation(reordered, calibrate(reordered))
    pd.testing.assert_frame_equal(observed[expected.columns], expected, check_exact=True)
    monkeypatch.setattr(estimate, "BLOCK_ROWS", estimate.BLOCK_ROWS // 16)
    pd.testing.assert_frame_equal(estimate_methylation(study, profiles), expected, atol=1e-5)


def test_a_failed_sample_gets_no_level(study, profiles):
    failed = replace(study, libraries=study.libraries.assign(usable=[True, False, True, True]))
    values, others = compute_values(failed), [0, 2, 3]
    assert np.isnan(values[:, 1]).all()
    np.testing.assert_array_equal(values[:, others], compute_values(study, profiles)[:, others])


def test_a_copy_number_loss_does_not_lower_the_levels(simulation):
    counts = simulation.counts().astype({"chrom": str})
    is_lost, thinned = counts["chrom"] == "chr2", counts.copy()
    thinned["P2N"] = np.random.default_rng(1).binomial(counts["P2N"], np.where(is_lost, 0.5, 1))
    loss = pd.DataFrame({"chrom": ["chr2"], "start": 0, "end": 10**6, "P2N": -1.0})
    original, corrected, uncorrected = (
        np.nanmean(compute_values(study)[0, 0, is_lost & (study.density > 4)])
        for table, cnv in ((counts, None), (thinned, loss), (thinned, loss.assign(P2N=0.0)))
        for study in [normalize(table, simulation.sheet.loc[["P2N"]], cnv=cnv)]
    )
    assert corrected == pytest.approx(original, abs=0.05)
    assert uncorrected < original - 0.1


def test_females_have_no_level_on_y_but_a_missing_cnv_call_has_one(simulation):
    counts, cnv = (
        table.assign(chrom=table["chrom"].astype(str).replace("chrX", "chrY"))
        for table in (simulation.counts(), simulation.get_cnv_calls())
    )
    cnv.loc[cnv["chrom"] == "chr2", "P1T"] = np.nan
    study = normalize(counts, simulation.sheet, cnv=cnv)
    table = estimate_methylation(study, calibrate(study))[~np.isnan(study.density)]
    assert table["P2N_beta"].isna().equals(table["chrom"] == "chrY")
    assert table[["P1N_beta", "P1T_beta"]].notna().all(axis=None)
    assert table.loc[table["chrom"] == "chr2", "P1T_evidence"].max() < 1e-6


def test_an_unmappable_run_is_not_called_unmethylated(study, profiles):
    counts = study.counts.copy()
    counts[300:380] = 0
    values = compute_values(replace(study, counts=counts), profiles)
    beta, lower, upper, evidence = values[:, :, 310:370]
    assert evidence.max() < 0.01
    assert beta.mean() > 0.5
    assert (upper - lower).min() > 0.4


def test_distant_windows_are_independent(study):
    sparse = select_rows(study, np.arange(0, len(study.windows), 10))
    starts = np.arange(len(sparse.windows)) * 10**6
    intervals = Intervals(("chr1",), np.zeros(len(starts), np.int32), starts, starts + 250)
    sparse = replace(sparse, windows=intervals, cnv=None)
    profiles, counts = calibrate(sparse), sparse.counts.copy()
    row = np.nanargmax(counts.sum(axis=1))
    counts[row] = 1
    before, after = (compute_values(s, profiles) for s in (sparse, replace(sparse, counts=counts)))
    assert np.flatnonzero(np.abs(after[0] - before[0]).max(axis=0) > 1e-4).tolist() == [row]


def test_a_window_prior_moves_the_levels(study, profiles):
    def compute_mean(efficiency, weights):
        def get_prior(rows, _):
            size = rows.stop - rows.start
            return np.full(size, efficiency), np.tile(weights, (size, 1))

        return np.nanmean(compute_values(study, profiles, prior=get_prior)[0])

    uniform, default = np.ones(prior.LEVEL_COUNT), np.nanmean(compute_values(study, profiles)[0])
    assert compute_mean(1, uniform) == pytest.approx(default, abs=0.002)
    assert compute_mean(2, uniform) < default - 0.1
    assert compute_mean(1, (prior.LEVELS < 0.5) * 1.0) < 0.5


@pytest.mark.parametrize("published", [False, True])
def test_too_few_windows_raise(study, published):
    with pytest.raises(InputError, match=r"too few.*give more windows"):
        calibrate(select_rows(study, slice(200, 201)), published=published)
    known = KnownLevels("bisulfite", np.arange(200, 208), np.ones(8))
    with pytest.raises(InputError, match=r"too few.*calibration.* blind"):
        calibrate(study, known, published=published)


def test_a_control_alone_raises(study):
    alone = replace(study, libraries=study.libraries.assign(usable=[True, False, False, False]))
    with pytest.raises(InputError, match="no usable sample is left"):
        calibrate(alone, KnownLevels("sssi", np.arange(900), np.ones(900), control="P1N"))
