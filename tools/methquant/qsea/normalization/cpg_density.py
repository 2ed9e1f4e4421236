"""CpG density: the expected number of CpGs in a fragment that is centred in a window."""

import functools
import math

import numpy as np

from methquant.core.contigs import match_contigs
from methquant.core.genome import Genome
from methquant.core.intervals import Intervals
from methquant.core.jit import kernel
from methquant.core.parallel import map_in_threads
from methquant.core.typing import Floats, In, Ints, Out


def get_median_fragment_size(
    lengths: Floats, sds: Floats, *, by_sheet_order: bool
) -> tuple[float, float]:
    """Length and SD of the sample whose rank by length + SD is nearest the middle.

    With an odd number of samples two are equally near. The paper takes the one that comes first
    in the sheet; otherwise we take the median.
    """
    size = lengths + sds
    rank = (size[:, None] > size).sum(axis=1) + ((size[:, None] == size).sum(axis=1) + 1) / 2
    published = np.argmin(np.abs(rank - len(size) / 2))
    chosen = published if by_sheet_order else np.lexsort((sds, size))[(len(size) - 1) // 2]
    return float(lengths[chosen]), float(sds[chosen])


@functools.cache
def compute_coverage_kernel(length: float, sd: float) -> Floats:
    """The chance that a fragment which is centred on each base in turn covers a given CpG."""
    if sd == 0:
        return np.ones(round(length))
    half = math.floor((length + 1 + 2 * sd) / 2)
    needed = [*range(2 * half - 1, 0, -2), *range(2, 2 * half + 1, 2)]
    return np.array([math.erfc((size - length) / sd / math.sqrt(2)) / 2 for size in needed])


def compute_contig_density(
    windows: Intervals, sites: Ints, gaps: Ints, length: float, sd: float
) -> Floats:
    """The density of sorted windows on one contig. NaN where half a window lies in one gap.

    `sites` are the sorted starts of the pattern; `gaps` are sorted (start, end) rows.
    """
    cumulative = np.r_[0, np.cumsum(compute_coverage_kernel(length, sd))]
    density = np.empty(len(windows))
    reach = math.ceil(length / 2 + sd) - 1
    _sum_kernels(windows.start, windows.end, sites, reach, cumulative, density)
    if len(gaps):
        # A gap that covers half a window holds one of its two middle bases.
        width = windows.end - windows.start
        for middle in (windows.start + (width - 1) // 2, windows.start + width // 2):
            gap = gaps[np.maximum(0, np.searchsorted(gaps[:, 0], middle, side="right") - 1)]
            inside = np.minimum(gap[:, 1], windows.end) - np.maximum(gap[:, 0], windows.start)
            density[2 * inside >= width] = np.nan
    return density


def compute_genome_density(
    windows: Intervals, genome: Genome, pattern: str, length: float, sd: float
) -> Floats:
    """`compute_contig_density` of `pattern` for sorted windows on any of the genome's contigs."""
    indices = match_contigs(windows.contigs, genome.contigs)

    def process_contig(run: tuple[int, slice]) -> Floats:
        index = int(indices[run[0]])
        sites = genome.find_pattern(index, pattern, both_strands=True)
        gaps = np.column_stack(genome.find_gaps(index))
        return compute_contig_density(windows[run[1]], sites, gaps, length, sd)

    return np.concatenate(list(map_in_threads(process_contig, list(windows.iter_contigs()))))


@kernel
def _sum_kernels(
    start: In[np.int64],
    end: In[np.int64],
    sites: In[np.int64],
    reach: int,
    cumulative: In[np.float64],
    density: Out[np.float64],
) -> None:
    size, first = len(cumulative) - 1, 0
    for window in range(len(start)):
        while first < len(sites) and sites[first] - reach + size <= start[window]:
            first += 1
        total, site = 0.0, first
        while site < len(sites) and sites[site] - reach < end[window]:
            left = sites[site] - reach
            total += cumulative[min(size, end[window] - left)]
            total -= cumulative[max(0, start[window] - left)]
            site += 1
        density[window] = total / (end[window] - start[window])
