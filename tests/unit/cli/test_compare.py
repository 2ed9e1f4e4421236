"""Levels against bisulfite data and against gene expression."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from methquant.stats.correlation import compute_spearman, compute_spearman_pvalues


def test_spearman_agrees_with_scipy_on_ties_and_gaps():
    x, y = np.random.default_rng(1).integers(0, 8, (2, 5, 14)).astype(float)
    x[0, :3] = y[1, 5] = np.nan
    correlations, sizes = compute_spearman(x, y)
    expected = [stats.spearmanr(a, b, nan_policy="omit") for a, b in zip(x, y, strict=True)]
    np.testing.assert_allclose(correlations, [each.statistic for each in expected])
    np.testing.assert_allclose(
        compute_spearman_pvalues(correlations, sizes), [e.pvalue for e in expected]
    )


def test_few_samples_get_exact_p_values():
    # Of the 720 orders of six, one is perfect and five swap two neighbours; twice that, both ways.
    pvalues = compute_spearman_pvalues(np.array([-1, 33 / 35, np.nan]), np.array([6, 6, 6]))
    np.testing.assert_allclose(pvalues, [2 / 720, 12 / 720, np.nan])


@pytest.fixture(scope="module")
def directory(cli, tmp_path_factory):
    directory = tmp_path_factory.mktemp("compare")
    size = {"genome_size": 3_000_000, "fragments": 100_000, "patients": 5, "dmr_share": 0.08}
    cli("simulate qsea", outdir=directory, counts_only=True, bisulfite_depth=12, seed=3, **size)
    sheet = pd.read_csv(directory / "samples.csv")
    sheet.loc[3:, "bisulfite_file"] = None
    sheet.to_csv(directory / "samples.csv", index=False)
    names = ("samples.csv", "counts.tsv.gz", "cnv.tsv", "genes.gtf", "expression.tsv")
    files = {name.split(".")[0]: directory / name for name in names}
    cli("qsea run", **files, pair_by="Patient", no_tracks=True, outdir=directory / "out")
    return directory


def table(path):
    return pd.read_csv(path, sep="\t")


def test_agreement_equals_a_direct_computation(directory):
    levels = pd.read_parquet(directory / "out/methylation.parquet").set_index(["chrom", "start"])
    truth = {}
    for sample in ("P1N", "P1T"):
        calls = pd.read_csv(directory / f"{sample}.cov", sep="\t", header=None)
        sums = calls.groupby([calls[0], (calls[1] - 1) // 250 * 250])[[4, 5]].sum()
        truth[sample] = (sums[4] / sums.sum(axis=1))[sums.sum(axis=1) >= 20].reindex(levels.index)
    found = table(directory / "out/comparison/agreement.tsv")
    assert found["sample"].tolist() == ["P1N", "P1T", "P2N", "P1T"]
    assert found.loc[3, ["measure", "reference_sample"]].tolist() == ["difference", "P1N"]
    for row, ours, theirs in (
        (0, levels["P1N_beta"], truth["P1N"]),
        (3, levels["P1T_beta"] - levels["P1N_beta"], truth["P1T"] - truth["P1N"]),
    ):
        pairs = pd.DataFrame({"a": ours, "b": theirs}).dropna()
        rmse = np.sqrt(((pairs.a - pairs.b) ** 2).mean())
        expected = [len(pairs), stats.spearmanr(pairs.a, pairs.b).statistic, rmse]
        assert found.loc[row, "windows":].tolist() == pytest.approx(expected, rel=1e-3)


def test_planted_links_between_promoters_and_expression_are_recovered(directory):
    links = table(directory / "out/comparison/expression.tsv")
    truth = table(directory / "truth_methylation.tsv.gz")
    change = truth.filter(regex="T$").mean(axis=1) - truth.filter(regex="N$").mean(axis=1)
    islands = pd.read_csv(directory / "islands.bed", sep="\t", header=None).to_numpy()
    changes = pd.Series(
        {
            f"GENE{number}": change[(truth.chrom == chrom) & truth.start.between(start, end - 250)]
            .abs()
            .mean()
            for number, (chrom, start, end) in enumerate(islands, 1)
        }
    )
    links["change"] = changes[links["gene"]].to_numpy()
    planted = links[links["change"] > 0.3]
    assert len(planted) >= 5
    assert (planted["spearman"] < -0.5).mean() >= 0.8
    assert (links.loc[links["fdr"] <= 0.1, "spearman"] < 0).mean() >= 0.9
    assert links["change"].head(3).min() > 0.1
    report = (directory / "out/report.html").read_text()
    assert links["gene"][0] in report
    assert "P1T minus P1N" in report


@pytest.fixture
def comparing(directory, tmp_path):
    def options(expression):
        expression.to_csv(tmp_path / "expression.csv", index=False, sep=";", decimal=",")
        return {
            "methylation": directory / "out/methylation.parquet",
            "genes": directory / "genes.gtf",
            "expression": tmp_path / "expression.csv",
            "output": tmp_path,
        }

    return options


def test_unknown_genes_letter_case_and_other_columns_change_nothing(cli, comparing, directory):
    expression = table(directory / "expression.tsv").assign(length=5)
    expression["gene"] = expression["gene"].str.title()
    expression.loc[len(expression)] = ["unknown", *[1] * 11]
    cli("compare", **(options := comparing(expression.iloc[:, ::-1])))
    expected = (directory / "out/comparison/expression.tsv").read_text()
    assert (options["output"] / "expression.tsv").read_text() == expected


def test_invalid_input(run_failing_command, comparing, directory):
    expression = table(directory / "expression.tsv")
    for invalid, message in (
        (expression.iloc[:, :3], "a correlation needs 3"),
        (expression.assign(gene="x"), "use the same names"),
        (expression.iloc[[0, 1, 0]], "line 4: gene 'GENE1' has an earlier row"),
    ):
        assert message in run_failing_command("compare", **comparing(invalid))
    options = comparing(expression)
    assert "needs --genes" in run_failing_command("compare", **options | {"genes": None})
    assert "give --bisulfite or" in run_failing_command("compare", **options | {"expression": None})
    sheet = directory / "samples.csv"
    assert "no column 'donor'" in run_failing_command(
        "compare", **options, samples=sheet, pair_by="donor"
    )
