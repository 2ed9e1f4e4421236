"""The gene summary and the gene set enrichment of a comparison, as `annotate` writes them."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from methquant.core.errors import InputError
from methquant.core.intervals import Intervals
from methquant.core.typing import Floats
from methquant.features.gene_sets import compute_gene_set_enrichment, summarize_genes
from methquant.features.genes import Genes
from methquant.results.comparison import ComparisonResult
from methquant.settings.features import GeneSettings


def build_gene_table(
    comparison: ComparisonResult,
    regions: Intervals,
    columns: pd.DataFrame,
    genes: Genes,
    settings: GeneSettings,
) -> pd.DataFrame:
    """Summarise `regions` by gene. `columns` holds the regions' effect and `fdr`."""
    effect = comparison.get_effects(columns)
    if "fdr" not in columns:
        raise InputError("there is no 'fdr' column to rank the regions of a gene by")
    fdr = pd.to_numeric(columns["fdr"], errors="coerce").to_numpy(float)
    table = summarize_genes(regions, effect, fdr, genes, settings=settings)
    names = {"effect": comparison.change, "promoter_effect": f"promoter_{comparison.change}"}
    return table.rename(columns=names).assign(**comparison.identity)


def build_gene_set_table(
    comparison: ComparisonResult,
    regions: Intervals,
    columns: pd.DataFrame,
    genes: Genes,
    gene_sets: Mapping[str, Collection[str]],
    settings: GeneSettings,
) -> pd.DataFrame:
    """Test `gene_sets` against the genes of `regions`. `columns` holds the regions' effect."""
    tested = comparison.tests.read_intervals()
    table = compute_gene_set_enrichment(
        tested,
        regions,
        comparison.get_effects(columns),
        genes,
        gene_sets,
        cpg_density=_read_cpg_density(comparison, tested),
        settings=settings,
    )
    return table.assign(**comparison.identity)


def _read_cpg_density(comparison: ComparisonResult, tested: Intervals) -> Floats | None:
    """Return the CpG density of each tested window, or None if single sites were tested."""
    tests = comparison.tests
    if "cpg_density" in tests.columns:
        return tests.read_column("cpg_density")
    if comparison.unit in ("site", "probe"):
        return None
    if "sites" not in tests.columns:
        raise InputError(
            f"{tests.path} holds no CpG densities, which `gene_sets` needs; run the comparison "
            "again with this version"
        )
    return np.asarray(1000 * tests.read_column("sites") / (tested.end - tested.start))
