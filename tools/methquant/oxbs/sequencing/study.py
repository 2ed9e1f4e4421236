"""The libraries of a sequenced study: their chunks, and their rates at the controls."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from methquant.core.errors import InputError, format_items
from methquant.core.typing import Ints
from methquant.oxbs.chemistry import STATES, RateEstimate
from methquant.oxbs.chunks import Chunk
from methquant.oxbs.controls import NO_CONTROL, Controls
from methquant.oxbs.sequencing.calls import Calls
from methquant.oxbs.sequencing.join import CallJoin, CallSource
from methquant.settings.assays import NANOPORE_CHANNELS, describe_invalid_combination

# By sample and channel: (unconverted, all calls) × states.
type ControlCounts = dict[str, dict[str, Ints]]


class SequencedStudy:
    """A `ChunkedStudy` of `libraries`, by sample and then by assay in the order of `ASSAYS`.

    `control_counts` is the result of `count_control_calls` for `controls`.
    """

    is_array, has_totals = False, True

    def __init__(
        self,
        libraries: Mapping[str, Mapping[str, CallSource]],
        controls: Controls | None = None,
        control_counts: ControlCounts | None = None,
    ) -> None:
        self.sources = {sample: list_source_files(files) for sample, files in libraries.items()}
        self.import_metrics: dict[str, dict[str, Any]] = {}
        self.assays: dict[str, tuple[str, ...]] = {}
        columns: list[CallSource] = []
        pairs = []
        for sample, files in libraries.items():
            if problem := describe_invalid_combination(files):
                raise InputError(f"{self.sources[sample]}: in '{sample}', {problem}")
            pairs += [(len(columns), len(columns) + other) for other in range(1, len(files))]
            channels = _split_channels(files)
            self.assays[sample] = tuple(channels)
            columns += channels.values()
        self._join = CallJoin(columns, pairs)
        self.contigs = self._join.contigs
        self._controls = controls and controls.reindex_contigs(self.contigs)
        self._control_counts = control_counts or {}

    def __iter__(self) -> Iterator[Chunk]:
        for joined in self._join:
            chunk = Chunk(joined.sites, joined.methylated.T, joined.total.T)
            if self._controls is not None:
                chunk.labels["control"] = self._controls.get_states(joined.sites) != NO_CONTROL
            yield chunk

    def measure_rates(self, control_purity: float) -> dict[str, dict[str, RateEstimate]]:
        return estimate_control_rates(self._control_counts, control_purity)


def list_source_files(libraries: Mapping[str, CallSource]) -> str:
    """Return the user's files behind a sample, for messages."""
    return " and ".join(library.name for library in libraries.values())


def count_control_calls(
    libraries: Mapping[str, Mapping[str, CallSource]], controls: Controls
) -> ControlCounts:
    """Count each channel's calls at `controls`. `libraries` need hold no other sites."""

    def count_channel(source: CallSource) -> Ints:
        parts = [calls[controls.get_states(calls.sites) != NO_CONTROL] for calls in source.chunks()]
        if not parts:
            return np.zeros((2, len(STATES)), np.int64)
        return controls.count_calls(Calls.concatenate(parts))

    counts = {
        sample: {name: count_channel(source) for name, source in _split_channels(files).items()}
        for sample, files in libraries.items()
    }
    if not any(table.any() for channels in counts.values() for table in channels.values()):
        raise InputError(
            f"no library has a call at these controls, on {format_items(controls.spans.contigs)}; "
            "align to a reference that holds them, and check their positions"
        )
    return counts


def estimate_control_rates(
    counts: ControlCounts, control_purity: float
) -> dict[str, dict[str, RateEstimate]]:
    """Return the rates of each sample's channels, with their standard errors."""
    return {
        sample: {
            name: RateEstimate.from_controls(table[0], table[1], control_purity)
            for name, table in channels.items()
        }
        for sample, channels in counts.items()
    }


@dataclass(frozen=True)
class _MarkCalls:
    """The calls of one mark, out of all calls, in a library that tells the marks apart."""

    library: CallSource
    is_5hmc: bool

    @property
    def name(self) -> str:
        return self.library.name

    @property
    def contigs(self) -> tuple[str, ...]:
        return self.library.contigs

    def chunks(self) -> Iterator[Calls]:
        for calls in self.library.chunks():
            if (hmc := calls.hydroxymethylated) is None:
                raise InputError(f"{self.name} has no 5hmC calls; import it with --assay nanopore")
            counted = hmc if self.is_5hmc else calls.methylated - hmc
            yield Calls(calls.sites, counted, calls.total, calls.strand, calls.name)


def _split_channels(libraries: Mapping[str, CallSource]) -> dict[str, CallSource]:
    channels = {assay: library for assay, library in libraries.items() if assay != "nanopore"}
    if "nanopore" in libraries:
        for name, is_5hmc in zip(NANOPORE_CHANNELS, (False, True), strict=True):
            channels[name] = _MarkCalls(libraries["nanopore"], is_5hmc)
    return channels
