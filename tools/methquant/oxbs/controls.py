"""Control cytosines of known state, and the rates that they show."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from methquant.core.errors import InputError
from methquant.core.intervals import Intervals
from methquant.core.typing import Ints
from methquant.oxbs.chemistry import STATES
from methquant.oxbs.sequencing.calls import Calls

if TYPE_CHECKING:
    import pandas as pd

NO_CONTROL = -1

_SPELLINGS = (
    ("c", "unmodified", "unmethylated"),
    ("5mc", "mc", "methylated"),
    ("5hmc", "hmc", "hydroxymethylated"),
)
_STATE_INDICES = {name: state for state, names in enumerate(_SPELLINGS) for name in names}


def parse_states(names: Iterable[str]) -> Ints:
    """Return indices into `STATES`, or `NO_CONTROL` for a name that is none."""
    return np.array(
        [_STATE_INDICES.get(name.lower().replace("-", ""), NO_CONTROL) for name in names]
    )


@dataclass(frozen=True)
class Controls:
    """Single cytosines or whole contigs. `state` indexes `STATES`: C, 5mC, 5hmC."""

    spans: Intervals
    state: Ints
    ignored: Intervals | None = None  # 5fC and 5caC, whose calls the import drops.

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> Controls:
        """From the columns `chrom start end state`, where a state is C, 5mC or 5hmC."""
        if ((state := parse_states(map(str, frame["state"]))) == NO_CONTROL).any():
            raise InputError("the state of a control must be C, 5mC or 5hmC")
        return cls(Intervals.from_frame(frame), state)

    def __getitem__(self, rows: NDArray[np.bool_]) -> Controls:
        return Controls(self.spans[rows], self.state[rows])

    def reindex_contigs(self, contigs: tuple[str, ...]) -> Controls:
        reindexed = Controls(self.spans.reindex_contigs(contigs), self.state)
        return reindexed[reindexed.spans.contig >= 0]

    def get_states(self, sites: Intervals) -> NDArray[np.int8]:
        """Return each site's state, or `NO_CONTROL`."""
        reindexed = (
            self if self.spans.contigs is sites.contigs else self.reindex_contigs(sites.contigs)
        )
        states = np.full(len(sites), NO_CONTROL, np.int8)
        candidates = np.flatnonzero(np.isin(sites.contig, reindexed.spans.contig))
        for state in range(len(STATES) if len(candidates) else 0):
            first, stop = (
                reindexed.spans[reindexed.state == state]
                .merge_overlaps()
                .find_overlaps(sites[candidates])
            )
            states[candidates[stop > first]] = state
        return states

    def count_calls(self, calls: Calls) -> Ints:
        """Return (unconverted, all calls) × states, summed over one library's control sites.

        A long control such as pUC19 is modified at its CpGs alone. Where the calls tell those from
        other cytosines, only they count.
        """
        sites, is_long = calls.sites, self.spans.end - self.spans.start > 2
        states, is_cpg = self.get_states(sites), sites.end - sites.start == 2
        in_long_modified = self[is_long].get_states(sites) > 0
        if (in_long_modified & is_cpg).any():
            states[in_long_modified & ~is_cpg] = NO_CONTROL
        return np.array(
            [
                [counts[states == state].sum(dtype=np.int64) for state in range(len(STATES))]
                for counts in (calls.methylated, calls.total)
            ]
        )
