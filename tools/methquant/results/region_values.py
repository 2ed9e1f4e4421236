"""The values of each sample in the called regions of a comparison."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from methquant.core.intervals import Intervals
from methquant.core.parallel import map_in_threads
from methquant.core.typing import Floats
from methquant.results.columns import ResultColumn, iter_interval_chunks
from methquant.stats.region_sums import RegionSums


def read_region_values(columns: Sequence[ResultColumn], regions: pd.DataFrame) -> Floats:
    """Return the values of `columns`, which share a file, with shape (columns, regions).

    A value that the table of `regions` holds is taken from it; any other is pooled.
    """
    names, file = [column.format_name() for column in columns], columns[0].file
    if set(names) <= set(regions.columns) - {"delta_beta"}:
        return regions[names].to_numpy(float).T
    if "chrom" not in regions:
        probe_index = pd.Index(file.read_column("probe")).get_indexer(pd.Index(regions["probe"]))
        return np.array([column.read(slice(None))[probe_index] for column in columns])
    sums = RegionSums(Intervals.from_frame(regions), iter_interval_chunks(file))
    return np.array(list(map_in_threads(lambda column: column.pool(sums), columns)))
