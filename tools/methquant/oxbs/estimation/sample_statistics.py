"""A sample as a whole: its global levels and its coverage."""

from typing import Any

import numpy as np

from methquant.core.jit import kernel
from methquant.core.typing import In, In2, Out2
from methquant.oxbs.chemistry import Z_95, Chemistry
from methquant.oxbs.estimation.confidence_intervals import compute_confidence_intervals
from methquant.oxbs.estimation.estimate import estimate_site_levels
from methquant.oxbs.estimation.pooling import SUM_COUNT, compute_pooled_signal, sum_sites
from methquant.oxbs.signal import AssaySignal, compute_linear_weights
from methquant.settings.assays import CHANNELS, MARKS

_MIN_REVERSAL_Z = 4
# The sums of one assay: covered sites; then, over the sites that all assays cover, their count,
# the total, and the difference of the beta value from the first assay's, and its square.
_COVERED, _SHARED, _TOTAL, _DIFFERENCE, _SQUARE = range(5)


class SampleStatistics:
    """Running sums over one sample's sites. Means are over those that all its libraries cover."""

    def __init__(self, chemistry: Chemistry, *, is_array: bool) -> None:
        self.chemistry, self.is_array = chemistry, is_array
        self._is_inverted = np.array([CHANNELS[assay].is_inverted for assay in chemistry.assays])
        self._sums = np.zeros((len(chemistry.assays), 5))
        self._pooled_sums = np.zeros((1, len(chemistry.assays), SUM_COUNT))

    def add_signal(self, signal: AssaySignal) -> None:
        _accumulate_sums(signal.beta, signal.total, self._is_inverted, self._sums)
        self._pooled_sums += sum_sites(
            signal, np.zeros(len(signal), int), 1, is_array=self.is_array
        )

    def compute_metrics(self) -> dict[str, Any]:
        """Return the sample's columns of `summary.tsv`. Its sites are pooled as one region."""
        covered, shared = self._sums[:, _COVERED], self._sums[0, _SHARED]
        signal = compute_pooled_signal(self._pooled_sums, is_array=self.is_array)
        levels = estimate_site_levels(signal, self.chemistry)
        mc, hmc = levels[:, 0].tolist()
        if self.is_array:
            slope = compute_linear_weights(signal, self.chemistry)[1, 0, 0]
            margin = Z_95 * slope * self._compute_mean_difference(1)[1]
            lower, upper = np.clip([hmc - margin, hmc + margin], 0, 1).tolist()
        else:
            limits = compute_confidence_intervals(signal, self.chemistry, levels)
            lower, upper = limits[1, :, 0].astype(float).round(4).tolist()
        row = {"sites": int(shared), "overlap": shared / max(covered.min(), 1)}
        row |= {"mean_5mc": mc, "mean_5hmc": hmc}
        row |= {"mean_5hmc_lower": lower, "mean_5hmc_upper": upper}
        for k, assay in enumerate(self.chemistry.assays):
            row[f"{assay}_sites"] = int(covered[k])
            row[f"{assay}_depth"] = self._sums[k, _TOTAL] / (shared or np.nan)
            row[f"{assay}_beta"] = signal.beta[k, 0]
        return row

    def has_copy(self, min_sites: int) -> bool:
        """Return whether a library equals the first at every site, and is not all 0 or all 1."""
        beta = compute_pooled_signal(self._pooled_sums, is_array=self.is_array).beta[0, 0]
        is_equal = (self._sums[1:, _SQUARE] == 0).any()
        return bool(is_equal and self._sums[0, _SHARED] >= min_sites and 0 < beta < 1)

    def find_reversal(self) -> tuple[str, float]:
        """Find the assay of one mark that most exceeds the first, which measures both marks.

        Returns its name and the mean excess, which is 0 unless it is significant.
        """
        assays = self.chemistry.assays
        excesses = {assays[0]: 0.0}
        for index, assay in enumerate(assays):
            if CHANNELS[assays[0]].marks == MARKS != CHANNELS[assay].marks:
                mean, error = self._compute_mean_difference(index)
                excesses[assay] = mean if mean > _MIN_REVERSAL_Z * error else 0.0
        return max(excesses.items(), key=lambda item: item[1])

    def _compute_mean_difference(self, index: int) -> tuple[float, float]:
        """Return the mean difference from the first assay, and its standard error over sites."""
        _, count, _, difference, square = self._sums[index]
        if count < 2:
            return np.nan, np.nan
        mean = float(difference / count)
        return mean, float(np.sqrt(max(square / count - mean**2, 0) / (count - 1)))


@kernel
def _accumulate_sums(
    beta: In2[np.float64], total: In2[np.float64], is_inverted: In[np.bool_], sums: Out2[np.float64]
) -> None:
    is_shared = np.ones(beta.shape[1], np.bool_)
    for k in range(len(beta)):
        covered_count = 0
        for i in range(len(is_shared)):
            is_covered = (total[k, i] > 0) & (beta[k, i] == beta[k, i])
            is_shared[i] &= is_covered
            covered_count += is_covered
        sums[k, _COVERED] += covered_count
    for k in range(len(beta)):
        count = totals = differences = squares = 0.0
        for i in range(len(is_shared)):
            if is_shared[i]:
                difference = abs(is_inverted[k] - beta[k, i]) - abs(is_inverted[0] - beta[0, i])
                count, totals = count + 1, totals + total[k, i]
                differences, squares = differences + difference, squares + difference**2
        for column, value in enumerate((count, totals, differences, squares)):
            sums[k, _SHARED + column] += value
