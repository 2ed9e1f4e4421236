"""Copy-number calls: our `cnv.tsv`, any table like it, or a list of segments such as SEG."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from methquant.core.contigs import require_shared_contigs
from methquant.core.errors import InputError, format_items
from methquant.core.intervals import MAX_POSITION, POSITION_BITS, Intervals
from methquant.core.names import match_spelling
from methquant.core.typing import Ints
from methquant.io.tables.reader import CHROM, END, START, TextTable, read_table
from methquant.io.tables.writer import unescape_formula

_SAMPLE = ("sample", "sample_name", "id")
_RATIO = ("log2_ratio", "seg_mean", "segment_mean", "log2")
_MAX_LOG2_RATIO = 30


def read_cnv(path: Path | str, samples: Sequence[str], contigs: Sequence[str] = ()) -> pd.DataFrame:
    """Read copy-number calls.

    Parameters
    ----------
    path
        A table of bins with a column per sample, or a list of segments such as SEG.
    samples
        The samples to read.
    contigs
        If given, some calls must be on these contigs.

    Returns
    -------
    pandas.DataFrame
        Sorted `chrom start end` (0-based, half-open), and a log2 ratio per sample.
    """
    table = read_table(Path(path), expect=CHROM)
    is_segment_list = table.find_column(*_SAMPLE) and table.find_column(*_RATIO)
    calls = _parse_segments(table, samples) if is_segment_list else _parse_bins(table, samples)
    if contigs:
        require_shared_contigs(path, list(calls["chrom"].unique()), contigs)
    return calls


def _parse_bins(table: TextTable, samples: Sequence[str]) -> pd.DataFrame:
    bins = table.parse_intervals()
    order = bins.get_sort_order()
    _raise_if_overlapping(table, bins, order)
    columns = table.find_sample_columns(samples)
    ratios = pd.DataFrame(
        {
            s: table.parse_numbers(c, -_MAX_LOG2_RATIO, _MAX_LOG2_RATIO)[order]
            for s, c in columns.items()
        }
    )
    finite = ratios.to_numpy()[ratios.notna()]
    if len(finite) > 10 and np.quantile(finite, 0.2) >= 0.75:
        raise InputError(
            f"{table.path} seems to hold copy numbers or plain ratios; give log2 ratios, with 0 "
            "for normal"
        )
    return bins[order].to_frame().join(ratios)


def _parse_segments(table: TextTable, samples: Sequence[str]) -> pd.DataFrame:
    """Split at every sample's breakpoints. What no segment covers is neutral."""
    segments = table.parse_intervals((*START, "loc_start"), (*END, "loc_end"))
    if table.find_column("loc_start", "segment_mean"):  # SEG counts from 1.
        start = np.maximum(0, segments.start - 1)
        segments = Intervals(segments.contigs, segments.contig, start, segments.end)
    names = table.get_text(table.require_column(*_SAMPLE))
    spellings = {name: match_spelling(unescape_formula(name), samples) for name in set(names)}
    segment_samples = np.array([spellings[name] for name in names])
    if not np.isin(segment_samples, samples).any():
        raise InputError(
            f"{table.path} has segments of {format_items(dict.fromkeys(segment_samples), 3)}, "
            f"but the samples are {format_items(samples, 3)}; use the same names"
        )
    values = table.parse_numbers(table.require_column(*_RATIO), -_MAX_LOG2_RATIO, _MAX_LOG2_RATIO)
    edges = np.unique(
        np.r_[segments.encode_positions(segments.start), segments.encode_positions(segments.end)]
    )
    contig = (edges >> POSITION_BITS).astype(np.int32)
    bins = Intervals(
        segments.contigs, contig[1:], edges[:-1] & MAX_POSITION, edges[1:] & MAX_POSITION
    )
    bins = bins[contig[1:] == contig[:-1]]
    ratios = {}
    for sample in samples:
        rows = np.flatnonzero(segment_samples == sample)
        rows = rows[segments[rows].get_sort_order()]
        _raise_if_overlapping(table, segments, rows)
        first, stop = segments[rows].find_overlaps(bins)
        ratios[sample] = np.where(stop > first, np.r_[values[rows], 0][first], 0)
    return bins.to_frame().join(pd.DataFrame(ratios))


def _raise_if_overlapping(table: TextTable, spans: Intervals, order: Ints) -> None:
    """Allow adjacent intervals to share one base, as they do with inclusive ends."""
    ordered = spans[order]
    is_overlapping = (
        ordered.encode_positions(ordered.start)[1:] < ordered.encode_positions(ordered.end)[:-1] - 1
    )
    if len(rows := np.flatnonzero(is_overlapping)):
        row = rows[0]
        table.raise_row_error(
            order[row + 1], f"overlaps line {table.lines[order[row]]}; give each position once"
        )
