"""Reads damaged calls, alignments and IDATs. Run in a process where numba checks every index."""

import gzip
import sys
from pathlib import Path

import numba
import numpy as np

from methquant import Genome, InputError
from methquant.io import read_calls
from methquant.io.arrays.idat import read_idat
from methquant.io.tables.tokenizer import tokenize_lines
from tests.support.bisulfite import format_alignment, simulate_reads, write_reads
from tests.support.calls import SEQUENCES, WRITERS, call_text, simulate_cytosines
from tests.support.idat import encode_idat
from tests.support.reads import compress_bgzf
from tests.support.reads_fuzz import corrupt_bytes

TOKENS = [*(bytes([byte]) for byte in b'\t\n\r ,;"#+-.e09x\0\xff'), b"1e999", b"9" * 25, b"NA"]
GENOME = Genome.from_sequences(SEQUENCES)


def generate_noise(random, max_count):
    return b"".join(
        TOKENS[i] for i in random.integers(len(TOKENS), size=random.integers(max_count))
    )


def import_calls(path, random):
    switches = {name: random.random() < 0.3 for name in ("keep_strands", "all_contexts")}
    genome = GENOME if random.random() < 0.7 else None
    calls = read_calls(path, genome=genome, ignore_end=int(random.choice([0, 7])), **switches)
    sites = calls.sites
    assert ((calls.methylated >= 0) & (calls.methylated <= calls.total) & (sites.start >= 0)).all()
    assert (sites.encode_positions(sites.start)[1:] >= sites.encode_positions(sites.end)[:-1]).all()


def generate_tokenizer_cases(_, random):
    while True:
        roles = random.integers(4, size=random.integers(1, 4)).tolist()
        yield lambda roles=roles: tokenize_lines(
            generate_noise(random, 30), roles, random.choice(list(" ,;"))
        )


def generate_text_cases(path, random):
    texts = [call_text(kind, simulate_cytosines()[:12]).encode() for kind in WRITERS]
    while True:
        text = texts[random.integers(len(texts))]
        offset = random.integers(len(text))
        path.write_bytes(
            text[:offset] + generate_noise(random, 3) + text[offset + random.integers(4) :]
        )
        yield lambda: import_calls(path, random)


def generate_alignment_cases(path, random):
    files = []
    for aligner in ("bismark", "bwa-meth"):
        lines = simulate_reads(aligner, 3, paired=True)
        for chrom, start in (("chr2", 0), ("chr10", 2960)):  # The genome's two ends.
            lines.append(format_alignment("end", 0, chrom, start, "40M", True, random, aligner))
        files.append(gzip.decompress(write_reads(path, lines).read_bytes()))
    while True:
        path.write_bytes(compress_bgzf(corrupt_bytes(files[random.integers(2)], random)))
        yield lambda: import_calls(path, random)


def generate_idat_cases(path, random):
    intact = encode_idat(range(9), range(9), "200001", "R01C01")
    while True:
        path.write_bytes(corrupt_bytes(intact, random))
        yield lambda: read_idat(path)


def main(directory, rounds):
    """Prints how many of its files each reader took."""
    assert numba.config.BOUNDSCHECK
    for generate_cases in (
        generate_tokenizer_cases,
        generate_text_cases,
        generate_alignment_cases,
        generate_idat_cases,
    ):
        attempts, accepted_count = (
            generate_cases(directory / "generate_cases.dat", np.random.default_rng(1)),
            0,
        )
        for _ in range(rounds):
            try:
                next(attempts)()
                accepted_count += 1
            except InputError:
                pass
        print(accepted_count)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
