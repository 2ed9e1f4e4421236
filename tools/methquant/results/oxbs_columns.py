"""The values of a 5hmC study. Regions and groups are pooled before the levels are constrained."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from methquant.core.errors import OptionError
from methquant.core.typing import Floats
from methquant.io.stage_files.levels import LevelsFile
from methquant.oxbs.estimation.estimate import build_level_columns
from methquant.oxbs.estimation.pooling import Regions, constrain_group_levels, pool_regions
from methquant.oxbs.signal import AssaySignal, estimate_unconstrained
from methquant.results.columns import ResultColumn, compute_finite_mean
from methquant.settings.assays import MARKS
from methquant.settings.oxbs import Method
from methquant.stats.region_sums import RegionSums


def build_mark_column(file: LevelsFile, value: str, sample: str) -> ResultColumn:
    def pool_values(regions: RegionSums) -> Floats:
        signal, chemistry = _pool_sample(file, sample, regions), file.chemistry[sample]
        columns = build_level_columns(
            signal, chemistry, _get_method(file), with_intervals=value not in MARKS
        )
        return columns[value]

    return ResultColumn(
        sample, value, file, partial(file.read_column, f"{sample}_{value}"), pool_values
    )


def build_group_mark_column(
    file: LevelsFile, value: str, group: str, samples: Sequence[str]
) -> ResultColumn:
    """Return the mean of the samples' unconstrained levels, constrained once."""
    if value not in MARKS:
        raise OptionError(f"a group has no {value}; leave out `group_means`, or that `value`")

    def compute_mean(get_signal: Callable[[str], AssaySignal]) -> Floats:
        unconstrained = (estimate_unconstrained(get_signal(s), file.chemistry[s]) for s in samples)
        levels = compute_finite_mean(unconstrained)
        if _get_method(file) != "subtract":
            levels = constrain_group_levels(levels)
        return np.asarray(levels[MARKS.index(value)])

    return ResultColumn(
        group,
        value,
        file,
        lambda rows: compute_mean(
            lambda s: file.read_chunk(rows, [s]).get_signal(file.get_layout([s])[0])
        ),
        lambda regions: compute_mean(lambda s: _pool_sample(file, s, regions)),
    )


def _get_method(file: LevelsFile) -> Method:
    """The OxyBS likelihood needs a probe's own intensities, which pooling does not keep."""
    return "subtract" if file.metadata["parameters"]["method"] == "subtract" else "mle"


def _pool_sample(file: LevelsFile, sample: str, regions: RegionSums) -> AssaySignal:
    (layout,) = layouts = file.get_layout([sample])
    sums = np.zeros((2, len(layout.chemistry.assays), len(regions.intervals)))
    chunks = (file.read_chunk(rows, [sample]) for rows in regions.rows)
    if regions.rows:
        pooled = pool_regions(chunks, layouts, Regions(regions.intervals), is_array=file.is_array)
        parts = [(chunk.unconverted, chunk.total) for chunk in pooled]
        sums[:, :, regions.intervals.get_sort_order()] = np.concatenate(parts, axis=2)
    return AssaySignal.from_counts(*sums)
