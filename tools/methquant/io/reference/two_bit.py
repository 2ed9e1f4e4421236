"""UCSC's 2bit format. Read here because py2bit returns sequence from a truncated file."""

import io
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np

from methquant.core.errors import InputError

TWO_BIT_MAGIC = bytes.fromhex("4327411a")

_BASES_PER_BLOCK = 1 << 22
# The four letters of each byte, as one number.
_LETTERS = np.frombuffer(b"TCAG", np.uint8)[np.arange(256)[:, None] >> [6, 4, 2, 0] & 3]
_LETTERS = _LETTERS.view(np.uint32).ravel()


def read_two_bit_contigs(path: Path) -> Iterator[tuple[str, Iterator[memoryview]]]:
    """Yield each contig's name and blocks of letters, which must be read before the next."""
    with path.open("rb") as file:
        _, version, count, _ = struct.unpack("<4I", _read_exactly(file, 16))
        index = []
        for _ in range(count):
            name = _read_exactly(file, _read_exactly(file, 1)[0]).decode(errors="replace")
            index.append((name, int.from_bytes(_read_exactly(file, 8 if version else 4), "little")))
        for name, offset in index:
            file.seek(min(offset, path.stat().st_size))
            yield name, _iter_blocks(file)


def _iter_blocks(file: BinaryIO) -> Iterator[memoryview]:
    length, gaps = struct.unpack("<2I", _read_exactly(file, 8))
    starts, sizes = (
        np.frombuffer(_read_exactly(file, 8 * gaps), "<u4").astype(np.int64).reshape(2, gaps)
    )
    (masks,) = struct.unpack("<I", _read_exactly(file, 4))
    file.seek(8 * masks + 4, io.SEEK_CUR)
    for first in range(0, length, _BASES_PER_BLOCK):
        bases = min(_BASES_PER_BLOCK, length - first)
        packed = np.frombuffer(_read_exactly(file, (bases + 3) // 4), np.uint8)
        letters = _LETTERS[packed].view(np.uint8)[:bases]
        low, high = np.clip([starts - first, starts + sizes - first], 0, bases)
        for start, stop in zip(low[low < high], high[low < high], strict=True):
            letters[start:stop] = ord("N")
        yield letters.data


def _read_exactly(file: BinaryIO, count: int) -> bytes:
    content = file.read(min(count, 1 << 28))
    if len(content) < count:
        raise InputError("the 2bit file is truncated or corrupt; copy it again")
    return content
