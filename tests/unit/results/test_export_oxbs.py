"""`export` on a 5hmC study: regions and groups are pooled before the constraint."""

import numpy as np
import pandas as pd
import pybigtools
import pytest

from tests.support.results import list_results, read_tsv, write_bed

SITES = np.arange(3000) * 10 + 1


@pytest.fixture(scope="module")
def run(cli, tmp_path_factory):
    """Six samples of 80% 5mC at depth 10, with 15% 5hmC on chr2 and none on chr1."""
    directory, rng = tmp_path_factory.mktemp("oxbs"), np.random.default_rng(1)
    sheet = "sample_name,group,bs,oxbs\n"
    for sample in "ABCDEF":
        sheet += f"{sample},one,{sample}.bs,{sample}.oxbs\n"
        for assay, betas in (("bs", (0.8, 0.95)), ("oxbs", (0.8, 0.8))):
            rows = [
                (contig, site, site, 10 * count, count, 10 - count)
                for contig, beta in zip(("chr1", "chr2"), betas, strict=True)
                for site, count in zip(SITES, rng.binomial(10, beta, len(SITES)), strict=True)
            ]
            write_bed(directory / f"{sample}.{assay}", rows)
    (directory / "samples.csv").write_text(sheet)
    cli("oxbs run", samples=directory / "samples.csv", outdir=directory / "run", no_report=True)
    return directory / "run"


def test_regions_pool_counts(cli, run, tmp_path):
    regions = [("2", 500, 9000), ("1", 0, 30_000), ("9", 0, 100), ("2", 0, 1000), ("1", 5, 8)]
    bed = write_bed(tmp_path / "regions", regions)
    values = ["5mc", "5hmc", "5hmc_lower", "5hmc_upper"]
    cli("export", result=list_results(run), regions=bed, value=values, output=tmp_path / "out")
    table, levels = read_tsv(tmp_path / "out"), pd.read_parquet(run / "levels.parquet")
    for row, (chrom, start, end) in zip(table.itertuples(), regions, strict=True):
        rows = levels[(levels["chrom"] == f"chr{chrom}") & levels["start"].between(start, end - 1)]
        bs, oxbs = (rows[f"A_{assay}_unconverted"].mean() / 10 for assay in ("bs", "oxbs"))
        expected = (oxbs, bs - oxbs) if not bs < oxbs else ((bs + oxbs) / 2, 0)
        assert (row.A_5mc, row.A_5hmc) == pytest.approx(expected, abs=1e-6, nan_ok=True)
    assert table.loc[1, "A_5hmc"] < 0.01 < 0.06 < levels.query("chrom == 'chr1'")["A_5hmc"].mean()
    assert table.loc[0, "A_5hmc_lower"] < table.loc[0, "A_5hmc"] < table.loc[0, "A_5hmc_upper"]


def test_a_group_is_constrained_once(cli, run, tmp_path):
    cli("export", result=list_results(run), group_means=True, output=tmp_path / "out")
    levels = pd.read_parquet(run / "levels.parquet")
    bs, oxbs = (levels.filter(like=f"_{a}_unconverted").mean(axis=1) / 10 for a in ("bs", "oxbs"))
    result = read_tsv(tmp_path / "out")["one_5hmc"]
    np.testing.assert_allclose(result, (bs - oxbs).clip(0), atol=1e-6)


@pytest.mark.parametrize("mark", ["5mc", "5hmc"])
def test_a_run_has_a_track_for_each_mark(run, mark):
    levels = pd.read_parquet(run / "levels.parquet").query("chrom == 'chr2'")
    records = list(pybigtools.open(str(run / f"tracks/C.{mark}.bw")).records("chr2"))
    np.testing.assert_allclose(records, levels[["start", "end", f"C_{mark}"]], atol=1e-7)


def test_a_group_has_no_interval(run_failing_command, run, tmp_path):
    given = {"result": list_results(run), "output": tmp_path / "out", "group_means": True}
    assert "a group has no 5mc_lower" in run_failing_command("export", value="5mc_lower", **given)


def test_probes_without_positions_give_a_table_only(
    cli, run_failing_command, reference_data, tmp_path
):
    names = ("bs_beta", "oxbs_beta", "bs_total", "oxbs_total")
    matrices = {name: reference_data / f"oxbs_array/{name}.tsv" for name in names}
    cli("oxbs run", outdir=tmp_path / "run", **matrices)
    assert not list((tmp_path / "run").glob("tracks/*"))
    given = {"result": list_results(tmp_path / "run"), "output": tmp_path / "out"}
    cli("export", value="5hmc", **given)
    expected = pd.read_csv(reference_data / "oxbs_array/expected_5hmc.tsv", sep="\t", index_col=0)
    result = read_tsv(tmp_path / "out").set_index("probe").loc[expected.index]
    np.testing.assert_allclose(result, expected, atol=1e-6)
    assert "probes without positions" in run_failing_command("export", format="bed", **given)
    assert "probes without positions" in run_failing_command("plot", region="chr1", **given)
