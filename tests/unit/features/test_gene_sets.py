import numpy as np
import pandas as pd
import pytest
from scipy import stats

from methquant import InputError, Intervals
from methquant.features.gene_sets import compute_gene_set_enrichment, summarize_genes
from methquant.features.genes import Genes

WINDOW = 500


def make_intervals(start, end):
    return Intervals.from_frame(pd.DataFrame({"chrom": "chr1", "start": start, "end": end}))


def make_genes(start, end, names):
    table = pd.DataFrame({"chrom": "chr1", "start": start, "end": end, "strand": "+"})
    ids = [f"ENSG{index}.7" for index in range(len(names))]
    return Genes.from_frames(table.assign(id=ids, name=names), table.head(0))


class Simulation:
    """Genes whose windows are called at a rate that rises with CpG density, in no gene set."""

    def __init__(self):
        self.rng = np.random.default_rng(1)
        self.length = self.rng.lognormal(2.5, 0.9, 3000).astype(int) + 1
        self.density = self.rng.lognormal(1, 0.6, len(self.length))
        first = np.cumsum(self.length + 10) - self.length
        self.names = np.array([f"Gene{index}" for index in range(len(first))])
        self.genes = make_genes(first * WINDOW, (first + self.length) * WINDOW, self.names)
        gene = np.repeat(np.arange(len(first)), self.length)
        start = np.concatenate([f + np.arange(n) for f, n in zip(first, self.length, strict=True)])
        self.tested = make_intervals(start * WINDOW, (start + 1) * WINDOW)
        self.window_density = self.density[gene] * self.rng.lognormal(0, 0.3, len(gene))
        is_called = self.rng.random(len(gene)) < 0.0005 * self.window_density**2
        self.regions = self.tested[is_called]
        self.is_called = np.bincount(gene, is_called) > 0

    def compute_enrichment(self, gene_sets, regions=None):
        regions = self.regions if regions is None else regions
        table = compute_gene_set_enrichment(
            self.tested,
            regions,
            np.ones(len(regions)),
            self.genes,
            gene_sets,
            cpg_density=self.window_density,
        )
        return table.query("direction == 'gained'").set_index("gene_set")


@pytest.fixture
def simulation():
    return Simulation()


@pytest.mark.parametrize("bias", ["none", "length", "density"])
def test_random_sets_are_significant_at_no_more_than_the_nominal_rate(simulation, bias):
    weights = np.ones(3000) if bias == "none" else getattr(simulation, bias) ** 1.5
    members = [
        simulation.rng.choice(3000, size, replace=False, p=weights / weights.sum())
        for size in simulation.rng.integers(20, 200, 500)
    ]
    table = simulation.compute_enrichment(dict(enumerate(simulation.names[m] for m in members)))
    assert (table["pvalue"] <= 0.05).mean() <= 0.05
    assert (table["pvalue"] <= 0.01).mean() <= 0.01
    called = simulation.is_called
    counts, sizes = np.transpose([(called[m].sum(), len(m)) for m in members])
    uncorrected = stats.hypergeom.sf(counts - 1, 3000, called.sum(), sizes)
    assert ((uncorrected <= 0.05).mean() > 0.5) == (bias != "none")


def test_an_enriched_set_is_found_by_name_or_identifier(simulation):
    called, others = np.flatnonzero(simulation.is_called), np.flatnonzero(~simulation.is_called)
    members = [*called[:30], *others[:30]]
    table = simulation.compute_enrichment(
        {
            "names": [name.upper() for name in simulation.names[members]],
            "ids": [*(f"ENSG{index}" for index in members), "unknown"],
            "too small": simulation.names[called[:4]],
        }
    )
    assert list(table.index) == ["names", "ids"]
    assert table[["tested_genes", "called_genes"]].to_numpy().tolist() == [[60, 30]] * 2
    assert table["fdr"].max() < 0.001


def test_one_region_over_a_gene_cluster_counts_once(simulation):
    cluster = make_intervals([0], [simulation.genes.intervals.end[19]])
    regions = Intervals.from_frame(pd.concat([cluster.to_frame(), simulation.regions.to_frame()]))
    row = simulation.compute_enrichment({"cluster": simulation.names[:20]}, regions).iloc[0]
    assert (row["called_genes"], row["regions"]) == (20, 1)
    assert row["pvalue"] > 0.5


def test_no_region_gives_no_enrichment(simulation):
    table = simulation.compute_enrichment({"all": simulation.names}, simulation.regions[:0])
    assert table[["called_genes", "pvalue"]].to_numpy().tolist() == [[0, 1]]


def test_sets_of_other_identifiers_raise_an_error(simulation):
    with pytest.raises(InputError, match=r"'7157'.* but the gene models name 'Gene0'"):
        simulation.compute_enrichment({"entrez": ["7157", "672"]})


def test_the_gene_summary_separates_promoters_from_bodies():
    genes = make_genes([10_000, 19_000, 90_000], [20_000, 40_000, 95_000], ["A", "B", "C"])
    regions = make_intervals([9000, 18_000, 30_000], [9500, 18_500, 30_500])
    table = summarize_genes(
        regions, np.array([0.5, -0.3, 0.2]), np.array([0.02, 0.01, 0.001]), genes
    )
    assert table.drop(columns="chrom").to_numpy().tolist() == [
        ["B", 1, 1, 1, -0.3, 30_000, 30_500, 0.2, 0.001],
        ["A", 1, 1, 1, 0.5, 18_000, 18_500, -0.3, 0.01],
    ]
