"""The report in headless Chromium, offline: no console error and no request in any test."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from methquant.report.document import format_region
from methquant.report.render import html
from tests.support.results import list_results, read_tsv, require_program, write_random_regions

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=require_program("chromium"))


@pytest.fixture
def open_report(browser):
    context, problems = browser.new_context(offline=True), []

    def open_page(path):
        page = context.new_page()
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on("request", lambda r: r.url == path.as_uri() or problems.append(r.url))
        page.goto(path.as_uri())
        expect(page.locator("body")).to_have_attribute("data-ready", "true")
        return page

    yield open_page
    context.close()
    assert problems == []


def format_location(region):
    return format_region(region["chrom"], region["start"], region["end"])


def get_figure(page, title):
    figure = page.locator("figure", has=page.get_by_role("heading", name=title, exact=True))
    figure.scroll_into_view_if_needed()
    expect(figure.locator(".js-plotly-plot")).to_be_visible()
    return figure


def test_regions_can_be_searched_sorted_filtered_and_opened(open_report, annotated_run):
    regions = read_tsv(annotated_run / "dmr/Tumor_vs_Normal.regions.tsv")
    explorer = open_report(annotated_run / "report.html").locator(".explorer")
    locations, status = explorer.locator("tbody td:first-child"), explorer.locator(".dt-info")

    explorer.get_by_text("Change in beta value").click()
    expected = regions.sort_values("delta_beta").head(3).to_dict("records")
    for index, region in enumerate(expected):
        expect(locations.nth(index)).to_have_text(format_location(region))

    min_effect, max_fdr = 0.3, 0.01
    explorer.get_by_label("Direction").select_option("hypermethylated")
    explorer.get_by_label("Minimum absolute effect").fill(str(min_effect))
    explorer.get_by_label("Maximum FDR").fill(str(max_fdr))
    selected = regions[(regions["delta_beta"] >= min_effect) & (regions["fdr"] <= max_fdr)]
    assert 1 < len(selected) < len(regions)
    expect(status).to_contain_text(f"of {len(selected)} regions (filtered")

    gene = selected["genes"].dropna().iloc[-1].split(",")[0]
    explorer.get_by_role("searchbox").fill(gene.lower())
    is_match = (selected["genes"].fillna("") + " " + selected["nearest_gene"]).str.contains(gene)
    matches = selected[is_match].sort_values("delta_beta").to_dict("records")
    assert len(matches) < len(selected)
    expect(locations).to_have_text(list(map(format_location, matches)))

    locations.first.click()
    region, panel = matches[0], explorer.locator(".region-detail")
    expect(panel.locator("h3")).to_have_text(format_location(region))
    expect(panel).to_contain_text(gene)
    expect(panel.locator(".ytitle")).to_have_text(["Beta value", "Coverage (nrpkm)"])
    traces = panel.locator(".js-plotly-plot").first.evaluate("plot => plot.data")
    shown = {name: y for trace in traces for name, y in zip(trace["text"], trace["y"], strict=True)}
    windows = pd.read_parquet(annotated_run / "methylation.parquet").query(
        f"chrom == '{region['chrom']}' and {region['start']} <= start < {region['end']}"
    )
    expected = windows.query("P3T_evidence >= 0.1")["P3T_beta"].mean()
    np.testing.assert_allclose(shown["P3T"], expected, atol=0.0051)


def test_figures_name_samples_and_take_any_column(open_report, annotated_run):
    page = open_report(annotated_run / "report.html")
    pca = get_figure(page, "Principal components of methylation")
    pca.get_by_label("Colour by").select_option("batch")
    expect(pca.locator(".legendtext")).to_have_text(["a", "b"])
    pca.locator(".scatterlayer .point").nth(1).hover(force=True)
    expect(pca.locator(".hovertext")).to_contain_text("<b>P1T</b>")
    heatmap = get_figure(page, "Heat map of the strongest regions")
    expect(heatmap).to_contain_text("batch")
    expect(heatmap).to_contain_text("<b>P1T</b>")
    for title in page.locator("img[data-payload]").evaluate_all("all => all.map(i => i.alt)"):
        get_figure(page, title)


def test_a_large_report_is_truncated_to_its_size_limit(
    cli, open_report, annotated_run, tmp_path, monkeypatch
):
    monkeypatch.setattr(html, "MAX_SIZE", (annotated_run / "report.html").stat().st_size + 300_000)
    tests = annotated_run / "dmr/Tumor_vs_Normal.windows.parquet"
    results = [path for path in list_results(annotated_run) if path.suffix == ".parquet"]
    regions = write_random_regions(tmp_path / "regions", tests, 12_000)
    cli("report", result=[*results, regions], output=tmp_path / "report.html")
    assert (tmp_path / "report.html").stat().st_size <= html.MAX_SIZE
    explorer = open_report(tmp_path / "report.html").locator(".explorer")
    count = explorer.locator(".dt-info").inner_text().split()[-2]
    expect(explorer).to_contain_text(f"Only the {count} strongest of 12,000 regions")


def test_the_oxbs_report_opens_a_region(cli, open_report, tmp_path):
    cli("simulate oxbs", outdir=tmp_path, sites=600, replicates=9, dmr_share=0.2)
    cli("oxbs run", samples=tmp_path / "samples.csv", outdir=tmp_path / "run", no_tracks=True)
    page = open_report(tmp_path / "run/report.html")
    explorer = page.locator(".explorer").first
    explorer.locator("tbody tr").first.press("Enter")
    expect(explorer.locator(".ytitle")).to_have_text(["5hmC", "Depth per library"])
    samples = page.locator(".dt-container").filter(has_text="QC status").last
    samples.get_by_role("searchbox").fill("treated_9")
    expect(samples.locator("tbody tr")).to_have_count(1)
    get_figure(page, "Mean 5hmC")
