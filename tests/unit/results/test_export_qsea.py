"""`export` on an enrichment study, against direct computation from its files."""

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pybigtools
import pytest
from scipy.stats import trim_mean

from methquant.qsea.methylation.relative_score import CpgClasses
from tests.support.results import list_results, read_tsv, write_bed

TUMOURS = ["P1T", "P2T", "P3T"]


@pytest.fixture(scope="module")
def run(cli, small_study, tmp_path_factory):
    directory = tmp_path_factory.mktemp("run")
    inputs = {"samples": small_study / "samples.csv", "genome": small_study / "genome.fa"}
    cli("qsea run", outdir=directory, no_report=True, per_cpg=True, cnv_window=100_000, **inputs)
    return directory


@pytest.fixture
def export(cli, run, tmp_path):
    def export_table(**options):
        cli("export", result=list_results(run), output=tmp_path / "out", **options)
        return read_tsv(tmp_path / "out")

    return export_table


@pytest.fixture(scope="module")
def levels(run):
    return read_informed_levels(run / "methylation.parquet")


def read_informed_levels(path):
    """Read levels as they are exported by default: missing where their evidence is below 0.1."""
    table = pd.read_parquet(path)
    for column in table.filter(regex="_(beta|lower|upper)$"):
        evidence = table[f"{column.rpartition('_')[0]}_evidence"]
        table[column] = table[column].where(evidence >= 0.1)
    return table


def assert_close(actual, expected):
    np.testing.assert_allclose(np.asarray(actual, float), expected, rtol=1e-6, atol=1e-6)


def test_values_of_every_window(export, run, levels):
    measures = ["beta", "lower", "upper", "evidence"]
    values = ["counts", "rpm", "rpkm", "nrpm", "nrpkm", *measures, "cpg_density"]
    table = export(value=values, only="P2T")
    counts, cnv = pd.read_parquet(run / "counts.parquet"), read_tsv(run / "cnv.tsv")
    library = read_tsv(run / "libraries.tsv").set_index("sample").loc["P2T"]
    assert library["sex"] == "female"
    assert cnv["P2T"].any()
    ratio = pd.merge_asof(
        counts[["chrom", "start"]].reset_index().sort_values("start"),
        cnv.sort_values("start"),
        on="start",
        by="chrom",
    )
    ratio = ratio.set_index("index")["P2T"].sort_index()
    rpm = counts["P2T"] / library["fragments"] * 1e6
    nrpm = rpm / library["library_factor"] / 2**ratio
    expected = {
        "counts": counts["P2T"],
        "rpm": rpm,
        "rpkm": rpm * 4,
        "nrpm": nrpm,
        "nrpkm": nrpm * 4,
    }
    expected |= {value: levels[f"P2T_{value}"] for value in measures}
    for value, column in expected.items():
        assert_close(table[f"P2T_{value}"], column)
    assert_close(table["cpg_density"], counts["cpg_density"])
    assert table.iloc[:, :3].to_numpy().tolist() == counts.iloc[:, :3].to_numpy().tolist()


def test_levels_are_the_default_and_groups_average_them(export, levels):
    table = export(group_means=True)
    assert list(table.columns[3:]) == ["Normal_beta", "Tumor_beta"]
    assert_close(table["Tumor_beta"], levels[[f"{s}_beta" for s in TUMOURS]].mean(axis=1))


def test_regions_sum_counts_and_average_levels_by_base(export, run, levels, tmp_path):
    rng = np.random.default_rng(1)
    regions = [
        (
            rng.choice(["1", "2", "X", "Un"]),
            start,
            start + rng.choice([1, 250, 777, 90_000]),
            f"0{i}",
        )
        for i, start in enumerate(rng.integers(0, 700_000, 120))
    ]
    bed = write_bed(tmp_path / "regions", regions)
    table = export(regions=bed, value=["counts", "beta"], only="P1N")
    assert table.iloc[:, :4].to_numpy().tolist() == list(map(list, regions))
    counts = pd.read_parquet(run / "counts.parquet")["P1N"]
    expected = []
    for chrom, start, end, _ in regions:
        shared = np.minimum(levels["end"], end) - np.maximum(levels["start"], start)
        inside = (levels["chrom"] == f"chr{chrom}") & (shared > 0)
        beta = levels["P1N_beta"][inside].dropna()
        mean = np.average(beta, weights=shared[beta.index]) if len(beta) else np.nan
        expected.append([counts[inside].sum(min_count=1), mean])
    assert 30 < table["P1N_beta"].count() < 100
    assert_close(table[["P1N_counts", "P1N_beta"]], expected)


def test_chunks_and_threads_change_nothing(cli, export, run, tmp_path, monkeypatch):
    bed = write_bed(
        tmp_path / "regions", [("chr1", s, s + 70_001) for s in range(0, 500_000, 9999)]
    )
    unsplit = export(regions=bed, threads=2)
    metadata = pq.read_metadata(run / "methylation.parquet").metadata
    table = pq.read_table(run / "methylation.parquet").replace_schema_metadata(metadata)
    pq.write_table(table, tmp_path / "cut", row_group_size=97)
    monkeypatch.setattr("methquant.results.columns._CHUNK_ROWS", 97)
    monkeypatch.setattr("methquant.results.exporter._POOLED_CELLS", 100)
    cli("export", result=tmp_path / "cut", regions=bed, output=tmp_path / "parts", threads=1)
    assert_close(read_tsv(tmp_path / "parts").iloc[:, 3:], unsplit.iloc[:, 3:])


@pytest.mark.parametrize(
    "manifest",
    [
        "[Assay]\nIlmnID,Name,CHR,MAPINFO\ncg2,cg2,2,{1}\nrs1,rs1,,\ncg1,cg1,1,{1}\n",
        "CpG_chrm\tCpG_beg\tCpG_end\tprobeID\nchr2\t{0}\t9\tcg2\nchr1\t{0}\t9\tcg1\n",
        '"chr","pos","strand"\n"cg2","chr2",{1},"+"\n"cg1","chr1",{1},"-"\n',
        "Probe ID;Chr;Pos\r\ncg2;2;{1}\r\ncg1;1;{1}\r\n",
        "pos, chr, probe\n{1}, 2, cg2\n{1}, 1, cg1\n",
    ],
)
def test_levels_at_array_probes(export, levels, tmp_path, manifest):
    finite = levels.dropna().pivot(index="start", columns="chrom", values="P1T_beta")
    start, expected = next(finite[["chr2", "chr1"]].dropna().iterrows())
    (tmp_path / "manifest").write_text(manifest.format(start, start + 1))
    table = export(regions=tmp_path / "manifest")
    assert table[["name", "start"]].to_numpy().tolist() == [["cg2", start], ["cg1", start]]
    assert_close(table["P1T_beta"], expected)


def test_every_format_holds_the_same_values(cli, export, run, levels, small_study, tmp_path):
    bed = export(format="bed", only="P1T")
    assert list(bed) == ["#chrom", "start", "end", "name", "score", "strand", "P1T_beta"]
    assert_close(bed["P1T_beta"], levels["P1T_beta"])
    finite = levels[["chrom", "start", "end", "P1T_beta"]].dropna()
    one = {"result": run / "methylation.parquet", "only": "P1T"}
    cli("export", format="bedgraph", output=tmp_path / "graph", **one)
    assert_close(np.loadtxt(tmp_path / "graph", usecols=(1, 2, 3)), finite.iloc[:, 1:])
    cli(
        "export", format="bigwig", output=tmp_path / "x.bw", genome=small_study / "genome.fa", **one
    )
    assert (tmp_path / "x.bw").read_bytes() == (run / "tracks/P1T.beta.bw").read_bytes()
    track = pybigtools.open(str(tmp_path / "x.bw"))
    assert_close(
        [r for contig in finite["chrom"].unique() for r in track.records(contig)],
        finite.iloc[:, 1:],
    )


def test_regions_in_any_order_make_a_track(cli, export, run, tmp_path):
    regions = [("2", 50_000, 60_000), ("1", 90_000, 99_000), ("2", 10_000, 30_000)]
    bed = write_bed(tmp_path / "regions", regions)
    table = export(regions=bed, group_means=True).query("chrom == '2'").sort_values("start")
    cli("export", result=list_results(run), regions=bed, group_means=True, tracks=tmp_path / "t")
    track = pybigtools.open(str(tmp_path / "t/Tumor.beta.bw"))
    assert_close(list(track.records("2")), table[["start", "end", "Tumor_beta"]])


def test_levels_of_single_cpgs_serve_only_alone(cli, run, levels, tmp_path):
    cpgs = read_informed_levels(run / "cpg_methylation.parquet").dropna().iloc[::4000]
    inputs = {"regions": write_bed(tmp_path / "cpgs", cpgs.iloc[:, :3].to_numpy()), "only": "P1T"}
    cli("export", result=run / "cpg_methylation.parquet", output=tmp_path / "out", **inputs)
    assert_close(read_tsv(tmp_path / "out")["P1T_beta"], cpgs["P1T_beta"])
    assert run / "cpg_methylation.parquet" in list_results(run)
    cli("export", result=list_results(run), only="P1T", output=tmp_path / "out")
    assert_close(read_tsv(tmp_path / "out")["P1T_beta"], levels["P1T_beta"])


def test_a_run_has_tracks_of_each_comparison(run):
    tests = pd.read_parquet(run / "dmr/Tumor_vs_Normal.windows.parquet").query("chrom == 'chr1'")
    track = pybigtools.open(str(run / "tracks/Tumor_vs_Normal.delta_beta.bw"))
    assert_close(list(track.records("chr1")), tests[["start", "end", "delta_beta"]].dropna())
    regions = read_tsv(run / "dmr/Tumor_vs_Normal.regions.tsv")
    bed = pd.read_csv(run / "tracks/Tumor_vs_Normal.regions.bed", sep="\t", header=None)
    assert bed[1].tolist() == regions["start"].tolist() != []
    assert bed[3].str.startswith("gained").tolist() == (regions["delta_beta"] > 0).tolist()


def test_relative_score_follows_its_definition():
    rng = np.random.default_rng(2)
    cpgs = rng.integers(0, 21, 40_000)
    counts = rng.poisson(np.where(cpgs <= 9, 2 + 3 * cpgs, 29 - 2 * (cpgs - 9)))
    means = np.array([trim_mean(counts[cpgs == n], 0.1) for n in range(10)])
    slope, intercept = np.polyfit(range(10), means, 1)
    expected = np.where(cpgs <= 9, means[cpgs.clip(0, 9)], intercept + slope * cpgs)
    scored = (counts > 0) & (cpgs > 0)
    ratios = np.log2(counts[scored] / expected[scored])
    ratios -= ratios.min()
    density = cpgs + rng.uniform(0, 0.4, len(cpgs))
    scores = CpgClasses(density).fit_scale(counts).compute_scores(counts, density)
    assert_close(scores[scored], np.minimum(ratios / (0.8 * ratios.max()), 1))
    assert not scores[~scored].any()


@pytest.mark.parametrize(
    ("counts", "density"), [([0, 0, 0], [0, 3, 9]), ([5], [np.nan]), ([5], [2])]
)
def test_too_little_data_gives_no_relative_score(counts, density):
    counts, density = np.array(counts), np.array(density, float)
    assert not (CpgClasses(density).fit_scale(counts).compute_scores(counts, density) > 0).any()


def test_relative_score_tracks_true_methylation_better_than_counts(export, small_study):
    table = export(value=["rms", "counts", "cpg_density"], only="P1N")
    truth = read_tsv(small_study / "truth_methylation.tsv.gz")
    table = table.merge(truth, on=["chrom", "start"]).query("cpg_density > 4")
    agreement = table[["P1N_rms", "P1N_counts"]].corrwith(table["P1N"], method="spearman")
    assert agreement["P1N_rms"] > agreement["P1N_counts"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"value": "5hmc"}, "no --result holds '5hmc'; these give 'beta'"),
        ({"only": "P9"}, "there is no sample 'P9'"),
        ({"format": "bigwig"}, "a bigwig file holds one column"),
        ({"value": ["beta", "change"]}, "on different loci"),
        ({"output": None}, "either --output for one file, or --tracks"),
    ],
)
def test_impossible_requests_are_rejected(run_failing_command, run, tmp_path, options, message):
    inputs = {"result": list_results(run), "output": tmp_path / "out"} | options
    assert message in run_failing_command("export", **inputs)
    assert not list(tmp_path.iterdir())


def test_foreign_files_are_rejected(run_failing_command, run, small_study, tmp_path):
    inputs = {"result": list_results(run), "output": tmp_path / "out"}
    bed = write_bed(tmp_path / "regions", [("scaffold_1", 0, 9)])
    assert "use a file for the same genome" in run_failing_command("export", regions=bed, **inputs)
    (tmp_path / "sheet").write_text("sample_name,group\nA,x\n")
    assert "give the sheet of this study" in run_failing_command(
        "export", samples=tmp_path / "sheet", **inputs
    )
    inputs["result"] = small_study / "samples.csv"
    assert "is not a result of methquant" in run_failing_command("export", **inputs)
    inputs["result"] = run / "dmr/Tumor_vs_Normal.regions.tsv"
    assert "come without their tests" in run_failing_command("export", **inputs)
