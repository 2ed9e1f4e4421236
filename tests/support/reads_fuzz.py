"""Counts corrupted BAM files. Run in a process of its own, where numba checks every index."""

import gzip
import struct
import sys
from pathlib import Path

import numba
import numpy as np

from methquant import Genome, InputError, io, qsea
from tests.support.reads import (
    compress_bgzf,
    format_pair,
    format_read,
    generate_sequence,
    write_alignments,
)

EXTREMES = (0, 1, -1, 31, 32, 36, 255, 65535, 65536, 2**28, 2**31 - 1, -(2**31))


def corrupt_bytes(content, random):
    content = bytearray(content)
    for _ in range(random.integers(1, 6)):
        offset = int(random.integers(4, len(content) - 4))
        if random.random() < 0.5:
            content[offset] = random.integers(256)
        else:
            struct.pack_into("<i", content, offset, random.choice(EXTREMES))
    return bytes(content[: random.integers(len(content)) if random.random() < 0.1 else None])


def main(directory, rounds):
    assert numba.config.BOUNDSCHECK
    lengths = {"a": 1280, "b": 700}
    genome = Genome.from_sequences({name: generate_sequence(n) for name, n in lengths.items()})
    lines = [
        *format_pair("a", 0, 150),
        *format_pair("b", 500, 200, reverse=True),
        *format_pair("a", 1180, 100),
    ]
    lines += [format_read("b", 3, 16, cigar="2S5M1D3M", bases="ACGTACGTAC"), format_read("a", 1229)]
    path = write_alignments(directory / "fuzz.bam", lengths, lines)
    intact, random = gzip.decompress(path.read_bytes()), np.random.default_rng(1)
    rejected_count = 0
    for iteration in range(rounds):
        corrupted = compress_bgzf(corrupt_bytes(intact, random), int(random.choice([37, 60000])))
        path.write_bytes(corrupt_bytes(corrupted, random) if iteration % 10 == 0 else corrupted)
        options = {"window": 100, "pairs": ("proper", "oriented")[iteration % 2]}
        try:
            library = qsea.count_library([io.open_reads(path)], genome, **options)
        except InputError:
            rejected_count += 1
        else:
            assert library.counts.sum() == library.ledger["counted"]
            assert min(library.ledger.values()) >= 0
    print(rejected_count)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
