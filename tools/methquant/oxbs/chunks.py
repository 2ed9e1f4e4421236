"""Rows of a whole study, the unit in which it passes through every stage."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from methquant.core.intervals import Intervals
from methquant.core.typing import Bools
from methquant.oxbs.arrays.paired_arrays import PairedArrays
from methquant.oxbs.chemistry import Chemistry, SampleRates
from methquant.oxbs.signal import AssaySignal


class Sample(NamedTuple):
    """`libraries` are the sample's rows in a `Chunk`, in the order of `chemistry.assays`."""

    name: str
    chemistry: Chemistry
    libraries: slice


def assign_library_rows(chemistries: Mapping[str, Chemistry]) -> list[Sample]:
    """Return the samples, with their libraries in consecutive rows."""
    bounds = pairwise(accumulate((len(c.assays) for c in chemistries.values()), initial=0))
    return [
        Sample(name, chemistry, slice(*rows))
        for (name, chemistry), rows in zip(chemistries.items(), bounds, strict=True)
    ]


@dataclass(frozen=True)
class Chunk:
    """Libraries × rows of calls; for arrays, of intensities. A row is a site, probe or region.

    `labels` holds the columns that describe rows beside their coordinates: `probe`, a region's
    `name` and number of `sites`, and `control`. Pooled calls are effective counts, which need not
    be integers; `raw_counts` then has the plain sums, as (unconverted, total) × libraries × rows.
    """

    loci: Intervals | None
    unconverted: NDArray[Any]
    total: NDArray[Any]
    labels: dict[str, NDArray[Any]] = field(default_factory=dict)
    raw_counts: NDArray[np.int64] | None = None

    @classmethod
    def from_arrays(cls, arrays: PairedArrays, columns: Sequence[int]) -> Chunk:
        """Select the samples in `columns`. Without intensities, every total is 1."""

        def interleave_pairs(bs: Any, oxbs: Any) -> NDArray[Any]:
            pairs = np.stack([bs.T[list(columns)], oxbs.T[list(columns)]], 1, dtype=np.float64)
            return pairs.reshape(2 * len(columns), len(arrays))

        beta = interleave_pairs(arrays.bs_beta, arrays.oxbs_beta)
        total = np.ones_like(beta)
        if arrays.bs_total is not None:
            total = interleave_pairs(arrays.bs_total, arrays.oxbs_total)
        return cls(arrays.sites, beta * total, total, {"probe": np.array(arrays.probes, object)})

    @classmethod
    def from_chunks(cls, chunks: Sequence[Chunk]) -> Chunk:
        """Concatenate the rows of at least one chunk, without `raw_counts`."""
        loci = [chunk.loci for chunk in chunks if chunk.loci is not None]
        return cls(
            concatenate_intervals(loci) if loci else None,
            np.hstack([chunk.unconverted for chunk in chunks]),
            np.hstack([chunk.total for chunk in chunks]),
            {name: np.concatenate([c.labels[name] for c in chunks]) for name in chunks[0].labels},
        )

    def __len__(self) -> int:
        return int(self.total.shape[1])

    def __getitem__(self, rows: Any) -> Chunk:
        return Chunk(
            None if self.loci is None else self.loci[rows],
            self.unconverted[:, rows],
            self.total[:, rows],
            {name: values[rows] for name, values in self.labels.items()},
            None if self.raw_counts is None else self.raw_counts[:, :, rows],
        )

    @property
    def is_control(self) -> Bools:
        return self.labels.get("control", np.zeros(len(self), bool))

    def drop_controls(self) -> Chunk:
        return self[~self.is_control] if self.is_control.any() else self

    def get_signal(self, sample: Sample) -> AssaySignal:
        rows = sample.libraries
        return AssaySignal.from_counts(self.unconverted[rows], self.total[rows])


class ChunkedStudy(Protocol):
    """The libraries or arrays of a study. Iterate, any number of times, for its chunks.

    By sample: `assays` names the rows of each chunk, `sources` the files behind them, and
    `import_metrics` holds the QC metrics that were measured on import.
    """

    is_array: bool
    has_totals: bool
    contigs: tuple[str, ...]
    assays: dict[str, tuple[str, ...]]
    sources: dict[str, str]
    import_metrics: dict[str, dict[str, Any]]

    def __iter__(self) -> Iterator[Chunk]: ...

    def measure_rates(self, control_purity: float) -> Mapping[str, SampleRates]:
        """Return each sample's rates at the controls; empty without controls."""


def concatenate_intervals(parts: Sequence[Intervals]) -> Intervals:
    """Concatenate at least one set of intervals on the same contigs."""
    columns = zip(*((part.contig, part.start, part.end) for part in parts), strict=True)
    return Intervals(parts[0].contigs, *map(np.concatenate, columns))
