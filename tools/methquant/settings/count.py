"""Options of counting: read filters, windows and contigs."""

from dataclasses import dataclass
from typing import Literal

from methquant.core.errors import OptionError
from methquant.settings.base import Settings, declare_option
from methquant.settings.qsea import declare_pattern, declare_published

MAX_FRAGMENT_LENGTH = 65535
MAX_ORIENTED_PAIR_LENGTH = 1000  # As in mesa.
DEFAULT_FRAGMENT_LENGTH = 200

DuplicatePolicy = Literal["auto", "position", "flag", "keep"]
PairFilter = Literal["proper", "oriented"]
BedRecords = Literal["auto", "fragments", "reads"]
CoverageValues = Literal["auto", "counts", "depth"]


@dataclass(frozen=True, kw_only=True)
class CountSettings(Settings):
    pattern: str = declare_pattern()
    published: bool = declare_published()
    window: int = declare_option(
        250, "Window size", "Width of the windows, in bases.", low=10, high=10_000_000
    )
    fragment_length: int | None = declare_option(
        None,
        "Fragment length of single-end reads",
        "Mean fragment length, for single-end reads (estimated if not given) and coverage "
        "tracks. Pairs give their own.",
        section="Reads",
        low=1,
        high=MAX_FRAGMENT_LENGTH,
    )
    duplicates: DuplicatePolicy = declare_option(
        "auto",
        "Duplicates",
        "position: keep one of the fragments with the same ends and strand. flag: drop those "
        "marked as duplicates. auto: flag if duplicates were marked or removed upstream, "
        "otherwise position.",
        section="Reads",
    )
    min_mapq: int = declare_option(
        1, "Minimum mapping quality", "Drop reads below it.", section="Reads", low=0, high=255
    )
    pairs: PairFilter = declare_option(
        "proper",
        "Which pairs count",
        "proper: those that the aligner flagged. oriented: any whose mates face each other, for "
        "cfDNA, whose longer fragments aligners often deny the flag.",
        section="Reads",
    )
    min_fragment: int = declare_option(
        1,
        "Minimum fragment length",
        "Drop pairs that span fewer bases.",
        section="Reads",
        low=1,
        high=MAX_FRAGMENT_LENGTH,
    )
    max_fragment: int | None = declare_option(
        None,
        "Maximum fragment length",
        f"Drop pairs that span more bases. Unless given: {MAX_ORIENTED_PAIR_LENGTH} for oriented "
        f"pairs, otherwise {MAX_FRAGMENT_LENGTH}.",
        section="Reads",
        low=1,
        high=MAX_FRAGMENT_LENGTH,
    )
    bed_records: BedRecords = declare_option(
        "auto",
        "Rows of BED input",
        "fragments: each row is a whole fragment. reads: each row is a single-end read, to be "
        "extended. auto: reads if the file has strands and either a fragment length is given or "
        "the row lengths peak at a read length.",
        section="Reads",
    )
    coverage_values: CoverageValues = declare_option(
        "auto",
        "Values of coverage input",
        "counts: fragments per bin. depth: mean number of fragments over a base. auto: counts if "
        "the bins are the windows, depth at base resolution, and otherwise an error.",
        section="Reads",
    )
    contigs: str | None = declare_option(
        None,
        "Contigs to analyse",
        "Names separated by commas, where * stands for any text; 'all' for every one; or "
        "'primary', the default, which excludes alternate, unplaced, organelle and spike-in "
        "contigs unless they are most of the genome.",
        section="Regions",
    )
    cnv_window: int = declare_option(
        1_000_000,
        "Bin size for copy number",
        "Width of the bins in which copy number is estimated, in bases.",
        section="Copy number",
        low=1000,
        high=1_000_000_000,
    )
    methylated_spikes: str | None = declare_option(
        None,
        "Methylated spike-in contigs",
        "Names separated by commas, where * stands for any text. Arabidopsis F19K16 and the "
        "synthetic cfMeDIP set are known without it.",
        section="Quality control",
    )
    unmethylated_spikes: str | None = declare_option(
        None,
        "Unmethylated spike-in contigs",
        "Names separated by commas, where * stands for any text. Arabidopsis F24B22 and the "
        "synthetic cfMeDIP set are known without it.",
        section="Quality control",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_fragment > self.max_pair_length:
            raise OptionError(f"`min_fragment` is above `max_fragment` ({self.max_pair_length})")

    @property
    def max_pair_length(self) -> int:
        """`max_fragment`, or its default for the chosen `pairs`."""
        default = MAX_ORIENTED_PAIR_LENGTH if self.pairs == "oriented" else MAX_FRAGMENT_LENGTH
        return self.max_fragment or default
