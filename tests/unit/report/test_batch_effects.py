"""Which columns of the sample sheet the summary reports as possible batch effects."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from methquant.report.sections.metrics import Metric
from methquant.report.sections.pca import PcaInput, build_pca_reports, concatenate_scores

SAMPLES = [f"S{index}" for index in range(8)]
SHEET = pd.DataFrame(
    {
        "group": list("NTNTNTNT"),
        "patient": list("11223344"),
        "sex": list("mmmmffff"),
        "lane": list("12211221"),
        "kit": list("abababab"),
    },
    SAMPLES,
)


def build_report(design, column):
    """Return the PCA of values that differ by `column`, and are otherwise noise."""
    rng = np.random.default_rng(1)
    shifts = np.outer(pd.factorize(SHEET[column])[0], rng.normal(size=500))
    values = shifts + rng.normal(0, 0.2, shifts.shape)
    tests = SimpleNamespace(metadata={"column": "group"})
    comparison = SimpleNamespace(tests=tests, parameters={"design": design})
    results = SimpleNamespace(covariates=SHEET, comparisons=[comparison])
    (report,) = build_pca_reports([PcaInput("pca", "5mC", values, SAMPLES, "site")], results)
    return report


def test_a_column_outside_the_design_is_reported():
    (finding,) = build_report("~ group", "lane").describe_findings()
    assert "lane is outside the design but explains 100% of PC1" in finding
    assert "add it to the design" in finding


@pytest.mark.parametrize(
    ("design", "column", "role"),
    [
        ("~ factor(Lane) + group", "lane", "in the design"),
        ("~ patient + group", "sex", "covered by patient"),
    ],
)
def test_a_column_that_the_design_adjusts_for_is_not_reported(design, column, role):
    report = build_report(design, column)
    assert not [text for text in report.describe_findings() if f"{column} is outside" in text]
    assert set(report.associations.loc[report.associations["column"] == column, "role"]) == {role}


def test_a_column_that_equals_the_groups_is_reported_as_confounded():
    (finding,) = build_report("~ group", "kit").describe_findings()
    assert "kit is outside the design" in finding
    assert "confounded with group" in finding


def test_too_few_samples_give_a_table_without_rows():
    assert list(concatenate_scores([])) == ["sample", "measure", "PC1", "PC2"]


def test_a_cell_has_a_status_only_beyond_its_limit():
    depth = Metric("depth", "Depth", ".1f", "", minimum=10, status="fail")
    statuses = [depth.build_cell({"depth": x, "qc": "fail"}).status for x in (9.9, 10, np.nan)]
    assert statuses == ["fail", None, None]
    sex = Metric("inferred", "Sex", "s", "", expected_column="sex")
    rows = [{"inferred": "male", "sex": text, "qc": "warn"} for text in ("female", "male", "")]
    assert [sex.build_cell(row).status for row in rows] == ["warn", None, None]
