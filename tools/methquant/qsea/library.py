"""One counted library: the result of `qsea count`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from numpy.typing import NDArray

from methquant.core.intervals import Intervals
from methquant.core.typing import Ints

if TYPE_CHECKING:
    import pandas as pd


class CountResult(NamedTuple):
    """The part of a `Library` that is computed differently for reads and for coverage."""

    counts: Ints
    bin_counts: Mapping[str, Ints]
    filter_counts: dict[str, int]
    stats: dict[str, Any]
    curves: dict[str, dict[str, list[Any]]]


@dataclass(frozen=True)
class CoarseBins:
    """Wide bins for copy number. They cover each selected contig, whatever the regions.

    `values` has, for each bin: `fragments`; `cpg_free`, those of them that hold no CpG;
    `usable`, the bases outside gaps and the blacklist; `gc`, the fraction of G and C among those
    (NaN without any); `cpg_free_positions`, the usable bases on which a fragment of this
    library would be centred and hold no CpG, averaged over its fragment sizes; and
    `short_fragments` and `long_fragments`, those of 100 to 150 and of 151 to 220 bases (NaN for
    single-end reads and coverage tracks, and absent from the files of methquant 0.1).
    """

    intervals: Intervals
    values: dict[str, NDArray[Any]]

    def to_frame(self) -> pd.DataFrame:
        """Return `chrom start end` and a column for each of `values`."""
        return self.intervals.to_frame().assign(**self.values)


@dataclass(frozen=True)
class Library:
    """Fragments per window, and the library's QC. docs/reads.md defines every entry.

    `stats` holds scalars, with None for what this input cannot give. `ledger` counts each record
    under one filter reason, so it sums to `stats["records"]`. `curves` holds tables, as columns:
    `fragment_sizes` (`length`, `fragments`), `saturation` and `estimated_saturation`
    (`fragments`, `correlation`) and `cpg_coverage` (`depth`, where 6 is "over 5", and `share`).
    """

    windows: Intervals
    counts: Ints
    bins: CoarseBins
    stats: dict[str, Any]
    ledger: dict[str, int]
    curves: dict[str, dict[str, list[Any]]]

    def to_frame(self) -> pd.DataFrame:
        """Return the columns `chrom start end count`."""
        return self.windows.to_frame().assign(count=self.counts)
