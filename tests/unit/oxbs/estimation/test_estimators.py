"""The estimators, against worked cases and general-purpose optimisers."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats

from methquant import InputError, set_threads
from methquant.oxbs import Chemistry, Rates, estimate, estimate_counts

PERFECT = Chemistry.from_rates()
FLAWED = Chemistry.from_rates(
    {"tab": Rates(0.01, 0.04, 0.9)}, conversion=0.98, over_conversion=0.03, oxidation=0.85
)
ASSAY_SETS = [("bs", "oxbs"), ("bs", "tab"), ("oxbs", "tab"), ("bs", "oxbs", "tab")]


def test_the_closed_form_by_hand():
    mc, hmc = levels = estimate([0.8, 0.2, np.nan, 0.5], [0.5, 0.4, 0.5, 0.5], 10, [10, 30, 10, 0])
    np.testing.assert_allclose(mc, [0.5, 14 / 40, np.nan, np.nan])
    np.testing.assert_allclose(hmc, [0.3, 0, np.nan, np.nan])
    np.testing.assert_allclose(levels.unmodified, [0.2, 26 / 40, np.nan, np.nan])
    assert estimate(0.2, 0.4) == pytest.approx((0.3, 0))
    assert estimate(0.2, 0.4, method="subtract") == pytest.approx((0.4, -0.2))


def test_exact_betas_of_flawed_chemistry_give_back_the_levels():
    bs, oxbs, tab = FLAWED.select_assays(["bs", "oxbs", "tab"]).matrix @ [0.3, 0.5, 0.2]
    assert (bs, oxbs) == pytest.approx((0.685, 0.685 - 0.2 * 0.85 * 0.95))
    assert estimate(bs, oxbs, chemistry=FLAWED) == pytest.approx((0.5, 0.2))
    assert estimate(bs, oxbs, tab_beta=tab, chemistry=FLAWED) == pytest.approx((0.5, 0.2))


def compute_log_likelihood(levels, rates, unconverted, depth):
    probability = np.clip(rates @ [1 - sum(levels), *levels], 1e-13, 1 - 1e-13)
    return unconverted @ np.log(probability) + (depth - unconverted) @ np.log1p(-probability)


def find_numerical_maximum(*data):
    def levels(fractions):
        return fractions[0] * (1 - fractions[1]), fractions[0] * fractions[1]

    fits = (
        optimize.minimize(
            lambda fractions: -compute_log_likelihood(levels(fractions), *data) / data[2].sum(),
            start,
            bounds=[(0, 1)] * 2,
            tol=1e-13,
            jac="3-point",
        )
        for start in ([0.5, 0.5], [0.9, 0.05])
    )
    return levels(min(fits, key=lambda fit: fit.fun).x)


@pytest.mark.parametrize("chemistry", [PERFECT, FLAWED], ids=["perfect", "flawed"])
@pytest.mark.parametrize("assays", ASSAY_SETS, ids="+".join)
def test_the_estimate_is_the_numerical_maximum_of_the_likelihood(assays, chemistry):
    random = np.random.default_rng(1)
    depth = random.choice([1, 3, 10, 40, 1000], (len(assays), 40))
    unconverted = random.binomial(depth, random.beta(0.7, 0.7, depth.shape))
    counts = dict(zip(assays, zip(unconverted, depth, strict=True), strict=True))
    result = estimate_counts(**counts, chemistry=chemistry)[["5mc", "5hmc"]].to_numpy()
    rates = np.array([chemistry.rates[assay] for assay in assays])
    for actual, *site in zip(result, unconverted.T, depth.T, strict=True):
        best = find_numerical_maximum(rates, *site)
        assert (
            compute_log_likelihood(actual, rates, *site)
            >= compute_log_likelihood(best, rates, *site) - 1e-7
        )
        assert actual == pytest.approx(best, abs=1e-4)


def test_the_oxybs_method_is_the_numerical_maximum_of_its_likelihood():
    random = np.random.default_rng(2)
    betas, totals = random.uniform(0.02, 0.98, (2, 20)), random.choice([15, 200, 9000], (2, 20))
    result = np.transpose(estimate(*betas, *totals, method="oxybs"))
    for actual, beta, total in zip(result, betas.T, totals.T, strict=True):

        def compute_loss(fractions, beta=beta, total=total):
            level = np.array([fractions[0], fractions[0] * fractions[1]])
            return -stats.beta.logpdf(beta, total * level, total * (1 - level)).sum() / total.sum()

        both, fraction = optimize.minimize(
            compute_loss, [0.5, 0.5], bounds=[(1e-3, 0.999), (1e-3, 1)], tol=1e-13
        ).x
        assert actual == pytest.approx([both * fraction, both * (1 - fraction)], abs=1e-4)


LIBRARY = st.one_of(st.integers(0, 12), st.integers(0, 10**9)).flatmap(
    lambda depth: st.tuples(st.integers(0, depth), st.just(depth))
)


@given(st.tuples(LIBRARY, LIBRARY, LIBRARY), st.sampled_from(ASSAY_SETS), st.booleans())
def test_levels_are_fractions_inside_their_intervals(libraries, assays, flawed):
    counts = {assay: ([m], [n]) for assay, (m, n) in zip(assays, libraries, strict=False)}
    site = estimate_counts(**counts, chemistry=FLAWED if flawed else PERFECT).iloc[0]
    if sum(n > 0 for _, (n,) in counts.values()) < 2:
        assert site.isna().all()
        return
    for mark in ("5mc", "5hmc"):
        assert 0 <= site[f"{mark}_lower"] <= site[mark] <= site[f"{mark}_upper"] <= 1
    assert site["5mc"] + site["5hmc"] <= 1 + 1e-12
    assert not site["5hmc_pvalue"] <= 0


def test_the_test_of_5hmc_is_fishers_and_its_fdr_is_benjamini_hochbergs():
    random = np.random.default_rng(3)
    depth = random.choice([2, 10, 60, 2000], (2, 200))
    unconverted = random.binomial(depth, [[0.62], [0.55]])
    result = estimate_counts(bs=(unconverted[0], depth[0]), oxbs=(unconverted[1], depth[1]))
    expected = stats.hypergeom.sf(unconverted[0] - 1, depth.sum(0), unconverted.sum(0), depth[0])
    np.testing.assert_allclose(result["5hmc_pvalue"], expected, rtol=1e-5)
    np.testing.assert_allclose(result["5hmc_fdr"], stats.false_discovery_control(expected), 1e-5)


def test_unequal_conversion_is_not_taken_for_5hmc():
    chemistry = Chemistry.from_rates({"bs": Rates(c=0.015), "oxbs": Rates(c=0.003)})
    counts = {"bs": ([150], [10_000]), "oxbs": ([30], [10_000])}
    assert estimate_counts(**counts)["5hmc_pvalue"][0] < 1e-10
    corrected = estimate_counts(**counts, chemistry=chemistry).iloc[0]
    assert corrected["5hmc"] == pytest.approx(0, abs=1e-9)
    assert corrected["5hmc_pvalue"] > 0.4


def test_tab_seq_is_tested_against_its_background_and_not_without_one():
    counts = {"bs": ([20], [30]), "tab": ([5], [30])}
    result = estimate_counts(**counts, chemistry=FLAWED)["5hmc_pvalue"][0]
    assert result == pytest.approx(special.bdtrc(4, 30, 0.04), 1e-5)
    assert np.isnan(estimate_counts(**counts)["5hmc_pvalue"][0])


def test_a_rate_that_one_library_lacks_comes_from_its_partner():
    chemistry = Chemistry.from_rates({"oxbs": Rates(0.01, 0.96, 0.1)})
    assert chemistry.rates["bs"] == (0.01, 0.96, 0.96)


def test_frames_keep_their_labels_and_their_missing_values():
    bs = pd.DataFrame({"a": [0.8, None], "b": [0.1, 0.6]}, ["cg1", "cg2"]).convert_dtypes()
    mc, hmc = estimate(bs, bs / 2)
    pd.testing.assert_frame_equal(hmc, (bs / 2).astype(float))
    pd.testing.assert_series_equal(estimate(bs["b"], bs["b"] / 2).mc, mc["b"], check_names=False)
    depth = pd.Series([10, 10], bs.index)
    result = estimate_counts(bs=(bs["a"] * depth, depth), oxbs=(depth - 5, depth))
    pd.testing.assert_series_equal(result["5hmc"], pd.Series([0.3, np.nan], bs.index, name="5hmc"))


def test_threads_and_memory_order_do_not_matter():
    bs, oxbs = np.random.default_rng(4).random((2, 300_000, 4))
    expected = estimate(bs, oxbs)
    np.testing.assert_allclose(expected.hmc, np.maximum(bs - oxbs, 0))
    set_threads(1)
    np.testing.assert_array_equal(estimate(np.asfortranarray(bs), oxbs), expected)


FRAME = pd.DataFrame({"a": [0.1, 0.2]})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: estimate([80.0], [50.0]), "fractions from 0 to 1"),
        (lambda: estimate([0.8], [0.5], -1, 1, method="subtract"), "totals at least 0"),
        (lambda: estimate([0.8]), "bs alone cannot tell 5hmC from 5mC"),
        (lambda: estimate([0.8], [0.5], 1000), "a total for each beta"),
        (lambda: estimate([0.8], [0.5], method="oxybs"), "a total for each beta"),
        (lambda: estimate(0.8, 0.5, 9, 9, method="oxybs", chemistry=FLAWED), "uncorrected"),
        (lambda: estimate([0.8], [0.5], method="em"), "mle"),
        (lambda: estimate([0.8, 0.1], [0.5]), "one shape"),
        (lambda: estimate(FRAME, FRAME[::-1]), "differ in their row or column labels"),
        (lambda: estimate_counts(bs=([3], [2]), oxbs=([1], [2])), "whole numbers"),
        (lambda: estimate_counts(bs=([1], [2.5]), oxbs=([1], [2])), "whole numbers"),
        (lambda: Chemistry.from_rates(oxidation=85), "oxidation"),
        (
            lambda: estimate(0.8, 0.5, chemistry=Chemistry.from_rates({"oxbs": Rates(hmc=0.95)})),
            "cannot tell 5hmC from 5mC",
        ),
    ],
)
def test_invalid_arguments_are_rejected(call, message):
    with pytest.raises(InputError, match=message):
        call()
