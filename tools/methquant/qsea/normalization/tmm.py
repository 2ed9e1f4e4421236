"""Library factors by the trimmed mean of M values (TMM), as QSEA has it."""

import math

import numpy as np

from methquant.core.jit import kernel
from methquant.core.parallel import map_in_threads
from methquant.core.typing import Floats, In, Out
from methquant.qsea.study import Study

_MAX_WINDOWS = 500_000
_ABUNDANCE_QUANTILES, _RATIO_QUANTILES = (0.5, 0.99), (0.1, 0.9)


def compute_tmm_factors(study: Study, reference: int, *, published: bool) -> Floats:
    """Each sample's factor against `reference`, with a geometric mean of 1.

    A sample that shares too few covered windows with the reference, or is not usable, gets 1.
    """
    rows = np.flatnonzero(~np.isnan(study.density))
    rows = rows[:: max(1, math.ceil(len(rows) / _MAX_WINDOWS))]
    sizes = study.libraries["fragments"].to_numpy(float)

    def read_corrected_counts(sample: int) -> Floats:
        return np.asarray(study.counts[:, sample][rows] / study.compute_dosage(rows, sample))

    baseline = read_corrected_counts(reference)

    def compute_log_ratio(sample: int) -> float:
        if sample == reference or not study.usable[sample]:
            return 0 if sample == reference else math.nan
        pair = read_corrected_counts(sample), sizes[sample], baseline, sizes[reference]
        return _compute_trimmed_log_ratio(*pair, published)

    ratios = np.array(list(map_in_threads(compute_log_ratio, range(len(sizes)))))
    return np.asarray(np.exp(np.nan_to_num(ratios - np.nanmean(ratios))))


def _compute_trimmed_log_ratio(
    values: Floats, size: float, baseline: Floats, base_size: float, published: bool
) -> float:
    """Many counts tie at the trimming quantiles.

    The published numbers depend on which side rounding puts each tie, so the order of these
    sums matters. By default, ties are all kept.
    """
    covered = (values >= 1) & (baseline >= 1)
    if not covered.any():
        return math.nan
    values, baseline = values[covered], baseline[covered]
    logs, base_logs = _compute_logs(values), _compute_logs(baseline)
    abundance = logs + base_logs - math.log(base_size) - math.log(size)
    ratio = logs - base_logs + math.log(base_size) - math.log(size)
    keep_mask, tolerance = np.ones(len(values), bool), 0 if published else 1e-9
    for measure, quantiles in ((abundance, _ABUNDANCE_QUANTILES), (ratio, _RATIO_QUANTILES)):
        low, high = np.quantile(measure, quantiles)
        keep_mask &= (measure > low - tolerance) & (measure < high + tolerance)
    variance = (1 / values + 1 / baseline - 1 / size - 1 / base_size)[keep_mask]
    weights = 1 / np.maximum(variance, 1e-12)
    return float(np.average(ratio[keep_mask], weights=weights)) if keep_mask.any() else math.nan


def _compute_logs(values: Floats) -> Floats:
    """The C library's logarithm. numpy's own differs in its last bit from one CPU to the next."""
    logs = np.empty(len(values))
    _fill_logs(values, logs)
    return logs


@kernel
def _fill_logs(values: In[np.float64], logs: Out[np.float64]) -> None:
    for index in range(len(values)):
        logs[index] = math.log(values[index])
