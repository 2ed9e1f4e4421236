"""The header of an alignment file (SAM specification, sections 1.3 and 4.2)."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from methquant.core.errors import InputError
from methquant.core.typing import Ints
from methquant.io.reads.bgzf import HEADROOM

BAM_MAGIC = b"BAM\x01"

_MAX_HEADER_BYTES = 1 << 29


@dataclass(frozen=True)
class AlignmentHeader:
    """The header's text, its contigs and their lengths, and its size in the inflated BAM."""

    text: str
    contigs: tuple[str, ...]
    lengths: Ints
    byte_count: int

    @classmethod
    def from_chunks(cls, chunks: Iterator[NDArray[np.uint8]]) -> AlignmentHeader:
        """Parse the start of a BAM stream, as `BlockBatch.inflate_blocks` gives it."""
        reader = _FieldReader(chunks)
        reader.read_bytes(len(BAM_MAGIC))
        text = reader.read_text()
        contigs = [(reader.read_text(), reader.read_uint32()) for _ in range(reader.read_uint32())]
        lengths = np.array([length for _, length in contigs], np.int64)
        return cls(text, tuple(name for name, _ in contigs), lengths, reader.offset)

    def parse_lines(self, record_type: str) -> list[dict[str, str]]:
        """Return the fields of each line of a type such as "PG"."""
        lines = re.findall(rf"(?m)^@{record_type}\t(.*)", self.text)
        return [dict(field.partition(":")[::2] for field in line.split("\t")) for line in lines]


class _FieldReader:
    def __init__(self, chunks: Iterator[NDArray[np.uint8]]) -> None:
        self._chunks = chunks
        self._buffer = bytearray()
        self.offset = 0

    def read_text(self) -> str:
        return self.read_bytes(self.read_uint32()).rstrip(b"\0").decode(errors="replace")

    def read_uint32(self) -> int:
        return int(struct.unpack("<I", self.read_bytes(4))[0])

    def read_bytes(self, count: int) -> bytearray:
        self.offset += count
        while len(self._buffer) < self.offset:
            if self.offset > _MAX_HEADER_BYTES or (chunk := next(self._chunks, None)) is None:
                raise InputError("the header is truncated or corrupt; write the file again")
            self._buffer += chunk.data[HEADROOM:]
        return self._buffer[self.offset - count : self.offset]
