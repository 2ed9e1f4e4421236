"""Alignment files as chunks of BAM records (SAM specification, section 4.2), for kernels.

This parser exists for speed: it reads the fixed fields of 2.1 million records in 0.8 CPU seconds,
and a loop over pysam's records takes 2.6. The tests compare it with pysam.
"""

import functools
import io
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from methquant.core import sam
from methquant.core.errors import InputError, add_error_context
from methquant.core.genome import Genome
from methquant.core.jit import kernel
from methquant.core.parallel import map_in_threads
from methquant.core.sam import locate_cigar, read_int32
from methquant.core.typing import In, Ints, Out
from methquant.io.checksums import open_checksummed
from methquant.io.reads.bgzf import CHUNK_BYTES, HEADROOM, BlockBatch, iter_block_batches
from methquant.io.reads.cram_reference import write_cram_reference
from methquant.io.reads.header import BAM_MAGIC, AlignmentHeader
from methquant.io.reads.htslib import stream_as_bam
from methquant.io.streams import is_bgzf, open_bytes, read_first_bytes, require_bgzf_end

_SAM_STARTS = (b"@HD\t", b"@SQ\t", b"@RG\t", b"@PG\t", b"@CO\t")
_MAX_RECORD_BYTES = 1 << 26
_CRAM_END_SIZE = 38


class Records(NamedTuple):
    """Complete records, each at an offset in `data`.

    Validated: a record's name, CIGAR, bases and qualities lie within its size, and its contig is
    in the header or -1. Not validated: its tags, and whether its CIGAR matches its bases.
    """

    data: NDArray[np.uint8]
    offsets: Ints


def is_alignment_file(path: Path) -> bool:
    """Test whether the content is BAM, CRAM or SAM with a header."""
    return _read_magic(path) in (BAM_MAGIC, b"CRAM", *_SAM_STARTS)


def _read_magic(path: Path) -> bytes:
    with open_bytes(path) as handle:
        return handle.read(4)


class Alignments:
    """A BAM, CRAM or SAM file, sorted or not. No index is used. `header` is read immediately.

    The records of a CRAM file have names, bases and tags only if its `genome` is given.
    """

    def __init__(self, path: Path, genome: Genome | None = None) -> None:
        self.path = path
        magic = _read_magic(path)
        self.is_cram = magic == b"CRAM"
        self._is_bam = magic == BAM_MAGIC and is_bgzf(path)
        self._genome = genome
        if self.is_cram:
            _require_cram_end(path)
        elif self._is_bam:
            require_bgzf_end(path)
        opened = path.open("rb") if self._is_bam else stream_as_bam(path, header_only=True)
        with add_error_context(path), opened as stream:
            batches = iter_block_batches(stream, size=1)
            self.header = AlignmentHeader.from_chunks(map(BlockBatch.inflate_blocks, batches))

    def _open_stream(self) -> AbstractContextManager[io.BufferedIOBase]:
        if self._is_bam:
            return open_checksummed(self.path)
        if not self.is_cram or self._genome is None:
            return stream_as_bam(self.path, positions_only=self.is_cram)
        write = functools.partial(write_cram_reference, genome=self._genome, header=self.header)
        return stream_as_bam(self.path, write_reference=write)

    def iter_chunks(self, size: int = CHUNK_BYTES) -> Iterator[Records]:
        """Yield every record in file order, in chunks of about `size` bytes that stay valid."""
        return self.map_chunks(lambda records: records, size)

    def map_chunks[Result](
        self, function: Callable[[Records], Result], size: int = CHUNK_BYTES
    ) -> Iterator[Result]:
        """Apply `function` to each chunk, in the thread that inflated it, and yield in order."""
        contig_count = len(self.header.contigs)
        last_state: Future[_ParserState] = Future()
        last_state.set_result(_ParserState(np.empty(0, np.uint8), self.header.byte_count, 0))

        def make_job(batch: BlockBatch) -> _Job:
            nonlocal last_state
            previous_state, last_state = last_state, Future()
            return _Job(batch, previous_state, last_state)

        def run_job(job: _Job) -> list[Result]:
            try:
                chunk = job.batch.inflate_blocks()
                records, state = _split_records(chunk, job.previous_state.result(), contig_count)
            except BaseException as error:
                job.next_state.set_exception(error)
                raise
            job.next_state.set_result(state)
            return [function(records)] if len(records.offsets) else []

        with add_error_context(self.path), self._open_stream() as stream:
            for results in map_in_threads(run_job, map(make_job, iter_block_batches(stream, size))):
                yield from results
            if len((state := last_state.result()).carryover):
                raise InputError(
                    f"record {state.record_count + 1:,} is truncated; write the file again"
                )


class _ParserState(NamedTuple):
    """Passed between chunks: a partial record, the header bytes to skip, the records so far."""

    carryover: NDArray[np.uint8]
    skip_bytes: int
    record_count: int


class _Job(NamedTuple):
    batch: BlockBatch
    previous_state: Future[_ParserState]
    next_state: Future[_ParserState]


def _split_records(
    chunk: NDArray[np.uint8], state: _ParserState, contig_count: int
) -> tuple[Records, _ParserState]:
    if len(state.carryover) <= HEADROOM:
        joined = chunk[HEADROOM - len(state.carryover) :]
        joined[: len(state.carryover)] = state.carryover
    else:
        joined = np.concatenate([state.carryover, chunk[HEADROOM:]])
    data = joined[state.skip_bytes :]
    offsets = np.empty(len(data) // sam.NAME + 1, np.int64)
    count, end = _find_records(data, contig_count, offsets)
    record_count = state.record_count + count
    if end < 0:
        raise InputError(f"record {record_count + 1:,} is corrupt; write the file again")
    skip_bytes = max(0, state.skip_bytes - len(joined))
    return Records(data, offsets[:count]), _ParserState(data[end:], skip_bytes, record_count)


def _require_cram_end(path: Path) -> None:
    with path.open("rb") as handle:
        handle.seek(max(0, handle.seek(0, os.SEEK_END) - _CRAM_END_SIZE))
        if b"EOF" not in handle.read() and read_first_bytes(path, 6)[4:] >= b"\x02\x01":
            raise InputError(f"{path} is truncated (it has no end-of-file mark); copy it again")


@kernel
def _find_records(data: In[np.uint8], contig_count: int, offsets: Out[np.int64]) -> tuple[int, int]:
    """Return the number of complete records and their end, or -1 if the next is invalid."""
    count = offset = 0
    while offset + sam.NAME <= len(data):
        size = read_int32(data, offset + sam.SIZE) + 4
        read_length = read_int32(data, offset + sam.READ_LENGTH)
        min_size = locate_cigar(data, offset)[1] - offset + (read_length + 1) // 2 + read_length
        if read_length < 0 or not min_size <= size <= _MAX_RECORD_BYTES:
            return count, -1
        if not -1 <= read_int32(data, offset + sam.CONTIG) < contig_count:
            return count, -1
        if offset + size > len(data):
            break
        offsets[count] = offset
        count += 1
        offset += size
    return count, offset
