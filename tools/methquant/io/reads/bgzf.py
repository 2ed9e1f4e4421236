"""BGZF, the blocked gzip of BAM (SAM specification, section 4.1), in batches of blocks.

libdeflate inflates the blocks: pysam's wheel uses zlib, and its `view -c` takes 1.6 CPU seconds for
a file that this module and `bam` parse in 0.8.
"""

import io
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from isal import igzip_lib
from numpy.typing import NDArray

from methquant.core.errors import InputError
from methquant.core.jit import kernel
from methquant.core.sam import read_int32, read_uint16
from methquant.core.typing import In, Out2
from methquant.io.streams import BGZF_END

try:
    from deflate import DeflateError, gzip_decompress
except ImportError:  # No conda channel has it. isal gives the same bytes, a fifth more slowly.
    DeflateError = igzip_lib.IsalError

    def gzip_decompress(block: memoryview, size: int) -> bytes:
        """Inflate one gzip member of `size` bytes."""
        return bytes(igzip_lib.decompress(block, igzip_lib.DECOMP_GZIP, bufsize=size))


CHUNK_BYTES = 1 << 21
HEADROOM = 1 << 12

_READ_SIZE = 1 << 18
_MIN_BLOCK_BYTES, _MAX_BLOCK_BYTES = len(BGZF_END), 1 << 16
_GZIP_START, _SIZE_FIELD = (int.from_bytes(b, "little") for b in (BGZF_END[:4], BGZF_END[12:14]))
_MAX_BLOCKS = 256


class BlockBatch(NamedTuple):
    """Complete blocks. `edges` has each one's compressed and inflated offset, then the ends."""

    compressed: memoryview
    edges: list[list[int]]

    def inflate_blocks(self) -> NDArray[np.uint8]:
        """Return the content, with checksums verified, after `HEADROOM` unused bytes.

        There the caller can put the remainder of the previous batch, without copying this one.
        """
        chunk = np.empty(HEADROOM + self.edges[-1][1], np.uint8)
        content = chunk.data[HEADROOM:]
        try:
            for (start, first), (stop, end) in itertools.pairwise(self.edges):
                # Never size 0, which would leave a block that claims to be empty unchecked.
                block = gzip_decompress(self.compressed[start:stop], end - first or 1)
                content[first:end] = block
        except (DeflateError, ValueError) as error:
            raise _make_corruption_error("a block fails its checksum") from error
        return chunk


def iter_block_batches(stream: io.BufferedIOBase, size: int = CHUNK_BYTES) -> Iterator[BlockBatch]:
    """Yield the stream's blocks, in batches that end once they would inflate to `size` bytes."""
    edges, pending, offset = np.zeros((_MAX_BLOCKS, 2), np.int64), np.empty(0, np.uint8), 0
    while True:
        buffer = np.empty(len(pending) + _READ_SIZE, np.uint8)
        buffer[: len(pending)] = pending
        if not (byte_count := stream.readinto(buffer.data[len(pending) :])):
            break
        pending = buffer[: len(pending) + byte_count]
        while (count := _find_blocks(pending, size, edges)) > 0:
            yield BlockBatch(pending.data, edges[: count + 1].tolist())
            pending, offset = pending[edges[count, 0] :], offset + int(edges[count, 0])
        if count < 0:
            raise _make_corruption_error(f"there is no valid block at byte {offset:,}")
    if len(pending):
        raise _make_corruption_error(f"the block at byte {offset:,} is incomplete")


def _make_corruption_error(cause: str) -> InputError:
    return InputError(f"the file is truncated or corrupt ({cause}); copy it again")


@kernel
def _find_blocks(data: In[np.uint8], size: int, edges: Out2[np.int64]) -> int:
    """Return the number of complete blocks in a batch, or -1 if the first is invalid."""
    count = offset = inflated = 0
    while offset + _MIN_BLOCK_BYTES <= len(data) and inflated < size and count + 1 < len(edges):
        end = offset + read_uint16(data, offset + 16) + 1
        is_gzip = read_int32(data, offset) == _GZIP_START
        has_size = read_uint16(data, offset + 12) == _SIZE_FIELD
        if not (is_gzip and has_size) or end - offset < _MIN_BLOCK_BYTES:
            return count or -1
        if end > len(data):
            break
        content_size = read_int32(data, end - 4)
        if not 0 <= content_size <= _MAX_BLOCK_BYTES:
            return count or -1
        offset, inflated, count = end, inflated + content_size, count + 1
        edges[count, 0], edges[count, 1] = offset, inflated
    return count
