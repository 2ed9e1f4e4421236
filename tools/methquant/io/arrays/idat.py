"""Illumina's IDAT files, version 3: a table of field codes and offsets, then the fields."""

import re
import struct
import threading
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from methquant.core.errors import InputError, add_error_context, format_items
from methquant.io.arrays.manifest import Manifest
from methquant.io.streams import open_bytes
from methquant.io.tables.reader import read_table
from methquant.oxbs.arrays.noob import BeadLayout, Scan, extract_probe_intensities
from methquant.oxbs.arrays.paired_arrays import Array, ArrayValues, compute_beta_and_total
from methquant.settings.arrays import ArraySettings

_ADDRESSES, _MEANS, _BARCODE, _POSITION, _COUNT = 102, 104, 402, 404, 1000
_MAX_BYTES = 1 << 28  # Bytes; an EPIC array's file has 14 million.
_USUAL_NAME = re.compile(r"(.+)_(grn|red)\.idat(\.gz)?", re.IGNORECASE)
_MIN_RED_RATIO = 2
_MIN_PRESENT_FRACTION = 0.95


def read_idat(path: Path) -> tuple[Scan, str]:
    """Return the intensities, and the array's `BARCODE_POSITION`, empty if it was erased."""
    with open_bytes(path) as handle:
        data = handle.read(_MAX_BYTES)
    if data[:12] != b"IDAT" + struct.pack("<q", 3):
        raise InputError(f"{path} is not the IDAT file of a methylation array; check the path")
    try:
        (fields,) = struct.unpack_from("<I", data, 12)
        offsets = dict(struct.iter_unpack("<HQ", data[16 : 16 + 10 * min(fields, 1000)]))
        (count,) = struct.unpack_from("<I", data, offsets[_COUNT])
        addresses = np.frombuffer(data, "<i4", count, offsets[_ADDRESSES])
        means = np.frombuffer(data, "<u2", count, offsets[_MEANS])
        parts = [
            _read_string(data, offsets[code]) for code in (_BARCODE, _POSITION) if code in offsets
        ]
        if not count or max(offsets.values()) > len(data):
            raise ValueError("a field is missing")
    except (struct.error, LookupError, ValueError, OverflowError) as error:
        raise InputError(f"{path} is truncated or corrupt; copy it again") from error
    return Scan(addresses, means), "_".join(filter(None, parts))


def _read_string(data: bytes, offset: int) -> str:
    """Read a string after its length, which for these short fields is one byte."""
    return data[offset + 1 : offset + 1 + data[offset]].decode(errors="replace").strip("\0 ")


def read_idat_arrays(
    paths: Sequence[Path], sheet: Path | None, manifest: Manifest, settings: ArraySettings
) -> list[Array]:
    """Files pair by their usual names or, where an engine has renamed them, by their barcodes."""
    usual = [_USUAL_NAME.fullmatch(path.name) for path in paths]
    files = defaultdict(list)
    for path, match in zip(paths, usual, strict=True):
        files[match[1] if match and all(usual) else read_idat(path)[1]].append(path)
    names = _read_array_names(sheet) if sheet else {}
    reader = _ArrayReader(manifest, settings)
    arrays = []
    for stem, pair in files.items():
        # GEO puts its accession before the barcode.
        accession, barcode = (
            re.split(r"(?<=\d)_", stem, maxsplit=1) if _is_geo(stem) else ("", stem)
        )
        if sheet and barcode not in names:
            continue
        if len(pair) != 2 or not stem:
            raise InputError(
                f"{format_items(pair, 3)}: an array needs one red and one green IDAT, named "
                "NAME_Red.idat and NAME_Grn.idat or holding one barcode"
            )
        values = partial(reader.read_values, *pair)
        name = names.get(barcode) or stem
        arrays.append(Array(name, pair[0], manifest.probes, values, (stem, barcode, accession)))
    if absent := names.keys() - {alias for array in arrays for alias in array.aliases}:
        raise InputError(
            f"{sheet} names the arrays {format_items(sorted(absent), 3)}, whose IDATs were not "
            "found; "
            "put them in its directory, or give each with `idat`"
        )
    return arrays


def _is_geo(stem: str) -> bool:
    return bool(re.match(r"GSM\d+_", stem))


def _read_array_names(path: Path) -> dict[str, str]:
    """Read each array's `Sample_Name` in an Illumina sample sheet, by `BARCODE_POSITION`."""
    table = read_table(path, ("sample_name", "sentrix_id", "sentrixbarcode_a"))
    barcode = table.require_column("Sentrix_ID", "SentrixBarcode_A", "slide")
    position = table.require_column("Sentrix_Position", "SentrixPosition_A", "array")
    rounded = ["E+" in cell.upper() for cell in table.get_text(barcode)]
    table.reject_rows(rounded, barcode, "was rounded by a spreadsheet; type the barcode as text")
    arrays = list(
        map("_".join, zip(table.get_text(barcode), table.get_text(position), strict=True))
    )
    repeated = [array in arrays[:row] for row, array in enumerate(arrays)]
    table.reject_rows(repeated, position, "names an array for the second time; keep one row")
    return dict(
        zip(arrays, table.get_text(table.require_column("Sample_Name", "Sample_ID")), strict=True)
    )


class _ArrayReader:
    """Reads the arrays of one manifest. Threads may call `read_values` at the same time."""

    def __init__(self, manifest: Manifest, settings: ArraySettings) -> None:
        self._manifest_path, self._settings = manifest.path, settings
        self._design = manifest.get_probe_design()
        self._layouts: list[BeadLayout] = []
        self._lock = threading.Lock()

    def read_values(self, first: Path, second: Path) -> ArrayValues:
        scans = {path: read_idat(path)[0] for path in (first, second)}
        layouts = [self._get_layout(path, scan) for path, scan in scans.items()]
        red, green = self._order_channels(scans, layouts)
        with add_error_context(self._manifest_path):
            methylated, unmethylated, conversion = extract_probe_intensities(
                red,
                green,
                layouts[0],
                noob=self._settings.idat_correction == "noob",
                detection_p=self._settings.detection_p,
            )
        return compute_beta_and_total(methylated, unmethylated)._replace(conversion=conversion)

    def _get_layout(self, path: Path, scan: Scan) -> BeadLayout:
        with self._lock:
            matches = (x for x in self._layouts if np.array_equal(x.addresses, scan.addresses))
            if (layout := next(matches, None)) is None:
                self._layouts.append(layout := BeadLayout(self._design, scan.addresses.copy()))
        if layout.present_fraction < _MIN_PRESENT_FRACTION:
            raise InputError(
                f"{path} has only {layout.present_fraction:.0%} of the probes of "
                f"{self._manifest_path}; give the manifest of this type of array"
            )
        return layout

    def _order_channels(self, scans: dict[Path, Scan], layouts: list[BeadLayout]) -> list[Scan]:
        """Return red, then green. An IDAT states no colour, but its type I probes show it."""
        paths = sorted(scans, key=lambda path: "_red.idat" not in path.name.lower())
        first, second = scans[paths[0]], scans[paths[-1]]
        if layouts[0] is layouts[-1] and not np.array_equal(first.means, second.means):
            ratio = layouts[0].compute_red_ratio(first) / layouts[0].compute_red_ratio(second)
            colours = sorted(m[2].lower() for p in paths if (m := _USUAL_NAME.fullmatch(p.name)))
            if ratio <= 1 / _MIN_RED_RATIO:
                return [second, first]
            if ratio >= _MIN_RED_RATIO or colours == ["grn", "red"]:
                return [first, second]
        raise InputError(
            f"{paths[0]} and {paths[-1]} are not a red and a green scan of the probes in "
            f"{self._manifest_path}; check the files and the manifest"
        )
