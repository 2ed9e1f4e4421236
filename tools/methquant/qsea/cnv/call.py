"""Copy number from input libraries, or from the CpG-free fragments of enriched ones."""

import logging
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from methquant.core.errors import OptionError, format_items
from methquant.core.parallel import map_in_threads
from methquant.core.typing import Bools, Floats
from methquant.qsea.cnv.baseline import adjust_to_normals, correct_gc_bias, scale_expected_counts
from methquant.qsea.cnv.hmm import segment_ratios
from methquant.qsea.cnv.input_libraries import validate_input_libraries
from methquant.qsea.cnv.partitioning import segment_counts
from methquant.qsea.library import CoarseBins
from methquant.qsea.study import compute_ploidy, describe_samples
from methquant.settings.cnv import CnvSettings
from methquant.stats.controls import is_control

log = logging.getLogger(__name__)


def call_cnv(
    libraries: Mapping[str, CoarseBins],
    samples: pd.DataFrame,
    inputs: Mapping[str, CoarseBins] | None = None,
    *,
    normal_group: str | Sequence[str] = (),
    published: bool = False,
    chip: bool = False,
) -> pd.DataFrame:
    """Call each sample's copy number.

    Parameters
    ----------
    libraries, inputs
        The `bins` of each sample's enriched and input libraries. A sample with no input is called
        from its CpG-free fragments.
    samples
        Indexed by sample; may give `group` and `sex`.
    normal_group, published, chip
        The options of `methquant qsea cnv`.

    Returns
    -------
    pandas.DataFrame
        `chrom start end`, and each sample's log2 ratio to its normal copy number.
    """
    groups = (normal_group,) if isinstance(normal_group, str) else tuple(normal_group)
    settings, inputs = (
        CnvSettings(normal_group=groups, published=published, chip=chip),
        inputs or {},
    )
    validate_input_libraries(libraries, inputs)
    sheet = describe_samples(samples)
    sheet["normal"] = select_normal_samples(sheet, settings)
    calls = _call_samples(inputs, ("fragments", "usable"), sheet, settings) if inputs else {}
    if len(calls) < len(sheet) and not settings.chip:
        with_cpg_free = {s: b for s, b in libraries.items() if np.nansum(b.values["cpg_free"]) > 0}
        if with_cpg_free:
            calls = (
                _call_samples(with_cpg_free, ("cpg_free", "cpg_free_positions"), sheet, settings)
                | calls
            )
    if uncalled := [sample for sample in sheet.index if sample not in calls]:
        log.warning(
            "copy number is taken as normal in %s, which have no input library",
            format_items(uncalled),
        )
    table = make_neutral_cnv({**libraries, **inputs}, list(sheet.index))
    for sample, ratios in calls.items():
        table[sample] = ratios
    return table


def make_neutral_cnv(libraries: Mapping[str, CoarseBins], samples: list[str]) -> pd.DataFrame:
    """No change in any sample, on the bins of these libraries."""
    bins = next(iter(libraries.values())).intervals.to_frame()
    return bins.join(pd.DataFrame(0.0, bins.index, samples))


def select_normal_samples(sheet: pd.DataFrame, settings: CnvSettings) -> Bools:
    groups = sheet["group"]
    if unknown := set(settings.normal_group) - set(groups):
        raise OptionError(
            f"`normal_group` {format_items(sorted(unknown))} is not among "
            f"{format_items(groups.unique())}"
        )
    is_normal = (
        groups.isin(settings.normal_group) if settings.normal_group else groups.map(is_control)
    )
    return is_normal.to_numpy(bool)


def _call_samples(
    libraries: Mapping[str, CoarseBins],
    columns: tuple[str, str],
    sheet: pd.DataFrame,
    settings: CnvSettings,
) -> dict[str, Floats]:
    """`columns` name the fragments in a bin, and the positions where they could lie."""
    sheet = sheet.loc[sorted(libraries)]
    first = libraries[sheet.index[0]]
    contig, contigs = first.intervals.contig, first.intervals.contigs
    counts, positions = (
        np.column_stack([libraries[sample].values[name] for sample in sheet.index]).astype(float)
        for name in columns
    )
    copies = compute_ploidy(contigs, list(sheet["sex"]))[contig]
    baseline, samples = np.nan_to_num(positions * copies), range(len(sheet))
    gc = first.values["gc"].astype(float)
    normal = np.broadcast_to(sheet["normal"].to_numpy(), counts.shape)
    if settings.published and len(sheet) > 1:
        ratios = _compute_published_ratios(counts, baseline, normal[0])
        calls = map_in_threads(lambda s: segment_ratios(ratios[:, s], contig), samples)
    else:
        # A normal of unknown sex says nothing about X and Y.
        sex_linked = compute_ploidy(contigs, ["male"])[contig] != 2
        normal = normal & ~(sex_linked & (sheet["sex"] == "").to_numpy())
        baseline = np.column_stack(
            [correct_gc_bias(counts[:, s], baseline[:, s], gc, contig) for s in samples]
        )
        expected, uncertainty = adjust_to_normals(counts, baseline, normal)
        calls = map_in_threads(
            lambda s: segment_counts(counts[:, s], expected[:, s], uncertainty, contig), samples
        )
    return {
        sample: np.where(np.isnan(copies[:, s]), np.nan, np.round(call, 6))
        for s, (sample, call) in enumerate(zip(sheet.index, calls, strict=True))
    }


def _compute_published_ratios(counts: Floats, baseline: Floats, normal: Bools) -> Floats:
    """log2 of each sample over the median of the normals, or of all samples if none is normal."""
    expected = np.column_stack(
        [scale_expected_counts(*pair) for pair in zip(counts.T, baseline.T, strict=True)]
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        depth = np.ma.masked_invalid(counts / expected)
        reference = np.ma.median(depth[:, normal] if normal.any() else depth, axis=1)
        return np.asarray(np.log2(depth.filled(np.nan) / reference.filled(np.nan)[:, None]))
