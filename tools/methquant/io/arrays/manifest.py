"""Array manifests (Illumina's CSV, and tables like those of SeSAMe and minfi) and probe masks."""

import itertools
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from methquant.core.errors import InputError, format_items
from methquant.core.intervals import MAX_POSITION, Intervals
from methquant.core.typing import Bools, Ints
from methquant.io.arrays.matrices import PROBE, parse_probe_ids
from methquant.io.tables.reader import (
    CHROM,
    MISSING,
    TextTable,
    iter_text_blocks,
    normalize_column_name,
    read_table,
    read_table_chunks,
)
from methquant.oxbs.arrays.noob import GREEN, RED, ControlBeads, ProbeDesign
from methquant.oxbs.arrays.paired_arrays import find_probe_rows
from methquant.oxbs.arrays.processing import remove_suffix
from methquant.oxbs.sequencing.calls import sort_contigs

_IDS = (*PROBE, "id", "name")
_ROW_NAMES = "column_1"  # As R saves minfi's locations.
_CHROM = ("cpg_chrm", *CHROM)
_ORIGINS = {"mapinfo": 1, "cpg_beg": 0, "pos": 1, "position": 1, "start": 0, "chromstart": 0}
_ADDRESS_A = ("addressa_id", "address_a", "addressa", "u")
_ADDRESS_B = ("addressb_id", "address_b", "addressb", "m")
_CHANNEL = ("color_channel", "col", "channel", "color")
_TYPE = ("infinium_design_type", "type", "designtype", "design")
_MASKS = ("mask_general", "m_general", "mask", "mfg_change_flagged")
_USED = {
    *_IDS,
    _ROW_NAMES,
    *_CHROM,
    *_ORIGINS,
    *_ADDRESS_A,
    *_ADDRESS_B,
    *_CHANNEL,
    *_TYPE,
    *_MASKS,
}
_UNMAPPED = {*MISSING, "0", "chr0", "*", "MULTI"}
_TRUE = ("true", "t", "yes", "y", "1", "1.0")
_FALSE = ("false", "f", "no", "n", "0", "0.0", *(word.lower() for word in MISSING))
_CONTROLS_START = re.compile(rb'(?<![^\r\n])"?\[Controls\]')
# A control's address, then its type, colour and name; in the order of `ControlBeads`.
_CONTROL_PATTERNS = (
    r"NEGATIVE\b",
    r"NORM_[AT]\b|NORMALIZATION-RED",
    r"NORM_[CG]\b|NORMALIZATION-GREEN",
    r"BISULFITE CONVERSION I\b.*I[ -]C\d",
    r"BISULFITE CONVERSION I\b.*I[ -]U\d",
    r"BISULFITE CONVERSION II\b",
)
# The type II conversion controls of the 450K and EPIC arrays. SeSAMe lists controls without types.
_CONVERSION_ADDRESSES = (43720395, 70664314, 71718498, 30724412)


class Manifest:
    """`probes` in the file's order, with the columns that describe them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._control_text = ""
        cells, lines = [], []
        for chunk in read_table_chunks(path, _IDS, blocks=self._iter_probe_blocks()):
            used = [name for name in chunk.columns if normalize_column_name(name) in _USED]
            cells.append(chunk.cells.select(used))
            lines.append(chunk.lines)
        self._identifier = chunk.require_column(*_IDS, _ROW_NAMES)
        self._table = TextTable(path, pa.concat_tables(cells), np.concatenate(lines))
        self.probes = parse_probe_ids(self._table, self._identifier)

    def _iter_probe_blocks(self) -> Iterator[bytes]:
        """Illumina lists the controls below the probes, with other columns."""
        blocks = iter_text_blocks(self.path)
        for block in blocks:
            if b"[Controls]" in block and (match := _CONTROLS_START.search(block)):
                rest = b"".join(itertools.chain([block[match.end() :]], blocks))
                self._control_text = "\n".join(rest.decode(errors="replace").splitlines())
                block = block[: match.start()]
            yield block

    @property
    def has_coordinates(self) -> bool:
        return bool(self._table.find_column(*_CHROM) and self._table.find_column(*_ORIGINS))

    @cached_property
    def sites(self) -> Intervals:
        """Each probe's CpG, or a `ch` probe's cytosine. An unmapped probe has contig -1."""
        table = self._table
        chrom, position = table.require_column(*_CHROM), table.require_column(*_ORIGINS)
        is_r_range = normalize_column_name(chrom) == "seqnames"  # These count from 1.
        origin = is_r_range or _ORIGINS[normalize_column_name(position)]
        start = self._parse_integers(position, MAX_POSITION - 2) - origin
        encoded = table.cells[chrom].combine_chunks().dictionary_encode()
        names = tuple(encoded.dictionary.to_pylist())
        is_non_cpg = np.asarray(pc.starts_with(table.cells[self._identifier], "ch"))
        sites = Intervals(names, np.asarray(encoded.indices), start, start + 2 - is_non_cpg)
        sites = sites.reindex_contigs(sort_contigs(n for n in names if n not in _UNMAPPED))
        sites.contig[start < 0] = -1
        return sites

    def find_rows(self, probes: Sequence[str]) -> Ints:
        """Return each probe's row, or -1. An ID without suffix gets its first mapped replicate."""
        rows = find_probe_rows(probes, self.probes)
        if len(absent := np.flatnonzero(rows < 0)):
            column = self._table.find_column("name") or self._identifier
            names = self._table.get_text(column)
            mapped = np.flatnonzero(self.sites.contig >= 0)[::-1].tolist()
            index = {remove_suffix(names[row]): row for row in mapped}
            rows[absent] = [index.get(probes[row], -1) for row in absent.tolist()]
        return rows

    def find_masked_probes(self) -> Bools:
        return _parse_mask(self._table)

    def find_type_one_probes(self) -> Bools:
        if column := self._table.find_column(*_ADDRESS_B):
            return self._parse_integers(column, 2**31) >= 0
        column = self._table.require_column("Infinium_Design_Type", *_TYPE)
        return np.asarray(pc.is_in(self._table.cells[column], pa.array(["I", "1"])))

    def get_probe_design(self) -> ProbeDesign:
        table = self._table
        if not all(table.find_column(*names) for names in (_ADDRESS_A, _ADDRESS_B, _CHANNEL)):
            raise InputError(
                f"{self.path} lacks the columns AddressA_ID, AddressB_ID and Color_Channel, which "
                f"IDATs need; it has {format_items(table.columns)}; give Illumina's CSV manifest"
            )
        first, second = (
            self._parse_integers(table.require_column(*names), 2**31)
            for names in (_ADDRESS_A, _ADDRESS_B)
        )
        column, is_type_one = table.require_column(*_CHANNEL), second >= 0
        is_red, is_green = (
            np.asarray(pc.starts_with(table.cells[column], c, ignore_case=True)) for c in "RG"
        )
        # A channel follows from the next base in the genome, so an unmapped probe may have none.
        is_unreadable = is_type_one & ~is_red & ~is_green
        invalid_mask = is_unreadable & (not self.has_coordinates or self.sites.contig >= 0)
        table.reject_rows(invalid_mask, column, "is not Red or Grn, as a type I probe needs")
        addresses = np.where(is_unreadable, -1, [np.where(is_type_one, second, first), first])
        channels = np.where(is_type_one, np.where(is_red, RED, GREEN), [[GREEN], [RED]])
        controls = ControlBeads(*map(self._find_control_addresses, _CONTROL_PATTERNS))
        if not self._control_text:
            is_control = np.asarray(pc.starts_with(table.cells[self._identifier], "ctl"))
            conversion = np.intersect1d(first[is_control], _CONVERSION_ADDRESSES)
            controls = controls._replace(conversion_type_two=conversion)
        return ProbeDesign(addresses, channels.astype(np.int32), controls)

    def _parse_integers(self, column: str, maximum: int) -> Ints:
        """Return -1 where the cell is empty."""
        values = np.nan_to_num(self._table.parse_numbers(column, 0, maximum), nan=-1)
        self._table.reject_rows(values % 1 != 0, column, "is not a whole number")
        return values.astype(np.int64)

    def _find_control_addresses(self, pattern: str) -> Ints:
        matches = re.findall(rf'(?mi)^"?(\d{{1,10}})"?[,;\t]"?(?:{pattern})', self._control_text)
        return np.array(list(map(int, matches)), np.int64)


def read_probe_mask(path: Path, probes: Sequence[str]) -> Bools:
    """Find the `probes` that a list of IDs names, or that a table's mask column flags."""
    table = read_table(path, (*_IDS, *_MASKS), headerless=("probe",))
    ids = table.get_text(table.find_column(*_IDS) or table.columns[0])
    names = list(map(remove_suffix, probes))
    if set(ids).isdisjoint([*probes, *names]):
        raise InputError(
            f"{path} names none of the probes, such as {format_items(probes[:2])}; give a list of "
            "probe IDs for this type of array"
        )
    masked = set(itertools.compress(ids, _parse_mask(table)) if table.find_column(*_MASKS) else ids)
    return np.array([not masked.isdisjoint(pair) for pair in zip(probes, names, strict=True)])


def _parse_mask(table: TextTable) -> Bools:
    """Return the rows that any mask column flags."""
    is_masked = np.zeros(len(table), bool)
    for column in filter(None, map(table.find_column, _MASKS)):
        cells = pc.utf8_lower(table.cells[column])
        is_true, is_false = (np.asarray(pc.is_in(cells, pa.array(w))) for w in (_TRUE, _FALSE))
        table.reject_rows(~is_true & ~is_false, column, "is not TRUE or FALSE")
        is_masked |= is_true
    return is_masked
