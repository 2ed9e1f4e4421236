"""The CpG density of a count table that has no column for it."""

import logging
from collections.abc import Sequence

import numpy as np

from methquant.core.contigs import match_contigs
from methquant.core.errors import InputError, format_items
from methquant.core.genome import Genome
from methquant.core.intervals import Intervals
from methquant.core.typing import Floats
from methquant.qsea.counting.metrics import SINGLE_END_SD
from methquant.qsea.normalization.cpg_density import compute_genome_density
from methquant.settings.count import DEFAULT_FRAGMENT_LENGTH

log = logging.getLogger(__name__)


def compute_table_density(
    windows: Intervals, genome: Genome, pattern: str, fragment_lengths: Sequence[int | None]
) -> Floats:
    """Compute the density of sorted `windows` at the median of the known `fragment_lengths`."""
    indices = match_contigs(windows.contigs, genome.contigs)
    if absent := [name for name, index in zip(windows.contigs, indices, strict=True) if index < 0]:
        raise InputError(
            f"the genome lacks {format_items(absent, 3)}, so their CpG density is unknown; give "
            "the genome that the reads were counted on"
        )
    if len(rows := np.flatnonzero(windows.end > genome.lengths[indices][windows.contig])):
        raise InputError(
            f"a window ends at base {windows.end[rows[0]]:,} of "
            f"{windows.contigs[windows.contig[rows[0]]]!r}, beyond the contig's end; give the "
            "genome that the reads were counted on"
        )
    stated = [length for length in fragment_lengths if length]
    length = float(np.median(stated or [DEFAULT_FRAGMENT_LENGTH]))
    log.info(
        "CpG density is computed from the genome, for fragments of %g bases%s",
        length,
        "" if stated else "; a fragment_length column in the sample sheet gives another length",
    )
    return compute_genome_density(windows, genome, pattern, length, SINGLE_END_SD * length)
