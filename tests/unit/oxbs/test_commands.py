"""The 5hmC commands on sequencing data, from a few typed rows to a small simulated study."""

import gzip
import shutil

import numpy as np
import pandas as pd
import pytest

from methquant import InputError, io, oxbs
from methquant.io.inputs.controls import read_controls
from methquant.io.inputs.conversion_rates import read_rates
from methquant.oxbs.estimation import cohort, pooling
from methquant.oxbs.sequencing import calls as calls_module
from methquant.oxbs.sequencing import join
from tests.support.calls import simulate_cytosines, write_genome, write_text

QUICK = {"no_tracks": True, "no_report": True}
CONTROLS = "ctrl\t0\t1\tC\nctrl\t10\t11\t5mC\nctrl\t20\t21\t5hmC\n"


def read_tsv(path):
    return pd.read_csv(path, sep="\t")


def format_coverage(rows, chrom="chr1"):
    """From (0-based position, unconverted, all calls)."""
    return "".join(f"{chrom}\t{p + 1}\t{p + 1}\t{100 * m / n}\t{m}\t{n - m}\n" for p, m, n in rows)


def format_library(unconverted, *control_rates):
    """Twenty sites near `unconverted` of 1,000 reads, and the three controls."""
    sites = [(100 * k, unconverted + k % 2 * 2 - 1, 1000) for k in range(20)]
    controls = [(10 * k, round(1000 * rate), 1000) for k, rate in enumerate(control_rates)]
    return format_coverage(sites) + format_coverage(controls, "ctrl")


# Half is 5mC and a fifth 5hmC, of which 80% is oxidised.
BS, OXBS = format_library(700, 0, 1, 1), format_library(540, 0, 1, 0.2)


@pytest.fixture
def write_inputs(tmp_path):
    """Write each sample's libraries, and give the options of a run on them."""

    def write_study(controls=CONTROLS, **samples):
        lines = ["sample_name,group,bs,oxbs"]
        for name, texts in samples.items():
            for assay, text in zip(("bs", "oxbs"), texts, strict=True):
                (tmp_path / f"{name}.{assay}").write_text(text)
            lines.append(f"{name},{name[0]},{name}.bs,{name}.oxbs")
        (tmp_path / "samples.csv").write_text("\n".join(lines))
        options = {"samples": tmp_path / "samples.csv", "outdir": tmp_path / "out", **QUICK}
        if controls:
            options["controls"] = tmp_path / "controls.bed"
            options["controls"].write_text(controls)
        return options

    return write_study


@pytest.fixture
def run_summary(cli):
    def run(options, **more):
        cli("oxbs run", **options | more)
        return read_tsv(options["outdir"] / "summary.tsv").set_index("sample")

    return run


def get_means(summary, sample="a"):
    return summary.loc[sample, ["mean_5mc", "mean_5hmc"]].tolist()


def test_one_pair_by_hand(cli, tmp_path):
    (tmp_path / "bs").write_text(format_coverage([(5, 8, 10), (9, 2, 10), (20, 1, 4)]))
    (tmp_path / "oxbs").write_text(format_coverage([(9, 12, 30), (5, 5, 10)], chrom="1"))
    files = {name: tmp_path / name for name in ("bs", "oxbs", "output", "table")}
    cli("oxbs estimate", **files, sample="001")
    levels = pd.read_parquet(files["output"])
    assert levels["start"].tolist() == [5, 9, 20]
    np.testing.assert_allclose(levels["001_5mc"], [0.5, 0.35, np.nan])
    np.testing.assert_allclose(levels["001_5hmc"], [0.3, 0, np.nan])
    assert levels["001_oxbs_depth"].tolist() == [10, 30, 0]
    text = pd.read_csv(files["table"], sep="\t", compression="gzip")
    pd.testing.assert_frame_equal(text, levels, check_dtype=False, rtol=5e-3)


class TestChemistry:
    def test_controls_give_the_rates_and_stay_out_of_the_summary(
        self, write_inputs, run_summary, tmp_path
    ):
        summary = run_summary(write_inputs(a=(BS, OXBS)))
        assert get_means(summary) == pytest.approx([0.5, 0.2])
        assert summary.loc["a", ["sites", "tested", "qc"]].tolist() == [20, 20, "warn"]
        assert summary["qc_reason"]["a"] == "oxidation 80.0% is below 90%"
        rates = read_tsv(tmp_path / "out/conversion.tsv").set_index("assay")
        assert rates.loc["oxbs"].tolist() == ["a", 1, 0, 0.8, 0.8, 1000, 1000, 1000]
        controls = pd.read_parquet(tmp_path / "out/levels.parquet").query("control")
        np.testing.assert_allclose(controls[["a_5mc", "a_5hmc"]], np.eye(3)[:, 1:], atol=1e-9)

    def test_an_impure_control_is_allowed_for(self, write_inputs, run_summary):
        options = write_inputs(a=(format_library(700, 0, 1, 0.9), format_library(540, 0, 1, 0.18)))
        assert get_means(run_summary(options, control_purity=0.9)) == pytest.approx([0.5, 0.2])

    def test_rates_may_be_stated_or_come_from_a_table(self, write_inputs, run_summary, tmp_path):
        options = write_inputs(None, a=(format_library(700), format_library(540)))
        assert get_means(run_summary(options)) == pytest.approx([0.54, 0.16])
        assert get_means(run_summary(options, oxidation=0.8)) == pytest.approx([0.5, 0.2])
        rates = tmp_path / "rates.csv"
        rates.write_text(f"{RATES_HEADER}\na;oxBS;NA;;0,8\n")
        assert get_means(run_summary(options, rates=rates)) == pytest.approx([0.5, 0.2])

    def test_a_table_replaces_only_the_rates_that_it_has(self, write_inputs, run_summary, tmp_path):
        rates = tmp_path / "rates.csv"
        rates.write_text(f"{RATES_HEADER}\na;bs;;;0\n")
        options = write_inputs(a=(format_library(700, 0, 1, 0.9), OXBS))
        assert get_means(run_summary(options, rates=rates)) == pytest.approx([0.5, 0.2])

    def test_a_sample_without_control_calls_takes_the_others_rates(self, write_inputs, run_summary):
        summary = run_summary(
            write_inputs(a=(format_library(700), format_library(540)), b=(BS, OXBS))
        )
        assert get_means(summary) == pytest.approx([0.5, 0.2])
        assert "too few control calls" in summary["qc_reason"]["a"]

    @pytest.mark.parametrize("header", ["", "Contig,State\n"])
    def test_whole_contigs_count_at_their_cpgs_alone(
        self, write_inputs, run_summary, tmp_path, header
    ):
        def format_report(sites):
            rows = [
                ("chr1", 5, *sites, "CG"),
                ("lambda", 5, 1, 99, "CG"),
                ("lambda", 9, 3, 97, "CHH"),
            ]
            rows += [("pUC19", 5, 97, 3, "CG"), ("pUC19", 9, 0, 100, "CHH")]
            return "".join("{}\t{}\t+\t{}\t{}\t{}\tCNN\n".format(*row) for row in rows)

        options = write_inputs(
            f"{header}lambda,unmethylated\npUC19,5-mC\n",
            a=(format_report((7, 3)), format_report((5, 5))),
        )
        result = run_summary(options, all_contexts=True).loc["a"]
        assert result[["sites", "bs_conversion_c", "bs_conversion_5mc"]].tolist() == [1, 0.98, 0.03]

    def test_a_sample_whose_oxidation_failed_joins_no_test(
        self, write_inputs, run_summary, tmp_path
    ):
        usable = {
            name: (BS, format_library(540 + k, 0, 1, 0.2))
            for k, name in enumerate(["a1", "a2", "b1", "b2"])
        }
        summary = run_summary(write_inputs(**usable, b3=(BS, format_library(699, 0, 1, 0.97))))
        assert summary.loc["b3", ["qc", "corrected"]].tolist() == ["fail", False]
        tests = pd.read_parquet(tmp_path / "out/diff/b_vs_a.5hmc.sites.parquet")
        np.testing.assert_allclose(tests["delta_beta"], -0.002 / 0.8, rtol=1e-3)

    @pytest.mark.parametrize("controls", [CONTROLS, None])
    def test_swapped_labels_stop_the_run_unless_the_user_insists(
        self, write_inputs, cli, run_failing_command, controls
    ):
        options = write_inputs(
            controls,
            a=(format_library(700), format_library(540)),
            b=(OXBS[: None if controls else len(format_library(540))], BS),
        )
        line = run_failing_command("oxbs run", **options)
        assert "b.bs" in line
        assert "of 'b' look swapped" in line
        assert not (options["outdir"] / "levels.parquet").exists()
        cli("oxbs run", **options, allow_swapped=True)

    def test_a_copied_library_is_pointed_out(self, write_inputs, run_summary):
        text = format_coverage([(10 * k, k, 37) for k in range(20)])
        assert "is one a copy?" in run_summary(write_inputs(None, a=(text, text)))["qc_reason"]["a"]


RATES_HEADER = "Sample;Assay;conversion_c;conversion_5mc;conversion_5hmc"


@pytest.mark.parametrize(
    ("option", "content", "message"),
    [
        ("controls", "ctrl\t0\t1\n", "has no states"),
        ("controls", "ctrl\t0\t1\t6mA\n", "line 1: '6mA' in column 'name' is not a state"),
        ("controls", "ctrl\t1\t1\tC\n", "is on no base"),
        ("controls", "ctrl\t0\t9\tC\nctrl\t5\t6\t5mC\n", "line 2: '5mC' in column 'name' overlaps"),
        ("controls", "lambda\t0\t9\tC\n", "no library has a call at these controls"),
        ("rates", f"{RATES_HEADER}\nz;bs;1;0;0\n", "lacks rates for 'a'"),
        ("rates", f"{RATES_HEADER}\na;bs;1;0;0\nA;oxbs;1;0;1\n", "lacks rates for 'a'"),
        ("rates", f"{RATES_HEADER}\na;bs;99;0;0\n", "give fractions, not percentages"),
        ("rates", f"{RATES_HEADER}\na;wgbs;1;0;0\n", "is none of bs, emseq"),
        ("rates", f"{RATES_HEADER}\na;bs;1;0;0\na;BS;1;0;0\n", "line 3: the bs rates of 'a' are"),
        ("regions", "chr9\t0\t100\n", "is on contigs 'chr9'"),
        ("samples", "sample_name,bs,oxbs\na,a.bs,\n", "line 2: in 'a', bs alone cannot"),
        ("samples", "sample_name,bs,oxbs\na,a.bs,a.bs\n", "is also the bs of 'a'"),
        ("samples", "sample_name,bs,oxbs\na,a.bs,b.oxbs\n", "b.oxbs does not exist"),
    ],
)
def test_bad_tables_are_rejected(
    write_inputs, run_failing_command, tmp_path, option, content, message
):
    (tmp_path / "bad.txt").write_text(content)
    line = run_failing_command(
        "oxbs run", **write_inputs(a=(BS, OXBS)) | {option: tmp_path / "bad.txt"}
    )
    assert "bad.txt" in line
    assert message in line
    assert not (tmp_path / "out/levels.parquet").exists()


def test_options_that_do_not_go_together_are_rejected(
    write_inputs, run_failing_command, cli, tmp_path
):
    options, output = write_inputs(a=(BS, OXBS)), tmp_path / "result"
    bs, ox, imported = tmp_path / "a.bs", tmp_path / "a.oxbs", tmp_path / "bs.parquet"
    cli("oxbs import", calls=bs, sample="a", assay="bs", output=imported)
    for command, given, message in [
        ("estimate", {}, "give one of: --calls"),
        ("estimate", {"bs": bs}, "bs alone cannot tell 5hmC from 5mC"),
        ("estimate", {"bs": bs, "oxbs": bs}, "name the same file"),
        ("estimate", {"bs": bs, "tab": ox, "method": "oxybs"}, "BS and oxBS alone"),
        ("estimate", {"calls": imported}, "in 'a', bs alone cannot"),
        ("estimate", {"calls": [imported, imported]}, "both hold the bs calls"),
        ("estimate", {"calls": bs}, "give the output of `methquant oxbs import`"),
        ("estimate", {"calls": imported, "window": 9, "regions": bs}, "not both"),
        ("conversion", {"calls": imported}, "give --controls"),
        ("diff", {"levels": imported, "samples": options["samples"]}, "holds methylation calls"),
    ]:
        assert message in run_failing_command(f"oxbs {command}", **given, output=output)
        assert not output.exists()
    assert "give --samples" in run_failing_command("oxbs run", outdir=output)


def test_an_import_error_in_estimate_names_the_import_command(run_failing_command, tmp_path):
    bs, ox = (write_text(tmp_path, "bismark-merged", simulate_cytosines()) for _ in range(2))
    line = run_failing_command("oxbs estimate", bs=bs, oxbs=ox, output=tmp_path / "out")
    assert "in `methquant oxbs import`: " in line
    assert line.endswith("bismark-merged")


def test_libraries_of_different_callers_give_one_result(cli, tmp_path):
    genome, results = write_genome(tmp_path), []
    for kinds in [("bismark", "bismark"), ("allc", "bismark-merged"), ("methylkit", "dnmtools")]:
        bs, ox = (
            write_text(tmp_path, kind, simulate_cytosines(seed=k)) for k, kind in enumerate(kinds)
        )
        (tmp_path / "sheet").write_text(f"sample_name,bs,oxbs\na,{bs.name},{ox.name}\n")
        options = {"samples": tmp_path / "sheet", "genome": genome, "allow_swapped": True}
        cli("oxbs run", **options, outdir=tmp_path / "out", **QUICK)
        results.append(gzip.decompress((tmp_path / "out/levels.tsv.gz").read_bytes()))
    assert results[0] == results[1] == results[2]


def test_regions_pool_the_sites_that_both_libraries_cover(write_inputs, cli, tmp_path):
    bs = format_coverage([(10, 9, 10), (20, 3, 10), (30, 50, 50), (100, 8, 10)])
    ox = format_coverage([(10, 5, 10), (20, 15, 30), (100, 1, 10)])
    regions = tmp_path / "regions.bed"
    regions.write_text("1\t10\t101\t=wide\n1\t0\t100\tfirst\n1\t500\t600\tempty\n7\t0\t9\tlost\n")
    cli("oxbs run", **write_inputs(None, a=(bs, ox)), regions=regions)
    result = read_tsv(tmp_path / "out/levels.tsv.gz")
    assert result["name"].tolist() == ["first", "'=wide", "empty"]
    assert result["a_bs_depth"].tolist() == [20, 30, 0]
    np.testing.assert_allclose(result["a_5hmc"], [(0.4 - 0.2) / 2, (0.4 - 0.2 + 0.7) / 3, np.nan])


@pytest.fixture(scope="module")
def study(cli, tmp_path_factory):
    directory = tmp_path_factory.mktemp("oxbs_study")
    cli("simulate oxbs", outdir=directory, sites=3000, dmr_share=0.2, tab=True)
    sheet = pd.read_csv(directory / "samples.csv")
    sheet.assign(tab=sheet["tab"].where(sheet.index % 2 == 0)).to_csv(directory / "mixed.csv")
    sheet.drop(columns="tab").to_csv(directory / "pairs.csv", index=False)
    return directory


def run_study(cli, study, outdir, sheet="pairs.csv", **options):
    inputs = {"samples": study / sheet, "controls": study / "controls.bed"}
    cli("oxbs run", **inputs, outdir=outdir, **QUICK, **options)
    files = [*outdir.glob("*.parquet"), *outdir.glob("*.tsv*"), *outdir.glob("diff/*")]
    return {f.name: pd.read_parquet(f) if f.suffix == ".parquet" else read_tsv(f) for f in files}


@pytest.mark.parametrize("window", [None, 700])
def test_threads_and_chunks_do_not_matter(cli, study, tmp_path, monkeypatch, window):
    expected = run_study(cli, study, tmp_path / "a", "mixed.csv", window=window)
    for module in (calls_module, join, pooling):
        monkeypatch.setattr(module, "CHUNK_ROWS", 200)
    monkeypatch.setattr(cohort, "_MAX_CACHED_BYTES", 0)
    result = run_study(cli, study, tmp_path / "b", "mixed.csv", window=window, threads=1)
    assert len(io.LevelsFile(tmp_path / "b/levels.parquet").list_row_groups()) > 1
    assert result.keys() == expected.keys()
    for name, frame in expected.items():
        pd.testing.assert_frame_equal(result[name], frame, rtol=1e-9)


def test_tab_seq_as_a_third_assay_lowers_the_error(cli, study, tmp_path):
    truth, errors = read_tsv(study / "truth_levels.tsv.gz")["control_1_5hmc"], []
    for sheet in ("pairs.csv", "samples.csv"):
        levels = run_study(cli, study, tmp_path, sheet)["levels.parquet"].query("~control")
        errors.append((levels["control_1_5hmc"] - truth).abs().mean())
    assert errors[1] < 0.6 * errors[0]


def test_the_python_api_gives_what_a_run_does(cli, study, tmp_path):
    run = run_study(cli, study, tmp_path)
    controls, sheet = read_controls(study / "controls.bed"), pd.read_csv(study / "pairs.csv")
    bs, ox = (
        {s: io.read_calls(study / f"{s}.{assay}.cov.gz") for s in sheet["sample_name"]}
        for assay in ("bs", "oxbs")
    )
    api_levels = oxbs.estimate_calls(bs["treated_2"].to_frame(), ox["treated_2"], controls=controls)
    cli_levels = run["levels.parquet"].rename(columns=lambda name: name.removeprefix("treated_2_"))
    pd.testing.assert_frame_equal(api_levels, cli_levels[api_levels.columns], check_dtype=False)

    chemistry = {s: oxbs.measure_chemistry(bs[s], ox[s], controls=controls) for s in bs}
    bs, ox = (
        {s: c.to_frame().query("chrom != 'spike_in'") for s, c in a.items()} for a in (bs, ox)
    )
    result = oxbs.find_differences(sheet, bs=bs, oxbs=ox, chemistry=chemistry)["treated_vs_control"]
    tests = run["treated_vs_control.5hmc.sites.parquet"]
    assert result.index.get_level_values("start").tolist() == tests["start"].tolist()
    np.testing.assert_allclose(result["5hmc_pvalue"], tests["pvalue"], rtol=1e-5)
    np.testing.assert_allclose(result["5hmc_fdr"], tests["fdr"], rtol=2e-3)


def test_the_python_api_rejects_swapped_libraries_and_missing_samples(study):
    bs, ox = (io.read_calls(study / f"control_1.{assay}.cov.gz") for assay in ("bs", "oxbs"))
    with pytest.raises(InputError, match="look swapped"):
        oxbs.estimate_calls(ox, bs)
    with pytest.raises(InputError, match="bs lacks 'control_2'"):
        oxbs.find_differences(pd.read_csv(study / "pairs.csv"), bs={"control_1": bs}, oxbs={})


def test_the_stages_give_what_a_run_does(cli, study, tmp_path):
    run, sheet = run_study(cli, study, tmp_path / "run"), pd.read_csv(study / "pairs.csv")
    calls, samples = [], shutil.copy(study / "pairs.csv", tmp_path)
    for sample, assay in ((s, a) for a in ("oxbs", "bs") for s in sheet["sample_name"]):
        calls.append(tmp_path / f"{len(calls)}.dat")
        source = study / f"{sample}.{assay}.cov.gz"
        cli("oxbs import", calls=source, sample=sample, assay=assay, output=calls[-1])
    rates, levels, controls = tmp_path / "rates", tmp_path / "levels", study / "controls.bed"
    cli("oxbs conversion", calls=calls, controls=controls, output=rates)
    cli(
        "oxbs estimate", calls=calls, samples=samples, controls=controls, rates=rates, output=levels
    )
    cli("oxbs diff", levels=levels, samples=samples, output=tmp_path / "diff")
    pd.testing.assert_frame_equal(pd.read_parquet(levels), run["levels.parquet"], atol=2e-4)
    name = "treated_vs_control.5mc.regions.tsv"
    assert len(run[name]) > 5
    pd.testing.assert_frame_equal(read_tsv(tmp_path / "diff" / name), run[name])


ODD_STUDIES = {
    "one site": {"sites": 1, "contigs": 1},
    "hardly any reads": {"sites": 3000, "depth": 0.5},
    "no differences": {"sites": 500, "dmr_share": 0},
    "no replicates": {"sites": 500, "replicates": 1},
    "200 samples": {"sites": 60, "replicates": 100},
    "a contig for each site": {"sites": 300, "contigs": 300, "replicates": 2},
}


@pytest.mark.parametrize("name", ODD_STUDIES)
def test_studies_of_odd_shapes_run(cli, tmp_path, name):
    cli("simulate oxbs", outdir=tmp_path, **ODD_STUDIES[name])
    result = run_study(cli, tmp_path, tmp_path / "out", "samples.csv")
    truth = read_tsv(tmp_path / "truth_levels.tsv.gz")
    levels = result["levels.parquet"].merge(truth, on=["chrom", "start"], suffixes=("", "_true"))
    true = levels["control_1_5mc_true"][levels["control_1_5mc"].notna()]
    limits = (levels[f"control_1_5mc_{end}"][true.index] for end in ("lower", "upper"))
    assert true.between(*limits).mean() >= 0.9
    assert ("treated_vs_control.5mc.regions.tsv" in result) == (name != "no replicates")


def test_findings_are_told_once_by_a_run_and_by_a_stage_alone(cli, study, tmp_path, capsys):
    run_study(cli, study, tmp_path)
    assert "".join(capsys.readouterr()).count("differ at FDR") == 2
    files = {"levels": tmp_path / "levels.parquet", "samples": study / "pairs.csv"}
    cli("oxbs diff", **files, output=tmp_path / "again")
    assert capsys.readouterr().err.count("differ at FDR") == 2


def test_sample_names_stay_as_typed(write_inputs, cli, tmp_path):
    names = ["001", "NA", "1e3", "Müller 2", "=1+1", "a.b"]
    cli("oxbs run", **write_inputs(**dict.fromkeys(names, (BS, OXBS))))
    levels = pd.read_parquet(tmp_path / "out/levels.parquet")
    assert [levels[f"{name}_5hmc"][0] for name in names] == pytest.approx([0.2] * len(names))
    assert "'=1+1_5mc" in read_tsv(tmp_path / "out/levels.tsv.gz")
    assert list(read_rates([tmp_path / "out/conversion.tsv"]).rates) == names


def import_libraries(cli, directory, libraries):
    """Import (sample, assay, path) triples, and return the stage files."""
    outputs = [directory / f"{sample}.{assay}.parquet" for sample, assay, _ in libraries]
    for (sample, assay, path), output in zip(libraries, outputs, strict=True):
        cli("oxbs import", calls=path, sample=sample, assay=assay, output=output)
    return outputs


def test_the_stage_rejects_one_library_in_two_roles(cli, run_failing_command, study, tmp_path):
    bs, ox = (study / f"control_1.{assay}.cov.gz" for assay in ("bs", "oxbs"))
    copy, other = shutil.copy(bs, tmp_path / "upload.dat"), study / "control_2.bs.cov.gz"
    for libraries, message in [
        ([("a", "bs", bs), ("a", "oxbs", bs)], "are the same library"),
        ([("a", "bs", bs), ("a", "oxbs", copy)], "two libraries of 'a' are the same"),
        (
            [("a", "bs", bs), ("a", "oxbs", ox), ("b", "bs", other), ("b", "oxbs", ox)],
            "same library",
        ),
    ]:
        calls = import_libraries(cli, tmp_path, libraries)
        assert message in run_failing_command(
            "oxbs estimate", calls=calls, output=tmp_path / "levels"
        )


def test_a_sample_without_a_row_in_the_sheet_needs_allow_subset(
    cli, run_failing_command, study, tmp_path
):
    names = ["control_1", "control_2"]
    libraries = [(s, a, study / f"{s}.{a}.cov.gz") for s in names for a in ("bs", "oxbs")]
    calls, sheet = import_libraries(cli, tmp_path, libraries), tmp_path / "sheet"
    sheet.write_text("sample_name,group\ncontrol_1,a\n")
    options = {"calls": calls, "samples": sheet, "output": tmp_path / "levels"}
    assert "has no row for 'control_2'" in run_failing_command("oxbs estimate", **options)
    cli("oxbs estimate", **options, allow_subset=True)
    levels = io.LevelsFile(tmp_path / "levels")
    assert (levels.samples, levels.metadata["excluded_samples"]) == (names[:1], names[1:])
    cli("oxbs estimate", calls=calls, output=tmp_path / "all")
    line = run_failing_command(
        "oxbs diff", levels=tmp_path / "all", samples=sheet, output=tmp_path / "diff"
    )
    assert "--allow-subset" in line


def test_unconverted_dna_fails_qc(write_inputs, run_summary):
    bs, ox = (
        format_coverage([(10 * k, 199 - (k % n == 0), 200) for k in range(300)]) for n in (7, 5)
    )
    summary = run_summary(write_inputs(None, a=(bs, ox)))
    assert summary["qc"]["a"] == "fail"
    assert "bs reads 99.4% C: the DNA looks unconverted" in summary["qc_reason"]["a"]


def test_taps_needs_its_own_columns(write_inputs, run_summary, run_failing_command):
    options = write_inputs(None, a=(format_library(300), format_library(500)))
    assert "if they are TAPS data" in run_failing_command("oxbs run", **options)
    options["samples"].write_text("sample_name,taps,tapsb\na,a.bs,a.oxbs\n")
    summary = run_summary(options)
    assert get_means(summary) == pytest.approx([0.5, 0.2])
    assert summary["mean_5hmc_lower"]["a"] < 0.2 < summary["mean_5hmc_upper"]["a"]
    assert "--taps-calls" in run_failing_command("oxbs run", **options, taps_calls="modified")


@pytest.mark.parametrize("window", [None, 2000])
@pytest.mark.parametrize(("assay", "mark"), [("ace", "5hmc"), ("oxbs", "5mc")])
def test_one_library_gives_the_mark_that_it_identifies(cli, study, tmp_path, assay, mark, window):
    files = pd.read_csv(study / "samples.csv").rename(columns={"tab": "ace"})
    files[assay] = [study / name for name in files[assay]]
    files[["sample_name", "group", assay]].to_csv(tmp_path / "sheet", index=False)
    inputs = {"samples": tmp_path / "sheet", "controls": study / "controls.bed"}
    cli("oxbs run", **inputs, window=window, outdir=tmp_path, no_report=bool(window))
    (regions,) = tmp_path.glob("diff/*.regions.tsv")
    assert regions.name == f"treated_vs_control.{mark}.regions.tsv"
    assert len(read_tsv(regions)) > 3
    truth = read_tsv(study / "truth_levels.tsv.gz")[f"control_1_{mark}"].mean()
    assert read_tsv(tmp_path / "summary.tsv")[f"mean_{mark}"][0] == pytest.approx(truth, abs=0.03)


@pytest.mark.parametrize("window", [None, 1000])
def test_one_nanopore_file_gives_both_marks(cli, tmp_path, window):
    rows = [
        f"chr1 {start} {start + 1} {code} 20 . {start} {start + 1} 255,0,0 20 {5 * count} {count} "
        f"6 {14 - count} 0 0 0 0\n".replace(" ", "\t")
        for start in range(10, 500, 10)
        for code, count in (("h", 4), ("m", 10))
    ]
    (tmp_path / "calls.bed").write_text("".join(rows))
    (tmp_path / "sheet").write_text("sample_name,nanopore\na,calls.bed\n")
    cli("oxbs run", samples=tmp_path / "sheet", window=window, outdir=tmp_path / "out")
    levels = pd.read_parquet(tmp_path / "out/levels.parquet")
    np.testing.assert_allclose(levels[["a_5mc", "a_5hmc"]], [[0.5, 0.2]] * len(levels))
    assert read_tsv(tmp_path / "out/summary.tsv")["qc"][0] == "pass"


def test_significant_sites_have_group_means_and_genes(cli, study, tmp_path):
    (tmp_path / "genes.bed").write_text("chr1\t0\t500000\tFOXP3\t0\t+\n")
    results = run_study(cli, study, tmp_path / "out", genes=tmp_path / "genes.bed")
    sites = results["treated_vs_control.5mc.significant.tsv"]
    tests = results["treated_vs_control.5mc.sites.parquet"].query("fdr <= 0.05")
    assert sites["start"].tolist() == tests["start"].tolist()
    difference = sites["treated_beta"] - sites["control_beta"]
    np.testing.assert_allclose(difference, sites["delta_beta"], atol=0.05)
    assert sites.query("chrom == 'chr1'").eq("FOXP3").any(axis=1).all()
    assert results["global.tsv"]["local_tests"].tolist() == ["absolute"] * 2
