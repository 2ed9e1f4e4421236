"""Converts the tokenized lines of a caller's text file to validated rows of counts."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from methquant.core.errors import InputError
from methquant.core.intervals import MAX_POSITION
from methquant.core.typing import Bools, Floats, Ints
from methquant.io.calls.formats import STRANDS, CallLayout
from methquant.io.calls.modifications import (
    HYDROXYMETHYL,
    METHYL,
    OTHER,
    has_centered_motif,
    has_cpg_motif,
    parse_modification,
)
from methquant.io.tables.tokenizer import LEVEL, NUMBER, SKIP, WORD, Tokens, tokenize_lines
from methquant.oxbs.sequencing.accumulator import (
    MERGED,
    MINUS,
    MINUS_CPG,
    PLUS,
    PLUS_CPG,
    UNKNOWN,
    Rows,
)
from methquant.oxbs.sequencing.calls import MAX_DEPTH
from methquant.oxbs.sequencing.context import Reference
from methquant.settings.assays import CHANNELS, MARKS, Assay

_ROLES = {"_": SKIP}
_ROLES |= dict.fromkeys(("percent", "fraction", "frequency_c", "frequency_t"), LEVEL)
_ROLES |= dict.fromkeys(("chrom", "strand", "context", "modification"), WORD)
# By context (other, CpG) and strand (combined onto plus, plus, minus, not stated).
_SITE_TYPES = np.array(
    [[PLUS, PLUS, MINUS, UNKNOWN], [MERGED, PLUS_CPG, MINUS_CPG, UNKNOWN]], np.uint8
)
_STRAND_COLUMNS = {word: strand % 3 for word, strand in STRANDS.items()} | {"*": 3}
_LEVEL_TOLERANCE = 0.0101  # MethylDackel truncates its percentages.
_MIN_FREQUENCY_SUM, _MAX_FREQUENCY_SUM = 0.1, 1.02


def tokenize_calls(block: bytes, layout: CallLayout) -> Tokens:
    """Tokenize a block of lines, reading the columns that `layout` names."""
    roles = [_ROLES.get(name, NUMBER) for name in layout.columns]
    return tokenize_lines(block, roles, layout.separator, layout.optional_cell_count)


@dataclass(frozen=True)
class CallBlock:
    """The cells of some lines, of which the first is line `first_line` of the file."""

    path: Path
    layout: CallLayout
    tokens: Tokens
    first_line: int

    def parse_rows(self, reference: Reference, assay: Assay, dropped: Counter[str]) -> Rows:
        """Return the covered rows, with the site types that the caller gives them.

        A row with a strand but no context is taken for a CpG. A position may be -1, which
        shows that the format's origin is wrong.
        """
        if self.tokens.ragged_cell_count:
            raise InputError(
                f"{self.path}, line {self.first_line + self.tokens.line_count}: "
                f"{self.tokens.ragged_cell_count} cells where the {self.layout.format.title} above "
                f"has {self.layout.cell_count}; the file is truncated or joins several, so copy it "
                "again"
            )
        position = self._parse_integers("position", MAX_POSITION - 2)
        methylated, total = self._parse_counts()
        site_type = self._parse_site_types(position)
        contig = self._map_words("chrom", lambda name: self._index_contig(reference, name))
        rows = Rows(contig, position - self.layout.format.origin, site_type, methylated, total)
        keep_mask = total > 0
        dropped["no_reads"] += len(keep_mask) - int(np.count_nonzero(keep_mask))
        if self.has_column("modification"):
            rows, is_informative = self._count_modifications(rows, assay)
            dropped["other_mark"] += int(np.count_nonzero(keep_mask & ~is_informative))
            keep_mask &= is_informative
            is_combined = self._map_words("strand", lambda word: word == ".") > 0
            is_other_motif = is_combined & (
                self._map_words("modification", has_centered_motif) == 0
            )
            dropped["outside_cpg"] += int(np.count_nonzero(keep_mask & is_other_motif))
            keep_mask &= ~is_other_motif
        return rows if keep_mask.all() else rows.take_rows(keep_mask)

    def has_column(self, name: str) -> bool:
        """Test whether the format has a column of this content."""
        return name in self.layout.columns

    def has_fractions_for_percentages(self) -> bool:
        """Test for levels of at most 1 that, as percentages, would mean less than one read."""
        if not self.has_column("percent") or self.has_column("methylated"):
            return False
        level, total = self._get_column("percent"), self._get_column("total")
        is_positive = (level > 0) & (total > 0)
        is_impossible = is_positive & (level * total < 50)
        return not (level > 1).any() and bool(2 * is_impossible.sum() > is_positive.sum())

    def _count_modifications(self, rows: Rows, assay: Assay) -> tuple[Rows, Bools]:
        """Count the marks that `assay` measures, and mask the rows that give that count.

        The other modified reads of a 5hmC row are 5mC. Those of a 5mC row may be 4mC, or none
        because the basecaller's model has no 5hmC, so they are not taken for 5hmC.
        """
        modification = self._map_words("modification", parse_modification)
        is_hydroxymethyl = modification == HYDROXYMETHYL
        marks = MARKS if assay == "nanopore" else CHANNELS[assay].marks
        if marks == ("5hmc",):
            return rows, is_hydroxymethyl
        other: Ints | int = 0
        if self.has_column("other_modified"):
            other = self._parse_integers("other_modified", MAX_DEPTH)
        elif marks != MARKS:
            return rows, modification == METHYL
        else:
            self._reject_rows(
                is_hydroxymethyl,
                lambda _: (
                    "this 5hmC row lacks the 5mC count; give all 18 columns of modkit, or all 16 "
                    "of modbam2bed --extended"
                ),
            )
        if marks != MARKS:
            methylated = np.where(is_hydroxymethyl, other, rows.methylated)
            return rows._replace(methylated=methylated), is_hydroxymethyl | (modification == METHYL)
        both = rows._replace(methylated=rows.methylated + other)
        if assay == "nanopore":
            return both._replace(hydroxymethylated=rows.methylated), is_hydroxymethyl
        return both, modification != OTHER

    def _index_contig(self, reference: Reference, contig: str) -> int:
        if not contig.isprintable() or "\ufffd" in contig:
            raise InputError(f"{self.path} is not UTF-8 text near line {self.first_line}")
        return reference.get_contig_index(contig)

    def _get_column(self, name: str) -> Floats:
        read_columns = [column for column in self.layout.columns if column != "_"]
        return np.asarray(self.tokens.values[read_columns.index(name)])

    def _reject_rows(self, invalid_mask: Bools, describe_problem: Callable[[int], str]) -> None:
        if invalid_mask.any():
            row = int(np.argmax(invalid_mask))
            line = self.first_line + self.tokens.lines[row]
            raise InputError(f"{self.path}, line {line}: {describe_problem(row)}")

    def _describe_column(self, name: str) -> str:
        return (
            f"column {self.layout.columns.index(name) + 1} ({name} in {self.layout.format.title})"
        )

    def _parse_integers(self, name: str, maximum: int) -> Ints:
        values = self._get_column(name)
        with np.errstate(invalid="ignore"):
            integers = values.astype(np.int64)
        self._reject_rows(
            (integers != values) | (integers.view(np.uint64) > maximum),
            lambda _: f"{self._describe_column(name)} is not a whole number from 0 to {maximum:,}",
        )
        return integers

    def _map_words(self, name: str, convert: Callable[[str], int]) -> Ints:
        indices = self._get_column(name).astype(np.intp)
        values = np.zeros(len(self.tokens.words), np.int32)
        for index in np.flatnonzero(np.bincount(indices)).tolist():
            values[index] = convert(self.tokens.words[index])
        return values[indices]

    def _parse_counts(self) -> tuple[Ints, Ints]:
        """Return the methylated and the valid calls. Counts take precedence over levels."""
        if self.has_column("frequency_c"):
            return self._parse_frequencies()
        if not self.has_column("methylated"):
            total = self._parse_integers("total", MAX_DEPTH)
            if self.has_column("valid_per_mille"):  # Rounded down, so exact to a depth of 1,000.
                total = -(-total * self._parse_integers("valid_per_mille", 1000) // 1000)
            return np.rint(self._parse_levels(total) * total).astype(np.int64), total
        methylated = self._parse_integers("methylated", MAX_DEPTH)
        valid = methylated
        for name in ("unmethylated", "other_modified"):
            if self.has_column(name):
                valid = valid + self._parse_integers(name, MAX_DEPTH)
        total = valid
        if self.has_column("total"):
            coverage = self._parse_integers("total", MAX_DEPTH)
            self._reject_rows(
                valid > coverage,
                lambda row: (
                    f"counts of {valid[row]} reads exceed the coverage of {coverage[row]}; check "
                    "the column order"
                ),
            )
            total = valid if self.has_column("unmethylated") else coverage
        if self.has_column("percent") or self.has_column("fraction"):
            self._validate_levels(methylated, total)
        return methylated, total

    def _parse_frequencies(self) -> tuple[Ints, Ints]:
        """Convert methylKit's freqC and freqT, whose sum shows whether they are percentages.

        The sum is less than 100 or 1 if the coverage includes reads with another base.
        """
        total = self._parse_integers("total", MAX_DEPTH)
        c, t = (np.where(total > 0, self._get_column(f"frequency_{base}"), 0) for base in "ct")
        scale = np.where(c + t <= _MAX_FREQUENCY_SUM, 1, 100)
        is_valid = (c >= 0) & (c <= scale) & (t >= 0) & (c + t <= _MAX_FREQUENCY_SUM * scale)
        self._reject_rows(
            (total > 0) & ~(is_valid & (c + t >= _MIN_FREQUENCY_SUM * scale)),
            lambda row: f"freqC + freqT is {c[row] + t[row]:g}, which is neither about 100 nor 1",
        )
        return np.rint(c / scale * total).astype(np.int64), total

    def _parse_levels(self, total: Ints) -> Floats:
        """Return the level as a fraction, and 0 where there are no reads."""
        name, maximum = ("percent", 100) if self.has_column("percent") else ("fraction", 1)
        level = np.where(total > 0, self._get_column(name), 0)
        self._reject_rows(
            ~((level >= 0) & (level <= maximum)),
            lambda _: f"{self._describe_column(name)} is not a number from 0 to {maximum}",
        )
        return level / maximum

    def _validate_levels(self, methylated: Ints, total: Ints) -> None:
        level = self._parse_levels(total)
        self._reject_rows(
            np.abs(level * total - methylated) > _LEVEL_TOLERANCE * total,
            lambda row: (
                f"a level of {level[row]:.1%} does not fit {methylated[row]} methylated reads of "
                f"{total[row]}; {self.layout.format.title} has the columns "
                f"'{self.layout.format.columns}'"
            ),
        )

    def _parse_site_types(self, position: Ints) -> Ints:
        call_format = self.layout.format
        site_type = np.full(len(position), UNKNOWN, np.uint8)
        is_cpg = self._parse_contexts()
        if self.has_column("strand"):
            strand = self._map_words("strand", lambda word: _STRAND_COLUMNS.get(word, -1))
            self._reject_rows(
                strand < 0, lambda _: f"{self._describe_column('strand')} is not a strand"
            )
            site_type = _SITE_TYPES[is_cpg, strand]
        if call_format.spans is not None:
            span = self._parse_integers("end", MAX_POSITION) - position
            is_valid = np.zeros(len(span), bool)
            for allowed_span, width in call_format.spans.items():
                is_valid |= span == allowed_span
                if width == 2:
                    site_type[span == allowed_span] = MERGED
            self._reject_rows(
                ~is_valid,
                lambda row: (
                    f"end - start is {span[row]}, which does not fit {call_format.title}; give "
                    "calls for single cytosines or CpGs, all in one format"
                ),
            )
        return site_type

    def _parse_contexts(self) -> Ints | int:
        """Return 1 for the rows that are CpGs or unlabelled, and 0 for the others."""
        if self.has_column("context"):
            pattern = self.layout.format.cpg
            return self._map_words("context", lambda word: bool(re.fullmatch(pattern, word)))
        if self.has_column("modification"):
            return self._map_words("modification", has_cpg_motif)
        return 1
