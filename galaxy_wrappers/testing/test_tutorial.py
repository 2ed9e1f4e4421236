"""docs/galaxy-tutorial.md, step by step in a headless browser."""

from itertools import chain

from client import CULTURES, PATIENTS, import_workflow
from playwright.sync_api import expect

ALIGNMENTS = [f"{sample}.bam" for sample in PATIENTS]
INPUT_ALIGNMENTS = ["P1N.input.bam", "P1T.input.bam"]
CALLS = {
    "BS libraries": [f"{sample}.bs.cov.gz" for sample in CULTURES],
    "oxBS libraries": [f"{sample}.oxbs.cov.gz" for sample in CULTURES],
}


def assert_report_is_displayed(page, name):
    assert page.display_dataset(page.wait_for_history_item(name)).startswith(b"%PDF")


def assert_5hmc_region_is_found(page):
    """chr1:4-2659 has 0.32 more 5hmC under treatment."""
    (region,) = page.read_list_element("Differential regions", "treated_vs_control.5hmc")
    assert region["chrom"] == "chr1"
    assert int(region["end"]) < 3000
    assert 0.2 < float(region["delta_beta"]) < 0.4
    page.close_list()


def test_medip_analysis(page):
    page.upload_files([*ALIGNMENTS, *INPUT_ALIGNMENTS, "samples.csv", "genome.fa", "genes.gtf"])
    page.open_tool("methquant qsea run")
    assert page.get_selected_datasets() == []
    page.select_datasets("Enriched libraries", ALIGNMENTS)
    page.select_datasets("Input libraries", INPUT_ALIGNMENTS)
    page.select_datasets("Sample table", ["samples.csv"])
    page.save_screenshot("form")
    page.select_datasets("Genome file", ["genome.fa"])
    page.fill_field("Design formula", "~ patient + group")
    page.expand_section("Annotation")
    page.select_datasets("Genes", ["genes.gtf"])
    page.expand_section("Copy number")
    page.fill_field("Bin size for copy number", "50000")
    page.click_button("Run Tool")

    assert_report_is_displayed(page, "Report:")
    page.save_screenshot("report")
    bins = page.read_table(page.get_history_item("Copy number"))
    gains = {(row["chrom"], row["start"]) for row in bins if float(row["P1T"]) > 0.5}
    assert ("chr1", "50000") in gains
    regions = page.read_list_element("Differential regions", "Tumor_vs_Normal.regions")
    gains = [row for row in regions if float(row["delta_beta"]) > 0.2]
    assert ("GENE4", "promoter") in {(row["genes"], row["gene_context"]) for row in gains}
    page.save_screenshot("regions")
    page.close_list()

    page.open_tool("methquant plot")
    assert page.get_selected_datasets() == []
    page.select_datasets("Results", ["Data for other tools"], as_list=True)
    page.fill_field("Region", "GENE4")
    page.select_datasets("Genes", ["genes.gtf"])
    page.click_button("Run Tool")
    figure = page.download_dataset(page.wait_for_history_item("Region plot"))
    assert figure.startswith(b"\x89PNG")


def test_5hmc_analysis(page, galaxy):
    page.upload_files([*chain(*CALLS.values()), "cultures.csv", "controls.bed"])
    page.open_tool("methquant oxbs run")
    assert page.get_selected_datasets() == []
    for label, names in CALLS.items():
        page.select_datasets(label, names)
    page.select_datasets("Sample table", ["cultures.csv"])
    page.select_datasets("Spike-in controls", ["controls.bed"])
    page.click_button("Run Tool")
    assert_report_is_displayed(page, "Report:")
    assert_5hmc_region_is_found(page)

    import_workflow(galaxy, "oxbs-mle")
    for label, names in CALLS.items():
        page.build_flat_list(label, names)

    def run_workflow(comparison):
        page.open_workflow("methquant oxBS-MLE")
        assert page.get_selected_datasets() == []
        for label in CALLS:
            page.select_datasets(label, [label])
        page.select_datasets("Sample table", ["cultures.csv"])
        page.select_datasets("Spike-in controls", ["controls.bed"])
        page.fill_field("Comparison", comparison)
        page.click_button("Run Workflow")

    run_workflow("treated vs control")
    failed_check = page.wait_for_history_item("Check of the samples", "error")
    failed_check.click()
    expect(failed_check).to_contain_text("group:treated:control")
    page.save_screenshot("error")

    run_workflow("group:treated:control")
    page.wait_for_history_item("Summary of the comparison")
    assert_report_is_displayed(page, "Report$")
    assert_5hmc_region_is_found(page)
