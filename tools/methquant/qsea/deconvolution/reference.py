"""Fractions of the groups of reference samples, such as tumour in a normal background."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from methquant.core.errors import InputError, OptionError, format_items
from methquant.core.parallel import map_in_threads
from methquant.core.typing import Floats, Ints
from methquant.qsea.deconvolution.likelihood import (
    DETECTION_FACTOR,
    MAX_MARKERS,
    Z_95,
    Mixture,
    MixtureFit,
    build_fraction_table,
    build_missing_table,
    fit_mixture,
)
from methquant.qsea.deconvolution.markers import MarkerSet, Selection, select_markers
from methquant.qsea.panel.panel import mask_autosomes, require_same_windows
from methquant.qsea.study import Study
from methquant.stats.controls import is_control

log = logging.getLogger(__name__)

_MAX_NULL_FITS = 20
_BIAS_PRIOR_SD = 0.02  # Of the fraction that a normal sample reads, before correction.
_SCALE_SD = 0.1  # Relative error of a fraction from differences in enrichment between libraries.
_MIN_LOG_ODDS = 3.0  # Between a pooled group and one of its samples, for a clear difference.
_MAX_CONCURRENT_FITS = 4  # Each holds a few count vectors.

type _Template = tuple[str, ...]  # The reference samples that are pooled into one component.


class _Calibration(NamedTuple):
    """Markers of one choice of templates, and the estimates that they give in normal samples."""

    markers: MarkerSet
    selections: list[Selection]
    null_fits: list[MixtureFit]


def deconvolve_reference(
    study: Study, reference: Study, *, background_group: str | None = None
) -> pd.DataFrame:
    """Estimate the fraction of each sample's fragments that comes from each reference group.

    Parameters
    ----------
    study
        The samples to deconvolve. Each is fitted independently of the others.
    reference
        Reference samples on the same windows, in at least two groups.
    background_group
        The group of `reference` that the others are mixed into. By default, the largest group
        that is named like a control, or else the largest group.

    Returns
    -------
    pandas.DataFrame
        `sample`, `component`, `fraction`, its 95% bounds `lower` and `upper`, `detection_limit`,
        the number of `markers`, and `template`: the reference sample that represents the
        component, or "pooled". Values are NaN for a sample that failed QC.
    """
    require_same_windows(study, reference.windows, reference.density, "the reference")
    model = _ReferenceModel(reference, background_group)
    if shared := sorted(set(study.samples) & set(reference.samples)):
        log.warning(
            "the reference also contains %s, so those fits are circular", format_items(shared)
        )
    tables = [
        model.estimate_fractions(sample, study.counts[:, index])
        if study.usable[index]
        else build_missing_table(sample, model.components)
        for index, sample in enumerate(study.samples)
    ]
    return pd.concat(tables, ignore_index=True)


class _ReferenceModel:
    def __init__(self, reference: Study, background_group: str | None) -> None:
        labels = reference.libraries["group"][reference.usable]
        groups = {str(name): tuple(sorted(rows.index)) for name, rows in labels.groupby(labels)}
        background_group = _select_background_group(groups, background_group)
        self._reference, self._normals = reference, groups.pop(background_group)
        self._groups = groups
        self.components = [*groups, background_group]
        self._is_eligible = mask_autosomes(reference.windows) & ~np.isnan(reference.density)
        self._eligible_rows = np.flatnonzero(self._is_eligible).astype(np.int32)
        self._background = self._sum_counts(self._normals)
        if not self._background.any():
            raise InputError(f"group '{background_group}' has no fragments on autosomes")
        self._candidates = {
            group: self._build_candidates(group)
            for group, samples in groups.items()
            if len(samples) > 1
        }
        self._calibrations: dict[tuple[_Template, ...], _Calibration] = {}

    def _sum_counts(self, samples: Iterable[str]) -> Ints:
        study = self._reference
        columns = (study.counts[:, study.samples.index(sample)] for sample in samples)
        return np.asarray(reduce(np.add, columns) * self._is_eligible)

    def _build_markers(
        self, components: Iterable[Ints], selections: list[Selection], background: Ints
    ) -> MarkerSet:
        study, eligible_rows = self._reference, self._eligible_rows
        return MarkerSet.from_counts(study, selections, eligible_rows, background, components)

    def _make_no_marker_error(self, groups: Iterable[str]) -> InputError:
        return InputError(
            f"no window separates {format_items(groups)} from '{self.components[-1]}' in the "
            "reference; use deeper or purer reference samples"
        )

    def _build_candidates(self, group: str) -> MarkerSet:
        """Return common markers for the pooled `group` (component 0) and each of its samples."""
        templates = [self._groups[group], *((sample,) for sample in self._groups[group])]
        windows, max_markers = self._reference.windows, MAX_MARKERS // len(templates)
        selections = [
            select_markers(windows, counts, self._background, max_markers)
            for counts in map(self._sum_counts, templates)
        ]
        if not any(len(selection.rows) for selection in selections):
            raise self._make_no_marker_error([group])
        return self._build_markers(map(self._sum_counts, templates), selections, self._background)

    def _select_template(self, group: str, counts: Ints) -> _Template:
        """Return the whole group, or the one sample that explains `counts` better."""
        samples = self._groups[group]
        if len(samples) == 1:
            return samples
        mixture = self._candidates[group].build_mixture(counts)
        # The cosine with the excess counts, after variance stabilisation, picks one candidate.
        excess = np.sqrt(mixture.counts) - np.sqrt(mixture.background)
        shapes = np.sqrt(mixture.signal[:, 1:])
        best = int(np.argmax((excess - excess.mean()) @ shapes / (shapes.std(axis=0) + 1e-12)))
        pooled, single = (fit_mixture(_take_component(mixture, i)) for i in (0, best + 1))
        log_odds = single.log_likelihood - pooled.log_likelihood
        # If both fit equally well, the one that needs less of the component is preferred.
        threshold = _MIN_LOG_ODDS + np.log(len(samples))
        if single.weights[0] < pooled.weights[0]:
            threshold = -_MIN_LOG_ODDS
        return (samples[best],) if log_odds > threshold else samples

    def _calibrate_markers(self, templates: tuple[_Template, ...]) -> _Calibration:
        """Select markers; then repeat that without each normal sample, and fit that sample."""
        windows, components = self._reference.windows, list(map(self._sum_counts, templates))

        def select_all(background: Ints) -> list[Selection]:
            selections = [select_markers(windows, counts, background) for counts in components]
            pairs = zip(self._groups, selections, strict=True)
            if empty := [group for group, selection in pairs if not len(selection.rows)]:
                raise self._make_no_marker_error(empty)
            return selections

        def fit_null_sample(sample: str) -> MixtureFit:
            counts = self._sum_counts([sample])
            background = self._background - counts
            markers = self._build_markers(components, select_all(background), background)
            return fit_mixture(markers.build_mixture(counts))

        selections = select_all(self._background)
        null_samples = self._normals[:_MAX_NULL_FITS] if len(self._normals) > 1 else ()
        return _Calibration(
            self._build_markers(components, selections, self._background),
            selections,
            list(map_in_threads(fit_null_sample, null_samples, at_once=_MAX_CONCURRENT_FITS)),
        )

    def estimate_fractions(self, sample: str, counts: Ints) -> pd.DataFrame:
        counts = counts * self._is_eligible
        templates = tuple(self._select_template(group, counts) for group in self._groups)
        if templates not in self._calibrations:
            self._calibrations[templates] = self._calibrate_markers(templates)
        markers, selections, null_fits = self._calibrations[templates]
        mixture = markers.build_mixture(counts)
        fit = fit_mixture(mixture)
        errors = np.sqrt(np.diag(fit.covariance))
        null_errors = errors * np.sqrt(
            mixture.compute_information(fit.weights) / mixture.compute_information(0 * fit.weights)
        )
        # A sample that was selected from its group gets a Bonferroni correction for that choice.
        choices = [len(g) / len(t) for g, t in zip(self._groups.values(), templates, strict=True)]
        bias, null_half_widths = _summarize_null_fits(null_fits, null_errors, np.array(choices))
        fractions = np.clip((fit.unconstrained - bias) / (1 - bias), 0, 1)
        fractions /= max(1, fractions.sum())
        # The correction for marker selection is about as uncertain as it is large.
        scale_sd = np.hypot(_SCALE_SD, [1 - selection.shrinkage for selection in selections])
        half_widths = np.hypot(
            np.maximum(Z_95 * errors, null_half_widths), Z_95 * scale_sd * fractions
        )
        table = build_fraction_table(
            sample,
            self.components,
            np.append(fractions, max(0, 1 - fractions.sum())),
            np.append(half_widths, np.linalg.norm(half_widths)),
            np.append(DETECTION_FACTOR * null_half_widths, np.nan),
            np.array([*(len(selection.rows) for selection in selections), 0]),
        )
        names = [each[0] if len(each) == 1 else "pooled" for each in (*templates, self._normals)]
        return table.assign(template=names)


def _take_component(mixture: Mixture, index: int) -> Mixture:
    signal, displacement = mixture.signal[:, [index]], mixture.displacement[:, [index]]
    return replace(mixture, signal=signal, displacement=displacement)


def _summarize_null_fits(
    fits: list[MixtureFit], errors: Floats, choice_counts: Floats
) -> tuple[Floats, Floats]:
    """Return the bias at a fraction of 0, and the half-width of its 95% prediction interval.

    `errors`, the model's standard errors at 0, count as one more degree of freedom.
    """
    size = max(1, len(fits))
    estimates = np.array([fit.unconstrained for fit in fits] or [0 * errors])
    mean = estimates.mean(axis=0)
    variance = (((estimates - mean) ** 2).sum(axis=0) + errors**2) / size
    bias = mean * _BIAS_PRIOR_SD**2 / (_BIAS_PRIOR_SD**2 + variance / size)
    half_widths = stdtrit(size, 1 - 0.025 / choice_counts) * np.sqrt(variance * (1 + 1 / size))
    return np.minimum(bias, 0.5), np.maximum(half_widths, Z_95 * errors)


def _select_background_group(groups: dict[str, _Template], requested: str | None) -> str:
    if len(groups) < 2:
        raise InputError(
            f"the reference has usable samples only in group {format_items(groups)}; it needs at "
            "least two groups, such as Tumor and Normal"
        )
    if requested is None:
        selected = max(groups, key=lambda group: (is_control(group), len(groups[group])))
        log.info("The background group is '%s'", selected)
        return selected
    if requested not in groups:
        raise OptionError(f"`background_group` '{requested}' is not among {format_items(groups)}")
    return requested
