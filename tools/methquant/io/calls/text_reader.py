"""A caller's text file: detects its format from the first rows, and then reads all rows."""

import functools
import itertools
import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from methquant.core.errors import InputError, add_error_context
from methquant.core.parallel import map_in_threads
from methquant.io.calls.format_detection import MIN_MATCH_FRACTION, FormatEvidence
from methquant.io.calls.formats import FORMATS, CallFormat, CallLayout, detect_layout
from methquant.io.calls.text_rows import CallBlock, tokenize_calls
from methquant.io.tables.reader import iter_text_blocks
from methquant.oxbs.sequencing.accumulator import MINUS_CPG, RepeatPolicy, Rows
from methquant.oxbs.sequencing.context import Reference
from methquant.settings.assays import CHANNELS, MARK_TITLES, TAPS_ASSAYS, Assay
from methquant.settings.calls import CallSettings

log = logging.getLogger(__name__)

BLOCK_BYTES = 1 << 21
_EVIDENCE_ROWS = 20_000
_EVIDENCE_BLOCKS = 16
_AMPLICON_ROWS = 100  # So few rows may all come from one strand.


def _tokenize_blocks(
    path: Path, layout: CallLayout, blocks: Iterator[bytes]
) -> Iterator[CallBlock]:
    line = layout.skipped_lines + 1
    for tokens in map_in_threads(functools.partial(tokenize_calls, layout=layout), blocks):
        yield CallBlock(path, layout, tokens, line)
        line += tokens.line_count


class CallText:
    """Iterate, once, for the file's covered rows. `dropped` counts the others."""

    def __init__(
        self, path: Path, reference: Reference, assay: Assay, settings: CallSettings
    ) -> None:
        self.path, self._reference, self._assay, self._settings = path, reference, assay, settings
        self.dropped: Counter[str] = Counter()
        blocks = iter_text_blocks(path, BLOCK_BYTES)
        first = next(blocks)
        self._layout = detect_layout(path, first, settings.call_format)
        data = itertools.chain([first[self._layout.skipped_bytes :]], blocks)
        self._remaining_blocks = _tokenize_blocks(path, self._layout, data)
        self._first_blocks = [next(self._remaining_blocks)]
        has_modifications = "modification" in self._layout.columns
        self.repeat_policy: RepeatPolicy = "select" if has_modifications else "reject"
        # Stage files count the reads that show C, which in TAPS are the unmodified ones.
        counts_modified = has_modifications or settings.taps_calls == "modified"
        self._is_complemented = assay in TAPS_ASSAYS and counts_modified
        if assay == "nanopore" and not has_modifications:
            raise InputError(
                f"{path} is {self._layout.format.title}, which has no 5hmC rows; give modkit's "
                "bedMethyl, or `assay` bs"
            )
        with add_error_context(path):
            self._resolve_format()
        if has_modifications and assay != "nanopore":
            log.warning(
                "%s measures 5mC and 5hmC directly; it is read as the counts of %s (%s)",
                path,
                CHANNELS[assay].title,
                " + ".join(MARK_TITLES[mark] for mark in CHANNELS[assay].marks),
            )

    @property
    def format(self) -> str:
        """The name of the detected format."""
        return self._layout.format.name

    def __iter__(self) -> Iterator[Rows]:
        for block in itertools.chain(self._first_blocks, self._remaining_blocks):
            rows = self._parse_block(block, self.dropped)
            if (rows.position - (rows.site_type == MINUS_CPG)).min(initial=0) < 0:
                raise InputError(
                    f"{self.path} has a site before the first base of its contig, so it is not "
                    f"{self._layout.format.title}; for a report that counts from 0, give "
                    "`call_format` cytosine-report-zero"
                )
            yield rows

    def _parse_block(self, block: CallBlock, dropped: Counter[str]) -> Rows:
        """Parse by the current format, which may have changed since `block` was tokenized."""
        rows = replace(block, layout=self._layout).parse_rows(self._reference, self._assay, dropped)
        return (
            rows._replace(methylated=rows.total - rows.methylated)
            if self._is_complemented
            else rows
        )

    def _collect_evidence(self) -> FormatEvidence:
        """Read more blocks while there are too few rows, as after a long control contig."""
        parts: list[Rows] = []
        while True:
            parts += [
                self._parse_block(block, Counter()) for block in self._first_blocks[len(parts) :]
            ]
            evidence = FormatEvidence.from_rows(Rows.concatenate(parts), self._reference)
            rows = evidence.genomic_rows if self._reference.genome else evidence.rows
            if len(rows.position) >= _EVIDENCE_ROWS or len(parts) >= _EVIDENCE_BLOCKS:
                return evidence
            if (block := next(self._remaining_blocks, None)) is None:
                return evidence
            self._first_blocks.append(block)

    def _resolve_format(self) -> None:
        settings, call_format = self._settings, self._layout.format
        if self._layout.is_outside_cpg and not settings.all_contexts:
            raise InputError("it holds CHG or CHH calls; give the CpG file, or `all_contexts`")
        if self._first_blocks[0].has_fractions_for_percentages():
            log.info("%s has fractions in its column of percentages", self.path)
            columns = call_format.columns.replace("percent", "fraction")
            self._layout = replace(self._layout, format=replace(call_format, columns=columns))
        evidence = self._collect_evidence()
        if settings.call_format != self.format and (other := self._find_alternative(evidence)):
            self._layout = replace(self._layout, format=other)
            evidence = self._collect_evidence()
        self._validate_evidence(evidence)

    def _validate_evidence(self, evidence: FormatEvidence) -> None:
        settings, call_format = self._settings, self._layout.format
        evidence.require_match(call_format.title)
        if (
            settings.keep_strands
            and call_format.merges_onto_plus
            and evidence.is_plus_strand_only()
        ):
            raise InputError(
                "it has no minus strand, so its caller seems to have merged the strands; leave "
                "out `keep_strands`"
            )
        has_contexts = "context" in self._layout.columns or evidence.has_genome
        if has_contexts or settings.all_contexts:
            return
        if evidence.has_mixed_contexts(is_inverted=self._assay in TAPS_ASSAYS):
            raise InputError(
                "its sites are so dense and so little methylated that it seems to mix CpG, CHG "
                "and CHH calls; give `genome` to select the CpGs, or `all_contexts` to keep all"
            )

    def _find_alternative(self, evidence: FormatEvidence) -> CallFormat | None:
        """Return another format with the same columns, if the rows show that the file has it."""
        if self.format == "cytosine-report":
            fractions = (evidence.compute_match_fraction(shift) for shift in (0, 1))
            is_zero_based = next(fractions) < MIN_MATCH_FRACTION <= next(fractions)
            return FORMATS["cytosine-report-zero"] if is_zero_based else None
        if self.format != "bismark-zero" or evidence.has_adjacent_rows():
            return None
        if evidence.has_genome:
            if evidence.compute_context_fraction(MINUS_CPG) < 0.95:
                return None
            # Once strands are merged, the calls of a G and of its CpG give the same row.
            row_count = len(evidence.genomic_rows.position)
            is_equivalent = (
                row_count == len(evidence.rows.position) and not self._settings.keep_strands
            )
            if is_equivalent or row_count >= _AMPLICON_ROWS:
                return FORMATS["bismark-merged"]
        genome = "" if self._reference.genome else "`genome`, or "
        raise InputError(
            "it may be zero-based calls per cytosine or Bismark's merged CpGs, which look alike; "
            f"give {genome}`call_format` bismark-zero or bismark-merged"
        )
