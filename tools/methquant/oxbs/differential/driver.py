"""The tests of a study's contrasts, for the command and the Python API alike."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from methquant.core.intervals import Intervals
from methquant.core.parallel import map_in_threads
from methquant.core.typing import Bools, Floats, Ints
from methquant.oxbs.chunks import Chunk, concatenate_intervals
from methquant.oxbs.differential.batches import (
    Batch,
    Spool,
    StudyLevels,
    iter_batches,
    open_spool_file,
    select_training_rows,
)
from methquant.oxbs.differential.global_levels import (
    GlobalShifts,
    compare_global_levels,
    sum_deviations,
)
from methquant.oxbs.differential.regions import CandidateLoci, call_regions
from methquant.oxbs.differential.scan import SEGMENT_SIZES, SegmentScanner, SegmentTests
from methquant.oxbs.differential.site_test import LocusFit, MarkLevels, MarkTest, measure_marks
from methquant.oxbs.estimation.detection import MIN_PVALUE
from methquant.oxbs.estimation.qc import MIN_GLOBAL_SITES
from methquant.settings.assays import MARKS
from methquant.settings.oxbs import DiffSettings
from methquant.stats.design import Contrast
from methquant.stats.least_squares import LinearModel
from methquant.stats.regions import find_breaks
from methquant.stats.streamed_fdr import StreamedFdr

log = logging.getLogger(__name__)

_MIN_RELATIVE_ROWS = 30
# Segments are kept as candidates up to this p-value or, in small studies, this many per locus.
_CANDIDATE_PVALUE, _CANDIDATE_COUNT = 1e-3, 20


class SiteTests(NamedTuple):
    """Consecutive rows: their labels and test results in `columns`, NaN where there is no test."""

    loci: Intervals | None
    columns: dict[str, NDArray[Any]]
    group_levels: dict[str, Floats]

    def select_rows(self, rows: Bools) -> SiteTests:
        indices = np.flatnonzero(rows)
        return SiteTests(
            None if self.loci is None else self.loci[indices],
            {name: values[indices] for name, values in self.columns.items()},
            {name: values[indices] for name, values in self.group_levels.items()},
        )


def build_site_frame(parts: Sequence[SiteTests]) -> pd.DataFrame:
    """Return the coordinates, the columns and the group levels of at least one part."""
    columns = _concatenate_columns([part.columns for part in parts])
    levels = _concatenate_columns([part.group_levels for part in parts])
    frame = pd.DataFrame(columns | {name: values.clip(0, 1) for name, values in levels.items()})
    loci = [part.loci for part in parts if part.loci is not None]
    return concatenate_intervals(loci).to_frame().join(frame) if loci else frame


def _concatenate_columns(parts: Sequence[dict[str, NDArray[Any]]]) -> dict[str, NDArray[Any]]:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


class MarkResult(NamedTuple):
    """One contrast of one mark. `sites` can be read once, before the next result is requested."""

    contrast: Contrast
    mark: str
    sites: Iterator[SiteTests]
    significant: pd.DataFrame
    regions: pd.DataFrame
    global_difference: dict[str, Any]


class _BatchResult(NamedTuple):
    sites: SiteTests
    segments: SegmentTests
    test_counts: Ints
    candidates: CandidateLoci | None
    deviation_sums: Floats


def compare_samples(
    study: StudyLevels,
    sheet: pd.DataFrame,
    contrasts: Sequence[Contrast],
    settings: DiffSettings,
    scratch_directory: Path | None = None,
) -> Iterator[MarkResult]:
    """Yield the result of each contrast, for each mark that the assays identify.

    `sheet` has a row for each of `study.samples`. Site tests wait for their FDR in a temporary
    file in `scratch_directory`, so that memory does not grow with the number of sites.
    """
    training = select_training_rows(study)
    is_relative = _should_adjust(study, training, settings)
    if is_relative:
        log.info("Oxidation is not measured, so sites are tested against each sample's global 5hmC")
    for contrast in contrasts:
        tester = _ContrastTester(study, sheet, contrast, settings, training, is_relative)
        with open_spool_file(scratch_directory) as mc, open_spool_file(scratch_directory) as hmc:
            collectors = [_MarkCollector(Spool(file)) for file in (mc, hmc)]
            batches = iter_batches(study, overlap=max(SEGMENT_SIZES))
            for results in map_in_threads(tester.test_batch, batches):
                for collector, result in zip(collectors, results, strict=True):
                    collector.add_batch(result)
            for mark, collector in zip(MARKS, collectors, strict=True):
                if any(mark in sample.chemistry.marks for sample in study.samples):
                    yield tester.build_result(mark, collector)


def _should_adjust(study: StudyLevels, training: Chunk, settings: DiffSettings) -> bool:
    if settings.global_5hmc != "auto":
        return settings.global_5hmc == "relative" and len(training) > 0
    site_count = training.labels["sites"].sum() if "sites" in training.labels else len(training)
    is_unknown = any(
        "5hmc" in chemistry.marks and not (chemistry.has_5hmc_rate or chemistry.is_multinomial)
        for _, chemistry, _ in study.samples
    )
    return bool(
        is_unknown and len(training) >= _MIN_RELATIVE_ROWS and site_count >= MIN_GLOBAL_SITES
    )


class _MarkCollector:
    """What one mark's batches leave for the steps that need all of them."""

    def __init__(self, spool: Spool[SiteTests]) -> None:
        self._spool, self._fdr = spool, StreamedFdr()
        self.segments: list[SegmentTests] = []
        self.candidates: list[CandidateLoci] = []
        self.test_counts: Any = 0
        self.deviation_sums: Any = 0

    def add_batch(self, result: _BatchResult) -> None:
        self._spool.append_item(result.sites)
        self._fdr.add_pvalues(result.sites.columns["pvalue"])
        self.segments.append(result.segments)
        if result.candidates is not None:
            self.candidates.append(result.candidates)
        self.test_counts += result.test_counts
        self.deviation_sums += result.deviation_sums

    def iter_sites(self) -> Iterator[SiteTests]:
        for sites in self._spool:
            sites.columns["fdr"] = self._fdr.adjust_pvalues(sites.columns["pvalue"])
            yield sites

    def merge_candidates(self) -> CandidateLoci:
        """Concatenate the batches' candidates, of which those in an overlap may repeat."""
        rows, loci, effect, information, site_counts, levels = zip(*self.candidates, strict=True)
        unique_rows, index = np.unique(np.concatenate(rows), return_index=True)
        return CandidateLoci(
            unique_rows,
            concatenate_intervals(loci)[index],
            np.concatenate(effect)[index],
            np.concatenate(information)[index],
            np.concatenate(site_counts)[index],
            {name: values[index] for name, values in _concatenate_columns(levels).items()},
        )


class _ContrastTester:
    """The tests of one contrast, with their variances estimated from `training`."""

    def __init__(
        self,
        study: StudyLevels,
        sheet: pd.DataFrame,
        contrast: Contrast,
        settings: DiffSettings,
        training: Chunk,
        is_relative: bool,
    ) -> None:
        self._study, self._contrast, self._settings = study, contrast, settings
        self._model = model = LinearModel.from_design(contrast.matrix, sheet)
        self._groups = _select_groups(sheet, contrast)
        marks = measure_marks(training, study.samples, is_array=study.is_array)
        self._shifts = GlobalShifts.from_loci(model, marks) if is_relative else None
        inflations = [1.0, 1.0]
        if self._shifts:
            marks = self._shifts.adjust_levels(marks)
            inflations = self._shifts.compute_inflation(contrast).tolist()

        def train_tests(index: int) -> tuple[MarkTest, SegmentScanner | None]:
            levels, inflation = marks[index], inflations[index]
            test = MarkTest(model, levels, inflation)
            if training.loci is None or study.unit == "region":
                return test, None
            is_break = find_breaks(training.loci, settings.merge_gap)
            return test, SegmentScanner(model, levels, test.fit_levels(levels), is_break, inflation)

        self._tests = list(map_in_threads(train_tests, range(len(MARKS))))
        per_locus = _CANDIDATE_COUNT / max(study.row_count, 1)
        self._max_pvalue = min(settings.fdr, max(_CANDIDATE_PVALUE, per_locus))

    def test_batch(self, batch: Batch) -> list[_BatchResult]:
        marks = measure_marks(batch.chunk, self._study.samples, is_array=self._study.is_array)
        adjusted = self._shifts.adjust_levels(marks) if self._shifts else marks
        return [
            self._test_mark(batch, *arguments)
            for arguments in zip(marks, adjusted, self._tests, strict=True)
        ]

    def _test_mark(
        self,
        batch: Batch,
        levels: MarkLevels,
        adjusted: MarkLevels,
        tests: tuple[MarkTest, SegmentScanner | None],
    ) -> _BatchResult:
        (site_test, scanner), rows = tests, slice(batch.row_count)
        fit, pvalues = site_test.test_loci(adjusted)
        pvalues = np.maximum(pvalues[rows], MIN_PVALUE)
        group_levels = self._compute_group_levels(levels, fit)
        values = {"mean_level": levels.mean[rows].clip(0, 1), "delta_beta": fit.effect[rows]}
        columns = {name: np.where(np.isnan(pvalues), np.nan, v) for name, v in values.items()}
        columns = {
            name: v.astype(np.float32) for name, v in (columns | {"pvalue": pvalues}).items()
        }
        chunk = batch.chunk[rows]
        labels = {name: v for name, v in chunk.labels.items() if name != "control"}
        sites = SiteTests(
            chunk.loci, labels | columns, {g: v[rows] for g, v in group_levels.items()}
        )

        indices = np.arange(batch.row_count)
        tested = [SegmentTests(indices, indices + 1, np.zeros_like(indices), pvalues)]
        if scanner and batch.chunk.loci is not None:
            is_break = find_breaks(batch.chunk.loci, self._settings.merge_gap)
            tested += scanner.scan_segments(adjusted, fit, is_break, batch.row_count)
        segments = SegmentTests.from_parts(
            [part.select_rows(np.flatnonzero(part.pvalue <= self._max_pvalue)) for part in tested]
        )
        return _BatchResult(
            sites,
            segments._replace(
                first=segments.first + batch.offset, stop=segments.stop + batch.offset
            ),
            np.array([np.count_nonzero(~np.isnan(part.pvalue)) for part in tested]),
            _select_candidates(batch, segments, fit, group_levels) if scanner else None,
            sum_deviations(MarkLevels(*(values[..., rows] for values in levels))),
        )

    def _compute_group_levels(self, levels: MarkLevels, fit: LocusFit) -> dict[str, Floats]:
        """Return each group's weighted mean level, without any global adjustment."""
        masks = np.array(list(self._groups.values()), float).reshape(-1, len(fit.weights))
        with np.errstate(invalid="ignore"):
            means = (masks @ (fit.weights * levels.level)) / (masks @ fit.weights)
        return {f"{g}_beta": v for g, v in zip(self._groups, means.astype(np.float32), strict=True)}

    def build_result(self, mark: str, collector: _MarkCollector) -> MarkResult:
        fdr, gap = self._settings.fdr, self._settings.merge_gap
        parts = [tests.select_rows(tests.columns["fdr"] <= fdr) for tests in collector.iter_sites()]
        significant = build_site_frame(parts).drop(columns="mean_level")
        regions = significant
        if collector.candidates:
            segments = SegmentTests.from_parts(collector.segments)
            candidates = collector.merge_candidates()
            regions = call_regions(segments, collector.test_counts, candidates, fdr, gap)
        no_samples = np.zeros(len(self._study.samples), bool)
        reference = None if self._contrast.interaction else self._contrast.reference
        reference_mask = no_samples if reference is None else self._groups[reference]
        summary: dict[str, Any] = {"contrast": self._contrast.name, "mark": mark}
        summary |= compare_global_levels(self._model, collector.deviation_sums, reference_mask)
        summary["local_tests"] = "relative" if self._shifts else "absolute"
        return MarkResult(
            self._contrast, mark, collector.iter_sites(), significant, regions, summary
        )


def _select_groups(sheet: pd.DataFrame, contrast: Contrast) -> dict[str, Bools]:
    """Return the samples of the two compared groups or, for other contrasts, of every group."""
    if contrast.column in sheet and not contrast.is_numeric:
        labels, names = sheet[contrast.column], [str(contrast.reference), str(contrast.tested)]
    else:
        labels = sheet.get("group", pd.Series(dtype=str))
        names = list(labels.astype(str).unique())
    return {name: (labels.astype(str) == name).to_numpy() for name in names}


def _select_candidates(
    batch: Batch, segments: SegmentTests, fit: LocusFit, group_levels: dict[str, Floats]
) -> CandidateLoci:
    chunk, size = batch.chunk, len(batch.chunk) + 1
    assert chunk.loci is not None
    steps = np.bincount(segments.first, minlength=size) - np.bincount(segments.stop, minlength=size)
    rows = np.flatnonzero(steps.cumsum())
    return CandidateLoci(
        rows + batch.offset,
        chunk.loci[rows],
        fit.effect[rows],
        fit.information[rows],
        chunk.labels.get("sites", np.ones(len(chunk), np.int64))[rows],
        {name: values[rows] for name, values in group_levels.items()},
    )
