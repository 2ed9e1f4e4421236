import gzip
import os
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pysam
import pytest

from methquant import set_threads
from methquant.io import open_reads, read_library
from methquant.io.reads.bam import Alignments
from tests.support.reads import (
    compress_bgzf,
    format_fasta,
    format_pair,
    format_read,
    generate_sequence,
    write_alignments,
)

LENGTHS = {"chr1": 9000, "chr2": 5000}
SEQUENCES = {name: generate_sequence(length, length) for name, length in LENGTHS.items()}
PAIRS = [line for start in range(0, 8000, 8) for line in format_pair("chr1", start, 200)]


@pytest.fixture
def files(tmp_path):
    (genome := tmp_path / "genome.fa").write_text(format_fasta(SEQUENCES))
    paths = {"alignments": tmp_path / "reads.dat", "output": tmp_path / "library.dat"}
    return paths | {"genome": genome, "sample": "s"}


def generate_records(count):
    random = np.random.default_rng(0)
    for _ in range(count):
        steps = [(random.integers(1, 40), random.choice(list("MIDN=XP"))) for _ in range(9)]
        steps = [(3, "H"), (4, "S"), *steps[: random.integers(9)], (5, "M")][random.integers(3) :]
        size = sum(n for n, step in steps if step in "MIS=X")
        line = format_read(
            random.choice(list(LENGTHS)),
            random.integers(4000),
            random.integers(4096) & ~4,
            cigar="".join(f"{n}{step}" for n, step in steps),
            mapq=random.integers(256),
            mate=random.choice([*LENGTHS, "*"]),
            tlen=random.integers(-(2**31) + 1, 2**31),
            bases=random.choice([generate_sequence(size, size), "*"]),
        )
        yield "q" * random.integers(250) + line + "\tXZ:Z:" + "x" * random.choice([1, 30, 9000])


@pytest.mark.parametrize("block", [None, 65280, 997])
def test_decoding_agrees_with_pysam(tmp_path, block):
    long_cigar = format_read("chr1", 5, cigar="1M1I" * 33000, bases="AC" * 33000)
    path = write_alignments(tmp_path / "a", LENGTHS, [*generate_records(600), long_cigar])
    if block:
        path.write_bytes(compress_bgzf(gzip.decompress(path.read_bytes()), block))
    fields = [
        "reference_id",
        "reference_start",
        "reference_end",
        "flag",
        "mapq",
        "next_reference_id",
        "next_reference_start",
        "tlen",
    ]
    with pysam.AlignmentFile(path) as file:
        expected = [[getattr(record, field) for field in fields] for record in file]
    assert (
        np.vstack([chunk.table[:, :-1] for chunk in open_reads(path).chunks]).tolist() == expected
    )


@pytest.mark.parametrize(("threads", "size"), [(1, 1), (3, 1), (2, 5000), (1, 1 << 20)])
def test_records_do_not_depend_on_chunks_or_threads(tmp_path, threads, size):
    path = write_alignments(tmp_path / "a", LENGTHS, generate_records(40))
    content = gzip.decompress(path.read_bytes())
    path.write_bytes(compress_bgzf(content, 211))
    set_threads(threads)
    records = [
        data[index : index + 4 + struct.unpack_from("<i", data, index)[0]].tobytes()
        for data, offsets in list(Alignments(path).iter_chunks(size))
        for index in offsets
    ]
    assert len(records) == 40
    assert content.endswith(b"".join(records))


@pytest.mark.parametrize("kind", ["sam", "gzipped sam", "cram", "raw bam"])
def test_every_format_counts_as_bam_does(cli, files, tmp_path, kind):
    lines = [*PAIRS, format_read("chr2", 900, 16, cigar="5S20M3D25M", bases=SEQUENCES["chr2"][:50])]
    path = write_alignments(files["alignments"], LENGTHS, lines)
    cli("qsea count", **files)
    expected = read_library(files["output"])
    if kind == "raw bam":
        path.write_bytes(gzip.decompress(path.read_bytes()))
    else:
        (reference := tmp_path / "gone.fa").write_text(format_fasta(SEQUENCES))
        write_alignments(path, LENGTHS, lines[::-1], kind=kind.split()[-1], reference=reference)
        reference.unlink()
    if kind == "gzipped sam":
        path.write_bytes(gzip.compress(path.read_bytes()))
    cli("qsea count", **files)
    found = read_library(files["output"])
    assert found.counts.tolist() == expected.counts.tolist()
    assert (found.ledger, found.stats) == (expected.ledger, expected.stats)


def flip_bits(content, index):
    return content[:index] + bytes([content[index] ^ 0x55]) + content[index + 1 :]


def replace_field(raw, offset, value):
    index = raw.rindex(b"read\0") - 36 + offset
    return compress_bgzf(raw[:index] + struct.pack("<i", value) + raw[index + 4 :])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda raw: b"", "is empty"),
        (lambda raw: compress_bgzf(raw)[:-100], "no end-of-file mark"),
        (lambda raw: compress_bgzf(raw)[:-28], "no end-of-file mark"),
        (lambda raw: flip_bits(compress_bgzf(raw), -34), "a block fails its checksum"),
        (lambda raw: flip_bits(compress_bgzf(raw), -29), "no valid block at byte"),
        (
            lambda raw: compress_bgzf(raw)[:-32] + bytes(4) + compress_bgzf(b""),
            "a block fails its checksum",
        ),
        (lambda raw: compress_bgzf(raw)[:-200] + compress_bgzf(b""), "is incomplete"),
        (
            lambda raw: compress_bgzf(raw) + b"garbage" + compress_bgzf(b""),
            "no valid block at byte",
        ),
        (lambda raw: compress_bgzf(raw[:-7]), "record 6,000 is truncated"),
        (lambda raw: compress_bgzf(raw[:30]), "the header is truncated or corrupt"),
        (lambda raw: replace_field(raw, 0, 2**31 - 1), "record 6,000 is corrupt"),
        (lambda raw: replace_field(raw, 4, 2), "record 6,000 is corrupt"),
        (lambda raw: replace_field(raw, 20, 500), "record 6,000 is corrupt"),
        (lambda raw: b"@r1\nACGT\n+\nIIII\n", "not aligned; align them first"),
        (lambda raw: b">chr1\nACGT\n", "is FASTA"),
        (lambda raw: b"BAI\x01\0\0", "is an index"),
        (lambda raw: b"\x89PNG\0\0", "is not BAM, CRAM, bigWig or plain text"),
        (lambda raw: PAIRS[0].encode(), "SAM without a header"),
        (lambda raw: b"@SQ\tSN:chr1\tLN:9000\n" + PAIRS[0][:20].encode(), "cannot be decoded"),
        (lambda raw: b"@HD\tVN:1.6\n", "lists no contigs"),
        (lambda raw: b"@SQ\tSN:chr1\tLN:9000\n", "no fragment is left to count (no records)"),
    ],
)
def test_a_damaged_file_is_refused(run_failing_command, files, damage, message):
    # Long enough that the damage lies beyond what is read to tell the format.
    path = write_alignments(files["alignments"], LENGTHS, PAIRS * 3)
    path.write_bytes(damage(gzip.decompress(path.read_bytes())))
    line = run_failing_command("qsea count", **files)
    assert message in line
    assert line.count(str(path)) == 1
    assert not files["output"].exists()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda c: c[:-38], "no end-of-file mark"),
        (lambda c: flip_bits(c, -90), "cannot be decoded"),
    ],
)
def test_a_damaged_cram_is_refused(run_failing_command, files, damage, message):
    path = write_alignments(
        files["alignments"], LENGTHS, PAIRS, kind="cram", reference=files["genome"]
    )
    path.write_bytes(damage(path.read_bytes()))
    assert message in run_failing_command("qsea count", **files)


def test_bisulfite_reads_are_known_by_their_bases(cli, run_failing_command, files):
    def format_reads(convert):
        for start in range(0, 8000, 20):
            bases = SEQUENCES["chr1"][start : start + 100]
            yield format_read("chr1", start, cigar="100M", bases=convert(bases, start % 40))

    write_alignments(files["alignments"], LENGTHS, format_reads(lambda bases, _: bases))
    cli("qsea count", **files, fragment_length=200)
    converted = format_reads(lambda bases, bottom: bases.replace(*("GA" if bottom else "CT")))
    write_alignments(files["alignments"], LENGTHS, converted)
    assert "bisulfite reads (each lacks" in run_failing_command(
        "qsea count", **files, fragment_length=200
    )


@pytest.mark.parametrize("name", ["bismark_se.bam", "bismark_pe.bam", "sim_bwameth_pe.bam"])
def test_real_bisulfite_reads_are_refused(run_failing_command, files, reference_data, name):
    files["alignments"] = reference_data / "bisulfite_reads" / name
    assert "holds bisulfite reads (it was aligned by" in run_failing_command("qsea count", **files)


def test_no_damage_makes_compiled_code_read_out_of_bounds(tmp_path):
    checked = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_OPT": "0"}
    done = subprocess.run(
        [sys.executable, "-m", "tests.support.reads_fuzz", tmp_path, "1500"],
        cwd=Path(__file__).parents[4],
        env=os.environ | checked,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    assert 300 < int(done.stdout) < 1200
