"""A table of counts per window: ours, or the one that R qsea's `makeTable` writes."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from methquant.core.errors import InputError, add_error_context
from methquant.core.intervals import Intervals
from methquant.core.typing import Floats, Ints
from methquant.io.tables.reader import CHROM, read_table_chunks
from methquant.qsea.study import CountMatrix

log = logging.getLogger(__name__)

_MAX_COUNT = 2**31 - 1
_DENSITY = ("cpg_density", "cg_density", "density")


class CountTable(NamedTuple):
    """Sorted windows, their CpG density, and their counts as windows × samples."""

    windows: Intervals
    density: Floats
    counts: CountMatrix


def read_count_table(
    path: Path,
    samples: Sequence[str],
    *,
    needs_density: bool,
    compute_density: Callable[[Intervals], Floats] | None = None,
) -> CountTable:
    """Read windows of one width and the counts of `samples`.

    Without a density column, the density is 0 unless `needs_density`, which then requires
    `compute_density`.
    """
    contigs: dict[str, int] = {}
    coordinates, densities, blocks = [], [], []
    for chunk in read_table_chunks(path, expect=CHROM):
        windows = chunk.parse_intervals()
        codes = np.array([contigs.setdefault(name, len(contigs)) for name in windows.contigs])
        contig = codes.astype(np.int32)[windows.contig]
        coordinates.append((contig, windows.start, windows.end, chunk.lines))
        if column := chunk.find_column(*_DENSITY):
            densities.append(chunk.parse_numbers(column, 0, 10**6))
        elif needs_density and compute_density is None:
            raise InputError(
                f"{path} has no 'cpg_density' column; add one, or give `genome` to compute it"
            )
        columns = chunk.find_sample_columns(samples, suffixes=("", "_counts")).values()
        block = np.array([chunk.parse_integers(name, 0, _MAX_COUNT) for name in columns])
        blocks.append(block.astype(np.min_scalar_type(block.max(initial=0))))
        is_from_r = chunk.find_column("window_start") is not None
    contig, start, end, lines = map(np.concatenate, zip(*coordinates, strict=True))
    del coordinates
    windows, rows = _sort_windows(
        path, Intervals(tuple(contigs), contig, start, end), lines, is_from_r
    )
    counts = np.empty((len(samples), len(windows)), np.int32)
    for sample in range(len(samples)):
        counts[sample] = np.concatenate([block[sample] for block in blocks])[rows]
    density = np.concatenate(densities)[rows] if densities else np.zeros(len(windows))
    if needs_density and not densities and compute_density is not None:
        with add_error_context(path):
            density = compute_density(windows)
    return CountTable(windows, density, counts.T)


def _sort_windows(
    path: Path, windows: Intervals, lines: Ints, is_from_r: bool
) -> tuple[Intervals, Ints]:
    """Return the sorted, 0-based windows, and the rows that they come from."""
    rows = windows.get_sort_order()
    windows = windows[rows]
    widths = windows.end - windows.start
    width = int(np.median(widths[:: 1 + len(rows) // 1000]) + 0.5)
    is_last = np.diff(windows.contig, append=-1) != 0
    steps = np.diff(windows.start)[~is_last[:-1]]
    if is_from_r or (len(steps) and steps.min() == width + 1 and windows.start.min() > 0):
        windows = Intervals(windows.contigs, windows.contig, windows.start - 1, windows.end)
        widths, width = widths + 1, width + 1
    if (is_partial := is_last & (widths < width)).any():
        log.info(
            "%s: %d partial windows at the ends of contigs are dropped", path, is_partial.sum()
        )
        windows, rows, widths = windows[~is_partial], rows[~is_partial], widths[~is_partial]
    if len(invalid := np.flatnonzero((widths != width) | (widths == 0))):
        raise InputError(
            f"{path}, line {lines[rows[invalid[0]]]}: this window is {widths[invalid[0]]} bases "
            f"wide and most are {width}; all must have one width"
        )
    if len(invalid := np.flatnonzero(np.diff(windows.encode_positions(windows.start)) < width)):
        raise InputError(
            f"{path}, line {lines[rows[invalid[0] + 1]]}: this window overlaps the one on line "
            f"{lines[rows[invalid[0]]]}; give each position once"
        )
    return windows, rows
