"""Opens the imported libraries or arrays of a study."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from methquant.core.errors import InputError, OptionError, add_error_context, format_items
from methquant.io.stage_files.arrays import ARRAYS, ArraysFile
from methquant.io.stage_files.base import StageFile
from methquant.io.stage_files.calls import CALLS, CallsFile
from methquant.oxbs.arrays.paired_arrays import TREATMENTS
from methquant.oxbs.chemistry import SampleRates
from methquant.oxbs.chunks import Chunk
from methquant.oxbs.controls import NO_CONTROL, Controls
from methquant.oxbs.estimation.pooling import Regions
from methquant.oxbs.sequencing.calls import Calls
from methquant.oxbs.sequencing.study import ControlCounts, SequencedStudy, count_control_calls
from methquant.settings.assays import ASSAYS

if TYPE_CHECKING:
    from methquant.io.inputs.sample_sheet import Sheet

log = logging.getLogger(__name__)

type Libraries = dict[str, dict[str, CallsFile]]


class ArrayStudy:
    """A `ChunkedStudy` of the `samples` in an arrays file."""

    is_array = True

    def __init__(self, file: ArraysFile, samples: Sequence[str]) -> None:
        self._file, self.has_totals = file, file.has_totals
        self.assays: dict[str, tuple[str, ...]] = dict.fromkeys(samples, TREATMENTS)
        self.sources = dict.fromkeys(samples, file.metadata.get("source", "the arrays"))
        self.contigs: tuple[str, ...] = tuple(file.metadata.get("contigs", ()))
        self.import_metrics = dict(next(file.iter_arrays()).qc_metrics)
        if not self.has_totals:
            log.info("There are no intensities, so the two arrays of a pair weigh the same")

    def __iter__(self) -> Iterator[Chunk]:
        columns = [self._file.samples.index(sample) for sample in self.assays]
        return (Chunk.from_arrays(arrays, columns) for arrays in self._file.iter_arrays())

    def measure_rates(self, control_purity: float) -> Mapping[str, SampleRates]:
        return {}


def open_study(
    paths: Sequence[Path], sheet: Sheet | None, controls: Path | None, *, allow_subset: bool
) -> tuple[ArrayStudy | SequencedStudy, list[str]]:
    """Return the samples of `sheet`, by default all, and the names of those that it leaves out."""
    arrays = [path for path in paths if StageFile(path, CALLS, ARRAYS).kind == ARRAYS.name]
    if arrays and len(paths) > 1:
        raise InputError(f"{arrays[0]} holds a whole study of arrays; give it alone")
    if arrays and controls:
        raise OptionError("--controls is for sequencing; for arrays, state --oxidation")
    if arrays:
        file = ArraysFile(arrays[0])
        excluded = find_excluded_samples(sheet, file.samples, "the arrays", allow_subset)
        study = ArrayStudy(file, sheet.samples if sheet else file.samples)
        return study, [*file.metadata.get("excluded_samples", ()), *excluded]
    libraries = open_libraries(paths)
    excluded = find_excluded_samples(sheet, list(libraries), "the imported calls", allow_subset)
    libraries = {sample: libraries[sample] for sample in (sheet.samples if sheet else libraries)}
    if controls is None:
        return SequencedStudy(libraries), excluded
    return SequencedStudy(libraries, *read_control_counts(libraries, controls)), excluded


def find_excluded_samples(
    sheet: Sheet | None, samples: Sequence[str], source: object, allow_subset: bool
) -> list[str]:
    """Return the `samples` without a row in `sheet`, which must name no others."""
    if sheet is None:
        return []
    sheet.require_samples(samples, source)
    excluded = [sample for sample in samples if sample not in sheet.table.index]
    if excluded and not allow_subset:
        raise InputError(
            f"{sheet.path} has no row for {format_items(excluded)}; add the rows, or give "
            "`allow_subset` to leave these samples out"
        )
    return excluded


def read_regions(path: Path) -> Regions:
    """Read a BED file of regions to pool sites in."""
    from methquant.io.tables.bed import read_bed_table

    table = read_bed_table(path)
    names = table.get_text(column) if (column := table.find_column("name")) else None
    return Regions(table.parse_intervals(), names, path)


def open_libraries(paths: Sequence[Path]) -> Libraries:
    """Return the libraries by sample, and then by assay in the order of `ASSAYS`."""
    files = list(map(CallsFile, paths))
    libraries: Libraries = {file.sample: {} for file in files}
    for file in sorted(files, key=lambda file: ASSAYS.index(file.assay)):
        if (other := libraries[file.sample].setdefault(file.assay, file)) is not file:
            raise InputError(
                f"{other.path} and {file.path} both hold the {file.assay} calls of "
                f"'{file.sample}'; import lanes together, and give each library once"
            )
    _require_distinct_sources(files)
    return libraries


def _require_distinct_sources(files: Iterable[CallsFile]) -> None:
    """Reject two libraries that were imported from files of one name, with equal calls."""
    by_source: dict[tuple[str, int], list[CallsFile]] = {}
    for file in files:
        others = by_source.setdefault((file.metadata["source"], len(file)), [])
        for other in others:
            if all(map(_has_equal_counts, other.chunks(), file.chunks(), strict=False)):
                raise InputError(
                    f"{other.name} and {file.name} are the same library; give each its own file"
                )
        others.append(file)


def _has_equal_counts(first: Calls, second: Calls) -> bool:
    return np.array_equal([first.methylated, first.total], [second.methylated, second.total])


def read_control_counts(libraries: Libraries, path: Path) -> tuple[Controls, ControlCounts]:
    """Return the controls in `path`, and each library's calls at them."""
    from methquant.io.inputs.controls import read_controls

    controls = read_controls(path)

    def read_control_calls(file: CallsFile) -> Calls:
        """Read only the contigs that have controls."""
        contigs = np.unique(controls.reindex_contigs(file.contigs).spans.contig)
        parts = (file.read_contig(contig) for contig in contigs)
        selected = [calls[controls.get_states(calls.sites) != NO_CONTROL] for calls in parts]
        return Calls.concatenate(selected or [file.read_rows(slice(0, 0))])

    calls = {
        sample: {assay: read_control_calls(file) for assay, file in files.items()}
        for sample, files in libraries.items()
    }
    with add_error_context(path):
        return controls, count_control_calls(calls, controls)
