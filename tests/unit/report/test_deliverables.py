"""The workbook, AnnData, the R object and the IGV session hold the values of the result files."""

import re
import subprocess
from xml.etree import ElementTree

import anndata
import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.conftest import ROOT
from tests.support.results import (
    Page,
    extract_svg_texts,
    list_results,
    read_code_blocks,
    read_tsv,
    require_program,
    write_bed,
)

SAMPLES = ["P1N", "<b>P1T</b>", "=1+1", "001", "<r>x</r>", "P3T"]


@pytest.fixture(scope="module")
def workbook(annotated_run):
    return openpyxl.load_workbook(annotated_run / "results.xlsx")


@pytest.fixture(scope="module")
def levels(annotated_run):
    return pd.read_parquet(annotated_run / "methylation.parquet")


def read_worksheet(workbook, name):
    header, *rows = workbook[name].values
    return pd.DataFrame(rows, columns=header)


@pytest.mark.parametrize(
    ("name", "file_name"),
    [
        ("Tumor_vs_Normal", "dmr/Tumor_vs_Normal.regions.tsv"),
        ("Genes", "dmr/Tumor_vs_Normal.genes.tsv"),
        ("Feature enrichment", "dmr/Tumor_vs_Normal.enrichment.tsv"),
        ("Gene set enrichment", "dmr/Tumor_vs_Normal.gene_sets.tsv"),
        ("PCA", "pca.tsv"),
    ],
)
def test_a_worksheet_equals_its_table(workbook, annotated_run, name, file_name):
    expected = read_tsv(annotated_run / file_name).replace("^'=", "=", regex=True)
    expected.columns = expected.columns.str.removeprefix("'")
    if name == "Tumor_vs_Normal":
        expected = expected.sort_values(["fdr", "pvalue"], kind="stable", ignore_index=True)
    actual = read_worksheet(workbook, name)
    assert len(actual) > 1
    assert list(actual) == list(expected)
    for column, values in expected.items():
        if values.dtype.kind in "if":
            np.testing.assert_allclose(actual[column].astype(float), values, rtol=1e-9)
        else:
            assert actual[column].fillna("").tolist() == values.fillna("").tolist()


def test_the_workbook_agrees_with_the_parquet_files(workbook, annotated_run, levels):
    qc = read_worksheet(workbook, "QC").set_index("sample")
    counts = pd.read_parquet(annotated_run / "counts.parquet")
    np.testing.assert_allclose(qc["fragments"], counts[SAMPLES].sum(), rtol=0.01)
    for region in read_worksheet(workbook, "Tumor_vs_Normal").to_dict("records"):
        is_inside = levels["start"].between(region["start"], region["end"] - 1)
        windows = levels[is_inside & (levels["chrom"] == region["chrom"])]
        expected = windows.query("P3T_evidence >= 0.1")["P3T_beta"].mean()
        np.testing.assert_allclose(region["P3T_beta"], expected, atol=1e-6)


def test_text_stays_text_and_every_column_is_described(workbook):
    assert [cell.value for cell in workbook["QC"]["A"][1:]] == SAMPLES
    cells = [cell for sheet in workbook for row in sheet.iter_rows() for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f"]
    assert {cell.number_format for cell in workbook["Genes"]["A"]} == {"@"}
    descriptions = read_worksheet(workbook, "Columns")
    assert descriptions[descriptions["description"].isna()]["column"].tolist() == []
    for name in workbook.sheetnames[:-1]:
        described = descriptions.loc[descriptions["sheet"] == name, "column"].dropna()
        assert described.tolist() == list(read_worksheet(workbook, name))


def test_worksheet_names_are_valid_and_distinct():
    from methquant.report.render.workbook import _make_unique_names

    long_names = [f"{'x' * 20}{letter}{'y' * 20}" for letter in "ab"]
    names = _make_unique_names(["QC", "qc", "a/b:[c]", "Columns", *long_names])
    assert names[:4] == ["QC", "qc 2", "a_b__c_", "Columns 2"]
    assert len(set(names)) == 6
    assert max(map(len, names)) == 31


def test_anndata_holds_the_parquet_values(cli, annotated_run, levels, tmp_path, monkeypatch):
    monkeypatch.setattr("methquant.results.columns._CHUNK_ROWS", 1)
    inputs = {"result": list_results(annotated_run), "samples": annotated_run / "../samples.csv"}
    cli("export", format="h5ad", min_evidence=0, output=tmp_path / "windows.dat", **inputs)
    data = anndata.read_h5ad(tmp_path / "windows.dat")
    counts = pd.read_parquet(annotated_run / "counts.parquet")
    assert list(data.obs_names) == SAMPLES
    assert "".join(data.obs["batch"]) == "aabbba"
    assert data.var_names[1] == "chr1:251-500"
    for name in ("chrom", "start", "end", "cpg_density"):
        np.testing.assert_array_equal(np.asarray(data.var[name]), counts[name])
    np.testing.assert_array_equal(data.X.T, levels[[f"{s}_beta" for s in SAMPLES]])
    np.testing.assert_array_equal(data.layers["upper"].T, levels[[f"{s}_upper" for s in SAMPLES]])
    np.testing.assert_array_equal(data.layers["counts"].T, counts[SAMPLES])

    bed = write_bed(tmp_path / "regions", [("chr1", 0, 50_000, "first")])
    cli(
        "export",
        format="h5ad",
        regions=bed,
        group_means=True,
        min_evidence=0,
        output=tmp_path / "out",
        **inputs,
    )
    data = anndata.read_h5ad(tmp_path / "out")
    assert list(data.obs_names) == ["Normal", "Tumor"]
    expected = levels[[f"{s}_beta" for s in SAMPLES[1::2]]].head(200).mean().mean()
    assert data.X[1, 0] == pytest.approx(expected, abs=1e-6)


def test_anndata_takes_one_file_and_values_of_samples(run_failing_command, annotated_run, tmp_path):
    inputs = {"result": list_results(annotated_run), "format": "h5ad"}
    assert "'change' is not one" in run_failing_command(
        "export", value="change", output=tmp_path / "o", **inputs
    )
    assert "give --output" in run_failing_command("export", tracks=tmp_path / "tracks", **inputs)


def test_the_r_recipe_holds_the_parquet_values(cli, annotated_run, levels, tmp_path):
    rscript = require_program("Rscript")
    samples = [sample for sample in SAMPLES if sample != "=1+1"]
    values = ["beta", "lower", "upper", "counts"]
    results = list_results(annotated_run)
    cli(
        "export",
        result=results,
        value=values,
        only=samples,
        min_evidence=0,
        output=tmp_path / "values.tsv",
    )
    (tmp_path / "medip").mkdir()
    sheet = pd.read_csv(annotated_run / "../samples.csv", dtype=str).query("sample_name != '=1+1'")
    sheet.to_csv(tmp_path / "medip/samples.csv", index=False)
    (recipe,) = read_code_blocks(ROOT / "docs/report.md", "r")
    dump = """
    stopifnot(validObject(experiment), is(experiment, "RangedSummarizedExperiment"))
    write.csv(assay(experiment, "beta"), "beta.csv", row.names = FALSE)
    write.csv(assay(experiment, "counts"), "counts.csv", row.names = FALSE)
    write.csv(as.data.frame(rowRanges(experiment)), "ranges.csv")
    cat(experiment$batch, sep = "")
    """
    process = subprocess.run(
        [rscript, "-"], input=recipe + dump, cwd=tmp_path, text=True, capture_output=True
    )
    assert (process.returncode, process.stdout) == (0, "aabba"), process.stderr
    beta, counts, ranges = (
        pd.read_csv(tmp_path / f"{n}.csv") for n in ("beta", "counts", "ranges")
    )
    assert list(beta) == samples
    np.testing.assert_allclose(beta, levels[[f"{s}_beta" for s in samples]], atol=5.1e-7, rtol=0)
    np.testing.assert_array_equal(
        counts, pd.read_parquet(annotated_run / "counts.parquet")[samples]
    )
    np.testing.assert_array_equal(ranges[["start", "end"]], levels[["start", "end"]] + [1, 0])


def test_the_igv_session_lists_each_track_in_its_group_color(annotated_run):
    directory = annotated_run / "tracks"
    resources = ElementTree.parse(directory / "igv_session.xml").findall("Resources/Resource")
    paths = {resource.get("path") for resource in resources}
    assert paths == {path.name for path in directory.iterdir()} - {"igv_session.xml"}
    colors = [(r.get("name"), r.get("color")) for r in resources if r.get("name").endswith(" beta")]
    assert colors == [
        *((f"{sample} beta", "0,114,178") for sample in SAMPLES[::2]),
        *((f"{sample} beta", "230,159,0") for sample in SAMPLES[1::2]),
    ]


def test_the_static_page_is_complete_and_holds_no_source_text(annotated_run):
    page = Page(annotated_run / "report.html")
    source = (annotated_run / "report.html").read_text()
    assert re.findall(r"<(script|style)[^>]*>[^<]", source) == []
    assert len(page.text) < 20_000
    labels = extract_svg_texts(page.figures["Heat map of the strongest regions"])
    assert {*SAMPLES, "group", "batch", "Tumor"} <= set(labels)
    assert set(page.tables["Gene set enrichment"].index) == {"=SUM(1)", "<i>odd</i>"}
    assert "1 other sample was left out" in page.text
    assert "Left out of the analysis: P4T." in page.text
    assert "taken as normal" not in page.text


def test_the_volcano_plot_colors_regions_only(annotated_run):
    from methquant.report.sections.difference_summary import summarize_tests
    from methquant.results import Results

    (comparison,) = Results(list_results(annotated_run)).comparisons
    effect, log_pvalue, sign = summarize_tests(comparison, 0.05).volcano
    regions = comparison.regions
    expected = set(zip(regions["delta_beta"], -np.log10(regions["pvalue"]), strict=True))
    colored = set(zip(effect[sign != 0], log_pvalue[sign != 0], strict=True))
    assert colored <= expected
    assert len(colored) > 0.8 * len(expected)
