"""Paired bisulfite and oxidative bisulfite arrays."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from methquant.core.errors import InputError
from methquant.core.intervals import Intervals
from methquant.core.parallel import map_in_threads
from methquant.core.typing import Floats, Ints

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

# Xu et al. 2016 take N = M + U + 100, after Illumina's definition of beta.
INTENSITY_OFFSET = 100
TREATMENTS = ("bs", "oxbs")


class ArrayValues(NamedTuple):
    """Each probe's beta value and total intensity, and the array's conversion control."""

    beta: Floats
    total: Floats | None = None
    conversion: float = np.nan


@dataclass(frozen=True, eq=False)
class Array:
    """One array, whose values are read on request."""

    name: str
    source: Path
    probes: list[str]
    read_values: Callable[[], ArrayValues]
    aliases: tuple[str, ...] = ()


type ArrayPairs = Mapping[str, tuple[Array, Array]]


@dataclass(frozen=True, eq=False)
class PairedArrays:
    """Matrices of probes × samples, NaN where missing: beta values, and total intensities.

    Both totals are there, or neither. `sites` has a row for each probe; they are sorted, and
    replicate probes share one. `qc_metrics` holds each sample's array columns of `summary.tsv`,
    and `excluded_samples` the arrays that the sample sheet left out.
    """

    probes: Sequence[str]
    samples: Sequence[str]
    bs_beta: Floats
    oxbs_beta: Floats
    bs_total: Floats | None = None
    oxbs_total: Floats | None = None
    sites: Intervals | None = None
    qc_metrics: Mapping[str, dict[str, Any]] = field(default_factory=dict)
    excluded_samples: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.probes)

    @property
    def matrices(self) -> dict[str, Floats]:
        """The matrices that are there, by attribute name."""
        names = ("bs_beta", "oxbs_beta", "bs_total", "oxbs_total")
        return {name: matrix for name in names if (matrix := getattr(self, name)) is not None}

    def frames(self) -> dict[str, pd.DataFrame]:
        """Return the matrices with their labels, by name: `estimate(**arrays.frames())`."""
        import pandas as pd

        probes = pd.Index(self.probes, name="probe")
        return {
            name: pd.DataFrame(matrix, probes, list(self.samples))
            for name, matrix in self.matrices.items()
        }

    def __getitem__(self, rows: Ints | slice) -> PairedArrays:
        probes = self.probes
        selected = probes[rows] if isinstance(rows, slice) else [probes[i] for i in rows.tolist()]
        matrices: dict[str, Any] = {name: matrix[rows] for name, matrix in self.matrices.items()}
        sites = None if self.sites is None else self.sites[rows]
        return replace(self, probes=selected, sites=sites, **matrices)


def compute_beta_and_total(methylated: Floats, unmethylated: Floats) -> ArrayValues:
    total = methylated + unmethylated + INTENSITY_OFFSET
    return ArrayValues(methylated / total, total)


def find_probe_rows(requested: Sequence[str], present: Sequence[str]) -> Ints:
    """Return the index in `present` of each requested probe, or -1."""
    if requested == present:
        return np.arange(len(requested))
    index = {probe: row for row, probe in enumerate(present)}
    return np.array([index.get(probe, -1) for probe in requested], np.intp)


def find_shared_probes(pairs: ArrayPairs) -> list[str]:
    """Return the probes that every array has, in the order of the first."""
    first, *others = {id(a.probes): a for pair in pairs.values() for a in pair}.values()
    probes = first.probes
    for other in others:
        if other.probes != probes:
            present = set(other.probes)
            shared = [probe for probe in probes if probe in present]
            both = f"{first.source} and {other.source}"
            if not shared:
                raise InputError(f"{both} share no probe; give arrays of one type")
            if count := len(probes) + len(present) - 2 * len(shared):
                log.warning(
                    "%s probes are in only one of %s; they are left out", f"{count:,}", both
                )
            probes = shared
    return probes


def stack_array_pairs(pairs: ArrayPairs, shared_probes: list[str], rows: Ints) -> PairedArrays:
    """Read each sample's BS and oxBS array, at `rows` of `shared_probes`."""
    arrays = [pair[treatment] for treatment in (0, 1) for pair in pairs.values()]
    probe_lists = {id(array.probes): array.probes for array in arrays}
    indices = {key: find_probe_rows(shared_probes, p)[rows] for key, p in probe_lists.items()}
    betas, totals = np.empty((2, len(arrays), len(rows)), np.float32)

    def fill_row(index: int) -> tuple[bool, float]:
        array = arrays[index]
        beta, total, conversion = array.read_values()
        betas[index] = beta[indices[id(array.probes)]]
        if total is not None:
            totals[index] = total[indices[id(array.probes)]]
        if np.isnan(betas[index]).all():
            log.warning("%s: '%s' has no detected probe", array.source, array.name)
        return total is not None, conversion

    has_totals, conversions = zip(*map_in_threads(fill_row, range(len(arrays))), strict=True)
    names = [f"{treatment}_conversion_control" for treatment in TREATMENTS]
    metrics = {
        sample: dict(zip(names, conversions[column :: len(pairs)], strict=True))
        for column, sample in enumerate(pairs)
    }
    matrices: list[Any] = [*np.split(betas, 2), *(np.split(totals, 2) if all(has_totals) else ())]
    probes = [shared_probes[row] for row in rows.tolist()]
    return replace(PairedArrays(probes, list(pairs), *(m.T for m in matrices)), qc_metrics=metrics)
