import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from methquant.core.intervals import Intervals
from methquant.qsea.dmr.glm import run_glm_test
from methquant.qsea.dmr.negative_binomial import (
    compute_likelihood_ratio,
    fit_glm,
    maximize_likelihood,
)
from methquant.settings.design import DesignSettings
from methquant.stats.design import build_contrasts
from methquant.stats.least_squares import LinearModel
from methquant.stats.moderation import VariancePrior
from methquant.stats.regions import Runs
from methquant.stats.segmentation import Segmenter, Track
from tests.support.dmr import make_sheet

SHEET = make_sheet(
    "ABABABABABAB",
    patient=list("ppqqrrssttuu"),
    age=[31, 45, 52, 38, 67, 71, 29, 58, 44, 63, 50, 36],
)
DESIGNS = [
    ("~ group", ()),
    ("~ patient + group", ()),
    ("~ patient + age + group", ()),
    ("~ group * age", ("age",)),
    ("~ 0 + age", ()),
]


def build_design(design, contrast):
    (actual,) = build_contrasts(SHEET, DesignSettings(design=design, contrast=contrast))
    return actual.matrix, LinearModel.from_design(actual.matrix, SHEET)


@pytest.mark.parametrize(("design", "contrast"), DESIGNS)
def test_least_squares_agree_with_statsmodels(design, contrast):
    matrix, model = build_design(design, contrast)
    rng = np.random.default_rng(0)
    values, weights = rng.normal(size=(12, 3)), rng.uniform(0.2, 5, (12, 3))
    fit, leverage = model.fit_values(values * weights, weights), model.compute_leverage(weights)
    for locus in range(3):
        oracle = sm.WLS(values[:, locus], matrix, weights[:, locus]).fit()
        whitened = matrix * np.sqrt(weights[:, [locus]])
        assert model.residual_df == oracle.df_resid
        assert fit.fitted[:, locus] == pytest.approx(oracle.fittedvalues)
        assert fit.effect[locus] == pytest.approx(oracle.params[-1])
        assert 1 / fit.information[locus] == pytest.approx(oracle.normalized_cov_params[-1, -1])
        assert leverage[:, locus] == pytest.approx(np.diag(whitened @ np.linalg.pinv(whitened)))


def test_pairs_cost_no_columns():
    assert len(build_design("~ patient + group", ())[1].columns) == 1


@pytest.mark.parametrize(("design", "contrast"), DESIGNS[:4])
def test_the_glm_agrees_with_statsmodels(design, contrast):
    matrix, model = build_design(design, contrast)
    rng = np.random.default_rng(1)
    exposure = rng.uniform(0.5, 2, (12, 8)) * np.geomspace(3, 1e5, 8)
    counts = rng.poisson(exposure * rng.gamma(3, 1 / 3, (12, 8)) * np.tile([[1], [2.5]], (6, 1)))
    ours = run_glm_test(counts, exposure, model)
    for window in range(8):
        family = sm.families.NegativeBinomial(alpha=max(ours.dispersion[window], 2**-13))
        full, reduced = (
            sm.GLM(counts[:, window] + 1, x, family, exposure=exposure[:, window]).fit(tol=1e-10)
            for x in (matrix, matrix[:, :-1])
        )
        pvalue = stats.chi2.sf(reduced.deviance - full.deviance, 1)
        assert ours.log2fc[window] == pytest.approx(full.params[-1] / np.log(2), abs=1e-4)
        assert ours.pvalue[window] == pytest.approx(pvalue, rel=1e-3)


@pytest.mark.parametrize(("design", "contrast"), DESIGNS[:4])
def test_the_default_likelihood_ratio_agrees_with_statsmodels(design, contrast):
    matrix, model = build_design(design, contrast)
    rng = np.random.default_rng(4)
    counts = rng.poisson(np.geomspace(3, 300, 6) * rng.gamma(2, 1 / 2, (12, 6))).astype(float)
    offsets = rng.dirichlet(np.full(12, 10), 6).T * counts.sum(axis=0)
    dispersion = np.full(counts.shape, 0.3)
    full, _ = fit_glm(counts, offsets, dispersion, model)
    reduced, _ = maximize_likelihood(counts, offsets, dispersion, model.reduced)
    family = sm.families.NegativeBinomial(alpha=0.3)
    expected = [
        np.diff([sm.GLM(y, x, family, exposure=e).fit().deviance for x in (matrix, matrix[:, :-1])])
        for y, e in zip(counts.T, offsets.T, strict=True)
    ]
    ratios = compute_likelihood_ratio(counts, full, reduced, dispersion)
    np.testing.assert_allclose(ratios, np.ravel(expected), atol=0.01)


def test_the_combined_pvalue_holds_its_level():
    rng = np.random.default_rng(5)
    true = np.where(rng.random(400_000) < 0.05, 9, 1)
    variances, z = true * rng.chisquare(4, len(true)) / 4, rng.normal(0, np.sqrt(true))
    prior = VariancePrior.from_variances(variances, 4, is_marginal=np.array([True]))
    for level in (0.05, 0.001):
        assert np.mean(prior.compute_pvalues(z, variances) < level) == pytest.approx(level, rel=0.3)


def test_moderation_recovers_limmas_test_under_limmas_prior():
    rng = np.random.default_rng(2)
    true = 8 / rng.chisquare(8, 100_000)
    prior = VariancePrior.from_variances(true * rng.chisquare(4, len(true)) / 4, 4, floor=0.1)
    z, variances = np.array([1.0, -2.5, 4, 6]), np.array([0.5, 1, 2, 3])
    expected = 2 * stats.t.sf(np.abs(z) / np.sqrt((8 + 4 * variances) / 12), 12)
    np.testing.assert_allclose(prior.compute_pvalues(z, variances), expected, rtol=0.15)


def test_moderation_holds_its_level_in_each_class_when_few_loci_are_variable():
    rng = np.random.default_rng(3)
    classes = rng.integers(2, size=400_000) * 2  # Class 1 is never seen.
    true = np.where(rng.random(len(classes)) < 0.05 * classes, 25, 1)
    variances, z = true * rng.chisquare(3, len(true)) / 3, rng.normal(0, np.sqrt(true))
    pvalues = VariancePrior.from_variances(variances, 3, classes, 3).compute_pvalues(
        z, variances, classes
    )
    for level in (0.05, 0.001):
        fractions = pd.Series(pvalues < level).groupby(classes).mean()
        np.testing.assert_allclose(fractions, level, rtol=0.3)


def test_the_segmenter_agrees_with_a_sum_over_all_paths():
    segmenter = Segmenter(
        np.array([0, 1, -1.0]), np.array([0.8, 0.15, 0.05]), np.array([2, 4, 3.0]), np.full(3, 9)
    )
    z, sensitivity = np.array([0.3, 2.5, 1.9, -2.2, -0.4]), np.array([1, 2, 3, 2, 0.5])
    steps = np.array([np.inf, 1, 3, np.inf, 1])
    paths = np.indices([3] * 5).reshape(5, -1).T
    probability, before = np.ones(len(paths)), np.zeros(len(paths), int)
    for i, state in enumerate(paths.T):
        stay = np.where(before > 0, (1 - 1 / segmenter.lengths[before]) ** steps[i], 0)
        probability *= stay * (state == before) + (1 - stay) * segmenter.entries[state]
        probability *= stats.norm.pdf(z[i], segmenter.effects[state] * sensitivity[i])
        before = state
    expected = [probability @ (paths == state) / probability.sum() for state in (1, 2)]
    actual = segmenter.compute_posterior(Track(z, sensitivity, steps))
    np.testing.assert_allclose(actual, expected, atol=1e-6)


def test_runs_end_at_a_new_label_a_gap_and_a_contig():
    start = np.array([0, 10, 20, 30, 45, 70, 80, 0])
    loci = Intervals(("a", "b"), np.array([0] * 7 + [1], np.int32), start, start + 10)
    runs = Runs.from_labels(loci, np.array([1, 1, 0, -1, -1, -1, 1, 1]), gap=5)
    assert runs.to_intervals(loci).to_frame().to_numpy().tolist() == [
        ["a", 0, 20],
        ["a", 30, 55],
        ["a", 70, 80],
        ["a", 80, 90],
        ["b", 0, 10],
    ]
    values = np.arange(8.0)
    assert runs.reduce_values(np.minimum, values).tolist() == [0, 3, 5, 6, 7]
    assert runs.compute_mean(values, weights=values + 1)[:2] == pytest.approx([2 / 3, 32 / 9])
