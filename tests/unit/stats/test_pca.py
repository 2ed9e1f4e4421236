import numpy as np
import pandas as pd
import pytest
from scipy import stats

from methquant.stats.pca import compute_associations, compute_pca, parse_covariates


def test_components_equal_those_of_an_svd():
    values = np.random.default_rng(1).normal(size=(7, 300))
    left, singular, _ = np.linalg.svd(values - values.mean(axis=0), full_matrices=False)
    scores, fractions = compute_pca(values, list("abcdefg"))
    np.testing.assert_allclose(scores.abs(), np.abs(left * singular)[:, :6])
    np.testing.assert_allclose(fractions, singular[:6] ** 2 / np.sum(singular**2))


@pytest.mark.parametrize("values", [np.eye(2), np.ones((3, 5)), np.full((3, 5), np.nan)])
def test_too_few_or_equal_samples_have_no_components(values):
    assert compute_pca(values, list("abc")[: len(values)]) is None


def test_associations_equal_anova_and_regression():
    sheet = pd.DataFrame(
        {
            "group": ["NA", "T"] * 4,
            "batch": ["10", "2", "2", "1", "1", "10", "", "NA"],
            "age": ["31", "45,5", "52", "60", "", "38", "71", "66"],
            "barcode": list("abcdefgh"),
            "tissue": ["lung"] * 8,
        }
    )
    covariates = parse_covariates(sheet)
    assert list(covariates) == ["group", "batch", "age"]
    assert list(covariates["batch"].cat.categories) == ["1", "2", "10"]
    y = np.random.default_rng(2).normal(size=8)
    table = compute_associations(pd.DataFrame({"PC1": y}), covariates).set_index("column")
    regression = stats.linregress([31, 45.5, 52, 60, 38, 71, 66], np.delete(y, 4))
    expected = [
        stats.ttest_ind(y[::2], y[1::2]).pvalue,
        stats.f_oneway(y[[0, 5]], y[[1, 2]], y[[3, 4]]).pvalue,
        regression.pvalue,
    ]
    np.testing.assert_allclose(table["pvalue"], expected)
    assert table.loc["age", "r_squared"] == pytest.approx(regression.rvalue**2)
