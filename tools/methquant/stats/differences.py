"""The result of one comparison, in either analysis."""

from dataclasses import dataclass

import pandas as pd

from methquant.core.intervals import Intervals
from methquant.core.typing import Floats
from methquant.stats.design import Contrast


@dataclass(frozen=True)
class Differences:
    """`columns` holds a value for each of the tested `loci`; `regions` has a row for each call."""

    contrast: Contrast
    loci: Intervals
    columns: dict[str, Floats]
    regions: pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        """The tested loci: `chrom start end`, then `columns`."""
        return self.loci.to_frame().assign(**self.columns)
