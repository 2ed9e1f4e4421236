"""Real arrays against ENmix and OxyBS, and real amplicons against their spike-in controls."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from methquant import io, oxbs

MATRICES = ("bs_beta", "oxbs_beta", "bs_total", "oxbs_total")
QUICK = {"no_tracks": True, "no_report": True}


def read_matrix(path):
    return pd.read_csv(path, sep="\t", index_col=0)


def select_mark(levels, mark):
    columns = levels.filter(regex=f"_{mark}$")
    return columns.rename(columns=lambda name: name.removesuffix(f"_{mark}"))


@pytest.fixture(scope="module")
def arrays(reference_data):
    return reference_data / "oxbs_array"


@pytest.fixture(scope="module")
def results(cli, arrays, tmp_path_factory):
    """A directory of results for each method."""
    directories = {
        method: tmp_path_factory.mktemp(method) for method in ("mle", "oxybs", "subtract")
    }
    files = {name: arrays / f"{name}.tsv" for name in MATRICES}
    for method, directory in directories.items():
        cli("oxbs run", **files, method=method, outdir=directory, **QUICK)
    return directories


@pytest.mark.parametrize("mark", ["5mc", "5hmc"])
def test_a_run_reproduces_enmix(arrays, results, mark):
    expected = read_matrix(arrays / f"expected_{mark}.tsv")
    stored = pd.read_parquet(results["mle"] / "levels.parquet").set_index("probe")
    for levels in (stored, read_matrix(results["mle"] / "levels.tsv.gz")):
        pd.testing.assert_frame_equal(select_mark(levels, mark), expected, rtol=0, atol=1e-6)
        assert levels.filter(regex="lower|upper|pvalue").empty


def test_the_python_api_reproduces_enmix(arrays):
    result = oxbs.estimate(*(read_matrix(arrays / f"{name}.tsv") for name in MATRICES))
    read = io.read_arrays(**{name: arrays / f"{name}.tsv" for name in MATRICES})
    for mark, exact, rounded in zip(
        ("5mc", "5hmc"), result, oxbs.estimate(**read.frames()), strict=True
    ):
        expected = read_matrix(arrays / f"expected_{mark}.tsv")
        pd.testing.assert_frame_equal(exact, expected, rtol=0, atol=1e-12)
        pd.testing.assert_frame_equal(rounded, expected, rtol=0, atol=1e-6)


@pytest.mark.parametrize("mark", ["5mc", "5hmc"])
def test_the_oxybs_method_matches_oxybs(arrays, results, mark):
    result = select_mark(read_matrix(results["oxybs"] / "levels.tsv.gz"), mark)
    error = (result - read_matrix(arrays / f"expected_oxybs_{mark}.tsv")).abs()
    assert (error <= 0.002).mean(axis=None) >= 0.99


def test_the_papers_comparison_of_the_three_methods_holds(results):
    hmc = {
        m: select_mark(read_matrix(directory / "levels.tsv.gz"), "5hmc")
        for m, directory in results.items()
    }
    assert (hmc["oxybs"] - hmc["mle"]).abs().max(axis=None) <= 0.005
    assert 0.12 <= (hmc["subtract"] < 0).mean(axis=None) <= 0.38
    assert hmc["mle"].min(axis=None) == 0


@pytest.fixture(scope="module")
def amplicons(reference_data):
    return reference_data / "oxbs_amplicons"


def test_all_24_amplicon_samples_give_the_closed_form(cli, amplicons, tmp_path):
    cli("oxbs run", samples=amplicons / "samples.csv", outdir=tmp_path, **QUICK)
    levels = pd.read_parquet(tmp_path / "levels.parquet").set_index(["chrom", "end"])
    sheet = pd.read_csv(amplicons / "samples.csv", index_col=0)
    assert len(sheet) == 24
    for sample, files in sheet.iterrows():
        bs, ox = (
            pd.read_csv(amplicons / name, sep="\t", names=[*"cse%mu"], index_col=[0, 2]).reindex(
                levels.index
            )
            for name in files[["bs", "oxbs"]]
        )
        p, q, pooled = (c["m"] / (c["m"] + c["u"]) for c in (bs, ox, bs + ox))
        np.testing.assert_allclose(levels[f"{sample}_5hmc"], (p - q).clip(0), atol=1e-12)
        np.testing.assert_allclose(levels[f"{sample}_5mc"], q.where(p >= q, pooled), atol=1e-12)


def test_rates_from_half_of_the_controls_halve_the_error_on_the_rest(cli, amplicons, tmp_path):
    controls = pd.read_csv(
        amplicons / "controls.bed", sep="\t", names=["chrom", "start", "end", "state"]
    )
    controls[::2].to_csv(tmp_path / "half.bed", sep="\t", header=False, index=False)
    errors = []
    for given in (None, tmp_path / "half.bed"):
        cli(
            "oxbs run",
            samples=amplicons / "samples.csv",
            controls=given,
            outdir=tmp_path / "out",
            **QUICK,
        )
        validation = controls[1::2].merge(pd.read_parquet(tmp_path / "out" / "levels.parquet"))
        assert len(validation) == 44
        off = [
            select_mark(validation, s.lower()).sub(validation["state"] == s, axis=0)
            for s in ("5mC", "5hmC")
        ]
        errors.append((np.nanmean(np.abs(off)), np.sqrt(np.nanmean(np.square(off)))))
    assert (np.divide(*errors) >= 2).all()


def test_vitamin_c_is_tested_against_control_with_time_as_a_covariate(cli, amplicons, tmp_path):
    inputs = {"samples": amplicons / "samples.csv", "controls": amplicons / "controls.bed"}
    cli("oxbs run", **inputs, design="~ hours + group", method="subtract", outdir=tmp_path, **QUICK)
    levels = pd.read_parquet(tmp_path / "levels.parquet").query("~control")
    sheet = pd.read_csv(inputs["samples"], index_col=0)
    tests = {}
    for mark in ("5mc", "5hmc"):
        tests[mark] = pd.read_parquet(tmp_path / f"diff/vitamin_c_vs_control.{mark}.sites.parquet")
        assert tests[mark]["start"].tolist() == levels["start"].tolist()
        fits = [
            smf.ols("level ~ hours + group", sheet.assign(level=site)).fit()
            for _, site in select_mark(levels, mark).iterrows()
        ]
        effects = [fit.params["group[T.vitamin_c]"] for fit in fits]
        np.testing.assert_allclose(tests[mark]["delta_beta"], effects, atol=0.01)
    # Vitamin C speeds up TET, which takes 5mC off these enhancers of Foxp3.
    lost = tests["5mc"].query("fdr <= 0.05")["delta_beta"]
    assert len(lost) >= 10
    assert (lost < 0).all()


def test_the_interaction_of_vitamin_c_and_time_is_tested(cli, amplicons, tmp_path):
    inputs = {"samples": amplicons / "samples.csv", "controls": amplicons / "controls.bed"}
    cli("oxbs run", **inputs, design="~ group * hours", method="subtract", outdir=tmp_path, **QUICK)
    levels = pd.read_parquet(tmp_path / "levels.parquet").query("~control")
    sheet = pd.read_csv(inputs["samples"], index_col=0)
    for mark in ("5mc", "5hmc"):
        tests = pd.read_parquet(
            tmp_path / f"diff/vitamin_c_vs_control_x_hours.{mark}.sites.parquet"
        )
        fits = [
            smf.ols("level ~ group * hours", sheet.assign(level=site)).fit()
            for _, site in select_mark(levels, mark).iterrows()
        ]
        effects = [fit.params["group[T.vitamin_c]:hours"] for fit in fits]
        np.testing.assert_allclose(tests["delta_beta"], effects, atol=3e-4)
        assert tests["pvalue"].notna().sum() == 15
