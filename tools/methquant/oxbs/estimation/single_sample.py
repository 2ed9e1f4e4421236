"""One sample's calls, in memory, to its chemistry and its table of levels."""

from collections.abc import Mapping

import pandas as pd

from methquant.core.errors import InputError
from methquant.core.intervals import Intervals
from methquant.oxbs.chemistry import Chemistry
from methquant.oxbs.chunks import Chunk
from methquant.oxbs.controls import Controls
from methquant.oxbs.estimation.cohort import CohortLevels, Columns
from methquant.oxbs.estimation.estimate import collect_assays
from methquant.oxbs.estimation.pooling import Regions
from methquant.oxbs.sequencing.calls import Calls
from methquant.oxbs.sequencing.study import (
    SequencedStudy,
    count_control_calls,
    estimate_control_rates,
)
from methquant.settings.oxbs import EstimateSettings, Method, RateSettings

type CallTable = Calls | pd.DataFrame

_SAMPLE = "sample"


def estimate_calls(
    bs: CallTable | None = None,
    oxbs: CallTable | None = None,
    tab: CallTable | None = None,
    *,
    assays: Mapping[str, CallTable] | None = None,
    controls: Controls | pd.DataFrame | None = None,
    regions: Intervals | pd.DataFrame | None = None,
    window: int | None = None,
    method: Method = "mle",
    conversion: float = 1,
    over_conversion: float = 0,
    oxidation: float = 1,
    control_purity: float = 1,
    allow_swapped: bool = False,
) -> pd.DataFrame:
    """Estimate one sample's levels from its libraries, which are joined by coordinate.

    Parameters
    ----------
    bs, oxbs, tab
        From `io.read_calls`, or frames of `chrom start end methylated total`.
    assays
        The same for any assay by name, such as `{"emseq": ..., "ace": ...}`.
    controls
        Control cytosines, whose rates correct the levels.
    regions
        Regions to pool the sites in: `chrom start end`, and optionally `name`.
    window, method, conversion, over_conversion, oxidation, control_purity, allow_swapped
        As for `oxbs estimate`.

    Returns
    -------
    pandas.DataFrame
        The rows of `levels.parquet`, without the sample's name in the columns.
    """
    settings = EstimateSettings(
        window=window,
        method=method,
        conversion=conversion,
        over_conversion=over_conversion,
        oxidation=oxidation,
        control_purity=control_purity,
        allow_swapped=allow_swapped,
    )
    libraries = _collect_libraries(collect_assays(assays, bs=bs, oxbs=oxbs, tab=tab))
    study = SequencedStudy(libraries)
    if controls is not None:
        controls = _to_controls(controls)
        study = SequencedStudy(libraries, controls, count_control_calls(libraries, controls))
    cohort = CohortLevels(
        study, settings, regions=None if regions is None else _to_regions(regions)
    )
    if (row := cohort.summary.iloc[0])["qc"] == "fail":
        raise InputError(f"the sample fails QC: {row['qc_reason']}")
    return pd.concat(cohort.map_chunks(_build_frame), ignore_index=True)


def measure_chemistry(
    bs: CallTable | None = None,
    oxbs: CallTable | None = None,
    tab: CallTable | None = None,
    *,
    assays: Mapping[str, CallTable] | None = None,
    controls: Controls | pd.DataFrame,
    control_purity: float = 1,
) -> Chemistry:
    """Measure one sample's rates, and their errors, for the `chemistry` of the other functions.

    Parameters
    ----------
    bs, oxbs, tab, assays
        The calls of each library, as for `estimate_calls`.
    controls
        The control cytosines and their states.
    control_purity
        The fraction of the 5hmC control that is 5hmC.
    """
    EstimateSettings(control_purity=control_purity)
    libraries = _collect_libraries(collect_assays(assays, bs=bs, oxbs=oxbs, tab=tab))
    counts = count_control_calls(libraries, _to_controls(controls))
    rates = estimate_control_rates(counts, control_purity)[_SAMPLE]
    return Chemistry.from_estimates(rates, list(rates), RateSettings())


def to_calls(table: CallTable, name: str) -> Calls:
    return table if isinstance(table, Calls) else Calls.from_frame(table, name)


def _collect_libraries(tables: Mapping[str, CallTable]) -> dict[str, dict[str, Calls]]:
    return {_SAMPLE: {assay: to_calls(table, assay) for assay, table in tables.items()}}


def _to_controls(controls: Controls | pd.DataFrame) -> Controls:
    return controls if isinstance(controls, Controls) else Controls.from_frame(controls)


def _to_regions(regions: Intervals | pd.DataFrame) -> Regions:
    if isinstance(regions, Intervals):
        return Regions(regions)
    names = list(regions["name"]) if "name" in regions else None
    return Regions(Intervals.from_frame(regions), names)


def _build_frame(chunk: Chunk, columns: Columns) -> pd.DataFrame:
    assert chunk.loci is not None
    renamed = {name.removeprefix(f"{_SAMPLE}_"): values for name, values in columns.items()}
    return chunk.loci.to_frame().assign(**chunk.labels, **renamed)
