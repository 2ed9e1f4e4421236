"""Every form that the tutorial leaves out, filled in a browser with the results of the others."""

from typing import NamedTuple

import pytest
from client import CULTURES, PATIENTS, History, import_workflow
from playwright.sync_api import expect


class Collection(NamedTuple):
    """A list in the history, as the value of a data field."""

    name: str


class Choice(NamedTuple):
    """An entry of a drop-down menu."""

    text: str


class Forms:
    """Runs tools in a history that starts with `files` and `lists` (name: element: file)."""

    def __init__(self, page, galaxy, files, lists):
        self.page, history = page, History(galaxy, "forms")
        names = [*files, *(name for elements in lists.values() for name in elements.values())]
        uploads = history.upload_files({name: {"path": name} for name in names})
        for list_name, elements in lists.items():
            history.create_list(
                {key: uploads[name] for key, name in elements.items()}, name=list_name
            )
        page.switch_history(history.id)

    def fill_fields(self, fields):
        """Each value is a `Collection`, a `Choice`, data sets, text, or None for a section."""
        for label, value in fields.items():
            match value:
                case Collection(name):
                    self.page.select_datasets(label, [name], as_list=True)
                case Choice(text):
                    self.page.select_option(label, text)
                case list():
                    self.page.select_datasets(label, value)
                case str():
                    self.page.fill_field(label, value)
                case None:
                    self.page.expand_section(label)

    def run_tool(self, command, fields, output):
        """Return the history item of `output`, once it is green."""
        self.page.open_tool(f"methquant {command}")
        assert self.page.get_selected_datasets() == []
        self.fill_fields(fields)
        name = f"{output}: methquant {command} "
        item = self.page.get_history_item(name)
        earlier_index = item.get_attribute("data-hid") if item.count() else ""
        self.page.click_button("Run Tool")
        expect(item).not_to_have_attribute("data-hid", earlier_index)
        return self.page.wait_for_history_item(name)

    def read_result(self, command, fields, output):
        return self.page.read_table(self.run_tool(command, fields, output))


@pytest.fixture
def open_forms(page, galaxy):
    return lambda files, lists=None: Forms(page, galaxy, files, lists or {})


ENRICHED = {"Enriched": {sample: f"{sample}.bam" for sample in PATIENTS}}
CALLS = {
    title: {sample: f"{sample}.{assay}.cov.gz" for sample in CULTURES}
    for title, assay in (("BS", "bs"), ("oxBS", "oxbs"))
}
SAMPLE_TABLE = {"Sample table": ["samples.csv"]}


def test_qsea_stages(page, open_forms):
    files = ["samples.csv", "genome.fa", "genes.gtf", "P1T.calls.parquet"]
    forms = open_forms(files, ENRICHED)
    forms.run_tool("genome", {"Genome file": ["genome.fa"]}, "Packed genome")
    genome, enriched = {"Genome file": ["Packed genome"]}, Collection("Enriched")
    forms.run_tool(
        "qsea check", {"Enriched libraries": enriched} | SAMPLE_TABLE | genome, "Summary"
    )
    forms.run_tool("qsea count", {"Aligned reads": enriched} | genome, "Counted library")
    cohort = {"Counted libraries": Collection("Counted library")} | SAMPLE_TABLE
    bins = forms.read_result("qsea cnv", cohort, "Copy number")
    assert list(bins[0])[3:] == list(PATIENTS)
    fields = cohort | genome | {"Copy number": ["Copy number"]}
    forms.run_tool("qsea normalize", fields, "Normalised counts")
    counts = {"Normalised counts": ["Normalised counts"]}
    libraries = forms.read_result("qsea calibrate", counts, "Library table")
    assert [row["sample"] for row in libraries] == list(PATIENTS)
    study = counts | {"Enrichment profiles": ["Enrichment profiles"]}
    forms.run_tool("qsea methylation", study, "Methylation levels")
    forms.run_tool("qsea blocks", study | SAMPLE_TABLE, "Summary")
    design = {"Design formula": "~ patient + group"}
    forms.run_tool("qsea dmr", study | SAMPLE_TABLE | design, "Summary")
    fields = {"Regions": Collection("Differential regions"), "Genes": ["genes.gtf"]}
    forms.run_tool("annotate", fields, "Annotated regions")
    regions = page.read_list_element("Annotated regions", "Tumor_vs_Normal")
    assert "GENE4" in {row["genes"] for row in regions}
    page.close_list()

    levels = ["Methylation levels"]
    fields = {"Methylation levels": levels, "Bisulfite calls": ["P1T.calls.parquet"]}
    (agreement,) = forms.read_result("compare", fields, "Agreement with bisulfite data")
    assert agreement["sample"] == "P1T"
    windows = forms.read_result("export", {"Results": levels}, "Exported values")
    assert 0 <= float(windows[-1]["P2T_beta"]) <= 1
    fields = {"Results": ["Normalised counts", "Enrichment profiles", *levels]}
    assert page.display_dataset(forms.run_tool("report", fields, "Report")).startswith(b"%PDF")


def test_liquid_biopsy_stages(open_forms):
    files = ["cohort.parquet", "cohort.csv", "counts.parquet", "methylation.parquet"]
    forms = open_forms([*files, "plasma.csv", "plasma.library.parquet"])
    cohort, counts = ["cohort.parquet"], {"Normalised counts": ["counts.parquet"]}
    forms.run_tool("qsea panel", {"Normalised counts": cohort}, "Panel of normals")
    fields = {"Methylation levels": ["methylation.parquet"], "Panel of normals": ["Panel of"]}
    forms.run_tool("qsea outliers", counts | fields, "Summary")
    fields = counts | {"Reference samples for deconvolution": cohort}
    rows = forms.read_result("qsea deconvolve", fields, "Fractions")
    tumor = {row["sample"]: float(row["fraction"]) for row in rows if row["component"] == "Tumor"}
    assert tumor["P1N"] < 0.5 < tumor["P1T"]
    fields = {"Counts or other features": cohort, "Sample table": ["cohort.csv"]}
    forms.run_tool("qsea train", fields, "Classifier")
    fields = {"Counts or other features": ["counts.parquet"], "Classifier": ["Classifier:"]}
    rows = forms.read_result("qsea predict", fields, "Predictions")
    tumor = {row["sample"]: float(row["Tumor_probability"]) for row in rows}
    assert tumor["P1N"] < tumor["P1T"]
    fields = {"Sample table": ["plasma.csv"], "Counted libraries": ["plasma.library.parquet"]}
    assert forms.read_result("qsea fragments", fields, "Fragment features")


def test_oxbs_stages(page, open_forms):
    forms = open_forms(["cultures.csv", "controls.bed"], CALLS)
    table, controls = {"Sample table": ["cultures.csv"]}, {"Spike-in controls": ["controls.bed"]}
    libraries = {f"{title} libraries": Collection(title) for title in CALLS}
    forms.run_tool("oxbs check", libraries | table, "Summary")
    imported = {}
    for title in CALLS:
        fields = {"Methylation calls or alignments": Collection(title), "Assay": Choice(title)}
        forms.run_tool("oxbs import", fields | controls, "Imported calls")
        name = page.get_history_item("Imported calls").locator(".content-title").inner_text()
        imported[f"Imported {title} calls"] = Collection(name)
    rates = forms.read_result("oxbs conversion", imported | controls, "Conversion rates")
    assert len(rates) == 2 * len(CULTURES)
    summary = forms.read_result("oxbs estimate", imported | table | controls, "Sample summary")
    assert [row["sample"] for row in summary] == list(CULTURES)
    forms.run_tool("oxbs diff", {"5mC and 5hmC levels": ["5mC and 5hmC"]} | table, "Summary")
    (region,) = page.read_list_element("Differential regions", "treated_vs_control.5hmc")
    assert 0.2 < float(region["delta_beta"]) < 0.4


def test_other_assays_and_arrays(open_forms):
    forms = open_forms(["cultures.csv", "bs_beta.tsv", "oxbs_beta.tsv"], CALLS)
    fields = {
        "Start from": Choice("Other assays"),
        "EM-seq libraries": Collection("BS"),  # EM-seq reads as BS does.
        "oxBS libraries": Collection("oxBS"),
        "Sample table": ["cultures.csv"],
    }
    summary = forms.read_result("oxbs run", fields, "Sample summary")
    assert [float(row["emseq_depth"]) > 50 for row in summary] == [True] * len(CULTURES)
    fields = {"Arrays": None, "BS betas": ["bs_beta.tsv"], "oxBS betas": ["oxbs_beta.tsv"]}
    assert forms.read_result("oxbs estimate", fields, "Sample summary")


def test_qsea_workflow(page, galaxy, open_forms):
    forms = open_forms(["samples.csv", "genome.fa"], ENRICHED)
    import_workflow(galaxy, "qsea")
    page.open_workflow("methquant QSEA")
    assert page.get_selected_datasets() == []
    fields = {"Enriched libraries": ["Enriched"], "Reference genome": ["genome.fa"]}
    forms.fill_fields(fields | SAMPLE_TABLE)
    page.click_button("Run Workflow")
    assert page.display_dataset(page.wait_for_history_item("Report$")).startswith(b"%PDF")
