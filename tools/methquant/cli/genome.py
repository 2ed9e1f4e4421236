import logging
from dataclasses import dataclass
from pathlib import Path

from methquant.cli.framework.shared_options import (
    declare_genome,
)
from methquant.cli.framework.stage import Stage
from methquant.settings.base import declare_output_file

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class IndexGenome(Stage):
    """Pack a reference genome once, for every stage that needs its sequence.

    The result gives CpG positions, gaps and base counts at once, and serves any study, window
    size and sequence pattern.

    Example:
      methquant genome --genome GRCh38.fa.gz --output genome.parquet
    """

    genome: Path = declare_genome(
        ..., "The reference that the reads were aligned to: FASTA (plain or gzipped) or 2bit."
    )
    output: Path = declare_output_file(
        ..., "Packed genome", "The packed genome, as Parquet.", file_name="genome.parquet"
    )

    def run(self) -> None:
        from methquant.io.reference.genome import read_genome, write_genome

        genome = read_genome(self.genome)
        write_genome(self.output, genome)
        log.info("Genome: %s bases in %d contigs", f"{genome.lengths.sum():,}", len(genome.contigs))
