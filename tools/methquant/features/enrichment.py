"""Enrichment of hypermethylated and hypomethylated regions in genomic features."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import betainc

from methquant.core.errors import InputError
from methquant.core.intervals import Intervals
from methquant.core.typing import Bools, Floats, Ints
from methquant.features.annotation import Annotation
from methquant.features.overlaps import OverlapIndex
from methquant.stats.fdr import adjust_pvalues

COVARIATE_COLUMNS = ("cpg_density", "mean_count")
_STRATUM_RATIO = 1.3  # Between the upper and the lower edge of a stratum, in 1 + a covariate.
_COLUMNS = (
    "category", "feature", "direction", "tested", "tested_in_feature", "regions", "called",
    "called_in_feature", "fold_enrichment", "matched_fold_enrichment", "pvalue",
)  # fmt: skip


def feature_enrichment(
    tested: Intervals,
    regions: Intervals,
    change: Floats,
    annotation: Annotation,
    *,
    covariates: Sequence[Floats] = (),
) -> pd.DataFrame:
    """Test each feature of `annotation` for enrichment among the called loci.

    Parameters
    ----------
    tested
        The loci that could have been called.
    regions, change
        The called regions, and the effect in each. Its sign gives the direction.
    covariates
        Non-negative values for each of `tested` on which the background is matched, such as the
        `cpg_density` and `mean_count` columns of a DMR result.

    Returns
    -------
    pandas.DataFrame
        A row for each feature and direction. `fold_enrichment` is a feature's fraction of the
        called loci over its fraction of all tested loci. `matched_fold_enrichment`, which `pvalue`
        tests, is its mean fraction of a region over its fraction of the uncalled loci with like
        `covariates`. All three are NaN where nothing was called.
    """
    region, locus = OverlapIndex(tested).find_pairs(regions)
    sizes = np.bincount(region, minlength=len(regions))
    if not sizes.all():
        row = int(np.argmin(sizes))
        location = f"{regions.contigs[regions.contig[row]]}:{regions.start[row]}-{regions.end[row]}"
        raise InputError(f"no test lies in {location}; give the tests that the regions came from")
    calls = {
        direction: (np.unique(locus[is_selected[region]]), is_selected)
        for direction, is_selected in (("gained", change > 0), ("lost", change < 0))
    }
    strata = _assign_strata(covariates, len(tested))
    stratum_sizes = np.bincount(strata)
    rows = []
    for category, name, is_inside in annotation.iter_memberships(tested):
        inside_counts = np.bincount(strata[is_inside], minlength=len(stratum_sizes))
        inside_count = int(inside_counts.sum())
        for direction, (called, is_selected) in calls.items():
            hit_count, region_count = np.count_nonzero(is_inside[called]), int(is_selected.sum())
            fold = matched_fold = pvalue = np.nan
            if len(called) and inside_count:
                fold = hit_count / len(called) / (inside_count / len(tested))
                rates: Floats = inside_counts / np.maximum(stratum_sizes, 1)
                if covariates:
                    rates = _exclude_calls(rates, stratum_sizes, strata[called], is_inside[called])
                observed, expected = (
                    (np.bincount(region, values) / sizes)[is_selected].mean()
                    for values in (is_inside[locus], rates[strata[locus]])
                )
                matched_fold = observed / expected if expected else np.nan
                pvalue = _compute_pvalue(observed, expected, region_count)
            counts = len(tested), inside_count, region_count, len(called), hit_count
            rows.append((category, name, direction, *counts, fold, matched_fold, pvalue))
    table = pd.DataFrame(rows, columns=_COLUMNS)
    table["fdr"] = adjust_pvalues(table["pvalue"].to_numpy(float))
    table["definition"] = [
        annotation.describe_feature(category, name) for category, name, *_ in rows
    ]
    return table


def _assign_strata(covariates: Sequence[Floats], locus_count: int) -> Ints:
    """The cell of each locus in a logarithmic grid over `covariates`."""
    strata = np.zeros(locus_count, np.int32)
    for values in covariates:
        if len(values) != locus_count:
            raise InputError(f"`covariates` has {len(values)} values for {locus_count} loci")
        bins = (np.log1p(np.nan_to_num(values)) / np.log(_STRATUM_RATIO)).astype(np.int32)
        strata = strata * (bins.max(initial=0) + 1) + bins
    return strata


def _exclude_calls(rates: Floats, sizes: Ints, strata: Ints, is_inside: Bools) -> Floats:
    """Each stratum's rate without the called loci, which are in `strata`.

    A stratum may consist mostly of calls, so one locus at its overall rate is added.
    """
    inside_counts = rates * sizes - np.bincount(strata, is_inside, len(sizes))
    return (inside_counts + rates) / (sizes - np.bincount(strata, minlength=len(sizes)) + 1)


def _compute_pvalue(observed: float, expected: float, trials: int) -> float:
    """A two-sided binomial test. The loci of a region are correlated, so a trial is a region."""
    hits, misses = observed * trials, (1 - observed) * trials
    at_least = betainc(hits, misses + 1, expected) if hits else 1
    at_most = betainc(misses, hits + 1, 1 - expected) if misses else 1
    return float(min(1, 2 * at_least, 2 * at_most))
