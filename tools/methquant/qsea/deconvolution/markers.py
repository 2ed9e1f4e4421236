"""Marker windows: those in which a component has many times the reads of the background."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import rel_entr

from methquant.core.intervals import Intervals
from methquant.core.typing import Floats, Ints
from methquant.qsea.deconvolution.likelihood import MAX_MARKERS, Mixture
from methquant.qsea.panel.strata import PSEUDOCOUNT, assign_strata, compute_stratum_ratios
from methquant.qsea.study import Study

# Weaker markers are mostly selected for their noise, which biases the fraction towards 0.
_MIN_FOLD_CHANGE, _NULL_FOLD_CHANGE, _MIN_Z = 6.0, 2.0, 4.0
_MIN_MARKERS = 10  # The best are taken even if they are below `_MIN_Z`.
_MIN_SHRINKAGE = 0.5
_MAX_CONTROLS = 500_000


class Selection(NamedTuple):
    """Marker rows, and the factor by which their counts shrink in a replicate library."""

    rows: Ints
    shrinkage: float


def select_markers(
    windows: Intervals, component: Ints, background: Ints, max_markers: int = MAX_MARKERS
) -> Selection:
    """Select the windows in which `component` counts exceed `background` counts.

    Each window is tested together with its adjacent windows, against `_NULL_FOLD_CHANGE`.
    """
    depth_ratio = component.sum() / background.sum()
    rows = np.flatnonzero(component)
    min_counts = _MIN_FOLD_CHANGE * depth_ratio * (background[rows] + PSEUDOCOUNT)
    rows, min_counts = (each[component[rows] > min_counts] for each in (rows, min_counts))
    steps = np.array([[-1], [0], [1]])
    neighbors = np.clip(rows + steps, 0, len(windows) - 1)
    start, width = windows.start[rows], windows.end[rows] - windows.start[rows]
    is_adjacent = windows.start[neighbors] == start + steps * width
    sums = np.array([(c[neighbors] * is_adjacent).sum(axis=0) for c in (component, background)])
    deviance = _compute_deviance(sums, _NULL_FOLD_CHANGE * depth_ratio)
    marker_count = np.clip(np.count_nonzero(deviance > _MIN_Z**2), _MIN_MARKERS, max_markers)
    best = np.argsort(-deviance, kind="stable")[:marker_count]
    best = np.sort(best[deviance[best] > 0])
    if not len(best):
        return Selection(best, 1.0)
    # Selection favours counts that are high by chance. For a Poisson count, the unbiased estimate
    # of the selected means sums only the windows that are still selected with one fragment less.
    counts = component[rows[best]]
    reduced = _compute_deviance(sums[:, best] - [[1], [0]], _NULL_FOLD_CHANGE * depth_ratio)
    is_retained = (reduced >= deviance[best].min()) & (counts - 1 > min_counts[best])
    return Selection(rows[best], max(_MIN_SHRINKAGE, float(counts @ is_retained / counts.sum())))


def _compute_deviance(counts: Ints, odds: float) -> Floats:
    """Return the binomial deviance of each column of `counts`, or 0 if it is below `odds`."""
    expected = np.outer([odds, 1], counts.sum(axis=0)) / (odds + 1)
    return np.asarray(2 * rel_entr(counts, expected).sum(axis=0) * (counts[0] > expected[0]))


@dataclass(frozen=True)
class MarkerSet:
    """Marker windows, and the control windows that calibrate the background at them.

    Rates are fractions of a library's fragments. `signal_rates` and `displacement_rates` are
    markers × components.
    """

    windows: Intervals
    rows: Ints
    strata: Ints
    background_rates: Floats
    signal_rates: Floats
    displacement_rates: Floats
    control_rows: Ints
    control_strata: Ints
    control_rates: Floats

    @classmethod
    def from_counts(
        cls,
        study: Study,
        selections: Sequence[Selection],
        eligible_rows: Ints,
        background: Ints,
        components: Iterable[Ints],
    ) -> Self:
        """Join each component's selection; controls are sampled from `eligible_rows`."""
        rows = np.unique(np.concatenate([selection.rows for selection in selections]))
        sampled = eligible_rows[:: 1 + len(eligible_rows) // _MAX_CONTROLS]
        controls = sampled[~np.isin(sampled, rows)]
        strata, control_strata = (
            assign_strata(study.density[each], background[each]) for each in (rows, controls)
        )
        rates, control_rates = (
            (background[each] + PSEUDOCOUNT) / background.sum() for each in (rows, controls)
        )
        signal, displacement = [], []
        for counts, selection in zip(components, selections, strict=True):
            total = counts.sum()
            ratios = compute_stratum_ratios(control_strata, counts[controls], total * control_rates)
            signal.append(counts[rows] * selection.shrinkage / total)
            # The sample's control windows already hold this part of the component.
            displacement.append(rates * ratios[strata])
        return cls(
            study.windows[rows],
            rows,
            strata,
            rates,
            np.transpose(signal),
            np.transpose(displacement),
            controls,
            control_strata,
            control_rates,
        )

    def build_mixture(self, counts: Ints) -> Mixture:
        """Return the mixture for one sample's `counts` in all windows."""
        total = counts.sum()
        ratios = compute_stratum_ratios(
            self.control_strata, counts[self.control_rows], total * self.control_rates
        )
        return Mixture(
            self.windows,
            counts[self.rows].astype(float),
            total * self.background_rates * ratios[self.strata],
            total * self.signal_rates,
            total * self.displacement_rates,
        )
