"""The published enrichment curve, cf(d) = b·(g(d/c − a) − g(−a))/(1 − g(−a)), and its fit."""

import numpy as np

from methquant.core.typing import Floats

A_RANGE = (-1.0, 10.0)
C_RANGE = (1.0, 20.0)
_TOLERANCE = 1e-14


def _compute_algebraic_sigmoid(x: Floats) -> Floats:
    return np.asarray(x / np.sqrt(1 + x * x))


def evaluate_sigmoid(density: Floats, a: Floats, b: Floats | float, c: Floats) -> Floats:
    """Reads per unit of exposure that full methylation adds. The arguments broadcast."""
    start = _compute_algebraic_sigmoid(-a)
    return np.asarray((_compute_algebraic_sigmoid(density / c - a) - start) * (b / (1 - start)))


def fit_sigmoid(
    density: Floats, signal: Floats, weight: Floats, b_range: tuple[float, float]
) -> Floats:
    """(a, b, c) of least weighted squares within their bounds.

    The best b has a closed form, which leaves a search in two dimensions: a grid gives the
    starting point of the optimiser.
    """
    from scipy.optimize import least_squares

    low, high = np.transpose([A_RANGE, C_RANGE])

    def compute_residuals(points: Floats) -> tuple[Floats, Floats]:
        shape = evaluate_sigmoid(density, points[:, :1], 1.0, points[:, 1:])
        b = np.clip(shape @ (weight * signal) / (shape**2 @ weight), *b_range)
        return (b[:, None] * shape - signal) * np.sqrt(weight), b

    grid = np.meshgrid(np.linspace(*A_RANGE, 23), np.geomspace(*C_RANGE, 23))
    points = np.reshape(grid, (2, -1)).T
    start = points[np.argmin((compute_residuals(points)[0] ** 2).sum(axis=1))]
    a, c = least_squares(
        lambda point: compute_residuals(point[None])[0][0],
        np.clip(start, low, high),
        bounds=(low, high),
        ftol=_TOLERANCE,
        xtol=_TOLERANCE,
        gtol=None,
    ).x
    return np.array([a, compute_residuals(np.array([[a, c]]))[1][0], c])
