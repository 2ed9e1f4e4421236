"""Intervals, regions, correction and differences, against simulated truth."""

import numpy as np
import pandas as pd
import pytest

from methquant.oxbs import Chemistry, Rates, estimate_calls, estimate_counts, find_differences

QUICK = {"no_tracks": True, "no_report": True}
MARKS = ("5mc", "5hmc")
FLAWED = Chemistry.from_rates(
    {"tab": Rates(0.01, 0.04, 0.9)}, conversion=0.99, over_conversion=0.02, oxidation=0.85
)


def simulate_sites(depth, chemistry, assays, count=40_000):
    random = np.random.default_rng(depth)
    modified = random.beta(0.6, 0.5, count)
    hmc = modified * random.beta(2, 8, count) * (random.random(count) < 0.6)
    truth = np.array([1 - modified, modified - hmc, hmc])
    counts = {}
    for assay in assays:
        reads = np.maximum(random.poisson(depth, count), 1)
        counts[assay] = random.binomial(reads, np.clip(chemistry.rates[assay] @ truth, 0, 1)), reads
    return dict(zip(MARKS, truth[1:], strict=True)), counts


@pytest.mark.parametrize("depth", [5, 30, 100])
@pytest.mark.parametrize("chemistry", [Chemistry.from_rates(), FLAWED], ids=["perfect", "flawed"])
@pytest.mark.parametrize(
    "assays", [("bs", "oxbs"), ("bs", "tab"), ("bs", "oxbs", "tab")], ids="+".join
)
def test_intervals_cover_and_no_narrower_ones_would(depth, chemistry, assays):
    truth, counts = simulate_sites(depth, chemistry, assays)
    result = estimate_counts(**counts, chemistry=chemistry)
    for mark, true in truth.items():
        lower, level, upper = (result[mark + end] for end in ("_lower", "", "_upper"))

        def measure_coverage(
            scale, sites=slice(None), lower=lower, level=level, upper=upper, true=true
        ):
            inside = (true - level).between(scale * (lower - level), scale * (upper - level))
            return inside[sites].mean()

        assert min(measure_coverage(1), measure_coverage(1, true > 0)) >= 0.93
        assert measure_coverage(0.85, true > 0) < 0.95


@pytest.mark.parametrize("depth", [5, 30, 100])
def test_intervals_are_about_as_narrow_as_newcombes(depth):
    from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

    _, counts = simulate_sites(depth, Chemistry.from_rates(), ("bs", "oxbs"))
    result = estimate_counts(**counts)
    classical = {
        "5mc": proportion_confint(*counts["oxbs"], method="wilson"),
        "5hmc": confint_proportions_2indep(*counts["bs"], *counts["oxbs"], method="newcomb"),
    }
    for mark, limits in classical.items():
        width = (result[f"{mark}_upper"] - result[f"{mark}_lower"]).mean()
        assert width <= 1.1 * np.ptp(np.clip(limits, 0, 1), axis=0).mean()


@pytest.mark.parametrize("depth", [5, 30, 100])
@pytest.mark.parametrize("assays", [("bs", "oxbs"), ("bs", "oxbs", "tab")], ids="+".join)
def test_5hmc_is_found_where_there_is_none_no_more_often_than_stated(depth, assays):
    truth, counts = simulate_sites(depth, FLAWED, assays)
    result, absent = estimate_counts(**counts, chemistry=FLAWED), truth["5hmc"] == 0
    assert (result["5hmc_pvalue"][absent] <= 0.05).mean() <= 0.05
    called = result["5hmc_fdr"] <= 0.05
    assert (called & absent).sum() <= 0.05 * called.sum()
    assert depth < 100 or called.sum() > 2000


def test_regions_have_no_noise_floor():
    start = 10 * np.arange(100_000)
    sites = pd.DataFrame({"chrom": "chr1", "start": start, "end": start + 1, "total": 10})
    bs, oxbs = (
        sites.assign(methylated=m)
        for m in np.random.default_rng(1).binomial(10, 0.8, (2, len(start)))
    )
    assert estimate_calls(bs, oxbs)["5hmc"].mean() == pytest.approx(0.069, abs=0.001)
    regions = estimate_calls(bs, oxbs, window=1000)
    assert (regions["sites"] == 100).all()
    assert regions["5hmc"].mean() < 0.01
    assert regions["5mc"].mean() == pytest.approx(0.8, abs=0.005)


def test_correction_removes_the_bias_of_a_poor_oxidation(cli, tmp_path):
    perfect_bisulfite = {"conversion": 1, "over_conversion": 0}
    study = {"groups": 1, "replicates": 1, "depth": 100, "oxidation": 0.85, **perfect_bisulfite}
    cli("simulate oxbs", outdir=tmp_path, **study)
    truth = pd.read_csv(tmp_path / "truth_levels.tsv.gz", sep="\t").query("control_1_5hmc > 0.15")

    def measure_bias(**options):
        cli(
            "oxbs run",
            samples=tmp_path / "samples.csv",
            outdir=tmp_path / "out",
            **options,
            **QUICK,
        )
        result = truth.iloc[:, :3].merge(pd.read_parquet(tmp_path / "out/levels.parquet"))
        return np.array(
            [result[f"control_1_{m}"].mean() - truth[f"control_1_{m}"].mean() for m in MARKS]
        )

    plain = measure_bias()
    assert plain == pytest.approx([0.034, -0.034], abs=0.005)
    for known in ({"controls": tmp_path / "controls.bed"}, {"oxidation": 0.85}):
        assert (abs(measure_bias(**known)) <= 0.2 * abs(plain)).all()


CONDITIONS = {
    "alike": {},
    "three times the depth": {"depth": 20, "treated_depth": 60},
    "a third of the depth": {"depth": 60, "treated_depth": 20},
    "poorer oxidation": {"depth": 60, "oxidation": 0.95, "treated_oxidation": 0.7},
    "in windows": {"depth": 10, "treated_depth": 30, "sites": 100_000},
}


@pytest.mark.parametrize("name", CONDITIONS)
def test_a_run_keeps_false_discoveries_under_the_nominal_rate(cli, tmp_path, name):
    study = {"sites": 40_000, "dmr_share": 0.1, "variation": 0.35} | CONDITIONS[name]
    cli("simulate oxbs", outdir=tmp_path, **study)
    inputs = {"samples": tmp_path / "samples.csv", "controls": tmp_path / "controls.bed"}
    window = 1000 if name == "in windows" else None
    cli("oxbs run", **inputs, window=window, outdir=tmp_path / "out", **QUICK)
    truth = pd.read_csv(tmp_path / "truth_levels.tsv.gz", sep="\t")
    regions = []
    for mark in MARKS:
        changed = truth[truth[f"treated_{mark}"] != truth[f"control_{mark}"]]
        stem = tmp_path / f"out/diff/treated_vs_control.{mark}"
        sites = find_false_calls(
            pd.read_parquet(f"{stem}.sites.parquet").query("fdr <= 0.05"), changed
        )
        assert len(sites) >= 300
        assert np.mean(sites) <= 0.05
        regions += find_false_calls(pd.read_csv(f"{stem}.regions.tsv", sep="\t"), changed)
    assert len(regions) >= 200
    assert np.mean(regions) <= 0.05


def test_unequal_oxidation_without_controls_gives_no_windows(cli, tmp_path):
    study = {"sites": 10_000, "dmr_share": 0, "treated_oxidation": 0.75, "no_controls": True}
    cli("simulate oxbs", outdir=tmp_path, **study)
    counts = {}
    for mode in ("auto", "absolute"):
        options = {"window": 10_000, "global_5hmc": mode, "outdir": tmp_path / mode}
        cli("oxbs run", samples=tmp_path / "samples.csv", **options, **QUICK)
        tests = map(pd.read_parquet, (tmp_path / mode).glob("diff/*.sites.parquet"))
        counts[mode] = sum((table["fdr"] <= 0.05).sum() for table in tests)
    assert counts["auto"] == 0
    assert counts["absolute"] > 10
    hmc = pd.read_csv(tmp_path / "auto/diff/global.tsv", sep="\t").set_index("mark").loc["5hmc"]
    assert hmc["ratio"] == pytest.approx(0.75 / 0.93, abs=0.03)
    assert hmc["pvalue"] < 0.01


def find_false_calls(calls, changed):
    """For each call, whether it holds no site that truly changed."""
    result = []
    for chrom, rows in calls.groupby("chrom"):
        starts = changed["start"][changed["chrom"] == chrom]
        result += list(starts.searchsorted(rows["start"]) == starts.searchsorted(rows["end"]))
    return result


SHEET = pd.DataFrame({"group": ["control"] * 3 + ["treated"] * 3}, list("abcdef"))
OXIDATION = {s: Chemistry.from_rates(oxidation=0.95 if s in "abc" else 0.75) for s in SHEET.index}


def simulate_dirichlet_study(random, changed, spread, *, arrays):
    """The treated are deeper and worse oxidised. Where `changed`, half their 5mC is 5hmC."""
    count = len(changed)
    mc = 0.005 + 0.8 * random.beta(0.8, 0.5, count)
    hmc = np.minimum(0.003 + random.beta(1.5, 12, count) * (mc > 0.1), 0.98 - mc)
    precision = 1 / np.minimum(0.012 * random.lognormal(0, spread, count), 0.3) - 1
    data = {assay: (pd.DataFrame(), pd.DataFrame()) for assay in ("bs", "oxbs")}
    for sample, treated in SHEET["group"].eq("treated").items():
        moved = changed * treated * mc / 2
        levels = random.gamma(precision * [1 - mc - hmc, mc - moved, hmc + moved])
        for assay, (first, total) in data.items():
            beta = np.clip(OXIDATION[sample].rates[assay] @ levels / levels.sum(axis=0), 0, 1)
            if arrays:
                first[sample] = random.normal(beta, 0.005 + 0.1 * beta * (1 - beta)).clip(0, 1)
            else:
                total[sample] = random.poisson((30 + 60 * treated) * random.gamma(5, 0.2, count))
                first[sample] = random.binomial(total[sample], beta)
    return {assay: pair[0] if arrays else pair for assay, pair in data.items()}


@pytest.mark.parametrize("arrays", [False, True], ids=["sequencing", "arrays"])
@pytest.mark.parametrize("spread", [0, 1], ids=["one dispersion", "dispersion by site"])
def test_pvalues_are_calibrated_under_another_model_of_replicates(arrays, spread):
    """The false discovery rate is a mean over studies."""
    random, changed = np.random.default_rng(5), np.arange(30_000) % 10 == 0
    studies = (simulate_dirichlet_study(random, changed, spread, arrays=arrays) for _ in range(6))
    results = [find_differences(SHEET, **study, chemistry=OXIDATION) for study in studies]
    for mark in MARKS:
        pvalue, fdr = (
            np.array([result["treated_vs_control"][f"{mark}_{name}"] for result in results])
            for name in ("pvalue", "fdr")
        )
        called = fdr <= 0.05
        assert called[:, changed].mean() >= 0.2
        assert (called[:, ~changed].sum(axis=1) / called.sum(axis=1)).mean() <= 0.05
        assert 0.005 < (pvalue[:, ~changed] < 0.01).mean() < 0.011
