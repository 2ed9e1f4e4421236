"""Each sample's level in regions, and the effect sizes that follow from those levels."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from methquant.core.intervals import Intervals
from methquant.core.parallel import split_row_groups
from methquant.core.typing import Floats, Ints
from methquant.qsea.calibration.calibrate import refit_stored_profiles
from methquant.qsea.methylation.estimate import LevelChunk, iter_level_chunks
from methquant.qsea.profiles import Profiles
from methquant.qsea.study import CountMatrix, Study
from methquant.settings.calibration import DEFAULT_MIN_EVIDENCE
from methquant.stats.design import Contrast
from methquant.stats.differences import Differences
from methquant.stats.least_squares import LinearModel
from methquant.stats.region_sums import RegionSums, convert_sums_to_means
from methquant.stats.regions import Runs

_MARGIN_WINDOWS = 32  # A level depends on the counts within this distance.
_CONCORDANT_FRACTION = 0.5  # Of the region's `delta_beta`.


class _SelectedRows:
    """A `CountMatrix` of the sorted `rows` of another."""

    def __init__(self, counts: CountMatrix, rows: Ints) -> None:
        self._counts, self._rows = counts, rows
        self._groups = split_row_groups(*counts.shape)
        self.shape = (len(rows), counts.shape[1])

    def __getitem__(self, index: slice) -> Ints:
        rows, parts = self._rows[index], []
        for group in self._groups:
            first, stop = np.searchsorted(rows, [group.start, group.stop])
            if stop > first:
                part = self._counts[int(rows[first]) : int(rows[stop - 1]) + 1]
                parts.append(part[rows[first:stop] - rows[first]])
        return np.concatenate(parts)


class _RegionAccumulator:
    """Adds up the levels of `regions` over chunks of windows."""

    def __init__(self, regions: Intervals, samples: list[str], min_evidence: float) -> None:
        self._regions, self._samples, self._min_evidence = regions, samples, min_evidence
        self._sums = np.zeros((2, len(samples), len(regions)))

    def add_chunk(self, chunk: LevelChunk) -> None:
        first, stop = chunk.intervals.find_overlaps(self._regions)
        indices = np.flatnonzero(stop > first)
        sums = RegionSums(self._regions[indices], [(slice(None), chunk.intervals)])
        beta = chunk.get_informed_beta(self._min_evidence)
        for row, sample in enumerate(self._samples):
            read = beta[:, chunk.samples.index(sample)].__getitem__
            self._sums[:, row, indices] += sums.compute_sums(read, by_base=True)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(convert_sums_to_means(self._sums).T, columns=self._samples)


def compute_region_levels(
    study: Study,
    profiles: Profiles,
    regions: Intervals,
    *,
    min_evidence: float = DEFAULT_MIN_EVIDENCE,
) -> pd.DataFrame:
    """Compute each sample's level in each region, as the DMR table and `export` report it.

    Parameters
    ----------
    study, profiles
        The normalised counts, and the result of `calibrate` on them.
    regions
        Any intervals, in any order. They may overlap.
    min_evidence
        Windows with a lower evidence in a sample are left out of its mean.

    Returns
    -------
    pandas.DataFrame
        Regions × samples: the mean beta value over the bases of the region, NaN without any.
    """
    regions = regions.reindex_contigs(study.windows.contigs)
    accumulator = _RegionAccumulator(regions, study.samples, min_evidence)
    for chunk in _iter_nearby_levels(study, profiles, regions):
        accumulator.add_chunk(chunk)
    return accumulator.to_frame()


def add_region_levels(
    result: Differences,
    study: Study,
    profiles: Profiles,
    sheet: pd.DataFrame,
    model: LinearModel,
    min_evidence: float,
) -> Differences:
    """`result`, with `delta_beta` from the levels of `sheet`'s samples, and those levels.

    With the default level model, the windows inside the regions are updated in place. An effect
    that the levels cannot estimate keeps its value from the counts.
    """
    samples, contrast = list(sheet.index), result.contrast
    regions = Intervals.from_frame(result.regions).reindex_contigs(study.windows.contigs)
    accumulator = _RegionAccumulator(regions, samples, min_evidence)
    locus_keys = result.loci.encode_positions(result.loci.start)
    for chunk in _iter_nearby_levels(study, profiles, regions):
        accumulator.add_chunk(chunk)
        if not profiles.published:
            _update_window_effects(result, locus_keys, regions, chunk, samples, model)
    levels = accumulator.to_frame()
    effect, residuals = _fit_levels(levels.to_numpy().T, model)
    table = result.regions.assign(
        delta_beta=np.where(np.isnan(effect), result.regions["delta_beta"], effect),
        concordant_samples=_count_concordant_samples(effect, residuals, contrast, model),
    )
    return replace(result, regions=table.join(_build_level_columns(levels, sheet, contrast)))


def _iter_nearby_levels(
    study: Study, profiles: Profiles, regions: Intervals
) -> Iterator[LevelChunk]:
    """The levels of the windows in and near `regions`, without those of the whole genome."""
    first, stop = study.windows.find_overlaps(regions[regions.contig >= 0])
    is_found = stop > first
    if not is_found.any():
        return
    coverage = np.zeros(len(study.windows) + 1, np.int32)
    np.add.at(coverage, np.maximum(first[is_found] - _MARGIN_WINDOWS, 0), 1)
    np.add.at(coverage, np.minimum(stop[is_found] + _MARGIN_WINDOWS, len(study.windows)), -1)
    rows = np.flatnonzero(coverage.cumsum(out=coverage))
    nearby = replace(
        study,
        windows=study.windows[rows],
        density=study.density[rows],
        counts=_SelectedRows(study.counts, rows),
        preference=None if study.preference is None else study.preference[rows],
    )
    yield from iter_level_chunks(nearby, refit_stored_profiles(study, profiles))


def _update_window_effects(
    result: Differences,
    locus_keys: Ints,
    regions: Intervals,
    chunk: LevelChunk,
    samples: list[str],
    model: LinearModel,
) -> None:
    first, stop = chunk.intervals.find_overlaps(regions)
    inside = Runs(first[stop > first], stop[stop > first]).rows
    columns = list(map(chunk.samples.index, samples))
    effect, _ = _fit_levels(chunk.beta[inside].T[columns].astype(float), model)
    keys = chunk.intervals[inside].encode_positions(chunk.intervals.start[inside])
    rows = np.minimum(np.searchsorted(locus_keys, keys), len(locus_keys) - 1)
    is_updated = (locus_keys[rows] == keys) & ~np.isnan(effect)
    result.columns["delta_beta"][rows[is_updated]] = effect[is_updated]


def _fit_levels(levels: Floats, model: LinearModel) -> tuple[Floats, Floats]:
    """The least-squares effect (NaN if not estimable) and residuals, from the finite `levels`."""
    fit = model.fit_values(np.nan_to_num(levels), np.isfinite(levels).astype(float))
    is_estimable = fit.information > 1e-9 * (model.columns[-1] ** 2).sum()
    return np.where(is_estimable, fit.effect, np.nan), levels - fit.fitted


def _count_concordant_samples(
    effect: Floats, residuals: Floats, contrast: Contrast, model: LinearModel
) -> Ints:
    """The tested samples whose own change has the sign of `effect` and at least half its size.

    A sample's change is relative to the reference samples of its stratum, such as its pair.
    """
    tolerance = 1e-6 * np.abs(contrast.weights).max()
    is_tested, is_reference = contrast.weights > tolerance, contrast.weights < -tolerance
    change, counts = effect * contrast.span, np.zeros(len(effect), np.int64)
    for stratum in np.unique(model.stratum[is_tested]):
        is_member = model.stratum == stratum
        reference = pd.DataFrame(residuals[is_member & is_reference])
        baseline = reference.mean().to_numpy() if len(reference) else 0
        sample_changes = change + residuals[is_member & is_tested] - baseline
        counts += (sample_changes * change >= _CONCORDANT_FRACTION * change**2).sum(axis=0)
    return counts


def _build_level_columns(
    levels: pd.DataFrame, sheet: pd.DataFrame, contrast: Contrast
) -> pd.DataFrame:
    """`GROUP_beta` for the groups and the compared levels, then `SAMPLE_beta`."""
    members = {}
    if "group" in sheet:
        members = {str(name): rows.index for name, rows in sheet.groupby("group")}
    for level in filter(None, (contrast.reference, contrast.tested)):
        members[level] = sheet.index[sheet[contrast.column].astype(str) == level]
    # A sample named "delta" and a group named like a sample must not replace another column.
    sample_names = {name: f"{name}_sample" if name == "delta" else name for name in levels}
    columns = {
        f"{name}_group" if name in {"delta", *levels} else name: levels[samples].mean(axis=1)
        for name, samples in members.items()
    }
    table = pd.DataFrame(columns, index=levels.index).join(levels.rename(columns=sample_names))
    return table.add_suffix("_beta")
