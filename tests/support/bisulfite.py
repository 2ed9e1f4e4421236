"""Bisulfite reads as Bismark and bwa-meth write them, and a naive caller to compare with."""

from collections import defaultdict

import numpy as np
import pysam

from tests.support.calls import SEQUENCES
from tests.support.reads import write_alignments

LENGTHS = {name: len(sequence) for name, sequence in SEQUENCES.items()}
_CIGARS = ("40M", "40M", "15M2I23M", "20M3D20M", "4S33M3S")


def is_cpg(chrom, position, plus):
    first = position if plus else position - 1
    return first >= 0 and SEQUENCES[chrom][first : first + 2] == "CG"


def format_alignment(name, flag, chrom, start, cigar, plus, random, aligner, mate_start=None):
    """A SAM line. Each cytosine of the read's strand is converted or not, at random."""
    record = pysam.AlignedSegment()
    record.reference_start, record.cigarstring = start, cigar
    bases, marks = "", ""
    for offset, position in record.get_aligned_pairs():
        if offset is not None:
            base, mark = "A" if position is None else SEQUENCES[chrom][position], "."
            if base == "CG"[not plus]:
                mark = "Z" if is_cpg(chrom, position, plus) else "H"
                if random.random() < 0.5:
                    base, mark = "TA"[not plus], mark.lower()
            bases, marks = bases + base, marks + mark
    tags = [f"YD:Z:{'rf'[plus]}"]
    if aligner == "bismark":
        read_conversion = "GA" if flag & 128 else "CT"
        tags = [f"XM:Z:{marks}", f"XR:Z:{read_conversion}", f"XG:Z:{'CT' if plus else 'GA'}"]
    qualities = "".join(map(chr, 33 + random.choice([2, 12, 25, 40], len(bases))))
    mate = ["*", 0] if mate_start is None else ["=", mate_start + 1]
    cells = [name, flag, chrom, start + 1, 40, cigar, *mate, 0, bases, qualities]
    return "\t".join(map(str, [*cells, "NM:i:0", "ZB:B:s,1,2", *tags]))


def simulate_reads(aligner, count, *, paired, seed=0):
    """The mates of most pairs overlap."""
    random, lines = np.random.default_rng(seed), []
    for number in range(count):
        chrom, plus = list(LENGTHS)[random.integers(2)], bool(random.integers(2))
        left = int(random.integers(LENGTHS[chrom] - 110))
        right = left + int(random.integers(8, 60))
        mates = [(0 if plus else 16, left, None)]
        if paired:
            mates = [(99, left, right), (147, right, left)]
            mates = mates if plus else [(83, right, left), (163, left, right)]
        for flag, start, mate in mates:
            cigar = random.choice(_CIGARS)
            lines.append(
                format_alignment(number, flag, chrom, start, cigar, plus, random, aligner, mate)
            )
    return lines


def write_reads(path, lines, **options):
    return write_alignments(path, LENGTHS, lines, **options)


def _read_calls(read, ignore_start, ignore_end):
    """Position: (unconverted, quality)."""
    plus, calls = read.is_reverse == read.is_read2, {}
    for offset, position in read.get_aligned_pairs(matches_only=True):
        cycle = read.query_length - 1 - offset if read.is_reverse else offset
        is_used = ignore_start <= cycle < read.query_length - ignore_end
        if is_used and is_cpg(read.reference_name, position, plus):
            calls[position] = read.query_sequence[offset] in "CG", read.query_qualities[offset]
    return calls


def compute_expected_calls(path, min_base_quality, ignore_start=0, ignore_start_r2=0, ignore_end=0):
    """CpG calls per cytosine, a fragment at a time, by the overlap rule of the usual caller."""
    fragments, counts = defaultdict(list), defaultdict(lambda: [0, 0])
    with pysam.AlignmentFile(path) as file:
        for read in file:
            fragments[read.query_name].append(read)
    for reads in fragments.values():
        first, *second = sorted(reads, key=lambda read: read.is_read2)
        calls = _read_calls(first, ignore_start, ignore_end)
        others = _read_calls(second[0], ignore_start_r2, ignore_end) if second else {}
        for position, call in others.items():
            if first.has_tag("XM"):
                inside = range(first.reference_end - ignore_end)
                if first.is_reverse:
                    inside = range(first.reference_start + ignore_end, 10**9)
                if position not in inside:
                    calls.setdefault(position, call)
            elif position in calls:
                worse, better = sorted([calls[position], call], key=lambda item: item[1])
                calls[position] = better[0], better[1] - worse[1] * (better[0] != worse[0]) or -1
            else:
                calls[position] = call
        for position, (unconverted, quality) in calls.items():
            if quality >= min_base_quality:
                counts[first.reference_name, position][0] += unconverted
                counts[first.reference_name, position][1] += 1
    return {(chrom, start, start + 1, m, n) for (chrom, start), (m, n) in counts.items()}
