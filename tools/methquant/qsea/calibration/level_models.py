"""From a study and its calibration data to each sample's level model."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from methquant.core.errors import InputError, add_error_context
from methquant.core.parallel import map_in_threads
from methquant.core.typing import Floats, Ints
from methquant.qsea.calibration.known_levels import KnownLevels, subsample_rows
from methquant.qsea.model.fit import SignalAnchor, fit_control_model, fit_level_model
from methquant.qsea.model.histogram import WindowHistogram
from methquant.qsea.model.likelihood import compute_level_posterior
from methquant.qsea.model.parameters import LevelModel
from methquant.qsea.model.prior import LEVELS, UNMAPPABLE_FRACTION, compute_context_density
from methquant.qsea.study import Study

MIN_WINDOWS = 15
MIN_DENSITY = 0.5  # Windows below this density do not count towards `MIN_WINDOWS`.
_MAX_FIT_WINDOWS = 1 << 17


class SampleFit(NamedTuple):
    """A sample's model, and the windows that it was fitted to."""

    model: LevelModel
    windows: WindowHistogram

    def compute_bins(self, background: float) -> Floats:
        """Density, window count and signal at full methylation (per dosage), by density class.

        The signal is the observed count above `background`, divided by the fraction of the full
        signal that the posterior levels give.
        """
        windows, model = self.windows, self.model
        signal = model.compute_signal(windows.density[:, None], LEVELS)
        expected = (compute_level_posterior(model, windows) * signal).sum(axis=1)
        fraction = (1 - UNMAPPABLE_FRACTION) * expected / model.compute_signal(windows.density, 1)
        sizes = windows.sum_groups(windows.cell_sizes)
        dosage = sizes * windows.dosage
        excess = windows.sum_groups(windows.cell_sizes * windows.cell_counts) - dosage * background
        classes = np.where(windows.density < MIN_DENSITY, 0, np.rint(7 * np.log1p(windows.density)))
        size, density, observed, predicted = (
            np.bincount(classes.astype(int), values)[1:]
            for values in (sizes, sizes * windows.density, excess, dosage * fraction)
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            bins = np.column_stack([density / size, size, observed / predicted])
        return np.asarray(bins[size > 0])


def _bin_windows(
    study: Study, sample: str, rows: Ints, predictor: Floats, *, is_known: bool
) -> WindowHistogram:
    column = study.samples.index(sample)
    density, dosage = study.density[rows], study.compute_dosage(rows, column)
    is_valid = np.isfinite(predictor) & (dosage > 0) & (density >= 0)
    if (count := np.count_nonzero(density[is_valid] > MIN_DENSITY)) < MIN_WINDOWS:
        label, hint = ("known ", ", or `calibration` blind") if is_known else ("", "")
        raise InputError(
            f"{count} {label}windows have CpGs, too few to calibrate ({MIN_WINDOWS} are required); "
            f"give more windows{hint}"
        )
    counts = study.counts[:, column][rows[is_valid]]
    return WindowHistogram.from_windows(
        counts, density[is_valid], dosage[is_valid], predictor[is_valid], is_known=is_known
    )


def fit_samples(
    study: Study,
    samples: Sequence[str],
    known: KnownLevels | None = None,
    anchors: Mapping[str, SignalAnchor] | None = None,
) -> dict[str, SampleFit]:
    """Fit each of `samples` on its own, to a subset of windows that depends on density alone."""
    rows = subsample_rows(np.flatnonzero(study.density >= 0), _MAX_FIT_WINDOWS)
    context = compute_context_density(study, rows)
    # Count tables often give assembly gaps a density of 0, which would bias the background.
    rows, context = rows[context > 0], context[context > 0]
    control = None
    if known and known.control:
        with add_error_context(f"sample '{known.control}'"):
            levels = np.ones(len(rows))
            control = fit_control_model(
                _bin_windows(study, known.control, rows, levels, is_known=True)
            )

    def fit_sample(sample: str) -> SampleFit:
        with add_error_context(f"sample '{sample}'"):
            windows = _bin_windows(study, sample, rows, context, is_known=False)
            known_windows = None
            if known and not control:
                levels = known.get_sample_levels(sample)
                known_windows = _bin_windows(study, sample, known.rows, levels, is_known=True)
            anchor = anchors[sample] if anchors else None
            model = fit_level_model(windows, known=known_windows, anchor=anchor, control=control)
        return SampleFit(model, windows)

    return dict(zip(samples, map_in_threads(fit_sample, samples), strict=True))
