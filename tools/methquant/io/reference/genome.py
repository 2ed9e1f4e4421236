"""Reference genomes: FASTA (plain or gzipped, no index needed), 2bit and genome.parquet."""

import functools
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import itemgetter
from pathlib import Path

import numpy as np
import pyarrow as pa

from methquant.core.errors import InputError, add_error_context
from methquant.core.genome import GENOME_CHUNK_SIZE, BitPlanes, Genome
from methquant.io.reference.two_bit import TWO_BIT_MAGIC, read_two_bit_contigs
from methquant.io.stage_files.base import FileFormat, StageFile, StageWriter, is_parquet
from methquant.io.streams import open_bytes, read_first_bytes

GENOME = FileFormat("a genome", made_by="genome")

_CACHED_CHUNKS = 32
_MAX_HEADER_BYTES = 1 << 20


def read_genome(path: Path | str) -> Genome:
    """Read a reference genome.

    Parameters
    ----------
    path
        FASTA (plain or gzipped), 2bit or genome.parquet, detected by content.

    Returns
    -------
    Genome
        In memory, except that a genome.parquet is read in chunks as they are needed.
    """
    path = Path(path)
    if is_parquet(path):
        return _open_stage_file(path)
    is_two_bit = read_first_bytes(path, 4) == TWO_BIT_MAGIC
    with add_error_context(path):
        return Genome.from_text(
            read_two_bit_contigs(path) if is_two_bit else _iter_fasta_contigs(path)
        )


def write_genome(path: Path, genome: Genome) -> None:
    """Write a row for each chunk of the genome, with a column for each bit plane."""
    metadata = {"contigs": genome.contigs, "lengths": genome.lengths, "genome": genome.digest}
    with StageWriter(path, GENOME, **metadata) as writer:
        for index in range(genome.chunk_count):
            planes = genome.get_chunk(index)._asdict()
            writer.write_columns(
                {name: pa.array([plane.tobytes()]) for name, plane in planes.items()}
            )


@dataclass(frozen=True)
class _StoredGenome:
    """Equal for equal sequences, so that the libraries of a run share cached chunks."""

    digest: str
    file: StageFile = field(compare=False)


@functools.lru_cache(_CACHED_CHUNKS)
def _read_stored_chunk(stored: _StoredGenome, index: int) -> BitPlanes:
    row = stored.file.read_columns(BitPlanes._fields, slice(index, index + 1))
    return BitPlanes(*(np.frombuffer(cells[0].as_buffer(), np.uint64) for cells in row.columns))


def _open_stage_file(path: Path) -> Genome:
    file = StageFile(path, GENOME)
    contigs, lengths, digest = (file.metadata[key] for key in ("contigs", "lengths", "genome"))
    read_chunk = functools.partial(_read_stored_chunk, _StoredGenome(digest, file))
    return Genome(tuple(contigs), np.array(lengths, np.int64), digest, read_chunk)


def _iter_fasta_contigs(path: Path) -> Iterator[tuple[str, Iterator[memoryview]]]:
    for (_, name), parts in itertools.groupby(_iter_fasta_blocks(path), itemgetter(0)):
        yield name, map(itemgetter(1), parts)


def _iter_fasta_blocks(path: Path) -> Iterator[tuple[tuple[int, str], memoryview]]:
    """Yield blocks of letters, each with the number and name of its contig."""
    header = re.compile(rb">[ \t]*(\S*)[^\r\n]*")
    with open_bytes(path) as handle:
        block = handle.read(GENOME_CHUNK_SIZE).removeprefix(b"\xef\xbb\xbf").lstrip()
        if not block.startswith(b">"):
            raise InputError(
                f"{path} is not FASTA, 2bit or the output of `methquant genome`; give the "
                "reference that the reads were aligned to"
            )
        contig = (0, "")
        while block:
            if block.rfind(b">") >= 0:
                block += handle.readline(_MAX_HEADER_BYTES)
            start = 0
            while (stop := block.find(b">", start)) >= 0:
                if contig[0]:
                    yield contig, memoryview(block)[start:stop]
                match = header.match(block, stop)
                if not match or not match[1]:
                    raise InputError(f"{path}: contig {contig[0] + 1} has no name after its '>'")
                contig, start = (contig[0] + 1, match[1].decode(errors="replace")), match.end()
            yield contig, memoryview(block)[start:]
            block = handle.read(GENOME_CHUNK_SIZE)
