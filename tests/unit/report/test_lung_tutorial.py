"""The lung tutorial gives the results that it shows, and its gene set test is calibrated."""

import contextlib
import re
import shlex

import numpy as np
import pandas as pd
import pytest

from methquant import Intervals, io
from methquant.cli.main import run_command
from methquant.features.gene_sets import compute_gene_set_enrichment
from methquant.features.overlaps import OverlapIndex
from tests.conftest import ROOT
from tests.support.results import read_code_blocks, read_tsv

PAGE = ROOT / "docs/lung-tutorial.md"


@pytest.fixture(scope="module")
def tutorial_directory(reference_data, tmp_path_factory):
    directory = tmp_path_factory.mktemp("lung")
    for path in (reference_data / "nsclc").iterdir():
        if path.name != "samples.csv":
            (directory / path.name).symlink_to(path)
    (directory / "samples.csv").write_text(read_code_blocks(PAGE, "csv")[0])
    (script,) = read_code_blocks(PAGE, "sh")
    with contextlib.chdir(directory):
        for line in script.replace("\\\n", " ").splitlines()[1:]:
            assert run_command(shlex.split(line)[1:]) == 0
    return directory


def read_comparison_table(directory, name):
    return read_tsv(directory / f"results/dmr/Tumor_vs_Normal.{name}.tsv")


def test_the_listed_genes_are_hypermethylated(tutorial_directory):
    genes = read_comparison_table(tutorial_directory, "genes").set_index("gene")
    listed = dict(re.findall(r"^\| (\S+) \| (\+0\.\d+) \|$", PAGE.read_text(), re.MULTILINE))
    assert len(listed) == 7
    expected = list(map(float, listed.values()))
    np.testing.assert_allclose(genes.loc[list(listed), "promoter_delta_beta"], expected, atol=0.05)


def test_prc2_sites_are_enriched(tutorial_directory):
    table = read_comparison_table(tutorial_directory, "enrichment").query("direction == 'gained'")
    significant = table.query(
        "category == 'features' and fdr <= 0.05 and matched_fold_enrichment > 1"
    )
    assert set(significant["feature"]) == {"EZH2", "SUZ12"}
    rows = re.findall(r"^\| ([\w ]+) \| ([\d.]+) \| ([\d.]+) \|$", PAGE.read_text(), re.MULTILINE)
    names, *folds = zip(*rows, strict=True)
    actual = table.set_index("feature").loc[list(names)].filter(like="fold_enrichment")
    np.testing.assert_allclose(actual.T, np.array(folds, float), rtol=0.15)


@pytest.mark.parametrize("bias", ["none", "length", "cpg_density", "islands"])
def test_random_gene_sets_are_significant_at_no_more_than_the_nominal_rate(
    tutorial_directory, bias
):
    genes = io.read_genes(tutorial_directory / "genes.bed.gz")
    windows = pd.read_parquet(tutorial_directory / "results/dmr/Tumor_vs_Normal.windows.parquet")
    tested, spans = Intervals.from_frame(windows), genes.intervals
    density = windows["cpg_density"].to_numpy(float)
    gene, window = OverlapIndex(tested).find_pairs(spans)
    islands = io.read_bed(tutorial_directory / "islands.bed.gz")
    weights = {
        "none": np.ones(len(spans)),
        "length": spans.end - spans.start,
        "cpg_density": pd.Series(density[window]).groupby(gene).mean().reindex(range(len(spans))),
        "islands": np.bincount(OverlapIndex(islands).find_pairs(spans)[0], minlength=len(spans)),
    }[bias]
    weights = np.nan_to_num(np.asarray(weights, float)) ** 1.5
    rng = np.random.default_rng(1)
    gene_sets = {
        str(number): rng.choice(genes.name, size, replace=False, p=weights / weights.sum())
        for number, size in enumerate(rng.integers(15, 200, 500))
    }
    regions = read_comparison_table(tutorial_directory, "regions")
    table = compute_gene_set_enrichment(
        tested,
        Intervals.from_frame(regions),
        regions["delta_beta"].to_numpy(),
        genes,
        gene_sets,
        cpg_density=density,
    )
    rates = (table["pvalue"] <= 0.05).groupby(table["direction"]).mean()
    assert rates.max() <= 0.05
