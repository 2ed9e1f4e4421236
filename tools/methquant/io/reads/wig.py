"""Coverage from wig files, parsed a block at a time: a file may have a declaration per value."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from methquant.core.intervals import Intervals
from methquant.core.typing import Bools, Ints
from methquant.io.reads.coverage_tracks import make_coverage
from methquant.io.tables.reader import TextTable, iter_text_blocks, split_lines
from methquant.qsea.counting.sources import Coverage, CoverageSource

_MAX_FIELD = 2**32 - 1


class _Declarations(NamedTuple):
    """The fixedStep and variableStep lines of a block. `start` is 1-based."""

    contig: pa.DictionaryArray
    is_fixed: Bools
    start: Ints
    step: Ints
    span: Ints


def open_wig(path: Path) -> CoverageSource:
    """Return a source that parses the file when it is counted."""
    return CoverageSource(str(path), None, _iter_chunks(path))


def _iter_chunks(path: Path) -> Iterator[Coverage]:
    # Each block is preceded by the declaration in effect, so that it can be parsed on its own.
    declaration, line_number = "", 0
    for block in iter_text_blocks(path, 1 << 22):
        lines = split_lines(f"{declaration}\n".encode() + block)
        table = TextTable(path, pa.table({"wig": lines}), line_number + np.arange(len(lines)))
        line_number += len(lines) - 1
        is_content = pc.invert(pc.match_substring_regex(lines, r"^(#|track|browser|$)"))
        if len(table := table.filter_rows(np.asarray(is_content))):
            coverage, declaration = _parse_block(table)
            yield coverage


def _parse_block(table: TextTable) -> tuple[Coverage, str]:
    """Return the values of a block, and the declaration that continues it."""
    lines = table.cells["wig"]
    is_declaration = np.asarray(pc.starts_with(lines, "fixedStep")) | np.asarray(
        pc.starts_with(lines, "variableStep")
    )
    if not is_declaration[0]:
        table.raise_row_error(0, "wig data must follow a fixedStep or variableStep line")
    declared = _parse_declarations(table.filter_rows(is_declaration))
    section = (np.cumsum(is_declaration) - 1)[~is_declaration]
    data = table.filter_rows(~is_declaration)
    words = pc.ascii_split_whitespace(data.cells["wig"].combine_chunks())
    is_fixed = declared.is_fixed[section]
    word_counts = np.asarray(words.value_lengths())
    data.reject_rows(word_counts != 2 - is_fixed, "wig", "does not match its declaration")
    fields = {"position": words.offsets[:-1], "value": pc.subtract(words.offsets[1:], 1)}
    cells = pa.table({name: words.values.take(indices) for name, indices in fields.items()})
    data = TextTable(table.path, cells, data.lines)
    row_counts = np.bincount(section, minlength=len(declared.start))
    index_in_section: Ints = np.arange(len(section)) - (np.cumsum(row_counts) - row_counts)[section]
    start: Ints = declared.start[section] + index_in_section * declared.step[section] - 1
    start[~is_fixed] = data.filter_rows(~is_fixed).parse_integers("position", low=1) - 1
    intervals = Intervals(
        tuple(declared.contig.dictionary.to_pylist()),
        np.asarray(declared.contig.indices)[section],
        start,
        start + declared.span[section],
    )
    continuation = (
        f"{'fixedStep' if declared.is_fixed[-1] else 'variableStep'} "
        f"chrom={declared.contig[-1].as_py()} span={declared.span[-1]} step={declared.step[-1]} "
        f"start={declared.start[-1] + row_counts[-1] * declared.step[-1]}"
    )
    return make_coverage(table.path, intervals, data.parse_numbers("value")), continuation


def _parse_declarations(table: TextTable) -> _Declarations:
    lines = table.cells["wig"].combine_chunks()
    word_lists = pc.ascii_split_whitespace(lines)
    words, rows = word_lists.flatten(), np.asarray(pc.list_parent_indices(word_lists))

    def extract_field(name: str) -> pa.Array:
        matches = np.flatnonzero(np.asarray(pc.starts_with(words, f"{name}=")))
        indices = np.full(len(lines), -1)
        indices[rows[matches]] = matches
        return pc.utf8_slice_codeunits(
            words.take(pa.array(indices, mask=indices < 0)), len(name) + 1
        )

    is_fixed = np.asarray(pc.starts_with(lines, "fixedStep"))
    contig, start = extract_field("chrom"), extract_field("start")
    table.reject_rows(contig.is_null(), "wig", "has no chrom=")
    table.reject_rows(is_fixed & np.asarray(start.is_null()), "wig", "has no start=")
    fields = {"start": start, "step": extract_field("step"), "span": extract_field("span")}
    cells = pa.table({name: values.fill_null("1") for name, values in fields.items()})
    numbers = TextTable(table.path, cells, table.lines)
    return _Declarations(
        contig.dictionary_encode(),
        is_fixed,
        *(numbers.parse_integers(name, 1, _MAX_FIELD) for name in fields),
    )
