"""Methylation calls from bisulfite alignments, sorted or not."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from methquant.core.errors import InputError
from methquant.core.intervals import POSITION_BITS
from methquant.core.parallel import map_in_threads
from methquant.core.typing import Ints
from methquant.io.calls import caller
from methquant.io.calls.mate_pairing import Batch, MateFinder
from methquant.io.reads.bam import Alignments
from methquant.io.reads.header import AlignmentHeader
from methquant.oxbs.sequencing.accumulator import RepeatPolicy, Rows
from methquant.oxbs.sequencing.context import Reference
from methquant.settings.calls import CallSettings

log = logging.getLogger(__name__)

# The minimum mapping and base qualities of Bismark's extractor and of MethylDackel, in the order
# of `PRODUCERS`.
_DEFAULT_THRESHOLDS = {
    "bismark": (0, 0),
    "XG-tagged": (0, 0),
    "bwa-meth": (10, 5),
    "biscuit": (10, 5),
    "bsmap": (10, 5),
}
_UNSUPPORTED = {
    "corrupt": "a read's tags or CIGAR do not fit its bases; write the file again",
    "bs_seeker2": (
        "it was aligned by BS-Seeker2, whose XM and XG tags differ from Bismark's; give the CGmap "
        "file of bs_seeker2-call_methylation.py"
    ),
    "modbam": "it has base modification tags (MM); give the bedMethyl file of `modkit pileup`",
    "untagged": (
        "it has reads with no bisulfite strand tag (XG, YD or ZS); give alignments from Bismark, "
        "DRAGEN, BSBolt, bwa-meth, BISCUIT or BSMAP, or the aligner's methylation calls"
    ),
}
_NEGLIGIBLE_NON_DIRECTIONAL, _MAX_NON_DIRECTIONAL = 0.01, 0.25  # As fractions of the reads.
_MAX_CONTIG_LENGTH = 2**31 - 1


class BisulfiteReads:
    """Iterate, once, for the counts of each batch of reads. `dropped` counts what is filtered."""

    repeat_policy: RepeatPolicy = "sum"

    def __init__(self, path: Path, reference: Reference, settings: CallSettings) -> None:
        self.path, self._reference = path, reference
        self.dropped: Counter[str] = Counter()
        self._called: Counter[str] = Counter()
        self._file = Alignments(path, reference.genome)
        header = self._file.header
        if self._file.is_cram and reference.genome is None:
            raise InputError(f"{path} is CRAM, which needs its reference; give `genome`")
        self._mate_order = _detect_mate_order(path, header, settings)
        self._indices = reference.get_contig_indices(header.contigs)
        axis, lengths = (values[self._indices] for values in reference.get_contig_spans())
        self._validate_lengths(lengths)
        has_controls = np.isin(self._indices, reference.control_keys >> POSITION_BITS)
        # CRAM stores bases as differences from the reference, so it has none without it.
        is_callable = (axis >= 0) | (has_controls & (not self._file.is_cram))
        lengths = np.minimum(header.lengths, _MAX_CONTIG_LENGTH)
        all_contexts = has_controls | settings.all_contexts
        self._contigs = np.column_stack([axis, lengths, all_contexts, is_callable])
        self._bases = reference.load_bases()
        self._limits = [
            [
                min_mapq if settings.min_mapq is None else settings.min_mapq,
                min_quality if settings.min_base_quality is None else settings.min_base_quality,
                settings.ignore_start,
                settings.ignore_start_r2,
                settings.ignore_end,
                bool(_list_bismark_commands(header)),
            ]
            for min_mapq, min_quality in _DEFAULT_THRESHOLDS.values()
        ]

    @property
    def format(self) -> str:
        """The producers of the reads that were called."""
        programs = self._file.header.parse_lines("PG")
        is_dragen = any("DRAGEN" in program.get("ID", "") for program in programs)
        return ("dragen" if is_dragen else " and ".join(+self._called)) + " alignments"

    def _validate_lengths(self, genome_lengths: Ints) -> None:
        header = self._file.header
        if len(rows := np.flatnonzero((genome_lengths >= 0) & (genome_lengths != header.lengths))):
            row = rows[0]
            raise InputError(
                f"{self.path}: {header.contigs[row]!r} has {header.lengths[row]:,} bases, but "
                f"{genome_lengths[row]:,} in the genome; give the build that the reads were "
                "aligned to"
            )

    def __iter__(self) -> Iterator[Rows]:
        batches = MateFinder(self._file.iter_chunks())
        for rows, outcomes in map_in_threads(self._call_batch, batches):
            self._validate_outcomes(outcomes)
            for outcome, count in outcomes.items():
                (self._called if outcome in _DEFAULT_THRESHOLDS else self.dropped)[outcome] += count
            if self._called.total() > self._called["bismark"]:
                # On a contig without a sequence, only the controls are known to be cytosines.
                is_in_genome = self._reference.get_contig_spans()[0][rows.contig] >= 0
                rows = rows.take_rows(is_in_genome | self._reference.is_control(rows.encode_keys()))
            yield rows
        self._validate_strands()
        if batches.released_count:
            log.warning(
                "%s: %s reads were counted without their mates; if those are elsewhere in the "
                "file, overlaps count twice, so sort it by position or by name",
                self.path,
                f"{batches.released_count:,}",
            )

    def _validate_strands(self) -> None:
        count, total = self.dropped.pop("non_directional", 0), self._called["bwa-meth"]
        problem = f"{count:,} of {total:,} reads do not fit a directional library"
        if count > _MAX_NON_DIRECTIONAL * total:
            raise InputError(f"{problem}, which bwa-meth needs; align them with Bismark")
        if count > _NEGLIGIBLE_NON_DIRECTIONAL * total:
            log.warning("%s: %s, and are called on the wrong strand", self.path, problem)

    def _validate_outcomes(self, outcomes: dict[str, int]) -> None:
        for outcome, problem in _UNSUPPORTED.items():
            if outcomes[outcome]:
                raise InputError(problem)
        needs_genome = outcomes["no_reference"] or any(
            outcomes[producer] for producer in _DEFAULT_THRESHOLDS if producer != "bismark"
        )
        if needs_genome and self._reference.genome is None:
            raise InputError("reads without an XM tag are called against a genome; give `genome`")

    def _call_batch(self, batch: Batch) -> tuple[Rows, dict[str, int]]:
        # Only the pages that are written take up memory.
        calls = np.empty((len(batch.records.data), caller.CALL_FIELD_COUNT), np.int32)
        outcomes = np.zeros(len(caller.OUTCOMES), np.int64)
        count = caller.call_methylation(
            *batch.records,
            batch.mates,
            self._mate_order,
            self._contigs,
            *self._bases,
            self._limits,
            calls,
            outcomes,
        )
        contig, position, site_type, state, _ = calls[:count].T
        total = np.ones(count, np.int32)
        rows = Rows(self._indices[contig], position, site_type.astype(np.uint8), state, total)
        rows = rows.sort_rows()
        counts = dict(zip(caller.OUTCOMES, outcomes.tolist(), strict=True))
        return rows.sum_duplicates(rows.encode_keys()), counts


def _list_bismark_commands(header: AlignmentHeader) -> list[str]:
    programs = header.parse_lines("PG")
    return [p.get("CL", "") for p in programs if p.get("ID", "").lower().startswith("bismark")]


def _detect_mate_order(path: Path, header: AlignmentHeader, settings: CallSettings) -> int:
    """Decide from Bismark's command line how read 1 is told from read 2.

    Bismark flags read 1 of a CTOT or CTOB pair as the second mate, but always writes it first.
    """
    commands = [command for command in _list_bismark_commands(header) if "old_flag" not in command]
    is_pbat = [bool(re.search(r"\s--?pbat\b", command)) for command in commands]
    if commands and all(is_pbat):
        return caller.BY_SWAPPED_FLAG
    is_mixed = any(is_pbat) or any(re.search(r"\s--?non_?d", command) for command in commands)
    if not is_mixed and all(commands):
        return caller.BY_FLAG
    order = next(iter(header.parse_lines("HD")), {})
    if order.get("SO") not in ("coordinate", "queryname") and "GO" not in order:
        return caller.BY_FILE_ORDER
    is_paired = any(re.search(r"\s-1\s", command) for command in commands)
    if is_mixed and is_paired and settings.ignore_start != settings.ignore_start_r2:
        raise InputError(
            f"{path} holds sorted non-directional pairs from Bismark, whose flags do not tell read "
            "1 from read 2; give the unsorted file, or equal `ignore_start` and `ignore_start_r2`"
        )
    return caller.BY_FLAG
