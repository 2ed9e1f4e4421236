"""CpG islands from the sequence, by the rule that the UCSC Genome Browser describes."""

import itertools

import numpy as np

from methquant.core.bitset import count_between, find_set_bits
from methquant.core.genome import GENOME_CHUNK_SIZE, Genome
from methquant.core.intervals import Intervals
from methquant.core.jit import kernel
from methquant.core.parallel import map_in_threads
from methquant.core.typing import In, Ints, Out2

# Scores: the UCSC track. Thresholds: Gardiner-Garden and Frommer, J Mol Biol 1987.
CPG_SCORE = 17
MIN_LENGTH = 200
MIN_GC = 0.5
MIN_OBSERVED_TO_EXPECTED = 0.6


def find_islands(genome: Genome) -> Intervals:
    """The best-scoring runs of CpGs that are long, GC-rich and CpG-rich enough, sorted.

    Repeats are not masked, so some islands lie in young Alu elements.
    """
    # Short contigs go together, so that 100,000 of them cost no more than one.
    firsts = np.flatnonzero(np.diff(genome.offsets[:-1] // GENOME_CHUNK_SIZE, prepend=-1))
    edges = genome.offsets[[*firsts, len(genome.contigs)]].tolist()
    contig_ranges = list(itertools.pairwise(edges))
    start, end = np.hstack(
        list(map_in_threads(lambda s: _find_contig_islands(genome, *s), contig_ranges))
    )
    contig = (np.searchsorted(genome.offsets, start, side="right") - 1).astype(np.int32)
    offset = genome.offsets[contig]
    return Intervals(genome.contigs, contig, start - offset, end - offset)


def _find_contig_islands(genome: Genome, first: int, stop: int) -> Ints:
    """Starts and ends (2 × islands) on the genome's axis."""
    planes = genome.get_bit_planes(first, stop)
    cpgs = find_set_bits(planes.match_pattern("CG"))
    contig = np.searchsorted(genome.offsets, cpgs + first, side="right")
    runs = np.empty((len(cpgs) // 2 + 1, 2), np.int64)
    opening, closing = runs[: _find_best_runs(cpgs, contig, runs)].T
    bounds = np.array([cpgs[opening], cpgs[closing] + 2])
    c, g = (count_between(planes.match_base(base), *bounds) for base in "CG")
    length, observed = bounds[1] - bounds[0], closing - opening + 1
    rich = (c + g >= MIN_GC * length) & (observed * length > MIN_OBSERVED_TO_EXPECTED * c * g)
    return np.asarray(bounds[:, rich] + first)


@kernel
def _find_best_runs(cpgs: In[np.int64], contig: In[np.int64], runs: Out2[np.int64]) -> int:
    """Write the first and last CpG of each long run, and return their number.

    Every dinucleotide but a CpG costs 1. A run ends at its peak once its score is used up.
    """
    found = opening = 0
    while opening < len(cpgs):
        score = best = CPG_SCORE
        peak = opening
        for i in range(opening + 1, len(cpgs)):
            score -= cpgs[i] - cpgs[i - 1] - 1
            if score <= 0 or contig[i] != contig[opening]:
                break
            score += CPG_SCORE
            if score > best:
                best, peak = score, i
        if cpgs[peak] + 2 - cpgs[opening] > MIN_LENGTH:
            runs[found, 0], runs[found, 1] = opening, peak
            found += 1
        opening = peak + 1
    return found
