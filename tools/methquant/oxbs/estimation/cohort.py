"""The levels of a whole study, in two passes over its chunks.

The first collects what needs every site: each sample's summary, and the ranks of its p-values.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from methquant.core.errors import OptionError, add_error_context, format_items
from methquant.core.parallel import map_in_threads
from methquant.core.typing import Floats
from methquant.oxbs.arrays.qc import check_arrays
from methquant.oxbs.chemistry import Chemistry, compute_oxidation_rate
from methquant.oxbs.chunks import Chunk, ChunkedStudy, Sample, assign_library_rows
from methquant.oxbs.estimation import qc
from methquant.oxbs.estimation.detection import can_detect_5hmc, compute_detection_pvalues
from methquant.oxbs.estimation.distinct_counts import find_distinct_signal
from methquant.oxbs.estimation.estimate import build_level_columns
from methquant.oxbs.estimation.pooling import Regions, pool_regions, pool_windows
from methquant.oxbs.estimation.sample_chemistry import RateTable, choose_chemistries, merge_rates
from methquant.oxbs.estimation.sample_statistics import SampleStatistics
from methquant.oxbs.findings import Finding, build_qc_columns
from methquant.settings.assays import MARKS
from methquant.settings.oxbs import EstimateSettings, RateSettings
from methquant.stats.streamed_fdr import StreamedFdr

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

DETECTION_FDR = 0.05
_MAX_CACHED_BYTES = 1 << 29  # A study this small is not read and tested a second time.

type Columns = dict[str, NDArray[Any]]


class _TestedChunk(NamedTuple):
    chunk: Chunk
    pvalues: list[Floats]


class CohortLevels:
    """The 5mC and 5hmC levels of every sample of a study.

    Construction reads the study once, and raises `InputError` for swapped libraries. `summary`
    then has the rows of `summary.tsv`, and `map_chunks` computes those of `levels.parquet`.

    Parameters
    ----------
    study
        The libraries or arrays.
    settings
        The options of `oxbs estimate`.
    rates
        Rates that take precedence over those at the study's controls.
    regions
        Regions to pool the sites in, in place of `settings.window`.
    sheet
        Indexed by sample, with a `group` column and optionally `sex`.
    """

    def __init__(
        self,
        study: ChunkedStudy,
        settings: EstimateSettings,
        *,
        rates: RateTable | None = None,
        regions: Regions | None = None,
        sheet: pd.DataFrame | None = None,
    ) -> None:
        if settings.window and regions:
            raise OptionError("give --window or --regions, not both")
        is_pooled = bool(settings.window or regions)
        if is_pooled and not study.contigs:
            raise OptionError("probes need coordinates to be pooled; give the array's --manifest")
        if settings.method == "oxybs" and study.is_array and (is_pooled or not study.has_totals):
            raise OptionError(
                "--method oxybs needs each probe's intensities, which betas alone and pooled "
                "probes lack; use mle"
            )
        self.study, self.settings = study, settings
        self._regions = regions and regions.select_contigs(study.contigs)
        self._annotations = {} if sheet is None else sheet.to_dict("index")
        measured = study.measure_rates(settings.control_purity)
        self._rates = merge_rates(measured, rates or RateTable({}), study.assays)
        self.samples, self._findings = self._assign_chemistries()
        self._statistics = {
            sample.name: SampleStatistics(sample.chemistry, is_array=study.is_array)
            for sample in self.samples
        }
        self._fdrs = [] if study.is_array else [StreamedFdr() for _ in self.samples]
        self._cache = self._collect_statistics()
        if not settings.allow_swapped:
            self._raise_if_swapped()

    @property
    def unit(self) -> str:
        """What a row is: a site, probe, window or region."""
        if self.settings.window or self._regions:
            return "window" if self.settings.window else "region"
        return "probe" if self.study.is_array else "site"

    def map_chunks[Result](self, function: Callable[[Chunk, Columns], Result]) -> Iterator[Result]:
        """Call `function` with each chunk and its columns, on threads but in order."""

        def process_chunk(item: Chunk | _TestedChunk) -> Result:
            tested = item if isinstance(item, _TestedChunk) else self._test_chunk(item)
            return function(tested.chunk, self._build_columns(tested))

        items: Iterable[Chunk | _TestedChunk] = self._cache or self._pool_sites(self.study)
        return map_in_threads(process_chunk, items)

    def list_replicates(self) -> dict[str, list[str]]:
        """Return the samples that do not fail QC, for each group with at least two."""
        groups: dict[str, list[str]] = {}
        for row in self.summary.query("qc != 'fail'").to_dict("records"):
            groups.setdefault(row.get("group", "all"), []).append(row["sample"])
        return {name: samples for name, samples in groups.items() if len(samples) > 1}

    def _assign_chemistries(self) -> tuple[list[Sample], dict[str, list[Finding]]]:
        assays, stated = self.study.assays, RateSettings.from_settings(self.settings)
        chemistries, findings = choose_chemistries(self._rates, assays, stated)
        if self.settings.method == "oxybs" and not all(c.is_perfect for c in chemistries.values()):
            log.warning("The levels are not corrected: the OxyBS method has no model of chemistry")
            chemistries = {s: Chemistry.from_rates(assays=names) for s, names in assays.items()}
        untested = [
            s for s, c in chemistries.items() if "5hmc" in c.marks and not can_detect_5hmc(c)
        ]
        if untested:
            log.warning(
                "5hmC > 0 is not tested in %s: that needs the assay's background rate, from "
                "--controls or --rates",
                format_items(untested),
            )
        return assign_library_rows(chemistries), findings

    def _collect_statistics(self) -> list[_TestedChunk]:
        """Make the first pass, and return its chunks if they fit in `_MAX_CACHED_BYTES`."""

        def iter_counted_chunks() -> Iterator[Chunk]:
            for chunk in self.study:
                sites = chunk.drop_controls()
                for sample in self.samples:
                    self._statistics[sample.name].add_signal(sites.get_signal(sample))
                yield chunk

        cache: list[_TestedChunk] = []
        byte_count = 0
        for tested in map_in_threads(self._test_chunk, self._pool_sites(iter_counted_chunks())):
            for fdr, pvalues in zip(self._fdrs, tested.pvalues, strict=True):
                fdr.add_pvalues(pvalues)
            byte_count += 3 * tested.chunk.total.nbytes + 20 * len(tested.chunk)
            cache = [*cache, tested] if byte_count <= _MAX_CACHED_BYTES else []
        return cache

    def _raise_if_swapped(self) -> None:
        for sample, source in self.study.sources.items():
            with add_error_context(source):
                qc.raise_if_controls_swapped(sample, self._rates[sample])
                qc.raise_if_copied(sample, self._statistics[sample])
                qc.raise_if_sites_swapped(sample, self._statistics[sample], self._rates[sample])

    def _pool_sites(self, chunks: Iterable[Chunk]) -> Iterable[Chunk]:
        is_array = self.study.is_array
        if self._regions:
            return pool_regions(chunks, self.samples, self._regions, is_array=is_array)
        if self.settings.window:
            return pool_windows(chunks, self.samples, self.settings.window, is_array=is_array)
        return chunks

    def _test_chunk(self, chunk: Chunk) -> _TestedChunk:
        """Intensities are not counts, so arrays are not tested. Nor are controls."""
        pvalues: list[Floats] = []
        for sample in [] if self.study.is_array else self.samples:
            signal, indices = find_distinct_signal(chunk, sample)
            pvalues.append(compute_detection_pvalues(signal, sample.chemistry)[indices])
            pvalues[-1][chunk.is_control] = np.nan
        return _TestedChunk(chunk, pvalues)

    def _build_columns(self, tested: _TestedChunk) -> Columns:
        columns: Columns = {}
        for index, sample in enumerate(self.samples):
            signal, indices = find_distinct_signal(tested.chunk, sample)
            distinct = build_level_columns(
                signal,
                sample.chemistry,
                self.settings.method,
                with_intervals=not self.study.is_array,
            )
            values: Columns = {name: column[indices] for name, column in distinct.items()}
            if not self.study.is_array:
                values["5hmc_pvalue"] = tested.pvalues[index]
                values["5hmc_fdr"] = self._fdrs[index].adjust_pvalues(tested.pvalues[index])
            values |= self._build_library_columns(tested.chunk, sample)
            columns |= {f"{sample.name}_{name}": column for name, column in values.items()}
        return columns

    def _build_library_columns(self, chunk: Chunk, sample: Sample) -> Columns:
        """Return the data behind a sample's levels, from which `oxbs diff` starts."""
        rows = sample.libraries
        matrices = {"unconverted": chunk.unconverted[rows], "depth": chunk.total[rows]}
        if self.study.is_array:
            matrices = {"beta": chunk.get_signal(sample).beta, "total": chunk.total[rows]}
        elif chunk.raw_counts is not None:
            matrices = dict(zip(matrices, chunk.raw_counts[:, rows], strict=True))
            matrices |= {
                "beta": chunk.get_signal(sample).beta,
                "effective_depth": chunk.total[rows],
            }
        return {
            f"{assay}_{name}": matrix[k]
            for k, assay in enumerate(sample.chemistry.assays)
            for name, matrix in matrices.items()
        }

    @cached_property
    def summary(self) -> pd.DataFrame:
        """The rows of `summary.tsv`."""
        import pandas as pd

        rows = [self._collect_metrics(index) for index in range(len(self.samples))]
        cohort_marks = {mark for sample in self.samples for mark in sample.chemistry.marks}
        for sample, row in zip(self.samples, rows, strict=True):
            rates, statistics = self._rates[sample.name], self._statistics[sample.name]
            findings = [
                *qc.check_rates(rates),
                *qc.check_libraries(row, statistics),
                *qc.check_global_levels(row, statistics, rates),
                *qc.check_relative_5hmc(row, [other for other in rows if other is not row]),
                *check_arrays(row, self._annotations.get(sample.name, {}).get("sex", "")),
                *self._findings[sample.name],
            ]
            if len(sample.chemistry.marks) < len(cohort_marks):
                reason = f"its assays give only one of {' and '.join(MARKS)}: is a library missing?"
                findings.append(Finding("warn", reason))
            row |= build_qc_columns(findings)
        summary, qc_columns = pd.DataFrame(rows), list(build_qc_columns([]))
        return summary.drop(columns=qc_columns).join(summary[qc_columns])

    def _collect_metrics(self, index: int) -> dict[str, Any]:
        name, chemistry, _ = self.samples[index]
        row: dict[str, Any] = {"sample": name}
        if "group" in self._annotations.get(name, {}):
            row["group"] = self._annotations[name]["group"]
        row |= self._statistics[name].compute_metrics()
        if self._fdrs:
            row["tested"] = self._fdrs[index].tests
            row["with_5hmc"] = self._fdrs[index].count_discoveries(DETECTION_FDR)
        row["corrected"] = not chemistry.is_perfect
        row["oxidation"] = compute_oxidation_rate(self._rates[name])
        for assay, estimate in self._rates[name].items():
            conversion = qc.build_conversion_columns(estimate.rates)
            row |= {f"{assay}_{column}": value for column, value in conversion.items()}
        return row | self.study.import_metrics.get(name, {})
