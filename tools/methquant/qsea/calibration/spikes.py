"""Spike-in controls measure each library's enrichment, and so put samples on a common scale."""

import logging
from collections.abc import Mapping

import numpy as np
import pandas as pd

from methquant.core.errors import InputError, format_items
from methquant.qsea.model.fit import ANCHOR_DENSITY, SignalAnchor
from methquant.qsea.model.parameters import LevelModel
from methquant.qsea.study import Study

log = logging.getLogger(__name__)

_COLUMNS = ["spike_methylated", "spike_unmethylated"]
_MIN_LOG_SD = 0.05  # An assumed floor for the error of the spike-in ratio, beyond counting noise.


def compute_spike_anchors(
    study: Study, blind_models: Mapping[str, LevelModel], spike_factor: float | None
) -> dict[str, SignalAnchor]:
    """Each sample's signal at full methylation: background × spike-in enrichment × `spike_factor`.

    The factor is a constant of the protocol: it covers the CpG content and the amounts of the
    controls. If it is None, it is set so that the most methylated group keeps its blind scale.
    """
    samples = list(blind_models)
    counts = study.libraries.reindex(index=samples, columns=_COLUMNS).astype(float)
    methylated, unmethylated = counts.to_numpy().T + 0.5
    if (is_invalid := ~(methylated > unmethylated)).any():
        raise InputError(
            f"{format_items(counts.index[is_invalid])} must have more methylated than unmethylated "
            "spike-in fragments; align to a reference with both controls, or give `calibration` "
            "blind"
        )
    background = np.array([model.background for model in blind_models.values()])
    unscaled = background * (methylated / unmethylated - 1)
    if spike_factor is None:
        density = np.array(ANCHOR_DENSITY)
        blind_signal = [float(model.compute_signal(density, 1)) for model in blind_models.values()]
        log_factors = pd.Series(np.log(blind_signal / unscaled), samples)
        groups = study.libraries["group"].reindex(samples)
        spike_factor = float(np.exp(log_factors.groupby(groups, dropna=False).mean().max()))
        log.info(
            "The spike-in factor is %.4g; give it as --spike-factor to keep this scale",
            spike_factor,
        )
    log_sds = np.sqrt(1 / methylated + 1 / unmethylated + _MIN_LOG_SD**2)
    anchors = map(SignalAnchor, (spike_factor * unscaled).tolist(), log_sds.tolist(), strict=True)
    return dict(zip(samples, anchors, strict=True))
