"""5mC and 5hmC from the libraries of a sample, on arrays and data frames."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from methquant.core.errors import InputError, format_items
from methquant.core.parallel import map_in_threads, split_rows
from methquant.core.typing import Floats
from methquant.oxbs.chemistry import Chemistry
from methquant.oxbs.estimation.confidence_intervals import compute_confidence_intervals
from methquant.oxbs.estimation.detection import compute_detection_pvalues
from methquant.oxbs.estimation.mle import constrain_levels, solve_closed_form
from methquant.oxbs.estimation.oxybs import maximize_beta_likelihood
from methquant.oxbs.signal import AssaySignal, estimate_unconstrained
from methquant.settings.assays import ASSAYS, MARKS, NANOPORE_CHANNELS
from methquant.settings.oxbs import EstimateSettings, Method
from methquant.stats.fdr import adjust_pvalues

if TYPE_CHECKING:
    import pandas as pd

_PAIR = ("bs", "oxbs")


class Levels(NamedTuple):
    """Fractions, in the shape and with the labels of the input. NaN where data are missing."""

    mc: Any
    hmc: Any

    @property
    def unmodified(self) -> Any:
        return np.maximum(1 - self.mc - self.hmc, 0)


def estimate(
    bs_beta: Any = None,
    oxbs_beta: Any = None,
    bs_total: Any = None,
    oxbs_total: Any = None,
    *,
    tab_beta: Any = None,
    tab_total: Any = None,
    method: Method = "mle",
    chemistry: Chemistry | None = None,
) -> Levels:
    """Estimate 5mC and 5hmC from the beta values of BS, oxBS and TAB-seq.

    Parameters
    ----------
    bs_beta, oxbs_beta, tab_beta
        The fraction that reads as C: arrays, series or data frames of one shape. Those with
        labels must have the same. The first four parameters are ENmix's.
    bs_total, oxbs_total, tab_total
        The read depth or the summed intensity. Without totals, the assays weigh the same.
    method
        `mle`, `subtract` or `oxybs`.
    chemistry
        The rates, applied to every column; by default, perfect.

    Returns
    -------
    Levels
        NaN where the assays with a beta value and a total above 0 do not identify the mark.
    """
    EstimateSettings(method=method)
    betas = collect_assays(bs=bs_beta, oxbs=oxbs_beta, tab=tab_beta)
    totals = collect_assays(bs=bs_total, oxbs=oxbs_total, tab=tab_total)
    chemistry = select_chemistry(chemistry, betas)
    if totals.keys() != betas.keys() and (totals or method == "oxybs"):
        raise InputError("give a total for each beta or, but for the OxyBS method, for none")
    template, arrays = _align_inputs([*betas.values(), *(totals.get(a, 1.0) for a in betas)])
    order: Any = "F" if arrays[0].flags.f_contiguous else "C"
    vectors = [values.reshape(-1, order=order) for values in arrays]
    levels = np.empty((2, len(vectors[0])))

    def fill_levels(cells: slice) -> None:
        parts = [values[cells] for values in vectors]
        if method == "mle" and chemistry.assays == _PAIR and chemistry.is_perfect:
            is_invalid = bool(solve_closed_form(*parts, *levels[:, cells]))  # One pass for both.
        else:
            signal = AssaySignal(*np.split(np.stack(parts, dtype=np.float64), 2))
            if not (is_invalid := _is_out_of_range(signal)):
                levels[:, cells] = estimate_site_levels(signal, chemistry, method)
        if is_invalid:
            raise InputError("betas must be fractions from 0 to 1, and totals at least 0")

    list(map_in_threads(fill_levels, split_rows(len(vectors[0]))))
    shaped = (values.reshape(arrays[0].shape, order=order) for values in levels)
    return Levels(*(_copy_labels(template, values) for values in shaped))


def estimate_counts(
    *,
    bs: tuple[Any, Any] | None = None,
    oxbs: tuple[Any, Any] | None = None,
    tab: tuple[Any, Any] | None = None,
    assays: Mapping[str, tuple[Any, ...]] | None = None,
    method: Method = "mle",
    chemistry: Chemistry | None = None,
) -> pd.DataFrame:
    """Estimate one sample's levels from read counts, with 95% intervals and a test of 5hmC > 0.

    Parameters
    ----------
    bs, oxbs, tab
        Two vectors over sites: the calls that read as C, and all calls.
    assays
        The same for any assay by name, such as `{"taps": ..., "tapsb": ...}`. `nanopore` takes
        three vectors: the 5mC calls, the 5hmC calls and all calls.
    method
        `mle`, `subtract` or `oxybs`.
    chemistry
        The rates; by default, perfect.

    Returns
    -------
    pandas.DataFrame
        A row for each site, with the columns of `levels.parquet` without a sample's name.
    """
    import pandas as pd

    EstimateSettings(method=method)
    pairs = split_nanopore_counts(collect_assays(assays, bs=bs, oxbs=oxbs, tab=tab))
    chemistry = select_chemistry(chemistry, pairs)
    template, arrays = _align_inputs([v for row in zip(*pairs.values(), strict=True) for v in row])
    counts = np.array(np.split(np.vstack(arrays, dtype=np.float64), 2))
    unconverted, depth = counts = np.where(np.isfinite(counts).all(axis=0), counts, 0)
    counted = unconverted.sum(axis=0) if chemistry.is_multinomial else unconverted
    if arrays[0].ndim > 1 or ((counts < 0) | (counts % 1 > 0) | (counted > depth)).any():
        raise InputError("give each assay as vectors of whole numbers: unconverted, all calls")
    signal = AssaySignal.from_counts(unconverted, depth)
    columns = build_level_columns(signal, chemistry, method, with_intervals=True)
    columns["5hmc_pvalue"] = pvalues = compute_detection_pvalues(signal, chemistry)
    columns["5hmc_fdr"] = adjust_pvalues(pvalues)
    return pd.DataFrame(columns, index=getattr(template, "index", None), dtype=float)


def estimate_site_levels(
    signal: AssaySignal, chemistry: Chemistry, method: Method = "mle"
) -> Floats:
    """Return marks × sites."""
    is_uncorrected_pair = chemistry.assays == _PAIR and chemistry.is_perfect
    if method == "oxybs" and not is_uncorrected_pair:
        raise InputError("the OxyBS method takes BS and oxBS alone, uncorrected; use mle")
    if method == "subtract" or not is_uncorrected_pair:
        levels, rates = estimate_unconstrained(signal, chemistry), chemistry.matrix
        if chemistry.is_multinomial:
            rates = np.vstack([rates, 1 - rates.sum(axis=0)])
        if method == "mle":
            constrain_levels(signal.beta, signal.total, rates, chemistry.is_multinomial, *levels)
        return levels
    levels = np.empty((2, len(signal)))
    solve_closed_form(*signal.beta, *signal.total, *levels)
    if method == "oxybs":
        maximize_beta_likelihood(*signal.beta, *signal.total, *levels)
    return levels


def build_level_columns(
    signal: AssaySignal, chemistry: Chemistry, method: Method, *, with_intervals: bool
) -> dict[str, Floats]:
    """Return the levels, and on request their 95% limits, by column name."""
    mc, hmc = levels = estimate_site_levels(signal, chemistry, method)
    columns = {"5mc": mc, "5hmc": hmc, "unmodified": Levels(mc, hmc).unmodified.astype(np.float32)}
    if with_intervals:
        bounded = method != "subtract"
        limits = compute_confidence_intervals(signal, chemistry, levels, bounded=bounded)
        for mark, (lower, upper) in zip(MARKS, limits, strict=True):
            columns |= {f"{mark}_lower": lower, f"{mark}_upper": upper}
    return columns


def collect_assays[Data](
    assays: Mapping[str, Data] | None = None, **arguments: Data | None
) -> dict[str, Data]:
    """Merge `assays` with the `arguments` that are not None, in the order of `ASSAYS`."""
    assays, given = assays or {}, {a: data for a, data in arguments.items() if data is not None}
    if invalid := (assays.keys() - set(ASSAYS)) | (assays.keys() & given.keys()):
        raise InputError(
            f"assays has the unknown or repeated keys {format_items(sorted(invalid))}; give each "
            f"of {', '.join(ASSAYS)} at most once"
        )
    given |= assays
    return {assay: given[assay] for assay in ASSAYS if assay in given}


def split_nanopore_counts(counts: Mapping[str, tuple[Any, ...]]) -> dict[str, tuple[Any, ...]]:
    """Return `counts` by channel: nanopore's (5mC, 5hmC, total) becomes two pairs."""
    pairs: dict[str, tuple[Any, ...]] = {}
    for assay, values in counts.items():
        channels = NANOPORE_CHANNELS if assay == "nanopore" else (assay,)
        if len(values) != len(channels) + 1:
            raise InputError(f"{assay} needs {len(channels) + 1} counts, not {len(values)}")
        pairs |= {channel: (values[k], values[-1]) for k, channel in enumerate(channels)}
    return pairs


def select_chemistry(chemistry: Chemistry | None, assays: Iterable[str]) -> Chemistry:
    """Return the validated rates of `assays`: perfect, unless `chemistry` has them."""
    chemistry = (chemistry or Chemistry.from_rates()).select_assays(assays)
    chemistry.require_usable()
    return chemistry


def _is_out_of_range(signal: AssaySignal) -> bool:
    return bool(((signal.beta < 0) | (signal.beta > 1) | (signal.total < 0)).any())


def _align_inputs(inputs: list[Any]) -> tuple[Any, list[Floats]]:
    """Return the first input that has labels, if any, and all as arrays of one shape."""
    labelled = [values for values in inputs if hasattr(values, "axes")]
    for other in labelled[1:]:
        if not all(a.equals(b) for a, b in zip(labelled[0].axes, other.axes, strict=False)):
            raise InputError("the tables differ in their row or column labels; align them first")
    arrays = [
        values.to_numpy(float, na_value=np.nan) if hasattr(values, "axes") else np.asarray(values)
        for values in inputs
    ]
    if len(shapes := {values.shape for values in arrays if values.ndim}) > 1:
        raise InputError(f"betas and totals must have one shape, not {sorted(shapes)}")
    return next(iter(labelled), None), [np.broadcast_to(a, max(shapes, default=())) for a in arrays]


def _copy_labels(template: Any, values: Floats) -> Any:
    return values if template is None else type(template)(values, *template.axes, copy=False)
