"""Columns of values on their loci or on a user's regions, written as tables, AnnData or tracks."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from methquant.core.contigs import match_contigs, require_shared_contigs
from methquant.core.errors import InputError, OptionError
from methquant.core.intervals import Intervals
from methquant.core.parallel import map_in_threads, split_rows
from methquant.core.typing import Floats
from methquant.io.stage_files.base import StageFile
from methquant.io.tables.writer import escape_formula
from methquant.results.columns import (
    ResultColumn,
    find_contig_ends,
    has_coordinates,
    iter_interval_chunks,
    split_read_chunks,
)
from methquant.results.export_regions import Regions
from methquant.results.tracks import write_track
from methquant.stats.region_sums import RegionSums

if TYPE_CHECKING:
    from methquant.io.tables.large_writer import TextColumn

log = logging.getLogger(__name__)

_DECIMALS = 6
_POOLED_CELLS = 1 << 26  # Regions × columns in memory. Each further batch reads the files again.
_BED_HEADER = ("#chrom", "start", "end", "name", "score", "strand")
_LOCUS_COLUMNS = ("cpg_density", "control")


class _Chunk(NamedTuple):
    """Consecutive output rows: their coordinates and names, if any, and each column's values."""

    loci: Intervals | None
    names: Sequence[str] | None
    values: list[Floats]


class Exporter:
    """Writes `columns` pooled over `regions`, or without regions on the loci of their file."""

    def __init__(self, columns: Sequence[ResultColumn], regions: Regions | None = None) -> None:
        self.columns, self._regions = columns, regions
        self._files = list(dict.fromkeys(column.file for column in columns))
        if regions:
            for file in self._files:
                _require_poolable(file, regions)

    def write_table(self, path: Path, *, as_bed: bool = False) -> None:
        """Write a TSV file, or with `as_bed` six BED columns and the values under a comment."""
        from methquant.io.tables.large_writer import write_large_table

        first = self._files[0]
        if as_bed and not has_coordinates(first):
            raise InputError(f"{first.path} has probes without positions; use `format` tsv")
        header = list(_BED_HEADER) if as_bed else self._list_locus_columns()
        header += [column.format_name() for column in self.columns]
        chunks = self._iter_chunks()
        rows = (columns for chunk in chunks for columns in _encode_chunk(chunk, as_bed=as_bed))
        write_large_table(path, header, rows)

    def write_anndata(self, path: Path, observations: pd.DataFrame) -> None:
        """Write a layer per value. `columns` must be ordered by value, then as `observations`."""
        from methquant.results.h5ad import write_h5ad

        layers = list(dict.fromkeys(column.value for column in self.columns))
        shape = len(layers), len(observations), -1
        chunks = self._iter_chunks()
        arrays = (np.array(chunk.values, np.float32).reshape(shape) for chunk in chunks)
        write_h5ad(path, observations, self._read_loci(), layers, arrays)

    def write_tracks(
        self,
        paths: Sequence[Path],
        file_format: str,
        contig_lengths: Mapping[str, int] | None = None,
    ) -> None:
        """Write a track for each column. Without `contig_lengths`, contigs end with their data."""
        regions = self._regions.intervals if self._regions else None
        if regions:
            regions = regions[regions.get_sort_order()]
            ends, pool = find_contig_ends([regions]), self._make_pooling_function(regions)
        else:
            ends = find_contig_ends(
                loci for file in self._files for _, loci in iter_interval_chunks(file)
            )
        lengths = _extend_contigs(ends, contig_lengths) if contig_lengths else ends

        def write_column(job: tuple[Path, ResultColumn]) -> None:
            path, column = job
            if regions:
                write_track(path, file_format, regions.contigs, lengths, [(regions, pool(column))])
            elif contigs := column.file.metadata.get("contigs"):
                chunks = (
                    (loci, _read_without_controls(column, rows))
                    for rows, loci in iter_interval_chunks(column.file)
                )
                write_track(path, file_format, tuple(contigs), lengths, chunks)

        list(map_in_threads(write_column, list(zip(paths, self.columns, strict=True))))

    def _make_pooling_function(self, regions: Intervals) -> Callable[[ResultColumn], Floats]:
        sums = {file: RegionSums(regions, iter_interval_chunks(file)) for file in self._files}
        return lambda column: column.pool(sums[column.file])

    def _list_locus_columns(self) -> list[str]:
        if self._regions:
            return ["chrom", "start", "end", *(["name"] if self._regions.names else [])]
        stored = self._files[0].columns
        return [name for name in ("chrom", "start", "end", "probe") if name in stored]

    def _read_loci(self) -> pd.DataFrame:
        """Return a row per output row, indexed by probe or by 1-based `chrom:start-end`."""
        if self._regions:
            loci = self._regions.intervals.to_frame()
            if self._regions.names:
                loci["name"] = self._regions.names
        else:
            loci = self._files[0].read_columns(self._list_locus_columns()).to_pandas()
            for file in self._files:
                for name in (name for name in _LOCUS_COLUMNS if name in file.columns):
                    loci[name] = file.read_column(name)
        if "probe" in loci:
            return loci.set_index("probe")
        start, end = (loci["start"] + 1).astype(str), loci["end"].astype(str)
        return loci.set_index(loci["chrom"].astype(str) + ":" + start + "-" + end)

    def _iter_chunks(self) -> Iterator[_Chunk]:
        if self._regions:
            return self._iter_region_chunks(self._regions)
        if len({_identify_loci(file) for file in self._files}) > 1:
            raise OptionError("these values are on different loci; give `regions`, or one `value`")
        return self._iter_locus_chunks(self._files[0])

    def _iter_region_chunks(self, regions: Regions) -> Iterator[_Chunk]:
        for rows in split_rows(len(regions.intervals), len(self.columns), _POOLED_CELLS):
            loci = regions.intervals[rows]
            values = list(map_in_threads(self._make_pooling_function(loci), self.columns))
            yield _Chunk(loci, regions.names and regions.names[rows], values)

    def _iter_locus_chunks(self, file: StageFile) -> Iterator[_Chunk]:
        for rows in split_read_chunks(file, len(self.columns)):
            loci = file.read_intervals(rows) if has_coordinates(file) else None
            names = file.read_column("probe", rows).tolist() if "probe" in file.columns else None
            yield _Chunk(loci, names, [column.read(rows) for column in self.columns])


def _encode_chunk(chunk: _Chunk, *, as_bed: bool) -> Iterator[list[TextColumn]]:
    from methquant.io.tables import large_writer

    for rows in split_rows(len(chunk.values[0]), len(chunk.values)):
        columns = []
        if chunk.loci is not None:
            columns += large_writer.make_coordinate_columns(chunk.loci[rows])
        zeros = np.zeros(rows.stop - rows.start, np.int32)
        dots = large_writer.make_label_column(["."], zeros)
        if chunk.names is not None:
            names = list(map(escape_formula, chunk.names[rows]))
            columns.append(large_writer.make_label_column(names))
        elif as_bed:
            columns.append(dots)
        if as_bed:
            columns += [large_writer.make_decimal_column(zeros), dots]
        yield columns + [large_writer.make_decimal_column(v[rows], _DECIMALS) for v in chunk.values]


def _require_poolable(file: StageFile, regions: Regions) -> None:
    chunks = iter_interval_chunks(file)
    require_shared_contigs(regions.source, regions.intervals.contigs, file.metadata["contigs"])
    if (unit := file.metadata.get("unit")) in ("window", "region"):
        raise InputError(
            f"{file.path} is already pooled by {unit}; give the levels of single sites, or pass "
            "the regions to `methquant oxbs estimate --regions`"
        )
    overlaps = (np.less(*loci.find_overlaps(regions.intervals)).any() for _, loci in chunks)
    if len(file) and not any(overlaps):
        log.warning("none of the regions of %s has a value in %s", regions.source, file.path)


def _read_without_controls(column: ResultColumn, rows: slice) -> Floats:
    if "control" not in column.file.columns:
        return column.read(rows)
    return np.where(column.file.read_column("control", rows), np.nan, column.read(rows))


def _identify_loci(file: StageFile) -> object:
    """Return a key that is equal for files with the same rows. Tests hold a subset of a grid."""
    return file.path if "contrast" in file.metadata else (file.metadata.get("grid"), len(file))


def _extend_contigs(ends: Mapping[str, int], contig_lengths: Mapping[str, int]) -> dict[str, int]:
    """Extend `ends` to `contig_lengths`. A contig that is absent there keeps its end."""
    lengths = list(contig_lengths.values())
    indices = match_contigs(list(ends), list(contig_lengths))
    return {
        name: max(end, lengths[index]) if index >= 0 else end
        for (name, end), index in zip(ends.items(), indices, strict=True)
    }
