"""The report of a 5hmC study, from sequencing and from arrays."""

import pandas as pd
import pytest

from tests.support.results import (
    Page,
    extract_svg_texts,
    list_results,
    read_tsv,
    write_bed,
    write_sheet_subset,
)


@pytest.fixture(scope="module")
def study(cli, tmp_path_factory):
    directory = tmp_path_factory.mktemp("oxbs")
    cli("simulate oxbs", outdir=directory, sites=4000, dmr_share=0.1, treated_oxidation=0.8)
    return directory


def test_it_shows_chemistry_levels_and_annotated_differences(cli, study, tmp_path):
    planted = pd.read_csv(study / "truth_dmrs.bed", sep="\t", header=None, comment="#")
    features = write_bed(tmp_path / "planted.bed", planted.iloc[:, :3].to_numpy())
    inputs = {"samples": study / "samples.csv", "controls": study / "controls.bed"}
    run = tmp_path / "run"
    cli("oxbs run", outdir=run, features=features, **inputs)
    page, summary = Page(run / "report.html"), read_tsv(run / "summary.tsv").set_index("sample")
    assert "3 have warnings and 3 pass" in page.text
    for sample, row in summary.iterrows():
        shown = page.tables["All samples"].loc[sample, ["QC status", "Mean 5hmC", "Oxidation"]]
        assert shown.tolist() == [row["qc"], f"{row['mean_5hmc']:.2%}", f"{row['oxidation']:.1%}"]
    assert {
        "Conversion of unmodified C", "Oxidation of 5hmC", "BS against oxBS", "Depth", "5mC levels",
        "Principal components of 5hmC", "Volcano plot", "Feature enrichment",
    } <= set(page.figures)  # fmt: skip
    for mark in ("5mC", "5hmC"):
        regions = read_tsv(run / f"diff/treated_vs_control.{mark.lower()}.regions.tsv")
        assert f"treated vs control ({mark}): {len(regions)} regions differ" in page.text
        assert (regions["features"] == "planted").mean() > 0.8
    assert "are enriched in planted" in page.text
    assert "corrected for each library's measured conversion" in page.text
    cli("plot", result=list_results(run), region="chr1", format="svg", output=tmp_path / "plot")
    assert {"5mC", "5hmC", "treated"} <= set(extract_svg_texts((tmp_path / "plot").read_text()))


def test_one_sample_without_controls(cli, study, tmp_path):
    cli(
        "oxbs run",
        samples=write_sheet_subset(study, tmp_path / "sheet", slice(1)),
        outdir=tmp_path / "run",
    )
    text = Page(tmp_path / "run/report.html").text
    assert "The levels assume perfect conversion and oxidation" in text
    assert "Nothing was compared" in text


def test_a_large_cohort_names_groups_and_draws_some_samples(cli, tmp_path):
    cli("simulate oxbs", outdir=tmp_path, sites=300, replicates=26, dmr_share=0.2)
    run = tmp_path / "run"
    cli("oxbs run", samples=tmp_path / "samples.csv", outdir=run, no_tracks=True, pdf_report=True)
    page = Page(run / "report.html")
    assert len(page.tables["All samples"]) == 52
    labels = extract_svg_texts(page.figures["Principal components of 5mC"])
    assert "control" in labels
    assert "control_1" not in labels
    assert "Thin lines are samples (up to 40)" in page.text
    assert (run / "report.pdf").read_bytes().endswith(b"%%EOF\n")


def test_windows_are_reported_plotted_and_not_pooled_again(
    cli, run_failing_command, study, tmp_path
):
    run = tmp_path / "run"
    cli("oxbs run", samples=study / "samples.csv", window=200, outdir=run)
    assert "pooled within windows of 200 bp" in Page(run / "report.html").text
    given = {"result": list_results(run), "output": tmp_path / "out"}
    cli("plot", region="chr1", format="svg", **given)
    assert "5hmC" in extract_svg_texts(given["output"].read_text())
    bed = write_bed(tmp_path / "bed", [("chr1", 0, 1000)])
    assert "already pooled by window" in run_failing_command("export", regions=bed, **given)


def test_real_arrays_without_a_manifest(cli, reference_data, tmp_path):
    names = ("bs_beta", "oxbs_beta", "bs_total", "oxbs_total")
    matrices = {name: reference_data / f"oxbs_array/{name}.tsv" for name in names}
    samples = read_tsv(matrices["bs_beta"]).columns[-4:]
    pd.DataFrame({"sample_name": samples, "group": list("aabb")}).to_csv(
        tmp_path / "s", index=False
    )
    islands = write_bed(tmp_path / "islands", [("chr1", 0, 1000)])
    cli("oxbs run", samples=tmp_path / "s", islands=islands, outdir=tmp_path / "run", **matrices)
    page = Page(tmp_path / "run/report.html")
    assert "estimated for 100 probes" in page.text
    assert {"BS against oxBS", "Volcano plot"} <= set(page.figures)
    assert "Depth" not in page.figures
    assert "Each level has a 95% confidence interval" not in page.text


def test_real_amplicons_leave_their_controls_out(cli, reference_data, tmp_path):
    data = reference_data / "oxbs_amplicons"
    cli("oxbs run", samples=data / "samples.csv", controls=data / "controls.bed", outdir=tmp_path)
    page = Page(tmp_path / "report.html")
    assert len(page.tables["Conversion of the controls"]) == 24
    assert "estimated for 15 sites" in page.text
    assert "5mC levels" not in page.figures
    assert {"5hmC at each site", "5hmC over time", "5mC over time"} <= set(page.figures)
