"""Tables of spike-in controls: BED with states, contigs and their states, or the CEGX table."""

from pathlib import Path

import numpy as np

from methquant.core.errors import InputError
from methquant.core.intervals import MAX_POSITION, Intervals
from methquant.core.typing import Ints
from methquant.io.tables.bed import BED_COLUMNS
from methquant.io.tables.reader import CHROM, TextTable, read_table
from methquant.oxbs.chemistry import STATES
from methquant.oxbs.controls import NO_CONTROL, Controls, parse_states

# Oxidized forms that control sequences carry, and that no assay here measures.
_IGNORED_STATES = ("5fc", "fc", "5cac", "cac")
_CEGX_COLUMNS = ("sequence_name", "base_position", "short_description")


def read_controls(path: Path | str) -> Controls:
    """Read the positions and states of control cytosines.

    Parameters
    ----------
    path
        Rows of `chrom start end state`; rows of `chrom state` for whole contigs; or the table of
        the CEGX TrueMethyl controls. A state is C, 5mC or 5hmC; 5fC and 5caC rows are ignored.

    Returns
    -------
    Controls
    """
    table = read_table(Path(path), _CEGX_COLUMNS, headerless=BED_COLUMNS)
    is_cegx = all(map(table.find_column, _CEGX_COLUMNS))
    table, spans, column = _parse_cegx_table(table) if is_cegx else _parse_bed(table)
    # CEGX appends the strand, which the position implies.
    labels = [label.rstrip("+-") for label in table.get_text(column)]
    is_ignored = np.isin([label.lower().replace("-", "") for label in labels], _IGNORED_STATES)
    state = parse_states(labels)
    table.reject_rows(
        (state == NO_CONTROL) & ~is_ignored, column, "is not a state; write C, 5mC or 5hmC"
    )
    table.reject_rows(
        spans.end == spans.start, column, "is on no base; BED ends after the last one"
    )
    for index in range(len(STATES)):
        first, stop = spans[state == index].merge_overlaps().find_overlaps(spans)
        problem = "overlaps a control of another state"
        table.reject_rows((stop > first) & (state > index), column, problem)
    if is_ignored.all():
        raise InputError(f"{path} has no control of C, 5mC or 5hmC")
    return Controls(spans[~is_ignored], state[~is_ignored], spans[is_ignored])


def _parse_bed(table: TextTable) -> tuple[TextTable, Intervals, str]:
    column = table.find_column("state", "modification", "type", "name")
    if len(table.columns) == 2:
        start = np.zeros(len(table), np.int64)
        spans = _make_intervals(table.get_text(table.require_column(*CHROM)), start, MAX_POSITION)
        return table, spans, column or table.columns[1]
    if column is None:
        raise InputError(f"{table.path} has no states; write C, 5mC or 5hmC in column 4")
    return table, table.parse_intervals(), column


def _parse_cegx_table(table: TextTable) -> tuple[TextTable, Intervals, str]:
    """Parse a row per base, counted from 1, in which only cytosines have a description."""
    name, position, description = map(table.require_column, _CEGX_COLUMNS)
    table = table.filter_rows(np.array(table.get_text(description)) != "")
    start = table.parse_integers(position, low=1) - 1
    return table, _make_intervals(table.get_text(name), start, 1), description


def _make_intervals(names: list[str], start: Ints, length: int) -> Intervals:
    indices = {name: index for index, name in enumerate(dict.fromkeys(names))}
    contig = np.array([indices[name] for name in names], np.int32)
    return Intervals(tuple(indices), contig, start, start + length)
