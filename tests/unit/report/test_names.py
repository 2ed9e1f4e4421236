"""Users' names stay text in HTML, PDF, figures, spreadsheets, file names and real MultiQC."""

import json
import subprocess
import sys

import pytest
from reportlab.pdfgen.textobject import PDFTextObject

from tests.support.results import (
    Page,
    extract_svg_texts,
    list_results,
    read_tsv,
    write_bed,
    write_sheet_subset,
)

NAMES = ["<b>bold</b>", "=1+1", "$x^2$ & {{ y }}", "001", "NA", "Müller 2/b"]
GROUPS = ["_control", "<i>T</i>"] * 3
TITLE = "<u>Trial</u> &amp; more"


@pytest.fixture(scope="module")
def run(cli, small_study, tmp_path_factory):
    directory = tmp_path_factory.mktemp("names")
    sheet = write_sheet_subset(
        small_study, directory / "samples.csv", sample_name=NAMES, group=GROUPS
    )
    genes = [(f"chr{name}", 0, 10**6, "@<em>gene", 0, "+") for name in "123X"]
    inputs = {"genome": small_study / "genome.fa", "genes": write_bed(directory / "genes", genes)}
    cli("qsea run", samples=sheet, outdir=directory / "run", title=TITLE, **inputs)
    return directory / "run"


def test_html_and_figures(run):
    page = Page(run / "report.html")
    assert page.tags.isdisjoint({"i", "u", "em"})
    assert TITLE in page.text
    assert page.tables["All samples"]["Group"].to_dict() == dict(zip(NAMES, GROUPS, strict=True))
    assert set(page.tables["Strongest regions"]["Nearest gene"]) == {"@<em>gene"}
    assert {*NAMES, *GROUPS} <= set(
        extract_svg_texts(page.figures["Principal components of methylation"])
    )


def test_pdf(cli, run, tmp_path, monkeypatch):
    drawn, encode = [], PDFTextObject._formatText
    monkeypatch.setattr(PDFTextObject, "_formatText", lambda s, t: drawn.append(t) or encode(s, t))
    outputs = {
        "output": tmp_path / "html",
        "pdf": tmp_path / "pdf",
        "figures": tmp_path / "figures",
    }
    cli("report", result=list_results(run), title=TITLE, figure_format="png", **outputs)
    assert (tmp_path / "pdf").read_bytes().startswith(b"%PDF")
    assert set(NAMES) <= set(drawn)
    assert "".join(drawn).count(TITLE) > 2
    assert (tmp_path / "figures/pca.png").read_bytes().startswith(b"\x89PNG")


def test_spreadsheets_and_file_names(cli, run, tmp_path):
    regions = write_bed(
        tmp_path / "regions", [("chr1", 0, 9000, "=SUM(A1)"), ("chr1", 0, 9, "007")]
    )
    cli("export", result=list_results(run), regions=regions, output=tmp_path / "out")
    table = read_tsv(tmp_path / "out")
    assert table["name"].tolist() == ["'=SUM(A1)", "007"]
    assert list(table)[4:] == [f"{name}_beta".replace("=", "'=") for name in NAMES]
    (annotated,) = run.glob("dmr/*.regions.tsv")
    assert set(read_tsv(annotated)["nearest_gene"]) == {"'@<em>gene"}
    stems = {path.name.removesuffix(".beta.bw") for path in run.glob("tracks/*.beta.bw")}
    assert stems == {"_b_bold__b_", "_1+1", "_x_2_______y___", "001", "NA", "Müller_2_b"}


def test_real_multiqc_reads_both_analyses(cli, run, tmp_path):
    cli("simulate oxbs", outdir=tmp_path / "study", sites=500, groups=1, replicates=2)
    inputs = {
        "samples": tmp_path / "study/samples.csv",
        "controls": tmp_path / "study/controls.bed",
    }
    cli("oxbs run", outdir=tmp_path / "oxbs", **inputs)
    command = [sys.executable, "-m", "multiqc", "--strict", "--no-version-check", "--no-ai"]
    directories = [run / "multiqc", tmp_path / "oxbs/multiqc"]
    subprocess.run([*command, *directories], cwd=tmp_path, check=True)
    data = json.loads((tmp_path / "multiqc_data/multiqc_data.json").read_text())
    sections = "qsea_verdicts qsea_filters qsea_profiles qsea_fragment_sizes qsea_saturation"
    for section in [*sections.split(), "oxbs_verdicts", "oxbs_conversion"]:
        assert f"methquant_{section}_plot" in "".join(data["report_plot_data"])
    general = {
        s: row for part in data["report_general_stats_data"].values() for s, row in part.items()
    }
    assert len(general) == 8
    assert general["001"]["fragments"] == read_tsv(run / "libraries.tsv")["fragments"][3]
    hmc = read_tsv(tmp_path / "oxbs/summary.tsv")["mean_5hmc"][0]
    assert general["control_1"]["mean_5hmc"] == pytest.approx(100 * hmc)
    html = (tmp_path / "multiqc_report.html").read_text()
    assert "<b>bold</b>" not in html
    assert "<i>T</i>" not in html
