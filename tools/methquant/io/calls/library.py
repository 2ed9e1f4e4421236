"""Imports the files of one library, in any supported format, as sorted calls."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from methquant.core.contigs import match_contigs, require_shared_contigs
from methquant.core.errors import InputError, add_error_context, format_items
from methquant.core.genome import Genome
from methquant.core.typing import Ints
from methquant.io.calls.alignment_reader import BisulfiteReads
from methquant.io.calls.format_detection import MIN_MATCH_FRACTION
from methquant.io.calls.text_reader import CallText
from methquant.io.inputs.controls import read_controls
from methquant.io.reads.bam import is_alignment_file
from methquant.io.reference.genome import read_genome
from methquant.io.stage_files.base import is_parquet
from methquant.oxbs.controls import Controls
from methquant.oxbs.sequencing.accumulator import MERGED, PLUS_CPG, UNKNOWN, CallAccumulator
from methquant.oxbs.sequencing.calls import Calls, sort_contigs
from methquant.oxbs.sequencing.context import Reference, select_calls
from methquant.oxbs.sequencing.join import sum_libraries
from methquant.settings.assays import Assay
from methquant.settings.calls import CallSettings

log = logging.getLogger(__name__)

_FILTER_REASONS = {
    "no_reads": "rows without reads",
    "other_mark": "rows of another modification",
    "repeated": "rows that repeat a site for another modification or motif",
    "opposite_strand": "rows on the opposite strand of a deeper row",
    "outside_cpg": "calls outside CpGs",
    "not_in_genome": "calls on no cytosine of the genome",
    "ignored_control": "calls at 5fC or 5caC controls",
    "unmapped": "unmapped reads",
    "secondary": "secondary or supplementary reads",
    "duplicate": "duplicate reads",
    "failed": "reads that failed quality control",
    "discordant": "reads outside a proper pair",
    "no_bases": "reads without bases",
    "low_mapq": "reads of low mapping quality",
    "unknown_strand": "reads of unknown strand",
    "no_reference": "reads on contigs that the genome lacks",
    "mate_overlap": "calls that repeat the mate's",
    "dovetail": "calls in dovetailed mate ends, as Bismark's extractor does",
    "low_base_quality": "calls of low base quality",
}
_EMPTY_FILE_HINTS = {
    "outside_cpg": "give `all_contexts`",
    "other_mark": (
        "it has no rows for the modification that this assay measures; a file without 5hmC rows, "
        "or made with --combine-mods, needs `assay` bs"
    ),
}
_SUMMARY_ROW_NAMES = ("total", "totals", "sum", "mean", "average")


class ImportedFile:
    """One file, read whole into a compact form. `chunks` may be called once."""

    def __init__(
        self, source: CallText | BisulfiteReads, reference: Reference, settings: CallSettings
    ) -> None:
        self.path, self.name = source.path, source.path.name
        self._accumulator = CallAccumulator(source.repeat_policy, source.dropped)
        type_counts = np.zeros(MERGED + 1, np.int64)
        with add_error_context(self.path):
            for rows in source:
                selected = select_calls(rows, reference, settings, source.dropped)
                type_counts += np.bincount(selected.site_type, minlength=len(type_counts))
                self._accumulator.add_rows(selected)
            _validate_filter_counts(int(type_counts.sum()), +source.dropped)
            self.contigs = self._accumulator.close_contigs(reference.names)
            for name in self.contigs:
                if name.casefold().rstrip(":") in _SUMMARY_ROW_NAMES:
                    raise InputError(f"the row '{name}' is a summary, not a site; delete it")
        dropped, strands = +source.dropped, _describe_strands(type_counts)
        self.metadata = {
            "file": self.name,
            "format": source.format,
            "strands": strands,
            "dropped": dict(sorted(dropped.items())),
        }
        filtered = f"; {_format_filter_counts(dropped)}" if dropped else ""
        self.summary = f"{self.name} ({source.format}, strands {strands}{filtered})"

    def chunks(self) -> Iterator[Calls]:
        """Yield the calls in order."""
        return self._accumulator.iter_calls(self.contigs, str(self.path))


def _validate_filter_counts(selected_count: int, dropped: Counter[str]) -> None:
    match_count = selected_count + dropped["outside_cpg"]
    if match_count < MIN_MATCH_FRACTION * (match_count + dropped["not_in_genome"]):
        raise InputError(f"{_format_filter_counts(dropped)}; give the genome build of the calls")
    if not selected_count:
        hints = (hint for reason, hint in _EMPTY_FILE_HINTS.items() if dropped[reason])
        hint = next(hints, "check how it was made")
        raise InputError(f"no call is left ({_format_filter_counts(dropped)}); {hint}")


def _describe_strands(type_counts: Ints) -> str:
    if type_counts[MERGED]:
        return "merged by the caller"
    if type_counts[PLUS_CPG:].any():
        return "merged"
    return "unknown" if type_counts[UNKNOWN] == type_counts.sum() else "apart"


def _format_filter_counts(dropped: Counter[str]) -> str:
    parts = [f"{count:,} {_FILTER_REASONS[reason]}" for reason, count in dropped.items()]
    return "dropped " + (", ".join(parts) or "nothing")


class ImportedLibrary:
    """The sum of a library's files, such as its lanes. `chunks` may be called once."""

    def __init__(
        self,
        paths: Sequence[Path],
        assay: Assay,
        settings: CallSettings,
        genome: Genome | Path | str | None = None,
        controls: Controls | Path | str | None = None,
    ) -> None:
        _validate_paths(paths)
        if isinstance(genome, Path | str):
            genome = read_genome(genome)
        if isinstance(controls, Path | str):
            controls = read_controls(controls)
        reference = (
            Reference(genome, controls.spans, controls.ignored)
            if controls
            else Reference(genome, None)
        )
        sources = (_open_source(path, reference, assay, settings) for path in paths)
        self._files = [ImportedFile(source, reference, settings) for source in sources]
        if genome is not None:
            _validate_contigs(self._files, genome, reference.control_contigs)
        self.contigs = sort_contigs(name for file in self._files for name in file.contigs)
        self.name = " + ".join(file.name for file in self._files)
        self.summary = " + ".join(file.summary for file in self._files)
        self.metadata: dict[str, Any] = {
            "files": [file.metadata for file in self._files],
            "genome": genome and genome.digest,
            "controls": controls.spans.compute_digest() if controls else None,
        }

    def chunks(self) -> Iterator[Calls]:
        """Yield the calls in order."""
        if len(self._files) == 1:
            return self._files[0].chunks()
        return sum_libraries(self._files, self.name)


def _validate_paths(paths: Sequence[Path]) -> None:
    for index, path in enumerate(paths):
        if any(path.samefile(other) for other in paths[:index]):
            raise InputError(f"{path} is given twice; name each file once")
        if is_parquet(path):
            raise InputError(f"{path} is imported already; give it to the next stage")


def _open_source(
    path: Path, reference: Reference, assay: Assay, settings: CallSettings
) -> CallText | BisulfiteReads:
    if not is_alignment_file(path):
        return CallText(path, reference, assay, settings)
    if assay == "nanopore":
        raise InputError(f"{path} holds alignments; give the bedMethyl file of `modkit pileup`")
    return BisulfiteReads(path, reference, settings)


def _validate_contigs(
    files: Sequence[ImportedFile], genome: Genome, control_contigs: Sequence[str]
) -> None:
    """Require the library to be on the genome. A file of spike-ins alone need not be."""
    expected = (*genome.contigs, *control_contigs)
    foreign = [file for file in files if (match_contigs(file.contigs, expected) < 0).all()]
    if len(foreign) == len(files):
        require_shared_contigs(files[0].path, files[0].contigs, genome.contigs)
    for file in foreign:
        log.warning(
            "%s is on %s, which the genome lacks; unless they are spike-ins, check the build",
            file.path,
            format_items(file.contigs, 3),
        )
