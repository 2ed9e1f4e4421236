"""Enrichment profiles: the output of `qsea calibrate`, and an input of levels and tests."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from methquant.core.typing import Bools, Floats, Ints
from methquant.qsea.model.parameters import LevelModel
from methquant.qsea.model.sigmoid import evaluate_sigmoid
from methquant.qsea.study import Study

BIN_COLUMNS = ("sample", "density", "windows", "signal")


@dataclass(frozen=True)
class Profiles:
    """How many reads a fully methylated window yields in each sample, by CpG density.

    `parameters` (samples × 3) holds a, b and c of the published curve, NaN for a sample that has
    no profile. `bins` holds the points behind the curves: `sample`, `density`, `windows`, and
    `signal` on the scale of `evaluate_curve`. `calibration` is blind, bisulfite, reference, sssi,
    spikes, or none for ChIP-seq; `control` names the SssI sample, which belongs in no test.
    `models` holds each sample's level model. It is empty if `published` is set, and after reading
    a format 1 file.
    """

    samples: tuple[str, ...]
    parameters: Floats
    bins: pd.DataFrame
    calibration: str
    published: bool
    control: str | None = None
    models: Mapping[str, LevelModel] = field(default_factory=dict)

    @property
    def usable(self) -> Bools:
        """False for each sample without a profile: it gets no levels."""
        return np.asarray(np.isfinite(self.parameters).all(axis=1))

    def evaluate_curve(self, density: Floats, sample: int | slice = slice(None)) -> Floats:
        """cf of the paper (densities × samples, or densities for one sample), in rpkm.

        In the paper, a window's expected count is `exposure * (offset + curve * level)`.
        """
        parameters = self.parameters[sample].T
        # With densities on the last axis, NumPy's inner loops are long.
        a, b, c = parameters[:, :, None] if isinstance(sample, slice) else parameters
        return evaluate_sigmoid(np.asarray(density, float), a, b, c).T

    def predict_counts(
        self, study: Study, rows: slice | Ints, sample: int, levels: Floats | float
    ) -> Floats:
        """The expected counts of `rows`, with background. `levels` broadcasts against `rows`."""
        density = study.density[rows]
        if model := self.models.get(self.samples[sample]):
            mean = model.background + model.compute_signal(np.nan_to_num(density), levels)
            return np.where(np.isnan(density), np.nan, study.compute_dosage(rows, sample) * mean)
        rpkm = study.offsets[sample] + self.evaluate_curve(density, sample) * levels
        return np.asarray(study.compute_exposure(rows, sample) * rpkm)
