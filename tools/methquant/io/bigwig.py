"""A bigWig writer on arrays (Kent et al., Bioinformatics 2010).

The bigWig libraries take a Python object per value or hold the GIL, which would make the tracks
cost more than the analysis. The tests read these files back with one of them.
"""

import struct
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

from methquant.core.errors import InputError
from methquant.core.intervals import Intervals
from methquant.core.typing import Floats, Ints
from methquant.io.streams import BINARY_COMPRESSION_LEVEL

_MAGIC, _NAMES_MAGIC, _INDEX_MAGIC = 0x888FFC26, 0x78CA8C91, 0x2468ACE0
_BEDGRAPH, _VARIABLE_STEP, _FIXED_STEP = 1, 2, 3
_HEADER, _ZOOM_HEADER, _SUMMARY = map(struct.Struct, ("<IHHQQQHHQQIQ", "<IIQQ", "<Qdddd"))
_MAX_LENGTH = (1 << 32) - 1
_ITEMS_PER_BLOCK = 2048
_CHILDREN = 256
_MAX_ZOOMS, _FIRST_ZOOM, _ZOOM_STEP = 10, 32, 4
_ZOOM_RECORD = np.dtype(
    [(name, "<u4") for name in ("contig", "start", "end", "bases")]
    + [(name, "<f4") for name in ("low", "high", "sum", "squares")]
)
_SECTION_HEADER = np.dtype(
    [(name, "<u4") for name in ("contig", "start", "end", "step", "span")]
    + [("layout", "<u2"), ("count", "<u2")]
)
_INDEX_LEAF = np.dtype(
    [(name, "<u4") for name in ("start_contig", "start", "end_contig", "end")]
    + [("offset", "<u8"), ("size", "<u8")]
)
_STORED_HEADER, _MIN_COMPRESSED_BYTES = struct.Struct("<3sHH"), 256

type _Records = NDArray[np.void]


class _Blocks(NamedTuple):
    """A block runs from `contig` and `start` of `first` to `contig` and `end` of `last`."""

    first: _Records
    last: _Records
    contents: list[bytes]


def write_bigwig(
    path: Path, contigs: Sequence[str], lengths: Ints, chunks: Iterable[tuple[Intervals, Floats]]
) -> None:
    """Write finite values on sorted intervals that do not overlap, given in chunks."""
    if lengths.max() > _MAX_LENGTH:
        raise InputError("bigWig holds no contig of over 4.29 Gb; use --format bedgraph")
    summaries: list[_Records] = []
    width = 0

    def iter_data_blocks() -> Iterator[_Blocks]:
        nonlocal width
        for loci, values in chunks:
            if len(loci):
                width = width or _choose_first_zoom(loci)
                summaries.append(_summarize_records(width, _build_records(loci, values)))
                yield _encode_sections(loci, values)

    with path.open("wb") as file:
        summary_offset = _HEADER.size + _MAX_ZOOMS * _ZOOM_HEADER.size
        names_offset = file.seek(summary_offset + _SUMMARY.size)
        _write_names(file, contigs, lengths)
        offsets = (
            names_offset,
            *_write_indexed(file, iter_data_blocks(), "<Q"),
            0,
            0,
            0,
            summary_offset,
        )
        records = np.concatenate([np.empty(0, _ZOOM_RECORD), *summaries])
        zooms = list(_write_zooms(file, records, width))
        file.write(struct.pack("<I", _MAGIC))
        file.seek(0)
        largest_block = _ITEMS_PER_BLOCK * _ZOOM_RECORD.itemsize
        file.write(
            _HEADER.pack(_MAGIC, 4, len(zooms), *offsets, largest_block, 0) + b"".join(zooms)
        )
        file.seek(summary_offset)
        file.write(_encode_totals(records))


def _write_zooms(file: BinaryIO, records: _Records, width: int) -> Iterator[bytes]:
    """Write ever coarser summaries, until each contig has about one, and yield their headers."""
    contigs = len(np.unique(records["contig"]))
    for _ in range(_MAX_ZOOMS if contigs else 0):
        records = _summarize_records(width, records)
        offsets = _write_indexed(file, [_encode_zoom_blocks(records)], "<I", len(records))
        yield _ZOOM_HEADER.pack(width, 0, *offsets)
        width *= _ZOOM_STEP
        if len(records) <= _ZOOM_STEP * contigs or width > _MAX_LENGTH:
            break


def _choose_first_zoom(loci: Intervals) -> int:
    """A width that holds a few dozen values, be they windows or scattered sites."""
    steps = np.abs(np.diff(loci.start[:_ITEMS_PER_BLOCK], append=loci.end[:_ITEMS_PER_BLOCK][-1]))
    return int(np.clip(np.quantile(steps, 0.75) * _FIRST_ZOOM, _FIRST_ZOOM, 1 << 24))


def _find_section_starts(contig: Ints) -> Ints:
    """The first row of each section, which holds up to `_ITEMS_PER_BLOCK` rows of one contig."""
    run_starts = np.flatnonzero(np.r_[True, contig[1:] != contig[:-1]])
    run_stops = np.append(run_starts[1:], len(contig))
    runs = Intervals((), contig[run_starts], run_starts, run_stops)
    return runs.split_into_bins(_ITEMS_PER_BLOCK, tails=True).start


def _encode_sections(loci: Intervals, values: Floats) -> _Blocks:
    """Each section in the shortest of the three layouts that fits it."""
    starts, ends, bits = loci.start.astype("<u4"), loci.end.astype("<u4"), values.astype("<f4")
    spans, bits = ends - starts, bits.view("<u4")
    first = _find_section_starts(loci.contig)
    stop = np.append(first[1:], len(loci))
    headers = np.zeros(len(first), _SECTION_HEADER)
    headers["contig"], headers["count"] = loci.contig[first], stop - first
    headers["start"], headers["end"] = starts[first], ends[stop - 1]
    if (spans == spans[0]).all():
        is_fixed = headers["end"] - headers["start"] == (stop - first) * spans[0]
        headers["layout"] = np.where(is_fixed, _FIXED_STEP, _VARIABLE_STEP)
        headers["step"], headers["span"] = is_fixed * spans[0], spans[0]
        columns = {_FIXED_STEP: [bits], _VARIABLE_STEP: [starts, bits]}
    else:
        headers["layout"], columns = _BEDGRAPH, {_BEDGRAPH: [starts, ends, bits]}
    items = {layout: np.column_stack(parts).tobytes() for layout, parts in columns.items()}
    sizes = 4 * (4 - headers["layout"].astype(int))  # The layouts 1 to 3 have 3 to 1 columns.
    contents = [
        header + items[layout][start:end]
        for header, layout, start, end in zip(
            _split_bytes(headers),
            *(column.tolist() for column in (headers["layout"], first * sizes, stop * sizes)),
            strict=True,
        )
    ]
    return _Blocks(headers, headers, contents)


def _split_bytes(records: NDArray[Any]) -> list[bytes]:
    """The bytes of each of `records`."""
    return list(records.view(f"V{records.itemsize}").tolist())


def _build_records(loci: Intervals, values: Floats) -> dict[str, NDArray[Any]]:
    bases = loci.end - loci.start
    weighted = values * bases
    coordinates = {"contig": loci.contig, "start": loci.start, "end": loci.end, "bases": bases}
    return coordinates | {
        "low": values,
        "high": values,
        "sum": weighted,
        "squares": weighted * values,
    }


def _summarize_records(width: int, records: _Records | dict[str, NDArray[Any]]) -> _Records:
    """One record for those that start in the same bin of `width` bases."""
    contig, bins = records["contig"], records["start"] // width
    firsts = np.flatnonzero(np.r_[True, (bins[1:] != bins[:-1]) | (contig[1:] != contig[:-1])])
    summary = np.empty(len(firsts), _ZOOM_RECORD)
    summary["contig"], summary["start"] = contig[firsts], records["start"][firsts]
    summary["end"] = records["end"][np.r_[firsts[1:], 0] - 1]
    summary["low"] = np.minimum.reduceat(records["low"], firsts)
    summary["high"] = np.maximum.reduceat(records["high"], firsts)
    for name in ("bases", "sum", "squares"):
        summary[name] = np.add.reduceat(records[name], firsts)
    return summary


def _encode_zoom_blocks(records: _Records) -> _Blocks:
    """Unlike a section, a block of summaries may span contigs."""
    first = np.arange(0, len(records), _ITEMS_PER_BLOCK)
    stop = np.append(first[1:], len(records))
    contents = [block.tobytes() for block in np.split(records, first[1:])]
    return _Blocks(records[first], records[stop - 1], contents)


def _encode_totals(records: _Records) -> bytes:
    if not len(records):
        return bytes(_SUMMARY.size)
    sums = (records[name].sum(dtype=float) for name in ("sum", "squares"))
    bases = int(records["bases"].sum(dtype=np.int64))
    return _SUMMARY.pack(bases, records["low"].min(), records["high"].max(), *sums)


def _compress_block(content: bytes) -> bytes:
    """A zlib stream. Short content is stored: compressing it takes time, and saves no space."""
    if (size := len(content)) >= _MIN_COMPRESSED_BYTES:
        return bytes(isal_zlib.compress(content, BINARY_COMPRESSION_LEVEL))
    header = _STORED_HEADER.pack(b"\x78\x01\x01", size, size ^ 0xFFFF)  # RFC 1950 and 1951.
    return header + content + zlib.adler32(content).to_bytes(4)


def _write_indexed(
    file: BinaryIO, batches: Iterable[_Blocks], count_format: str, count: int | None = None
) -> tuple[int, int]:
    """Write a count (by default, of the blocks), the blocks and an R-tree; return two offsets."""
    data_offset = file.tell()
    file.write(struct.pack(count_format, 0))
    leaves = []
    for first, last, contents in batches:
        blocks = list(map(_compress_block, contents))
        entries = np.empty(len(blocks), _INDEX_LEAF)
        entries["start_contig"], entries["start"] = first["contig"], first["start"]
        entries["end_contig"], entries["end"] = last["contig"], last["end"]
        entries["size"] = sizes = np.array(list(map(len, blocks)))
        entries["offset"] = file.tell() + np.cumsum(sizes) - sizes
        file.write(b"".join(blocks))
        leaves += _split_bytes(entries)
    index_offset = file.tell()
    file.seek(data_offset)
    file.write(struct.pack(count_format, count or len(leaves)))
    file.seek(index_offset)

    def encode_bounds(items: Sequence[bytes]) -> bytes:
        return items[0][:8] + items[-1][8:16] if items else bytes(16)

    header = (
        _INDEX_MAGIC,
        _CHILDREN,
        len(leaves),
        encode_bounds(leaves),
        index_offset,
        _ITEMS_PER_BLOCK,
    )
    file.write(struct.pack("<IIQ16sQI4x", *header))
    _write_tree(file, leaves, encode_bounds)
    return data_offset, index_offset


def _write_names(file: BinaryIO, contigs: Sequence[str], lengths: Ints) -> None:
    """A B+ tree from each contig's name to its number and length."""
    names = np.array([name.encode() for name in contigs])
    size, children = names.itemsize, min(_CHILDREN, len(names))
    file.write(struct.pack("<IIIIQ8x", _NAMES_MAGIC, children, size, 8, len(names)))
    leaves = np.empty(len(names), [("name", names.dtype), ("number", "<u4"), ("length", "<u4")])
    leaves["number"] = order = np.argsort(names, kind="stable")
    leaves["name"], leaves["length"] = names[order], lengths[order]
    _write_tree(file, _split_bytes(leaves), lambda items: items[0][:size])


def _write_tree(
    file: BinaryIO, leaves: list[bytes], get_key: Callable[[Sequence[bytes]], bytes]
) -> None:
    """Write the root first. An inner item is the key of a node's items and that node's offset."""

    def split_nodes(items: list[bytes]) -> list[list[bytes]]:
        return [items[i : i + _CHILDREN] for i in range(0, len(items), _CHILDREN)] or [[]]

    levels = [split_nodes(leaves)]
    while len(levels[0]) > 1:
        levels.insert(0, split_nodes([get_key(node) for node in levels[0]]))

    def compute_node_size(node: list[bytes], depth: int) -> int:
        return 4 + sum(map(len, node)) + 8 * len(node) * (depth < len(levels) - 1)

    child_offset = file.tell() + compute_node_size(levels[0][0], 0)
    for depth, nodes in enumerate(levels):
        is_leaf = depth == len(levels) - 1
        children = iter([] if is_leaf else levels[depth + 1])
        for node in nodes:
            file.write(struct.pack("<BxH", is_leaf, len(node)))
            if is_leaf:
                file.write(b"".join(node))
                continue
            for item in node:
                file.write(item + struct.pack("<Q", child_offset))
                child_offset += compute_node_size(next(children), depth + 1)
