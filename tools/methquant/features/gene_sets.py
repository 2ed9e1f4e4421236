"""Called regions by gene, and the over-representation of gene sets among the called genes."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betainc, expit

from methquant.core.errors import InputError, format_items
from methquant.core.intervals import Intervals
from methquant.core.typing import Bools, Floats, Ints
from methquant.features.genes import Genes
from methquant.features.overlaps import OverlapIndex
from methquant.settings.features import GeneSettings
from methquant.stats.fdr import adjust_pvalues

MIN_SET_SIZE = 5
_NEIGHBORHOOD_RADIUS = 250
_CPG_RICH_QUANTILE = 0.95
_RIDGE_PENALTY = 1.0
_MAX_ITERATIONS = 50
_COLUMNS = (
    "gene_set", "direction", "tested_genes", "called_genes", "expected_genes", "regions",
    "fold_enrichment", "pvalue", "genes",
)  # fmt: skip


class _GeneIntervals(NamedTuple):
    """Intervals that are disjoint within a gene, and the index of each one's gene."""

    intervals: Intervals
    gene_index: Ints

    def find_pairs(self, regions: Intervals) -> pd.DataFrame:
        """Return the distinct (`gene`, `region`) index pairs that overlap."""
        region, interval = OverlapIndex(self.intervals).find_pairs(regions)
        return pd.DataFrame({"gene": self.gene_index[interval], "region": region}).drop_duplicates()

    def sum_loci(self, loci: Intervals, weights: Floats) -> Floats:
        """Sum `weights` over the sorted `loci` that overlap each gene."""
        first, stop = loci.find_overlaps(self.intervals.reindex_contigs(loci.contigs))
        cumulative = np.concatenate([[0], np.cumsum(weights, dtype=float)])
        return np.bincount(self.gene_index, cumulative[np.maximum(stop, first)] - cumulative[first])


class _GeneIndex:
    """Genes by distinct name. `extents` covers promoters and transcripts."""

    def __init__(self, genes: Genes, settings: GeneSettings) -> None:
        self.name_index, self.names = pd.factorize(genes.name)
        transcripts, promoters = genes.transcripts, genes.get_transcript_promoters(settings)
        start = np.minimum(transcripts.start, promoters.start)
        end = np.maximum(transcripts.end, promoters.end)
        extents = Intervals(transcripts.contigs, transcripts.contig, start, end)
        self.extents = _merge_by_gene(extents, self.name_index[genes.gene_of])
        self.promoters = _merge_by_gene(promoters, self.name_index[genes.gene_of])


def _merge_by_gene(intervals: Intervals, gene_index: Ints) -> _GeneIntervals:
    table = pd.DataFrame(
        {
            "gene": gene_index,
            "contig": intervals.contig,
            "start": intervals.start,
            "end": intervals.end,
        }
    ).sort_values(["gene", "contig", "start"])
    table["end"] = table.groupby(["gene", "contig"])["end"].cummax()
    is_first = ~(table["start"] <= table.groupby(["gene", "contig"])["end"].shift()).to_numpy()
    gene, contig, start, _ = table[is_first].to_numpy().T
    end = table["end"].to_numpy()[np.roll(is_first, -1)]
    return _GeneIntervals(Intervals(intervals.contigs, contig.astype(np.int32), start, end), gene)


def summarize_genes(
    regions: Intervals,
    effect: Floats,
    fdr: Floats,
    genes: Genes,
    *,
    settings: GeneSettings | None = None,
) -> pd.DataFrame:
    """Summarise the called regions of each gene whose promoter or body overlaps one.

    Parameters
    ----------
    regions
        The called regions.
    effect, fdr
        Shape (regions,): each region's signed effect and false discovery rate.
    genes
        Gene models. Genes that share a name count as one.
    settings
        The extent of a promoter.

    Returns
    -------
    pandas.DataFrame
        One row per gene, by increasing FDR: `gene`; the counts `gained_regions`, `lost_regions`
        and `promoter_regions`; `promoter_effect`, of the promoter region with the lowest FDR;
        and `chrom`, `start`, `end`, `effect` and `fdr` of the region with the lowest FDR.
    """
    index = _GeneIndex(genes, settings or GeneSettings())
    statistics = regions.to_frame().assign(effect=effect, fdr=fdr, magnitude=np.abs(effect))
    in_gene, in_promoter = (
        spans.find_pairs(regions)
        .join(statistics, on="region")
        .sort_values(["fdr", "magnitude", "gene"], ascending=[True, False, True])
        for spans in (index.extents, index.promoters)
    )
    best = in_gene.drop_duplicates("gene").set_index("gene")

    def count_regions(pairs: pd.DataFrame) -> pd.Series[int]:
        return pairs["gene"].value_counts().reindex(best.index, fill_value=0)

    summary = pd.DataFrame(
        {
            "gene": index.names[best.index],
            "gained_regions": count_regions(in_gene[in_gene["effect"] > 0]),
            "lost_regions": count_regions(in_gene[in_gene["effect"] < 0]),
            "promoter_regions": count_regions(in_promoter),
            "promoter_effect": in_promoter.groupby("gene")["effect"].first().reindex(best.index),
        },
        index=best.index,
    )
    return summary.join(best[["chrom", "start", "end", "effect", "fdr"]]).reset_index(drop=True)


def compute_gene_set_enrichment(
    tested: Intervals,
    regions: Intervals,
    effect: Floats,
    genes: Genes,
    gene_sets: Mapping[str, Collection[str]],
    *,
    cpg_density: Floats | None,
    settings: GeneSettings | None = None,
) -> pd.DataFrame:
    """Test each gene set for over-representation among the genes that overlap called regions.

    A logistic regression on each gene's number of tested loci, length and CpG content gives its
    probability of being called. A set's count of called genes is compared with the binomial
    distribution of their mean probability, whose upper tail is conservative. Genes that share
    their longest region count once, so that one region over a gene cluster is one observation.

    Parameters
    ----------
    tested
        All tested windows or sites.
    regions
        The called regions.
    effect
        Shape (regions,). Its sign gives each region's direction.
    genes
        Gene models. A gene is testable if a tested locus overlaps its promoter or body.
    gene_sets
        Gene names or identifiers by set name. Letter case and Ensembl versions are ignored.
    cpg_density
        Shape (tested,): the CpG density of each window. None if the loci are single CpG sites,
        whose density is the number of tested sites within 250 bp.
    settings
        The extent of a promoter.

    Returns
    -------
    pandas.DataFrame
        One row per direction (`gained`, `lost`) and set with at least `MIN_SET_SIZE` testable
        genes, by increasing p-value. docs/report.md lists the columns.
    """
    index = _GeneIndex(genes, settings or GeneSettings())
    order = tested.get_sort_order()
    tested = tested[order]
    density = _count_neighbors(tested) if cpg_density is None else cpg_density[order]
    is_testable, covariates = _compute_covariates(index, tested, np.nan_to_num(density))
    members = _match_genes(gene_sets, genes, index.name_index, is_testable)
    pairs = index.extents.find_pairs(regions)
    pairs = pairs.iloc[np.argsort((regions.start - regions.end)[pairs["region"]], kind="stable")]
    rows = []
    for direction, region_mask in (("gained", effect > 0), ("lost", effect < 0)):
        longest = pairs[region_mask[pairs["region"]]].drop_duplicates("gene")
        region_index = np.full(len(index.names), -1)
        region_index[longest["gene"]] = longest["region"]
        probability = np.zeros(len(index.names))
        probability[is_testable] = _fit_probabilities(covariates, region_index[is_testable] >= 0)
        for name, member_index in members.items():
            called = member_index[region_index[member_index] >= 0]
            size, expected = len(member_index), probability[member_index].sum()
            count = len(set(region_index[called].tolist()))
            pvalue = betainc(count, size - count + 1, expected / size) if count else 1.0
            fold = len(called) / expected if expected else np.nan
            names = ",".join(sorted(index.names[called])) or None
            rows.append((name, direction, size, len(called), expected, count, fold, pvalue, names))
    table = pd.DataFrame(rows, columns=_COLUMNS)
    table.insert(len(_COLUMNS) - 1, "fdr", adjust_pvalues(table["pvalue"].to_numpy(float)))
    return table.sort_values("pvalue", kind="stable", ignore_index=True)


def _count_neighbors(loci: Intervals) -> Floats:
    positions = loci.encode_positions(loci.start)
    stop = np.searchsorted(positions, positions + _NEIGHBORHOOD_RADIUS, side="right")
    return (stop - np.searchsorted(positions, positions - _NEIGHBORHOOD_RADIUS)).astype(float)


def _compute_covariates(
    index: _GeneIndex, tested: Intervals, density: Floats
) -> tuple[Bools, Floats]:
    """Return which genes are testable, and their standardised covariates (genes × terms)."""
    extents, promoters, ones = index.extents, index.promoters, np.ones(len(tested))
    locus_count = extents.sum_loci(tested, ones)
    is_testable = locus_count > 0
    if not is_testable.any():
        return is_testable, np.empty((0, 0))
    is_cpg_rich = density > np.quantile(density, _CPG_RICH_QUANTILE)
    measures = [
        locus_count,
        np.bincount(extents.gene_index, extents.intervals.end - extents.intervals.start),
        extents.sum_loci(tested, density) / np.maximum(locus_count, 1),
        extents.sum_loci(tested, is_cpg_rich.astype(float)),
        promoters.sum_loci(tested, density) / np.maximum(promoters.sum_loci(tested, ones), 1),
    ]
    logs = np.log1p(np.column_stack(measures)[is_testable])
    ranks = pd.DataFrame(logs).rank(pct=True).to_numpy() - 0.5
    terms = np.hstack([logs, ranks, np.square(ranks)])
    terms = terms[:, terms.std(axis=0) > 1e-9]
    return is_testable, (terms - terms.mean(axis=0)) / terms.std(axis=0)


def _fit_probabilities(covariates: Floats, is_called: Bools) -> Floats:
    """Return the fitted values of a ridge logistic regression with an unpenalised intercept."""
    if is_called.all() or not is_called.any():
        return is_called.astype(float)
    design = np.column_stack([np.ones(len(covariates)), covariates])
    penalty = np.diag([0, *[_RIDGE_PENALTY] * covariates.shape[1]])
    coefficients = np.zeros(design.shape[1])
    for _ in range(_MAX_ITERATIONS):
        probability = expit(design @ coefficients)
        hessian = design.T * (probability * (1 - probability)) @ design + penalty
        gradient = design.T @ (is_called - probability) - penalty @ coefficients
        step = np.linalg.solve(hessian, gradient)
        coefficients += step
        if np.abs(step).max() < 1e-8:
            break
    return np.asarray(expit(design @ coefficients))


def _normalize_gene_name(name: str) -> str:
    name = name.upper()
    return name.partition(".")[0] if name.startswith("ENS") else name


def _match_genes(
    gene_sets: Mapping[str, Collection[str]], genes: Genes, name_index: Ints, is_testable: Bools
) -> dict[str, Ints]:
    """Return the indices of the testable genes of each set that has enough of them."""
    indices = {
        _normalize_gene_name(name): index
        for names in (genes.id, genes.name)
        for name, index in zip(names, name_index.tolist(), strict=True)
    }
    requested = dict.fromkeys(name for names in gene_sets.values() for name in names)
    matches = {n: indices[key] for n in requested if (key := _normalize_gene_name(n)) in indices}
    if not matches:
        raise InputError(
            f"the gene sets name {format_items(requested, 3)}, but the gene models name "
            f"{format_items(genes.name, 3)}; use the same kind of gene identifier in both"
        )
    members = {}
    for set_name, names in gene_sets.items():
        member_index = np.array(sorted({matches[name] for name in names if name in matches}), int)
        if is_testable[member_index].sum() >= MIN_SET_SIZE:
            members[set_name] = member_index[is_testable[member_index]]
    return members
