"""SAM flags and the binary layout of a BAM record (SAM specification, sections 1.4 and 4.2)."""

import numpy as np

from methquant.core.jit import compiled_borrowing
from methquant.core.typing import In

PAIRED, PROPER_PAIR, UNMAPPED, MATE_UNMAPPED = 0x1, 0x2, 0x4, 0x8
REVERSE, MATE_REVERSE, FIRST_MATE, SECOND_MATE = 0x10, 0x20, 0x40, 0x80
SECONDARY, QC_FAILED, DUPLICATE, SUPPLEMENTARY = 0x100, 0x200, 0x400, 0x800

MAPQ_UNAVAILABLE = 255

# Byte offsets of the fixed fields from the start of a record. The name is the last.
SIZE, CONTIG, POSITION, NAME_LENGTH, MAPQ, CIGAR_LENGTH, FLAG = 0, 4, 8, 12, 13, 16, 18
READ_LENGTH, MATE_CONTIG, MATE_POSITION, TEMPLATE_LENGTH, NAME = 20, 24, 28, 32, 36

# The 4-bit codes of the bases.
BASE_A, BASE_C, BASE_G, BASE_T = 1, 2, 4, 8

# Bit masks over the CIGAR operations MIDNSHP=X.
_CONSUMES_READ, _CONSUMES_REFERENCE, _SOFT_CLIP = 0b110010011, 0b110001101, 0b000010000


@compiled_borrowing
def read_uint16(data: In[np.uint8], offset: int) -> int:
    """Read a little-endian unsigned 16-bit integer."""
    first = np.uint64(offset)  # Unsigned, so that numba adds no test for a negative index.
    return np.int64(data[first]) | np.int64(data[first + np.uint64(1)]) << 8  # type: ignore[return-value]


@compiled_borrowing
def read_int32(data: In[np.uint8], offset: int) -> int:
    """Read a little-endian signed 32-bit integer."""
    value = read_uint16(data, offset) | read_uint16(data, offset + 2) << 16
    return np.int64(np.int32(value))  # type: ignore[return-value]


@compiled_borrowing
def locate_cigar(data: In[np.uint8], record: int) -> tuple[int, int]:
    """Return the start and end offsets of a record's CIGAR. The bases follow it."""
    start = record + NAME + np.int64(data[record + NAME_LENGTH])
    return start, start + 4 * read_uint16(data, record + CIGAR_LENGTH)  # type: ignore[return-value]


@compiled_borrowing
def read_cigar_operation(data: In[np.uint8], offset: int) -> tuple[int, int, int]:
    """Return the read bases, the reference bases and the soft-clipped bases of an operation."""
    operation = read_int32(data, offset) & 0xFFFFFFFF
    length, code = operation >> 4, operation & 15
    return (
        length * (_CONSUMES_READ >> code & 1),
        length * (_CONSUMES_REFERENCE >> code & 1),
        length * (_SOFT_CLIP >> code & 1),
    )


@compiled_borrowing
def compute_reference_span(data: In[np.uint8], record: int) -> int:
    """Return the number of reference bases that a record's CIGAR covers."""
    start, stop = locate_cigar(data, record)
    span = 0
    for offset in range(start, stop, 4):
        span += read_cigar_operation(data, offset)[1]
    return span


@compiled_borrowing
def read_base(data: In[np.uint8], sequence: int, index: int) -> int:
    """Return the code of base `index` of the packed bases that start at offset `sequence`."""
    return int(data[np.uint64(sequence + (index >> 1))] >> (0 if index & 1 else 4) & 15)
