"""Probe classes, the correction of type II probes, and the collapse of replicate probes."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import expit, logit

from methquant.core.errors import InputError
from methquant.core.typing import Bools, Floats
from methquant.oxbs.arrays.paired_arrays import PairedArrays

_SUFFIX = re.compile(r"_[TB][CO][12]\d+$")  # EPICv2: strands, probe type and replicate number.
_MAX_PAIR_DISTANCE, _MIN_PROBE_PAIRS = 25, 50
_BETA_MARGIN = 1e-3


def find_snp_probes(probes: Sequence[str]) -> Bools:
    return np.array([probe.startswith("rs") for probe in probes], bool)


def find_cytosine_probes(probes: Sequence[str]) -> Bools:
    """Find the probes that are not for SNPs (`rs`), somatic variants (`nv`) or controls (`ctl`)."""
    return np.array([not probe.startswith(("rs", "nv", "ctl")) for probe in probes], bool)


def remove_suffix(probe: str) -> str:
    """Return the ID that an EPICv2 probe shares with its replicates."""
    return _SUFFIX.sub("", probe)


def correct_probe_types(arrays: PairedArrays, is_type_one: Bools) -> None:
    """Map type II beta values to the scale of type I, in place.

    As in regression on correlated probes (RCP), neighbouring probes of the two types are taken
    to have the same level. The mapping is linear in logits, and matches their mean and standard
    deviation. It is fitted to both arrays of a pair together, so equal beta values stay equal and
    it creates no 5hmC.
    """
    assert arrays.sites is not None
    distances = np.diff(arrays.sites.encode_positions(arrays.sites.start))
    left = np.flatnonzero((distances <= _MAX_PAIR_DISTANCE) & np.diff(is_type_one))
    neighbours = np.where(is_type_one[left], [left, left + 1], [left + 1, left])
    for column, sample in enumerate(arrays.samples):
        betas = arrays.bs_beta[:, column], arrays.oxbs_beta[:, column]
        logits = _compute_logits(np.hstack([beta[neighbours] for beta in betas]))
        type_one, type_two = logits = logits[:, np.isfinite(logits).all(axis=0)]
        if logits.shape[1] < 2 * _MIN_PROBE_PAIRS or not type_two.std():
            raise InputError(
                f"'{sample}' has {logits.shape[1] // 2} pairs of type I and II probes within "
                f"{_MAX_PAIR_DISTANCE} bases, and `probe_type_correction` needs "
                f"{_MIN_PROBE_PAIRS}; give all probes, or leave it out"
            )
        for beta in betas:
            z = (_compute_logits(beta[~is_type_one]) - type_two.mean()) / type_two.std()
            beta[~is_type_one] = expit(type_one.mean() + z * type_one.std())


def _compute_logits(beta: Floats) -> Floats:
    return np.asarray(logit(beta.clip(_BETA_MARGIN, 1 - _BETA_MARGIN)))


def collapse_replicate_probes(arrays: PairedArrays) -> PairedArrays:
    """Return one row per ID without suffix, at its first probe's position.

    It is the mean of the replicates that both arrays of a pair detect.
    """
    index: dict[str, int] = {}
    groups = np.array([index.setdefault(remove_suffix(p), len(index)) for p in arrays.probes])
    matrices: dict[str, Any] = {
        name: np.empty((len(index), len(arrays.samples)), np.float32, order="F")
        for name in arrays.matrices
    }
    for column in range(len(arrays.samples)):
        is_paired = ~np.isnan(arrays.bs_beta[:, column] + arrays.oxbs_beta[:, column])
        counts = np.bincount(groups, is_paired)
        for name, matrix in arrays.matrices.items():
            sums = np.bincount(groups, np.where(is_paired, matrix[:, column], 0))
            matrices[name][:, column] = sums / np.where(counts > 0, counts, np.nan)
    first_rows = np.unique(groups, return_index=True)[1]
    sites = None if arrays.sites is None else arrays.sites[first_rows]
    return replace(arrays, probes=list(index), sites=sites, **matrices)
