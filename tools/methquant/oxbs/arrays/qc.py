"""QC metrics of paired arrays, and their checks. A metric that cannot be measured is NaN."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from methquant.core.contigs import normalize_contig_name
from methquant.core.typing import Bools, Floats
from methquant.oxbs.arrays.paired_arrays import TREATMENTS, PairedArrays
from methquant.oxbs.findings import Finding, check_threshold

# Pairs are the thresholds of a warning and of a failure.
MAX_FAILED_FRACTIONS = (0.1, 0.5)
MIN_CORRELATIONS = (0.85, 0.7)
MIN_CONVERSIONS = (0.8, 0.5)
MAX_SNP_MISMATCH = 0.2
MAX_OUTLIER_SCORE = 3

_MIN_PROBES, _MIN_SNPS, _MIN_SEX_PROBES, _MIN_COHORT = 50, 10, 20, 5
_MAX_ABSENT_FRACTION = 0.3
_MIN_BETA_SD = 0.15  # Probes of nearly one level do not correlate even in a sound pair.
_GENOTYPE_DISTANCE = 0.25  # Genotypes have beta values near 0, 0.5 and 1.
_MAX_COMPARED_PROBES = 20_000
_MIN_TYPICAL_DISTANCE = 0.02
_MAX_FEMALE_Y_LOG_RATIO = -2  # minfi's cut-off.
_INTERMEDIATE_BETAS, _MAX_MALE_EXCESS, _MIN_FEMALE_EXCESS = (0.25, 0.7), 0.1, 0.15


def add_qc_metrics(arrays: PairedArrays, snps: PairedArrays) -> PairedArrays:
    """Return `arrays` with each sample's `qc_metrics`. `snps` holds the SNP probes."""
    is_x, is_y = (_find_contig_probes(arrays, contig) for contig in "XY")
    autosomal = np.flatnonzero(~is_x & ~is_y)
    compared = arrays[autosomal[:: 1 + len(autosomal) // _MAX_COMPARED_PROBES]]
    outlier_scores = _compute_outlier_scores(np.vstack([compared.bs_beta, compared.oxbs_beta]))
    x, y, metrics = arrays[np.flatnonzero(is_x)], arrays[np.flatnonzero(is_y)], {}
    is_expected = _find_expected_probes(arrays) & ~is_y
    for column, sample in enumerate(arrays.samples):
        row: dict[str, Any] = {}
        for treatment in TREATMENTS:
            is_failed = np.isnan(arrays.matrices[f"{treatment}_beta"][:, column]) & is_expected
            row[f"{treatment}_failed_fraction"] = is_failed.sum() / max(int(is_expected.sum()), 1)
            row[f"{treatment}_sex"] = _infer_sex(compared, x, y, treatment, column)
        bs_betas = (_get_detected_pair(part, column)[0] for part in (x, compared))
        row["x_inactivation"] = _measure_x_inactivation(*bs_betas)
        row["correlation"] = _correlate_pair(*_get_detected_pair(compared, column))
        row["snp_mismatch"] = _compute_snp_mismatch(*_get_detected_pair(snps, column))
        row["outlier_score"] = outlier_scores[column]
        metrics[sample] = row | arrays.qc_metrics.get(sample, {})
    return replace(arrays, qc_metrics=metrics)


def _find_expected_probes(arrays: PairedArrays) -> Bools:
    """Find the probes that any array detects; all of them, if too few are left.

    The mammalian array has probes that do not apply to every species, and a matrix may hold
    masked probes as missing values.
    """
    is_absent = np.isnan(arrays.bs_beta).all(axis=1) & np.isnan(arrays.oxbs_beta).all(axis=1)
    return np.asarray(~is_absent | (is_absent.sum() > _MAX_ABSENT_FRACTION * len(arrays)))


def _find_contig_probes(arrays: PairedArrays, contig: str) -> Bools:
    if arrays.sites is None:
        return np.zeros(len(arrays), bool)
    names = np.array([normalize_contig_name(name) for name in arrays.sites.contigs])
    return np.asarray((names == normalize_contig_name(contig))[arrays.sites.contig])


def _get_detected_pair(arrays: PairedArrays, column: int) -> Floats:
    pair = np.array([arrays.bs_beta[:, column], arrays.oxbs_beta[:, column]], float)
    return pair[:, ~np.isnan(pair).any(axis=0)]


def _correlate_pair(bs: Floats, oxbs: Floats) -> float:
    if len(bs) < _MIN_PROBES or max(bs.std(), oxbs.std()) < _MIN_BETA_SD:
        return np.nan
    return float(np.corrcoef(bs, oxbs)[0, 1]) if bs.std() and oxbs.std() else 0.0


def _compute_snp_mismatch(bs: Floats, oxbs: Floats) -> float:
    is_mismatch = np.abs(bs - oxbs) > _GENOTYPE_DISTANCE
    return float(is_mismatch.mean()) if len(bs) >= _MIN_SNPS else np.nan


def _compute_outlier_scores(beta: Floats) -> Floats:
    """Return each sample's distance to its nearest neighbour, over the cohort's median of that.

    A small group of a different tissue is not an outlier, since its samples are near each other.
    """
    if beta.shape[1] < _MIN_COHORT or len(beta) < 2 * _MIN_PROBES:
        return np.full(beta.shape[1], np.nan)
    has_data, values = np.isfinite(beta).astype(float), np.nan_to_num(beta).astype(float)
    squares, counts = (values**2).T @ has_data, has_data.T @ has_data
    mean_squares = (squares + squares.T - 2 * values.T @ values) / np.maximum(counts, 1)
    mean_squares[(counts < _MIN_PROBES) | np.eye(len(counts), dtype=bool)] = np.nan
    distances = np.sqrt(np.maximum(np.fmin.reduce(mean_squares), 0))
    measured = distances[~np.isnan(distances)]
    return np.asarray(
        distances / max(np.median(measured) if len(measured) else 0, _MIN_TYPICAL_DISTANCE)
    )


def _infer_sex(
    autosomes: PairedArrays, x: PairedArrays, y: PairedArrays, treatment: str, column: int
) -> str:
    """Return `male`, `female` or "": from the Y probes' signal, or else from X inactivation."""

    def get_detected(arrays: PairedArrays, name: str) -> Floats:
        is_detected = ~np.isnan(arrays.matrices[f"{treatment}_beta"][:, column])
        return np.asarray(arrays.matrices[f"{treatment}_{name}"][is_detected, column])

    autosomal_beta, x_beta, y_beta = (get_detected(part, "beta") for part in (autosomes, x, y))
    if len(x_beta) < max(_MIN_SEX_PROBES, len(x) / 2) or len(autosomal_beta) < _MIN_PROBES:
        return ""
    if len(y) >= _MIN_SEX_PROBES and len(y_beta) / len(y) < 0.5 * len(x_beta) / len(x):
        return "female"
    if len(y) >= _MIN_SEX_PROBES and x.bs_total is not None:
        ratio = np.median(get_detected(y, "total")) / np.median(get_detected(x, "total"))
        return "female" if ratio < 2.0**_MAX_FEMALE_Y_LOG_RATIO else "male"
    excess = _measure_x_inactivation(x_beta, autosomal_beta)
    return "female" if excess > _MIN_FEMALE_EXCESS else "male" if excess < _MAX_MALE_EXCESS else ""


def _measure_x_inactivation(x_beta: Floats, autosomal_beta: Floats) -> float:
    """Return the fraction of intermediate beta values on X, minus that on the autosomes."""
    if len(x_beta) < _MIN_SEX_PROBES or len(autosomal_beta) < _MIN_PROBES:
        return np.nan
    low, high = _INTERMEDIATE_BETAS
    on_x, elsewhere = (((b > low) & (b < high)).mean() for b in (x_beta, autosomal_beta))
    return float(on_x - elsewhere)


def check_arrays(row: Mapping[str, Any], stated_sex: str) -> Iterator[Finding]:
    """Check a sample's array metrics, if `row` has them."""
    if "correlation" not in row:
        return
    for treatment in TREATMENTS:
        metric, (warning, failure) = f"{treatment}_failed_fraction", MAX_FAILED_FRACTIONS
        if (value := row[metric]) > warning:
            reason = f"{value:.0%} of the {treatment} probes are missing or failed detection"
            yield Finding("fail" if value > failure else "warn", reason)
        metric, (warning, failure) = f"{treatment}_conversion_control", MIN_CONVERSIONS
        value, label = row.get(metric, np.nan), f"{treatment} bisulfite conversion control"
        for finding in check_threshold(label, value, minimum=warning):
            yield finding._replace(status="fail" if value < failure else "warn")
    if (correlation := row["correlation"]) < MIN_CORRELATIONS[0]:
        reason = f"its bs and oxbs arrays look unrelated: their correlation is {correlation:.2f}"
        yield Finding("fail" if correlation < MIN_CORRELATIONS[1] else "warn", reason)
    if (mismatch := row["snp_mismatch"]) > MAX_SNP_MISMATCH:
        reason = f"its arrays are from different individuals: {mismatch:.0%} of SNP probes differ"
        yield Finding("fail", reason)
    yield from _check_sex(row["bs_sex"], row["oxbs_sex"], stated_sex)
    if (score := row["outlier_score"]) > MAX_OUTLIER_SCORE:
        reason = f"it is an outlier: {score:.1f} times the usual distance from the nearest sample"
        yield Finding("warn", reason)


def _check_sex(bs: str, oxbs: str, stated: str) -> Iterator[Finding]:
    if bs and oxbs and bs != oxbs:
        yield Finding("warn", f"its arrays differ in sex: bs is {bs} and oxbs {oxbs}")
    elif stated and (inferred := bs or oxbs) and inferred != stated:
        reason = f"its sex is {stated} in the sample sheet, but its arrays look {inferred}"
        yield Finding("warn", reason)
