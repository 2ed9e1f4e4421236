"""The counts that each coarse bin would have at normal copy number."""

from typing import NamedTuple

import numpy as np

from methquant.core.typing import Bools, Floats, Ints

MAD_TO_SD = 1.4826
MIN_PAIRS = 30  # Fewer pairs of neighbouring bins tell little about noise or GC bias.
_GC_PRIOR_SD = 0.15  # Of the effect on log depth, per SD of GC content.
_MEDIAN_VARIANCE = np.pi / 2  # Of a median, relative to a mean.


class Baseline(NamedTuple):
    """Bins × samples; and for each bin, the squared relative error of `expected`."""

    expected: Floats
    uncertainty: Floats


def find_neighbor_pairs(contig: Ints, informative: Bools) -> tuple[Ints, Ints]:
    """Consecutive informative bins. Their differences are free of all but a few breakpoints."""
    rows = np.flatnonzero(informative)
    same = contig[rows[1:]] == contig[rows[:-1]]
    return rows[:-1][same], rows[1:][same]


def scale_expected_counts(counts: Floats, expected: Floats) -> Floats:
    """`expected`, scaled to the typical bin of `counts`. It is 0 where nothing is expected."""
    is_informative = expected > 0
    if not counts[is_informative].any():
        return np.zeros(len(counts))
    typical = compute_weighted_median(
        counts[is_informative] / expected[is_informative], expected[is_informative]
    )
    return np.where(
        is_informative,
        expected * (typical or counts[is_informative].sum() / expected[is_informative].sum()),
        0,
    )


def compute_weighted_median(values: Floats, weights: Floats) -> float:
    order = np.argsort(values, kind="stable")
    return float(values[order][np.searchsorted(np.cumsum(weights[order]), weights.sum() / 2)])


def correct_gc_bias(counts: Floats, expected: Floats, gc: Floats, contig: Ints) -> Floats:
    """`expected` times a quadratic in GC, fitted to neighbours' differences to keep CNV out."""
    expected = scale_expected_counts(counts, expected)
    left, right = find_neighbor_pairs(contig, (expected > 0) & ~np.isnan(gc))
    if len(left) < MIN_PAIRS or not np.std(gc[left]):
        return expected
    level = np.clip(np.nan_to_num((gc - gc[left].mean()) / gc[left].std()), -4, 4)
    terms = np.column_stack([level, level**2 / 2])
    ratio = np.log((counts + 0.5) / (expected + 0.5))
    design, change = terms[right] - terms[left], ratio[right] - ratio[left]
    precision = 1 / (1 / expected[left] + 1 / expected[right])
    effect = np.zeros(2)
    for _ in range(8):
        residual = (change - design @ effect) * np.sqrt(precision)
        spread = max(1, MAD_TO_SD * np.median(np.abs(residual)))
        weights = precision / spread**2 / (1 + (residual / spread / 2.5) ** 2)
        information = design.T * weights @ design + np.eye(2) / _GC_PRIOR_SD**2
        effect = np.linalg.solve(information, design.T * weights @ change)
    return scale_expected_counts(counts, expected * np.exp(terms @ effect))


def adjust_to_normals(counts: Floats, expected: Floats, normal: Bools) -> Baseline:
    """Adjust `expected` by what the normal samples share, as far as it stands out from noise.

    `normal` (bins × samples) marks the counts that are is_informative to be of normal copy number.
    """
    normal = normal & (expected > 0)
    normal_counts = normal.sum(axis=1)
    has_normals = normal_counts > 0
    factor, uncertainty = np.ones(len(counts)), np.zeros(len(counts))
    if has_normals.any():
        pooled = (expected * normal).sum(axis=1)[has_normals]
        ratios = np.where(normal, counts / np.where(normal, expected, 1), np.nan)[has_normals]
        robust = normal_counts[has_normals] >= 3
        mean = (counts * normal).sum(axis=1)[has_normals] / pooled
        excess = np.where(robust, np.nanmedian(ratios, axis=1), mean) - 1
        noise = np.where(robust, _MEDIAN_VARIANCE, 1) / pooled
        signal = max(0, (MAD_TO_SD * np.median(np.abs(excess))) ** 2 - np.median(noise))
        # The second term lets a lone unmappable or repetitive bin through unshrunk.
        shrinkage_weight = np.maximum(
            signal / (signal + noise), 1 - 6 * noise / (excess**2 + 1e-12)
        )
        factor[has_normals] = 1 + shrinkage_weight * excess
        uncertainty[has_normals] = shrinkage_weight * noise / np.maximum(factor[has_normals], 1e-6)
    return Baseline(expected * factor[:, None], uncertainty)
