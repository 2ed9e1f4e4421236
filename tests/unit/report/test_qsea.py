"""The report of an enrichment study says what its files hold, whatever the study's size."""

import re

import numpy as np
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

FIGURES = {
    "Enrichment profiles", "Fragment sizes", "Saturation", "CpG coverage",
    "Copy number along the genome", "Principal components of methylation",
    "Correlation between samples", "Methylation levels", "Volcano plot", "MA plot", "P-values",
    "Feature enrichment", "The strongest regions, close up",
    "Heat map of the strongest regions",
}  # fmt: skip


@pytest.fixture(scope="module")
def run_study(cli, small_study, tmp_path_factory):
    def run_analysis(rows=slice(None), columns=None, **options):
        directory = tmp_path_factory.mktemp("study")
        sheet = write_sheet_subset(small_study, directory / "samples.csv", rows, **columns or {})
        inputs = {"genome": small_study / "genome.fa", "genes": small_study / "genes.gtf"}
        cli(
            "qsea run",
            samples=sheet,
            outdir=directory / "run",
            cnv_window=100_000,
            **inputs,
            **options,
        )
        return directory / "run"

    return run_analysis


@pytest.fixture(scope="module")
def run(run_study):
    return run_study()


@pytest.fixture(scope="module")
def page(run):
    return Page(run / "report.html")


def test_the_report_is_one_file_with_every_figure(run, page):
    assert set(page.figures) == FIGURES
    assert all(link.startswith(("data:", "#")) for link in page.links)
    assert page.tags.isdisjoint({"iframe"})
    assert {path.read_bytes() for path in run.glob("figures/*")} == set(page.figures.values())
    assert page.text.index("quality control") < page.text.index("false discovery rate")


def test_the_tables_hold_the_library_metrics(run, page):
    libraries, shown = (
        read_tsv(run / "libraries.tsv").set_index("sample"),
        page.tables["All samples"],
    )
    for sample, row in libraries.iterrows():
        assert shown.loc[sample, ["QC status", "Fragments", "relH", "Duplicates"]].tolist() == [
            row["qc"],
            f"{row['fragments']:,}",
            f"{row['relh']:.2f}",
            f"{row['duplicate_share']:.1%}",
        ]
        counted = page.tables["Filter counts"].loc[sample, "Counted"]
        assert counted == f"{row['fragments'] / (row['records'] / 2):.1%}"


def test_the_findings_match_the_regions(run, page):
    regions = read_tsv(run / "dmr/Tumor_vs_Normal.regions.tsv").sort_values(["fdr", "pvalue"])
    gained, lost = (regions["delta_beta"] > 0).sum(), (regions["delta_beta"] < 0).sum()
    assert f"{len(regions)} regions differ at a false discovery rate of 5%" in page.text
    assert f"{gained} hypermethylated and {lost} hypomethylated in Tumor" in page.text
    best, shown = regions.iloc[0], page.tables["Strongest regions"].iloc[0]
    assert shown.name == f"{best['chrom']}:{best['start'] + 1:,}-{best['end']:,}"
    assert shown["Nearest gene"] == best["nearest_gene"]
    assert shown.name in extract_svg_texts(page.figures["The strongest regions, close up"])


def test_the_summary_gives_the_fraction_of_informed_windows(run, page):
    evidence = pd.read_parquet(run / "methylation.parquet").filter(like="_evidence").mean(axis=1)
    assert f" {(evidence >= 0.1).mean():.0%} of the windows have enough CpGs" in page.text


def test_the_methods_follow_the_options(run_study, page):
    published = Page(
        run_study(published=True, window=500, min_mapq=20, no_tracks=True) / "report.html"
    )
    for words in (
        "windows of 500 bp",
        "quality of at least 20",
        "uniform prior",
        "likelihood-ratio",
    ):
        assert words in published.text
        assert words not in page.text
    assert "doi:10.1093/nar/gkw1193" in page.text


def test_the_order_of_results_and_the_threads_change_no_byte(cli, run, tmp_path):
    for threads, results in enumerate((list_results(run), list_results(run)[::-1]), 1):
        cli("report", result=results, threads=threads, output=tmp_path / str(threads))
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


def test_a_failed_sample_comes_first_and_gets_no_levels(run_study, small_study):
    files = [small_study / f"{s}.bam" for s in ("P1N", "P1T", "P2N", "P2T", "P3N", "P3T.input")]
    run = run_study(columns={"file_name": files, "input_file": ""})
    page = Page(run / "report.html")
    assert "Quality control of 6 samples: 1 fails" in page.text
    assert re.search(r"P3T fails: .*CpG enrichment .* It is left out", page.text)
    assert page.tables["All samples"].index[0] == "P3T"
    assert "P3T" not in extract_svg_texts(page.figures["Principal components of methylation"])
    assert sorted(path.name for path in run.glob("tracks/P3T*")) == ["P3T.nrpkm.bw"]


@pytest.mark.parametrize(("count", "why"), [(1, "only one group"), (2, "no group has replicates")])
def test_a_small_study_says_why_nothing_is_compared(run_study, count, why):
    run = run_study(slice(count))
    page = Page(run / "report.html")
    assert why in page.text
    assert len(page.tables["All samples"]) == len(list(run.glob("tracks/*.beta.bw"))) == count
    assert {"Enrichment profiles", "Methylation levels"} <= set(page.figures)


def test_no_dmrs(run_study):
    run = run_study(fdr=1e-40)
    page = Page(run / "report.html")
    assert "No region differs" in page.text
    assert FIGURES - set(page.figures) == {
        "Feature enrichment",
        "Heat map of the strongest regions",
        "The strongest regions, close up",
    }
    regions = read_tsv(run / "dmr/Tumor_vs_Normal.regions.tsv")
    assert regions.empty
    assert "nearest_gene" in regions
    assert read_tsv(run / "dmr/Tumor_vs_Normal.enrichment.tsv")["fold_enrichment"].isna().all()


def test_chip_seq_reports_fold_changes(run_study):
    run = run_study(chip=True)
    page = Page(run / "report.html")
    assert re.search(r"\d increased .* in Tumor", page.text)
    assert "log2 fold change" in page.tables["Strongest regions"]
    assert "relH" not in page.tables["All samples"]
    assert (run / "tracks/Tumor_vs_Normal.log2fc.bw").exists()


def test_results_of_two_studies_are_rejected(run_study, run_failing_command, run, tmp_path):
    other = run_study(slice(2), no_report=True, no_tracks=True)
    mixed = [run / "counts.parquet", other / "methylation.parquet"]
    assert "give the results of one run" in run_failing_command(
        "report", result=mixed, output=tmp_path / "o"
    )
    mixed = [run / "counts.parquet", other / "counts.parquet"]
    assert "both hold qsea counts" in run_failing_command(
        "report", result=mixed, output=tmp_path / "o"
    )
    alone = run / "dmr/Tumor_vs_Normal.windows.parquet"
    assert "describes no samples" in run_failing_command(
        "report", result=alone, output=tmp_path / "o"
    )


def test_annotate_rejects_regions_of_other_tests(run_failing_command, run, small_study, tmp_path):
    given = {"tests": run / "dmr/Tumor_vs_Normal.windows.parquet", "regions": tmp_path / "regions"}
    given |= {
        "genes": small_study / "genes.gtf",
        "output": tmp_path / "o",
        "enrichment": tmp_path / "e",
    }
    regions = read_tsv(run / "dmr/Tumor_vs_Normal.regions.tsv")
    regions.assign(contrast="A_vs_B").to_csv(given["regions"], index=False)
    assert "give the two files of one comparison" in run_failing_command("annotate", **given)
    regions.assign(start=10**8, end=10**8 + 1).to_csv(given["regions"], index=False)
    assert "no test lies in chr" in run_failing_command("annotate", **given)
    write_bed(given["regions"], [("chr1", 0, 100_000)])
    assert "to tell gains from losses" in run_failing_command("annotate", **given)


def test_any_region_or_gene_can_be_plotted(cli, run_failing_command, run, small_study, tmp_path):
    given = {
        "result": list_results(run),
        "genes": small_study / "genes.gtf",
        "output": tmp_path / "o",
    }
    for region, title in {"1:100,001-120,000": "chr1:100,001-120,000", "gene3": "GENE3"}.items():
        cli("plot", region=region, format="svg", **given)
        assert {title, "Tumor", "Beta value", "Genes"} <= set(
            extract_svg_texts(given["output"].read_text())
        )
    cli("plot", region="chrX", **given)
    assert given["output"].read_bytes().startswith(b"\x89PNG")
    for region, message in {
        "GENEE3": "did you mean 'GENE3'?",
        "chr9:1-100": "no contig 'chr9'",
        "chr1:900-100": "ends before it starts",
        "chr1:90,000,000-90,001,000": "no values in",
    }.items():
        assert message in run_failing_command("plot", region=region, **given)


def test_a_view_holds_the_stored_levels_or_their_means(run):
    from methquant import Intervals
    from methquant.report.figures.region_views import build_region_views
    from methquant.results.result_set import Results

    spans = Intervals(
        ("chr2",), np.zeros(2, np.int32), np.full(2, 50_000), np.array([60_000, 200_000])
    )
    near, far = build_region_views(Results(list_results(run)), spans, ["", ""], [])
    levels = pd.read_parquet(run / "methylation.parquet").query(
        "chrom == 'chr2' and 50_000 <= start < 200_000"
    )
    informed = levels["P1T_beta"].where(levels["P1T_evidence"] >= 0.1)
    np.testing.assert_array_equal(near.profiles[0].samples["P1T"], informed[:40])
    pairs = informed.groupby(np.arange(600) // 2).mean()
    np.testing.assert_allclose(far.profiles[0].samples["P1T"], pairs, atol=1e-6)


@pytest.mark.parametrize("published", [False, True])
def test_real_tumors_are_hypermethylated_in_cpg_islands(cli, reference_data, tmp_path, published):
    data = reference_data / "tumour_normal"
    files = {
        "samples": "samples.csv",
        "counts": "counts.tsv.gz",
        "cnv": "cnv.tsv",
        "islands": "islands.bed",
    }
    inputs = {option: data / name for option, name in files.items()}
    cli("qsea run", outdir=tmp_path, design="~ patient + group", published=published, **inputs)
    regions = read_tsv(tmp_path / "dmr/Tumour_vs_Normal.regions.tsv")
    assert (regions.query("delta_beta > 0")["cpg_context"] == "CpG island").mean() > 0.5
    table = read_tsv(tmp_path / "dmr/Tumour_vs_Normal.enrichment.tsv")
    gained = table.query("feature == 'CpG island' and direction == 'gained'").iloc[0]
    assert gained["fold_enrichment"] > 3
    finding = f"are enriched in CpG islands ({gained['matched_fold_enrichment']:.1f}-fold)"
    assert (finding in Page(tmp_path / "report.html").text) == (gained["fdr"] <= 0.05)
