"""Each sample's enrichment profile and, by default, the model behind its levels."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from methquant.core.errors import InputError, OptionError
from methquant.core.parallel import map_in_threads
from methquant.core.typing import Floats
from methquant.qsea.calibration.known_levels import KnownLevels, compute_blind_levels
from methquant.qsea.model.sigmoid import fit_sigmoid
from methquant.qsea.profiles import BIN_COLUMNS, Profiles
from methquant.qsea.study import Study

BIN_EDGES = np.arange(0.5, 41)
MIN_BIN_WINDOWS, MIN_BINS = 5, 3
TRIM = 0.05

_CONTROL_TRIM = 0.002  # Counts are skewed: the paper's trim would bias their mean.
_STORED_CURVE_LOG_SD = 0.05


def calibrate(
    study: Study,
    known: KnownLevels | None = None,
    *,
    published: bool = False,
    spikes: bool = False,
    spike_factor: float | None = None,
) -> Profiles:
    """Fit the enrichment profile of each usable sample.

    Parameters
    ----------
    study
        The normalised counts.
    known
        Windows of known level. Without these and `spikes`, the calibration is blind.
    published
        Fit the QSEA paper's curve in place of the default model.
    spikes
        Take each sample's scale from its counts of methylated and unmethylated spike-ins.
    spike_factor
        The genome's enrichment at full methylation over that of the spike-ins. By default, the
        most methylated group keeps its blind scale.

    Returns
    -------
    Profiles
        A curve for each usable sample and, unless `published`, its level model.
    """
    if spikes and (known or published):
        raise OptionError("calibration on spike-ins excludes `published` and known levels")
    if spike_factor is not None and not (spikes and spike_factor > 0):
        raise OptionError("`spike_factor` must be positive, and requires calibration on spike-ins")
    usable = study.usable & (study.libraries["fragments"].to_numpy() > 0)
    samples = sorted(np.array(study.samples)[usable].tolist())
    if published:
        known = known or compute_blind_levels(study.density)
        bins = _compute_known_bins(study, known, samples, TRIM)
        return _build_profiles(study, bins, known, published=True)
    return _calibrate_models(study, samples, known, spikes, spike_factor)


def _calibrate_models(
    study: Study,
    samples: list[str],
    known: KnownLevels | None,
    spikes: bool,
    spike_factor: float | None,
) -> Profiles:
    from methquant.qsea.calibration.level_models import fit_samples
    from methquant.qsea.calibration.spikes import compute_spike_anchors

    control = known.control if known else None
    if not (samples := [sample for sample in samples if sample != control]):
        raise InputError("no usable sample is left to calibrate; check the QC of the libraries")
    fits = fit_samples(study, samples, known)
    if spikes:
        blind_models = {sample: fit.model for sample, fit in fits.items()}
        anchors = compute_spike_anchors(study, blind_models, spike_factor)
        fits = fit_samples(study, samples, anchors=anchors)

    bins = _compute_known_bins(study, known, [control], _CONTROL_TRIM) if known and control else {}
    for sample, fit in fits.items():
        column = study.samples.index(sample)
        depth = _compute_depth(study, column)
        points = fit.compute_bins(depth * study.offsets[column])
        points[:, 2] /= depth
        is_filled = points[:, 1] >= MIN_BIN_WINDOWS
        bins[sample] = points[is_filled] if is_filled.sum() >= MIN_BINS else points
    profiles = _build_profiles(study, bins, known, published=False)
    models = {sample: fit.model for sample, fit in fits.items()}
    return replace(
        profiles, models=models, calibration="spikes" if spikes else profiles.calibration
    )


def _compute_depth(study: Study, column: int) -> float:
    """The exposure of a window at a dosage of 1."""
    library = study.libraries.iloc[column]
    return float(library["fragments"] * library["library_factor"] * study.width / 1e9)


def refit_stored_profiles(study: Study, profiles: Profiles) -> Profiles:
    """Add level models to default profiles from a format 1 file; return others unchanged.

    The known windows were not stored, so the stored curve carries a calibrated scale over.
    """
    if profiles.published or profiles.models:
        return profiles
    from methquant.qsea.calibration.level_models import fit_samples
    from methquant.qsea.model.fit import ANCHOR_DENSITY, SignalAnchor

    curves = profiles.evaluate_curve(np.array([ANCHOR_DENSITY]))[0]
    anchors = {
        sample: SignalAnchor(curves[column] * _compute_depth(study, column), _STORED_CURVE_LOG_SD)
        for column, sample in enumerate(profiles.samples)
        if profiles.usable[column] and sample != profiles.control
    }
    has_scale = profiles.calibration in ("bisulfite", "reference")
    fits = fit_samples(study, list(anchors), anchors=anchors if has_scale else None)
    return replace(profiles, models={sample: fit.model for sample, fit in fits.items()})


def _compute_known_bins(
    study: Study, known: KnownLevels, samples: list[str], trim: float
) -> dict[str, Floats]:
    """Median density, windows and trimmed mean signal per unit of known level, in each bin."""
    order = np.argsort(study.density[known.rows])
    rows = known.rows[order]
    density = study.density[rows]

    def compute_bins(sample: str) -> Floats:
        column = study.samples.index(sample)
        rpkm = study.counts[:, column][rows] / study.compute_exposure(rows, column)
        signal = (rpkm - study.offsets[column]) / known.get_sample_levels(sample)[order]
        if len(bins := _bin_signal(density, signal, trim)) < MIN_BINS:
            hint = " windows" if known.source == "blind" else ", or --calibration blind"
            raise InputError(
                f"too few windows for the {known.source} calibration of '{sample}': it needs "
                f"{MIN_BIN_WINDOWS} in each of {MIN_BINS} classes of CpG density; give more{hint}"
            )
        return bins

    return dict(zip(samples, map_in_threads(compute_bins, samples), strict=True))


def _bin_signal(density: Floats, signal: Floats, trim: float) -> Floats:
    """`density` is sorted."""
    if not (is_finite := np.isfinite(signal)).all():
        density, signal = density[is_finite], signal[is_finite]
    bins = []
    for start, stop in pairwise(np.searchsorted(density, BIN_EDGES)):
        if (size := stop - start) >= MIN_BIN_WINDOWS:
            trimmed_count = int(size * trim)
            median = (density[start + (size - 1) // 2] + density[start + size // 2]) / 2
            central = np.sort(signal[start:stop])[trimmed_count : size - trimmed_count]
            bins.append((median, size, central.mean()))
    return np.reshape(bins, (-1, 3))


def _fit_curve(bins: Floats) -> Floats:
    """a, b and c; NaN without any enrichment."""
    quartile = float(np.quantile(bins[:, 2], 0.75)) if len(bins) else 0
    if quartile <= 0:
        return np.full(3, np.nan)
    return fit_sigmoid(bins[:, 0], bins[:, 2], np.sqrt(bins[:, 1]), (quartile / 2, quartile * 2))


def _build_profiles(
    study: Study, sample_bins: Mapping[str, Floats], known: KnownLevels | None, *, published: bool
) -> Profiles:
    bins = [sample_bins.get(sample, np.empty((0, 3))) for sample in study.samples]
    table = pd.DataFrame(np.vstack(bins), columns=BIN_COLUMNS[1:]).astype({"windows": int})
    table.insert(0, "sample", np.repeat(study.samples, list(map(len, bins))))
    source, control = (known.source, known.control) if known else ("blind", None)
    curves = np.array(list(map(_fit_curve, bins)))
    return Profiles(tuple(study.samples), curves, table, source, published, control)


def make_empty_profiles(study: Study) -> Profiles:
    """What a ChIP-seq study has in place of profiles."""
    parameters = np.full((len(study.samples), 3), np.nan)
    return Profiles(
        tuple(study.samples), parameters, pd.DataFrame(columns=BIN_COLUMNS), "none", False
    )


def build_library_table(study: Study, profiles: Profiles) -> pd.DataFrame:
    """One row per sample: size, factor, fragments, background and curve, then the rest."""
    leading = ["fragments", "library_factor", "fragment_length", "fragment_sd", "offset"]
    table = study.libraries.reindex(columns=leading)
    table[["a", "b", "c"]] = profiles.parameters
    rest = study.libraries.drop(columns=table.columns, errors="ignore")
    return table.join(rest).rename_axis("sample").reset_index()
