"""The regions to export: a BED file, or the probes of an array manifest."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from methquant.core.intervals import Intervals
from methquant.io.tables.bed import read_bed_table
from methquant.io.tables.reader import END, iter_text_blocks, normalize_column_name

log = logging.getLogger(__name__)

_HEAD_BYTES = 1 << 13


@dataclass(frozen=True)
class Regions:
    """A user's regions, in the order of their file. `names` may be absent."""

    source: object
    intervals: Intervals
    names: Sequence[str] | None = None


def _is_manifest(path: Path) -> bool:
    """A manifest gives each probe one position, where a table of regions has starts and ends."""
    head = next(iter_text_blocks(path, _HEAD_BYTES))[:_HEAD_BYTES].decode(errors="replace")
    cells = set(map(normalize_column_name, re.split(r'[,;\t\r\n"]', head)))
    has_position = not cells.isdisjoint(("pos", "position")) and cells.isdisjoint(END)
    return has_position or not cells.isdisjoint(("mapinfo", "cpg_beg"))


def read_export_regions(path: Path) -> Regions:
    """A manifest's probes that have no position are left out."""
    if _is_manifest(path):
        from methquant.io.arrays.manifest import Manifest

        manifest = Manifest(path)
        sites = manifest.sites
        is_mapped = sites.contig >= 0
        if not is_mapped.all():
            log.info("%s: left out %d probes that have no position", path, (~is_mapped).sum())
        names = [probe for probe, keep in zip(manifest.probes, is_mapped, strict=True) if keep]
        return Regions(path, sites[is_mapped], names)
    table = read_bed_table(path)
    column = table.find_column("name", "probe", "probe_id", "id", "gene")
    return Regions(path, table.parse_intervals(), table.get_text(column) if column else None)
