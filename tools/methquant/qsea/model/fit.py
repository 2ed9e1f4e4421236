"""The maximum a posteriori fit of one sample's level model."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from methquant.core.errors import InputError
from methquant.core.typing import Floats
from methquant.qsea.model.histogram import WindowHistogram
from methquant.qsea.model.likelihood import (
    compute_signal_derivatives,
    evaluate_known_windows,
    evaluate_unknown_windows,
)
from methquant.qsea.model.parameters import LevelModel
from methquant.qsea.model.prior import ISLAND_CONTEXT_DENSITY

type _Hyperprior = dict[str, tuple[float, float]]  # The mean and SD of each parameter.
type _Term = Callable[[LevelModel], tuple[float, Floats]]  # A log-likelihood and its gradient.

# Background and height are relative to the sample's mean count. The SDs span the fits to the
# MeDIP-seq and MBD-seq data of docs/performance.md, and normal against cancerous colon.
HYPERPRIOR: _Hyperprior = {
    "log_background": (np.log(0.15), 3),
    "log_height": (np.log(5), 3),
    "log_half_density": (np.log(6), 1),
    "log_hill": (np.log(2), 0.5),
    "log_dispersion": (np.log(0.2), 1),
    "log_island_density": (np.log(ISLAND_CONTEXT_DENSITY), 0.4),
    "unmethylated_logit": (-4, 1),
    "island_logit": (2.5, 0.5),
    "partial_logit": (0.4, 0.5),
    "tilt": (0, 0),
}
# Sparsely methylated genomes, such as those of insects.
_SPARSE_HYPERPRIOR: _Hyperprior = {
    "unmethylated_logit": (3, 1.5),
    "log_height": (np.log(30), 3),
    "log_half_density": (np.log(6), 0.5),  # Or a low half density would mimic the other type.
}
# The prior probability of each type of methylome, and how its hyperprior differs.
METHYLOME_TYPES: tuple[tuple[float, _Hyperprior], ...] = ((0.999, {}), (0.001, _SPARSE_HYPERPRIOR))
# The mean of the methylated windows has a relative SD of 0.02 among the six colons; rounded up.
BLIND_SCALE_SD = 0.03
ANCHOR_DENSITY = 6.0

_CALIBRATED_TILT_SD = 1.0  # Two SDs take the methylated component from 0.83 to about 0.4.
_CONTROL_SHAPE_SD = 0.15  # Between an SssI control and another library of the same protocol.
_MAX_STEP = 0.2  # The optimiser's unit in each parameter, unless the SD is smaller.
_MAX_ITERATIONS = 500
_GRADIENT_TOLERANCE, _MAX_GRADIENT = 1e-4, 1e-2  # Requested, and accepted after rounding errors.


class SignalAnchor(NamedTuple):
    """The count above background at full methylation and `ANCHOR_DENSITY`, with its log SD."""

    signal: float
    log_sd: float


def _evaluate_anchor(model: LevelModel, anchor: SignalAnchor) -> tuple[float, Floats]:
    density, level = np.array(ANCHOR_DENSITY), np.array(1.0)
    score = float(np.log(model.compute_signal(density, level) / anchor.signal)) / anchor.log_sd
    derivatives = compute_signal_derivatives(model, density, level)
    return -(score**2) / 2, np.r_[0, -score / anchor.log_sd * derivatives, np.zeros(6)]


def _maximize_posterior(
    terms: Sequence[_Term], hyperprior: _Hyperprior, mean_count: float
) -> tuple[Floats, float]:
    """The parameters and the log posterior at the mode. A parameter with an SD of 0 is fixed."""
    means, sds = np.transpose(list(hyperprior.values()))
    means[:2] += np.log(mean_count + 1e-6)
    steps = np.minimum(sds, _MAX_STEP)
    precision = (_MAX_STEP / np.maximum(sds, _MAX_STEP)) ** 2

    def evaluate_objective(point: Floats) -> tuple[float, Floats]:
        model = LevelModel(*(means + steps * point))
        values, gradients = zip(*(term(model) for term in terms), strict=True)
        return precision @ point**2 / 2 - sum(values), precision * point - steps * sum(gradients)

    options = {"gtol": _GRADIENT_TOLERANCE, "maxiter": _MAX_ITERATIONS}
    result = minimize(evaluate_objective, 0 * means, jac=True, method="BFGS", options=options)
    if not (gradient := np.abs(result.jac).max()) < _MAX_GRADIENT:
        raise InputError(
            f"the level model did not converge (gradient {gradient:.3g} after {result.nit} "
            "iterations); check that the counts are of an enriched library, or give `published`"
        )
    return means + steps * result.x, -result.fun


def fit_level_model(
    windows: WindowHistogram,
    *,
    known: WindowHistogram | None = None,
    anchor: SignalAnchor | None = None,
    control: LevelModel | None = None,
) -> LevelModel:
    """Fit each type of methylome, and average the parameters by the types' posterior weights.

    `known` windows or an `anchor` determine the absolute scale; without either it is the prior's.
    An SssI `control` gives the shape of the capture curve.
    """
    terms: list[_Term] = [partial(evaluate_unknown_windows, histogram=windows)]
    hyperprior, scale_sd = dict(HYPERPRIOR), BLIND_SCALE_SD
    if known:
        terms.append(partial(evaluate_known_windows, histogram=known))
    if anchor:
        terms.append(partial(_evaluate_anchor, anchor=anchor))
    if known or anchor:
        hyperprior["tilt"] = (0, _CALIBRATED_TILT_SD)
    if control:
        hyperprior["log_half_density"] = (control.log_half_density, _CONTROL_SHAPE_SD)
        hyperprior["log_hill"] = (control.log_hill, _CONTROL_SHAPE_SD)

    modes, log_weights = [], []
    for probability, overrides in METHYLOME_TYPES:
        mode, value = _maximize_posterior(terms, hyperprior | overrides, windows.mean_count)
        modes.append(mode)
        log_weights.append(value + np.log(probability))
    model = LevelModel(*(softmax(log_weights) @ np.array(modes)).tolist())

    if known:  # The relative standard error of the known windows' mean count.
        scale_sd = ((model.dispersion + 1 / (known.mean_count + 1)) / known.window_count) ** 0.5
    elif anchor:
        scale_sd = float(np.hypot(scale_sd, anchor.log_sd))
    return model._replace(scale_sd=scale_sd)


def fit_control_model(known: WindowHistogram) -> LevelModel:
    """The capture parameters of a library whose levels are all known; the rest are not fitted."""
    term = partial(evaluate_known_windows, histogram=known)
    return LevelModel(*_maximize_posterior([term], HYPERPRIOR, known.mean_count)[0].tolist())
