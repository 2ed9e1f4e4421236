"""The test of the QSEA paper: a negative binomial GLM in each window alone.

Arrays are samples × windows.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import erfc

from methquant.core.typing import Bools, Floats
from methquant.qsea.dmr.counts import MIN_READS, CountChunk, CountSignal
from methquant.qsea.dmr.effect_sizes import EFFECT_COLUMNS, build_region_table, compute_effects
from methquant.qsea.dmr.negative_binomial import compute_likelihood_ratio, maximize_likelihood
from methquant.stats.design import Contrast
from methquant.stats.differences import Differences
from methquant.stats.fdr import adjust_pvalues
from methquant.stats.least_squares import LinearModel
from methquant.stats.regions import Runs

# These are R qsea's, and its results depend on them.
_INITIAL_DISPERSION, _INITIAL_STEPS = 0.5, 3
_NEWTON_STEPS = 9
_EPSILON = 2.0**-13

_TOLERANCE = 1e-6  # Of the deviance.


class GlmTest(NamedTuple):
    dispersion: Floats
    log2fc: Floats
    pvalue: Floats


def run_published_test(
    signal: CountSignal, contrast: Contrast, model: LinearModel, fdr: float
) -> Differences:
    """Test each window, and merge adjacent calls of one sign into regions."""
    pseudocount = 0 if signal.profiles is None else 1

    def process_chunk(_: slice, chunk: CountChunk) -> tuple[Bools, dict[str, Floats]]:
        is_testable = chunk.counts.sum(axis=0) >= MIN_READS
        chunk = chunk[is_testable]
        glm = run_glm_test(chunk.counts, chunk.gain + chunk.background + pseudocount, model)
        values = compute_effects(chunk, model, contrast)
        return is_testable, values | {"log2fc": glm.log2fc, "pvalue": glm.pvalue}

    size = len(signal.windows)
    columns: dict[str, Floats] = {name: np.empty(size, np.float32) for name in EFFECT_COLUMNS}
    columns["pvalue"], is_tested, row_count = np.empty(size), np.empty(size, bool), 0
    for rows, (is_testable, values) in signal.map_chunks(process_chunk):
        is_tested[rows], stop = is_testable, row_count + int(is_testable.sum())
        for name, column in columns.items():
            column[row_count:stop] = values[name]
        row_count = stop
    columns = {name: column[:row_count] for name, column in columns.items()}
    columns["fdr"] = adjust_pvalues(columns["pvalue"])
    windows = signal.windows[is_tested]
    runs = Runs.from_labels(
        windows, np.sign(columns["log2fc"]).astype(np.int8) * (columns["fdr"] <= fdr)
    )
    minima = (runs.reduce_values(np.minimum, columns[name]) for name in ("pvalue", "fdr"))
    return Differences(
        contrast, windows, columns, build_region_table(windows, columns, runs, *minima)
    )


def run_glm_test(counts: Floats, exposure: Floats, model: LinearModel) -> GlmTest:
    """Compare `model` with its reduced form by likelihood ratio, for counts + 1."""
    y = counts + 1.0
    offset, log_y = np.log(exposure), np.log(y)
    mean, linear = y, log_y - offset
    for _ in range(_INITIAL_STEPS):
        variance_ratio = 1 + _INITIAL_DISPERSION * mean
        fit = model.fit_values((mean * linear + y - mean) / variance_ratio, mean / variance_ratio)
        linear = fit.fitted
        mean = exposure * np.exp(linear)
    saturated = (y * (log_y - offset - linear)).sum(axis=0)
    dispersion = _estimate_dispersion(y, mean, 2 * saturated - model.residual_df)

    alpha = np.maximum(dispersion, _EPSILON)
    reduced_start = exposure * np.exp(linear - fit.effect * fit.direction)
    full, shift = maximize_likelihood(y, mean, alpha, model, _TOLERANCE)
    reduced, _ = maximize_likelihood(y, reduced_start, alpha, model.reduced, _TOLERANCE)
    pvalue = erfc(np.sqrt(compute_likelihood_ratio(y, full, reduced, alpha) / 2))
    return GlmTest(dispersion, (fit.effect + shift) / np.log(2), pvalue)


def _estimate_dispersion(y: Floats, mean: Floats, excess: Floats) -> Floats:
    """Newton steps on θ = 1 / dispersion towards a deviance that equals the residual df."""
    with np.errstate(all="ignore"):  # A perfect fit has an infinite θ.
        theta = len(y) / ((y / mean - 1) ** 2).sum(axis=0)
        active = np.arange(len(theta))
        for _ in range(_NEWTON_STEPS):
            size = np.abs(theta[active])
            quotient = (y + size) / (mean + size)
            log_quotient = np.log(quotient)
            step = excess[active] - 2 * ((y + size) * log_quotient).sum(axis=0)
            step /= 2 * (quotient - 1 - log_quotient).sum(axis=0)
            theta[active] = size - step
            remaining = np.flatnonzero(step >= _EPSILON)
            active, y, mean = (
                active[remaining],
                y.take(remaining, axis=1),
                mean.take(remaining, axis=1),
            )
        return np.where(theta > 0, 1 / theta, 0)
