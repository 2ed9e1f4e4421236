import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from methquant.cli.framework.published import open_published_counts, validate_published_settings
from methquant.cli.framework.shared_options import (
    declare_genome,
)
from methquant.cli.framework.stage import Stage
from methquant.core.errors import InputError, OptionError
from methquant.settings.base import (
    declare_input_file,
    declare_option,
    declare_output_file,
)
from methquant.settings.count import CountSettings

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class CountOptions(CountSettings):
    regions: Path | None = declare_input_file(
        None,
        "Target regions",
        "BED file. Windows tile these regions, once merged, in place of whole contigs.",
        formats=("bed",),
        section="Regions",
    )
    blacklist: Path | None = declare_input_file(
        None,
        "Blacklist",
        "BED file. Windows that overlap these regions are excluded, as are fragments in them.",
        formats=("bed",),
        section="Regions",
    )

    def check_alignments(self, paths: Sequence[Path], genome: Path) -> None:
        """Validate the headers and end-of-file marks of all `paths`, before any is counted."""
        from methquant.core.parallel import map_in_threads
        from methquant.io.reads.open import open_reads
        from methquant.io.reference.genome import read_genome
        from methquant.io.stage_files.base import is_parquet
        from methquant.qsea.counting.grid import Grid

        grid = Grid(read_genome(genome), self)
        for source in map_in_threads(open_reads, [path for path in paths if not is_parquet(path)]):
            grid.validate_header(source)
        validate_published_settings(paths, self)


@dataclass(frozen=True, kw_only=True)
class QseaCount(Stage):
    """Count one library's fragments in windows, and measure its quality in the same pass.

    The files need no index and no sorting. Several files, such as lanes, are pooled before
    duplicates are removed.

    Example:
      methquant qsea count --alignments T1.bam --genome genome.parquet --sample T1 \\
        --output T1.library.parquet
    """

    options: CountOptions
    alignments: tuple[Path, ...] = declare_input_file(
        ...,
        "Aligned reads",
        "BAM, CRAM or SAM; fragments as BED or BEDPE; coverage as bigWig, wig or bedGraph; or "
        "the library's counts from an earlier run.",
        formats=(
            "bam",
            "unsorted.bam",
            "cram",
            "sam",
            "bed",
            "bigwig",
            "wig",
            "bedgraph",
            "parquet",
        ),
    )
    genome: Path = declare_genome(
        ..., "The reference that the reads were aligned to: genome.parquet, FASTA or 2bit."
    )
    sample: str = declare_option(..., "Sample name", "The library's name in the sample sheet.")
    output: Path = declare_output_file(
        ..., "Library counts", "Counts and QC, as Parquet.", file_name="library.parquet"
    )

    def run(self) -> None:
        from methquant.io.reads.open import open_reads
        from methquant.io.reference.genome import read_genome
        from methquant.io.stage_files.base import is_parquet
        from methquant.io.stage_files.library import write_library
        from methquant.io.tables.bed import read_bed
        from methquant.qsea.counting.count import count_library
        from methquant.qsea.counting.metrics import format_filter_counts

        self._validate_inputs()
        if any(map(is_parquet, self.alignments)):
            published = open_published_counts(self.alignments, self.options, self.genome)
            published.write_copy(self.output, self.sample.strip())
            return
        sources = [open_reads(path) for path in self.alignments]
        genome = read_genome(self.genome)
        regions, blacklist = (
            read_bed(path, genome.contigs) if path else None
            for path in (self.options.regions, self.options.blacklist)
        )
        options = CountSettings.from_settings(self).get_parameters()
        library = count_library(sources, genome, regions=regions, blacklist=blacklist, **options)
        sample = self.sample.strip()
        write_library(self.output, library, sample=sample, genome=genome.digest, parameters=options)
        log.info(
            "%s: %s fragments counted; dropped: %s",
            sample,
            f"{library.stats['fragments']:,}",
            format_filter_counts(library.ledger) or "nothing",
        )

    def _validate_inputs(self) -> None:
        if not self.sample.strip():
            raise OptionError("--sample is empty; give the library's name in the sample sheet")
        for index, path in enumerate(self.alignments):
            if any(map(path.samefile, self.alignments[:index])):
                raise InputError(f"{path} is given twice; list each file once")
