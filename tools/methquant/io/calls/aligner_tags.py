"""The tags by which bisulfite aligners record a read's converted strand.

| Aligner                  | Strand tag              | Calls                     |
|--------------------------|-------------------------|---------------------------|
| Bismark, DRAGEN          | XG:Z:CT or GA           | XM:Z, if present          |
| bwa-meth, BISCUIT        | YD:Z or YD:A, f or r    | against the reference     |
| BSMAP                    | ZS:Z, first sign        | against the reference     |

BS-Seeker2 writes XG and XM with other meanings, and is recognised by XO:Z.
"""

import numpy as np

from methquant.core.jit import compiled_borrowing
from methquant.core.sam import read_int32, read_uint16
from methquant.core.typing import In
from methquant.oxbs.sequencing.accumulator import MINUS, PLUS, UNKNOWN

# What the tags show a record to be. Only the first five can be called.
PRODUCERS = (
    "bismark", "XG-tagged", "bwa-meth", "biscuit", "bsmap", "bs_seeker2", "modbam", "untagged",
    "corrupt",
)  # fmt: skip
XM_TAGGED, XG_TAGGED, BWA_METH, BISCUIT, BSMAP, BS_SEEKER2, MODBAM, UNTAGGED, CORRUPT = range(9)

_XM, _XG, _XR, _XO, _YD, _ZS, _MM, _MM_DRAFT = (
    int.from_bytes(name, "little") for name in b"XM XG XR XO YD ZS MM Mm".split()
)
_CT, _GA = (int.from_bytes(conversion, "little") for conversion in (b"CT", b"GA"))
_STRING, _HEX, _ARRAY, _CHARACTER = b"ZHBA"
_VALUE_SIZES = np.zeros(256, np.int64)
_VALUE_SIZES[list(b"AcCsSiIf")] = 1, 1, 1, 2, 2, 4, 4, 4
_STRANDS = np.full(256, UNKNOWN, np.int64)
_STRANDS[list(b"f+r-")] = PLUS, PLUS, MINUS, MINUS


@compiled_borrowing
def _skip_tag(data: In[np.uint8], offset: int, end: int) -> int:
    """Return the offset after the tag at `offset`, which exceeds `end` if the tag is corrupt."""
    if offset + 4 > end:
        return end + 1
    value_type, offset = data[offset + 2], offset + 3
    if value_type in (_STRING, _HEX):
        while offset < end and data[np.uint64(offset)]:
            offset += 1
        return offset + 1
    if value_type == _ARRAY and offset + 5 <= end:
        item_count = read_int32(data, offset + 1) & 0xFFFFFFFF
        return int(offset + 5 + _VALUE_SIZES[data[offset]] * item_count)
    return int(offset + _VALUE_SIZES[value_type]) if _VALUE_SIZES[value_type] else end + 1


@compiled_borrowing
def _parse_conversion(data: In[np.uint8], value: int, length: int) -> int:
    """Return PLUS for `CT`, MINUS for `GA`, and UNKNOWN for any other string."""
    letters = read_uint16(data, value) if length == 2 else 0
    return PLUS if letters == _CT else MINUS if letters == _GA else UNKNOWN


@compiled_borrowing
def _infer_producer(name: int, value_type: int) -> int:
    """Return the producer that a tag other than XG, XM or XR implies, or else UNTAGGED."""
    if value_type == _CHARACTER:
        return BISCUIT if name == _YD else UNTAGGED
    if name == _YD:
        return BWA_METH
    if name == _ZS:
        return BSMAP
    if name == _XO:
        return BS_SEEKER2
    return MODBAM if name in (_MM, _MM_DRAFT) else UNTAGGED


@compiled_borrowing
def parse_tags(
    data: In[np.uint8], offset: int, end: int, read_length: int
) -> tuple[int, int, int, int]:
    """Return a record's producer, converted strand, read conversion (XR) and offset of XM.

    The strand and the conversion are PLUS, MINUS or UNKNOWN.
    """
    producer, strand = UNTAGGED, UNKNOWN
    genome_conversion = read_conversion = UNKNOWN
    marks = mark_count = 0
    while offset < end:
        next_offset = _skip_tag(data, offset, end)
        if next_offset > end:
            return CORRUPT, UNKNOWN, UNKNOWN, 0
        name, value_type, value = read_uint16(data, offset), data[offset + 2], offset + 3
        length, offset = next_offset - value - 1, next_offset
        if value_type not in (_STRING, _CHARACTER):
            continue
        if name == _XM:
            marks, mark_count = value, length
        elif name == _XG:
            genome_conversion = _parse_conversion(data, value, length)
        elif name == _XR:
            read_conversion = _parse_conversion(data, value, length)
        elif _infer_producer(name, value_type) < producer:
            producer, strand = _infer_producer(name, value_type), _STRANDS[data[value]]
    if genome_conversion == UNKNOWN:
        return producer, strand, UNKNOWN, 0
    producer = XG_TAGGED if not marks else XM_TAGGED if mark_count == read_length else CORRUPT
    return producer, genome_conversion, read_conversion, marks
