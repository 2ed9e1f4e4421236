"""The published posterior against quadrature."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import cumulative_trapezoid, trapezoid
from scipy.special import xlogy

from methquant.qsea.methylation.published_posterior import compute_flat_prior_posterior


def integrate_posterior(count, background, enrichment):
    """On a grid that is narrowed to where the posterior has its mass."""
    levels = np.linspace(0, 1, 20_001)
    for _ in range(3):
        rates = background + enrichment * levels
        logs = xlogy(count, rates) - rates
        grid, density = levels, np.exp(logs - logs.max())
        first, last = np.flatnonzero(density > 1e-15)[[0, -1]]
        levels = np.linspace(grid[max(first - 1, 0)], grid[min(last + 1, len(grid) - 1)], len(grid))
    cumulative = cumulative_trapezoid(density, grid, initial=0)
    mean = trapezoid(density * grid, grid) / cumulative[-1]
    return np.r_[mean, np.interp([0.025, 0.975], cumulative / cumulative[-1], grid)]


def posterior(count, background, enrichment):
    return compute_flat_prior_posterior(
        np.array([count]), np.array([background]), np.array([enrichment])
    )[:, 0]


def assert_agrees(count, background, enrichment):
    expected = integrate_posterior(count, background, enrichment)
    tolerance = 2e-3 * (expected[2] - expected[1]) + 2e-7
    np.testing.assert_allclose(posterior(count, background, enrichment), expected, 0, tolerance)


@pytest.mark.parametrize(
    "case",
    [
        (0, 0.0, 3.0),
        (0, 2.0, 1e6),
        (31, 0.5, 40.0),
        (32, 0.5, 40.0),
        (256, 10.0, 300.0),
        (3, 5e4, 100.0),
        (10**6, 1e3, 2e6),
        (10**6, 1e3, 1e6),
        (10**6, 1e3, 2.5e5),
        (10**6, 1e6, 50.0),
        (10**6, 2e6, 1e6),
    ],
)
def test_mean_and_quantiles_at_the_extremes(case):
    assert_agrees(*case)


@given(st.floats(0.5, 6), st.floats(-3, 1), st.floats(-1, 4.9))
def test_mean_and_quantiles_anywhere(log_enrichment, log_noise, level):
    enrichment = 10**log_enrichment
    background = enrichment * 10**log_noise
    assert_agrees(int(max(0, background + enrichment * level)), background, enrichment)


def test_no_level_below_three_expected_reads_and_one_far_above_them():
    assert np.isnan(posterior(1, 0.1, 2.99)).all()
    assert np.isnan(posterior(1, np.nan, 10)).all()
    assert posterior(52, 1, 10).tolist() == [1, 1, 1]
    assert posterior(51, 1, 10)[0] < 1
