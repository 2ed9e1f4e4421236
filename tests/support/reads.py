"""Small genomes and alignment files, and a naive count to compare with."""

import collections
import struct
import zlib

import numpy as np
import pysam

from methquant.io.streams import BGZF_END


def generate_sequence(length, seed=0, gc=0.42):
    probabilities = np.array([1 - gc, gc, gc, 1 - gc]) / 2
    letters = np.random.default_rng(seed).choice(
        np.frombuffer(b"ACGT", np.uint8), length, p=probabilities
    )
    return letters.tobytes().decode()


def format_fasta(sequences, width=60):
    return "".join(
        f">{name}\n" + "".join(text[i : i + width] + "\n" for i in range(0, len(text), width))
        for name, text in sequences.items()
    )


def format_read(
    contig, start, flag=0, *, cigar="50M", mapq=60, mate=None, mate_start=0, tlen=0, bases="*"
):
    """A SAM line; `start` is 0-based."""
    mate = mate or ("=" if flag & 1 else "*")
    fields = [contig, start + 1, mapq, cigar, mate, 0 if mate == "*" else mate_start + 1, tlen]
    return "\t".join(map(str, ["read", flag, *fields, bases, "*"]))


def format_pair(contig, start, length, *, reverse=False, flag=2, mapq=60):
    """Both mates of a fragment. With `reverse`, the first mate is on the reverse strand."""
    size = min(50, length)
    left, right = (128, 64) if reverse else (64, 128)
    common = {"cigar": f"{size}M", "mapq": mapq}
    return [
        format_read(contig, start, 1 + 32 + left + flag, tlen=length, **common),
        format_read(contig, start + length - size, 1 + 16 + right + flag, tlen=-length, **common),
    ]


def write_alignments(
    path, lengths, lines, *, kind="bam", programs=(), reference=None, sort_order=None
):
    text = "".join(f"@SQ\tSN:{name}\tLN:{length}\n" for name, length in lengths.items())
    text += "".join(f"@PG\t{program}\n" for program in programs)
    order = f"\tSO:{sort_order}" if sort_order else ""
    header = pysam.AlignmentHeader.from_text(f"@HD\tVN:1.6{order}\n{text}")
    mode = {"bam": "wb", "cram": "wc", "sam": "w"}[kind]
    reference = reference and str(reference)
    with pysam.AlignmentFile(path, mode, header=header, reference_filename=reference) as file:
        for line in lines:
            file.write(pysam.AlignedSegment.fromstring(line, header))
    return path


def compress_bgzf(content, block=60000):
    """Blocks that are cut anywhere, also inside records, as htsjdk cuts them."""
    blocks = []
    for start in range(0, len(content), block):
        part = content[start : start + block]
        packed = zlib.compress(part, 1, wbits=-15)
        footer = struct.pack("<II", zlib.crc32(part), len(part))
        blocks.append(BGZF_END[:16] + struct.pack("<H", len(packed) + 25) + packed + footer)
    return b"".join(blocks) + BGZF_END


def generate_fragments(lengths, count, seed=0):
    """Distinct (contig, start, length, reverse), some of them in clusters."""
    random, fragments = np.random.default_rng(seed), set()
    names = list(lengths)
    while len(fragments) < count:
        contig = names[random.integers(len(names))]
        length = int(random.integers(60, 400))
        start = int(random.integers(lengths[contig] - length + 1))
        start -= start % 1500 * (random.random() < 0.4) * 9 // 10
        fragments.add((contig, start, length, bool(random.integers(2))))
    return sorted(fragments)


def compute_expected_counts(fragments, windows):
    """The paper's rule, a fragment at a time. Python's `round` takes halves to even, as R's."""
    centres = collections.defaultdict(list)
    for contig, start, length, *_ in fragments:
        centres[contig].append(start + round(length / 2))
    centres = collections.defaultdict(list, {k: np.array(v) for k, v in centres.items()})
    return [
        int(np.count_nonzero(np.less_equal(start, centres[c]) & np.less(centres[c], end)))
        for c, start, end in windows.to_frame().itertuples(index=False)
    ]
