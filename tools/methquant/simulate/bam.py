"""Simulated fragments as a sorted BAM file, built a million records at a time."""

import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from isal import isal_zlib
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from methquant.core.parallel import split_rows
from methquant.core.typing import Ints
from methquant.io.streams import BGZF_END, BINARY_COMPRESSION_LEVEL
from methquant.simulate.capture import Fragments
from methquant.simulate.landscape import Contig

READ_LENGTH = 76
_DUPLICATE_SHARE, _AMBIGUOUS_SHARE = 0.04, 0.02
_BLOCK_BYTES = 65280
_NAME_DIGITS = 12
_NIBBLES = np.zeros(256, np.uint8)
_NIBBLES[list(b"ACGTN")] = [1, 2, 4, 8, 15]


def _make_record_type(bases: int) -> np.dtype[Any]:
    """SAM specification, section 4.2, with one CIGAR operation and an NM tag."""
    return np.dtype(
        [
            *[("size", "<i4"), ("contig", "<i4"), ("start", "<i4"), ("name_size", "u1")],
            *[("mapq", "u1"), ("bin", "<u2"), ("operations", "<u2"), ("flag", "<u2")],
            *[("bases", "<i4"), ("mate_contig", "<i4"), ("mate_start", "<i4"), ("span", "<i4")],
            *[("name", "u1", (_NAME_DIGITS + 1,)), ("cigar", "<u4")],
            *[("sequence", "u1", (bases // 2,)), ("qualities", "u1", (bases,)), ("tag", "S4")],
        ]
    )


def write_bam(
    path: Path,
    rng: np.random.Generator,
    contigs: Sequence[Contig],
    library: Sequence[Fragments],
    *,
    paired: bool,
    with_bases: bool,
) -> None:
    """Adds unmarked PCR duplicates and ambiguous alignments, as a real library has."""
    record_type = _make_record_type(READ_LENGTH if with_bases else 0)
    qualities = rng.choice(np.array([37, 32, 25, 11], np.uint8), 1 << 20, p=[0.8, 0.1, 0.06, 0.04])
    with path.open("wb") as handle:
        handle.writelines(_compress_blocks(_encode_header(contigs), _BLOCK_BYTES))
        named = 0
        for index, (contig, fragments) in enumerate(zip(contigs, library, strict=True)):
            reads = _draw_reads(rng, fragments, paired)
            for rows in split_rows(len(reads["start"])):
                records = _encode_records(
                    record_type, index, named, {k: v[rows] for k, v in reads.items()}
                )
                if with_bases:
                    _add_bases(records, rng, contig, qualities)
                block = _BLOCK_BYTES // record_type.itemsize * record_type.itemsize
                handle.writelines(_compress_blocks(records.tobytes(), block))
            named += len(reads["start"])
        handle.write(BGZF_END)


def _encode_header(contigs: Sequence[Contig]) -> bytes:
    lines = [f"@SQ\tSN:{contig.name}\tLN:{len(contig.sequence)}\n" for contig in contigs]
    text = ("@HD\tVN:1.6\tSO:coordinate\n" + "".join(lines)).encode()
    header = b"BAM\1" + struct.pack("<i", len(text)) + text + struct.pack("<i", len(contigs))
    for contig in contigs:
        name = contig.name.encode() + b"\0"
        header += struct.pack("<i", len(name)) + name + struct.pack("<i", len(contig.sequence))
    return header


def _compress_blocks(data: bytes, size: int) -> Iterator[bytes]:
    for start in range(0, len(data), size):
        block = data[start : start + size]
        packed = isal_zlib.compress(block, BINARY_COMPRESSION_LEVEL, wbits=-15)
        trailer = struct.pack("<II", isal_zlib.crc32(block), len(block))
        yield BGZF_END[:16] + struct.pack("<H", len(packed) + 25) + packed + trailer


def _draw_reads(rng: np.random.Generator, fragments: Fragments, paired: bool) -> dict[str, Ints]:
    count = len(fragments.start)
    molecule = np.repeat(np.arange(count), 1 + (rng.random(count) < _DUPLICATE_SHARE))
    reverse = (rng.random(count) < 0.5)[molecule]
    mapq = np.where(rng.random(count) < _AMBIGUOUS_SHARE, 0, 60)[molecule]
    left, length = fragments.start[molecule], fragments.length[molecule]
    right, number = left + length - READ_LENGTH, np.arange(len(molecule))
    if paired:
        reads = {
            "start": np.r_[left, right],
            "mate_start": np.r_[right, left],
            "span": np.r_[length, -length],
            "flag": np.r_[np.where(reverse, 163, 99), np.where(reverse, 83, 147)],
            "mapq": np.r_[mapq, mapq],
            "number": np.r_[number, number],
        }
    else:
        start = np.where(reverse, right, left)
        reads = {"start": start, "flag": 16 * reverse, "mapq": mapq, "number": number}
    order = np.argsort(reads["start"], kind="stable")
    return {name: values[order] for name, values in reads.items()}


def _encode_records(
    record_type: np.dtype[Any], contig: int, named: int, reads: dict[str, Ints]
) -> NDArray[Any]:
    records = np.zeros(len(reads["start"]), record_type)
    records["size"], records["contig"] = record_type.itemsize - 4, contig
    records["name_size"], records["operations"] = _NAME_DIGITS + 1, 1
    records["cigar"], records["tag"] = READ_LENGTH << 4, b"NMC"
    records["mate_contig"], records["mate_start"] = contig if "span" in reads else -1, -1
    # Multiplying by a number coprime to ten scrambles the names and keeps them distinct.
    name = (reads.pop("number") + named) * 618_033_989 % 10**_NAME_DIGITS
    records["name"][:, :-1] = name[:, None] // 10 ** np.arange(_NAME_DIGITS) % 10 + ord("0")
    for field, values in reads.items():
        records[field] = values
    start, last = reads["start"], reads["start"] + READ_LENGTH - 1
    for shift, first_bin in ((26, 1), (23, 9), (20, 73), (17, 585), (14, 4681)):
        fits = start >> shift == last >> shift
        records["bin"][fits] = first_bin + (start[fits] >> shift)
    return records


def _add_bases(
    records: NDArray[Any], rng: np.random.Generator, contig: Contig, qualities: NDArray[np.uint8]
) -> None:
    nibbles = _NIBBLES[sliding_window_view(contig.sequence, READ_LENGTH)[records["start"]]]
    records["bases"] = READ_LENGTH
    records["sequence"] = nibbles[:, ::2] << 4 | nibbles[:, 1::2]
    runs = sliding_window_view(qualities, READ_LENGTH)
    records["qualities"] = runs[rng.integers(0, len(runs), len(records))]
